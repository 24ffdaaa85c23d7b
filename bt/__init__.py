"""Worlds of agents that run py_trees behaviour trees."""

from py_trees.common import Status

from .board import Board
from .entity import Agent, Entity
from .nodes.base import Condition, Do, If, Node
from .nodes.composites import (
    Parallel,
    Selector,
    Sequence,
    ShuffledSelector,
    UtilitySelector,
    WeightedSelector,
    When,
)
from .nodes.decorators import (
    Cooldown,
    Decorator,
    Delay,
    Probability,
    Repeat,
    RunLimit,
    Service,
    Subtree,
    TimeLimit,
)
from .nodes.moving import Face, Flee, Follow, MoveTo, Patrol
from .nodes.queries import RunQuery
from .nodes.sensing import LastKnown, Noticed, Sees
from .nodes.timing import RandomWait, Wait
from .perception import Event, Memory, Senses
from .recording.recorder import Recorder
from .sampler import Sampler
from .systems.base import System
from .systems.movement import Order
from .systems.thinking import NodeError
from .trees.profile import Profile
from .world import World

__all__ = [
    "Agent",
    "Board",
    "Condition",
    "Cooldown",
    "Decorator",
    "Delay",
    "Do",
    "Entity",
    "Event",
    "Face",
    "Flee",
    "Follow",
    "If",
    "LastKnown",
    "Memory",
    "MoveTo",
    "Node",
    "NodeError",
    "Noticed",
    "Order",
    "Parallel",
    "Patrol",
    "Probability",
    "Profile",
    "RandomWait",
    "Recorder",
    "Repeat",
    "RunLimit",
    "RunQuery",
    "Sampler",
    "Sees",
    "Selector",
    "Senses",
    "Sequence",
    "Service",
    "ShuffledSelector",
    "Status",
    "Subtree",
    "System",
    "TimeLimit",
    "UtilitySelector",
    "Wait",
    "WeightedSelector",
    "When",
    "World",
]
