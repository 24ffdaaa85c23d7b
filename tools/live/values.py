"""Board values and `Param`s: which an agent has, changing one, and taking that back if the game cannot bear it."""

import math
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ... import bt, eqs
from ...bt.core.board import Board, SharedBoard
from ...bt.trees.binding import board_of
from ...common.errors import OutwitError, unknown
from ...eqs.parts.contexts import NO_DEFAULT
from ...eqs.running.query import blueprint_of
from .tuning import chain, difficulty_param

_MOST_ROWS = 200
_LONGEST_TEXT = 1000
_SUSPECT_FOR = 5.0
"""Game seconds."""
_ABSENT: Any = object()


class Holder(NamedTuple):
    label: str
    board: Board
    source: str
    """The board as Python."""


@dataclass
class Edit:
    holder: Holder
    key: str
    value: Any
    written: Any
    """What the game had before the first edit."""
    time: float
    is_param: bool


class Readers(NamedTuple):
    """What in an agent reads `Param`s."""

    params: list[eqs.Param]
    queries: list[eqs.Query]


class Values:
    def __init__(self) -> None:
        self.edits: dict[tuple[str, str], Edit] = {}
        """By the board's source and the key, the latest last."""

    def rows(self, agent: bt.Agent, readers: Readers) -> list[dict[str, Any]]:
        """For the page: the keys that `Param`s read, and then each other value that can be typed."""
        holders, rows = holders_of(agent), {}
        for key in dict.fromkeys(param.name for param in readers.params):
            holder = next((each for each in holders if dict.__contains__(each.board, key)), holders[-1])
            rows[holder.label, key] = self._row(holder, key, _read(holder, key, readers)) | _range_of(key, readers)
        for holder in holders:
            for key, value in holder.board.items():
                if type(key) is str and len(rows) < _MOST_ROWS and _kind_of(value):
                    rows.setdefault((holder.label, key), self._row(holder, key, value))
        return list(rows.values())

    def set(self, agent: bt.Agent, readers: Readers, owner: str, key: str, value: Any) -> None:
        holders = {each.label: each for each in holders_of(agent)}
        if owner not in holders:
            raise unknown(repr(agent), "board", owner, holders)
        holder, params = holders[owner], [each for each in readers.params if each.name == key]
        if not (params or dict.__contains__(holder.board, key)):
            raise unknown("That board", "key", key, holder.board)
        now = _read(holder, key, readers)
        value = _like(now, value, key, _range_of(key, readers) if params else {})
        trial = ChainMap({key: value}, agent.board)
        for param in params:
            param.read(trial)
        for blueprint in (blueprint_of(each) for query in readers.queries for each in chain(query)):
            if key in (each.name for each in blueprint.params):
                blueprint.plan({each: each.read(trial) for each in blueprint.params})
        holder.board[key] = value
        earlier = self.edits.pop((holder.source, key), None)
        written = earlier.written if earlier else now
        self.edits[holder.source, key] = Edit(holder, key, value, written, agent.world.time, bool(params))

    def changed(self) -> list[Edit]:
        return [each for each in self.edits.values() if each.value != each.written]

    def take_back(self, error: Exception, now: float) -> Edit | None:
        """Undo the edit whose key an error names, or else the latest if it was a moment ago."""
        named = [each for each in self.edits.values() if f'"{each.key}"' in str(error)]
        suspects = named or [each for each in self.edits.values() if now - each.time <= _SUSPECT_FOR]
        if not suspects:
            return None
        edit = self.edits.pop((suspects[-1].holder.source, suspects[-1].key))
        # The value before may have been a bad one too, as when a slider is dragged. The game's own was not.
        if edit.written is _ABSENT:
            edit.holder.board.pop(edit.key, None)
        else:
            edit.holder.board[edit.key] = edit.written
        return edit

    def carry_over(self, world: bt.World) -> None:
        """A new game keeps the `Param`s of the world's board. Other values were the state of the old one."""
        holder = _world_holder(world)
        self.edits = {at: each for at, each in self.edits.items() if each.is_param and at[0] == holder.source}
        for edit in self.edits.values():
            edit.holder, edit.time = holder, world.time
            world.board[edit.key] = edit.value

    def _row(self, holder: Holder, key: str, value: Any) -> dict[str, Any]:
        row = {"owner": holder.label, "key": key, "kind": _kind_of(value) or "either", "value": _as_data(value)}
        edit = self.edits.get((holder.source, key))
        return row | ({"written": _as_data(edit.written)} if edit and edit.value != edit.written else {})


