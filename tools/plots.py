"""Pictures of levels, query results and scores. They need no display, and leave pyplot alone."""

import functools
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from .. import eqs
from ..common.errors import OutwitError
from ..common.files import FilePath, write_whole
from ..common.text import printable
from .batch import Simulation

_WALL, _FLOOR, _INK = "#4a4f5a", "#f7f5f0", "#1b1d22"
_OVERLAYS = {"both": "#a6611a", "sight": "#b8b8c8", "movement": "#56b4e9"}
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_CONTEXT_COLOURS = ("#d55e00", "#0072b2", "#cc79a7", "#e69f00", "#009e73")
_MOST_LABELS = 40
_SCORE_TICKS = (0, 0.5, 0.7, 0.8, 0.9, 1)


def plot(subject: eqs.Result | eqs.Level, path: FilePath | None = None, axes: Any = None) -> Any:
    """Draw a query's score map, or a level, and return the matplotlib figure. A notebook shows it inline.

    Args:
        path: A file to write, such as "map.png" or "map.svg".
        axes: Matplotlib axes to draw on, in place of a new figure.
    """
    if not isinstance(subject, eqs.Result | eqs.Level):
        raise OutwitError(f"plot draws a query's result or a level, not {subject!r:.80}.")
    if axes is None:
        axes = new_figure(7.5, 7).subplots()
    if isinstance(subject, eqs.Level):
        _draw_level(axes, subject)
        _draw_markers(axes, subject)
    else:
        dots = draw_result(axes, subject)
        axes.figure.colorbar(dots, ax=axes, label="score", shrink=0.7, ticks=_SCORE_TICKS)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.06), ncols=4, frameon=False)
    if path is not None:
        save(axes.figure, path)
    return axes.figure


def new_figure(width: float, height: float) -> Any:
    return _figure_class()(figsize=(width, height), layout="constrained")


@functools.cache
def _figure_class() -> Any:
    from matplotlib.figure import Figure

    class Picture(Figure):
        def _repr_png_(self) -> bytes:
            """Notebooks show a bare figure only once pyplot has been set up; this works without."""
            return _render(self, "png")

    return Picture


def _render(figure: Any, format: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, dpi=110)
    return buffer.getvalue()


def save(figure: Any, path: FilePath) -> Path:
    format = Path(path).suffix.lstrip(".").lower()
    if format not in ("png", "svg", "pdf", "jpg", "jpeg"):
        raise OutwitError(f"{path} does not name a kind of picture. End it in .png, .svg, .pdf or .jpg.")
    return write_whole(path, _render(figure, format))


def _literal(text: object) -> str:
    """Users' text, kept from being read as matplotlib's maths."""
    return printable(text).replace("$", r"\$")


def _fill(axes: Any, shape: Any, **style: Any) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path as Outline

    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    if len(rings):
        outlines = (Outline(shapely.get_coordinates(ring), closed=True) for ring in rings)
        axes.add_artist(PathPatch(Outline.make_compound_path(*outlines), linewidth=0, **style))


def _draw_level(axes: Any, level: eqs.Level) -> None:
    _fill(axes, shapely.box(*level.bounds), facecolor=_FLOOR, zorder=0)
    _fill(axes, level.obstacles, facecolor=_WALL, zorder=1)
    for overlay in level.overlays.values():
        _fill(axes, overlay.shape, facecolor=_OVERLAYS[overlay.blocks], alpha=0.7, zorder=1)
    _frame(axes, level, level.bounds)


def _frame(axes: Any, level: eqs.Level | None, box: Any) -> None:
    """Level editors have y pointing down, and the picture should match what the designer drew."""
    x0, y0, x1, y1 = box
    y_down = level is not None and level.source is not None and level.source.format != "GeoJSON"
    axes.set(xlim=(x0, x1), ylim=(y1, y0) if y_down else (y0, y1), aspect="equal")
    axes.tick_params(labelsize=8, colors="#666666")


def _draw_markers(axes: Any, level: eqs.Level) -> None:
    colour = _CONTEXT_COLOURS[0]
    for marker in level.markers:
        if marker.shape is not None:
            outline = marker.shape.boundary if marker.shape.area else marker.shape
            for line in shapely.get_parts(outline):
                axes.plot(*shapely.get_coordinates(line).T, color=colour, linewidth=0.7)
    axes.scatter(*np.reshape([each.position for each in level.markers], (-1, 2)).T, s=12, color=colour, zorder=3)
    named = [each for each in level.markers if each.name or each.kind]
    for marker in named if len(named) <= _MOST_LABELS else ():
        backing = {"facecolor": "white", "alpha": 0.75, "pad": 1, "linewidth": 0}
        label = _literal(marker.name or marker.kind)
        axes.annotate(label, marker.position, (4, 4), textcoords="offset points", fontsize=7, bbox=backing)


def draw_result(axes: Any, result: eqs.Result) -> Any:
    """Returns the dots, for a colour bar."""
    from matplotlib.colors import PowerNorm

    options = result.explain().options
    points = np.array([option.position for option in options]).reshape(-1, 2)
    scores = np.array([np.nan if option.score is None else option.score for option in options])
    if result.level is not None:
        _draw_level(axes, result.level)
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
        colour, shape = _CONTEXT_COLOURS[index % 5], "DsvP^"[index % 5]
        style = {
            "s": 90 if len(context.points) == 1 else 35,
            "marker": shape,
            "color": colour,
            "edgecolors": "white",
        }
        axes.scatter(*context.points.T, **style, zorder=4, label=_literal(name).lstrip("_"))
    if picks := [getattr(pick, "position", pick) for pick in result.picks[:1]]:
        axes.scatter(*np.transpose(picks), s=300, marker="*", color="white", edgecolors=_INK, zorder=5, label="picked")
    axes.set_title(_literal(result.name))
    return dots


def score_maps(results: Mapping[str, eqs.Result], title: str) -> Any:
    figure = new_figure(4.6 * len(results), 5.3)
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    dots = [draw_result(axes, result) for axes, result in zip(panels, results.values(), strict=True)]
    for axes, name in zip(panels, results, strict=True):
        axes.set_title(_literal(name))
    figure.colorbar(dots[0], ax=panels, label="score", shrink=0.7, ticks=_SCORE_TICKS)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle(title)
    return figure


def score_distributions(runs: Mapping[str, Simulation], label: str) -> Any:
    figure = new_figure(7.5, 1.15 * len(runs) + 1)
    panels = figure.subplots(len(runs), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, (name, run) in zip(panels, runs.items(), strict=True):
        values, counts = np.unique([game["score"] for game in run.games], return_counts=True)
        mean = run.mean()
        axes.bar(values, 100 * counts / counts.sum(), color=_CONTEXT_COLOURS[1])
        axes.axvspan(mean.low or mean.mean, mean.high or mean.mean, color=_CONTEXT_COLOURS[0], alpha=0.3, linewidth=0)
        axes.axvline(mean.mean, color=_CONTEXT_COLOURS[0])
        axes.set_title(f"{_literal(name)}: mean {mean:.2f}", loc="left", fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
        axes.xaxis.get_major_locator().set_params(integer=True)
    panels[-1].set_xlabel(label)
    figure.supylabel("% of games", fontsize=10)
    return figure
