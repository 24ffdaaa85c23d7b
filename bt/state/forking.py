"""Copying a running world."""

import copy
import gc
from operator import attrgetter
from typing import Any

from ...common.errors import OutwitError
from ..core.board import declare_alike
from ..core.scope import counterpart
from ..systems.engine import Engine
from ..trees.factories import with_arguments
from ..trees.tree import Tree, TreeState
from . import snapshot
from .copying import Copier
from .snapshot import NotData, Snapshot
from .views import Views

_kind_of = attrgetter("__class__.__name__")


def fork(original: Engine, twin: Engine) -> None:
    """Make an empty world a copy of another."""
    # A collection in mid-build would promote the new objects, and enough of those bring on a full pass.
    collecting = gc.isenabled()
    gc.disable()
    try:
        _fork(original, twin)
    except BaseException:
        twin.spare_trees = {}
        twin.close()
        raise
    finally:
        if collecting:
            gc.enable()


def _fork(original: Engine, twin: Engine) -> None:
    state, roster = snapshot.take(original), original.roster
    twin.spare_trees, twin.movement.walking.hosted = original.spare_trees, False
    twin.roster.own_sight, twin.roster.own_navigator = roster.own_sight, roster.own_navigator
    twin.roster.space = roster.space
    own = {system.name: system for system in twin.own_systems}
    twin.systems = {
        name: own.get(name) or copy.copy(system)
        for name, system in original.systems.items()
        if name in own or name in state.systems
    }
    snapshot.populate(twin, roster.teams, list(map(snapshot.member_of, roster.entities.values())))
    for agent in twin.roster.actors:
        twin.thinking.install(_tree_like(original.thinking.trees[agent.id], agent, twin))
    counterparts, views = _counterparts(original, twin), Views()

    def fresh() -> Snapshot:
        copier = Copier(twin, dict(counterparts), views)
        copied = _copy_of(state, copier)
        for name in twin.systems.keys() - own.keys():
            copier.separate(twin.systems[name], like=original.systems[name])
        return fresh() if views.found_more() else copied

    children = {id: tree.children for id, tree in state.trees.items() if tree.children}
    try:
        snapshot.restore(twin, fresh, children, is_fork=True)
    except (NotData, RecursionError) as error:
        raise snapshot.blame(original, state, Copier(twin, counterparts, views).copy, "fork", error) from None


def _tree_like(tree: Tree, agent: Any, twin: Engine) -> Tree:
    if spare := twin.spare_trees.get(id(tree.factory)):
        reused = spare.pop()
        reused.rebind(agent)
        return reused
    built = Tree(with_arguments(tree.factory, lambda value: counterpart(twin.world, value)), agent)
    if list(map(_kind_of, tree.nodes)) != list(map(_kind_of, built.nodes)):
        raise OutwitError(f"The factory of {agent!r} built a different tree this time. It must always build the same.")
    return built


def _counterparts(original: Engine, twin: Engine) -> dict[int, Any]:
    """The fork's object for each of the original's, by `id`."""
    old, new = original.roster, twin.roster
    found: dict[int, Any] = {id(original.world): twin.world, id(old.rng): new.rng}
    found.update(
        {id(shared): shared for shared in (*old.space, old.own_sight, old.own_navigator) if shared is not None}
    )
    found.update({id(system): twin.systems.get(name) for name, system in original.systems.items()})
    boards = [(old.board, new.board), *zip(old.teams.values(), new.teams.values(), strict=True)]
    for entity, its_twin in zip(old.entities.values(), new.entities.values(), strict=True):
        found[id(entity)] = its_twin
        boards.append((entity.board, its_twin.board))
    for board, its_twin in boards:
        found[id(board)] = its_twin
        declare_alike(its_twin, board)
    for agent_id, built in twin.thinking.trees.items():
        tree = original.thinking.trees[agent_id]
        nodes, twins = (tree.members(), built.copy_added_nodes(tree)) if tree.edited else (tree.nodes, built.nodes)
        found.update(zip(map(id, nodes), twins, strict=True))
    return found


def _copy_of(state: Snapshot, copier: Copier) -> Snapshot:
    duplicate = copier.copy
    trees = {
        id: TreeState(statuses, current, values and duplicate(values), tickets and duplicate(tickets), children)
        for id, (statuses, current, values, tickets, children) in state.trees.items()
    }
    return Snapshot(
        state.settings,
        duplicate(state.board),
        duplicate(state.teams),
        duplicate(state.boards),
        duplicate(state.attributes),
        trees,
        duplicate(state.systems),
    )
