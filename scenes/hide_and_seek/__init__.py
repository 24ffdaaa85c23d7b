"""Hide and seek: collect 16 items among pillars before the enemy catches you. The insides are private."""

from .game import default_model, make
from .lessons import record

__all__ = ["default_model", "make", "record"]
