"""Where a query's candidates come from. A pattern around a group is laid around each member."""

import functools
import math
import operator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Floats, finite, number, positive, whole
from ...common.errors import OutwitError
from ..level import Space
from ..space import Walker
from ..space.approach import starting_place
from .contexts import Context, Tagged, bare
from .part import ContextSpec, Number, Part, has_params
from .situation import Situation, space_of, with_axes

MAX_CANDIDATES = 250_000

_length = functools.partial(finite, low=0)
_count = functools.partial(whole, low=1)
_GRID_CHECKS = {"radius": _length, "spacing": positive}


def check_size(count: float, what: object) -> None:
    if count > MAX_CANDIDATES:
        raise OutwitError(
            f"{type(what).__name__} makes {count:,.0f} candidates, over the limit of {MAX_CANDIDATES:,}. "
            "Use a wider spacing or a smaller radius."
        )


class Generator(Part):
    """The base of all generators. Yours is a frozen dataclass that defines `generate`.

    List the fields that hold a context in `context_fields`. Any other field may be given a `Param`.
    """

    work: ClassVar[int] = 1
    """What each candidate takes out of the world's budget."""

    def generate(self, situation: Situation) -> Any:
        """The candidates: an (n, 2) array, a list of points or entities, or a `Context`."""
        raise NotImplementedError(f"{type(self).__name__} must define generate(self, situation).")

    @property
    def holds_within(self) -> float:
        """How near to a candidate an earlier choice must be to stand again, after the pattern has moved."""
        return 0.0


def candidates_of(generator: Generator, situation: Situation) -> Context:
    found = generator.generate(situation)
    if type(found) is not Context:
        found = Context.of(found, type(generator).__name__, with_facts=True)
    check_size(len(found.points), generator)
    axes = space_of(situation).axes
    return found if found.points.shape[1] == axes else with_axes(found, axes, f"A point of {type(generator).__name__}")


@dataclass(frozen=True, eq=False)
class _Pattern(Generator):
    around: ContextSpec = "self"
    all_floors: bool = field(default=False, kw_only=True)
    """Whether to lay it on every floor. If not, it is on that of its centre; or on a mesh, on all that are no further
    above or below the centre than the pattern reaches."""
    context_fields: ClassVar = ("around",)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not has_params(self):
            check_size(self._size(), self)

    def _size(self) -> float:
        raise NotImplementedError

    def _pattern(self) -> Floats:
        raise NotImplementedError

    @functools.cached_property
    def _offsets(self) -> Any:
        """The pattern as complex numbers, which numpy shifts and turns several times faster than pairs."""
        return np.ascontiguousarray(self._pattern()).view(np.complex128).T

    def _turned(self, situation: Situation) -> Any:
        return self._offsets

    def generate(self, situation: Situation) -> Context:
        centres = situation.contexts[self.around].points
        if centres.shape == (1, 2):
            return bare((self._turned(situation) + complex(*centres.tolist()[0])).view(np.float64).reshape(-1, 2))
        check_size(len(centres) * self._offsets.size, self)
        if centres.shape[1] == 2:
            return bare((centres.view(np.complex128) + self._turned(situation)).view(np.float64).reshape(-1, 2))
        if situation.navigator.up:
            return bare(self._on_surface(situation)[1])
        floors = np.array(situation.navigator.floors)
        own = floors[np.abs(centres[:, 2:] - floors).argmin(axis=1), None]
        heights = np.tile(floors, (len(centres), 1)) if self.all_floors else own
        check_size(heights.size * self._offsets.size, self)
        places = centres[:, :1] + 1j * centres[:, 1:2] + self._turned(situation)
        columns = np.broadcast_arrays(places.real[:, None], places.imag[:, None], heights[:, :, None])
        return bare(np.stack(columns, axis=-1).reshape(-1, 3))

    def _on_surface(self, situation: Situation) -> tuple[Any, Floats]:
        """The number of each place's centre, and the places. A point with no surface over or under it has none."""
        navigator, up = situation.navigator, space_of(situation).up
        centres = upright_rows(situation.contexts[self.around].points, up)
        if not len(centres) * self._offsets.size:
            return np.zeros(0, np.intp), np.zeros((0, 3))
        spots = centres[:, :1] + 1j * centres[:, 1:2] + self._turned(situation)
        points = np.empty((*spots.shape, 3))
        points[..., 0], points[..., 1], points[..., 2] = spots.real, spots.imag, centres[:, 2:]
        rows, places = navigator.surface_at(upright_rows(points.reshape(-1, 3), up), situation.walker)
        owners = rows // self._offsets.size
        is_in_order = (rows[:-1] < rows[1:]).all()
        order = np.arange(len(rows)) if is_in_order else np.lexsort((places[:, up], rows))
        if not self.all_floors:
            reach = max(np.abs(self._offsets).max(), navigator.headroom) * (1 + 1e-9)
            order = order[(np.abs(places[:, up] - centres[:, 2].take(owners)) <= reach).take(order)]
        return owners.take(order), places.take(order, 0)


