"""A world as data, and a world rebuilt from it. Forks copy that data; saves write it to a file."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Floats
from ...common.errors import OutwitError
from ...eqs import Level
from ..core import board as boards
from ..core.bodies import lone_body
from ..core.entity import Actor, Entity, Footing, added_attributes, body_of
from ..systems.engine import Engine
from ..trees.factories import check_unchanged
from ..trees.node_state import split
from ..trees.tree import TreeState

KEEP_DATA = "Keep plain data there; or, if it is not state, list the node's real state in its `saved` attribute."


class NotData(Exception):
    """A value that cannot be copied or saved."""

    def __init__(self, value: Any, remedy: str = KEEP_DATA) -> None:
        self.value, self.remedy = value, remedy


class Member(NamedTuple):
    """What it takes to make an entity, before any state can refer to it."""

    id: int
    name: str
    team: str | None
    tags: frozenset[str]
    is_agent: bool


class Settings(NamedTuple):
    """The part of a world's state that refers to nothing else."""

    time: float
    steps: int
    next_id: int
    on_error: str
    rng: Mapping[str, Any]
    level: Level | None
    body_order: list[int]
    bodies: Floats
    disabled: list[int]


class Snapshot(NamedTuple):
    settings: Settings
    board: dict[str, Any]
    teams: dict[str, dict[str, Any]]
    boards: dict[int, dict[str, Any]]
    attributes: dict[int, dict[str, Any]]
    trees: dict[int, TreeState]
    systems: dict[str, Any]


def member_of(entity: Entity) -> Member:
    return Member(entity.id, entity.name, entity.team, entity.tags, isinstance(entity, Actor))


def take(engine: Engine) -> Snapshot:
    """Live references, not copies."""
    roster, trees = engine.roster, engine.thinking.trees
    if type(roster.rng.bit_generator) is not np.random.PCG64:
        raise OutwitError("Only a world.rng from numpy.random.default_rng(seed) can be forked or saved. Assign one.")
    for tree in trees.values():
        if tree.variables:
            check_unchanged(tree.factory, tree.variables, tree.agent)
    settings = Settings(
        *(roster.clock.time, roster.clock.steps, roster.next_id, engine.thinking.on_error),
        *(roster.rng.bit_generator.state, roster.space.level, roster.bodies.ids, roster.bodies.rows),
        disabled=[agent.id for agent in roster.actors if not agent.enabled],
    )
    return Snapshot(
        settings,
        board=dict(roster.board.items()),
        teams={team: dict(board.items()) for team, board in roster.teams.items()},
        boards={id: dict(entity.board.items()) for id, entity in roster.entities.items()},
        attributes={id: added for id, entity in roster.entities.items() if (added := added_attributes(entity))},
        trees={agent.id: trees[agent.id].get_state() for agent in roster.actors},
        systems={name: system.get_state() for name, system in stateful(engine).items()},
    )


def stateful(engine: Engine) -> dict[str, Any]:
    return {name: system for name, system in engine.systems.items() if hasattr(system, "get_state")}


def populate(engine: Engine, teams: Iterable[str], cast: list[Member]) -> None:
    """Fill an empty world with entities that have no state or trees yet."""
    roster = engine.roster
    for team in teams:
        roster.team_board(team)
    roster.bodies.reserve(len(cast))
    for id, name, team, tags, is_agent in cast:
        roster.enter(engine.agent_class if is_agent else Entity, engine.world, id, name, team, tags)


