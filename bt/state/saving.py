"""Writing a saved game. docs/saves.md describes the document."""

import functools
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...common.errors import OutwitError
from ...common.files import FilePath, write_whole
from ...eqs import Level
from ...eqs.level.level import layout_of
from ..core.entity import Actor, Entity
from ..systems.engine import Engine
from ..trees.attributes import attributes_of
from ..trees.factories import name_of
from ..trees.node_state import split
from ..trees.ticking import INVALID
from ..trees.tree import Factory, Tree, TreeState
from . import records, snapshot
from .encoding import Encoder, to_json
from .hooks import HookNames
from .outlines import Outline, outline_of
from .snapshot import NotData, Snapshot
from .views import Views

FORMAT = 2

_NAME_IT = "Name it in save(path, trees={name: factory}), and pass the same mapping to load."


def save(engine: Engine, path: FilePath, named: Mapping[str, Factory]) -> Path:
    if engine.is_stepping or engine.is_closed:
        raise OutwitError("A world can be saved only between steps, and before it is closed.")
    state, views = snapshot.take(engine), Views()
    try:
        text = to_json(_Writer(engine, named, views).document(state))
        if views.found_more():
            text = to_json(_Writer(engine, named, views).document(state))
    except (NotData, RecursionError) as error:
        raise snapshot.blame(engine, state, _Writer(engine, named, views).encoder.encode, "save", error) from None
    return write_whole(path, text)


def fingerprint(level: Level) -> str:
    walls = [floor.terrain.fingerprint for floor in layout_of(level).floors]
    return hashlib.sha256(b"".join(walls)).hexdigest()[:16]


class _Writer:
    def __init__(self, engine: Engine, named: Mapping[str, Factory], views: Views) -> None:
        self._engine, self._names = engine, {id(factory): name for name, factory in named.items()}
        self.encoder = Encoder(engine, self._path_of, views, HookNames(named))
        self._factories: list[dict[str, Any]] = []
        self._functions: dict[str, Any] = {}
        self._recipes: dict[Any, tuple[int, Outline]] = {}

    def document(self, state: Snapshot) -> dict[str, Any]:
        settings, roster, encode = state.settings, self._engine.roster, self.encoder.encode
        level, columns = settings.level, self.encoder.body(settings.bodies.T.tolist())
        return {
            "outwit_save": FORMAT,
            "time": float(settings.time),
            "steps": settings.steps,
            "next_id": settings.next_id,
            "on_error": settings.on_error,
            "random": encode(settings.rng),
            "level": level and {"bounds": level.bounds, "walls": fingerprint(level), "now": encode(level)},
            "own": [name for name in ("sight", "navigator") if getattr(roster, f"own_{name}") is not None],
            "board": encode(state.board),
            "teams": [{"name": team, "board": encode(values)} for team, values in state.teams.items()],
            "entities": [self._entity(entity, state) for entity in roster.entities.values()],
            "bodies": {"id": settings.body_order, **columns},
            "factories": self._factories,
            "systems": [
                {"name": name}
                | ({"kind": type(system).__name__} if type(system) in records.SYSTEMS else {})
                | ({"state": encode(state.systems[name])} if name in state.systems else {})
                for name, system in self._engine.systems.items()
            ],
            "shared": self.encoder.shared(),
        }

    def _entity(self, entity: Entity, state: Snapshot) -> dict[str, Any]:
        entry: dict[str, Any] = {"id": entity.id, "name": entity.name, "team": entity.team, "tags": sorted(entity.tags)}
        entry["board"] = self.encoder.encode(state.boards[entity.id])
        entry["attributes"] = self.encoder.encode(state.attributes.get(entity.id, {}))
        if isinstance(entity, Actor):
            tree = self._engine.thinking.trees[entity.id]
            nodes = self._nodes(tree, state.trees[entity.id])
            entry |= {"factory": self._recipe(tree)[0], "enabled": bool(entity.enabled), "nodes": nodes}
        return entry

    def _nodes(self, tree: Tree, state: TreeState) -> dict[str, Any]:
        """By path. What is as in a new tree is left out."""
        for added in tree.members()[len(tree.nodes) :]:
            self._path_of(tree, added)
        outline, encode = self._recipe(tree)[1], self.encoder.encode
        paths = [each.path for each in outline.entries]
        nodes: list[dict[str, Any]] = [{} if each is INVALID else {"status": each.name} for each in state.statuses]
        for position, current in state.current.items():
            if current is not None:
                nodes[position]["current"] = paths[current]
        for position, children in state.children.items():
            if children != outline.children[position]:
                nodes[position]["children"] = [paths[child] for child in children]
        for position, ticket in state.tickets.items():
            nodes[position]["ticket"] = encode(ticket)
        for key, value in state.values.items():
            position, attribute = split(key)
            name = attributes_of(type(tree.nodes[position])).name_in_saves(attribute)
            nodes[position].setdefault("state", {})[name] = encode(value)
        return {path: node for path, node in zip(paths, nodes, strict=True) if node}

    def _path_of(self, tree: Tree, node: Any) -> str:
        if node not in tree.nodes:
            raise OutwitError(
                f"{tree.agent!r} has the node {tree.path_to(node)}, which was added while it ran, so its factory "
                "cannot rebuild it. Build the node in the factory and guard it with a condition, or use replace_tree."
            )
        return self._recipe(tree)[1].entries[tree.nodes.index(node)].path

    def _recipe(self, tree: Tree) -> tuple[int, Outline]:
        """The place of a tree's factory among those of the save, and the outline of what it built."""
        key = id(tree.factory), tuple(tree.names), tuple(tree.sizes)
        if key not in self._recipes:
            outline, entry = outline_of(tree), {}
            self._recipes[key] = len(self._factories), outline
            self._factories.append(entry)
            entry |= self._call(tree) | {"outline": [each._asdict() for each in outline.entries]}
        return self._recipes[key]

    def _call(self, tree: Tree) -> dict[str, Any]:
        """A factory as its name and the arguments of a `functools.partial`."""
        function, arguments = tree.factory, None
        if id(function) not in self._names and isinstance(function, functools.partial):
            try:
                arguments = self.encoder.encode([list(function.args), dict(function.keywords)])
            except NotData as error:
                kind = type(error.value).__name__
                raise OutwitError(f"The factory of {tree.agent!r} is given a {kind}. {_NAME_IT}") from None
            function = function.func
        name = self._names.get(id(function), name_of(function))
        if name == "<lambda>" or self._functions.setdefault(name, function) != function:
            raise OutwitError(f'The factory of {tree.agent!r} has no name of its own: "{name}". {_NAME_IT}')
        return {"name": name, "arguments": arguments}
