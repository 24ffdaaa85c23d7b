"""Copying a running world."""

import contextlib
import copy
import functools
import gc
from collections.abc import Callable
from typing import Any

from ...common.errors import OutwitError
from ..core.board import declare_alike
from ..core.scope import counterpart
from ..systems.engine import Engine
from ..systems.stand_in import StandIn
from ..trees.factories import with_arguments
from ..trees.tree import Factory, Tree
from . import snapshot
from .copying import Copier, all_immutable
from .snapshot import NotData, Snapshot
from .views import Views


def fork(original: Engine, empty_like: Callable[[Engine], Engine]) -> Engine:
    # A collection in mid-build would promote the new objects, and enough of those bring on a full pass.
    collecting = gc.isenabled()
    gc.disable()
    try:
        twin = empty_like(original)
        try:
            _fork(original, twin)
        except BaseException:
            twin.spare_trees = {}
            twin.close()
            raise
        return twin
    finally:
        if collecting:
            gc.enable()


def _fork(original: Engine, twin: Engine) -> None:
    state, roster = snapshot.take(original), original.roster
    twin.spare_trees, twin.movement.stand_in = original.spare_trees, StandIn(twin.roster.bodies)
    twin.roster.own_sight, twin.roster.own_navigator = roster.own_sight, roster.own_navigator
    twin.roster.space, twin.revise = roster.space, original.revise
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

    def copy_once() -> Snapshot:
        copier = Copier(twin, memo := counterparts.copy(), views)
        copied = _copy_of(state, copier)
        for name in twin.systems.keys() - own.keys():
            copier.separate(twin.systems[name], like=original.systems[name])
        # It refers to the copier, and the collector should not have to find that circle.
        memo.clear()
        return copied

    def fresh() -> Snapshot:
        for id, tree in twin.thinking.trees.items():
            if drawn := original.thinking.trees[id].settings_unlike(tree):
                state.trees[id].values.update(drawn | state.trees[id].values)
        copied = copy_once()
        while views.found_more():
            copied = copy_once()
        return copied

    children = {id: tree.children for id, tree in state.trees.items() if tree.children}
    try:
        snapshot.restore(twin, fresh, children, is_fork=True)
    except (NotData, RecursionError) as error:
        raise snapshot.blame(original, state, Copier(twin, counterparts, views).copy, "fork", error) from None
    for tree in original.waiting_trees:
        if tree.agent.alive:
            twin.replace_tree(counterpart(twin.world, tree.agent), _factory_for(twin, tree))


def _factory_for(twin: Engine, tree: Tree) -> Factory:
    return with_arguments(tree.factory, functools.partial(counterpart, twin.world))


def _tree_like(tree: Tree, agent: Any, twin: Engine) -> Tree:
    if spare := twin.spare_trees.get(id(tree.factory)):
        # A fork in another thread may have taken the last one since.
        with contextlib.suppress(IndexError):
            reused = spare.pop()
            reused.rebind(agent)
            return reused
    built = Tree(_factory_for(twin, tree), agent)
    if built.sizes != tree.sizes or (built.kinds != tree.kinds and _class_names(built) != _class_names(tree)):
        raise OutwitError(f"The factory of {agent!r} built a different tree this time. It must always build the same.")
    return built


def _class_names(tree: Tree) -> list[str]:
    """A factory may define its classes anew each time."""
    return [kind.__name__ for kind in tree.kinds]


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
    # A tree only reads its state, so one that holds nothing but numbers and text can serve as it is.
    trees = {
        id: tree._replace(values=duplicate(tree.values), tickets=duplicate(tree.tickets))
        if tree.tickets or not all_immutable(map(type, tree.values.values()))
        else tree
        for id, tree in state.trees.items()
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
