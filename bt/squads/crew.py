"""All the state of a squad, behind `Squad` and its nodes."""

from typing import Any, Self

from ...common.errors import OutwitError, unknown
from ..core.board import Board, Junction, SharedBoard, restore, set_parent
from ..core.entity import Entity
from ..maps.belief import Belief
from ..world import Agent, World, engine_of
from .news import News
from .roles import Roles
from .rules import Rules
from .trail import March
from .turns import Turns

MOST_MEMBERS = 100

_CREW: Any = object()
"""The key under which a member's boards lead to its crew. No game can have it, and nothing saves it."""


class Crew:
    """`front` is the squad that a game sees."""

    def __init__(self, front: Any, rules: Rules, board: SharedBoard) -> None:
        self.front, self.rules, self._board = front, rules, board
        self.members: list[Entity] = []
        self.standing: list[Entity] = []
        """The members that have not fallen."""
        self.agents: list[Agent] = []
        """Those of them that have trees."""
        self.leader: Entity | None = None
        self.belief: Belief | None = None
        self.roles, self.news, self.march = Roles(rules), News(rules), March()
        self._turns = {kind: Turns(kind) for kind in rules.turns}

    def turns(self, kind: str) -> Turns:
        if kind not in self._turns:
            raise unknown(f'The squad "{self.rules.name}"', "turn", kind, self._turns)
        return self._turns[kind]

    def check_role(self, role: str) -> None:
        if role not in self.rules.roles:
            raise unknown(f'The squad "{self.rules.name}"', "role", role, self.rules.roles)

    def check_member(self, entity: Entity) -> None:
        if entity not in self.members:
            raise OutwitError(
                f'{entity!r} is not in the squad "{self.rules.name}". In a fork, the squad is fork.systems[name].'
            )

    def check_added(self) -> None:
        name = self.rules.name
        if self.members and self.members[0].alive and self.members[0].world.systems.get(name) is not self.front:
            raise OutwitError(
                f'The squad "{name}" is in no world. Call world.add_system(squad), or let its members leave.'
            )

    def check_may_become(self, members: list[Entity]) -> None:
        """A load must not take the squad away from a world that may go on."""
        if any(each.alive for each in self.members) and not (members and members[0].world is self.members[0].world):
            raise OutwitError(
                f'The squad "{self.rules.name}" has members in another world. Pass a new one with no members in '
                "systems=[...]: the save has them."
            )

    def join(self, entities: list[Entity]) -> None:
        """All of them, or none."""
        for entity in entities:
            self._check_newcomer(entity, (self.members or entities)[0])
        newcomers = [each for each in dict.fromkeys(entities) if each not in self.members]
        if len(self.members) + len(newcomers) > MOST_MEMBERS:
            raise OutwitError(f'The squad "{self.rules.name}" may have {MOST_MEMBERS} members. Split it in two.')
        self.members = [*self.members, *newcomers]
        self._set_standing([*self.standing, *newcomers])
        for entity in newcomers:
            self._link(entity, tells_observers=True)
        if newcomers:
            engine_of(newcomers[0].world).checks.append(self.check_added)

    def leave(self, entity: Entity) -> None:
        self.members = [each for each in self.members if each is not entity]
        self._set_standing([each for each in self.standing if each is not entity])
        self._board.readers = [each for each in self._board.readers if each is not entity.board]
        set_parent(entity.board, _usual_parent(entity), tells_observers=entity.alive)

    def lead(self, leader: Entity | None) -> None:
        if leader is not self.leader:
            self.leader = leader
            self.march.restart()

    def step(self, world: World, dt: float) -> None:
        if self.members and self.members[0].world is not world:
            raise OutwitError(f'The squad "{self.rules.name}" has members of another world. Give each world its own.')
        for gone in [each for each in self.members if not each.alive]:
            self.leave(gone)
        if (standing := [each for each in self.members if self._stands(each)]) != self.standing:
            self._set_standing(standing)
        self.news.step(world, self.agents, self.members)
        self.roles.step(world, self.agents)
        for turns in self._turns.values():
            turns.step(world.time)
        self.march.step(self.leader, dt)

    def get_state(self) -> dict[str, Any]:
        return {
            "members": self.members,
            "standing": self.standing,
            "leader": self.leader,
            "belief": self.belief,
            "board": dict(self._board.items()),
            "roles": self.roles.get_state(),
            "news": self.news.get_state(),
            "turns": {kind: turns.get_state() for kind, turns in self._turns.items()},
            "march": self.march.get_state(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        """For a new crew."""
        self.members, self.standing, self.leader = state["members"], state["standing"], state["leader"]
        self.agents, self.belief = [each for each in self.standing if isinstance(each, Agent)], state["belief"]
        restore(self._board, state["board"])
        self._board.readers = []
        for member in self.members:
            self._link(member, tells_observers=False)
        self.roles.set_state(state["roles"])
        self.news.set_state(state["news"])
        self.march.set_state(state["march"])
        for kind in self._turns.keys() & state["turns"].keys():
            self._turns[kind].set_state(state["turns"][kind])

    def __deepcopy__(self, memo: Any) -> Self:
        """A fork's squad gets a new one with its state."""
        return self

    def _check_newcomer(self, entity: Any, fellow: Any) -> None:
        if not (isinstance(entity, Entity) and entity.alive):
            raise OutwitError(f"A squad's members are agents or entities that are in a world, not {entity!r:.80}.")
        if entity.world is not fellow.world:
            raise OutwitError(f'{entity!r} is of another world than the squad "{self.rules.name}".')
        if self.belief is not None and entity.world.systems.get(self.belief.name) is not self.belief:
            raise OutwitError(f'The belief of the squad "{self.rules.name}" is not in the world of {entity!r}.')
        if (other := crew_of(entity)) not in (None, self):
            raise OutwitError(f'{entity!r} is already in the squad "{other.rules.name}". Let it leave() that first.')

    def _link(self, entity: Entity, tells_observers: bool) -> None:
        junction = Junction(self._board, _usual_parent(entity))
        junction[_CREW] = self
        self._board.readers.append(entity.board)
        set_parent(entity.board, junction, tells_observers)

    def _stands(self, member: Entity) -> bool:
        is_active = not isinstance(member, Agent) or member.enabled
        return bool(is_active and (self.rules.able is None or self.rules.able(member)))

    def _set_standing(self, standing: list[Entity]) -> None:
        for agent in self.agents:
            if agent not in standing:
                for part in (self.roles, self.news, self.march, *self._turns.values()):
                    part.drop(agent)
        agents = [each for each in standing if isinstance(each, Agent)]
        if self.belief is not None:
            # It may have other watchers, such as a second squad.
            others = [each for each in self.belief.watchers if each not in self.agents and each not in agents]
            self.belief.watchers = [*others, *agents]
        self.standing, self.agents = standing, agents
        self.roles.review_soon()
        if self.leader not in standing:
            # The front of the file can lead on without pushing past anyone.
            self.lead(next(iter(self.march.followers or standing), None))


def crew_of(entity: Entity) -> Crew | None:
    return entity.board.get(_CREW)


def _usual_parent(entity: Entity) -> Board:
    return entity.world.board if entity.team is None else entity.world.team_board(entity.team)
