"""Level geometry: walls, sight, paths and the files that they come from."""

from .level import Level
from .parts import Area, Door, Link, Marker, Overlay
from .space import Space

__all__ = ["Area", "Door", "Level", "Link", "Marker", "Overlay", "Space"]
