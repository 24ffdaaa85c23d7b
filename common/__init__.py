"""What every other folder needs: errors, input checks and safe file access."""

from .errors import OutwitError, UnknownNameError

__all__ = ["OutwitError", "UnknownNameError"]
