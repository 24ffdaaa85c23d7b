"""Who watches for a belief, and which cells each has in view."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...common.axes import upright, upright_rows
from ...common.checks import Floats, Point
from ...common.errors import OutwitError
from ..systems import looking
from ..systems.senses import Senses
from ..systems.zones import FOCUS, NEAR, OUTER, SIGHT, eye_of
from ..world import Agent, World, engine_of
from .graph import Graph

Watchers: TypeAlias = str | list[Agent]
"""A team's name, or agents."""

# A game's visibility function reads the real target, so to call it for one that is out of view would be to cheat.
_UNKNOWN_VISIBILITY = 0.5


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


class View(NamedTuple):
    cells: Any
    missed: Any
    """The chance of overlooking the target for one second: in each cell, or one for all."""


def view_of(graph: Graph, agent: Agent, height: float | None, notice: float | None) -> View:
    """The cells in which it would see someone of this height. `notice` stands in for what its senses say."""
    here, senses, grid = upright(agent.position, graph.up), agent.senses, graph.grid
    # Or a searcher could stand on the likeliest place for good, with its back to it.
    near = max(senses.near, min(0.75 * grid.cell, senses.sight))
    farthest = math.dist(here[:2], (grid.x0, grid.y0)) + (grid.rows + grid.columns) * grid.cell
    bounds = _bounds_of_zones(
        here, agent.heading, min(senses.sight, farthest), max(senses.fov, senses.peripheral), near
    )
    cells = grid.near_on_all_floors(bounds) if graph.headroom else grid.near(bounds, grid.floor_of(here))
    points, eye = graph.points.take(cells, 0), np.array(eye_of(senses, -1))
    # A cell whose middle is on the very edge of a zone is inside it, in any unit.
    eye[SIGHT], eye[NEAR] = senses.sight * (1 + 1e-9), near * (1 + 1e-9)
    eye[FOCUS] -= 1e-9
    eye[OUTER] -= 1e-9
    strengths = looking.strengths_at(eye, here, agent.heading, points)
    if graph.headroom:
        strengths[np.linalg.norm(points - here, axis=1) > max(eye[SIGHT], eye[NEAR])] = 0
    (rows,) = ((strengths > 0) & graph.is_open[cells]).nonzero()
    if len(rows) and (sight := engine_of(agent.world).roster.space.sight) is not None:
        if heights := [each for each in (agent.world.stance_of(agent), height) if each is not None]:
            sight = sight.at_height(min(heights))
        rows = rows[sight.clear_from(agent.position, upright_rows(points.take(rows, 0), graph.up))]
    if notice is not None:
        return View(cells[rows], 1 - notice)
    if senses.detection is not None:
        return View(cells[rows], _missed_in(_time_to_glimpse(senses, strengths[rows])))
    missed = _missed_in(senses.longest_reaction)
    if senses.visibility is not None:
        # Any visibility is taken to be as likely as another, and it scales the range.
        distances = np.hypot(*(points[rows, :2] - here[:2]).T)
        missed = np.maximum(missed, np.where(distances <= eye[NEAR], 0, distances / max(eye[SIGHT], eye[NEAR])))
    return View(cells[rows], missed)


def _time_to_glimpse(senses: Senses, strengths: Floats) -> Floats:
    """From the second stage on, a watcher knows where the target is. At the highest it must also react."""
    rates = strengths if senses.visibility is None else _UNKNOWN_VISIBILITY * strengths
    return senses.stages[1][1] * senses.detection / rates + (senses.longest_reaction if len(senses.stages) == 2 else 0)


def _missed_in(mean_seconds: Any) -> Any:
    return np.exp(-1 / np.maximum(mean_seconds, 1e-9))


def _bounds_of_zones(eye: Point, heading: float, reach: float, width: float, near: float) -> tuple[float, ...]:
    """The extremes are those of the near zone, the ends of the cone's two edges, and where its rim crosses an axis."""
    axes = [k * math.pi / 2 for k in range(4) if abs(math.remainder(k * math.pi / 2 - heading, math.tau)) <= width / 2]
    angles = [heading - width / 2, heading + width / 2, *axes]
    xs = [eye[0] - near, eye[0] + near, *(eye[0] + reach * math.cos(each) for each in angles)]
    ys = [eye[1] - near, eye[1] + near, *(eye[1] + reach * math.sin(each) for each in angles)]
    return min(xs), min(ys), max(xs), max(ys)
