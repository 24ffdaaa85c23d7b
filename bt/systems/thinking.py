"""Ticks the trees that are due, and contains their failures."""

import contextlib
import logging
import traceback
import warnings
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
import py_trees
from py_trees.behaviour import Behaviour
from py_trees.blackboard import Blackboard

from ..bodies import DRIVER, DUE, NOBODY
from ..clock import TOLERANCE, next_beat
from ..entity import Agent
from ..trees.running import INVALID

if TYPE_CHECKING:
    from ..world import World

_A_CROWD = 32

_log = logging.getLogger("outwit")


class NodeError(RuntimeError):
    """A node raised an exception, which is this one's `__cause__`."""

    def __init__(self, message: str, agent: Agent | None = None, path: str = "") -> None:
        super().__init__(message)
        self.agent = agent
        self.path = path
        """Node names from the root down."""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # The agent stays behind when the error leaves a worker process.
        return type(self), (str(self), None, self.path)


class Thinking:
    name = "think"

    def step(self, world: "World", dt: float) -> None:
        logged = py_trees.logging.level == py_trees.logging.Level.DEBUG
        clients = len(Blackboard.clients)
        for agent in due_agents(world):
            if agent.enabled:
                if agent._period:
                    flat, at = agent._bodies.flat, agent._at + DUE
                    flat[at] = next_beat(flat[at], agent._period, world.time)
                try:
                    if logged or agent.visitors:
                        _tick_with_visitors(agent)
                    else:
                        agent.root._bt_run()  # pyright: ignore[reportAttributeAccessIssue]
                except Exception as error:
                    report(agent, error)
        if len(Blackboard.clients) > clients:
            warnings.warn(
                "A node made a blackboard Client during a tick, and all agents share its keys. "
                "Use self.attach_blackboard_client(), or make it in __init__.",
                stacklevel=3,
            )


def due_agents(world: "World") -> Sequence[Agent]:
    """Those whose turn it is to think, in the order that they were spawned."""
    now, agents = world.time + TOLERANCE, world.agents
    if len(agents) < _A_CROWD:
        flat = world._bodies.flat
        return [agent for agent in agents if flat[agent._at + DUE] <= now]
    rows, owners = world._bodies.rows, world._bodies.owners
    due = np.flatnonzero((rows[:, DUE] <= now) & (rows[:, DRIVER] != NOBODY)).tolist()
    return agents if len(due) == len(agents) else sorted([owners[row] for row in due], key=attrgetter("id"))  # pyright: ignore


def _tick_with_visitors(agent: Agent) -> None:
    tree = py_trees.trees.BehaviourTree(agent.root)
    tree.visitors = agent.visitors
    tree.tick()


def report(agent: Agent, cause: Exception) -> None:
    """Raise a node's exception with its place in the tree, or disable the agent, as the world prefers."""
    path = agent._tree.path_to(_culprit(agent, cause))
    error = NodeError(f"{agent!r} failed in {path}: {type(cause).__name__}: {cause}", agent, path)
    error.__cause__ = cause
    if agent.world.on_error == "raise":
        raise error
    agent.enabled = False
    agent.world.errors.append(error)
    _log.error("%s. The agent is disabled.", error, exc_info=cause)
    # The tree is already known to be broken, and its first error is the one that matters.
    with contextlib.suppress(Exception):
        agent.root.stop(INVALID)
    agent.world._release(agent)


def _culprit(agent: Agent, error: Exception) -> Behaviour:
    """The deepest node on the traceback. Reading it afterwards costs a healthy tick nothing."""
    own = set(map(id, agent.root.iterate()))
    culprit = agent.root
    for frame, _ in traceback.walk_tb(error.__traceback__):
        for name in ("self", "node"):
            if id(frame.f_locals.get(name)) in own:
                culprit = frame.f_locals[name]
                break
    return culprit
