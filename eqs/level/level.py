"""The level: where the walls are, who sees whom, and the way from here to there."""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self, TypeAlias, TypeVar

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Floats, Point, as_points, as_position, finite, number, one_of, positive
from ...common.errors import OutwitError, unknown
from ...common.files import FilePath
from ..space import Navigator, Path, Sight, Walker
from ..space.approach import path_toward
from ..space.routes import plain_walker
from . import geometry, loaders, overrides
from .doors import DOOR
from .layout import Layout, checked_area_cost
from .parts import Area, Blocks, Door, Link, Marker, Overlay, Source
from .shapes import MAX_COORDINATE, solid

Costs: TypeAlias = Mapping[str, float] | None
Floor: TypeAlias = float | None
L = TypeVar("L", bound="Level")


class Level:
    """A rectangle with walls in it. Everything outside the rectangle counts as wall.

    A sight line or a path may touch a wall or run along it, but not cross its inside, nor slip through a
    point where two walls meet. A level never changes: each `with_` method returns a new one.
    """

    def __init__(
        self,
        bounds: Sequence[float],
        obstacles: Iterable[BaseGeometry] | BaseGeometry = (),
        markers: Iterable[Marker] = (),
    ) -> None:
        self._layout = Layout((), [geometry.build(_checked_bounds(bounds), solid(obstacles), geometry.Fittings())], {})
        self._markers = tuple(markers)
        self._source: Source | None = None

    @classmethod
    def load(
        cls,
        path: FilePath,
        walls: str | Sequence[str] | None = None,
        tiles: Literal["cells", "shapes"] = "cells",
        values: int | str | Sequence[int | str] | None = None,
        level: str | None = None,
        line_width: float | None = None,
    ) -> Self:
        """Read a Tiled, LDtk, Moving AI, GeoJSON or ASCII file, in its own units.

        Args:
            walls: The layers that block, by name or `Group/Layer` path, or classes of objects. By default,
                the obvious layers.
            tiles: Whether tiles block their whole cell, or only the tileset's collision shapes.
            values: The LDtk IntGrid values that block, by number, name or group.
            level: The LDtk level, by name or `World/Level` path. By default, the first. `*` or `World/*`
                is the whole world.
            line_width: How thick polylines in the wall layers are. By default they do not block.
        """
        options = loaders.Options.of(walls, tiles, values, level, line_width)
        with loaders.blaming(path):
            return cls._from_document(loaders.read(path, options), options)

    @classmethod
    def from_tiles(cls, tiles: Any, walls: Iterable[Any] | None = None, size: float = 1.0) -> Self:
        """A level from a 2D array or lines of text, indexed [y][x], with cells `size` wide.

        `walls` lists the values that block: by default "#" in text, and anything but zero in an array.
        Letters and digits in text that are not walls become markers.
        """
        return cls._from_document(loaders.from_tiles(tiles, walls, size), loaders.Options())

    @classmethod
    def stack(cls, floors: Mapping[float, "Level"]) -> "Level":
        """One level from flat ones, each at its height. Its positions are (x, y, height). Join them by `with_link`."""
        if not (isinstance(floors, Mapping) and floors and all(isinstance(each, Level) for each in floors.values())):
            raise OutwitError(f"Level.stack takes levels by height, as in {{0: cellar, 4: hall}}, not {floors!r:.80}.")
        by_height = dict(sorted((finite(height, "The height of a floor"), each) for height, each in floors.items()))
        geometries, links, markers = [], {}, []
        for height, level in by_height.items():
            if (layout := layout_of(level)).heights:
                raise OutwitError(f"The level at height {height:g} has floors itself. Stack all floors in one call.")
            geometries += layout.floors
            markers += [replace(each, position=(*each.position, height)) for each in level.markers]
            for name, link in layout.links.items():
                if name in links:
                    raise OutwitError(f'Two floors have a link called "{name}". Give each link its own name.')
                links[name] = replace(link, start=(*link.start, height), end=(*link.end, height))
        return with_layout(next(iter(by_height.values())), Layout(list(by_height), geometries, links), markers)

    @classmethod
    def _from_document(cls, document: loaders.Document, options: loaders.Options) -> Self:
        walls = document.wall_layers(options)
        level = cls(document.bounds, [shape for layer in walls for shape in layer.shapes()], document.markers)
        level._source = document.summary(walls)
        return level

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Of all floors together."""
        x0, y0, x1, y1 = zip(*(each.terrain.bounds for each in self._layout.floors), strict=True)
        return min(x0), min(y0), max(x1), max(y1)

    @property
    def obstacles(self) -> BaseGeometry:
        """The union of the fixed walls, not clipped to the bounds. With floors, those of the lowest."""
        return self._layout.floors[0].terrain.obstacles

    @property
    def floors(self) -> Mapping[float, "Level"]:
        """Each floor as a flat level without links, by height, lowest first. A flat level has none."""
        layout, floors = self._layout, {}
        for height, each in zip(layout.heights, layout.floors, strict=False):
            markers = [replace(m, position=m.position[:2]) for m in self._markers if m.position[2] == height]
            floors[height] = with_layout(self, Layout((), [each], {}), markers)
        return floors

    @property
    def markers(self) -> tuple[Marker, ...]:
        return self._markers

    @property
    def source(self) -> Source | None:
        """The format and layers of the file that the level was loaded from."""
        return self._source

    @property
    def y_is_down(self) -> bool:
        """How to draw it so that it looks as it did in its editor."""
        return self._source is not None and self._source.format != "GeoJSON"

    @property
    def overlays(self) -> Mapping[str, Overlay]:
        """The obstacles added by `with_obstacle`, oldest first."""
        return self._layout.all_things("overlays")

    @property
    def areas(self) -> Mapping[str, Area]:
        """From the bottom up. Where floors share a name, as for `overlays` and `doors`, ask each of `floors`."""
        return self._layout.all_things("areas")

    @property
    def doors(self) -> Mapping[str, Door]:
        return self._layout.all_things("doors")

    @property
    def links(self) -> Mapping[str, Link]:
        return dict(self._layout.links)

    @property
    def sight(self) -> Sight:
        """What a world or a query asks. It obeys a subclass's `sees`."""
        return self._layout.sight if type(self).sees is Level.sees else overrides.SubclassSight(self)

    @property
    def navigator(self) -> Navigator:
        """What a world or a query asks. It obeys a subclass's `path`, `path_lengths`, `path_costs` and `clearance`."""
        plain, cls = self._layout.navigator, type(self)
        if cls is Level:
            return plain
        overridden = [name for name in overrides.WALKING if getattr(cls, name) is not getattr(Level, name)]
        return overrides.SubclassNavigator(self, plain, overridden) if overridden else plain

    def find_markers(self, label: str) -> list[Marker]:
        """The markers with this name, tag or layer. It is an error if there are none."""
        found = [each for each in self._markers if label in (each.name, each.layer) or label in each.tags]
        if not found:
            labels = {word for each in self._markers for word in (each.name, each.layer, *each.tags)}
            raise unknown("The level", "marker", label, sorted(labels - {""}))
        return found

    def sees(self, a: Any, b: Any, height: float | None = None) -> Any:
        """Whether nothing hides b from a. Either may be an array of points, which gives an array of bools.

        `height` is how high above the ground the lower of the two is. By default, above all low cover.
        """
        sight, axes = self._layout.sight, self._layout.axes
        if height is not None:
            sight = sight.at_height(number(height, "height", 0))
        if type(a) is tuple is type(b) and len(a) == axes == len(b) and type(a[0]) is float is type(b[0]):
            return sight.clear_line(as_position(a, axes=axes), as_position(b, axes=axes))
        a, b = as_points(a, "Points", axes), as_points(b, "Points", axes)
        if b.ndim == 1:
            a, b = b, a
        if a.ndim > 1 and a.shape != b.shape:
            try:
                a, b = (np.array(each, order="C") for each in np.broadcast_arrays(a, b))
            except ValueError:
                raise OutwitError(
                    f"Points of shapes {a.shape} and {b.shape} do not pair up. Give one point or as many."
                ) from None
        clear = sight.clear_lines(a.reshape(-1, axes), b.reshape(-1, axes))
        return bool(clear[0]) if b.ndim == 1 else clear.reshape(b.shape[:-1])

    def path(
        self, a: Any, b: Any, radius: float = 0, costs: Costs = None, partial: bool = False, keys: Iterable[str] = ()
    ) -> Path | None:
        """The cheapest way from a to b that stays `radius` clear of walls, or None if there is none.

        Args:
            costs: This walker's own cost for areas and links, by name or kind. `inf` forbids one, or a door.
            partial: If there is no way, go as near as possible. The path's `complete` is then false.
            keys: Those that it holds for locked doors.
        """
        layout, walker = self._layout, self._walker(radius, costs, keys)
        start, goal = as_position(a, "A path's start", layout.axes), as_position(b, "A path's goal", layout.axes)
        path = layout.navigator.path(start, goal, walker)
        return path_toward(layout.navigator, start, goal, walker) if path is None and partial else path

    def path_lengths(
        self,
        a: Any,
        points: Any,
        radius: float = 0,
        limit: float = math.inf,
        costs: Costs = None,
        keys: Iterable[str] = (),
    ) -> Floats:
        """The length of the cheapest way to each point: `inf` if there is none, or it is longer than `limit`."""
        walker, limit = self._walker(radius, costs, keys), number(limit, "limit", 0)
        return self._layout.navigator.lengths(*self._start_and_goals(a, points), walker, limit)

    def path_costs(
        self,
        a: Any,
        points: Any,
        radius: float = 0,
        costs: Costs = None,
        limit: float = math.inf,
        keys: Iterable[str] = (),
    ) -> Floats:
        """The cost of the cheapest way to each point: `inf` if there is none within `limit`."""
        walker, limit = self._walker(radius, costs, keys), number(limit, "limit", 0)
        return self._layout.navigator.costs(*self._start_and_goals(a, points), walker, limit)

    def clearance(self, points: Any) -> Any:
        """The distance from a point, or each of an array, to whatever blocks movement. Zero inside it."""
        points = as_points(points, "Points", self._layout.axes)
        room = self._layout.navigator.clearance(points.reshape(-1, self._layout.axes))
        return float(room[0]) if points.ndim == 1 else room.reshape(points.shape[:-1])

    def nearest_open(self, point: Any, radius: float = 0) -> Point | None:
        """The nearest place on its floor where a body of this radius fits, or None if it fits nowhere."""
        layout, point = self._layout, as_position(point, axes=self._layout.axes)
        floor = layout.storeys.of(point)
        found = layout.floors[floor].navigator.pathfinder(finite(radius, "radius", 0)).nearest(point[:2], math.inf)
        return found and layout.storeys.lift(found, floor)

    def prepare(self, radius: float = 0) -> None:
        """Build the mesh for a radius now, and not at its first path. `World.spawn` does this for you."""
        self._layout.navigator.prepare(self._walker(radius, None, ()))

    def with_obstacle(
        self, name: str, shape: BaseGeometry, blocks: Blocks = "both", height: float = math.inf, floor: Floor = None
    ) -> Self:
        """This level plus a named obstacle, which replaces any other of that name.

        Args:
            blocks: "both" for a built wall, "sight" for smoke and "movement" for water.
            height: Makes it low cover, which hides only those who are lower.
            floor: On a level with floors, the height of the one that it is on.
        """
        what = f'The obstacle "{name}"'
        blocks, height = one_of(blocks, "blocks", ("both", "sight", "movement")), number(height, f"{what}'s height", 0)
        overlay = Overlay(_polygon(shape, what), blocks, height)
        return with_layout(self, self._layout.with_thing("overlays", name, overlay, floor, what))

    def without_obstacle(self, name: str, floor: Floor = None) -> Self:
        """This level less an obstacle that `with_obstacle` added."""
        return with_layout(self, self._layout.without_thing("overlays", name, floor, "obstacle"))

    def with_area(
        self,
        name: str,
        geometry: BaseGeometry,
        cost: float = 1.0,
        speed: float = 1.0,
        kind: str = "area",
        floor: Floor = None,
    ) -> Self:
        """This level plus an area, which lies on top of the others and replaces any of that name.

        Args:
            cost: What each unit of length there costs: above zero, and `inf` to forbid it.
            speed: What a walker's speed there is multiplied by.
            kind: A name that several share, for a walker's own `costs`.
        """
        what, speed = f'The area "{name}"', positive(speed, f'The speed of the area "{name}"')
        _check_words(what, name=name, kind=kind)
        area = Area(shapely.simplify(_polygon(geometry, what), 0), checked_area_cost(cost, name), speed, kind)
        return with_layout(self, self._layout.with_thing("areas", name, area, floor, what))

    def without_area(self, name: str, floor: Floor = None) -> Self:
        return with_layout(self, self._layout.without_thing("areas", name, floor, "area"))

    def with_link(
        self,
        name: str,
        start: Any,
        end: Any,
        cost: float | None = None,
        both_ways: bool = True,
        kind: str = "link",
        seconds: float | None = None,
    ) -> Self:
        """This level plus a jump, a drop, a ladder or a teleporter, which replaces any link of that name.

        Args:
            cost: By default, the straight distance. With `inf`, only walkers with a cost of their own take it.
            kind: A name that several share, for a walker's own `costs` and for taking over at them.
            seconds: How long it takes. By default, as long as walking its cost would.
        """
        layout, what = self._layout, f'of the link "{name}"'
        _check_words(f'The link "{name}"', name=name, kind=kind)
        if kind == DOOR:
            raise OutwitError(f'The kind {what} cannot be "door". Use with_door, or another kind.')
        a, b = layout.link_end(start, f"The start {what}"), layout.link_end(end, f"The end {what}")
        cost = math.dist(a, b) if cost is None else number(cost, f"The cost {what}", 0)
        seconds = None if seconds is None else finite(seconds, f"The seconds {what}", 0)
        link = Link(a, b, cost, bool(both_ways), kind, seconds)
        return with_layout(self, Layout(layout.heights, layout.floors, {**layout.links, name: link}))

    def without_link(self, name: str) -> Self:
        layout = self._layout
        if name not in layout.links:
            raise unknown("The level", "link", name, layout.links)
        links = {key: each for key, each in layout.links.items() if key != name}
        return with_layout(self, Layout(layout.heights, layout.floors, links))

    def with_door(
        self,
        name: str,
        shape: BaseGeometry,
        key: str | None = None,
        is_open: bool = False,
        seconds: float = 0.0,
        floor: Floor = None,
    ) -> Self:
        """This level plus a door, which replaces any of that name. Agents open it on their way.

        Args:
            key: Locks it: only a walker with this among its `keys` may plan through it while it is shut.
            seconds: How long it takes to open.
        """
        what = f'The door "{name}"'
        _check_words(what, name=name, key="" if key is None else key)
        door = Door(_polygon(shape, what), key, bool(is_open), finite(seconds, f"{what}'s seconds", 0))
        return with_layout(self, self._layout.with_thing("doors", name, door, floor, what))

    def with_door_open(self, name: str, is_open: bool = True, floor: Floor = None) -> Self:
        """This level with a door opened, or shut."""
        number = self._layout.floor_with("doors", name, floor, "door")
        doors = self._layout.things("doors", number)
        door = replace(doors[name], is_open=bool(is_open))
        return with_layout(self, self._layout.with_things("doors", number, {**doors, name: door}))

    def without_door(self, name: str, floor: Floor = None) -> Self:
        return with_layout(self, self._layout.without_thing("doors", name, floor, "door"))

    def __repr__(self) -> str:
        layout = self._layout
        walls = sum(shapely.get_num_geometries(each.terrain.obstacles) for each in layout.floors)
        floors = f" on {len(layout.heights)} floors" if layout.heights else ""
        return f"<Level {self.bounds}: {walls} walls, {len(self.markers)} markers{floors}>"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _walker(self, radius: float, costs: Costs, keys: Iterable[str]) -> Walker:
        if costs is None and not keys and type(radius) in (int, float):
            return plain_walker(radius)
        return self._layout.walker(radius, costs, keys)

    def _start_and_goals(self, a: Any, points: Any) -> tuple[Point, Floats]:
        axes = self._layout.axes
        return as_position(a, "A path's start", axes), as_points(points, "Points", axes).reshape(-1, axes)


