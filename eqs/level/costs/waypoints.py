"""The graph that searches run on. It does not depend on costs, so every walker of one radius shares it."""

import math
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Floats, Ints
from ....common.errors import OutwitError
from ..kernels.frontier import Records
from ..kernels.halfedges import TWIN, WALL, following
from .ground import Ground
from .kernels import legs, views
from .kernels.lookup import Patches
from .kernels.views import NONE, Graph, View
from .patches import border_half_edges, cut_up

MAX_LEGS = 20_000_000

# Borders get about this many stops in all, and more in a level with many vertices.
_STOPS = 120
_STOPS_PER_TRIANGLE = 0.25
_FEWEST_STOPS_AROUND_AN_AREA = 16
_DIRECTIONS = 15
# Seen from afar, the nodes that are kept on a border lie about one radian over this number apart.
_SHARPNESS = 6.0
# In gaps between stops: how long a leg is still short, and how close a border must pass to get a facing stop.
_NEAR, _CLOSE = 3.5, 0.6
_GOLDEN = (math.sqrt(5) - 1) / 2
_LEGS_PER_BATCH = 1 << 18


class Waypoints:
    """Wall corners and stops along borders, with the straight legs between them that stay in one area.

    `space` is where a walker's centre may be: shrunk by its radius, and with obstacles cut out.
    """

    def __init__(self, ground: Ground, space: BaseGeometry) -> None:
        self.ground = ground
        self.patches = cut_up(space, ground.borders, ground.areas_at, ground.bounds, ground.slack)
        self.graph = _place_nodes(self.patches, ground.plain)
        self.most_homes = 16 + int((self.graph.nodes["last"] - self.graph.nodes["first"]).max(initial=0))
        """Room for the triangles that hold any one point."""
        self.spacing = float(self.graph.borders["spacing"].max(initial=0))
        """The widest gap between stops."""
        self.starts, self.legs = self._join_nodes()
        """Run r of node n is `legs[starts[RUNS * n + r]:starts[RUNS * n + r + 1]]`."""

    def new_view(self) -> View:
        room = 2 * len(self.graph.xy) + 16
        triangles = np.empty(self.most_homes, np.int32)
        return View(triangles, np.empty(room, views.CONE), np.empty(room, views.SIGHT))

    def _join_nodes(self) -> tuple[Ints, Records]:
        view, counts = self.new_view(), np.zeros((len(self.graph.nodes), legs.RUNS), np.int32)
        found = np.empty(len(view.sights) + 2 * len(self.graph.stops), legs.LEG)
        batch = np.empty(_LEGS_PER_BATCH + len(found), legs.LEG)
        batches, done = [], 0
        while done < len(counts):
            first, done = done, legs.list_legs(self.graph, view, done, found, batch, counts, np.empty(0))
            batches.append(batch[: counts[first:done].sum()].tobytes())
            if counts.sum() > MAX_LEGS:
                raise OutwitError(
                    f"Over {MAX_LEGS:,} pairs of corners see each other, which is the limit for a level with areas. "
                    "Simplify the walls and areas, or split the level."
                )
        return np.append(0, np.cumsum(counts)).astype(np.int32), np.frombuffer(b"".join(batches), legs.LEG)


def _place_nodes(patches: Patches, plain: int) -> Graph:
    xy, links = patches.mesh[:2]
    node_of = np.full(len(xy), NONE, np.int32)
    vertices = views.number_vertices(links, node_of)
    edges = border_half_edges(links[:, TWIN], patches.areas)
    twins = links[edges, TWIN]
    border_of = np.full(len(xy), NONE, np.int32)
    border_of[edges] = border_of[twins] = np.arange(len(edges))

    borders = _borders(patches, edges, plain)
    on, along = _spread_stops(borders, xy.min(axis=0) if len(xy) else np.zeros(2))
    on, along = _with_facing_stops(borders, on, along)
    ends = np.column_stack([node_of[edges], node_of[twins]])
    stops = _list_stops(borders, ends, on, along, vertices)

    nodes = np.zeros(vertices + len(on), views.NODE)
    nodes["x"][node_of], nodes["y"][node_of] = xy.T
    nodes["x"][vertices:], nodes["y"][vertices:] = _points_on(borders[on], along).T
    nodes["border"] = np.append(np.full(vertices, NONE), on)
    nodes["areas"] = 2
    nodes["areas"][:vertices] = np.bincount(node_of, (border_of != NONE) | (links[:, TWIN] == WALL)).clip(min=1)
    _set_reaches(nodes, borders, stops)
    homes = np.append(np.argsort(node_of, kind="stable"), np.column_stack([edges[on], twins[on]]))
    _set_ranges(nodes, np.append(np.bincount(node_of), np.full(len(on), 2)))
    return Graph(xy, links, patches.areas, node_of, border_of, homes.astype(np.int32), nodes, borders, stops)


def _set_ranges(records: Records, counts: Any) -> None:
    records["last"] = np.cumsum(counts)
    records["first"] = records["last"] - counts


