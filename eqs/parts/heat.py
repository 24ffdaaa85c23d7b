"""A belief or an influence map at one moment, as queries and drawings get it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Floats, as_points, finite
from ...common.errors import OutwitError
from ..level.storeys import Storeys
from .contexts import Context, Facts

MapSpec: TypeAlias = str | Callable[[Any], Any]
"""The name of a belief or an influence map, or a function of the asker that returns one."""


@dataclass(frozen=True, eq=False)
class HeatMap:
    """A number for each square cell of each floor. It never changes. A map's `snapshot()` gives one."""

    corner: tuple[float, float]
    """The least x and y of the first cell."""
    cell: float
    heights: tuple[float, ...]
    """Those of the floors. A flat level and a mesh have none."""
    values: Floats = field(repr=False)
    """(floors, rows along y, columns along x). Those of a belief are chances, which sum to 1."""
    peak: float = 1.0
    """The size of a value that is drawn at full strength. None is larger."""
    places: Floats | None = field(default=None, repr=False)
    """For a belief, up to 512 points on open ground that stand for all of it."""
    chances: Floats | None = field(default=None, repr=False)
    """The share of each of `places`."""
    routes: Floats | None = field(default=None, repr=False)
    """For a belief, equally likely futures, as (routes, moments, axes). The first moment is now."""
    interval: float = 0.0
    """Seconds from one moment of a route to the next."""
    surface: Floats | None = field(default=None, repr=False)
    """On a mesh, the height of the ground in each cell of `values`, or NaN. At each place the lowest is first."""
    up: int = 2
    headroom: float = 0.0
    """On a mesh, those of its navigator."""

    def at(self, points: Any) -> Any:
        """The value in the cell of a point, or of each of an array. Outside the map it is zero."""
        floors, rows, columns, shape = self._cells(points)
        rows, columns = np.floor(rows), np.floor(columns)
        inside = (rows >= 0) & (rows < self.values.shape[1]) & (columns >= 0) & (columns < self.values.shape[2])
        found = np.zeros(len(floors))
        row, column = rows[inside].astype(int), columns[inside].astype(int)
        if self.surface is None:
            found[inside] = self.values[floors[inside], row, column]
        else:
            rises = np.nan_to_num(np.abs(self.surface[:, row, column] - floors[inside]), nan=math.inf)
            found[inside] = self.values[rises.argmin(axis=0), row, column] * (rises.min(axis=0) < self.headroom)
        return found.reshape(shape) if shape else float(found[0])

    def within(self, points: Any, radius: float) -> Any:
        """The sum over the cells whose middles are within a straight `radius` of a point, on its floor."""
        floors, rows, columns, shape = self._cells(points)
        reach, (_, height, width) = finite(radius, "radius", 0) / self.cell * (1 + 1e-9), self.values.shape
        if self.surface is not None:
            found = np.array([self._sum_on_surface(*each, reach) for each in zip(floors, rows, columns, strict=True)])
            return found.reshape(shape) if shape else float(found[0])
        left_of = np.zeros((len(self.values), height, width + 1))
        self.values.cumsum(axis=2, out=left_of[:, :, 1:])
        # A circle covers one stretch of each row, whose sum is the difference of two running sums.
        crossed = np.ceil(rows - 0.5 - reach).clip(0, height)[:, None] + np.arange(
            min(math.ceil(2 * reach) + 1, height)
        )
        room = reach**2 - (crossed + 0.5 - rows[:, None]) ** 2
        half = np.sqrt(room.clip(0))
        first = np.ceil(columns[:, None] - 0.5 - half).clip(0, width).astype(int)
        end = np.floor(columns[:, None] + 0.5 + half).clip(0, width).astype(int)
        row = floors[:, None], crossed.clip(0, height - 1).astype(int)
        found = ((left_of[*row, end] - left_of[*row, first]) * ((room >= 0) & (crossed < height))).sum(axis=1)
        return found.reshape(shape) if shape else float(found[0])

    def _sum_on_surface(self, height: float, row: float, column: float, reach: float) -> float:
        surface: Any = self.surface
        rows, columns = (
            slice(int(min(max(middle - reach, 0), count)), int(min(max(middle + reach + 1, 0), count)))
            for middle, count in zip((row, column), surface.shape[1:], strict=True)
        )
        dy, dx = np.arange(rows.start, rows.stop) + 0.5 - row, np.arange(columns.start, columns.stop) + 0.5 - column
        is_near = (dy[:, None] ** 2 + dx**2 <= reach**2) & (np.abs(surface[:, rows, columns] - height) < self.headroom)
        return self.values[:, rows, columns].sum(where=is_near)

    def _cells(self, points: Any) -> tuple[Any, Floats, Floats, tuple[int, ...]]:
        """Each point's floor, or on a mesh its height; its y and x in cells, and the shape of an answer."""
        points = as_points(getattr(points, "position", points), "Points", 3 if self.heights or self.headroom else 2)
        flat = upright_rows(points.reshape(-1, points.shape[-1]), self.up)
        columns, rows = ((flat[:, :2] - self.corner) / self.cell).T
        return flat[:, 2] if self.headroom else Storeys(self.heights).of_each(flat), rows, columns, points.shape[:-1]

    def __deepcopy__(self, memo: Any) -> Self:
        return self


@dataclass(frozen=True)
class Mapped:
    """Passes for a context, so that a map is frozen and saved with all else that a waiting query looks at."""

    source: MapSpec

    def frozen(self, value: Any) -> Context:
        heat = value.snapshot() if hasattr(value, "snapshot") else value
        if not isinstance(heat, HeatMap):
            raise OutwitError(f'"{self.name}" must be a bt.Belief or a bt.Influence, not {value!r:.80}.')
        return Context(np.empty((0, 2)), np.empty(0), (), (Facts(frozenset(), {"map": heat}),))

    @property
    def name(self) -> str:
        return str(getattr(self.source, "__name__", self.source))

    def map_in(self, contexts: dict[Any, Context], needs_belief: bool) -> Any:
        facts: Any = contexts[self].facts[0]
        heat = facts.properties["map"]
        if needs_belief and heat.routes is None:
            raise OutwitError(f'"{self.name}" is an influence map, and not a belief. Read it with eqs.Heat.')
        return heat


def check_source(source: Any) -> None:
    if not (isinstance(source, str) or callable(source)):
        raise OutwitError(
            f'A query takes a belief or an influence map by its name, such as "belief", not {source!r:.80}. '
            "A fork or a loaded game then finds its own."
        )


def distinct_rows(rows: Floats) -> tuple[Floats, Any]:
    """Each row once, and the place of every row among those. `np.unique` takes ten times as long for it."""
    order = np.lexsort(rows.T)
    ordered, places = rows.take(order, 0), np.empty(len(rows), np.intp)
    is_new = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    places[order] = is_new.cumsum() - 1
    return ordered[is_new], places
