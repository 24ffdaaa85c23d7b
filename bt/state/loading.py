"""Reading a saved game into an empty world."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from shapely.errors import ShapelyError

from ...common.checks import finite, one_of, whole
from ...common.errors import OutwitError, unknown
from ...common.files import FilePath, read_with_version
from ..core.bodies import TEAM
from ..core.system import System
from ..systems.engine import Engine
from ..trees.factories import name_of
from ..trees.tree import Tree, TreeState
from . import records, snapshot, upgrading
from .decoding import Decoder, Source, row_from
from .hooks import hook_name
from .notes import Notes
from .outlines import Entry, Outline, outline_of
from .refitting import Fit, Refit
from .saving import FORMAT, fingerprint
from .snapshot import Member, Settings, Snapshot

Factories = Iterable[Callable[..., Any]] | Mapping[str, Callable[..., Any]]

_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, ShapelyError)
_FIELDS = {
    "the save": "time steps next_id on_error random level own board teams entities bodies factories systems shared",
    "the level": "bounds walls now",
    "a team": "name board",
    "an entity": "id name team tags board attributes factory enabled nodes",
    "a factory": "name arguments outline",
    "an outline": "path kind name children",
    "a system": "name kind state",
}


def load(
    engine: Engine, path: FilePath, trees: Factories, systems: Iterable[System], types: Iterable[type], strict: bool
) -> list[str]:
    """Returns the ways in which the game differs from the saved one."""
    version, document = read_with_version(path, "outwit_save", FORMAT, "saved game")
    trees = [trees] if callable(trees) else trees
    factories: Any = dict(trees) if isinstance(trees, Mapping) else {name_of(each): each for each in trees}
    try:
        loader = _Loader(engine, upgrading.from_version_1(document) if version == 1 else document, types, factories)
        notes = loader.load(factories, systems)
        if strict and notes:
            raise OutwitError(
                f"It would not go on exactly. {' '.join(notes)} To go on all the same, leave out strict=."
            )
    except BaseException as error:
        engine.close()
        if isinstance(error, OutwitError):
            raise type(error)(f"{path} cannot be loaded. {error}") from None
        if isinstance(error, _DAMAGE):
            raise OutwitError(
                f"{path} is damaged, or does not fit this code ({error!r:.120}). Load another save."
            ) from error
        raise
    return notes


class _Loader:
    def __init__(self, engine: Engine, document: dict[str, Any], types: Iterable[type], factories: Any) -> None:
        self._engine, self._document, self._notes = engine, document, Notes()
        by_name = {hook_name(kind): kind for kind in types}
        functions = by_name | {hook_name(each): each for each in factories.values()} | factories
        self._source = Source(
            engine, engine.roster.space.level, by_name, document["shared"], self._node_at, self._notes, functions
        )
        self._agents = {each["id"]: each for each in document["entities"] if "factory" in each}
        self._fits: dict[int, Fit] = {}
        self._refits: dict[int, Refit] = {}
        self._fresh: dict[int, TreeState] = {}

    def load(self, factories: Mapping[str, Any], systems: Iterable[System]) -> list[str]:
        engine, document = self._engine, self._document
        self._note_unknown_fields()
        has_same_walls = self._check_space()
        self._add_systems(systems)
        cast = [
            Member(each["id"], each["name"], each["team"], frozenset(each["tags"]), "factory" in each)
            for each in document["entities"]
        ]
        snapshot.populate(engine, [team["name"] for team in document["teams"]], cast)
        self._build_trees(factories)
        children = {id: found for id, each in self._agents.items() if (found := self._fits[id].children(each["nodes"]))}
        snapshot.restore(engine, self._snapshot, children, is_fork=False)
        engine.movement.check()
        for id, refit in self._refits.items():
            refit.finish(self._fresh[id])
        if not has_same_walls:
            self._notes.add("The level's walls have changed, so agents find their ways again.")
            engine.movement.space_changed()
        return list(self._notes.all)

    def _note_unknown_fields(self) -> None:
        document = self._document
        parts = {
            "the save": [document],
            "the level": filter(None, [document["level"]]),
            "a team": document["teams"],
            "an entity": document["entities"],
            "a factory": document["factories"],
            "an outline": [entry for factory in document["factories"] for entry in factory["outline"]],
            "a system": document["systems"],
        }
        for where, found in parts.items():
            self._notes.unknown((name for each in found for name in each), _FIELDS[where].split(), where)

    def _check_space(self) -> bool:
        """Returns whether the walls are as they were."""
        saved, roster, level = self._document["level"], self._engine.roster, self._source.level
        if (saved and tuple(saved["bounds"])) != (level and level.bounds):
            had = f"a level with bounds {saved['bounds']}" if saved else "no level"
            raise OutwitError(f"It was saved with {had}. Pass the same one.")
        for name, own in (("sight", roster.own_sight), ("navigator", roster.own_navigator)):
            if name in self._document["own"] and own is None:
                raise OutwitError(f"It was saved with the game's own {name}. Pass that in {name}=.")
            if name not in self._document["own"] and own is not None:
                self._notes.add(f"It was saved without the game's own {name}.")
        self._notes.unknown(self._document["own"], ("sight", "navigator"), '"own"')
        return level is None or saved["walls"] == fingerprint(level)

    def _add_systems(self, systems: Iterable[System]) -> None:
        engine, saved = self._engine, {each["name"]: each for each in self._document["systems"]}
        makers = {kind.__name__: make for kind, make in records.SYSTEMS.items()}
        ours = [makers[each["kind"]](engine.world, name) for name, each in saved.items() if "kind" in each]
        given = list(systems)
        for system in given:
            if type(system) in records.SYSTEMS:
                raise OutwitError(
                    f"{system!r} is of another world, and a load makes its own. Leave it out of systems=, and read "
                    f'the new one from world.systems["{system.name}"].'
                )
        for system in (*ours, *given):
            name, order = getattr(system, "name", None), list(saved)
            later = order[order.index(name) + 1 :] if name in order else []
            engine.add_system(system, next((each for each in later if each in engine.systems), None))
        stateful = snapshot.stateful(engine)
        for name in [name for name, each in saved.items() if "state" in each and name not in stateful]:
            if name not in engine.systems:
                raise OutwitError(f'It has the state of the system "{name}". Pass a new one in systems=[...].')
            self._notes.add(f'The system "{name}" no longer has get_state, so its state is dropped.')
        for name in [name for name in stateful if "state" not in saved.get(name, ())]:
            self._notes.add(f'The system "{name}" has no state in the save, and starts afresh.')

    def _build_trees(self, factories: Mapping[str, Any]) -> None:
        built: dict[int, Any] = {}
        fits: dict[Any, Fit] = {}
        for agent in self._engine.roster.actors:
            number = self._agents[agent.id]["factory"]
            recipe = self._document["factories"][number]
            if number not in built:
                built[number] = self._factory(recipe, factories)
            self._engine.thinking.install(tree := Tree(built[number], agent))
            if (key := (number, tuple(tree.names))) not in fits:
                outline = outline_of(tree)
                fits[key] = Fit(recipe["name"], _saved_outline(recipe["outline"], outline), outline, self._notes)
            self._fits[agent.id] = fits[key]

    def _factory(self, recipe: dict[str, Any], factories: Mapping[str, Any]) -> Any:
        if recipe["name"] not in factories:
            raise unknown("trees=", "factory", recipe["name"], factories)
        if recipe["arguments"] is None:
            return factories[recipe["name"]]
        args, keywords = Decoder(self._source).decode(recipe["arguments"])
        return functools.partial(factories[recipe["name"]], *args, **keywords)

    def _node_at(self, id: int, path: str) -> Any:
        position = self._fits[id].position_of.get(path)
        return None if position is None else self._engine.thinking.trees[id].nodes[position]

    def _snapshot(self) -> Snapshot:
        document, decoder, trees = self._document, Decoder(self._source), self._engine.thinking.trees
        decode = decoder.decode
        self._refits = {
            id: Refit(trees[id], each["nodes"], self._fits[id], decoder) for id, each in self._agents.items()
        }
        self._fresh = {id: tree.get_state() for id, tree in trees.items() if tree.is_set_up}
        state = Snapshot(
            self._settings(decoder),
            board=decode(document["board"]),
            teams={team["name"]: decode(team["board"]) for team in document["teams"]},
            boards={each["id"]: decode(each["board"]) for each in document["entities"]},
            attributes={each["id"]: decode(each["attributes"]) for each in document["entities"]},
            trees={id: refit.state for id, refit in self._refits.items()},
            systems={each["name"]: decode(each["state"]) for each in document["systems"] if "state" in each},
        )
        if decoder.lost_nodes:
            self._notes.add("A board, an entity or a system refers to a node that is gone, and has None in its place.")
        for system in self._engine.own_systems:
            if system.name in state.systems:
                self._notes.unknown(state.systems[system.name], system.get_state(), f'the system "{system.name}"')
        return state

    def _settings(self, decoder: Decoder) -> Settings:
        document, roster = self._document, self._engine.roster
        columns = dict(document["bodies"])
        order = columns.pop("id")
        ids = [each["id"] for each in document["entities"]]
        if not sorted(order) == ids == list(roster.entities) or np.shape(columns["x"]) != (len(ids),):
            raise ValueError("the bodies are not those of the entities")
        rows = np.zeros((len(order), len(roster.bodies.columns)))
        for column, values in enumerate(row_from(columns, self._source)):
            rows[:, column] = values
        rows[:, TEAM] = [roster.team_number(roster.entities[id].team) for id in order]
        return Settings(
            finite(document["time"], "Its time"),
            whole(document["steps"], "Its steps"),
            whole(document["next_id"], "Its next_id", max(order, default=-1) + 1),
            one_of(document["on_error"], "Its on_error", ("raise", "disable")),
            decoder.decode(document["random"]),
            document["level"] and decoder.decode(document["level"]["now"]),
            order,
            rows,
            disabled=[id for id, each in self._agents.items() if not each["enabled"]],
        )


def _saved_outline(entries: list[dict[str, Any]], today: Outline) -> Outline:
    """Version 1 does not say which nodes are decorators, but today's nodes of the same class do."""
    sizes = upgrading.DECORATORS | {each.kind: each.children for each in today.entries}
    return Outline(
        [
            Entry(each["path"], each["kind"], each["name"], sizes.get(each["kind"], 0) if size is None else size)
            for each in entries
            for size in [each["children"]]
        ]
    )
