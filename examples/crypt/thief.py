"""A scripted thief, to balance the game. `python examples/crypt/thief.py` prints how it fares at each difficulty."""

import math
import random
from collections import Counter

from guards import CROUCHING, TILE
from rules import CAUGHT, WON, Heist, Point, state_of

from outwit import bt, eqs

ROOM, ARRIVED, PATIENCE = 11, 6, 20
REFUGE = eqs.Query(
    eqs.ReachableGrid(radius=7 * TILE, spacing=1.5 * TILE),
    eqs.LineOfSight("guards", height=CROUCHING).prefer_low(weight=2),
    eqs.PathLength("guards").prefer_high(weight=4, bounds=(0, 10 * TILE)),
    eqs.PathLength("self").prefer_low(weight=eqs.Param("laziness"), bounds=(0, 10 * TILE)),
)
DECOY = eqs.Query(
    eqs.Ring(radius=6 * TILE, count=24),
    eqs.LineOfSight("self").require(True),
    eqs.Distance("guards").within(0, 5 * TILE),
    eqs.Distance("way").prefer_high(),
)


class Thief:
    """Plays by what the screen shows. It takes the gems in an order of its own, and gives way to guards."""

    def __init__(self, heist: Heist, seed: int, habit: int | None = None) -> None:
        """With a `habit`, it has the same order in every game, but for one choice in ten.

        It makes a dash for a gem from which guards have kept it for long.
        """
        self.heist, self.rng = heist, random.Random(seed)
        self.route = [] if habit is None else random.Random(habit).sample(heist.gems, len(heist.gems))
        for at in range(len(self.route)):
            if self.rng.random() < 0.1:
                self.route.insert(at, self.route.pop(self.rng.randrange(at, len(self.route))))
        self.liking = {gem: self.rng.uniform(1, 3) for gem in heist.gems}
        self.way: list[Point] = []
        self.thwarted = 0
        self.crouches, self.next_thought, self.next_throw = False, self.rng.uniform(0, 8), 0.0

    def step(self, dt: float) -> None:
        heist, body = self.heist, self.heist.thief
        if heist.world.has_reached(self.next_thought):
            self.next_thought = heist.world.time + 0.3
            self.think()
        while self.way and body.distance_to(self.way[0]) < ARRIVED:
            del self.way[0]
        if self.way and (self.way[0][2] != body.position[2] or not heist.world.level.sees(body.position, self.way[0])):
            heist.use()
        wish = (self.way[0][0] - body.position[0], self.way[0][1] - body.position[1]) if self.way else (0, 0)
        heist.step(dt, wish, self.crouches)

    def think(self) -> None:
        heist, body, level = self.heist, self.heist.thief, self.heist.world.level
        near = [g for g in heist.guards if g.position[2] == body.position[2] and g.distance_to(body) < 9 * TILE]
        gap = min(map(body.distance_to, near), default=math.inf)
        is_hunted = any(state_of(guard) in ("call", "hunt") and guard.awareness(body) > 0.7 for guard in near)
        self.way = self.way_to(self.next_gem())
        ahead = self.place_ahead(2.5 * TILE)
        self.crouches = gap < 5.5 * TILE and not is_hunted
        if self.route and self.thwarted > PATIENCE:
            self.crouches = False
        elif any(self.is_in_the_way(guard, ahead, is_hunted) for guard in near):
            self.thwarted += 1
            contexts, params = {"self": body, "guards": near}, {"laziness": 0.5 if is_hunted else 3}
            if refuge := REFUGE.run(level, contexts, params=params, radius=ROOM):
                self.way = self.way_to(refuge.best)
            if not is_hunted and heist.world.has_reached(self.next_throw):
                self.distract(near)

    def next_gem(self) -> Point:
        heist = self.heist
        if not self.route:
            costs = heist.world.level.path_costs(heist.thief.position, heist.gems)
            return heist.gems[(costs * [self.liking[gem] for gem in heist.gems]).argmin()]
        if self.route[0] not in heist.gems:
            self.route, self.thwarted = [gem for gem in self.route if gem in heist.gems], 0
        return self.route[0]

    def distract(self, guards: list[bt.Agent]) -> None:
        if decoy := DECOY.run(self.heist.world.level, {"self": self.heist.thief, "guards": guards, "way": self.way}):
            self.next_throw = self.heist.world.time + self.rng.uniform(8, 20)
            self.heist.throw(decoy.best)

    def is_in_the_way(self, guard: bt.Agent, ahead: Point, is_hunted: bool) -> bool:
        is_nearer = guard.distance_to(ahead) < guard.distance_to(self.heist.thief)
        if is_hunted:
            return is_nearer and guard.distance_to(ahead) < 4 * TILE
        return guard.distance_to(ahead) < 2.5 * TILE or (guard.can_see(ahead) and guard.distance_to(ahead) < 6 * TILE)

    def way_to(self, goal: Point) -> list[Point]:
        body, level = self.heist.thief, self.heist.world.level
        path = level.path(level.nearest_open(body.position, ROOM), goal, radius=ROOM, partial=True)
        return list(path.points[1:]) if path else []

    def place_ahead(self, length: float) -> Point:
        here = self.heist.thief.position
        for corner in self.way:
            if corner[2] != here[2]:
                break
            if (stretch := math.dist(here, corner)) > length:
                return tuple(a + (b - a) * length / stretch for a, b in zip(here, corner, strict=True))
            here, length = corner, length - stretch
        return here


def rob(heist: Heist, seed: int, habit: int | None = None, seconds: float = 180) -> Heist:
    thief = Thief(heist, seed, habit)
    while not heist.ending and heist.world.time < seconds:
        thief.step(1 / 20)
    return heist


def play(difficulty: str, seed: int) -> Heist:
    return rob(Heist(difficulty, seed), seed)


if __name__ == "__main__":
    for difficulty in ("easy", "normal", "hard"):
        endings = Counter(play(difficulty, seed).ending for seed in range(30))
        print(f"{difficulty}: {endings[WON]} won, {endings[CAUGHT]} caught, {endings['']} out of time")
