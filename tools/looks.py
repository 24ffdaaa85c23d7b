"""What every picture of a world has in common."""

from collections.abc import Iterable

OVERLAYS = {"both": "#a6611a", "sight": "#b8b8c8", "movement": "#9fd0ee"}
"""The colour of an added obstacle, by what it blocks."""


def group_of(name: str, team: str | None, tags: Iterable[str]) -> str:
    """Entities of one group look alike."""
    return team or " ".join(sorted(tags)) or name
