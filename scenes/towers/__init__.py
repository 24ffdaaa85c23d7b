"""Towers: hold off growing waves, with a companion, for as long as you can. The insides are private."""

from .game import make
from .seat import HUMAN, controls

__all__ = ["HUMAN", "controls", "make"]
