"""Pictures of levels and query results."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from ... import eqs
from ..looks import OVERLAYS
from .figures import COLOURS, INK, literal, new_figure

_WALL, _FLOOR = "#4a4f5a", "#f7f5f0"
_MOST_LABELS = 40
_SCORE_TICKS = (0, 0.5, 0.7, 0.8, 0.9, 1)


def _fill(axes: Any, shape: Any, **style: Any) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path as Outline

    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    if len(rings):
        outlines = (Outline(shapely.get_coordinates(ring), closed=True) for ring in rings)
        axes.add_artist(PathPatch(Outline.make_compound_path(*outlines), linewidth=0, **style))


def draw_level(axes: Any, level: eqs.Level) -> None:
    _fill(axes, shapely.box(*level.bounds), facecolor=_FLOOR, zorder=0)
    _fill(axes, level.obstacles, facecolor=_WALL, zorder=1)
    for overlay in level.overlays.values():
        _fill(axes, overlay.shape, facecolor=OVERLAYS[overlay.blocks], alpha=0.7, zorder=1)
    _frame(axes, level, level.bounds)


def _frame(axes: Any, level: eqs.Level | None, box: Any) -> None:
    x0, y0, x1, y1 = box
    y_down = level is not None and level.y_is_down
    axes.set(xlim=(x0, x1), ylim=(y1, y0) if y_down else (y0, y1), aspect="equal")
    axes.tick_params(labelsize=8, colors="#666666")


def draw_markers(axes: Any, level: eqs.Level) -> None:
    colour = COLOURS[0]
    for marker in level.markers:
        if marker.shape is not None:
            outline = marker.shape.boundary if marker.shape.area else marker.shape
            for line in shapely.get_parts(outline):
                axes.plot(*shapely.get_coordinates(line).T, color=colour, linewidth=0.7)
    axes.scatter(*np.reshape([each.position for each in level.markers], (-1, 2)).T, s=12, color=colour, zorder=3)
    named = [each for each in level.markers if each.name or each.kind]
    for marker in named if len(named) <= _MOST_LABELS else ():
        backing = {"facecolor": "white", "alpha": 0.75, "pad": 1, "linewidth": 0}
        label = literal(marker.name or marker.kind)
        axes.annotate(label, marker.position, (4, 4), textcoords="offset points", fontsize=7, bbox=backing)


def draw_result(axes: Any, result: eqs.Result) -> Any:
    """Returns the dots, for a colour bar."""
    from matplotlib.colors import PowerNorm

    options = result.explain().options
    points = np.array([option.position for option in options]).reshape(-1, 2)
    scores = np.array([np.nan if option.score is None else option.score for option in options])
    if result.level is not None:
        draw_level(axes, result.level)
    # A group can be spread over the whole level, so only single places widen the view.
    shown = np.concatenate([points, *(each.points for each in result.contexts.values() if len(each.points) == 1)])
    if len(shown):
        margin = 0.06 * np.ptp(shown, axis=0).max() or 1
        _frame(axes, result.level, (*(shown.min(axis=0) - margin), *(shown.max(axis=0) + margin)))

    # Picks are made among the highest scores, so those get most of the colours.
    shades = PowerNorm(gamma=3, vmin=0, vmax=1)
    size, removed = float(np.clip(24_000 / max(len(points), 1), 2, 90)), np.isnan(scores)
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
        axes.scatter(*context.points.T, **style, zorder=4, label=literal(name).lstrip("_"))
    if picks := [getattr(pick, "position", pick) for pick in result.picks[:1]]:
        axes.scatter(*np.transpose(picks), s=300, marker="*", color="white", edgecolors=INK, zorder=5, label="picked")
    axes.set_title(literal(result.name))
    return dots


def score_map(axes: Any, result: eqs.Result) -> None:
    axes.figure.colorbar(draw_result(axes, result), ax=axes, label="score", shrink=0.7, ticks=_SCORE_TICKS)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=4, frameon=False)


def score_maps(results: Mapping[str, eqs.Result], title: str) -> Any:
    figure = new_figure(4.6 * len(results), 5.3)
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    dots = [draw_result(axes, result) for axes, result in zip(panels, results.values(), strict=True)]
    for axes, name in zip(panels, results, strict=True):
        axes.set_title(literal(name))
    figure.colorbar(dots[0], ax=panels, label="score", shrink=0.7, ticks=_SCORE_TICKS)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle(title)
    return figure
