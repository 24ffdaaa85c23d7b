"""The floors, areas, low cover, doors and links that a designer has drawn in a level file."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Point
from ...common.errors import OutwitError, listing
from . import checked
from .geometry import Fittings, Geometry
from .layout import Layout
from .loaders import roles
from .loaders.document import about
from .loaders.floors import Drawn, Floors
from .parts import Area, Door, Link, Overlay
from .shapes import anchor_of, polygons, solid
from .terrain import Terrain

T = TypeVar("T")

_OTHER_END = ("to", "destination", "target")
_TELEPORTERS = ("teleporter", "teleport")

_log = logging.getLogger("outwit")


def build(floors: Floors, lowest: Terrain) -> Layout:
    """Each floor is prepared once, with all that is on it. `lowest` is the first one's terrain."""
    doors = _doors(floors)
    geometries = []
    for height in floors.heights:
        fittings = Fittings(
            _cover(floors.with_role(roles.COVER, height)),
            doors[height],
            _areas(floors.with_role(roles.AREA, height)),
        )
        terrain = Terrain(lowest.bounds, solid(floors.walls[height])) if geometries else lowest
        geometries.append(Geometry(terrain, fittings))
    unlinked = Layout(floors.heights if len(geometries) > 1 else (), geometries, {})
    return Layout(unlinked.heights, geometries, _links(floors, unlinked))


class _Name(NamedTuple):
    """A thing is called `plain`, and `plain detail` where that would not tell it from another."""

    plain: str
    detail: str

    @classmethod
    def of(cls, drawn: Drawn, kind: str, place: Point) -> "_Name":
        """It depends on no other thing's id or order, so that it outlasts edits to the map."""
        has_id = drawn.marker is not None and drawn.marker.id is not None
        detail = str(drawn.marker.id) if drawn.marker and has_id else "at " + ",".join(f"{x:g}" for x in place)
        return cls(drawn.name, detail) if drawn.name else cls(f"{kind} {detail}", "")


def _by_name(things: Sequence[tuple[_Name, T]]) -> dict[str, T]:
    plain, seen = Counter(name.plain for name, _ in things), Counter[str]()
    named: dict[str, T] = {}
    for name, thing in things:
        full = unique = name.plain if plain[name.plain] == 1 else " ".join(name).strip()
        while unique in named:
            seen[full] += 1
            unique = f"{full} ({seen[full] + 1})"
        named[unique] = thing
    return named


def _kind(drawn: Drawn, default: str) -> str:
    return str(drawn.traits.properties.get("kind") or drawn.traits.kind or default)


def _cost(drawn: Drawn, default: float | None) -> Any:
    return math.inf if drawn.traits.flag("restricted") else drawn.traits.number("cost", default)


def _areas(drawings: Iterable[Drawn]) -> dict[str, Area]:
    """Those that are alike become one, which lies where the last of them did."""
    pieces: list[tuple[tuple[str, float, float, str], BaseGeometry]] = []
    for drawn in drawings:
        with about(drawn.label):
            kind = _kind(drawn, roles.AREA)
            name = drawn.name or kind
            area = checked.area(name, drawn.shape, _cost(drawn, 1.0), drawn.traits.number("speed", 1.0), kind)
        pieces.append(((name, area.cost, area.speed, kind), area.shape))
    last = {key: index for index, (key, _) in enumerate(pieces)}
    tree, alike = (
        shapely.STRtree([shape for _, shape in pieces]),
        {key: [] for key in sorted(last, key=last.__getitem__)},
    )
    for index, (key, shape) in enumerate(pieces):
        # Joining lifts a piece over others that were drawn on top of it, so it gives way to those.
        over = [pieces[i][1] for i in tree.query(shape).tolist() if i > index and last[pieces[i][0]] < last[key]]
        alike[key].append(polygons(shape.difference(solid(over))) if over else shape)
    return _by_name([
        (_Name(name, f"cost {cost:g} speed {speed:g}"), checked.area(name, solid(shapes), cost, speed, kind))
        for (name, cost, speed, kind), shapes in alike.items()
    ])  # fmt: skip


def _cover(drawings: Iterable[Drawn]) -> dict[str, Overlay]:
    alike: dict[tuple[str, Any, float], list[BaseGeometry]] = defaultdict(list)
    for drawn in drawings:
        with about(drawn.label):
            if not drawn.traits.properties.keys() & {"height", "blocks"}:
                raise OutwitError('It is cover, and has no "height". Give it one, in the units of the level.')
            blocks: Any = str(drawn.traits.properties.get("blocks", "both")).casefold()
            cover = checked.overlay(drawn.name or "cover", drawn.shape, blocks, drawn.traits.number("height", math.inf))
        alike[drawn.name, cover.blocks, cover.height].append(cover.shape)
    named = []
    for (name, blocks, height), shapes in alike.items():
        detail = f"{height:g}" if blocks == "both" else f"{height:g} {blocks}"
        named.append(
            (_Name(name, detail) if name else _Name(f"cover {detail}", ""), Overlay(solid(shapes), blocks, height))
        )
    return _by_name(named)


