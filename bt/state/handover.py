"""Handing the state of a running tree to one that is built from edited code, as a load after a patch would."""

from collections.abc import Iterator
from typing import Any

from py_trees.behaviour import Behaviour

from ..systems.engine import Engine
from ..trees.attributes import attributes_of
from ..trees.factories import translated
from ..trees.given import is_code, is_literal
from ..trees.node_state import ABSENT, split
from ..trees.ticking import INVALID, halt
from ..trees.tree import Factory, Tree, forget_survey
from . import records
from .notes import Notes
from .outlines import outline_of
from .refitting import Fit, Refit


class Handover:
    """Make it before the code changes. Only `finish` touches the running tree."""

    def __init__(self, engine: Engine, old: Tree) -> None:
        self._engine, self._old = engine, old
        # Only what the old code gives a node can tell its settings from its state.
        self._as_built = Tree(old.factory, old.agent)
        self._as_built.shut_down()
        self._new: Tree | None = None

    def prepare(self, factory: Factory) -> None:
        """Build the new tree and set it up. Whatever that writes over on the boards is put back."""
        agent, roster = self._old.agent, self._engine.roster
        boards = [agent.board, roster.board, *roster.teams.values()]
        before = [dict(board.items()) for board in boards]
        forget_survey(factory)
        try:
            self._new = Tree(factory, agent)
            self._new.set_up()
        finally:
            for board, values in zip(boards, before, strict=True):
                for key, value in values.items():
                    if board.get(key, ABSENT) is not value:
                        board[key] = value

    def cancel(self) -> None:
        if self._new is not None:
            self._new.shut_down()

    def finish(self, name: str, notes: Notes) -> None:
        engine, old, new = self._engine, self._old, self._new
        if new is None or engine.thinking.trees.get(old.agent.id) is not old:
            return self.cancel()
        engine.spare_trees.clear()
        outline = outline_of(old)
        fit, paths = Fit(name, outline, outline_of(new), notes), [each.path for each in outline.entries]
        old.take_assignments()
        if old.edited:
            notes.add(f'A tree "{name}" was edited while it ran, and starts afresh.')
            paths = []
        twins = {node: new.nodes[fit.position_of[p]] for node, p in zip(old.nodes, paths) if p in fit.position_of}  # noqa: B905
        for node in old.nodes:
            if node not in twins and node.status is not INVALID:
                halt(node)
        for ticket in old.tickets.values():
            ticket.cancel()
        nodes = dict(self._nodes(paths, twins)) if paths else {}
        refit, fresh = Refit(new, nodes, fit, _Translator(twins)), new.get_state()
        old.shut_down()
        engine.thinking.install(new)
        new.set_state(refit.state)
        refit.finish(fresh._replace(values={}))

    def _nodes(self, paths: list[str], twins: dict[Any, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
        """As a save describes them, but with the values themselves."""
        state, nodes = self._old.get_state(), self._old.nodes
        described: list[dict[str, Any]] = [{"status": status.name, "state": {}} for status in state.statuses]
        for position, current in state.current.items():
            if current is not None:
                described[position]["current"] = paths[current]
        for key, value in state.values.items():
            position, attribute = split(key)
            node = nodes[position]
            if value is not ABSENT and not (node in twins and self._is_given(position, attribute, value, twins[node])):
                described[position]["state"][attributes_of(type(node)).name_in_saves(attribute)] = value
        return zip(paths, described, strict=True)

    def _is_given(self, position: int, attribute: str, value: Any, twin: Any) -> bool:
        """Whether the new code has the say: for functions and queries, and for a number that has been edited."""
        new = getattr(twin, attribute, ABSENT)
        if new is ABSENT or self._as_built.kinds != self._old.kinds:
            return False
        old = getattr(self._as_built.nodes[position], attribute, ABSENT)
        return (is_code(new) and is_code(value)) or (is_literal([old, new]) and old != new)


class _Translator:
    """Stands in for the decoder of a load."""

    def __init__(self, twins: dict[Any, Any]) -> None:
        self._twins, self.lost_nodes = twins, 0

    def decode(self, value: Any) -> Any:
        return translated(value, self._twin_of)

    def record_name(self, value: Any) -> str | None:
        return records.NAMES.get(type(value))

    def _twin_of(self, value: Any) -> Any:
        if not isinstance(value, Behaviour):
            return value
        self.lost_nodes += value not in self._twins
        return self._twins.get(value)
