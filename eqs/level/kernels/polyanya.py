"""Exact any-angle shortest paths on a mesh of convex polygons: Polyanya (Cui, Harabor and Grastien, 2017).

The search pushes cones of sight from a root through polygon after polygon. A wall corner that a cone sees
becomes a new root, whose cone covers the shadow behind that corner. A cone is bounded by rays through mesh
vertices, never through computed crossings, so every decision uses the exact `side` predicate and no
tolerance is needed. Crossings are computed only to order the search.

That order never shows in an answer: all that may tie with the best way is searched, and of ways that are exactly as
long, the one from the lowest root wins. It only goes from neighbour to neighbour, so polygons may overlap.
"""

import math
from typing import Any

from ....common.jit import as_index, inlined, step
from .estimating import SURELY_MORE, Ray, estimate_cone, estimate_corner, ray_of
from .frontier import AHEAD, FAN, START, Work, pop, push, root_point
from .predicates import norm, side

Root = tuple[int, float, float, float]
"""Its number, the cost of reaching it, and where it is."""


@step
def begin(search: Any, x: float, y: float, limit: float) -> None:
    """Forget the last search. Next come `list_target`, `open_start` and `run`."""
    search.number += 1
    search.x, search.y, search.limit, search.full = x, y, limit, False
    search.heap = search.stack = search.missing = search.steps = 0
    search.entries = 1
    search.x0 = search.y0 = math.inf
    search.x1 = search.y1 = -math.inf
    search.certain = search.worst = search.reach = 0.0


@inlined
def list_target(work: Work, goal: int, polygon: int) -> None:
    """Enter a target in a polygon that holds it, and open the pockets that lead there."""
    links, search, listings, entries = work.links, work.search, work.listings, work.entries
    if search.entries == search.room:
        search.full = True
        return
    entry, listing, place = entries[search.entries], listings[polygon], work.goals[goal]
    entry.x, entry.y, entry.goal = place.x, place.y, goal
    is_listed = listing.search == search.number
    entry.next, listing.opens = listing.first * is_listed, listing.opens * is_listed
    listing.search, listing.first = search.number, search.entries
    search.entries += 1
    while links[polygon].outside >= 0 and not is_listed:
        polygon = as_index(links[links[polygon].outside].polygon)
        listing = listings[polygon]
        is_listed = listing.search == search.number
        listing.search, listing.first, listing.opens = search.number, listing.first * is_listed, True


@inlined
def _is_open(work: Work, link: Any, may_open: bool) -> bool:
    """Whether a half-edge is neither a wall nor the mouth of a pocket without targets."""
    if link.pocket < 0:
        return link.twin >= 0
    return may_open and (work.listings[link.pocket].search == work.search.number or work.search.floods)


@inlined
def _pass_through(work: Work, root: Root, h: int, right: int, left: int) -> None:
    """Send a cone out of its polygon by half-edge h."""
    estimate = estimate_cone(work, root, h, right, left)
    push(work, estimate, root[1], as_index(work.links[h].twin), root[0], right, left)


@inlined
def _see_vertex(work: Work, root: Root, h: int) -> None:
    """Offer a path to the start of half-edge h, if that is a corner."""
    corner, search = as_index(work.links[h].corner), work.search
    if corner < 0:
        return
    visit, cost = work.visits[corner], root[1] + norm(work.points[h].x - root[2], work.points[h].y - root[3])
    if visit.search != search.number:
        visit.search, visit.cost, visit.bound = search.number, math.inf, cost
    if cost <= visit.bound * SURELY_MORE:
        visit.bound = min(visit.bound, cost)
        _bend_round(work, root, corner, cost)


@inlined
def _bend_round(work: Work, root: Root, corner: int, cost: float) -> None:
    """If a corner casts a shadow from this root, queue it."""
    points, links, visit = work.points, work.links, work.visits[corner]
    number, before, x, y = root
    at, q, o = points[corner], points[links[corner].after], points[links[corner].incoming]
    q_side, o_side = side(x, y, at.x, at.y, q.x, q.y), side(x, y, at.x, at.y, o.x, o.y)
    turns_right = (q_side < 0) & (o_side <= 0)
    if not turns_right | ((o_side > 0) & (q_side >= 0)):
        return
    if cost < visit.cost:
        visit.cost, visit.behind, visit.parent = cost, number, number
        estimate, turn = cost + estimate_corner(work, corner, at.x, at.y), as_index(turns_right)
        push(work, estimate, cost, as_index(FAN), corner, turn, turn)
    elif cost == visit.cost and before < cost:
        visit.parent = min(visit.parent, number)


@inlined
def _is_between(right: Ray, left: Ray, x: float, y: float) -> bool:
    """A ray without length bounds nothing."""
    return min(_side_of(right, x, y), -_side_of(left, x, y)) >= 0


@inlined
def _side_of(ray: Ray, x: float, y: float) -> float:
    return side(ray[0], ray[1], ray[2], ray[3], x, y)


