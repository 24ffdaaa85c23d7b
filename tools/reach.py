"""Finding the places of a level that cannot be reached, or not left again.

Each floor is cut into stretches of ground here. Which of them lead to which is asked of the level's own navigator.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from .. import eqs
from ..common.checks import Bools, Point, as_position, finite
from ..common.errors import OutwitError, listing
from ..common.text import printable
from .floors import Floor, floor_at, floors_of, heights_of, lifted

Problem: TypeAlias = Literal["no way in", "no way out", "no room"]

# A marker that is up to this many radii from where a body fits can be walked up to, as one in a corner is.
_RADII = 1.5
# How far a body keeps from a sharp corner, in radii, as on the level's own mesh.
_MITRE_LIMIT = 1.03
# Without `least_area`, ground counts from this many cells, or from this share of its floor if that is less.
_CELLS, _SHARE = 4, 0.002
# Each try is a search over all links, and a level of one-way links may have a part for every room.
_HOMES_TRIED = 8


@dataclass(frozen=True)
class Unreachable:
    """A stretch of ground, or a marker, that walkers cannot get to or back from. It prints as a sentence."""

    problem: Problem
    position: Point
    shape: BaseGeometry | None
    """The ground. None for a marker that has no room."""
    markers: tuple[eqs.Marker, ...] = ()
    keys: tuple[str, ...] = ()
    """If there are any, there is a way for one who has them all."""

    def __str__(self) -> str:
        x, y, *height = self.position
        where = f"({x:g}, {y:g})" + "".join(f" on floor {each:g}" for each in height)
        names = listing(dict.fromkeys(each.name or each.kind or "a marker without a name" for each in self.markers))
        if self.shape is None:
            return printable(f"There is no room at {where}, for {names}.")
        ground = f"The ground around {where}, of area {self.shape.area:,.6g}{f', with {names}' * bool(self.markers)},"
        only = f"only with the key{'s' * (len(self.keys) > 1)} {' and '.join(map(str, self.keys))}"
        if self.problem == "no way in":
            return printable(f"{ground} can be reached {only}." if self.keys else f"{ground} cannot be reached.")
        return printable(f"{ground} can be entered, but {f'left {only}' if self.keys else 'never left'}.")


@dataclass
class _Stretch:
    shape: BaseGeometry
    """Where the middle of a body may be."""
    position: Point
    least_area: float
    markers: list[eqs.Marker] = field(default_factory=list)


def find_unreachable(
    level: eqs.Level, radius: float = 0, start: Any = None, least_area: float | None = None
) -> list[Unreachable]:
    """The ground and the markers that a walker with no keys and no costs of its own cannot get to, or back from.

    Args:
        start: Where it sets out: a position, or a marker or its name. By default, in the part of the level that
            has most markers, or else most ground.
        least_area: Smaller ground without markers is left out. By default, four cells, or less on a small level.
    """
    if not isinstance(level, eqs.Level):
        raise OutwitError(f"find_unreachable takes an eqs.Level, such as eqs.Level.load(path), not {level!r:.80}.")
    if level.up:
        raise OutwitError("find_unreachable takes no mesh level. Run `outwit level` on its file, or ask level.path.")
    radius = finite(radius, "radius", 0)
    least_area = None if least_area is None else finite(least_area, "least_area", 0)
    stretches: list[_Stretch] = []
    touched: list[tuple[eqs.Marker, list[int]]] = []
    for floor, flat in floors_of(level).items():
        shapes = _standing_room(flat, radius)
        touched += [
            (marker, (rows + len(stretches)).tolist()) for marker, rows in _beside(level, floor, flat, shapes, radius)
        ]
        least = _usual_least_area(flat) if least_area is None else least_area
        points = shapely.get_coordinates(shapely.point_on_surface(shapes)).tolist()
        stretches += [_Stretch(shape, lifted(point, floor), least) for shape, point in zip(shapes, points, strict=True)]
    if not stretches:
        raise OutwitError(f"A body of radius {radius:g} fits nowhere in the level. Check its walls, or the radius.")

    places = np.array([each.position for each in stretches])
    there, back = _Ways(level, radius, places), _Ways(_reversed(level), radius, places)
    home = _home(stretches, touched, there, back) if start is None else _checked_start(level, start, radius)
    is_fine = there.reached(home) & back.reached(home)
    found = [Unreachable("no room", marker.position, None, (marker,)) for marker, rows in touched if not rows]
    for marker, rows in touched:
        if rows and not is_fine[rows].any():
            stretches[rows[0]].markers.append(marker)
    others = np.flatnonzero(~is_fine).tolist()
    troubled = [each for row in others for each in _troubles(stretches[row], row, home, there, back)]
    return sorted(troubled, key=lambda each: (not each.markers, -each.shape.area if each.shape else 0)) + found


class _Ways:
    """Which of some places a walker gets to."""

    def __init__(self, level: eqs.Level, radius: float, places: Any) -> None:
        self.radius, self._level, self._places = radius, level, places
        floors = floors_of(level)
        self._locks = [(floor, name, door.key) for floor, flat in floors.items() for name, door in flat.doors.items()]
        self.all_keys = frozenset(key for _, _, key in self._locks if key is not None)
        # Whether there is a way does not depend on its cost, and even ground is far quicker to prepare.
        areas = [(name, area) for flat in floors.values() for name, area in flat.areas.items()]
        barred = [pair for pair in (*areas, *level.links.items()) if pair[1].cost == math.inf]
        kept = {label for name, each in barred for label in (name, each.kind)}
        self._costs = {name: 1.0 for name, _ in areas if name not in kept}
        self._known: dict[Any, Bools] = {}

    def reached(self, start: Point, keys: frozenset[str] = frozenset()) -> Bools:
        if (start, keys) not in self._known:
            walker = eqs.Walker.of(self.radius, self._costs, keys)
            self._known[start, keys] = self._level.navigator.reachable(start, self._places, walker)
        return self._known[start, keys]

    def keys_for(self, start: Point, row: int) -> tuple[str, ...]:
        """Keys that get a walker to a place, of which it can do without none."""
        path = self._level.path(start, self._places[row], self.radius, self._costs, keys=self.all_keys)
        keys = frozenset(key for _, name, key in self._locks if key is not None and (not path or name in path.doors))
        for key in sorted(keys):
            if self.reached(start, keys - {key})[row]:
                keys -= {key}
        return tuple(sorted(keys))


def _troubles(stretch: _Stretch, row: int, home: Point, there: _Ways, back: _Ways) -> Iterator[Unreachable]:
    ground = shapely.buffer(stretch.shape, there.radius, join_style="mitre")
    if ground.area < stretch.least_area and not stretch.markers:
        return
    place = stretch.position, ground, tuple(stretch.markers)
    if not there.reached(home, there.all_keys)[row]:
        yield Unreachable("no way in", *place)
        return
    keys = () if there.reached(home)[row] else there.keys_for(home, row)
    if keys:
        yield Unreachable("no way in", *place, keys)
    if not back.reached(home, back.all_keys)[row]:
        yield Unreachable("no way out", *place)
    elif not back.reached(home, frozenset(keys))[row]:
        yield Unreachable("no way out", *place, back.keys_for(home, row))


def _standing_room(flat: eqs.Level, radius: float) -> Any:
    """The separate polygons in which a body fits, with locked doors as walls."""
    forbidden = shapely.Polygon()
    for area in flat.areas.values():
        forbidden = forbidden.union(area.shape) if area.cost == math.inf else forbidden.difference(area.shape)
    blocked = [flat.obstacles, forbidden, *(each.shape for each in flat.overlays.values() if each.blocks != "sight")]
    blocked += [door.shape for door in flat.doors.values() if door.key is not None and not door.is_open]
    # A gap exactly as wide as the body stays open.
    margin = radius * (1 - 1e-9)
    grown = shapely.buffer(shapely.get_parts(blocked), margin, join_style="mitre", mitre_limit=_MITRE_LIMIT)
    inside = shapely.box(*flat.bounds).buffer(-margin, join_style="mitre")
    parts = shapely.get_parts(inside.difference(shapely.disjoint_subset_union_all(grown)))
    return parts[shapely.area(parts) > 0]


def _beside(
    level: eqs.Level, floor: Floor, flat: eqs.Level, shapes: Any, radius: float
) -> Iterator[tuple[eqs.Marker, Any]]:
    """Each marker of a floor with the stretches from which it is reached. Objects that are walls are left out."""
    tree, walls, heights = shapely.STRtree(shapes), flat.obstacles, heights_of(level)
    shapely.prepare([walls, *shapes])
    reach = _RADII * radius + 1e-9 * max(map(abs, flat.bounds))
    for marker in (each for each in level.markers if floor_at(heights, each.position) == floor):
        shape = marker.shape or shapely.Point(marker.position[:2])
        if marker.shape and walls.covers(shape.buffer(-1e-4 * shape.length) if shape.area else shape):
            continue
        rows = tree.query(shape.envelope.buffer(reach))
        rows = rows[shapely.dwithin(shapes[rows], shape, reach)]
        if not marker.shape and len(rows) > 1:
            rows = rows[[shapely.distance(shapes[rows], shape).argmin()]]
        yield marker, rows


def _usual_least_area(flat: eqs.Level) -> float:
    share = _SHARE * shapely.box(*flat.bounds).area
    return min(share, _CELLS * flat.source.cell**2) if flat.source else share


def _reversed(level: eqs.Level) -> eqs.Level:
    """What can be reached in it is what there is a way back from."""
    for name, link in level.links.items():
        if not link.both_ways:
            level = level.with_link(name, link.end, link.start, link.cost, False, link.kind)
    return level


def _home(stretches: list[_Stretch], touched: list[tuple[eqs.Marker, list[int]]], there: _Ways, back: _Ways) -> Point:
    """A place in the best of the parts within which a walker can go to and fro."""
    areas = np.array([each.shape.area for each in stretches])
    markers = np.bincount([rows[0] for _, rows in touched if rows], minlength=len(stretches))
    # All the ground together counts for less than one marker.
    worth = markers + areas / (2 * areas.sum())
    best, home = 0.0, stretches[0].position
    for _ in range(_HOMES_TRIED):
        if worth.sum() <= best:
            break
        row = worth.argmax()
        place = stretches[row].position
        part = there.reached(place) & back.reached(place)
        part[row] = True
        if worth[part].sum() > best:
            best, home = worth[part].sum(), place
        worth[part] = 0
    return home


def _checked_start(level: eqs.Level, start: Any, radius: float) -> Point:
    start = level.find_markers(start)[0] if isinstance(start, str) else start
    point = as_position(getattr(start, "position", start), "start", 3 if heights_of(level) else 2)
    place = level.nearest_open(point, radius)
    if place is None or math.dist(place[:2], point[:2]) > _RADII * radius:
        raise OutwitError(f"A body of radius {radius:g} has no room at the start, {point}. Choose open ground.")
    return place
