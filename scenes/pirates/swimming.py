"""Getting out of the water, and whether to swim to another island: a cost, which paths and rankings then weigh."""

import math

import shapely

from ... import bt
from . import commands, things
from .island import SEA, SEA_COST, SWIMMING_PACE, Point, dry_ground

HEALTHY, WEAK = 0.7, 0.35
"""Shares of full health. Under the first a pirate minds the water twice as much, and under the second it stays out."""
_SIDESTEPS = (1, -1, 2, -2, 4, -4)
"""Metres along the shore."""


def swim_ashore(node: bt.Node) -> bt.Status:
    commands.swim(node.agent, _landing(node.agent))
    return bt.Status.RUNNING


def _landing(swimmer: bt.Agent) -> Point:
    """The nearest dry ground that nobody bars. Whoever knocked it in usually stands on the very nearest."""
    level, (x, y) = things.level_of(swimmer.world), swimmer.position
    ahead_x, ahead_y = commands.bearing((x, y), nearest := dry_ground(level, (x, y)))
    others = [each for each in swimmer.world.agents if each is not swimmer]

    def is_free(place: Point) -> bool:
        way = shapely.LineString([(x, y), place])
        # It may set out from against a body, as long as it gets no nearer to it.
        return all(
            way.distance(shapely.Point(each.position))
            >= min(swimmer.radius + each.radius, swimmer.distance_to(each)) - 1e-6
            for each in others
        )

    if is_free(nearest):
        return nearest
    beside = [dry_ground(level, (nearest[0] - side * ahead_y, nearest[1] + side * ahead_x)) for side in _SIDESTEPS]
    return min(filter(is_free, beside), key=swimmer.distance_to, default=nearest)


def sea_cost(pirate: bt.Entity) -> float:
    """How many metres it would walk to save one of swimming. A ghost minds only the time."""
    if "ghost" in pirate.tags:
        return 1 / SWIMMING_PACE
    fitness = pirate.board["health"] / pirate.board["max_health"]
    return SEA_COST if fitness >= HEALTHY else 2 * SEA_COST if fitness >= WEAK else math.inf


def weigh_swimming(node: bt.Node) -> None:
    """One who is in the water keeps its mind, or it would turn back halfway as its health ran down."""
    pirate, world = node.agent, node.world
    if not node.board["in_water"] and world.walker_of(pirate).costs.get(SEA) != (cost := sea_cost(pirate)):
        world.set_walker(pirate, costs={SEA: cost})
