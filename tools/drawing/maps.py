"""Pictures of query results."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ... import eqs
from ..floors import Floor, floor_at, heights_of
from .bands import as_floors, floor_name, from_above
from .figures import COLOURS, INK, literal, new_figure
from .levels import add_legend, draw_level, frame

_SCORE_TICKS = (0, 0.5, 0.7, 0.8, 0.9, 1)


def floor_of_pick(result: eqs.Result) -> Floor:
    """Without a pick, the lowest."""
    places = [from_above(result.level, pick) for pick in _picks(result)]
    return floor_at(heights_of(as_floors(result.level)), next(iter(places), ()))


def _picks(result: eqs.Result) -> list[Any]:
    return [getattr(pick, "position", pick) for pick in result.picks[:1]]


def draw_result(axes: Any, result: eqs.Result, floor: Floor) -> Any:
    """Returns the dots, for a colour bar."""
    from matplotlib.colors import PowerNorm

    def is_here(position: Any) -> bool:
        return floor_at(heights, from_above(result.level, position)) == floor

    def flat(points: Any) -> Any:
        return np.reshape([from_above(result.level, point)[:2] for point in points], (-1, 2))

    everywhere, heights = result.explain().options, heights_of(as_floors(result.level))
    options = [option for option in everywhere if is_here(option.position)]
    points = flat(option.position for option in options)
    scores = np.array([np.nan if option.score is None else option.score for option in options])
    if result.level is not None:
        draw_level(axes, result.level, floor)
    # A group can be spread over the whole level, so only single places widen the view. All floors get the same.
    singles = [each.points[0] for each in result.contexts.values() if len(each.points) == 1]
    shown = flat([*(option.position for option in everywhere), *singles])
    if len(shown):
        margin = 0.06 * np.ptp(shown, axis=0).max() or 1
        frame(axes, result.level, (*(shown.min(axis=0) - margin), *(shown.max(axis=0) + margin)))

    # Picks are made among the highest scores, so those get most of the colours.
    shades = PowerNorm(gamma=3, vmin=0, vmax=1)
    size, removed = float(np.clip(24_000 / max(len(everywhere), 1), 2, 90)), np.isnan(scores)
    axes.scatter(*points[removed].T, s=size / 4, marker="x", color="#9aa0aa", linewidths=0.7, label="filtered out")
    dots = axes.scatter(*points[~removed].T, s=size, c=scores[~removed], cmap="viridis", norm=shades, linewidths=0)
    for index, (name, context) in enumerate(result.contexts.items()):
        colour, shape = COLOURS[index % 5], "DsvP^"[index % 5]
        style = {
            "s": 90 if len(context.points) == 1 else 35,
            "marker": shape,
            "color": colour,
            "edgecolors": "white",
        }
        places = flat(filter(is_here, context.points))
        axes.scatter(*places.T, **style, zorder=4, label=literal(name).lstrip("_"))
    if len(picks := flat(filter(is_here, _picks(result)))):
        axes.scatter(*picks.T, s=300, marker="*", color="white", edgecolors=INK, zorder=5, label="picked")
    axes.set_title(literal(result.name) + ("" if floor is None else f", {floor_name(result.level, floor)}"))
    return dots


def score_map(panels: dict[Floor, Any], result: eqs.Result) -> None:
    dots, all_axes = [draw_result(axes, result, floor) for floor, axes in panels.items()], list(panels.values())
    beside = all_axes if len(all_axes) > 1 else all_axes[0]
    all_axes[0].figure.colorbar(dots[0], ax=beside, label="score", shrink=0.7, ticks=_SCORE_TICKS)
    add_legend(all_axes)


def score_maps(results: Mapping[str, eqs.Result], title: str) -> Any:
    figure = new_figure(4.6 * len(results), 5.3)
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    dots = [draw_result(axes, each, floor_of_pick(each)) for axes, each in zip(panels, results.values(), strict=True)]
    for axes, name in zip(panels, results, strict=True):
        axes.set_title(literal(name))
    figure.colorbar(dots[0], ax=panels, label="score", shrink=0.7, ticks=_SCORE_TICKS)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle(title)
    return figure
