"""An action in a region, and how it becomes an action at an exact spot."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from .... import eqs
from ....common.checks import Point, as_point
from ....common.errors import unknown
from .game import Game
from .regions import Region


class Move(NamedTuple):
    action: str
    region: Region
    joins: bool = False
    """Whether it is done at the spot where the player is doing it."""

    def __str__(self) -> str:
        return f"{self.action} with the player" if self.joins else f"{self.action} in {self.region}"

    def plain(self) -> tuple[Any, ...]:
        return self.action, tuple(self.region), self.joins

    @classmethod
    def of(cls, plain: Any) -> Self:
        return cls(plain[0], Region(*plain[1]), plain[2])


Course: TypeAlias = tuple[Move, ...]
"""What a companion plans: one move, two in a row, or none."""

WAIT: Course = ()


def central_query() -> eqs.Query:
    return eqs.Query(eqs.Points("spots"), eqs.Distance("centre").prefer_low(), name="central spot")


@dataclass(frozen=True)
class Placing:
    """The rules of where a move may be made, the same in the live game and in its copies."""

    player: str
    queries: Mapping[str, eqs.Query]
    """One for each action."""
    reserve: Mapping[str, float]

    def allows(self, game: Game, actor: str, move: Move) -> bool:
        return next(self._open_spots(game, actor, move), None) is not None

    def open_to_player(self, game: Game, moves: list[Move]) -> list[Move]:
        return [move for move in moves if self.allows(game, self.player, move)]

    def spot(self, game: Game, actor: str, move: Move, seed: int) -> Point | None:
        """The pick of the action's query among the spots that are open. Helping leaves nothing to pick."""
        spots = list(self._open_spots(game, actor, move))
        if not spots or move.joins:
            return spots[0] if spots else None
        contexts = {**game.contexts(actor), "spots": np.array(spots), "centre": move.region.centre}
        best = self.queries[move.action].run(game.level, contexts, rng=seed).best
        if best is None:
            return None
        # A query with a generator of its own may have picked a point that was never offered.
        best = as_point(getattr(best, "position", best))
        return best if move.region.contains(best) and self._is_open(game, actor, move.action, best) else None

    def _open_spots(self, game: Game, actor: str, move: Move) -> Iterator[Point]:
        if move.joins:
            current = game.doing(self.player)
            spots = [current.spot] if current and current.action == move.action else []
        else:
            spots = filter(move.region.contains, game.spots(move.action, move.region))
        return (spot for spot in spots if self._is_open(game, actor, move.action, spot))

    def _is_open(self, game: Game, actor: str, action: str, spot: Point) -> bool:
        if not game.is_possible(actor, action, spot):
            return False
        if actor == self.player or not self.reserve:
            return True
        held, cost = game.resources(), game.cost(action, spot)
        for name in self.reserve:
            if name not in held:
                raise unknown("The game's resources()", "resource", name, held)
        return all(cost.get(name, 0) <= max(held[name] - kept, 0) for name, kept in self.reserve.items())
