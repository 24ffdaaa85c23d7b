"""A belief as a heat map, with the places and routes that queries work on."""

import functools
import math
from typing import Any

import numpy as np

from ...common.axes import upright_rows
from ...common.checks import Point
from ...eqs import HeatMap, Walker
from ...eqs.level import Space
from ..systems import looking
from ..systems.zones import EYE_WIDTH
from .base import heat_map
from .course import Manner
from .goals import Goals
from .grid import Grid
from .guesses import evenly
from .surveying import survey
from .tracking import Tracker

_PLACES, _ROUTES, _MOMENTS = 512, 64, 40
# Guesses are blurred this often for each cell that one has to itself, so that a thin belief has no holes by chance.
_BLUR = 10


def picture(tracker: Tracker, foresight: float) -> HeatMap:
    """It changes nothing, so a game goes the same whether or not it is drawn or recorded."""
    guesses, course, graph = tracker.guesses, tracker.course, tracker.ground.graph
    chances, counting = guesses.chances(), guesses.cells[guesses.weights > 0]
    if passes := round(_BLUR * np.count_nonzero(np.bincount(counting)) / len(guesses.weights)):
        # Nothing is blurred into view, nor further than the target can have come.
        sides = tracker.unseen + 2 * course.within_reach(tracker.time).astype(np.int8)
        chances = graph.spread(chances, 1 / 10, passes, sides, by_links=False)
    if np.count_nonzero(chances) > _PLACES and chances[graph.by_blocks].any():
        # Even strides along whole rows would fall into stripes.
        cells, counts = np.unique(graph.by_blocks[evenly(chances[graph.by_blocks], _PLACES, 0.5)], return_counts=True)
        shares = counts / _PLACES
    else:
        shares = chances[cells := np.flatnonzero(chances)]
    routes = guesses.foresee(course, tracker.wishes(), _ROUTES, _MOMENTS, foresight / _MOMENTS)
    arrays = upright_rows(graph.points[cells], graph.up), shares, upright_rows(graph.points[routes], graph.up)
    return heat_map(graph, chances, chances.max(), *arrays, interval=foresight / _MOMENTS)


@functools.lru_cache(maxsize=8)
def likeliest(heat: Any) -> Point:
    """By the chance round each place, since that of one cell is partly luck. A move asks on every tick."""
    around = heat.within(heat.places, 1.5 * heat.cell) + 1e-3 * heat.chances
    return tuple(heat.places[around.argmax()].tolist())


@functools.cache
def compile_kernels() -> None:
    """Run each once, so that no frame waits for the compiler."""
    ground = survey(Grid(0.0, 0.0, 1.0, 2, 2, ()), Space(), Walker())
    tracker = Tracker(ground, Manner(1.0, 1.0, math.inf), Goals(), 1, np.random.default_rng(0), 0.0)
    tracker.saw((0.0, 0.0), 0.0, 1.0)
    picture(tracker, 1.0)
    looking.strengths_at(np.zeros(EYE_WIDTH), (0.0, 0.0), 0.0, ground.graph.points)
