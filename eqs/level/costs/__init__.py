"""Ways of nearly least cost over ground that has areas of different costs."""

from .ground import Ground
from .router import Route, Router, compile_kernels
from .waypoints import Waypoints

__all__ = ["Ground", "Route", "Router", "Waypoints", "compile_kernels"]
