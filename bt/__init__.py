"""Worlds of agents that run py_trees behaviour trees."""

from py_trees.common import Status

from ..eqs.parts.contexts import LastKnown
from .core.board import Board
from .core.entity import Entity
from .core.system import System
from .maps.belief import Belief
from .maps.influence import Influence
from .nodes.base import Condition, Do, If, Node
from .nodes.choosers import ShuffledSelector, UtilitySelector, WeightedSelector
from .nodes.composites import Composite, Parallel, Selector, Sequence
from .nodes.decorators import Cooldown, Decorator, Delay, Probability, Repeat, RunLimit, Service, Subtree, TimeLimit
from .nodes.links import OnLink
from .nodes.moving import Face, Flee, Follow, Mover, MoveTo, Patrol
from .nodes.policies import Axes, RunPolicy, compass
from .nodes.queries import RunQuery
from .nodes.sensing import Aware, Noticed, Sees
from .nodes.states import StateMachine
from .nodes.surroundings import Surroundings
from .nodes.timing import RandomWait, Wait
from .nodes.when import When
from .recording.profile import Profile
from .recording.recorder import Recorder
from .recording.sampler import Sampler
from .squads.nodes import HasRole, InFormation, TakeTurn, Tell
from .squads.squad import Squad
from .systems.crossings import Crossing
from .systems.orders import Order
from .systems.senses import Event, Memory, Senses
from .systems.steady_gc import SteadyGC
from .systems.think_rates import ThinkRates
from .systems.thinking import NodeError
from .world import Agent, World

__all__ = [
    "Agent",
    "Aware",
    "Axes",
    "Belief",
    "Board",
    "Composite",
    "Condition",
    "Cooldown",
    "Crossing",
    "Decorator",
    "Delay",
    "Do",
    "Entity",
    "Event",
    "Face",
    "Flee",
    "Follow",
    "HasRole",
    "If",
    "InFormation",
    "Influence",
    "LastKnown",
    "Memory",
    "MoveTo",
    "Mover",
    "Node",
    "NodeError",
    "Noticed",
    "OnLink",
    "Order",
    "Parallel",
    "Patrol",
    "Probability",
    "Profile",
    "RandomWait",
    "Recorder",
    "Repeat",
    "RunLimit",
    "RunPolicy",
    "RunQuery",
    "Sampler",
    "Sees",
    "Selector",
    "Senses",
    "Sequence",
    "Service",
    "ShuffledSelector",
    "Squad",
    "StateMachine",
    "Status",
    "SteadyGC",
    "Subtree",
    "Surroundings",
    "System",
    "TakeTurn",
    "Tell",
    "ThinkRates",
    "TimeLimit",
    "UtilitySelector",
    "Wait",
    "WeightedSelector",
    "When",
    "World",
    "compass",
]
