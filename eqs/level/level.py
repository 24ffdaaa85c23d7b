"""The level: where the walls are, who sees whom, and the way from here to there."""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import Floats, Point, as_point, as_points, finite, number, one_of
from ...common.errors import OutwitError, unknown
from ...common.files import FilePath
from ..space import Navigator, Path, Sight
from . import geometry, loaders, overrides
from .parts import Blocks, Marker, Overlay, Source
from .paths import Pathfinder
from .shapes import MAX_COORDINATE, solid
from .terrain import PreparedOverlay


class Level:
    """A rectangle with walls in it. Everything outside the rectangle counts as wall.

    A sight line or a path may touch a wall or run along it, but not cross its inside, nor slip through a
    point where two walls meet. A level never changes: `with_obstacle` returns a new one.
    """

    def __init__(
        self,
        bounds: Sequence[float],
        obstacles: Iterable[BaseGeometry] | BaseGeometry = (),
        markers: Iterable[Marker] = (),
    ) -> None:
        self._geometry = geometry.build(_checked_bounds(bounds), solid(obstacles), {})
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
    def _from_document(cls, document: loaders.Document, options: loaders.Options) -> Self:
        walls = document.wall_layers(options)
        level = cls(document.bounds, [shape for layer in walls for shape in layer.shapes()], document.markers)
        level._source = document.summary(walls)
        return level

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return self._geometry.terrain.bounds

    @property
    def obstacles(self) -> BaseGeometry:
        """The union of the fixed walls, not clipped to the bounds."""
        return self._geometry.terrain.obstacles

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
        return {name: prepared.overlay for name, prepared in self._geometry.overlays.items()}

    @property
    def sight(self) -> Sight:
        """What a world or a query asks. It obeys a subclass's `sees`."""
        return self._geometry.sight if type(self).sees is Level.sees else overrides.SubclassSight(self)

    @property
    def navigator(self) -> Navigator:
        """What a world or a query asks. It obeys a subclass's `path`, `path_lengths` and `clearance`."""
        plain, cls = self._geometry.navigator, type(self)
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

    def sees(self, a: Any, b: Any) -> Any:
        """Whether nothing hides b from a. Either may be an (n, 2) array, which gives an array of bools."""
        if type(a) is tuple is type(b) and len(a) == 2 == len(b) and type(a[0]) is float is type(b[0]):
            return self._geometry.sight.clear_line(as_point(a), as_point(b))
        a, b = as_points(a), as_points(b)
        if b.ndim == 1:
            a, b = b, a
        if a.ndim > 1 and a.shape != b.shape:
            try:
                a, b = (np.array(each, order="C") for each in np.broadcast_arrays(a, b))
            except ValueError:
                raise OutwitError(
                    f"Points of shapes {a.shape} and {b.shape} do not pair up. Give one point or as many."
                ) from None
        clear = self._geometry.sight.clear_lines(a.reshape(-1, 2), b.reshape(-1, 2))
        return bool(clear[0]) if b.ndim == 1 else clear.reshape(b.shape[:-1])

    def path(self, a: Any, b: Any, radius: float = 0) -> Path | None:
        """The shortest way from a to b that stays `radius` clear of walls, or None if there is none."""
        return self._pathfinder(radius).path(as_point(a, "A path's start"), as_point(b, "A path's goal"))

    def path_lengths(self, a: Any, points: Any, radius: float = 0, limit: float = math.inf) -> Floats:
        """The length of the shortest way to each point: `inf` if there is none, or none within `limit`."""
        start, targets = as_point(a, "A path's start"), as_points(points).reshape(-1, 2)
        return self._pathfinder(radius).lengths(start, targets, number(limit, "limit", 0))

    def clearance(self, points: Any) -> Any:
        """The distance from a point, or each of an array, to whatever blocks movement. Zero inside it."""
        points = as_points(points)
        room = self._geometry.navigator.clearance(points.reshape(-1, 2))
        return float(room[0]) if points.ndim == 1 else room.reshape(points.shape[:-1])

    def nearest_open(self, point: Any, radius: float = 0) -> Point | None:
        """The nearest place where a body of this radius fits, or None if it fits nowhere."""
        return self._pathfinder(radius).nearest(as_point(point), math.inf)

    def prepare(self, radius: float = 0) -> None:
        """Build the mesh for a radius now, and not at its first path. `World.spawn` does this for you."""
        self._pathfinder(radius)

    def with_obstacle(self, name: str, shape: BaseGeometry, blocks: Blocks = "both") -> Self:
        """This level plus a named obstacle, which replaces any other of that name.

        `blocks` is "both" for a door, "sight" for smoke and "movement" for water.
        """
        overlay = Overlay(solid([shape]), one_of(blocks, "blocks", ("both", "sight", "movement")))
        if overlay.shape.is_empty:
            raise OutwitError(f'The obstacle "{name}" has no area. Give it a polygon.')
        kept = {key: each for key, each in self._geometry.overlays.items() if key != name}
        return self._with_overlays({**kept, name: PreparedOverlay(overlay, self._geometry.terrain)})

    def without_obstacle(self, name: str) -> Self:
        """This level less an obstacle that `with_obstacle` added."""
        overlays = self._geometry.overlays
        if name not in overlays:
            raise unknown("The level", "obstacle", name, overlays)
        return self._with_overlays({key: each for key, each in overlays.items() if key != name})

    def __repr__(self) -> str:
        walls = shapely.get_num_geometries(self.obstacles)
        return f"<Level {self.bounds}: {walls} walls, {len(self.markers)} markers>"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def _pathfinder(self, radius: float) -> Pathfinder:
        return self._geometry.navigator.pathfinder(finite(radius, "radius", 0))

    def _with_overlays(self, overlays: dict[str, PreparedOverlay]) -> Self:
        changed = copy.copy(self)
        changed._geometry = geometry.Geometry(self._geometry.terrain, overlays, earlier=self._geometry)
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
