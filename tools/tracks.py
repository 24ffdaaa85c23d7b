"""Where everyone went in a game, for heat maps."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..common.checks import as_points
from ..eqs.parts.contexts import as_group

KEY = "outwit tracks"
"""Under which a game's result carries them."""
_POINTS_PER_GAME = 200


class Tracks:
    def __init__(self, game: Any) -> None:
        self._game = game
        self._points: dict[str, list[Any]] = {}

    def note(self) -> None:
        """Call it after each step."""
        for name, places in getattr(self._game, "positions", dict)().items():
            found = as_group(places, f'The positions of "{name}"')
            self._points.setdefault(name, []).extend(tuple(getattr(each, "position", each)) for each in found)

    def result(self) -> dict[str, Any]:
        """The game's own, with (x, y, weight) for an even share of the positions under each name."""
        thinned = {}
        for name, points in self._points.items():
            stride = len(points) // _POINTS_PER_GAME + 1
            kept = as_points(points[::stride], f'The positions of "{name}"')
            thinned[name] = np.c_[kept, np.full(len(kept), stride)].tolist()
        return {**self._game.result(), KEY: thinned}


def track(game: Any) -> dict[str, Any]:
    """Play a game to its end."""
    tracks = Tracks(game)
    while not game.done:
        game.step()
        tracks.note()
    return tracks.result()


def merged(games: Iterable[Mapping[str, Any]]) -> dict[str, np.ndarray]:
    games = list(games)
    names = dict.fromkeys(name for game in games for name in game)
    return {name: np.reshape([row for game in games for row in game.get(name, ())], (-1, 3)) for name in names}
