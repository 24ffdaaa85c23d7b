"""One floor as sound finds it. Only walls, shut doors and obstacles that block both sight and movement stop it."""

import functools
import itertools
import math
import weakref
from typing import Any

import numpy as np
import shapely

from ...common.checks import Floats, Point
from ...eqs.level.geometry import Geometry
from ...eqs.level.navigating import MeshNavigator
from ...eqs.level.shapes import grow
from ...eqs.space.routes import plain_walker

_SOUND = plain_walker(0.0)

# Floors never change, so what is prepared for one holds for as long as it lives, in any world.
_PREPARED: weakref.WeakKeyDictionary[Any, Any] = weakref.WeakKeyDictionary()


def acoustics_of(floor: Geometry) -> "Acoustics":
    if floor not in _PREPARED:
        _PREPARED[floor] = Acoustics(floor)
    return _PREPARED[floor]


class Acoustics:
    def __init__(self, floor: Geometry) -> None:
        terrain = self._terrain = floor.terrain
        solid = [each for each in floor.opaque if each.overlay.blocks == "both" and each.overlay.height == math.inf]
        self._navigator = MeshNavigator(terrain, solid, terrain.layers(solid), (), {})
        if terrain not in _PREPARED:
            _PREPARED[terrain] = _corners(terrain.space, are_convex=False)
        shapes = [each.overlay.shape for each in solid]
        self._corners = np.concatenate([_PREPARED[terrain], _corners(shapes, are_convex=True)])
        self._obstacles = shapely.STRtree(shapes)
        # The two leaves of a double door are one door.
        leaves = [each.door.shape for each in floor.doors.values() if not each.door.is_open]
        self._doors = shapely.STRtree(shapely.get_parts(shapely.union_all(leaves)))
        self._hair = 1e4 * terrain.slack
        self._sides: dict[int, list[Point]] = {}

    def outlets(self, source: Point, reach: float) -> list[Point]:
        """Where a sound enters open space: where it is made, or on each side of a door, or at the face of a wall."""
        if self._navigator.is_open(source, _SOUND):
            return [source]
        sides = [side for door in self._doors_within(source, 0.0) for side in self._sides_of(door)]
        return sorted(sides) or list(filter(None, [self._navigator.pathfinder(0.0).nearest(source, reach)]))

    def doors_near(self, point: Point, reach: float) -> list[tuple[Point, Point]]:
        """The near and the far end of each way through a shut door."""
        doors = self._doors_within(point, reach)
        return [way for door in doors for way in itertools.permutations(self._sides_of(door), 2)]

    def lengths(self, origin: Point, goals: Floats, limit: float) -> Floats:
        """Of the way to each goal, in one search; `inf` beyond the limit."""
        return self._navigator.lengths(origin, goals, _SOUND, limit) if len(goals) else np.empty(0)

    def last_corners(self, origin: Point, ears: Floats, lengths: Floats) -> list[Point]:
        """Where the way to each ear, which is this long, last turns; or the origin if it is straight.

        That is the nearest corner in the ear's view through which the way is no longer.
        """
        are_hidden = ~self._navigator.can_walk(np.array([origin]), ears, _SOUND)
        places = [tuple(ear) if is_hidden else origin for ear, is_hidden in zip(ears.tolist(), are_hidden, strict=True)]
        (hidden,) = are_hidden.nonzero()
        if not len(hidden):
            return places
        most = lengths[hidden, None] + self._hair
        straight = np.abs(_complex(self._corners) - complex(*origin))
        corners, straight = self._corners[straight <= most.max()], straight[straight <= most.max()]
        rests = np.abs(_complex(ears[hidden])[:, None] - _complex(corners))
        are_near = (straight + rests <= most).any(axis=0)
        corners, rests = corners[are_near], rests[:, are_near]
        detours = self.lengths(origin, corners, most.max()) + rests - lengths[hidden, None]
        rows, columns = (np.abs(detours) <= self._hair).nonzero()
        order = (-rests[rows, columns]).argsort(kind="stable")
        rows, corners = hidden[rows[order]], corners[columns[order]]
        clear = self._navigator.can_walk(ears[rows], corners, _SOUND)
        for row, corner in zip(rows[clear].tolist(), corners[clear].tolist(), strict=True):
            places[row] = tuple(corner)
        return places

    def _doors_within(self, point: Point, reach: float) -> list[int]:
        if not len(self._doors):
            return []
        return sorted(self._doors.query(shapely.points(point), "dwithin", reach).tolist())

    def _sides_of(self, door: int) -> list[Point]:
        """The middle of each stretch of its outline that faces open space."""
        if door not in self._sides:
            outline = grow(self._doors.geometries[door], self._hair).boundary & self._terrain.box
            for tree in (self._terrain.wall_parts, self._obstacles):
                outline = functools.reduce(shapely.difference, tree.geometries[np.sort(tree.query(outline))], outline)
            stretches = shapely.get_parts(shapely.line_merge(outline))
            middles = shapely.get_coordinates(shapely.line_interpolate_point(stretches, 0.5, normalized=True))
            self._sides[door] = list(map(tuple, middles.tolist()))
        return self._sides[door]


def _complex(points: Floats) -> Any:
    return points[:, 0] + 1j * points[:, 1]


def _corners(shapes: Any, are_convex: bool) -> Floats:
    """The corners of polygons that point out of them, or else those that point in."""
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(np.array(shapes, object))))
    points, ring = shapely.get_coordinates(rings, return_index=True)
    # A ring repeats its first point, so each point but that last one starts an edge.
    (starts,) = (ring[:-1] == ring[1:]).nonzero()
    edges, ring = np.diff(_complex(points))[starts], ring[starts]
    before = np.arange(len(starts)) - 1
    firsts = np.diff(ring, prepend=-1) != 0
    before[firsts] = np.searchsorted(ring, ring[firsts], "right") - 1
    turns = (edges[before].conj() * edges).imag
    return points[starts[turns > 0 if are_convex else turns < 0]]
