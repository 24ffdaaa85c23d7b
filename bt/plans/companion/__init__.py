"""A companion that furthers the player's strategy instead of copying it, in any game."""

from .actions import Action
from .comparing import compare
from .game import Act, Game
from .nodes import tree
from .party import Party
from .regions import Region
from .settings import Settings
from .trace import Trace
from .world_game import WorldGame

__all__ = ["Act", "Action", "Game", "Party", "Region", "Settings", "Trace", "WorldGame", "compare", "tree"]
