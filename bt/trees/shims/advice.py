"""Stock nodes that ignore game time or the seed."""

import functools
import warnings
from typing import Any

from py_trees import behaviours, decorators, timers

from ....common.text import printable

_REPLACEMENTS = {
    timers.Timer: ("reads the wall clock", "bt.Wait"),
    decorators.Timeout: ("reads the wall clock", "bt.TimeLimit"),
    behaviours.ProbabilisticBehaviour: ("draws from the global random generator", "bt.Probability"),
}


@functools.cache
def _replacement(cls: type) -> tuple[str, str] | None:
    return next((advice for stock, advice in _REPLACEMENTS.items() if issubclass(cls, stock)), None)


def warn_if_unrepeatable(node: Any) -> None:
    if advice := _replacement(type(node)):
        fault, ours = advice
        message = f'{type(node).__name__} "{node.name}" {fault}, so it ignores pauses, saves and seeds. Use {ours}.'
        warnings.warn(printable(message), stacklevel=2)
