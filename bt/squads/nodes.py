"""The nodes by which a tree takes part in its agent's squad."""

import math
from typing import Any, ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from ...common.checks import Point, finite, positive
from ...common.errors import OutwitError
from ..core.entity import Entity
from ..core.settings import Number, Setting
from ..nodes.base import Condition, Node, may_start
from ..nodes.decorators import Decorator
from ..nodes.moving import Mover
from ..systems.moves import Manner
from ..systems.senses import Event, Memory
from ..trees.ticking import FAILURE, INVALID, RUNNING, SUCCESS
from ..world import Agent, engine_of
from .crew import Crew, crew_of
from .places import Aim, Outlook
from .rules import LIMIT
from .shapes import Shape, checked_shape, offset_of
from .trail import March

_SPACING, _HURRY = Setting(positive, "spacing"), Setting(finite, "hurry", 1)

# In seconds: between a follower's looks at its place, and the least that it stays in single file.
_BEAT, _IN_FILE = 0.25, 0.5
# Of one look, in units of the query budget. Its route is paid for as any other.
_LOOK_WORK = 3000


def _crew(agent: Agent) -> Crew | None:
    crew = crew_of(agent)
    if crew is not None:
        crew.check_added()
    return crew


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise OutwitError(f"{what} must be text, not {value!r:.80}.")
    return value


class HasRole(Condition):
    """Holds while the agent has this role in its squad."""

    saved = ()

    def __init__(self, role: str, name: str | None = None) -> None:
        super().__init__(name or f"Has role {role}")
        self.role = _text(role, "A role")

    def holds(self) -> bool:
        if (crew := _crew(self.agent)) is None:
            return False
        crew.check_role(self.role)
        return crew.roles.held.get(self.agent) == self.role


class Tell(Node):
    """Sends the rest of the squad an event, for their `Noticed(kind)`. Fails with no squad, or nothing to tell of.

    Args:
        about: A target, which gives the event its position. An entity becomes its source, and so updates the hearers'
            `last_known`. An event or a memory is passed on with its own source and time.
        data: A value, or a function of the node that gives one.
    """

    saved = ()

    def __init__(self, kind: str, about: Any = "self", data: Any = None, name: str | None = None) -> None:
        super().__init__(name or f"Tell {kind}")
        self.kind, self.about, self.data = _text(kind, "The kind of an event"), about, data

    def update(self) -> Status:
        crew = _crew(self.agent)
        if crew is None or self.agent not in crew.agents:
            return FAILURE
        found = self.lookup(self.about)
        if (place := self._place_of(found)) is None:
            return FAILURE
        time, source = self.world.time, found if isinstance(found, Entity) else None
        if isinstance(found, Event):
            time, source = found.time, found.source
        elif isinstance(found, Memory):
            time, source = time - found.age, found.entity
        data = self.data(self) if callable(self.data) else self.data
        crew.news.send(self.agent, Event(self.kind, time, place, source, data), crew.agents)
        return SUCCESS


class TakeTurn(Decorator):
    """Runs its child only while the agent has one of its squad's turns of a kind, and fails otherwise.

    One who keeps trying keeps its place in the line. An agent that is in no squad needs no turn.
    """

    saved = ()

    def __init__(self, child: Behaviour, kind: str = "attack", name: str | None = None) -> None:
        super().__init__(name or f"Turn to {kind}", child)
        self.kind = _text(kind, "The kind of a turn")

    def update(self) -> Status:
        crew = _crew(self.agent)
        if crew is None or (self.agent in crew.agents and crew.turns(self.kind).take(self, self._limit(crew))):
            return self.run(self.decorated)
        if self.decorated.status is not INVALID:
            self.decorated.stop(INVALID)
        return FAILURE

    def terminate(self, new_status: Status) -> None:
        if (crew := crew_of(self.agent)) and self.kind in crew.rules.turns:
            crew.turns(self.kind).release(self)

    def _may_start(self) -> bool:
        """A `When` that waits to take over asks this in place of ticking, so it counts as a try."""
        if not may_start(self.decorated):
            return False
        crew = _crew(self.agent)
        return crew is None or (self.agent in crew.agents and crew.turns(self.kind).ask(self.agent, self._limit(crew)))

    def _limit(self, crew: Crew) -> int:
        return LIMIT.now(crew.rules.turns[self.kind], self.board)


