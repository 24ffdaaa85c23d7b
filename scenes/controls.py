"""How a person plays a scene in a window."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..bt import Entity
from ..common.checks import Point


@dataclass(frozen=True)
class Action:
    """Something to do with a key, or by clicking its line on the screen."""

    key: str
    """As pygame names it, such as "1", "e" or "tab". The window keeps w, a, s, d, p, n, o and space for itself."""
    label: str
    act: Callable[[Point], str | None]
    """Is given the point under the pointer. It may return why nothing happened."""
    aims: bool = True
    """Whether the point matters."""
    is_on: Callable[[], bool] = bool
    """Whether to show it as chosen."""


@dataclass(frozen=True, kw_only=True)
class Controls:
    """What a scene's `controls(game)` returns."""

    avatar: Entity | None = None
    """The person's character; None while a script plays."""
    walk: Callable[[Point], object] = id
    """Sends the avatar to a point: one that was clicked, or one `stride` away in the direction of the keys."""
    stride: float = 1.0
    actions: Sequence[Action] = ()
    dials: Sequence[Action] = ()
    """Those that change the game's settings. A blind playtest hides them."""
    status: Callable[[], Mapping[str, object]] = dict
    looks: Mapping[str, tuple[str, Literal["circle", "square", "diamond", "triangle"]]] = field(default_factory=dict)
    """A colour and a shape for some tags or names. An entity gets the first that fits it, and otherwise any."""
    keep: Callable[[Path], object] | None = None
    """Adds the person's play so far to a file that `outwit train --data` reads."""
