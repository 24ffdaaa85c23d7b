"""Saved games: one JSON file with a version, the cast, the outline of each tree, and the state."""

import functools
import hashlib
import itertools
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from shapely.errors import ShapelyError

from ...common.errors import OutwitError, unknown
from ...common.files import FilePath, read_versioned, write_whole
from ...eqs import Level
from ..systems.base import System
from ..trees.factories import name_of
from ..trees.tree import Factory, Tree
from . import snapshot
from .encoding import Decoder, Encoder
from .snapshot import Member, NotData

if TYPE_CHECKING:
    from ..world import World

W = TypeVar("W", bound="World")

FORMAT = 1


def save(world: "World", path: FilePath, trees: Mapping[str, Factory]) -> Path:
    if world._leaving is not None or world._is_closed:
        raise OutwitError("A world can be saved only between steps, and before it is closed.")
    try:
        recipes = _Recipes(world, trees)
        cast = [
            [*each[:3], sorted(each.tags), each.factory and recipes.number(each)] for each in snapshot.cast_of(world)
        ]
        state = Encoder(world).encode(snapshot.get_state(world))
    except NotData as error:
        raise error.explained(world, "save") from None
    file = {
        "outwit_save": FORMAT,
        "level": world.level and {"bounds": world.level.bounds, "walls": _fingerprint(world.level)},
        "systems": [system.name for system in world._systems],
        "stateful": [system.name for system in snapshot.stateful(world._systems)],
        "teams": list(world._teams),
        "trees": recipes.all,
        "cast": cast,
        "state": state,
    }
    return write_whole(path, json.dumps(file, separators=(",", ":"), allow_nan=False).encode())


class _Recipes:
    """Each distinct factory, as its name, the arguments of a `functools.partial`, and the tree that it built."""

    def __init__(self, world: "World", named: Mapping[str, Factory]) -> None:
        self._world, self._names = world, {id(factory): name for name, factory in named.items()}
        self._functions: dict[str, Any] = {}
        self._numbers: dict[int, int] = {}
        self.all: list[dict[str, Any]] = []

    def number(self, member: Member) -> int:
        if id(member.factory) not in self._numbers:
            self._numbers[id(member.factory)] = len(self.all)
            self.all.append(self._recipe(member.factory, self._world._entities[member.id]))
        return self._numbers[id(member.factory)]

    def _recipe(self, function: Any, agent: Any) -> dict[str, Any]:
        remedy = "Name it in save(path, trees={name: factory}), and pass the same mapping to load."
        arguments = None
        if id(function) not in self._names and isinstance(function, functools.partial):
            try:
                arguments = Encoder(self._world).encode((function.args, function.keywords))
            except NotData as error:
                raise OutwitError(
                    f"The factory of {agent!r} is given a {type(error.value).__name__}. {remedy}"
                ) from None
            function = function.func
        name = self._names.get(id(function), name_of(function))
        if name == "<lambda>" or self._functions.setdefault(name, function) != function:
            raise OutwitError(f'The factory of {agent!r} has no name of its own: "{name}". {remedy}')
        return {"name": name, "arguments": arguments, "outline": agent._tree.outline()}


def load(
    world: W,
    path: FilePath,
    trees: Iterable[Factory] | Mapping[str, Factory],
    systems: Iterable[System],
    types: Iterable[type],
) -> W:
    file = read_versioned(path, "outwit_save", FORMAT, "saved game")
    trees = [trees] if callable(trees) else trees
    factories: Any = dict(trees) if isinstance(trees, Mapping) else {name_of(each): each for each in trees}
    try:
        _load(world, file, factories, list(systems), list(types))
    except OutwitError as error:
        raise type(error)(f"{path} cannot be loaded. {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, ShapelyError) as error:
        raise OutwitError(
            f"{path} is damaged, or does not fit this code ({error!r:.120}). Load another save."
        ) from error
    return world


def _load(world: "World", file: Any, factories: dict[str, Any], systems: list[System], types: list[type]) -> None:
    level = world.level
    if (file["level"] and tuple(file["level"]["bounds"])) != (level and level.bounds):
        saved = f"a level with bounds {file['level']['bounds']}" if file["level"] else "no level"
        raise OutwitError(f"It was saved with {saved}. Pass the same one.")
    for system in systems:
        later = file["systems"][file["systems"].index(system.name) + 1 :] if system.name in file["systems"] else []
        world.add_system(system, next((name for name in later if name in world.systems), None))
    for name in set(file["stateful"]) - world.systems.keys():
        raise OutwitError(f'It has the state of the system "{name}". Pass a new one in systems=[...].')

    @functools.cache
    def factory(number: int) -> Any:
        recipe = file["trees"][number]
        if recipe["name"] not in factories:
            raise unknown("trees=", "factory", recipe["name"], factories)
        if recipe["arguments"] is None:
            return factories[recipe["name"]]
        args, keywords = Decoder(world, level, types).decode(recipe["arguments"])
        return functools.partial(factories[recipe["name"]], *args, **keywords)

    def build(number: int, agent: Any) -> Tree:
        tree = Tree(factory(number), agent)
        _check_fit(tree, file["trees"][number])
        return tree

    cast = [Member(id, name, team, frozenset(tags), number) for id, name, team, tags, number in file["cast"]]
    snapshot.populate(world, file["teams"], cast, build)
    snapshot.set_state(world, lambda: Decoder(world, level, types).decode(file["state"]))
    world._movement.check_routes(world)
    world._sensing.prepare(world)
    for agent in world.agents:
        world._movement.admit(agent)
    if level and file["level"]["walls"] != _fingerprint(level):
        world._movement.level_changed(world)


def _check_fit(tree: Tree, recipe: dict[str, Any]) -> None:
    for position, (now, then) in enumerate(itertools.zip_longest(tree.outline(), recipe["outline"])):
        if now != then:
            place = f", at {tree.path_to(tree.nodes[position])}," if now else ""
            raise OutwitError(
                f'The tree "{recipe["name"]}" has changed{place} from {then or "nothing"} to {now or "nothing"}. '
                "Load it with the code that saved it."
            )


def _fingerprint(level: Level) -> str:
    return hashlib.sha256(level.obstacles.wkb).hexdigest()[:16]