def holders_of(agent: bt.Agent) -> list[Holder]:
    """The boards that it reads, nearest first."""
    world = agent.world
    is_named = world.board.get(agent.name) is agent
    own = f"world.board[{agent.name!r}].board" if is_named else f"world.entities[{agent.id}].board"
    holders = [Holder("own", agent.board, own)]
    for name, system in world.systems.items():
        board = getattr(system, "board", None)
        if isinstance(board, SharedBoard) and any(each is agent.board for each in board.readers):
            holders.append(Holder(f"squad {name}", board, f"world.systems[{name!r}].board"))
    if agent.team is not None:
        holders.append(Holder(f"team {agent.team}", world.team_board(agent.team), f"world.team_board({agent.team!r})"))
    return [*holders, _world_holder(world)]


def readers_in(agent: bt.Agent) -> Readers:
    params, queries = list(_inside(agent.senses.dials)), []
    for node in agent.root.iterate():
        found = list(_inside(list(vars(node).values())))
        queries += [each for each in found if isinstance(each, eqs.Query)]
        inputs = (blueprint_of(each).params if isinstance(each, eqs.Query) else [each] for each in found)
        # In a subtree, a name may stand for another key, or for one of its own.
        board = board_of(node)
        params += [each for some in inputs for each in some if board.get(each.name) is agent.board.get(each.name)]
    return Readers(list(dict.fromkeys(params)), queries)


def _inside(value: Any, depth: int = 4) -> Iterator[Any]:
    if isinstance(value, eqs.Param | eqs.Query):
        yield value
    elif depth and type(value) in (tuple, list, dict) and len(value) <= _MOST_ROWS:
        for each in value.values() if type(value) is dict else value:
            yield from _inside(each, depth - 1)


def _world_holder(world: bt.World) -> Holder:
    return Holder("world", world.board, "world.board")


def _read(holder: Holder, key: str, readers: Readers) -> Any:
    defaults = (each.default for each in readers.params if each.name == key and each.default is not NO_DEFAULT)
    return holder.board.get(key, next(defaults, _ABSENT))


def _range_of(key: str, readers: Readers) -> dict[str, Any]:
    """The names that a key's `Param`s know, whether it may be a number too, and their places if it is a dial."""
    params = [each for each in readers.params if each.name == key]
    tests = (test for query in readers.queries for each in chain(query) for test in each.tests)
    models: Any = [test for test in tests if (given := difficulty_param(test)) and given.name == key]
    names = [name for each in params for name, _ in each.named]
    dials = [list(each.named) for each in params if each.ends]
    if not (names or dials):
        names = [name for test in models for name in test.path.info.levels]
    kind = {"kind": "name" if any(each.named and not each.ends for each in params) else "either"} if names else {}
    return {"param": True, "names": list(dict.fromkeys(names)), "dial": dials[0] if dials else None, **kind}


def _kind_of(value: Any) -> str | None:
    value = _plain(value)
    kind = type(value)
    if kind is tuple:
        return "point" if len(value) in (2, 3) and all(_kind_of(each) == "number" for each in value) else None
    if kind is str:
        return "text" if len(value) <= _LONGEST_TEXT else None
    return {bool: "flag", int: "number", float: "number"}.get(kind)


def _as_data(value: Any) -> Any:
    """None for what JSON cannot hold."""
    kind = _kind_of(value)
    if kind == "point":
        return list(map(_as_data, value))
    if kind is None or (kind == "number" and not -math.inf < value < math.inf):
        return None
    return _plain(value)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _like(now: Any, value: Any, key: str, limits: dict[str, Any]) -> Any:
    """A value from the page in the form that the key has, since the game's code counts on that."""
    value = tuple(map(float, value)) if type(value) is list else value
    kind = limits.get("kind") or _kind_of(now) or ("either" if limits else "")
    if not kind:
        raise OutwitError(f'"{key}" holds a {type(now).__name__}, which cannot be typed in.')
    allowed = {"name": ("text",), "either": ("text", "number")}.get(kind, (kind,))
    if _kind_of(value) not in allowed or (kind == "point" and len(value) != len(now)):
        wanted = f"point of {len(now)} numbers" if kind == "point" else " or a ".join(allowed)
        raise OutwitError(f'"{key}" must be a {wanted}, not {value!r:.40}.')
    return float(value) if type(value) is int and isinstance(now, float) else value
