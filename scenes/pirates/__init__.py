"""Pirates: four captains scramble for treasure on an island of chests and monsters. The insides are private."""

from .game import make
from .seat import HUMAN, controls

__all__ = ["HUMAN", "controls", "make"]
