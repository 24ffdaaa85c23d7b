"""Hide and seek: collect 16 items among pillars before the enemy catches you. The insides are private."""

from .game import default_model, habits, make, plays_in_order
from .lessons import record
from .seat import ENEMIES, HUMAN, controls

__all__ = ["ENEMIES", "HUMAN", "controls", "default_model", "habits", "make", "plays_in_order", "record"]
