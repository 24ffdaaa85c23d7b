"""Ticks the trees that are due, and contains their failures."""

import contextlib
import logging
import math
import traceback
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import py_trees
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard

from ...common.checks import Floats
from ...common.text import printable
from ..core.bodies import ENTITY, Body, Column
from ..core.clock import TOLERANCE, next_beat
from ..core.entity import Actor, Entity, are_enabled
from ..core.roster import Roster
from ..trees.resting import Rest
from ..trees.shims.clients import has_more_clients_than
from ..trees.ticking import INVALID, RUNNING, halt
from ..trees.tree import Tree

_A_CROWD = 32
# In a crowd, one in this many of the trees that have been ticked is asked whether it can rest.
_OFFER_EVERY = 11
_GOLDEN = (math.sqrt(5) - 1) / 2


def _spell_out_controls(record: logging.LogRecord) -> bool:
    """A traceback may quote a name, and a handler would write it to the terminal as it is."""
    if record.exc_info and not record.exc_text:
        text = "".join(traceback.format_exception(record.exc_info[1]))
        record.exc_text = "\n".join(map(printable, text.rstrip("\n").split("\n")))
    return True


_log = logging.getLogger("outwit")
_log.addFilter(_spell_out_controls)


class NodeError(RuntimeError):
    """A node raised an exception, which is this one's `__cause__`."""

    def __init__(self, message: str, agent: Any = None, path: str = "") -> None:
        super().__init__(message)
        self.agent = agent
        self.path = path
        """Node names from the root down."""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # The agent stays behind when the error leaves a worker process.
        return type(self), (str(self), None, self.path)


