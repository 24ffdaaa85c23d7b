"""Numbers that a game gives a node or the senses, each of which may be a `Param` that is read from the boards."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from ...common.checks import whole
from ...eqs import Param
from ...eqs.parts.contexts import NO_DEFAULT
from .board import Board

Number: TypeAlias = float | Param


class Setting:
    """What one number is called and may be, as in `Setting(finite, "speed", 0)`. It holds no value.

    Args:
        check: One of `common.checks`, which is given the value, `what` and the `limits`. For `whole`,
            what a dial gives is rounded.
    """

    def __init__(self, check: Callable[..., Any], what: str, *limits: float) -> None:
        self._check, self._what, self._limits = check, what, limits

    def checked(self, value: Any) -> Any:
        """For a constructor: a plain number, or the `Param` itself."""
        if not isinstance(value, Param):
            return self._check(value, self._what, *self._limits)
        for each in value.ends or dict(value.named).values():
            self._from(value, each)
        if value.default is not NO_DEFAULT:
            self._from(value, value.read({}))
        return value

    def now(self, value: Any, board: Board) -> Any:
        """The number that a value stands for. Anything but a `Param`, such as None, stands for itself."""
        if not isinstance(value, Param):
            return value
        return self._from(value, value.read(board))

    def _from(self, param: Param, value: Any) -> Any:
        if self._check is whole and param.ends is not None:
            value = math.floor(value + 0.5)
        return self._check(value, f'{self._what}, from the key "{param.name}",', *self._limits)