def layout_of(level: Level) -> Layout:
    return level._layout


def with_layout(level: L, layout: Layout, markers: Iterable[Marker] | None = None) -> L:
    """A copy of a level, of the same class and from the same file."""
    changed = copy.copy(level)
    vars(changed).update(_layout=layout, _markers=level.markers if markers is None else tuple(markers))
    return changed


def _check_words(what: str, **words: Any) -> None:
    for part, word in words.items():
        if not isinstance(word, str):
            raise OutwitError(f"{what} needs a string as its {part}, not {word!r:.80}.")


def _polygon(shape: BaseGeometry, what: str) -> BaseGeometry:
    try:
        polygon = solid([shape])
    except OutwitError as error:
        raise OutwitError(f"{what} cannot be used. {error}") from None
    if polygon.is_empty:
        raise OutwitError(f"{what} has no area. Give it a polygon.")
    return polygon


def _checked_bounds(bounds: Sequence[float]) -> tuple[float, float, float, float]:
    try:
        x0, y0, x1, y1 = map(float, bounds)
        if -MAX_COORDINATE <= x0 < x1 <= MAX_COORDINATE and -MAX_COORDINATE <= y0 < y1 <= MAX_COORDINATE:
            return x0, y0, x1, y1
    except (TypeError, ValueError):
        pass
    raise OutwitError(
        f"bounds must be (x0, y0, x1, y1) with x0 < x1 and y0 < y1, all within {MAX_COORDINATE:g}, not {bounds!r:.80}."
    )
