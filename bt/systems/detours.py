"""Routes round bodies that stand still."""

import functools
import itertools
import math
from typing import Literal

import numpy as np

from ...common.axes import upright, upright_rows
from ...common.checks import Floats, Ints, Point
from ...eqs import Walker
from ...eqs.level.kernels.contact import NO_BARRIERS
from ...eqs.space.surface import onto_surface
from ..core.bodies import RADIUS, X, Y
from ..core.roster import Roster
from .crowd import skirting, surveying
from .crowd.columns import DRIVER, NEXT, NOBODY, NUDGES, WAYPOINT, WITHIN, as_records
from .moves import Disc, Move
from .queue import WorkQueue
from .routes import Routes

Verdict = Literal["clear", "gathers", "blocked"]

_MOST_DISCS = 256
_MOST_SKIRTS = 16
_MOST_BANS = 12
# Rather than go this many radii out of its way, a walker asks teammates to make way.
_LONGEST_COURTESY = 12
# A skirt takes about as long as this many corners of a path.
_CORNERS_PER_SKIRT = 6


class Detours:
    """`look_ahead` is the length of the step that is about to be taken."""

    def __init__(self, roster: Roster, queue: WorkQueue, routes: Routes) -> None:
        self._roster, self._queue, self._routes = roster, queue, routes
        self.blockers: list[Disc] = []
        """After "blocked": the body in the way, and those that it cannot be passed between."""

    def clear(self, move: Move, dt: float, trusts_teammates: bool) -> Verdict:
        """Bend a walker's route round those who stand on it, as far as that can be done nearby."""
        row = self._roster.bodies.row_of(move.order.agent.id)
        body, verdict = self._roster.bodies.rows[row], "clear"
        body[NUDGES], records = 0, as_records(self._roster.bodies.rows)
        headroom = self._roster.space.headroom
        for _ in range(_MOST_SKIRTS):
            everyone, firm = self._standers(row, False), self._standers(row, True)
            standers = firm if body[NUDGES] else everyone
            blocker, at = surveying.first_in_the_way(records, row, self._routes.records, standers, dt, headroom)
            if blocker < 0:
                break
            may_nudge = trusts_teammates and len(standers) > len(firm)
            found = self._skirt(move, row, standers, blocker, at - int(body[NEXT]), may_nudge and blocker not in firm)
            if found == "blocked" and not may_nudge:
                return "blocked"
            if found == "blocked":
                body[NUDGES] = 1
            elif found == "gathers":
                verdict = "gathers"
        return verdict

    def _standers(self, row: int, leaves_out_obliging: bool) -> Ints:
        rows = self._roster.bodies.rows
        found, headroom = np.empty(len(rows), np.int32), self._roster.space.headroom
        return found[: surveying.list_standers(as_records(rows), row, leaves_out_obliging, headroom, found)]

    def _skirt(self, move: Move, row: int, standers: Ints, blocker: int, leg: int, is_hurried: bool) -> Verdict:
        self._queue.note_route(_CORNERS_PER_SKIRT)
        agent, rows = move.order.agent, self._roster.bodies.rows
        body = self._roster.bodies.of[agent.id]
        points = [upright(point, body.up) for point in (agent.position, *self._routes.ahead_of(body))]
        discs, headroom = _discs(rows, row, standers, blocker), self._roster.space.headroom
        first, last = _stretch(points, leg, discs)
        is_end = last == len(points) - 1
        within, stack = rows[row, WITHIN] if is_end else 0.0, np.empty(3 * len(discs) + len(points) + 2, np.int32)
        is_level = not headroom or abs(points[-1][2] - points[0][2]) < headroom
        may_gather = is_end and is_level and move.stages[0].passage is None
        # A ring of teammates in range of the goal may yet let it through to the room inside.
        ring = 0.0 if is_hurried else within
        gathers = may_gather and skirting.mark_cluster(discs, points[-1][0], points[-1][1], ring, True, stack)
        length = sum(itertools.starmap(math.dist, itertools.pairwise(points[first : last + 1])))
        longest = length + _LONGEST_COURTESY * agent.radius if is_hurried and not gathers else math.inf
        walker = self._roster.walker_of(agent)
        way = self._search(points[first : last + 1], within, discs, stack, walker, longest)
        if way is None:
            skirting.mark_cluster(discs, discs[0, X], discs[0, Y], 0.0, False, stack)
            cluster = discs[discs[:, skirting.IS_MARKED] > 0]
            self.blockers = [(x, y, reach - agent.radius) for x, y, reach in cluster[:, :3].tolist()]
            return "blocked"
        self._routes.lay(body, [upright(each, body.up) for each in (*points[1 : first + 1], *way, *points[last + 1 :])])
        if way[-1] == points[last]:
            return "clear"
        rows[row, WITHIN] = 0
        return "gathers"

    def _search(
        self, points: list[Point], within: float, discs: Floats, stack: Ints, walker: Walker, longest: float
    ) -> list[Point] | None:
        """The kernel knows only our walls. Legs that a navigator with more to say will not have are left out.

        The points and the answer are upright.
        """
        goal, height = len(points) - 1, points[0][2:]
        nodes = np.empty((len(points) + skirting.CORNERS * len(discs), 6))
        nodes[: goal + 1, :2] = [point[:2] for point in points]
        barriers, banned = self._roster.space.barriers_at(points[0]), []
        for _ in range(_MOST_BANS):
            legs = np.array(banned, np.int32).reshape(-1, 2)
            walls = barriers or NO_BARRIERS
            way = [skirting.skirt(nodes, goal, within, discs, legs, stack, *walls, walker.radius, longest)]
            if way[0] < 0:
                return None
            while way[0]:
                way.insert(0, int(nodes[way[0], skirting.PARENT]))
            places = {node: (nodes.item(node, X), nodes.item(node, Y), *height) for node in way}
            if self._roster.space.headroom:
                places = self._lifted(places, walker) | dict(enumerate(points))
            refused = [
                (a, b)
                for a, b in itertools.pairwise(way)
                if not self._allows(places[a], places[b], walker, knows_walls=barriers is not None)
            ]
            if not refused:
                return [places[node] for node in way[1:] or way]
            banned += refused
        return None

    def _lifted(self, places: dict[int, Point], walker: Walker) -> dict[int, Point]:
        navigator, up = self._roster.space.navigator, self._roster.space.up
        found = onto_surface(navigator, upright_rows(np.array(list(places.values())), up), walker)
        return dict(zip(places, map(tuple, upright_rows(found, up).tolist()), strict=True))

    def _allows(self, a: Point, b: Point, walker: Walker, knows_walls: bool) -> bool:
        navigator, up = self._roster.space.navigator, self._roster.space.up
        a, b = upright(a, up), upright(b, up)
        if navigator is None or (knows_walls and not navigator.has_areas):
            return True
        if not navigator.has_areas:
            is_clear = navigator.can_walk(np.array([a]), np.array([b]), walker)[0]
            room = navigator.nearest(b, walker, walker.radius) if is_clear else None
            headroom = self._roster.space.headroom
            if room is None or math.dist(room, b) > 1e-6 * headroom:
                return False
            # A line that is clear for its middle may still pass a corner too closely for its body.
            path = navigator.path(a, b, walker) if headroom else None
            return not headroom or (path is not None and path.length <= math.dist(a, b) + walker.radius / 10)
        path = navigator.path(a, b, walker)
        return path is not None and path.complete and not path.legs and path.length <= 1.001 * math.dist(a, b)


