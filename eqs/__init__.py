"""Levels, and spatial queries on them: candidates, measures, scores, a pick, and the reasons for it."""

from .level import Area, Door, Level, Link, Marker, Overlay
from .parts.contexts import Context, Param, Tagged
from .parts.curves import Logistic, Piecewise
from .parts.generators import (
    Cone,
    CoverPoints,
    Donut,
    Entities,
    Generator,
    Grid,
    Markers,
    Points,
    ReachableGrid,
    Ring,
    Union,
)
from .parts.heat import HeatMap
from .parts.likely import LikelyPlaces
from .parts.measures.base import Measure
from .parts.measures.facts import HasTag, Property, Value
from .parts.measures.lines import Aim, Distance, Facing, LineOfSight, ViewCone
from .parts.measures.maps import ChanceNear, Heat, Reveals, TimeToCutOff
from .parts.measures.model_score import ModelScore
from .parts.measures.places import Clearance, Custom, Height, Inside
from .parts.measures.ways import Exposure, PathCost, PathLength, Reachable, WalkingDistance
from .parts.picks import All, Best, Pick, RandomBest, Top, WeightedRandom
from .parts.situation import Situation
from .running.decision import Decision, Explainable, Option, Term
from .running.fitting import WeightFit, fit_weights
from .running.query import Query
from .running.result import Result
from .space import Leg, Navigator, Path, Sight, Walker

__all__ = [
    "Aim",
    "All",
    "Area",
    "Best",
    "ChanceNear",
    "Clearance",
    "Cone",
    "Context",
    "CoverPoints",
    "Custom",
    "Decision",
    "Distance",
    "Donut",
    "Door",
    "Entities",
    "Explainable",
    "Exposure",
    "Facing",
    "Generator",
    "Grid",
    "HasTag",
    "Heat",
    "HeatMap",
    "Height",
    "Inside",
    "Leg",
    "Level",
    "LikelyPlaces",
    "LineOfSight",
    "Link",
    "Logistic",
    "Marker",
    "Markers",
    "Measure",
    "ModelScore",
    "Navigator",
    "Option",
    "Overlay",
    "Param",
    "Path",
    "PathCost",
    "PathLength",
    "Pick",
    "Piecewise",
    "Points",
    "Property",
    "Query",
    "RandomBest",
    "Reachable",
    "ReachableGrid",
    "Result",
    "Reveals",
    "Ring",
    "Sight",
    "Situation",
    "Tagged",
    "Term",
    "TimeToCutOff",
    "Top",
    "Union",
    "Value",
    "ViewCone",
    "Walker",
    "WalkingDistance",
    "WeightFit",
    "WeightedRandom",
    "fit_weights",
]
