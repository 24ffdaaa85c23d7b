"""A companion that furthers the player's strategy instead of copying it, in any game."""

from .comparing import compare
from .game import Act, Game
from .nodes import tree
from .party import Party
from .regions import Region
from .settings import Settings
from .trace import Trace

__all__ = ["Act", "Game", "Party", "Region", "Settings", "Trace", "compare", "tree"]
