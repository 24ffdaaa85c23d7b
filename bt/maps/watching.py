"""Who watches for a belief, and which cells each has in view."""

import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from ...common.checks import Point
from ...common.errors import OutwitError
from ..world import Agent, World, engine_of
from .graph import Graph

Watchers: TypeAlias = str | list[Agent]
"""A team's name, or agents."""


def checked_watchers(given: Any, world: World) -> Watchers:
    if isinstance(given, str):
        return given
    agents = given if type(given) is list else list(given) if isinstance(given, Iterable) else [given]
    present(agents, world)
    return agents


def present(watchers: Watchers, world: World) -> list[Agent]:
    if isinstance(watchers, str):
        return [each for each in world.agents if each.team == watchers]
    for each in watchers:
        if not (isinstance(each, Agent) and each.world is world):
            raise OutwitError(f"The watchers of a belief are a team's name, or agents of its world, not {each!r:.80}.")
    return [each for each in watchers if each.alive]


def cone_of(agent: Agent) -> tuple[float, float]:
    """How far it sees, and the full width of its cone."""
    return agent.senses.sight, agent.senses.fov


def cells_in_view(graph: Graph, agent: Agent, height: float | None) -> Any:
    """Those in which it would see someone of this height."""
    eye, heading, (reach, width) = agent.position, agent.heading, cone_of(agent)
    grid = graph.grid
    farthest = math.dist(eye[:2], (grid.x0, grid.y0)) + (grid.rows + grid.columns) * grid.cell
    cells = grid.near(_bounds_of_cone(eye, heading, min(reach, farthest), width), grid.floor_of(eye))
    points = graph.points.take(cells, 0)
    dx, dy = points[:, 0] - eye[0], points[:, 1] - eye[1]
    distances = np.sqrt(dx * dx + dy * dy)
    inside = (distances <= reach * (1 + 1e-9)) & graph.is_open[cells]
    if width < math.tau:
        ahead = dx * math.cos(heading) + dy * math.sin(heading) >= distances * (math.cos(width / 2) - 1e-9)
        # Or a searcher could stand on the likeliest place for good, with its back to it.
        inside &= ahead | (distances <= 0.75 * graph.grid.cell)
    cells, sight = cells[inside], engine_of(agent.world).roster.space.sight
    if sight is None or not len(cells):
        return cells
    if heights := [each for each in (agent.world.stance_of(agent), height) if each is not None]:
        sight = sight.at_height(min(heights))
    return cells[sight.clear_from(eye, points.compress(inside, 0))]


def _bounds_of_cone(eye: Point, heading: float, reach: float, width: float) -> tuple[float, float, float, float]:
    """Its extremes are the eye, the ends of its two edges, and where its rim crosses an axis."""
    axes = [k * math.pi / 2 for k in range(4) if abs(math.remainder(k * math.pi / 2 - heading, math.tau)) <= width / 2]
    angles = [heading - width / 2, heading + width / 2, *axes]
    xs = [eye[0], *(eye[0] + reach * math.cos(each) for each in angles)]
    ys = [eye[1], *(eye[1] + reach * math.sin(each) for each in angles)]
    return min(xs), min(ys), max(xs), max(ys)
