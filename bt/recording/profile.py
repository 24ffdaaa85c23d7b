"""Where the time of a tick goes, node by node."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from ...common.text import table
from ..trees.children import tree_of
from ..world import Agent


@dataclass
class NodeCost:
    path: str
    calls: int = 0
    seconds: float = 0.0
    """In the node itself, without its children."""


class Profile:
    """Times the nodes of some agents inside a `with` block. Nodes with the same path are added up."""

    def __init__(self, agents: Iterable[Agent]) -> None:
        self._agents = list(agents)
        self._costs: dict[str, NodeCost] = {}
        self._open: list[list[Any]] = []
        self._replaced: list[tuple[Any, str, Any]] = []

    @property
    def nodes(self) -> list[NodeCost]:
        """The costliest first."""
        return sorted(self._costs.values(), key=lambda cost: -cost.seconds)

    def __enter__(self) -> Self:
        for agent in self._agents:
            tree_of(agent.root).wake()
            for node in agent.root.iterate():
                path = tree_of(agent.root).path_to(node)
                cost = self._costs.setdefault(path, NodeCost(path))
                self._replace(node, "_bt_run", self._timed(node, cost, node._bt_run))  # pyright: ignore
                self._replace(node, "tick", self._timed_tick(node, cost, node.tick))
        return self

    def __exit__(self, *_: object) -> None:
        for node, name, own in self._replaced:
            if own is None:
                delattr(node, name)
            else:
                setattr(node, name, own)
        self._replaced.clear()

    def __repr__(self) -> str:
        rows = [
            (f"{c.seconds * 1e3:.2f}", c.calls, f"{c.seconds * 1e6 / c.calls:.1f}", c.path)
            for c in self.nodes
            if c.calls
        ]
        return table([("own ms", "calls", "us per call", "node"), *rows])

    def _replace(self, node: Any, name: str, method: Callable[[], Any]) -> None:
        self._replaced.append((node, name, vars(node).get(name)))
        setattr(node, name, method)

    def _timed_tick(self, node: Any, cost: NodeCost, tick: Callable[[], Any]) -> Callable[[], Iterator[Any]]:
        """A generator does its work while it is read, so it is read to the end under the clock."""
        timed = self._timed(node, cost, lambda: list(tick()))

        def replacement() -> Iterator[Any]:
            yield from timed()

        return replacement

    def _timed(self, node: Any, cost: NodeCost, call: Callable[[], Any]) -> Callable[[], Any]:
        def timed() -> Any:
            if self._open and self._open[-1][0] is node:
                return call()
            self._open.append(frame := [node, 0.0])
            start = time.perf_counter()
            try:
                return call()
            finally:
                spent = time.perf_counter() - start
                self._open.pop()
                cost.calls += 1
                cost.seconds += spent - frame[1]
                if self._open:
                    self._open[-1][1] += spent

        return timed
