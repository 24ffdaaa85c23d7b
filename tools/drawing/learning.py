"""An enemy's progress over games, and its belief beside the player's true route."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Point
from .figures import COLOURS, INK, new_figure
from .levels import draw_level

_MOST_POINTS = 6


class Glimpse(NamedTuple):
    """One moment of a game."""

    level: Any
    items: list[Point]
    route: list[Point]
    enemy: Point
    belief: Any
    """An `eqs.HeatMap`."""
    unseen_for: float


def learning(sittings: Mapping[str, Sequence[Any]], glimpses: Mapping[str, Glimpse]) -> Any:
    """`sittings` has simulations of one length for each enemy."""
    figure = new_figure(4.4 * (1 + len(glimpses)), 4.9)
    curve, *maps = figure.subplots(1, 1 + len(glimpses))
    for (name, runs), colour in zip(sittings.items(), COLOURS, strict=False):
        _draw_curve(curve, np.array([[game["score"] for game in run.games] for run in runs]), name, colour)
    curve.set(xlabel="games played", ylabel="items that the player collected", title="Mean and standard error")
    curve.set_ylim(bottom=0)
    curve.locator_params(axis="x", integer=True)
    curve.legend(frameon=False)
    for axes, (name, glimpse) in zip(maps, glimpses.items(), strict=True):
        _draw_glimpse(axes, glimpse)
        axes.set_title(f"The belief of {name}, after {glimpse.unseen_for:.0f} s unseen", fontsize=11)
    figure.legend(*maps[0].get_legend_handles_labels(), loc="outside lower right", ncols=5, frameon=False)
    figure.suptitle("In the dark, an enemy learns a scripted player's private route")
    return figure


def _draw_curve(axes: Any, scores: Any, name: str, colour: str) -> None:
    blocks = np.array_split(np.arange(scores.shape[1]), min(_MOST_POINTS, scores.shape[1]))
    places = [block.mean() + 1 for block in blocks]
    means = np.array([scores[:, block].mean() for block in blocks])
    errors = np.array([scores[:, block].std() / np.sqrt(scores[:, block].size) for block in blocks])
    axes.plot(places, means, "o-", color=colour, label=name)
    axes.fill_between(places, means - errors, means + errors, color=colour, alpha=0.15, linewidth=0)


def _draw_glimpse(axes: Any, glimpse: Glimpse) -> None:
    heat, route = glimpse.belief, np.array(glimpse.route)
    draw_level(axes, glimpse.level, is_backdrop=True)
    sizes = np.minimum(5_000 * heat.chances, 300)
    axes.scatter(*heat.places.T, s=sizes, color="#8e44ad", alpha=0.6, linewidths=0, label="where it may be")
    axes.scatter(*np.transpose(glimpse.items), s=25, marker="D", color=COLOURS[3], label="item")
    axes.plot(*route.T, color=INK, linewidth=1.5, label="true route")
    axes.scatter(*route[-1], s=90, color=COLOURS[4], edgecolors="white", zorder=3, label="player")
    axes.scatter(*glimpse.enemy, s=90, marker="s", color=COLOURS[0], edgecolors="white", zorder=3, label="enemy")
