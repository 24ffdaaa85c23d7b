"""The game without its window: the thief, stones, gems, light, and the physics that moves every body."""

import math
from pathlib import Path
from typing import NamedTuple

import shapely
from guards import CROUCHING, THIEF_SPEED, TILE, post_guards

from outwit import bt, eqs

LEVEL = eqs.Level.load(Path(__file__).with_name("crypt.tmx"))  # with its floors, doors, stairs, water and cover
TORCHES = [each.position for each in LEVEL.find_markers("torch")]
TORCHLIGHT, THROW, STONE_SPEED = 3.5 * TILE, 7 * TILE, 14 * TILE
STEP_NOISE, SPLASH_NOISE, STONE_NOISE, GEM_NOISE = 3 * TILE, 5 * TILE, 7 * TILE, 10 * TILE
STRIDE_SECONDS, RING_SECONDS = 0.35, 0.7
CAUGHT, WON = "Caught!", "You have them all!"

Point = tuple[float, ...]


class Stone(NamedTuple):
    start: Point
    end: Point
    thrown_at: float
    lands_at: float


class Ring(NamedTuple):
    """A noise, for as long as it shows."""

    place: Point
    radius: float
    time: float


class Heist:
    def __init__(self, difficulty: str = "normal", seed: int = 0) -> None:
        self.world = bt.World(LEVEL, seed)
        self.world.board["difficulty"] = difficulty
        start = LEVEL.find_markers("start")[0]
        self.thief = self.world.add("player", at=start, team="thieves", radius=9, board={"in_light": False})
        self.gems = self.world.board["gems"] = [each.position for each in LEVEL.find_markers("gem")]
        self.world.board["guarded"] = list(self.gems)
        self.taken: list[Point] = []
        post_guards(self.world, LEVEL)
        self.guards = self.world.agents
        self.stones_left = 5
        self.stones: list[Stone] = []
        self.rings: list[Ring] = []
        self.ending = ""
        self._next_stride = self._climbs_until = 0.0

    def step(self, dt: float, wish: Point = (0, 0), crouches: bool = False) -> None:
        """`wish` is the direction in which the thief walks."""
        if self.ending:
            return
        world, thief = self.world, self.thief
        world.set_stance(thief, CROUCHING if crouches else None)
        if any(wish) and world.has_reached(self._climbs_until):
            self._walk(dt, wish, crouches)
        thief.board["in_light"] = any(
            thief.distance_to(torch) < TORCHLIGHT and world.level.sees(torch, thief.position) for torch in TORCHES
        )
        for stone in [each for each in self.stones if world.has_reached(each.lands_at)]:
            self.stones.remove(stone)
            self._make_noise(stone.end, STONE_NOISE)
        self.rings = [each for each in self.rings if world.time < each.time + RING_SECONDS]

        step_guards(world, dt)

        for gem in [each for each in self.gems if thief.distance_to(each) < 0.6 * TILE]:
            self.gems.remove(gem)
            self.taken.append(gem)
            self._make_noise(gem, GEM_NOISE)
        if any(guard.distance_to(thief) < guard.radius + thief.radius + 3 for guard in self.guards):
            self.ending = CAUGHT
        elif not self.gems:
            self.ending = WON

    def throw(self, toward: Point | None = None) -> None:
        """At a place, or straight ahead. A stone flies over low cover, and drops at a wall."""
        if self.ending or not self.stones_left:
            return
        x, y, floor = start = end = self.thief.position
        angle = self.thief.heading if toward is None else math.atan2(toward[1] - y, toward[0] - x)
        reach = THROW if toward is None else min(THROW, math.dist((x, y), toward[:2]))
        for length in range(8, int(reach), 8):
            further = x + length * math.cos(angle), y + length * math.sin(angle), floor
            if not self.world.level.sees(start, further):
                break
            end = further
        self.stones_left -= 1
        self.stones.append(Stone(start, end, self.world.time, self.world.time + math.dist(start, end) / STONE_SPEED))

    def use(self) -> None:
        """The thief opens the door, or takes the link, that is within reach. Guards do both by themselves."""
        world, thief, level = self.world, self.thief, self.world.level
        if self.ending or not world.has_reached(self._climbs_until):
            return
        x, y, floor = thief.position
        for name, door in level.floors[floor].doors.items():
            if door.key is None and door.shape.distance(shapely.Point(x, y)) < TILE:
                world.level = level.with_door_open(name)
        for link in level.links.values():
            for near, far in [(link.start, link.end), (link.end, link.start)][: 1 + link.both_ways]:
                if math.dist((x, y, floor), near) < TILE:
                    thief.position = level.nearest_open(far, thief.radius)
                    self._climbs_until = world.time + link.seconds / 2

    def _walk(self, dt: float, wish: Point, crouches: bool) -> None:
        world, thief = self.world, self.thief
        ground = world.navigator.speeds(world.positions_of([thief]))[0]
        length = THIEF_SPEED * ground * (0.55 if crouches else 1) * dt
        thief.heading = math.atan2(wish[1], wish[0])
        slide(thief, length * math.cos(thief.heading), length * math.sin(thief.heading))
        if not crouches and world.has_reached(self._next_stride):
            self._next_stride = world.time + STRIDE_SECONDS
            self._make_noise(thief.position, STEP_NOISE if ground == 1 else SPLASH_NOISE)

    def _make_noise(self, place: Point, radius: float) -> None:
        # The guards take any noise for the thief, which is why a stone misleads their belief.
        self.world.noise(place, radius, source=self.thief, muffled=True)
        self.rings.append(Ring(place, radius, self.world.time))


def state_of(guard: bt.Agent) -> str:
    return guard.root.children[0].state or "patrol"


def step_guards(world: bt.World, dt: float) -> None:
    """The world says how each guard wants to move, and the game moves it."""
    world.step(dt)
    for guard in world.agents:
        slide(guard, guard.desired_velocity[0] * dt, guard.desired_velocity[1] * dt)


def slide(body: bt.Entity, dx: float, dy: float) -> None:
    """The game's own physics: a disc that slides along walls."""
    if dx or dy:
        x, y, floor = body.position
        body.position = body.world.level.nearest_open((x + dx, y + dy, floor), body.radius - 1)
