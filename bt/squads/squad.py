"""What a game sees of a squad."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...common.checks import finite, positive
from ...common.errors import OutwitError
from ..core.board import Board, SharedBoard
from ..core.entity import Entity
from ..core.scope import KnownByName
from ..core.settings import Number
from ..maps.belief import Belief
from ..world import Agent, World
from .crew import Crew, crew_of
from .rules import DELAY, RANGE, Rules, Score, roles_from, turns_from


class Squad(KnownByName):
    """Agents that work together. It is a system: `world.add_system(squad)`, and it steps, forks and saves with it.

    Args:
        name: Its name as a system.
        members: Agents, and any entity that your game moves, such as a player who leads. The first is the leader.
        belief: A `Belief`, which the members that have not fallen watch for. It becomes the board's key "belief".
        roles: By name, a function that scores an agent, or gives None if it is unfit; or `(function, places)`.
            Earlier roles are filled first.
        turns: By kind, how many may be inside a `TakeTurn` at once. By default, one "attack".
        delay: The seconds that news takes.
        range: How far from the teller news carries.
        able: A function of a member. While it is false, the member has fallen.
        report_every: The seconds between one member's reports of what it sees, or None for no reports.
        review_every: The seconds between reviews of the roles.
        margin: The share of its score that a member gets on top, for the role that it has.
    """

    def __init__(
        self,
        name: str,
        members: Iterable[Entity] = (),
        *,
        belief: Belief | None = None,
        roles: Mapping[str, Score | tuple[Score, float]] | None = None,
        turns: Mapping[str, Number] | None = None,
        delay: Number = 0.0,
        range: Number = math.inf,
        able: Callable[[Any], object] | None = None,
        report_every: float | None = 0.5,
        review_every: float = 1.0,
        margin: float = 0.2,
    ) -> None:
        if not (isinstance(name, str) and isinstance(members, Iterable)):
            raise OutwitError(
                'A squad takes a name and a list of members, as in world.add_system(bt.Squad("guards", [a, b])).'
            )
        if not (able is None or callable(able)):
            raise OutwitError(f"able must be a function of a member, not {able!r:.80}.")
        if not (belief is None or isinstance(belief, Belief)):
            raise OutwitError(f"A squad's belief must be a bt.Belief, not {belief!r:.80}.")
        self.name = name
        self._rules = Rules(
            name,
            roles_from({} if roles is None else roles),
            turns_from({"attack": 1} if turns is None else turns),
            DELAY.checked(delay),
            RANGE.checked(range),
            None if report_every is None else positive(report_every, "report_every"),
            positive(review_every, "review_every"),
            finite(margin, "margin", 0),
            able,
        )
        self._board = SharedBoard()
        self._crew = Crew(self, self._rules, self._board)
        if belief is not None:
            self._crew.belief = self._board["belief"] = belief
        self.join(*members)

    @staticmethod
    def of(entity: Entity) -> "Squad | None":
        """The squad that an entity is in. In a fork, that is the fork's own."""
        crew = crew_of(entity)
        return crew and crew.front

    @property
    def board(self) -> Board:
        """A member's reads look here after its own board, and before its team's."""
        return self._board

    @property
    def belief(self) -> Belief | None:
        """The `Belief` that it was given, or None."""
        return self._crew.belief

    @property
    def members(self) -> tuple[Entity, ...]:
        """In the order that they joined, those who have fallen included."""
        return tuple(self._crew.members)

    @property
    def leader(self) -> Entity | None:
        """The one whom formations follow. Assign any member that has not fallen."""
        return self._crew.leader

    @leader.setter
    def leader(self, member: Entity) -> None:
        self._crew.check_member(member)
        if member not in self._crew.standing:
            raise OutwitError(f'{member!r} has fallen, so it cannot lead the squad "{self.name}". Choose another.')
        self._crew.lead(member)

    def join(self, *entities: Entity) -> None:
        """An entity can be in one squad at a time."""
        self._crew.join(list(entities))

    def leave(self, member: Entity) -> None:
        """It gives up its role, its turn and its place, and no longer reads the board."""
        self._crew.check_member(member)
        self._crew.leave(member)

    def role_of(self, member: Entity) -> str | None:
        self._crew.check_added()
        return self._crew.roles.held.get(member) if isinstance(member, Agent) else None

    def with_role(self, role: str) -> list[Agent]:
        self._crew.check_role(role)
        self._crew.check_added()
        return [agent for agent, held in self._crew.roles.held.items() if held == role]

    def with_turn(self, kind: str = "attack") -> list[Agent]:
        turns = self._crew.turns(kind)
        self._crew.check_added()
        return turns.holders

    def step(self, world: World, dt: float) -> None:
        self._crew.step(world, dt)

    def forget(self, entity: Entity) -> None:
        if crew_of(entity) is self._crew:
            self._crew.leave(entity)

    def get_state(self) -> dict[str, Any]:
        return self._crew.get_state()

    def set_state(self, state: dict[str, Any]) -> None:
        # A fork's squad starts as a copy, which has the original's crew.
        if self._crew.front is self:
            self._crew.check_may_become(state["members"])
        self._crew = Crew(self, self._rules, self._board)
        self._crew.set_state(state)

    def __repr__(self) -> str:
        return f"Squad({self.name!r}, {self._crew.members})"