class Thinking:
    """`stop_acting` ends an agent's moves, queries and claims."""

    name = "think"

    def __init__(self, roster: Roster, stop_acting: Callable[[Entity], None]) -> None:
        self._roster, self._stop_acting = roster, stop_acting
        first = roster.bodies.add_columns(
            Column("next_think"), Column("think_period"), Column("thinks", is_saved=False), Column("slow_period")
        )
        self._next, self._period, self._thinks, self._slow = range(first, first + 4)
        self.trees: dict[int, Tree] = {}
        self.on_error = "raise"
        self.errors: list[NodeError] = []
        self._periodic: dict[int, Body] = {}
        self._resting: dict[int, Rest] = {}
        self._any_is_slowed = False
        self._due: tuple[object, list[Actor], Any] | None = None
        """From when the senses ask until the turns are taken, unless the cast changes between."""

    def admit(self, agent: Actor, period: float) -> None:
        body = self._roster.bodies.of[agent.id]
        flat, at = body.flat, body.at
        # Multiples of the golden ratio stay evenly spread however many there are.
        flat[at + self._next] = self._roster.clock.time + period * (agent.id * _GOLDEN % 1)
        flat[at + self._period], flat[at + self._thinks] = period, 1
        if period:
            self._periodic[agent.id] = body

    def install(self, tree: Tree) -> None:
        self.trees[tree.agent.id], tree.agent.root = tree, tree.root
        self._resting.pop(tree.agent.id, None)

    @property
    def rows(self) -> Floats:
        return self._roster.bodies.rows

    def slow_down(self, periods: Floats) -> None:
        """For each row, the least time between its ticks. It holds for the next step of this system only."""
        self.rows[:, self._slow], self._any_is_slowed, self._due = periods, True, None

    def due(self, dt: float) -> tuple[Sequence[Actor], Any]:
        """Those whose turn it is to think, in the order that they were spawned, and an array of their rows."""
        roster, bodies = self._roster, self._roster.bodies
        if not self._is_by_table():
            agents, width = self._due_of_few(), len(bodies.columns)
            return agents, np.array([bodies.of[agent.id].at // width for agent in agents], np.intp)
        as_of = roster.clock.time, roster.next_id, len(roster.entities)
        if self._due is None or self._due[0] != as_of:
            rows = self._due_rows(dt)
            agents: Any = list(map(roster.entities.__getitem__, map(bodies.ids.__getitem__, rows.tolist())))
            self._due = as_of, agents, rows
        return self._due[1:]

    def _is_by_table(self) -> bool:
        return self._any_is_slowed or (bool(self._periodic) and len(self._roster.actors) >= _A_CROWD)

    def _due_of_few(self) -> Sequence[Actor]:
        now, column = self._roster.clock.time + TOLERANCE, self._next
        later = [id for id, body in self._periodic.items() if body.flat[body.at + column] > now]
        return [agent for agent in self._roster.actors if agent.id not in later] if later else self._roster.actors

    def _due_rows(self, dt: float) -> Any:
        rows, now = self.rows, self._roster.clock.time + TOLERANCE
        due = np.flatnonzero((rows[:, self._next] <= now) & (rows[:, self._thinks] > 0))
        if self._any_is_slowed:
            # One who is slowed keeps its turn until a slow beat of its own falls within a step.
            slow, phase = rows[due, self._slow], rows[due, ENTITY] * _GOLDEN % 1
            period = np.where(slow > rows[due, self._period], slow, math.inf)
            due = due[(period == math.inf) | ((now / period + phase) // 1 > ((now - dt) / period + phase) // 1)]
        return due[rows[due, ENTITY].argsort()]

    def _take_turns(self, dt: float) -> Sequence[Actor]:
        """Those who are due. Each of them who is enabled gets the time of its next turn."""
        now, rows = self._roster.clock.time, self.rows
        if not self._is_by_table():
            for agent in (agents := self._due_of_few()):
                if (body := self._periodic.get(agent.id)) and agent.enabled:
                    flat, at = body.flat, body.at + self._next
                    flat[at] = next_beat(flat[at], flat[body.at + self._period], now)
            return agents
        (agents, due), self._due = self.due(dt), None
        due = due[are_enabled(agents) & (rows[due, self._period] > 0)]
        rows[due, self._next] = next_beat(rows[due, self._next], rows[due, self._period], now)
        if self._any_is_slowed:
            rows[:, self._slow], self._any_is_slowed = 0, False
        return agents

    def step(self, world: Any, dt: float) -> None:
        logged = py_trees.logging.level == py_trees.logging.Level.DEBUG
        clients, resting, now = len(Blackboard.clients), self._resting, self._roster.clock.time
        agents = self._take_turns(dt) if self._periodic or self._any_is_slowed else self._roster.actors
        for agent in agents:
            if agent.enabled:
                try:
                    if logged or agent.visitors:
                        resting.pop(agent.id, None)
                        self._tick_with_visitors(agent)
                        continue
                    if resting and (rest := resting.get(agent.id)):
                        if rest.goes_on(now):
                            continue
                        del resting[agent.id]
                    agent.root._bt_run()  # pyright: ignore[reportAttributeAccessIssue]
                except Exception as error:
                    self.report(self.trees[agent.id], error)
        if len(self.trees) >= _A_CROWD:
            self._offer_rest(agents[self._roster.clock.steps % _OFFER_EVERY :: _OFFER_EVERY])
        if len(Blackboard.clients) > clients and has_more_clients_than(clients):
            warnings.warn(
                "A node made a blackboard Client during a tick, and all agents share its keys. "
                "Use self.attach_blackboard_client(), or make it in __init__.",
                stacklevel=4,
            )

    def _offer_rest(self, agents: Sequence[Actor]) -> None:
        resting, now = self._resting, self._roster.clock.time
        for agent in agents:
            if agent.id not in resting and agent.root.status is RUNNING and (rest := Rest()).begin(agent.root, now):
                resting[agent.id] = self.trees[agent.id].rest = rest

    def end(self, tree: Tree) -> None:
        """Stop whatever runs in a tree, and shut its nodes down."""
        try:
            try:
                if tree.root.status is not INVALID:
                    halt(tree.root)
            finally:
                tree.shut_down()
        except Exception as error:
            self.report(tree, error)

    def report(self, tree: Tree, cause: Exception) -> None:
        """Raise a node's exception with its place in the tree, or disable the agent, as the world prefers."""
        agent, path = tree.agent, tree.path_to(_culprit(tree.root, cause))
        error = NodeError(printable(f"{agent!r} failed in {path}: {type(cause).__name__}: {cause}"), agent, path)
        error.__cause__ = cause
        if self.on_error == "raise":
            raise error
        agent.enabled = False
        self.errors.append(error)
        _log.error("%s. The agent is disabled.", error, exc_info=cause)
        # The tree is already known to be broken, and its first error is the one that matters.
        with contextlib.suppress(Exception):
            tree.root.stop(INVALID)
        self._stop_acting(agent)

    def forget(self, entity: Entity) -> None:
        self.trees.pop(entity.id, None)
        self._periodic.pop(entity.id, None)
        self._resting.pop(entity.id, None)

    def read_columns(self) -> None:
        """After the table has been restored."""
        self._periodic, self._resting, self._due = {}, {}, None
        self._any_is_slowed = bool(self.rows[:, self._slow].any())
        for agent in self._roster.actors:
            body = self._roster.bodies.of[agent.id]
            body.flat[body.at + self._thinks] = 1
            if body.flat[body.at + self._period]:
                self._periodic[agent.id] = body

    def _tick_with_visitors(self, agent: Actor) -> None:
        self.trees[agent.id].take_assignments()
        tree = py_trees.trees.BehaviourTree(agent.root)
        tree.visitors = agent.visitors
        tree.tick()


def _culprit(root: Behaviour, error: Exception) -> Behaviour:
    """The deepest node on the traceback. Reading it afterwards costs a healthy tick nothing."""
    own, culprit = set(map(id, root.iterate())), root
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for name in ("self", "node"):
            if id(frame.f_locals.get(name)) in own:
                culprit = frame.f_locals[name]
                break
    return culprit
