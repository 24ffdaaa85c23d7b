"""What a generator or a measure may look at."""

from typing import Any

from ...common.checks import Floats, as_position
from ...common.errors import OutwitError
from ..level import Level, Space
from ..space import Navigator, Sight, Walker
from .contexts import Context
from .part import spec_label


class Situation:
    """The world as it was when a query was asked. The engine makes it, and hands it to generators and measures."""

    __slots__ = ("_memo", "_space", "contexts", "walker")

    def __init__(self, space: Space, walker: Walker, contexts: dict[Any, Context]) -> None:
        self._space, axes = space, space.axes
        for spec, context in contexts.items():
            if context.points.shape[1] != axes:
                contexts[spec] = with_axes(context, axes, f'The context "{spec_label(spec)}"')
        self.walker = walker
        """The asker, as the navigator knows it."""
        self.contexts = contexts
        """The places of each context, under the value of the field that names it."""
        self._memo: dict[Any, tuple[Context, Floats]] = {}

    @property
    def level(self) -> Level:
        return _present(self._space.level, "looks at the level's markers")

    @property
    def sight(self) -> Sight:
        return _present(self._space.sight, "looks at walls")

    @property
    def navigator(self) -> Navigator:
        return _present(self._space.navigator, "looks at walls")


def with_axes(context: Context, axes: int, what: str) -> Context:
    """An empty group fits any level. Any other is refused, since it has too few or too many numbers."""
    if len(context.points):
        as_position(tuple(context.points[0].tolist()), what, axes)
    return Context(context.points.reshape(0, axes), *context[1:])


def space_of(situation: Situation) -> Space:
    """For those who can do without a level."""
    return situation._space


def memo_of(situation: Situation) -> dict[Any, tuple[Context, Floats]]:
    """The latest values of measures, which a model's features often repeat."""
    return situation._memo


def _present(part: Any, need: str) -> Any:
    if part is None:
        raise OutwitError(f"This query {need}, and there is no level. Give the world or the run one.")
    return part
