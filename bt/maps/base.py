"""What beliefs and influence maps share: a grid that follows the level, a rhythm, and a place in the world."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ...common.axes import upright
from ...common.checks import Point, positive
from ...common.errors import OutwitError
from ...eqs import HeatMap, Level, Walker
from ...eqs.level import Space
from ..core.clock import next_beat
from ..core.scope import KnownByName
from ..state.records import SYSTEMS
from ..world import World, engine_of
from .graph import Graph
from .grid import Grid
from .surveying import Ground, survey

# While others wait for the budget, a map is put off for at most this many seconds.
_PATIENCE = 0.5


class Footprint:
    """The cells of one map, as its world's level is now."""

    def __init__(self, cell: float, bounds: Sequence[float] | None, walker: Walker, what: str) -> None:
        self._cell, self._walker, self._what = positive(cell, "cell"), walker, what
        self._bounds = None if bounds is None else Level(bounds).bounds
        self._known: tuple[Space, Ground] | None = None

    def ground(self, space: Space) -> Ground:
        if self._known is None or self._known[0] is not space:
            bounds = self._bounds or (space.level and space.level.bounds)
            if not bounds:
                raise OutwitError(f"{self._what} has no level to take its size from. Give it bounds=(x0, y0, x1, y1).")
            heights = tuple(map(float, space.navigator.floors)) if space.navigator else ()
            self._known = space, survey(Grid.over(bounds, self._cell, heights, self._what), space, self._walker)
        return self._known[1]

    def carry_over(self, space: Space) -> None:
        """A fork's space is another object with the same answers."""
        self._known = self._known and (space, self._known[1])

    def get_state(self) -> dict[str, Any]:
        return {"cell": self._cell, "bounds": self._bounds, "walker": self._walker}


class Map(KnownByName):
    """A system that is also a key of its world's board."""

    def __init__(self, world: World, name: str) -> None:
        if not (isinstance(world, World) and isinstance(name, str)):
            raise OutwitError(
                f"bt.{type(self).__name__} takes the world first, and its name must be text. "
                f"It was given {world!r:.80} and {name!r:.80}."
            )
        self.name, self._world = name, world
        self._grid: Grid | None = None
        self._snapshot: tuple[Ground, HeatMap] | None = None

    def _lay_out(
        self,
        cell: float,
        bounds: Sequence[float] | None,
        rate: float,
        costs: Mapping[str, float] | None,
        keys: Iterable[str],
    ) -> None:
        world = self._world
        self._period, self._due = 1 / positive(rate, "rate"), world.time
        walker = engine_of(world).roster.space.walker(0.0, costs, keys)
        self._footprint = Footprint(cell, bounds, walker, repr(self))

    def _enter(self) -> None:
        """Last of all, so that bad input leaves the world as it was."""
        self._ground()
        self._world.add_system(self, before="think")
        self._world.board[self.name] = self

    def snapshot(self) -> HeatMap:
        """The whole map as it is now, which later steps leave as it is."""
        ground = self._ground()
        if self._snapshot is None or self._snapshot[0] is not ground:
            self._snapshot = ground, self._draw(ground)
        return self._snapshot[1]

    def step(self, world: World, dt: float) -> None:
        if world is not self._world:
            raise OutwitError(f"{self!r} is of another world. Remove it from this one, and make a new one here.")
        if not world.has_reached(self._due):
            return
        ground = self._ground()
        queue, work = engine_of(world).queue, self._work(ground)
        if world.has_reached(self._due + _PATIENCE):
            queue.charge(work)
        elif not queue.spend(work):
            return
        self._due, self._snapshot = next_beat(self._due, self._period, world.time), None
        self._update(ground)

    def get_state(self) -> dict[str, Any]:
        grid = tuple(self._ground().graph.grid)
        return {**self._footprint.get_state(), "grid": grid, "period": self._period, "due": self._due}

    def set_state(self, state: dict[str, Any]) -> None:
        self._grid, self._period, self._due = (
            Grid(*state["grid"]),
            positive(state["period"], "Its period"),
            state["due"],
        )
        if hasattr(self, "_footprint"):
            self._footprint.carry_over(engine_of(self._world).roster.space)
        else:
            self._footprint = Footprint(state["cell"], state["bounds"], state["walker"], repr(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name!r}>"

    def _ground(self) -> Ground:
        ground = self._footprint.ground(engine_of(self._world).roster.space)
        if ground.graph.grid != self._grid:
            self._grid = ground.graph.grid
            self._start_afresh(ground)
        return ground

    def _position(self, value: Any) -> Point:
        """Upright."""
        roster = engine_of(self._world).roster
        return upright(roster.position(value), roster.space.up)

    def _start_afresh(self, ground: Ground) -> None:
        """At first, and on a level of other bounds or floors."""
        raise NotImplementedError

    def _work(self, ground: Ground) -> float:
        """What the next update takes out of the query budget."""
        raise NotImplementedError

    def _update(self, ground: Ground) -> None:
        raise NotImplementedError

    def _draw(self, ground: Ground) -> HeatMap:
        raise NotImplementedError


M = TypeVar("M", bound=Map)


def made_by_loads(kind: type[M]) -> type[M]:
    """All its settings are in its state, so a game need not pass a new one to `World.load`."""
    SYSTEMS[kind] = functools.partial(_blank, kind)
    return kind


def _blank(kind: type[Map], world: World, name: str) -> Map:
    blank = kind.__new__(kind)
    Map.__init__(blank, world, name)
    return blank


def heat_map(graph: Graph, values: Any, peak: float, *arrays: Any, interval: float = 0.0) -> HeatMap:
    """It takes the arrays over, and locks them."""
    grid = graph.grid
    values = values.reshape(grid.shape).copy()
    for each in (values, *arrays):
        each.flags.writeable = False
    heat = HeatMap((grid.x0, grid.y0), grid.cell, grid.heights, values, float(peak), *arrays, interval=interval)
    if not graph.headroom:
        return heat
    surface = np.where(graph.is_open, graph.points[:, 2], np.nan).reshape(grid.shape)
    surface.flags.writeable = False
    return replace(heat, heights=(), surface=surface, up=graph.up, headroom=graph.headroom)