def _steps(length: float, spacing: float) -> float:
    return np.floor(length / spacing + 1e-9)


def _arc(radius: float, angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)]).round(15) * radius


@dataclass(frozen=True, eq=False, kw_only=True)
class Grid(_Pattern):
    """A square grid, row by row, reaching `radius` each way. It includes points inside walls."""

    radius: Number
    spacing: Number
    _checks: ClassVar = _GRID_CHECKS

    def _size(self) -> float:
        return min(2 * _steps(self.radius, self.spacing) + 1, 1e100) ** 2

    def _pattern(self) -> Floats:
        half = _steps(self.radius, self.spacing)
        line = np.arange(-half, half + 1) * self.spacing
        return np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)

    @property
    def holds_within(self) -> float:
        return self.spacing


@dataclass(frozen=True, eq=False, kw_only=True)
class ReachableGrid(Grid):
    """The points of a grid that can be walked to from its centre, by a path of at most `max_path`."""

    max_path: Number = math.inf
    all_floors: bool = True
    _checks: ClassVar = {**_GRID_CHECKS, "max_path": functools.partial(number, low=0)}
    work = 5

    def generate(self, situation: Situation) -> Context:
        navigator, walker = situation.navigator, situation.walker
        centres, keep = situation.contexts[self.around].points.tolist(), []
        if navigator.up:
            check_size(len(centres) * self._offsets.size, self)
            owners, points = self._on_surface(situation)
            grids = np.split(points, owners.searchsorted(np.arange(1, len(centres))))
        else:
            points = super().generate(situation).points
            grids = np.split(points, len(centres) or 1)
        for centre, grid in zip(centres, grids, strict=False):
            start = starting_place(navigator, tuple(centre), walker)
            if self.max_path == math.inf:
                keep.append(navigator.reachable(start, grid, walker))
            else:
                keep.append(np.isfinite(navigator.lengths(start, grid, walker, self.max_path)))
        return bare(points.compress(np.concatenate(keep), axis=0) if keep else points)


@dataclass(frozen=True, eq=False, kw_only=True)
class Ring(_Pattern):
    """`count` points on a circle, starting toward +x."""

    radius: Number
    count: Number = 16
    _checks: ClassVar = {"radius": _length, "count": _count}

    def _size(self) -> float:
        return self.count

    def _pattern(self) -> Floats:
        return _arc(self.radius, np.arange(self.count) * math.tau / self.count)

    @property
    def holds_within(self) -> float:
        return self.radius * math.pi / self.count


@dataclass(frozen=True, eq=False, kw_only=True)
class Donut(_Pattern):
    """`rings` circles from `inner` to `outer`, of `count` points each."""

    inner: Number
    outer: Number
    rings: Number = 3
    count: Number = 16
    _checks: ClassVar = {"inner": _length, "outer": _length, "rings": _count, "count": _count}

    def _size(self) -> float:
        return self.rings * self.count

    def _pattern(self) -> Floats:
        angles = np.arange(self.count) * math.tau / self.count
        return np.concatenate([_arc(radius, angles) for radius in np.linspace(self.inner, self.outer, self.rings)])

    @property
    def holds_within(self) -> float:
        return math.hypot(self.outer * math.pi / self.count, (self.outer - self.inner) / self.rings)


