"""What has changed in a world since the last frame. This runs inside the game's step, so it looks before it works."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ...eqs import Explainable
from ...eqs.space.checked import CheckedNavigator
from ..core.board import SharedBoard
from ..core.bodies import HEADING, STANCE, Z
from ..core.entity import Entity
from ..systems.crowd.columns import END, NEXT
from ..trees.shims.clients import UUID
from ..world import Agent, World, engine_of
from .awareness import describe_awareness
from .boards import BoardWatch
from .decisions import describe_decision
from .file import Frame
from .levels import LevelWatch, has_passages
from .maps import MapWatch

# Comparing cannot tell that one of your own objects has changed inside, so those are read again every so many frames.
_RECHECK = 10


class _EntityWatch(BoardWatch):
    __slots__ = (
        "agent",
        "decided",
        "entity",
        "facts",
        "id",
        "is_kept",
        "nodes",
        "results",
        "senses",
        "statuses",
        "tags",
    )

    def __init__(self, entity: Entity, keeps_decisions: bool) -> None:
        super().__init__(entity.board)
        self.entity, self.id = entity, entity.id
        self.agent = entity if isinstance(entity, Agent) else None
        self.tags = self.senses = None
        self.facts: dict[str, Any] = {}
        self.nodes: list[Any] = []
        self.statuses: list[Any] = []
        self.is_kept = keeps_decisions
        self.results: dict[str, Any] = {}
        self.decided: dict[str, Any] = {}

    def forget(self) -> None:
        """So that the next frame says everything again, but for decisions, which are stored only once."""
        self.seen, self._texts, self.statuses = {}, {}, []

    def introduce(self) -> dict[str, Any]:
        entity, agent = self.entity, self.agent
        self.tags, self.statuses = entity.tags, []
        facts = {"name": str(entity.name), "team": entity.team and str(entity.team), "radius": entity.radius}
        facts["tags"] = sorted(map(str, entity.tags))
        if agent:
            senses = self.senses = agent.senses
            outline = list(_walk(agent.root, 0))
            self.nodes = [node for node, _ in outline]
            facts["sight"], facts["fov"] = min(float(senses.sight), 1e30), float(senses.fov)
            if senses.near or senses.peripheral:
                facts["near"], facts["peripheral"] = float(senses.near), float(senses.peripheral)
            if senses.detection is not None:
                facts["stages"] = [name for name, _ in senses.stages]
            facts["tree"] = [(depth, _label(node), type(node).__name__.lstrip("_")) for node, depth in outline]
        self.facts = facts
        return facts


class FrameMaker:
    def __init__(self, world: World, decisions_of: Iterable[Entity] | Entity | None) -> None:
        self._world, self._engine, self._level = world, engine_of(world), LevelWatch(world.level)
        self.header, self._maps = self._level.header, MapWatch(world)
        self._count, self._buffer = 0, np.empty(0, "<f4")
        self._watches: list[_EntityWatch] = []
        self._wary: list[Agent] = []
        """Those whose awareness builds."""
        self.keep_decisions_of(decisions_of)
        self._forget()

    def keep_decisions_of(self, agents: Iterable[Entity] | Entity | None) -> None:
        chosen = [agents] if isinstance(agents, Entity) else agents
        self._thinkers = None if chosen is None else {each.id for each in chosen}
        for watch in self._watches:
            watch.is_kept = self._thinkers is None or watch.id in self._thinkers

    def _forget(self) -> None:
        self._ids: list[int] | None = None
        for watch in self._watches:
            watch.forget()
        self._shared: dict[str, BoardWatch] = {}
        self._routes: Any = None
        self._level.forget()
        self._maps.forget()
        self._space: Any = None
        self._heights: tuple[float, ...] = ()
        self._has_stages = False
        self._were_crossing: list[int] = []
        self._stance_column = b""
        self._stances: dict[int, float] = {}

    def frame(self, in_full: bool, repeats_decisions: bool = False) -> Frame:
        """Its numbers last until the next call."""
        world, roster = self._world, self._engine.roster
        if in_full:
            self._forget()
        self._count += 1
        facts: dict[str, Any] = {"time": world.time}
        if roster.bodies.ids != self._ids:
            facts["ids"] = self._take_roll()
        if roster.space is not self._space:
            facts |= self._space_changes()
        facts |= self._maps.changes()
        rows = roster.bodies.rows
        numbers = [rows[:, : HEADING + 1].ravel()]
        if self._heights:
            numbers.append(rows[:, Z])
        if (column := rows[:, STANCE].tobytes()) != self._stance_column or "ids" in facts:
            self._stance_column = column
            facts |= self._stance_changes(rows[:, STANCE])
        facts["paths"] = self._paths(rows, numbers)
        facts["cast"], facts["statuses"], facts["boards"], facts["decisions"] = self._minds(numbers, repeats_decisions)
        if facts["cast"] or "ids" in facts:
            self._wary = [watch.agent for watch in self._watches if watch.agent and "stages" in watch.facts]
        if self._wary and (awareness := describe_awareness(self._wary)):
            facts["awareness"] = awareness
        if in_full:
            facts["cast"] = {watch.id: watch.facts for watch in self._watches}
        shared = [("world", world.board), *((f"team {k}", v) for k, v in roster.teams.items())]
        for name, board in shared + self._squads(facts):
            watch = self._shared.get(name) or self._shared.setdefault(name, BoardWatch(board))
            if changed := watch.changes(self._count % _RECHECK == 0):
                facts["boards"][name] = changed
        # The buffer is reused, since fresh memory of this size costs more to touch than to fill.
        if (count := sum(map(len, numbers))) > len(self._buffer):
            self._buffer = np.empty(2 * count, "<f4")
        # A number that is too large for 32 bits shows as infinite.
        with np.errstate(over="ignore"):
            return Frame(facts, np.concatenate(numbers, out=self._buffer[:count]).view(np.uint8).data)

    def _squads(self, facts: dict[str, Any]) -> list[tuple[str, Any]]:
        """Their boards. Who is in each goes into `facts`."""
        boards = []
        for name, system in self._engine.systems.items():
            if isinstance(getattr(system, "board", None), SharedBoard):
                squad: Any = system
                facts.setdefault("squads", []).append((name, [member.id for member in squad.members]))
                boards.append((f"squad {name}", squad.board))
        return boards

    def _take_roll(self) -> list[int]:
        roster = self._engine.roster
        self._ids, self._routes = list(roster.bodies.ids), None
        known, thinkers = {watch.id: watch for watch in self._watches}, self._thinkers
        self._watches = [
            known.get(id) or _EntityWatch(roster.entities[id], thinkers is None or id in thinkers) for id in self._ids
        ]
        return self._ids

    def _space_changes(self) -> dict[str, Any]:
        self._space = self._engine.roster.space
        level, navigator = self._space.level, self._space.navigator
        changes = self._level.changes(level)
        if (heights := tuple(map(float, navigator.floors)) if navigator else ()) != self._heights:
            self._heights, self._routes, changes["heights"] = heights, None, heights
        # A game's own navigator may have links that no level shows.
        self._has_stages = bool(heights) or has_passages(level) or isinstance(navigator, CheckedNavigator)
        return changes

    def _stance_changes(self, column: Any) -> dict[str, Any]:
        before = self._stances
        self._stances = {self._watches[row].id: column.item(row) for row in column.nonzero()[0].tolist()}
        return {} if self._stances == before else {"stances": self._stances}

    def _paths(self, rows: Any, numbers: list[Any]) -> list[int]:
        """An id and a count of waypoints, in turn, for each entity whose path has changed."""
        spans, before = rows[:, NEXT : END + 1].astype(np.intp), self._routes
        self._routes, points, paths = spans, self._engine.movement.routes.rows[:, :2], []
        changed = range(len(spans)) if before is None else dict.fromkeys((spans != before).nonzero()[0].tolist())
        if self._has_stages:
            return self._whole_paths(changed, numbers)
        for row in changed:
            first, end = spans[row].tolist()
            paths += self._watches[row].id, end - first
            if end > first:
                numbers.append(points[first:end].ravel())
        return paths

    def _whole_paths(self, changed: Iterable[int], numbers: list[Any]) -> list[int]:
        """The routes end at the next link or door, and one who is at such a place has none that could change."""
        movement, entities, paths = self._engine.movement, self._engine.roster.entities, []
        crossing = list(movement.crossings.of)
        ids = dict.fromkeys([*(self._watches[row].id for row in changed), *crossing, *self._were_crossing])
        self._were_crossing = crossing
        for id in filter(entities.__contains__, ids):
            order = movement.order_of(entities[id])
            waypoints = order.waypoints if order else []
            paths += id, len(waypoints)
            numbers.append(np.ravel(waypoints))
        return paths

    def _minds(self, numbers: list[Any], repeats: bool) -> tuple[Any, Any, Any, Any]:
        cast, statuses, boards, decisions, count = {}, {}, {}, [], self._count
        trees, perceptions = self._engine.thinking.trees, self._engine.sensing.perceptions
        for watch in self._watches:
            agent, id = watch.agent, watch.id
            if changed := watch.changes((count + id) % _RECHECK == 0):
                boards[id] = changed
            if watch.entity.tags is not watch.tags:
                cast[id] = watch.introduce()
            if agent is None:
                continue
            has_new_tree = agent.root is not watch.nodes[0] or (trees[id].edited and _was_edited(agent, watch))
            if has_new_tree or perceptions[id].senses is not watch.senses:
                cast[id] = watch.introduce()
            if (now := [node.status for node in watch.nodes]) != watch.statuses:
                watch.statuses, statuses[id] = now, "".join([each._value_[0] for each in now])
            if not watch.is_kept:
                continue
            if repeats:
                for key, choice in (*watch.results.items(), *watch.decided.items()):
                    decisions += [each | {"again": True} for each in describe_decision(id, key, choice, numbers)]
            if agent.results != watch.results:
                decisions += _news(id, agent.results, watch.results, numbers)
            if agent.decisions:
                decisions += _news(id, agent.decisions, watch.decided, numbers)
        return cast, statuses, boards, decisions


def frame_of_decision(choice: Explainable) -> Frame:
    numbers: list[Any] = [[]]
    facts = {"decisions": describe_decision(-1, "", choice, numbers)}
    return Frame(facts, np.concatenate(numbers).astype("<f4").tobytes())


def _news(id: int, choices: dict[str, Any], known: dict[str, Any], numbers: list[Any]) -> list[Any]:
    news = []
    for key, choice in choices.items():
        if known.get(key) is not choice:
            known[key] = choice
            news += describe_decision(id, key, choice, numbers)
    return news


def _was_edited(agent: Agent, watch: _EntityWatch) -> bool:
    return watch.nodes != [node for node, _ in _walk(agent.root, 0)]


def _walk(node: Any, depth: int) -> Iterator[tuple[Any, int]]:
    yield node, depth
    for child in node.children:
        yield from _walk(child, depth + 1)


def _label(node: Any) -> str:
    return UUID.sub("", node.name) if len(node.name) > 30 else node.name