@inlined
def _see_targets(work: Work, root: Root, polygon: int, right: Ray, left: Ray) -> bool:
    """Offer a path to the targets in a polygon that lie between two rays. Tells whether to look at its pockets."""
    search, listing, entries, goals = work.search, work.listings[polygon], work.entries, work.goals
    if listing.search != search.number:
        return search.floods
    number, cost, x, y = root
    at = as_index(listing.first)
    if number == START:
        # Nothing beats a straight line, so these leave the list. Half are lit, which no processor could guess.
        previous, found = 0, 0
        while at:
            entry = entries[at]
            goal, is_lit = goals[entry.goal], _is_between(right, left, entry.x, entry.y)
            found += is_lit & (goal.length == math.inf)
            goal.length = min(goal.length, norm(entry.x - x, entry.y - y) / is_lit)
            goal.root |= -is_lit
            entries[previous].next = at
            previous, at = at + (previous - at) * is_lit, as_index(entry.next)
        entries[previous].next = 0
        listing.first = entries[0].next
        search.missing -= found
    while at:
        entry = entries[at]
        if _is_between(right, left, entry.x, entry.y):
            goal, length = goals[entry.goal], cost + norm(entry.x - x, entry.y - y)
            if length < goal.length or (length == goal.length and number < goal.root):
                search.missing -= goal.length == math.inf
                search.worst = length if search.single else max(search.worst, length)
                goal.length, goal.root = length, number
        at = as_index(entry.next)
    return listing.opens or search.floods


@inlined
def _cross(work: Work, root: Root, edge: int, right: int, left: int) -> None:
    """Carry a cone over the polygon that it enters by `edge`, and through each way out that it lights.

    Only the ends of those can be corners that lead anywhere.
    """
    points, links = work.points, work.links
    r, k = ray_of(work, root, right), ray_of(work, root, left)
    may_open = _see_targets(work, root, as_index(links[edge].polygon), r, k)
    done = links[edge].after
    h = first = done if may_open else links[edge].exit
    while True:
        link = links[h]
        if h != edge and _is_open(work, link, may_open):
            a, b, is_last = points[h], points[link.after], link.after == edge
            a_right, a_left = _side_of(r, a.x, a.y), _side_of(k, a.x, a.y)
            b_right, b_left = _side_of(r, b.x, b.y), _side_of(k, b.x, b.y)
            if (h != done) & (a_right >= 0) & (a_left <= 0):
                _see_vertex(work, root, as_index(h))
            if (not is_last) & (b_right >= 0) & (b_left <= 0):
                _see_vertex(work, root, as_index(link.after))
            if (b_right > 0) & (a_left < 0):
                new_right = as_index(h) if a_right > 0 else right
                new_left = as_index(link.after) if b_left < 0 else left
                _pass_through(work, root, as_index(h), new_right, new_left)
            done = link.after
        h = link.after if may_open else link.exit
        if h == first:
            return


@step
def _shine(work: Work, root: Root, own: int, line: Ray) -> None:
    """Send cones from a root that lies in the polygon of half-edge `own`, over all that is left of a line."""
    points, links, (number, _, x, y) = work.points, work.links, root
    may_open = _see_targets(work, root, as_index(links[own].polygon), line, (x, y, x, y))
    h = first = links[own].after if may_open else links[own].exit
    done, own = -1, -1 if number == START else own
    while True:
        link = links[h]
        if _is_open(work, link, may_open):
            a, b = points[h], points[link.after]
            a_lit, b_lit = _side_of(line, a.x, a.y) + (number == START), _side_of(line, b.x, b.y) + (number == START)
            if (a_lit >= 0) & (h != done) & (h != own):
                _see_vertex(work, root, as_index(h))
            if (b_lit >= 0) & (link.after != own):
                _see_vertex(work, root, as_index(link.after))
            done = link.after
            if max(a_lit, b_lit) > 0 and side(a.x, a.y, b.x, b.y, x, y) > 0:
                right, left = as_index(h) if a_lit >= 0 else AHEAD, as_index(link.after) if b_lit >= 0 else AHEAD
                _pass_through(work, root, as_index(h), right, left)
        h = link.after if may_open else link.exit
        if h == first:
            return


@inlined
def _open_shadow(work: Work, root: Root, rightward: bool) -> None:
    """Send cones from a corner into its shadow, from the wall round to the line that reached the corner."""
    points, links, (corner, _, x, y) = work.points, work.links, root
    from_x, from_y = root_point(work.points, work.search, as_index(work.visits[corner].behind))
    line = (x, y, from_x, from_y) if rightward else (from_x, from_y, x, y)
    h = corner if rightward else as_index(links[links[corner].incoming].after)
    while True:
        _shine(work, root, h, line)
        far = links[h].before if rightward else links[h].after
        if _side_of(line, points[far].x, points[far].y) <= 0:
            return
        h = as_index(links[far].twin) if rightward else as_index(links[links[h].twin].after)


@inlined
def open_start(work: Work, polygon: int) -> None:
    """Send cones from the start across a polygon that holds it."""
    x, y = work.search.x, work.search.y
    _shine(work, (as_index(START), 0.0, x, y), polygon, (x, y, x, y))


@step
def run(work: Work, most_steps: int) -> None:
    """Search until every target has its shortest path, or for about so many steps in all. It can go on later."""
    search, visits, nodes = work.search, work.visits, work.nodes
    while search.stack or (
        search.heap and search.steps < most_steps and (search.missing or nodes[0].estimate < search.worst * SURELY_MORE)
    ):
        cost, edge, number, right, left = pop(work)
        search.steps += 1
        if number >= 0 and cost > min(visits[number].cost, visits[number].bound * SURELY_MORE):
            continue
        x, y = root_point(work.points, work.search, number)
        if edge < 0:
            _open_shadow(work, (number, cost, x, y), right == 1)
        else:
            _cross(work, (number, cost, x, y), edge, right, left)
    search.reach = nodes[0].estimate if search.heap else math.inf
