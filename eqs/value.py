"""A fact about the asker as a measure, so that a model can use it as a feature."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.checks import Floats, finite
from ..common.errors import OutwitError
from .contexts import Context, Facts, Situation
from .measure import Measure
from .part import spec_label


@dataclass(frozen=True, eq=False)
class Value(Measure):
    """A number that is the same for every candidate: a key of the asker's boards, or a function of the asker."""

    source: str | Callable[[Any], Any]

    def _subjects(self) -> list[str]:
        return [spec_label(self.source)]

    def _own_specs(self) -> Any:
        return (_Reader(self.source), *super()._own_specs())

    def _measure(self, items: Context, situation: Situation) -> Floats:
        facts: Any = situation.contexts[_Reader(self.source)].facts[0]
        return np.full((1, len(items.points)), facts.properties["value"])


@dataclass(frozen=True)
class _Reader:
    """Passes for a context, so that the number is frozen and saved with all else that a waiting query looks at."""

    source: str | Callable[[Any], float]

    def __call__(self, asker: Any) -> Context:
        label = f"Value({spec_label(self.source)})"
        if callable(self.source):
            value = self.source(asker)
        elif hasattr(asker, "board"):
            value = asker.board[self.source]
        else:
            raise OutwitError(f'{label} reads a board. Give the query an entity as "self", not {asker!r:.80}.')
        return Context(np.empty((0, 2)), np.empty(0), (), (Facts(frozenset(), {"value": finite(value, label)}),))