def _borders(patches: Patches, edges: Any, plain: int) -> Records:
    xy, links = patches.mesh[:2]
    borders, spans = np.zeros(len(edges), views.BORDER), xy[following(edges)] - xy[edges]
    lengths = borders["length"] = np.hypot(*spans.T)
    borders["x"], borders["y"] = xy[edges].T
    borders["ux"], borders["uy"] = spans.T / lengths
    left = borders["left"] = patches.areas[edges // 3]
    right = borders["right"] = patches.areas[links[edges, TWIN] // 3]
    if len(edges):
        usual = lengths.sum() / (_STOPS + _STOPS_PER_TRIANGLE * len(patches.areas))
        around = np.bincount(left, lengths, plain + 1) + np.bincount(right, lengths, plain + 1)
        wanted = np.minimum(around[left], around[right]) / _FEWEST_STOPS_AROUND_AN_AREA
        # Halving keeps the stops of a small area in line with those of a large one.
        borders["spacing"] = usual / 2 ** np.round(np.log2(usual / wanted)).clip(min=0)
    return borders


def _spread_stops(borders: Records, origin: Floats) -> tuple[Any, Floats]:
    """The border of each stop, and how far along it the stop lies.

    Stops lie where a border crosses the rungs of a ladder that all borders of about its direction share. So
    those on the two sides of a thin area face each other, and a way can cross it squarely.
    """
    angle, turn = np.arctan2(borders["uy"], borders["ux"]), math.pi / (2 * _DIRECTIONS)
    ladder = np.round(angle / turn) * turn
    dx, dy = (_points_on(borders, 0.0) - origin).T
    start = (dx * np.cos(ladder) + dy * np.sin(ladder)) / borders["spacing"]
    rungs_per_length = np.cos(angle - ladder) / borders["spacing"]
    # A stop very near a vertex would add nothing.
    first, last = np.ceil(start + 0.1), np.floor(start + borders["length"] * rungs_per_length - 0.1)
    counts = np.where(borders["length"] > borders["spacing"], last - first + 1, 0)
    on = np.repeat(np.arange(len(borders)), counts.clip(min=0).astype(np.int64))
    rung = first[on] + np.arange(len(on)) - np.searchsorted(on, on)
    return on, (rung - start[on]) / rungs_per_length[on]


def _points_on(borders: Records, along: Any) -> Floats:
    return np.column_stack([borders["x"] + borders["ux"] * along, borders["y"] + borders["uy"] * along])


def _with_facing_stops(borders: Records, on: Any, along: Floats) -> tuple[Any, Floats]:
    """The stops in order, and one more wherever a border passes close to a node without a stop to face it."""
    starts, ends = _points_on(borders, 0.0), _points_on(borders, borders["length"])
    points = np.concatenate([starts, ends, _points_on(borders[on], along)])
    lines: Any = shapely.linestrings(np.stack([starts, ends], axis=1))
    spots: Any = shapely.points(points)
    border, point = shapely.STRtree(spots).query(lines, "dwithin", _CLOSE * borders["spacing"])
    near, (dx, dy) = borders[border], (points[point] - starts[border]).T
    foot, height = dx * near["ux"] + dy * near["uy"], np.abs(dy * near["ux"] - dx * near["uy"])
    rounding = 1e-6 * near["spacing"]
    wanted = (height > rounding) & (np.minimum(foot, near["length"] - foot) > height / 4)
    # A stop that is there already has no leeway, and a new one gives way to a neighbour within its own.
    leeway = np.append(np.zeros(len(on)), height[wanted] / 4)
    on, along = np.append(on, border[wanted]), np.append(along, foot[wanted])
    order = np.lexsort((along, on))
    on, along, leeway = on[order], along[order], leeway[order]
    gaps = np.where(np.diff(on) == 0, np.diff(along), math.inf)
    needless = np.zeros(len(on), np.bool_)
    needless[1:] = gaps < leeway[1:]
    needless[:-1] |= (gaps < leeway[:-1]) & (leeway[1:] == 0)
    return on[~needless], along[~needless]


def _list_stops(borders: Records, ends: Any, on: Any, along: Floats, vertices: int) -> Records:
    """Each border's nodes in order. Those between its ends are numbered after the vertices."""
    _set_ranges(borders, np.bincount(on, minlength=len(borders)) + 2)
    stops = np.zeros(len(on) + 2 * len(borders), views.STOP)
    inner = np.arange(len(on)) + 2 * on + 1
    stops["node"][inner], stops["along"][inner] = vertices + np.arange(len(on)), along
    stops["node"][borders["first"]], stops["node"][borders["last"] - 1] = ends.T
    stops["along"][borders["last"] - 1] = borders["length"]
    return stops


def _set_reaches(nodes: Records, borders: Records, stops: Records) -> None:
    """How far each node's legs may go. A few of those on a border reach far, so that legs are not all pairs."""
    gaps = np.repeat(np.minimum(borders["spacing"], borders["length"]), borders["last"] - borders["first"])
    widest = np.zeros(len(nodes))
    np.maximum.at(widest, stops["node"], gaps)
    nodes["near"] = _NEAR * widest
    # The corners of an area matter more than the stops between them.
    np.maximum.at(widest, stops["node"][[borders["first"], borders["last"] - 1]], np.tile(borders["length"], (2, 1)))
    rank = (np.arange(1, len(nodes) + 1) * _GOLDEN) % 1
    nodes["reach"] = np.where(widest > 0, _SHARPNESS * widest / rank, math.inf)
