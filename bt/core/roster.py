"""What all systems share: who is in the world, where and when they are, and the dice."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...common.checks import Floats, Point, as_position
from ...eqs import Level, Navigator, Sight, Walker
from ...eqs.level import Space
from ...eqs.space.routes import plain_walker
from .board import Board
from .bodies import NO_TEAM, RADIUS, TEAM, Bodies
from .clock import Clock
from .entity import Actor, Entity, Footing, starts_of
from .tags import TagIndex


class Roster:
    def __init__(self, rng: np.random.Generator) -> None:
        self.clock, self.rng = Clock(), rng
        self.board = Board()
        self.teams: dict[str, Board] = {}
        self.bodies, self.tags = Bodies(), TagIndex()
        self.entities: dict[int, Entity] = {}
        self.next_id = 0
        self.space = Space()
        self.own_sight: Sight | None = None
        self.own_navigator: Navigator | None = None
        """The game's own, which take the place of any level's."""
        self.walkers: dict[int, Walker] = {}
        """The costs and keys of those who have any."""
        self._actors: tuple[Any, ...] | None = ()

    @property
    def actors(self) -> tuple[Any, ...]:
        """In the order that they were spawned."""
        if self._actors is None:
            self._actors = tuple([each for each in self.entities.values() if isinstance(each, Actor)])
        return self._actors

    def team_board(self, team: str) -> Board:
        if team not in self.teams:
            self.teams[team] = Board(self.board)
        return self.teams[team]

    def parent_board(self, team: str | None) -> Board:
        return self.board if team is None else self.team_board(team)

    def space_with(self, level: Level | None) -> Space:
        return Space.of(level, self.own_sight, self.own_navigator)

    def walker_of(self, entity: Entity) -> Walker:
        radius = max(entity.radius, self.space.least_radius)
        own = self.walkers.get(entity.id)
        return plain_walker(radius) if own is None else Walker(radius, own.costs, own.keys)

    def by_walker(self, rows: Any) -> list[tuple[Walker, Any]]:
        """The walkers of some rows of the bodies, each with the places in `rows` of those that it stands for."""
        ids, own, radii = self.bodies.ids, self.walkers, self.bodies.rows[rows, RADIUS]
        if len(rows) and not own and (radii == radii[0]).all():
            return [(self.walker_of(self.entities[ids[rows[0]]]), np.arange(len(rows)))]
        groups: dict[Any, list[int]] = {}
        for place, (row, radius) in enumerate(zip(rows.tolist(), radii.tolist(), strict=True)):
            groups.setdefault((radius, own.get(ids[row])), []).append(place)
        return [(self.walker_of(self.entities[ids[rows[each[0]]]]), np.array(each)) for each in groups.values()]

    def position(self, value: Any, what: str = "A position") -> Point:
        """Of a point, or of anything that has one."""
        return as_position(getattr(value, "position", value), what, self.space.axes)

    def positions_of(self, entities: Sequence[Entity]) -> Floats:
        starts = starts_of(entities)
        if len(starts) < len(entities):  # one that has left is no longer in the table
            return np.array([entity.position for entity in entities])
        return self.bodies.positions_at(starts, self.space.axes, self.space.up)

    def enter(self, kind: type[Entity], world: Any, id: int, name: str, team: str | None, tags: frozenset[str]) -> Any:
        """Make an entity, whose id is higher than any so far."""
        board, body = self.parent_board(team), self.bodies.attach(id, self.space.axes, self.space.up)
        body.flat[body.at + TEAM] = self.team_number(team)
        entity = self.entities[id] = kind(world, id, name, team, tags, Footing(body, board, self.tags))
        self.tags.add_newest(entity, tags)
        self._actors = None
        return entity

    def team_number(self, team: str | None) -> int:
        return NO_TEAM if team is None else list(self.teams).index(team)

    def remove(self, entity: Entity) -> None:
        entity.alive = False
        if isinstance(entity, Actor):
            entity.enabled, self._actors = False, None
        del self.entities[entity.id]
        self.walkers.pop(entity.id, None)
        self.bodies.detach(entity.id)
        self.tags.change(entity, entity.tags, frozenset())
        if self.board.get(entity.name) is entity:
            self.board[entity.name] = None

    def clear(self) -> None:
        """Break the circles of references, so that a closed world is freed at once."""
        for entity in self.entities.values():
            entity.alive = False
            dict.clear(entity.board)
        dict.clear(self.board)
        self.entities, self._actors = {}, ()
        self.tags.clear()
