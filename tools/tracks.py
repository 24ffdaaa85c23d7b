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
        """The game's own, with (x, y, weight), and on floors the height, for an even share of each name's positions."""
        thinned = {}
        for name, points in self._points.items():
            stride = len(points) // _POINTS_PER_GAME + 1
            axes = 3 if points and len(points[0]) == 3 else 2
            kept = as_points(points[::stride], f'The positions of "{name}"', axes)
            thinned[name] = np.insert(kept, 2, stride, axis=1).tolist()
        return {**self._game.result(), KEY: thinned}


def track(game: Any) -> dict[str, Any]:
    """Play a game to its end."""
    tracks = Tracks(game)
    while not game.done:
        game.step()
        tracks.note()
    return tracks.result()


def merged(games: Iterable[Mapping[str, Any]]) -> dict[str, np.ndarray]:
    """By name, rows of x, y, weight and height, which is 0 on a flat level."""
    games = list(games)
    names = dict.fromkeys(name for game in games for name in game)
    rows = {name: [(*row, 0)[:4] for game in games for row in game.get(name, ())] for name in names}
    return {name: np.reshape(each, (-1, 4)) for name, each in rows.items()}