class InFormation(Mover):
    """Keeps the agent's place about its squad's leader, and follows in single file where there is no room for that.

    It fails for the leader, for one who has fallen, and with no squad. Otherwise it runs until it is stopped.

    Args:
        shape: "wedge", "line", "column", or a list of places as (ahead, aside), in spacings from the leader.
        spacing: By default four radii, or without bodies, what the agent walks in half a second.
        hurry: To catch up, it may go this many times as fast as its speed.
    """

    saved: ClassVar = {
        "formation.goal": "_goal",
        "formation.within": "_within",
        "formation.look_at": "_look_at",
        "formation.in_file_until": "_in_file_until",
    }

    def __init__(
        self,
        shape: Shape = "wedge",
        spacing: Number | None = None,
        hurry: Number = 1.3,
        turn: bool = True,
        name: str | None = None,
    ) -> None:
        self.shape = checked_shape(shape)
        super().__init__(name or f"In {shape if isinstance(shape, str) else 'formation'}", turn=turn)
        self.spacing, self.hurry = None if spacing is None else _SPACING.checked(spacing), _HURRY.checked(hurry)
        self._goal: Point | None = None
        self._within, self._look_at, self._in_file_until = 0.0, -math.inf, -math.inf

    def initialise(self) -> None:
        self._goal, self._look_at = None, -math.inf

    def update(self) -> Status:
        agent, world, crew = self.agent, self.world, _crew(self.agent)
        if crew is None or crew.leader is None or crew.leader is agent or agent not in crew.agents:
            return FAILURE
        if world.has_reached(self._look_at) and not world.crossing_of(agent):
            if not self.has_turn(_LOOK_WORK, may_succeed=False):
                return RUNNING
            self._look_at = world.time + _BEAT
            self._take(self._look(crew.march, crew.leader))
        if self._goal is not None and (status := self.head_for(self._goal, self._within)) is not RUNNING:
            self._goal = None
            if status is FAILURE:
                self._in_file_until = world.time + 2 * _IN_FILE
        return RUNNING

    def terminate(self, new_status: Status) -> None:
        super().terminate(new_status)
        if crew := crew_of(self.agent):
            crew.march.release(self)

    def _manner(self) -> Manner:
        """Its goal is already where its place will be."""
        return "follow"

    def _look(self, march: March, leader: Entity) -> Aim:
        spacing = self._spacing(leader)
        rank, track = march.place_of(self, leader, spacing)
        ahead, aside = (spacing * each for each in offset_of(self.shape, rank))
        outlook = Outlook(self.agent, leader, track, march.speed, rank, spacing)
        aim = outlook.in_formation(ahead, aside)
        if aim is None:
            self._in_file_until = max(self._in_file_until, self.world.time + _IN_FILE)
        aim = aim if aim and self.world.has_reached(self._in_file_until) else outlook.in_file()
        return aim._replace(goal=aim.goal and outlook.place_for(aim.goal))

    def _take(self, aim: Aim) -> None:
        """A move keeps the distance that it began with, so another takes a new one."""
        self.speed = min(aim.speed, self.agent.speed * _HURRY.now(self.hurry, self.board))
        if aim.goal is None or aim.within != self._within:
            super().terminate(INVALID)
        elif self._order is not None and self._order.status == "moving":
            engine_of(self.world).movement.set_pace(self._order, self.speed)
        self._goal, self._within = aim.goal, aim.within

    def _spacing(self, leader: Entity) -> float:
        if self.spacing is not None:
            return _SPACING.now(self.spacing, self.board)
        if radius := max(self.agent.radius, leader.radius):
            return 4 * radius
        return positive(self.agent.speed, f"With no spacing and no radius, the speed of {self.agent!r}") / 2
