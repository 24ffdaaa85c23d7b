"""Finding the graph of a grid from a level, or from a game's own navigator."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from ...common.axes import upright, upright_rows
from ...common.checks import Bools, Floats
from ...common.errors import OutwitError
from ...eqs import Link, Navigator, Path, Walker
from ...eqs.level import Space
from ...eqs.level.areas import Areas, cost_for
from ...eqs.level.doors import may_open
from ...eqs.level.geometry import Geometry
from ...eqs.level.layout import Layout
from ...eqs.level.level import layout_of
from ...eqs.level.navigating import MeshNavigator
from ...eqs.level.overrides import SubclassNavigator
from ...eqs.level.pricing import blocked_for
from ...eqs.level.terrain import PreparedOverlay, Terrain
from .cells import DIRECTIONS, Cells, find_cells
from .draping import drape
from .graph import STRAIGHTENED, Graph, Places, Steps
from .grid import Grid

_REMEMBERED = 8


@dataclass(frozen=True, eq=False)
class Ground:
    """A graph, and the seconds that each of its steps takes besides the walking, as the doors are now."""

    graph: Graph
    delays: Floats
    _seconds: dict[float, Floats] = field(default_factory=dict)

    def seconds(self, speed: float) -> Floats:
        """What each step takes in all."""
        if (found := self._seconds.get(speed)) is None:
            self._seconds.clear()
            found = self._seconds[speed] = self.graph.steps.lengths / speed + self.delays
        return found

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class _Floor(NamedTuple):
    """All of a floor that matters to one walker. It stays equal when a door that the walker may open does so."""

    terrain: Terrain
    blocked: frozenset[PreparedOverlay]
    areas: Areas
    area_costs: tuple[float, ...]


def survey(grid: Grid, space: Space, walker: Walker) -> Ground:
    navigator = space.navigator.plain if isinstance(space.navigator, SubclassNavigator) else space.navigator
    if space.level is None or navigator is not layout_of(space.level).navigator:
        graph = _graph_by_asking(grid, space.navigator)
        return Ground(graph, graph.steps.delays)
    layout = layout_of(space.level)
    if space.headroom:
        return _ground_of_mesh(grid, layout, walker)
    floors = tuple(_floor_for(walker, each) for each in layout.floors)
    graph = _graph_of_level(grid, floors, _links_for(walker, layout))
    delays = graph.steps.delays.copy()
    for floor, geometry in enumerate(layout.floors):
        for door in geometry.fittings.doors.values():
            if door.seconds and not door.is_open:
                delays[graph.entering(door.shape, floor)] += door.seconds
    return Ground(graph, delays)


def _links_for(walker: Walker, layout: Layout) -> tuple[tuple[Link, float], ...]:
    """Those that it may take, with its cost for each."""
    costs = [(each, cost_for(walker, name, each.kind, each.cost)) for name, each in layout.links.items()]
    return tuple((link, cost) for link, cost in costs if cost < math.inf)


def _linked(places: Places, steps: Steps, links: tuple[tuple[Link, float], ...]) -> Graph:
    hops = [step for each in links for step in _across(places, *each)]
    return Graph(places, steps.with_more(hops), is_two_way=all(link.both_ways for link, _ in links))


def _floor_for(walker: Walker, geometry: Geometry) -> _Floor:
    blocked = blocked_for(walker, geometry.impassable, geometry.doors, geometry.areas)
    return _Floor(geometry.terrain, frozenset(blocked), geometry.areas, tuple(geometry.areas.costs_for(walker)))


@functools.lru_cache(maxsize=_REMEMBERED)
def _graph_of_level(grid: Grid, floors: tuple[_Floor, ...], links: tuple[tuple[Link, float], ...]) -> Graph:
    walls, cells = zip(*(_cells_of(grid, each.terrain, each.blocked) for each in floors), strict=True)
    places, steps = _lay_out(grid, walls, cells)
    if any(each.area_costs for each in floors):
        prices, speeds = zip(*map(_prices_and_speeds, floors, cells), strict=True)
        steps = _over_ground(steps, np.concatenate(prices), np.concatenate(speeds))
    return _linked(places, steps, links)


@functools.lru_cache(maxsize=8 * _REMEMBERED)
def _cells_of(grid: Grid, terrain: Terrain, blocked: frozenset[PreparedOverlay]) -> tuple[Navigator, Cells]:
    """Obstacles come and go, so only the cells round them are asked about again."""
    overlays = sorted(blocked, key=lambda each: each.overlay.shape.wkb)
    walls = MeshNavigator(terrain, overlays, terrain.layers(overlays), (), {})
    if not overlays:
        return walls, find_cells(grid, walls)
    changed = np.unique(np.concatenate([grid.near(each.overlay.shape.bounds, 0) for each in overlays]))
    return walls, find_cells(grid, walls, _cells_of(grid, terrain, frozenset())[1], changed)


def _prices_and_speeds(floor: _Floor, cells: Cells) -> tuple[Floats, Floats]:
    if not floor.area_costs:
        return np.ones(len(cells.places)), np.ones(len(cells.places))
    usable, areas = [1.0 if each == math.inf else each for each in floor.area_costs], floor.areas
    return np.array([*usable, 1.0])[areas.ground.areas_at(cells.places, usable)], areas.speeds(cells.places)


@dataclass(frozen=True)
class _Mesh:
    """All of a mesh level that matters to one walker. It stays equal when a door that the walker may open does so."""

    walker: Walker
    parts: tuple[Any, ...]
    layout: Any = field(compare=False)


def _ground_of_mesh(grid: Grid, layout: Layout, walker: Walker) -> Ground:
    fitted: Any = layout.floors[0]
    doors, fittings = layout.things("doors", 0), fitted.fittings
    barred = {name: door for name, door in doors.items() if not (door.is_open or may_open(walker, name, door))}
    parts = fitted.terrain, *(tuple(each.items()) for each in (barred, fittings.overlays, fittings.areas, layout.links))
    graph = _graph_of_mesh(grid, _Mesh(walker, parts, layout.with_things("doors", 0, barred)))
    steps, delays = graph.steps, graph.steps.delays.copy()
    for door in doors.values():
        if door.seconds and not door.is_open:
            low, high = fitted.reach_of(door.shape)
            for layer in range(len(graph.grid.heights)):
                rows = graph.entering(door.shape, layer)
                heights = graph.points[steps.sources[rows], 2]
                delays[rows[(heights >= low) & (heights <= high)]] += door.seconds
    return Ground(graph, delays)


@functools.lru_cache(maxsize=_REMEMBERED)
def _graph_of_mesh(grid: Grid, mesh: _Mesh) -> Graph:
    layout, walker = mesh.layout, mesh.walker
    places, steps = drape(grid, layout.navigator)
    points, prices = upright_rows(places.points, places.up), np.ones(places.grid.size)
    for name, area in layout.things("areas", 0).items():
        prices[layout.floors[0].covers(area.shape, points)] = cost_for(walker, name, area.kind, area.cost)
    places.is_open &= prices < math.inf
    is_allowed = places.is_open[steps.sources] & places.is_open[steps.targets]
    allowed: list[Any] = [each[is_allowed] for each in steps]
    steps = _over_ground(Steps(*allowed), prices, layout.navigator.speeds(points))
    return _linked(places, steps, _links_for(walker, layout))


def _graph_by_asking(grid: Grid, navigator: Navigator | None) -> Graph:
    if navigator and navigator.up:
        places, steps = drape(grid, navigator)
    else:
        floors = [_OneFloor(navigator, height) for height in grid.heights] if navigator else []
        walls = floors or [navigator]
        places, steps = _lay_out(grid, walls, [find_cells(grid, each) for each in walls])
    if navigator and navigator.has_speeds:
        steps = _over_ground(steps, np.ones(places.grid.size), navigator.speeds(upright_rows(places.points, places.up)))
    return Graph(places, steps, is_two_way=True)


class _OneFloor(Navigator):
    """A floor of a game's own navigator, asked by x and y alone."""

    def __init__(self, navigator: Navigator, height: float) -> None:
        self._navigator, self._height, self.least_radius = navigator, height, navigator.least_radius

    def path(self, start: Any, goal: Any, walker: Walker) -> Path | None:
        return self._navigator.path((*start, self._height), (*goal, self._height), walker)

    def can_walk(self, starts: Floats, ends: Floats, walker: Walker) -> Bools:
        starts, ends = (np.insert(each, 2, self._height, axis=1) for each in (starts, ends))
        return self._navigator.can_walk(starts, ends, walker)