def _doors(floors: Floors) -> dict[float, dict[str, Door]]:
    """By floor. No two share a name, even on different floors."""
    leaves = [
        (_Name.of(drawn, roles.DOOR, floors.lift(anchor_of(shape), drawn.floor)), (drawn, shape))
        for drawn in floors.with_role(roles.DOOR)
        for shape in ([drawn.shape] if drawn.marker else shapely.get_parts(drawn.shape))
    ]
    doors: dict[float, dict[str, Door]] = defaultdict(dict)
    for name, (drawn, shape) in _by_name(leaves).items():
        with about(drawn.label):
            key, is_open, seconds = _key(floors, drawn), drawn.traits.flag("open"), drawn.traits.number("seconds", 0.0)
            # Designers untick "locked" and leave the key as it is.
            key = (key or name) if drawn.traits.flag("locked", key is not None) else None
            doors[drawn.floor][name] = checked.door(name, shape, key, is_open, seconds)
    return doors


def _key(floors: Floors, drawn: Drawn) -> str | None:
    """A word, or the name of the object that the property refers to."""
    for name, ids in drawn.marker.references.items() if drawn.marker else ():
        if roles.folded(name) == "key":
            if ids[0] in floors.elsewhere:
                raise OutwitError('Its "key" is in a level that is not loaded. Make it text, or load level="*".')
            item = floors.find(ids[0], "key").marker
            return (item and (item.name or item.kind)) or str(ids[0])
    key = drawn.traits.properties.get("key")
    if isinstance(key, bool | list | dict):
        raise OutwitError(f'Its "key" is {key!r:.40}. Make it one word, or a reference to the key.')
    return str(key) if key else None


def _links(floors: Floors, layout: Layout) -> dict[str, Link]:
    links: dict[Link, _Name] = {}
    drawings, reached, loose = floors.with_role(roles.LINK), set[str](), list[str]()
    for drawn in drawings:
        with about(drawn.label):
            ends = list(_ends(floors, drawn))
            for start, end, other in ends:
                kind = _kind(drawn, roles.LINK)
                name, word = _Name.of(drawn, kind, start), roles.folded(kind)
                cost, seconds = _cost(drawn, 0.0 if word in _TELEPORTERS else None), drawn.traits.number("seconds")
                both_ways = not drawn.traits.flag("one_way", word == "drop")
                link = checked.link(layout, name.plain, start, end, cost, both_ways, kind, seconds)
                # Two ends that refer to each other are one link.
                if not (both_ways and replace(link, start=link.end, end=link.start) in links):
                    links.setdefault(link, name)
                reached.add(other)
        if not ends:
            loose.append(drawn.label)
    if loose := [label for label in loose if label not in reached]:
        _log.warning('These links lead to nothing that is loaded, and are left out. Set their "to": %r', listing(loose))
    return _by_name([(name, link) for link, name in links.items()])


def _id_in(value: Any) -> Any:
    """Whatever is neither an id nor a name becomes text, for the error to show."""
    value = value.get("entityIid", value) if isinstance(value, dict) else value
    return str(value) if isinstance(value, bool | list | dict) else value


def _ends(floors: Floors, drawn: Drawn) -> Iterator[tuple[Point, Point, str]]:
    """For each way that a link leads: its start, its end, and the label of the object there, if any."""
    start, to_floor = floors.lift(drawn.middle, drawn.floor), drawn.traits.height("to_floor")
    floor = drawn.floor if to_floor is None else floors.checked(to_floor, 'Its "to_floor" is')
    targets = [
        (name, target)
        for name in _OTHER_END
        for value in [drawn.traits.properties.get(name)]
        for target in (value if isinstance(value, list) else [value])
        if floors.is_set(target)
    ]
    for name, target in targets:
        if isinstance(target, tuple):
            yield start, floors.lift(target, floor), ""
        elif (wanted := _id_in(target)) not in floors.elsewhere:
            other = floors.find(wanted, name)
            yield start, floors.lift(other.middle, other.floor), other.label
    outline = drawn.marker and drawn.marker.shape
    if not targets and outline and outline.geom_type == "LineString":
        yield start, floors.lift(outline.coords[-1], floor), ""
    elif not targets and to_floor is not None:
        yield start, floors.lift(drawn.middle, floor), ""
