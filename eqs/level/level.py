"""The level: where the walls are, who sees whom, and the way from here to there."""

import copy
import math
import pathlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Self, TypeAlias, TypeVar

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Floats, Point, as_points, as_position, finite, number
from ...common.errors import OutwitError, listing, unknown
from ...common.files import FilePath
from ..space import Navigator, Path, Sight, Walker
from ..space.approach import path_toward
from ..space.routes import plain_walker
from . import authoring, checked, geometry, loaders, overrides
from .layout import Layout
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
        authored: bool | None = None,
        up: Literal["y", "z"] | None = None,
        height: float | None = None,
        climb: float | None = None,
        slope: float | None = None,
        eye: float | None = None,
        cell: float | None = None,
        nodes: str | Sequence[str] | None = None,
        navmesh: FilePath | None = None,
    ) -> Self:
        """Read a Tiled, LDtk, Moving AI, GeoJSON or ASCII file, or a glTF, GLB or OBJ mesh or its bake.

        It keeps its own units. The arguments from `up` to `cell` are those of `from_triangles`.

        Args:
            walls: The layers that block, by name or `Group/Layer` path, or classes of objects. By default,
                the obvious layers.
            tiles: Whether tiles block their whole cell, or only the tileset's collision shapes.
            values: The LDtk IntGrid values that block, by number, name or group.
            level: The LDtk level, by name or `World/Level` path. By default, the first. `*` or `World/*`
                is the whole world.
            line_width: How thick polylines in the wall layers are. By default they do not block.
            authored: Whether to read areas, links, doors, low cover and floors. By default, only if the map
                has a property `outwit` that is true.
            nodes: The parts of a mesh file to use, by name or pattern. A "!" before one leaves it out.
            navmesh: A walkable surface from another tool, in place of the bake: a file, or a node of this one.
        """
        for_meshes = {"up": up, "height": height, "climb": climb, "slope": slope, "eye": eye, "cell": cell}
        for_meshes |= {"nodes": nodes, "navmesh": navmesh}
        if loaders.is_mesh(path):
            from .surface import files

            if tiles != "cells" or any(each is not None for each in (walls, values, level, line_width, authored)):
                raise OutwitError(f"{path} is a mesh, and has no layers or tiles. Choose its parts with nodes=.")
            return cls._on(*files.load(pathlib.Path(path), for_meshes))
        if given := [f"{name}=" for name, value in for_meshes.items() if value is not None]:
            raise OutwitError(f"{path} is no glTF, GLB or OBJ file. Drop {listing(given)}.")
        options = loaders.Options.of(walls, tiles, values, level, line_width, authored)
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
    def from_triangles(
        cls,
        vertices: Any,
        faces: Any,
        up: Literal["y", "z"] = "y",
        height: float = 2.0,
        climb: float | None = None,
        slope: float = 45.0,
        eye: float | None = None,
        cell: float | None = None,
        navmesh: tuple[Any, Any] | None = None,
        markers: Iterable[Marker] = (),
    ) -> Self:
        """A mesh level from (n, 3) vertices and (m, 3) faces. Its positions are triples in the same axes.

        Args:
            height: Of those who walk there, in the level's units.
            climb: Their highest step. By default, 0.45 of their height.
            slope: Their steepest ground, in degrees.
            eye: How far above the floor they see, and are seen. By default, 0.8 of their height.
            cell: How finely the ground is sampled. By default a 32nd of the height, and coarser on a larger level.
            navmesh: The vertices and faces of a walkable surface from another tool, in place of the bake.
        """
        from .surface import making

        body, triangles = making.Body.of(up, height, climb, slope, eye), making.triangles_of(vertices, faces)
        if not (navmesh is None or (isinstance(navmesh, tuple | list) and len(navmesh) == 2)):
            raise OutwitError(f"navmesh= takes (vertices, faces), not {navmesh!r:.80}.")
        given = None if navmesh is None else making.triangles_of(*navmesh, "The navigation mesh")
        return cls._on(making.bake(triangles, body, cell, given), markers, None)

    @classmethod
    def _on(cls, layout: Layout, markers: Iterable[Marker], source: Source | None) -> Self:
        level = with_layout(cls((0, 0, 1, 1), (), markers), layout)
        level._source = source
        return level

    @classmethod
    def stack(cls, floors: Mapping[float, "Level"]) -> "Level":
        """One level from flat ones, each at its height. Its positions are (x, y, height). Join them by `with_link`."""
        if not (isinstance(floors, Mapping) and floors and all(isinstance(each, Level) for each in floors.values())):
            raise OutwitError(f"Level.stack takes levels by height, as in {{0: cellar, 4: hall}}, not {floors!r:.80}.")
        by_height = dict(sorted((finite(height, "The height of a floor"), each) for height, each in floors.items()))
        geometries, links, markers = [], {}, []
        for height, level in by_height.items():
            if level.up:
                raise OutwitError(f"The level at height {height:g} is a mesh. Stack flat levels, or join the meshes.")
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
        if document.is_authored:
            floors = loaders.Floors(document, walls, options)
            level = cls(document.bounds, floors.walls[floors.heights[0]], floors.markers)
            level._layout = authoring.build(floors, layout_of(level).floors[0].terrain)
        else:
            level = cls(document.bounds, [shape for layer in walls for shape in layer.shapes()], document.markers)
        level._source = document.summary(walls)
        return level

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Of all floors together."""
        x0, y0, x1, y1 = zip(*(each.terrain.bounds for each in self._layout.floors), strict=True)
        return min(x0), min(y0), max(x1), max(y1)

    @property
    def up(self) -> int | None:
        """On a mesh level, which number of a position is its height: 1 or 2. `bounds` are of the other two."""
        return self._layout.navigator.up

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
        if self.up:
            return self.up == 1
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
        On a mesh level this is the ray between the very points, or between those that are `height` above them.
        """
        sight, axes = self._layout.lines(None if height is None else number(height, "height", 0)), self._layout.axes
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
        return self._layout.nearest_open(as_position(point, axes=self._layout.axes), finite(radius, "radius", 0))

    def prepare(self, radius: float = 0) -> None:
        """Build the mesh for a radius now, and not at its first path. `World.spawn` does this for you."""
        self._layout.navigator.prepare(self._walker(radius, None, ()))

    def save_bake(self, path: FilePath) -> pathlib.Path:
        """Write a mesh level's triangles, markers and surfaces to a ".bake" file, which loads without the extra.

        It has the surface of every radius that was prepared, and nothing that a `with_` method added.
        """
        if not self.up:
            raise OutwitError("Only a mesh level has a bake. Ship a flat level as its own file.")
        from .surface import bakes

        scenery: Any = self._layout.floors[0].terrain
        return bakes.write(path, scenery, self._markers)

    def with_obstacle(
        self, name: str, shape: BaseGeometry, blocks: Blocks = "both", height: float = math.inf, floor: Floor = None
    ) -> Self:
        """This level plus a named obstacle, which replaces any other of that name.

        Args:
            blocks: "both" for a built wall, "sight" for smoke and "movement" for water.
            height: Makes it low cover, which hides only those who are lower.
            floor: On a level with floors, the height of the one that it is on. On a mesh, of the ground there.
        """
        overlay, what = checked.overlay(name, shape, blocks, height), f'The obstacle "{name}"'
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
        area, what = checked.area(name, geometry, cost, speed, kind), f'The area "{name}"'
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
        layout = self._layout
        link = checked.link(layout, name, start, end, cost, both_ways, kind, seconds)
        return with_layout(self, layout.with_parts(layout.floors, {**layout.links, name: link}))

    def without_link(self, name: str) -> Self:
        layout = self._layout
        if name not in layout.links:
            raise unknown("The level", "link", name, layout.links)
        links = {key: each for key, each in layout.links.items() if key != name}
        return with_layout(self, layout.with_parts(layout.floors, links))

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
        door, what = checked.door(name, shape, key, is_open, seconds), f'The door "{name}"'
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
        if self.up:
            return f"<Level {self.bounds}: a mesh with {'xyz'[self.up]} up, {len(self.markers)} markers>"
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
