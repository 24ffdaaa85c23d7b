"""Candidates from a belief."""

import functools
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Floats, positive, whole
from .generators import Generator
from .heat import Mapped, MapSpec, check_source, distinct_rows
from .part import Number
from .situation import Situation, space_of


@dataclass(frozen=True, eq=False)
class LikelyPlaces(Generator):
    """One place in each of the `count` likeliest squares, `spacing` wide, of a belief. The likeliest comes first.

    By default a square is three of the belief's cells wide.
    """

    source: MapSpec = "belief"
    _: KW_ONLY
    count: Number = 64
    spacing: Number = None
    _checks: ClassVar = {"count": functools.partial(whole, low=1), "spacing": positive}
    work = 300

    def __post_init__(self) -> None:
        super().__post_init__()
        check_source(self.source)

    def _own_specs(self) -> Iterator[Any]:
        yield Mapped(self.source)

    def generate(self, situation: Situation) -> Floats:
        heat = Mapped(self.source).map_in(situation.contexts, needs_belief=True)
        places, chances = heat.places, heat.chances
        ground, heights = np.hsplit(upright_rows(places, heat.up), [2])
        squares = np.floor((ground - heat.corner) / (self.spacing or 3 * heat.cell) + 1e-9)
        floors = np.floor((heights - heights.min()) / heat.headroom + 1e-9) if heat.headroom else heights
        square = distinct_rows(np.column_stack([squares, floors]))[1]
        totals = np.bincount(square, chances)
        middles = np.column_stack([np.bincount(square, chances * axis) / totals for axis in places.T])
        # A square's own middle may be in a wall, so the place that is nearest to it stands for it.
        off_middle = (np.linalg.norm(places - middles[square], axis=1) / heat.cell).round(6)
        order = np.lexsort((off_middle, square))
        nearest = order[square[order].searchsorted(np.arange(len(totals)))]
        found = places[nearest[np.argsort(-totals, kind="stable")[: self.count]]]
        if (navigator := space_of(situation).navigator) is None:
            return found
        walker = situation.walker
        return np.array(
            [navigator.nearest(tuple(each), walker, 1.5 * walker.radius) or each for each in found.tolist()]
        )
