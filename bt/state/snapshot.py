"""A world as plain data, and a world rebuilt from it. Forks copy that data; saves write it to a file."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ...common.errors import OutwitError
from ..bodies import WIDTH, Bodies
from ..entity import Agent, Entity
from ..trees.factories import check_unchanged
from ..trees.node_state import split
from ..trees.tree import Tree

if TYPE_CHECKING:
    from ..world import World


KEEP_DATA = "Keep plain data there; or, if it is not state, list the node's real state in its `saved` attribute."


class Member(NamedTuple):
    """What it takes to make an entity, before any state can refer to it."""

    id: int
    name: str
    team: str | None
    tags: frozenset[str]
    factory: Any


class NotData(Exception):
    """A value that cannot be copied or saved. Each container adds its key on the way out."""

    def __init__(self, value: Any, remedy: str) -> None:
        self.value, self.remedy = value, remedy
        self.keys: list[Any] = []

    def explained(self, world: "World", verb: str) -> OutwitError:
        match self.keys[::-1]:
            case ["agents", id, "nodes", key, *_]:
                position, name = split(key)
                agent: Any = world._entities[id]
                place = f'the attribute "{name}" of {agent._tree.path_to(agent._tree.nodes[position])} in {agent!r}'
            case ["boards", id, key, *_]:
                place = f'the key "{key}" of {world._entities[id]!r}'
            case ["attributes", id, name, *_]:
                place = f'the attribute "{name}" of {world._entities[id]!r}'
            case ["teams", team, key, *_]:
                place = f'the key "{key}" of team {team}'
            case ["board", key, *_]:
                place = f'the key "{key}" of the world'
            case keys:
                place = " / ".join(map(str, keys))
        return OutwitError(f"Cannot {verb} the {type(self.value).__name__} in {place}. {self.remedy}")


def cast_of(world: "World") -> list[Member]:
    for agent in world.agents:
        if agent._tree.variables:
            check_unchanged(agent._tree.factory, agent._tree.variables, agent)
    return [
        Member(
            each.id,
            each.name,
            each._team,
            each._tags,
            each._tree.factory if isinstance(each, Agent) else None,
        )
        for each in world._entities.values()
    ]


def stateful(systems: Iterable[Any]) -> list[Any]:
    return [system for system in systems if hasattr(system, "get_state")]


def get_state(world: "World") -> dict[str, Any]:
    """Live references, not copies."""
    return {
        "time": world.time,
        "steps": world.steps,
        "next_id": world._next_id,
        "on_error": world.on_error,
        "rng": world.rng.bit_generator.state,
        "level": world.level,
        "rows": tuple([entity.id for entity in world._bodies.owners]),
        "bodies": world._bodies.rows,
        "board": dict(world.board.items()),
        "teams": {team: dict(board.items()) for team, board in world._teams.items()},
        "boards": {id: dict(entity.board.items()) for id, entity in world._entities.items()},
        "attributes": {id: extra for id, entity in world._entities.items() if (extra := entity._added_attributes())},
        "agents": {agent.id: agent._get_state() for agent in world.agents},
        "systems": {system.name: system.get_state() for system in stateful(world._systems)},
    }


def populate(world: "World", teams: Iterable[str], cast: list[Member], build: Callable[[Any, Agent], Tree]) -> None:
    """Fill an empty world with entities and trees that have no state yet."""
    for team in teams:
        world.team_board(team)
    world._bodies.use(np.zeros((len(cast), WIDTH)))
    for id, name, team, tags, factory in cast:
        world._enter((Entity if factory is None else Agent)(world, id, name, team, tags))
    factories = [member.factory for member in cast if member.factory is not None]
    for agent, factory in zip(world.agents, factories, strict=True):
        agent._tree = build(factory, agent)
        agent.root = agent._tree.root


def set_state(world: "World", fresh_state: Callable[[], dict[str, Any]]) -> None:
    """Bring a populated world to a state. `fresh_state` must give a new copy each time."""
    trees = [agent._tree for agent in world.agents]
    if any(tree.needs_setup for tree in trees):
        # A node's setup may read the boards, and whatever it writes must not outlast the real state.
        _set_surroundings(world, fresh_state())
    cast = {entity: entity._tags for entity in world._entities.values()}
    for tree in trees:
        tree.set_up()
    if list(world._entities.values()) != list(cast):
        raise OutwitError("A node adds or removes entities in setup(), which forks and loads repeat. Do it in a tick.")
    for entity, tags in cast.items():
        if entity._tags != tags:
            entity.tags = tags
    state = fresh_state()
    _set_surroundings(world, state)
    for id, attributes in state["attributes"].items():
        vars(world._entities[id]).update(attributes)
    for agent in world.agents:
        agent._set_state(state["agents"][agent.id])
    for system in stateful(world._systems):
        if system.name in state["systems"]:
            system.set_state(state["systems"][system.name])


def _set_surroundings(world: "World", state: dict[str, Any]) -> None:
    world.time, world.steps, world._next_id = state["time"], state["steps"], state["next_id"]
    world.on_error, world._level, world.rng.bit_generator.state = (
        state["on_error"],
        state["level"],
        state["rng"],
    )
    world._bodies = Bodies(state["bodies"])
    for id in state["rows"]:
        world._bodies.attach(world._entities[id])
    world.board._restore(state["board"])
    for team, values in state["teams"].items():
        world._teams[team]._restore(values)
    for id, values in state["boards"].items():
        world._entities[id].board._restore(values)


def departed(world: "World", member: Member, row: Any) -> Entity:
    """A stand-in for a despawned entity that some state still refers to."""
    entity = Entity(world, member.id, member.name, member.team, member.tags)
    Bodies(np.array(row, dtype=np.float64).reshape(1, WIDTH)).attach(entity)
    entity.alive = False
    return entity


def row_of(entity: Entity) -> list[float]:
    return entity._bodies.flat[entity._at : entity._at + WIDTH].tolist()
