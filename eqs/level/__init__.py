"""Level geometry: walls, sight, paths and the files that they come from."""

from .level import Level
from .parts import Marker, Overlay
from .space import Space

__all__ = ["Level", "Marker", "Overlay", "Space"]