@dataclass(frozen=True, eq=False, kw_only=True)
class Cone(_Pattern):
    """Arcs `spacing` apart, `angle` radians wide, along the context's heading or `toward` another context."""

    radius: Number
    spacing: Number
    angle: Number = math.pi / 2
    toward: ContextSpec = None
    context_fields: ClassVar = ("around", "toward")
    _checks: ClassVar = {**_GRID_CHECKS, "angle": functools.partial(number, low=0, high=math.tau)}

    def _size(self) -> float:
        arcs = min(_steps(self.radius, self.spacing), 1e100)
        return arcs * (1 + (arcs + 1) * self.angle / 2)

    def _pattern(self) -> Floats:
        arcs = [np.empty((0, 2))]
        for arc in range(1, int(_steps(self.radius, self.spacing)) + 1):
            half = math.floor(arc * self.angle / 2)
            arcs.append(_arc(arc * self.spacing, np.arange(-half, half + 1) / arc))
        return np.concatenate(arcs)

    def _turned(self, situation: Situation) -> Any:
        centres = situation.contexts[self.around]
        headings = centres.headings
        if self.toward is not None and len(aims := situation.contexts[self.toward].points):
            headings = np.arctan2(*upright_rows(aims.mean(axis=0) - centres.points, space_of(situation).up).T[1::-1])
        if np.isnan(headings).any():
            raise OutwitError("A Cone around a bare point has no direction. Give it toward=, or use an entity.")
        return self._offsets * np.exp(1j * headings)[:, None]

    @property
    def holds_within(self) -> float:
        return self.spacing


@dataclass(frozen=True, eq=False)
class CoverPoints(Generator):
    """Points about `spacing` apart along the walls within `radius`, standing `offset` out from them.

    The default offset is a quarter of the spacing, or more if the asker's body needs it.
    """

    around: ContextSpec = "self"
    _: KW_ONLY
    radius: Number
    spacing: Number
    offset: Number = None
    context_fields: ClassVar = ("around",)
    _checks: ClassVar = {**_GRID_CHECKS, "offset": positive}
    work = 5

    def generate(self, situation: Situation) -> Context:
        offset = self.offset or max(1.1 * situation.walker.radius, self.spacing / 4)
        centres = situation.contexts[self.around].points
        return Context.of(situation.navigator.cover_points(centres, self.radius, self.spacing, offset))


@dataclass(frozen=True, eq=False)
class Points(Generator):
    """The places of any context: given points, a group on a board, or another query's picks."""

    context: ContextSpec
    context_fields: ClassVar = ("context",)

    def generate(self, situation: Situation) -> Context:
        return situation.contexts[self.context]


class Entities(Points):
    """Every entity with a tag, other than the one that asks."""

    def __post_init__(self) -> None:
        if isinstance(self.context, str):
            object.__setattr__(self, "context", Tagged(self.context))
        super().__post_init__()


@dataclass(frozen=True, eq=False)
class Markers(Generator):
    """The level's markers with this name, tag or layer, or all of them."""

    label: str | None = None

    def generate(self, situation: Situation) -> Context:
        level = situation.level
        return Context.of(level.markers if self.label is None else level.find_markers(self.label), with_facts=True)


@dataclass(frozen=True, eq=False, init=False)
class Union(Generator):
    """The candidates of several generators, in order."""

    generators: tuple[Generator, ...]

    def __init__(self, *parts: Generator, generators: tuple[Generator, ...] = ()) -> None:
        object.__setattr__(self, "generators", (*parts, *generators))
        if not self.generators or not all(isinstance(each, Generator) for each in self.generators):
            raise OutwitError("A Union takes one or more generators, such as eqs.Grid(...).")

    def generate(self, situation: Situation) -> Context:
        return Context.join(candidates_of(each, situation) for each in self.generators)

    @property
    def holds_within(self) -> float:
        return max(each.holds_within for each in self.generators)


def is_built_in_pattern(generator: Generator) -> bool:
    """Whether it gives bare points, by none of a game's own code."""
    if type(generator) is Union:
        return all(map(is_built_in_pattern, generator.generators))
    return type(generator) in (Grid, ReachableGrid, Ring, Donut, Cone, CoverPoints)


def fixed_size(generator: Any) -> int:
    """How many points it lays round a centre, if they are the same round any; or else 0."""
    if type(generator) not in (Grid, Ring, Donut) or generator.all_floors:
        return 0
    origin = Situation(Space(), Walker(), {generator.around: bare(np.zeros((1, 2)))})
    return len(generator.generate(origin).points)


around_of = operator.attrgetter("around")
