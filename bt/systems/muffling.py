"""Sound that travels round walls: who hears it, and from where it seems to come."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from ...common.checks import Floats, Point
from ...common.errors import OutwitError
from ...eqs import Navigator
from ...eqs.level.layout import Layout
from ...eqs.level.level import layout_of
from ...eqs.space.routes import plain_walker
from ..core.roster import Roster
from .acoustics import acoustics_of

# Each shut door on the way uses up this share of a noise's radius.
_DOOR_LOSS = 1 / 3
_ROUNDING = 1e-9


class Heard(NamedTuple):
    places: list[Point | None]
    """For each ear, where the sound seems to come from; or None if the way is longer than its reach."""
    searches: int


def has_walls(roster: Roster) -> bool:
    if roster.space.navigator is None and roster.own_sight is not None:
        raise OutwitError(
            f"A muffled noise needs a way round the walls, which {type(roster.own_sight).__name__} does not know. "
            "Give the world a level or a navigator too."
        )
    return roster.space.navigator is not None


def has_short_cuts(roster: Roster) -> bool:
    """Whether sound may get further than its radius as the crow flies."""
    if roster.own_navigator is not None or roster.space.level is None or roster.space.headroom:
        return False
    return any(each.cost < math.dist(each.start, each.end) for each in layout_of(roster.space.level).links.values())


def heard_from(roster: Roster, source: Point, radius: float, ears: Floats, reaches: Floats) -> Heard:
    level, navigator = roster.space.level, roster.space.navigator
    reaches = reaches * (1 + _ROUNDING)
    if level is not None and roster.own_navigator is None and not roster.space.headroom:
        return _through_level(layout_of(level), source, radius, ears, reaches)
    assert navigator is not None
    return _along_paths(roster, navigator, source, radius, ears, reaches)


def _through_level(layout: Layout, source: Point, radius: float, ears: Floats, reaches: Floats) -> Heard:
    """Dijkstra's search over the mouths of links and shut doors. From each, one search serves the whole floor."""
    storeys, links, loss = layout.storeys, _link_ends(layout), _DOOR_LOSS * radius
    floors = storeys.of_each(ears) if layout.heights else np.zeros(len(ears), np.intp)
    ears, first = np.ascontiguousarray(ears[:, :2]), storeys.of(source)
    best, by_way_of = reaches.copy(), np.full(len(ears), -1)
    queue = [(0.0, first, point) for point in acoustics_of(layout.floors[first]).outlets(source[:2], best.max())]
    origins: list[tuple[float, int, Point]] = []
    reached: dict[tuple[int, Point], float] = {}
    while queue and queue[0][0] <= best.max():
        travelled, floor, origin = heapq.heappop(queue)
        if reached.get((floor, origin), math.inf) <= travelled:
            continue
        reached[floor, origin] = travelled
        acoustics, left = acoustics_of(layout.floors[floor]), best.max().item() - travelled
        ways = [(near, floor, far, math.dist(near, far) + loss) for near, far in acoustics.doors_near(origin, left)]
        ways += [way for way in links.get(floor, ()) if math.dist(origin, way[0]) <= left]
        (rows,) = ((floors == floor) & (travelled + np.hypot(*(ears - origin).T) <= best)).nonzero()
        goals = np.concatenate([ears[rows], np.reshape([way[0] for way in ways], (-1, 2))])
        to_ears, to_mouths = np.split(travelled + acoustics.lengths(origin, goals, left), [len(rows)])
        # Of two ways that are as long, the one that was found first has fewer links.
        are_better = to_ears <= np.where(by_way_of[rows] < 0, best[rows], best[rows] * (1 - _ROUNDING))
        best[rows[are_better]], by_way_of[rows[are_better]] = to_ears[are_better], len(origins)
        origins.append((travelled, floor, origin))
        for (near, to_floor, far, across), length in zip(ways, to_mouths.tolist(), strict=True):
            # So a door that the sound has got round by a shorter way starts no search.
            reached[floor, near] = min(length, reached.get((floor, near), math.inf))
            heapq.heappush(queue, (length + across, to_floor, far))

    places: list[Point | None] = [None] * len(ears)
    for number, (travelled, floor, origin) in enumerate(origins):
        if len(rows := np.flatnonzero(by_way_of == number)):
            corners = acoustics_of(layout.floors[floor]).last_corners(origin, ears[rows], best[rows] - travelled)
            for row, corner in zip(rows.tolist(), corners, strict=True):
                places[row] = storeys.lift(corner, floor)
    return Heard(places, len(origins))


def _link_ends(layout: Layout) -> dict[int, list[tuple[Point, int, Point, float]]]:
    """By floor: where sound goes in, on which floor and where it comes out, and how far that is. It goes both ways."""
    found: dict[int, list[tuple[Point, int, Point, float]]] = {}
    for link in layout.links.values():
        length = min(link.cost, math.dist(link.start, link.end))
        for a, b in ((link.start, link.end), (link.end, link.start)):
            found.setdefault(layout.storeys.of(a), []).append((a[:2], layout.storeys.of(b), b[:2], length))
    return found


def _along_paths(
    roster: Roster, navigator: Navigator, source: Point, radius: float, ears: Floats, reaches: Floats
) -> Heard:
    """On a mesh, or with a game's own navigator, sound goes where one can see, and otherwise where one can walk."""
    sight, walker = roster.space.sight, plain_walker(roster.space.least_radius)
    are_in_view = np.zeros(len(ears), np.bool_) if sight is None else sight.clear_from(source, ears)
    heard: list[Point | None] = [source if each else None for each in are_in_view]
    (hidden,), limit = (~are_in_view).nonzero(), reaches.max().item()
    start = navigator.nearest(source, walker, limit)
    if start is None or not len(hidden):
        return Heard(heard, 0)
    in_reach = hidden[navigator.lengths(start, ears[hidden], walker, limit) <= reaches[hidden]].tolist()
    for row in in_reach:
        path = navigator.path(start, tuple(ears[row].tolist()), walker)
        if path and path.complete and path.length + len(path.doors) * _DOOR_LOSS * radius <= reaches[row]:
            heard[row] = path.points[-2:][0]
    return Heard(heard, 1 + len(in_reach))