def restore(
    engine: Engine, fresh: Callable[[], Snapshot], children: Mapping[int, dict[int, list[int]]], is_fork: bool
) -> None:
    """Bring a world whose trees are built to a state.

    Args:
        fresh: Must give a new copy each time.
        children: By agent, how the trees that were edited are arranged.
    """
    roster, trees = engine.roster, engine.thinking.trees
    cast = {}
    if children or any(tree.needs_setup for tree in trees.values()):
        # A node's setup may read the boards, and whatever it writes must not outlast the real state.
        _set_surroundings(engine, fresh())
        cast = {entity: entity.tags for entity in roster.entities.values()}
    for id, tree in list(trees.items()):
        tree.set_up(will_be_reused=is_fork)
        if id in children:
            tree.arrange(children[id])
    if cast and list(roster.entities.values()) != list(cast):
        raise OutwitError("A node adds or removes entities in setup(), which forks and loads repeat. Do it in a tick.")
    for entity, tags in cast.items():
        entity.tags = tags

    state = fresh()
    _set_surroundings(engine, state)
    for id, attributes in state.attributes.items():
        vars(roster.entities[id]).update(attributes)
    for id, tree in trees.items():
        tree.set_state(state.trees[id])
    for name, system in stateful(engine).items():
        if name in state.systems:
            system.set_state(state.systems[name])
    tickets = [(node, ticket) for tree in trees.values() for node, ticket in tree.tickets.items()]
    engine.queue.resume({ticket: node._asking() for node, ticket in tickets if hasattr(node, "_asking")})


def _set_surroundings(engine: Engine, state: Snapshot) -> None:
    roster, settings = engine.roster, state.settings
    roster.clock.time, roster.clock.steps, roster.next_id = settings.time, settings.steps, settings.next_id
    engine.thinking.on_error, roster.rng.bit_generator.state = settings.on_error, settings.rng
    roster.space = roster.space_with(settings.level)
    roster.bodies.restore(settings.body_order, settings.bodies)
    engine.thinking.read_columns()
    for agent in roster.actors:
        agent.enabled = True
    for id in settings.disabled:
        engine.thinking.trees[id].agent.enabled = False
    boards.restore(roster.board, state.board)
    for team, values in state.teams.items():
        boards.restore(roster.teams[team], values)
    for id, values in state.boards.items():
        boards.restore(roster.entities[id].board, values)
    for name, system in stateful(engine).items():
        # A squad's board must be in its members' chains before anything reads them.
        if name in state.systems and isinstance(getattr(system, "board", None), boards.SharedBoard):
            system.set_state(state.systems[name])


def departed(engine: Engine, member: Member, row: Iterable[float]) -> Entity:
    """A stand-in for a despawned entity that some state still refers to."""
    space = engine.roster.space
    kind, body = engine.agent_class if member.is_agent else Entity, lone_body(row, space.axes, space.up)
    footing = Footing(body, engine.roster.teams.get(member.team or "", engine.roster.board))
    return kind(engine.world, member.id, member.name, member.team, member.tags, footing)


def row_of(entity: Entity, engine: Engine) -> list[float]:
    body = body_of(entity)
    return body.flat[body.at : body.at + len(engine.roster.bodies.columns)].tolist()


def blame(
    engine: Engine, state: Snapshot, attempt: Callable[[Any], object], verb: str, cause: Exception
) -> OutwitError:
    """Find the place in a world's state at which `attempt` fails. Searching afterwards costs a healthy fork nothing."""
    place = "the world"
    for where, value in _places(engine, state):
        try:
            attempt(value)
        except (NotData, RecursionError) as error:
            place, cause = where, error
            break
    if isinstance(cause, NotData):
        return OutwitError(f"Cannot {verb} the {type(cause.value).__name__} in {place}. {cause.remedy}")
    return OutwitError(f"Cannot {verb} {place}, which is nested too deeply. Link it up with lists or dataclasses.")


def _places(engine: Engine, state: Snapshot) -> Iterator[tuple[str, Any]]:
    entities = engine.roster.entities
    owners = [("the world", state.board), *((f"team {team}", values) for team, values in state.teams.items())]
    for owner, values in (*owners, *((repr(entities[id]), values) for id, values in state.boards.items())):
        yield from ((f'the key "{key}" of {owner}', (key, value)) for key, value in values.items())
    for id, values in state.attributes.items():
        yield from ((f'the attribute "{name}" of {entities[id]!r}', value) for name, value in values.items())
    for id, tree_state in state.trees.items():
        tree = engine.thinking.trees[id]
        members = tree.members()
        for key, value in tree_state.values.items():
            position, name = split(key)
            yield f'the attribute "{name}" of {tree.path_to(members[position])} in {tree.agent!r}', value
        for position, ticket in tree_state.tickets.items():
            yield f"the answer that awaits {tree.path_to(members[position])} in {tree.agent!r}", ticket
    yield from ((f'the state of the system "{name}"', value) for name, value in state.systems.items())
