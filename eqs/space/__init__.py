"""What the engine may ask of a level. Nothing here knows how one is stored."""

from .navigator import Navigator
from .routes import Leg, Path, Walker
from .sight import Sight

__all__ = ["Leg", "Navigator", "Path", "Sight", "Walker"]
