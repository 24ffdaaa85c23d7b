"""Levels, and spatial queries on them: candidates, measures, scores, a pick, and the reasons for it."""

from .contexts import Context, Param, Tagged
from .curves import Logistic, Piecewise
from .decision import Decision, Explainable, Option, Term
from .generators import (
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
from .level import Level, Marker, Overlay, Path
from .measure import Measure
from .measures import (
    Aim,
    Clearance,
    Custom,
    Distance,
    Exposure,
    Facing,
    HasTag,
    Inside,
    LineOfSight,
    PathLength,
    Property,
    Reachable,
    ViewCone,
)
from .model_score import ModelScore
from .picks import All, Best, RandomBest, Top, WeightedRandom
from .query import Query
from .result import Result
from .value import Value

__all__ = [
    "Aim",
    "All",
    "Best",
    "Clearance",
    "Cone",
    "Context",
    "CoverPoints",
    "Custom",
    "Decision",
    "Distance",
    "Donut",
    "Entities",
    "Explainable",
    "Exposure",
    "Facing",
    "Generator",
    "Grid",
    "HasTag",
    "Inside",
    "Level",
    "LineOfSight",
    "Logistic",
    "Marker",
    "Markers",
    "Measure",
    "ModelScore",
    "Option",
    "Overlay",
    "Param",
    "Path",
    "PathLength",
    "Piecewise",
    "Points",
    "Property",
    "Query",
    "RandomBest",
    "Reachable",
    "ReachableGrid",
    "Result",
    "Ring",
    "Tagged",
    "Term",
    "Top",
    "Union",
    "Value",
    "ViewCone",
    "WeightedRandom",
]
