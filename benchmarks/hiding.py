"""A player who is spotted, runs off and hides among rooms, and two squads that search for it without a belief.

Every squad has the same guards, start, senses and way of walking and looking round. Only the choice of places differs.
"""

import functools
import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import shapely

from outwit import bt, eqs

SIZE, ROOMS, WALL, DOOR = 48.0, 5, 0.4, 2.0
"""Metres, and rooms along each side."""
GUARDS, GUARD_SPEED, PLAYER_SPEED, RADIUS = 3, 3.0, 4.0, 0.35
SENSES = bt.Senses(sight=10, fov=2.0)
TURN_RATE, STEP, LIMIT = 5.0, 0.1, 240.0
SHORTEST_RUN, LONGEST_RUN = 8.0, 45.0
RESTLESS_STAY = 20.0


class Rooms(NamedTuple):
    level: eqs.Level
    middles: np.ndarray
    nooks: np.ndarray
    """Places beside walls and crates that no doorway has in view."""


@functools.lru_cache(maxsize=512)
def rooms(seed: int, size: float = SIZE, count: int = ROOMS) -> Rooms:
    """Rooms of uneven size with crates in them. All are joined, and a third of the other walls have a door too."""
    rng = np.random.default_rng([seed, 0])
    xs, ys = (np.linspace(0, size, count + 1) + np.r_[0, rng.uniform(-2, 2, count - 1), 0] for _ in "xy")
    places = list(itertools.product(range(count), repeat=2))
    pairs = [((i, j), other) for i, j in places for other in ((i + 1, j), (i, j + 1)) if max(other) < count]
    group, doors = {place: place for place in places}, []
    for (i, j), other in (pairs[k] for k in rng.permutation(len(pairs))):
        if group[i, j] != group[other] or rng.random() < 1 / 3:
            group = {place: group[other] if each == group[i, j] else each for place, each in group.items()}
            x, y = (rng.uniform(line[k] + DOOR, line[k + 1] - DOOR) for line, k in ((xs, i), (ys, j)))
            doors.append((xs[i + 1], y) if other[0] > i else (x, ys[j + 1]))
    lines = [shapely.box(x - WALL / 2, 0, x + WALL / 2, size) for x in xs[1:-1]]
    lines += [shapely.box(0, y - WALL / 2, size, y + WALL / 2) for y in ys[1:-1]]
    gaps = shapely.union_all(shapely.buffer(shapely.points(doors), DOOR / 2, cap_style="square"))
    crates = []
    for i, j in places:
        half = rng.uniform(0.5, 1.3, 2)
        middle = rng.uniform(np.add((xs[i], ys[j]), half + 1.4), np.subtract((xs[i + 1], ys[j + 1]), half + 1.4))
        crates.append(shapely.box(*(middle - half), *(middle + half)))
    level = eqs.Level((0, 0, size, size), [shapely.union_all(lines).difference(gaps), *crates])
    middles = [level.nearest_open(((xs[i] + xs[i + 1]) / 2, (ys[j] + ys[j + 1]) / 2), 1.0) for i, j in places]
    beside = level.navigator.cover_points(np.array([[size / 2, size / 2]]), size, 1.0, 0.5)
    in_view = [level.sees(door, beside) & (np.hypot(*(beside - door).T) < SENSES.sight) for door in np.array(doors)]
    return Rooms(level, np.array(middles), beside[~np.any(in_view, axis=0)])


@functools.lru_cache(maxsize=512)
def spots(level: eqs.Level, spacing: float) -> np.ndarray:
    """A grid of places with room to stand, each moved out of any wall that it fell in."""
    line = np.arange(spacing / 2, SIZE, spacing)
    return np.array([level.nearest_open(point, 0.5) for point in itertools.product(line.tolist(), repeat=2)])


class Hide(bt.Node):
    """Chooses a nook by the player's own dice, so that it hides in the same places from every squad.

    Its first run leads away from the guards, if there is such a way.
    """

    def update(self) -> bt.Status:
        nooks = self.board["nooks"]
        run = self.world.level.path_lengths(self.agent.position, nooks, RADIUS)
        fitting = (run >= SHORTEST_RUN) & (run <= LONGEST_RUN)
        if (post := self.board.pop("post", None)) is not None:
            from_post = self.world.level.path_lengths(post, [*nooks, self.agent.position], RADIUS)
            away = fitting & (from_post[:-1] > from_post[-1])
            fitting = away if away.any() else fitting
        self.board["nook"] = tuple(self.board["dice"].choice(nooks[fitting]))
        return bt.Status.SUCCESS


def hider(stay: float) -> bt.Node:
    return bt.Sequence("hide", memory=True, children=[Hide(), bt.MoveTo("nook"), bt.Wait(stay)])


class LookRound(bt.Node):
    def __init__(self, angle: float) -> None:
        super().__init__()
        self.angle = self.left = angle

    def initialise(self) -> None:
        self.left = self.angle

    def update(self) -> bt.Status:
        if self.left <= 0:
            return bt.Status.SUCCESS
        self.agent.heading += TURN_RATE * STEP
        self.left -= TURN_RATE * STEP
        return bt.Status.RUNNING


