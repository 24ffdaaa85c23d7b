"""The raid: a druid and four allies against the Lich and its add. The insides are private."""

from .druids import learn
from .game import choices, make

__all__ = ["choices", "learn", "make"]
