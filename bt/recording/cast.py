"""What has changed in the entities: who they are, and the statuses of their nodes.

With hundreds of agents the time goes in reaching them all. So each fact is read from everyone in one call, and only
those who differ get a closer look.
"""

import itertools
from collections.abc import Iterable, Iterator
from operator import attrgetter, is_not
from typing import Any

from ..core.entity import Entity
from ..trees.shims.clients import UUID
from ..world import Agent, World, engine_of

_tags_of, _root_of, _senses_of, _is_edited = map(attrgetter, ("_tags", "root", "senses", "edited"))


class _Member:
    __slots__ = ("entity", "facts", "id", "key", "nodes", "traits")

    def __init__(self, entity: Entity) -> None:
        self.entity, self.id, self.key = entity, entity.id, str(entity.id)
        self.introduce()

    def introduce(self) -> None:
        entity = self.entity
        self.nodes: list[Any] = []
        self.traits = _traits_of(entity)
        facts = self.facts = {"name": str(entity.name), "team": entity.team and str(entity.team)}
        facts |= {"radius": entity.radius, "tags": sorted(map(str, entity.tags))}
        if isinstance(entity, Agent):
            senses, outline = entity.senses, list(_walk(entity.root, 0))
            self.nodes = [node for node, _ in outline]
            facts["sight"], facts["fov"] = min(float(senses.sight), 1e30), float(senses.fov)
            if senses.near or senses.peripheral:
                facts["near"], facts["peripheral"] = float(senses.near), float(senses.peripheral)
            if senses.detection is not None:
                facts["stages"] = [name for name, _ in senses.stages]
            facts["tree"] = [(depth, _label(node), type(node).__name__.lstrip("_")) for node, depth in outline]


class CastWatch:
    def __init__(self, world: World) -> None:
        self._engine = engine_of(world)
        self._members: list[_Member] = []
        self._news: list[_Member] = []
        """Those whom the next frame introduces."""
        self._statuses: list[Any] = []
        self._minds: list[_Member] = []
        self._spans: list[slice] = []
        self._line_up()

    def forget(self) -> None:
        """So that the next frame says everything again."""
        self._news, self._statuses = list(self._members), [None] * len(self._nodes)

    def take_roll(self, ids: list[int]) -> None:
        known, entities = {member.id: member for member in self._members}, self._engine.roster.entities
        if list(known) != ids:
            self._members = [known.get(id) or _Member(entities[id]) for id in ids]
            self._news += [member for member in self._members if member.id not in known]
            self._line_up()

    def changes(self) -> dict[str, Any]:
        if changed := self._changed_members():
            for member in changed:
                member.introduce()
            self._line_up(changed)
        cast = {member.key: member.facts for member in (*self._news, *changed) if member.entity.alive}
        before, self._news = self._statuses, []
        now = self._statuses = [node.status for node in self._nodes]
        rows = dict.fromkeys(itertools.compress(self._rows, map(is_not, now, before)))
        statuses = {self._keys[row]: "".join([each._value_[0] for each in now[self._spans[row]]]) for row in rows}
        return {"cast": cast, "statuses": statuses}

    def _line_up(self, changed: Iterable[_Member] = ()) -> None:
        members, engine = self._members, self._engine
        told = {member: self._statuses[span] for member, span in zip(self._minds, self._spans, strict=True)}
        for member in changed:
            told.pop(member, None)
        self._minds = minds = [member for member in members if member.nodes]
        self._statuses = [each for member in minds for each in told.get(member) or [None] * len(member.nodes)]
        self.names, self.boards = [member.key for member in members], [member.entity.board for member in members]
        self._entities = [member.entity for member in members]
        self.agents: list[Any] = [member.entity for member in minds]
        self.wary: list[Any] = [member.entity for member in minds if "stages" in member.facts]
        """Those whose awareness builds."""
        self._perceptions = [engine.sensing.perceptions[member.id] for member in minds]
        self._trees = [engine.thinking.trees[member.id] for member in minds]
        self._nodes = [node for member in minds for node in member.nodes]
        self._rows = [row for row, member in enumerate(minds) for _ in member.nodes]
        self._keys = [member.key for member in minds]
        ends = itertools.accumulate((len(member.nodes) for member in minds), initial=0)
        self._spans = list(itertools.starmap(slice, itertools.pairwise(ends)))
        self._tags = [member.traits[0] for member in members]
        self._roots, self._senses = [member.traits[1] for member in minds], [member.traits[2] for member in minds]

    def _changed_members(self) -> list[_Member]:
        edited = itertools.compress(self._minds, map(_is_edited, self._trees))
        changed = [member for member in edited if member.nodes != [node for node, _ in _walk(member.nodes[0], 0)]]
        if (
            list(map(_tags_of, self._entities)) != self._tags
            or list(map(_root_of, self.agents)) != self._roots
            or list(map(_senses_of, self._perceptions)) != self._senses
        ):
            changed += [member for member in self._members if _traits_of(member.entity) != member.traits]
        return changed


def _traits_of(entity: Entity) -> tuple[Any, ...]:
    return (entity.tags, entity.root, entity.senses) if isinstance(entity, Agent) else (entity.tags,)


def _walk(node: Any, depth: int) -> Iterator[tuple[Any, int]]:
    yield node, depth
    for child in node.children:
        yield from _walk(child, depth + 1)


def _label(node: Any) -> str:
    return UUID.sub("", node.name) if len(node.name) > 30 else node.name