def searching(query: eqs.Query, claim: float, look: float, rethink: float = LIMIT, within: float = 0.5) -> bt.Node:
    """Picks a place, walks there and turns by `look`. After `rethink` seconds on the way, it picks again."""
    pick = bt.RunQuery(query, into="place", claim=claim or None, retry_after=0)
    walk = bt.TimeLimit(rethink, bt.MoveTo("place", within))
    return bt.Sequence("search", memory=True, children=[pick, walk, LookRound(look)])


Squad = Callable[[bt.World], Callable[[], bt.Node]]
"""Prepares a world, and returns its guards' factory."""


def at_random(radius: float, growth: float, near: float, far: float, claim: float, look: float, within: float) -> Squad:
    """Goes to `within` of the last known place, and then to random places that are a walk of `near` to `far` away.

    They lie within a `radius` of the last known place, which grows by `growth` each second.
    """
    anywhere = eqs.Query(eqs.Points("spots"), pick=eqs.WeightedRandom())
    query = eqs.Query(
        eqs.Points("spots"),
        eqs.Distance("clue").within(0, eqs.Param("radius")),
        eqs.PathLength("self").within(near, far),
        pick=eqs.WeightedRandom(),
        fallback=anywhere,
    )

    def widen(node: bt.Node) -> None:
        node.board["radius"] = round(radius + growth * node.world.time)

    def guard() -> bt.Node:
        search = bt.Sequence("widen", memory=True, children=[bt.Do(widen), searching(query, claim, look)])
        return bt.Selector("guard", memory=True, children=[bt.RunLimit(1, bt.MoveTo("clue", within)), search])

    def prepare(world: bt.World) -> Callable[[], bt.Node]:
        world.board["spots"] = spots(world.level, 2.0)
        return guard

    return prepare


class Checklist:
    """Ticks off each spot that a guard has in view. The older half of them come back when too few are left."""

    name = "checklist"

    def __init__(self, places: np.ndarray) -> None:
        self.places, self.seen_at = places, np.full(len(places), -1.0)

    def step(self, world: bt.World, dt: float) -> None:
        for guard in world.tagged("guard"):
            offsets = self.places - guard.position
            gaps = np.hypot(*offsets.T)
            ahead = offsets @ (math.cos(guard.heading), math.sin(guard.heading)) >= gaps * math.cos(SENSES.fov / 2)
            near = np.flatnonzero((ahead & (gaps <= SENSES.sight)) | (gaps < 0.6))
            self.seen_at[near[world.sight.clear_from(guard.position, self.places[near])]] = world.time
        if np.count_nonzero(self.seen_at < 0) < GUARDS:
            self.seen_at[self.seen_at <= np.median(self.seen_at)] = -1.0
        world.board["unseen"] = self.places[self.seen_at < 0]


def by_checklist(spacing: float, pull: float, reach: float, claim: float, look: float, rethink: float) -> Squad:
    """Goes to the nearest spot that no guard has seen yet, with a `pull` toward the last known place.

    Spots that are a walk of more than `reach` from there are left until last.
    """
    tests = [eqs.PathLength("self").prefer_low(bounds=(0, 100))]
    tests += [eqs.PathLength("clue").prefer_low(pull, bounds=(0, 100))] if pull else []
    unseen = eqs.Points("unseen")
    query = eqs.Query(unseen, *tests, eqs.PathLength("clue").within(0, reach), fallback=eqs.Query(unseen, *tests))

    def prepare(world: bt.World) -> Callable[[], bt.Node]:
        world.add_system(Checklist(spots(world.level, spacing)), before="think")
        return lambda: searching(query, claim, look, rethink)

    return prepare


def start(squad: Squad, seed: int, stay: float = math.inf) -> bt.World:
    """The alarm goes up where the player is, and the guards set out together from a room 15 to 30 m from there."""
    ground, rng = rooms(seed), np.random.default_rng([seed, 1])
    clue = tuple(rng.choice(ground.middles).tolist())
    ways = ground.level.path_lengths(clue, ground.middles, RADIUS)
    post = rng.choice(ground.middles[(ways >= 15) & (ways <= 30)])
    world = bt.World(ground.level, seed)
    own = {"nooks": ground.nooks, "dice": rng, "post": post}
    player = world.spawn(
        functools.partial(hider, min(stay, LIMIT)), clue, name="player", speed=PLAYER_SPEED, radius=RADIUS, board=own
    )
    world.board["clue"] = clue
    guard = squad(world)
    for angle in np.arange(GUARDS) * math.tau / GUARDS:
        at = post + 0.5 * np.array([math.cos(angle), math.sin(angle)])
        world.spawn(guard, at, heading=angle, speed=GUARD_SPEED, radius=RADIUS, team="guards", tags=["guard"])
        world.agents[-1].senses = SENSES
    world.notify(world.tagged("guard"), "sighting", clue, player)
    return world


def seconds_to_find(squad: Squad, seed: int, stay: float = math.inf) -> float:
    """Until a guard sees the player, or else `LIMIT`."""
    with start(squad, seed, stay) as world:
        player, guards = world.board["player"], world.tagged("guard")
        while not (world.has_reached(LIMIT) or any(player in each.visible for each in guards)):
            world.step(STEP)
        return world.time