def _discs(rows: Floats, row: int, standers: Ints, blocker: int) -> Floats:
    """Those nearest to the blocker, which comes first."""
    discs = np.zeros((len(standers), skirting.DISC_COLUMNS))
    surveying.places_of(as_records(rows), standers, discs)
    discs[:, skirting.REACH] = rows[standers, RADIUS] + rows[row, RADIUS]
    discs[:, skirting.IS_AGENT] = rows[standers, DRIVER] != NOBODY
    x, y = discs[standers == blocker][0, :2]
    return discs[np.hypot(discs[:, X] - x, discs[:, Y] - y).argsort(kind="stable")[:_MOST_DISCS]]


def _stretch(points: list[Point], leg: int, discs: Floats) -> tuple[int, int]:
    """The first and last point of the part of a route to replace: from well before the blocker to well after it."""

    def is_in_the_thick(point: Point) -> bool:
        radii = np.hypot(discs[:, X] - point[0], discs[:, Y] - point[1]) / discs[:, skirting.REACH]
        return radii[0] < 4 or radii.min() < 1.5

    first, last = leg, leg + 1
    while first and is_in_the_thick(points[first]):
        first -= 1
    while last < len(points) - 1 and is_in_the_thick(points[last]):
        last += 1
    return first, last


@functools.cache
def compile_kernels(width: int) -> None:
    """Run each once, so that no frame waits for the compiler."""
    rows, routes, indices = as_records(np.zeros((2, width))), np.zeros(2, WAYPOINT), np.zeros(0, np.int32)
    discs = np.zeros((0, skirting.DISC_COLUMNS))
    surveying.first_in_the_way(rows, 0, routes, indices, 0.0, 0.0)
    surveying.list_standers(rows, 0, False, 0.0, indices)
    surveying.places_of(rows, indices, discs)
    skirting.mark_cluster(discs, 0.0, 0.0, 0.0, False, indices)
    skirting.skirt(np.zeros((2, 6)), 1, 0.0, discs, np.zeros((0, 2), np.int32), indices, *NO_BARRIERS, 1.0, 1.0)
