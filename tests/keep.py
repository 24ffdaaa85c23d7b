"""A level of two floors with one of everything, and a game that moves the bodies itself."""

import math

import numpy as np
from shapely import box

from outwit import bt, eqs


def keep(unit=1.0, door_seconds=0.5):
    """Below, a hall with a door, then a room with a ladder and a locked vault. Above, a loft with a drop."""

    def at(*numbers):
        return tuple(unit * each for each in numbers)

    walls = [(14, 0, 15, 9), (14, 11, 15, 20), (30, 0, 31, 9), (30, 11, 31, 20)]
    below = eqs.Level(at(0, 0, 40, 20), [box(*at(*each)) for each in walls])
    below = below.with_door("hall", box(*at(14.3, 9, 14.7, 11)), seconds=door_seconds)
    below = below.with_door("vault", box(*at(30.3, 9, 30.7, 11)), key="brass")
    below = below.with_area("mud", box(*at(18, 11, 21, 20)), cost=2, speed=0.5)
    level = eqs.Level.stack({0: below, 4 * unit: eqs.Level(at(0, 0, 40, 20), [box(*at(18, 4, 19, 20))])})
    level = level.with_link("up", at(25, 20, 0), at(25, 20, 4), kind="ladder", seconds=1)
    return level.with_link("drop", at(2, 2, 4), at(2, 3, 0), cost=unit, both_ways=False)


def go(world, start, goal, tree=None, **options):
    """An agent that stands still once its move has ended, and notes how under "outcome"."""

    def note(outcome):
        return bt.Do(lambda node: node.board.update(outcome=outcome))

    def once():
        trip = bt.Sequence("trip", True, [tree() if tree else bt.MoveTo("goal"), note("arrived")])
        return bt.Sequence("once", True, [bt.Selector("either", True, [trip, note("failed")]), bt.Wait(1e9)])

    return world.spawn(once, start, **{"speed": 4, "radius": 0.4, "board": {"goal": goal, "outcome": None}} | options)


def step(world, dt, hosted=()):
    """The host keeps its bodies out of walls, but not out of each other."""
    world.step(dt)
    for agent in hosted:
        (x, y, *height), (vx, vy) = agent.position, agent.desired_velocity
        if vx or vy:
            agent.position = world.level.nearest_open((x + vx * dt, y + vy * dt, *height), agent.radius)


def play(world, dt=0.1, hosted=(), until=None, seconds=120):
    """Step until all have ended their trips. Returns (steps, agents, axes) places, NaN for one on a link."""
    trails = []
    for _ in range(math.ceil(seconds / dt)):
        if until() if until else all(agent.board["outcome"] for agent in world.agents):
            return np.array(trails)
        step(world, dt, hosted)
        places = world.positions_of(world.agents)
        places[[getattr(world.crossing_of(agent), "kind", "door") != "door" for agent in world.agents]] = math.nan
        trails.append(places)
    raise AssertionError(f"Not done after {seconds} s: {[(each.position, each.order) for each in world.agents]}")
