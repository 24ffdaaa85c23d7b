"""What has changed in a world since the last frame. This runs inside the game's step, so it looks before it works."""

import contextlib
import gc
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ...eqs.space.checked import CheckedNavigator
from ..core.board import SharedBoard
from ..core.bodies import HEADING, STANCE, Z
from ..core.entity import Entity
from ..systems.crowd.columns import END, NEXT
from ..world import World, engine_of
from .awareness import describe_awareness
from .boards import BoardWatch
from .cast import CastWatch
from .choices import ChoiceWatch
from .file import Frame
from .levels import Bands, LevelWatch, bands_of, has_passages
from .maps import MapWatch


@contextlib.contextmanager
def without_collections() -> Iterator[None]:
    """Make a frame and let go of it in here. Its many small objects would set off a collection that finds nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class FrameMaker:
    def __init__(self, world: World, decisions_of: Iterable[Entity] | Entity | None) -> None:
        self._world, self._engine, self._level = world, engine_of(world), LevelWatch(world.level)
        self.header, self._maps = self._level.header, MapWatch(world)
        self._cast, self.choices = CastWatch(world), ChoiceWatch(decisions_of)
        self._boards, self._count = BoardWatch(), 0
        self._forget()

    def _forget(self) -> None:
        self._ids: Any = None
        self._cast.forget()
        self._boards.forget()
        self._routes: Any = None
        self._level.forget()
        self._maps.forget()
        self._space: Any = None
        self._heights: tuple[float, ...] = ()
        self._bands: Bands = ()
        self._has_stages = False
        self._were_crossing: list[int] = []
        self._stance_column = b""
        self._stances: dict[str, float] = {}

    def frame(self, in_full: bool, repeats_decisions: bool = False) -> Frame:
        world, roster = self._world, self._engine.roster
        if in_full:
            self._forget()
        self._count += 1
        facts: dict[str, Any] = {"time": world.time}
        if roster.bodies.ids != self._ids:
            self._routes, facts["ids"] = None, list(roster.bodies.ids)
            self._ids = facts["ids"]
            self._cast.take_roll(self._ids)
        if roster.space is not self._space:
            facts |= self._space_changes()
        facts |= self._maps.changes(self._bands)
        rows = roster.bodies.rows
        numbers = [rows[:, : HEADING + 1].ravel()]
        if self._heights:
            numbers.append(rows[:, Z])
        if (column := rows[:, STANCE].tobytes()) != self._stance_column or "ids" in facts:
            self._stance_column = column
            facts |= self._stance_changes(rows[:, STANCE])
        facts["paths"] = self._paths(rows, numbers)
        facts |= self._cast.changes()
        facts["decisions"] = self.choices.news(self._cast.agents, world.time, self._count, repeats_decisions)
        if self._cast.wary and (awareness := describe_awareness(self._cast.wary)):
            facts["awareness"] = awareness
        shared = {
            "world": world.board,
            **{f"team {k}": v for k, v in roster.teams.items()},
            **dict(self._squads(facts)),
        }
        names, boards = [*self._cast.names, *shared], [*self._cast.boards, *shared.values()]
        facts["boards"] = self._boards.changes(names, boards, self._count)
        # A number that is too large for 32 bits shows as infinite.
        with np.errstate(over="ignore"):
            return Frame(facts, np.concatenate(numbers, dtype="<f4").tobytes() + self.choices.packer.take())

    def _squads(self, facts: dict[str, Any]) -> list[tuple[str, Any]]:
        """Their boards. Who is in each goes into `facts`."""
        boards = []
        for name, system in self._engine.systems.items():
            if isinstance(getattr(system, "board", None), SharedBoard):
                squad: Any = system
                facts.setdefault("squads", []).append((name, [member.id for member in squad.members]))
                boards.append((f"squad {name}", squad.board))
        return boards

    def _space_changes(self) -> dict[str, Any]:
        self._space = self._engine.roster.space
        level, navigator = self._space.level, self._space.navigator
        changes = self._level.changes(level)
        heights, self._bands = tuple(map(float, navigator.floors)) if navigator else (), ()
        if self._space.headroom:
            self._bands = bands_of(level)
            # A game's own surface with no level is shown whole.
            heights = tuple((low + high) / 2 for low, high in self._bands) or (0.0,)
            changes |= {"up": self._space.up, "bands": self._bands or None}
        if heights != self._heights:
            self._heights, self._routes, changes["heights"] = heights, None, heights
        # A game's own navigator may have links that no level shows.
        self._has_stages = bool(heights) or has_passages(level) or isinstance(navigator, CheckedNavigator)
        return changes

    def _stance_changes(self, column: Any) -> dict[str, Any]:
        before = self._stances
        self._stances = {str(self._ids[row]): column.item(row) for row in column.nonzero()[0].tolist()}
        return {} if self._stances == before else {"stances": self._stances}

    def _paths(self, rows: Any, numbers: list[Any]) -> list[int]:
        """An id and a count of waypoints, in turn, for each entity whose path has changed."""
        spans, before = rows[:, NEXT : END + 1].astype(np.intp), self._routes
        self._routes, points, paths = spans, self._engine.movement.routes.rows[:, :2], []
        rerouted = range(len(spans)) if before is None else (spans != before).nonzero()[0].tolist()
        changed = list(dict.fromkeys(rerouted))
        if self._has_stages:
            return self._whole_paths(changed, numbers)
        if not changed:
            return paths
        waypoints: list[int] = []
        for row, (first, end) in zip(changed, spans[changed].tolist(), strict=True):
            paths += self._ids[row], end - first
            waypoints += range(first, end)
        numbers.append(points[waypoints].ravel())
        return paths

    def _whole_paths(self, changed: Iterable[int], numbers: list[Any]) -> list[int]:
        """The routes end at the next link or door, and one who is at such a place has none that could change."""
        movement, entities, paths = self._engine.movement, self._engine.roster.entities, []
        crossing = list(movement.crossings.of)
        ids = dict.fromkeys([*(self._ids[row] for row in changed), *crossing, *self._were_crossing])
        self._were_crossing = crossing
        for id in filter(entities.__contains__, ids):
            order = movement.order_of(entities[id])
            waypoints = order.waypoints if order else []
            paths += id, len(waypoints)
            numbers.append(np.ravel(waypoints))
        return paths