def _lay_out(grid: Grid, walls: Sequence[Navigator | None], floors: Sequence[Cells]) -> tuple[Places, Steps]:
    points, is_open, can_step = map(np.concatenate, zip(*floors, strict=True))
    if not is_open.any():
        raise OutwitError("No cell of the map is on open ground. Give it a smaller cell=, or other bounds=.")
    sources, directions = can_step.nonzero()
    targets: Any = sources + (DIRECTIONS @ (1, grid.columns))[directions]
    places = points.view(np.complex128)[:, 0]
    lengths = STRAIGHTENED * np.abs(places[targets] - places[sources])
    if grid.heights:
        points = np.column_stack([points, np.repeat(grid.heights, grid.rows * grid.columns)])
    # What nonzero() returns are views of one array, and the kernels are compiled for plain ones.
    steps = Steps(sources.copy(), targets, lengths, lengths, np.zeros(len(lengths)), np.zeros(len(lengths), np.bool_))
    return Places(grid, points, is_open, walls), steps


def _over_ground(steps: Steps, prices: Floats, speeds: Floats) -> Steps:
    """Half of each step is on the ground of either cell."""
    price = (prices[steps.sources] + prices[steps.targets]) / 2
    slowness = (1 / speeds[steps.sources] + 1 / speeds[steps.targets]) / 2
    return steps._replace(costs=steps.costs * price, lengths=steps.lengths * slowness)


def _across(places: Places, link: Link, cost: float) -> list[Steps]:
    grid, ends = places.grid, (upright(link.start, places.up), upright(link.end, places.up))
    start, end = (places.locate(each) for each in ends)
    if start is None or end is None or start == end:
        return []
    if any(math.dist(places.points[cell], each) > 2 * grid.cell for cell, each in zip((start, end), ends, strict=True)):
        return []
    # No step is quite free, so that every walk ends.
    least = 0.01 * grid.cell
    length, delay = (max(cost, least), 0.0) if link.seconds is None else (least, float(link.seconds))
    ways = [(start, end), (end, start)][: 2 if link.both_ways else 1]
    return [Steps(*(np.array([each]) for each in (a, b, max(cost, least), length, delay, True))) for a, b in ways]
