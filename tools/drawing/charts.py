"""Pictures of many games: scores, heat maps, calibration and a model's fit."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ... import eqs, models
from ..batch import Simulation
from ..calibration import Calibration
from ..floors import Floor, floor_at, heights_of
from .bands import as_floors, floor_name, from_above
from .figures import COLOURS, INK, literal, new_figure
from .levels import draw_level

_HEAT_CELLS = 32
_ORANGE, _BLUE = COLOURS[:2]


def score_distributions(runs: Mapping[str, Simulation], label: str) -> Any:
    figure = new_figure(7.5, 1.15 * len(runs) + 1)
    panels = figure.subplots(len(runs), sharex=True, sharey=True, squeeze=False)[:, 0]
    for axes, (name, run) in zip(panels, runs.items(), strict=True):
        values, counts = np.unique([game["score"] for game in run.games], return_counts=True)
        mean = run.mean()
        axes.bar(values, 100 * counts / counts.sum(), color=_BLUE)
        axes.axvspan(mean.low or mean.mean, mean.high or mean.mean, color=_ORANGE, alpha=0.3, linewidth=0)
        axes.axvline(mean.mean, color=_ORANGE)
        axes.set_title(f"{literal(name)}: mean {mean:.2f}", loc="left", fontsize=10)
        _unbox(axes)
        axes.xaxis.get_major_locator().set_params(integer=True)
    panels[-1].set_xlabel(label)
    figure.supylabel("% of games", fontsize=10)
    return figure


def box_plots(runs: Mapping[str, Simulation]) -> Any:
    figure = new_figure(10, 0.55 * len(runs) + 1.5)
    style = {
        "boxprops": {"facecolor": "#cfe3f0", "edgecolor": _BLUE},
        "medianprops": {"color": _BLUE, "linewidth": 2.5},
        "meanprops": {"marker": "D", "markerfacecolor": _ORANGE, "markeredgecolor": "white"},
        "flierprops": {"markersize": 3, "markeredgecolor": "#888888"},
    }
    panels, parts = figure.subplots(1, 2, sharey=True), {}
    for axes, key, label in zip(panels, ("score", "duration"), ("score", "duration in seconds"), strict=True):
        values = [[game[key] for game in run.games] for run in runs.values()]
        parts = axes.boxplot(values, orientation="horizontal", widths=0.6, patch_artist=True, showmeans=True, **style)
        axes.set_xlabel(label)
        _unbox(axes)
    keys = parts["medians"][0], parts["means"][0], parts["boxes"][0]
    panels[0].set_yticks(range(1, len(runs) + 1), [_wrapped(name) for name in runs])
    panels[0].invert_yaxis()
    figure.legend(
        keys, ["median", "mean", "middle half of the games"], loc="outside upper right", ncols=3, frameon=False
    )
    return figure


def feelings(runs: Mapping[str, Simulation], answers: Sequence[str]) -> Any:
    figure = new_figure(8, 0.55 * len(runs) + 1.4)
    axes, left = figure.subplots(), np.zeros(len(runs))
    names = [f"{_wrapped(name)} ({len(run.games)})" for name, run in runs.items()]
    for answer, colour in zip(answers, ("#9fd0ee", "#d9dce1", "#f0a868"), strict=True):
        shares = np.array([100 * np.mean([game["felt"] == answer for game in run.games]) for run in runs.values()])
        bars = axes.barh(names, shares, left=left, color=colour, label=f"felt {answer}")
        axes.bar_label(bars, [f"{share:.0f}%" if share else "" for share in shares], label_type="center")
        left += shares
    axes.set(xlim=(0, 100), xlabel="% of games", ylabel="enemy (games)")
    axes.invert_yaxis()
    _unbox(axes)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return figure


def heat_maps(tracks: Mapping[str, Mapping[str, np.ndarray]], levels: Mapping[str, eqs.Level | None]) -> Any:
    """A row for each enemy and floor, and a column for each kind of position. Tracks have x, y, weight and height."""
    from matplotlib.colors import PowerNorm
    from matplotlib.ticker import MaxNLocator

    kinds = list(dict.fromkeys(kind for each in tracks.values() for kind in each))
    everywhere = np.concatenate([points for each in tracks.values() for points in each.values()])[:, :2]
    extent = (*everywhere.min(axis=0) - 1e-3, *everywhere.max(axis=0) + 1e-3) if len(everywhere) else (0, 0, 1, 1)
    boxes = {name: level.bounds if (level := levels[name]) else extent for name in tracks}
    rows = [(name, floor) for name in tracks for floor in heights_of(as_floors(levels[name])) or [None]]
    shape = float(np.clip(max((y1 - y0) / (x1 - x0) for x0, y0, x1, y1 in boxes.values()), 0.4, 1.6))
    figure = new_figure(3 * len(kinds) + 0.6, 3 * shape * len(rows) + 1)
    panels = figure.subplots(len(rows), len(kinds), squeeze=False)
    for column, kind in zip(panels.T, kinds, strict=True):
        heats = [
            _heat(tracks[name].get(kind, np.empty((0, 4))), boxes[name], levels[name], floor) for name, floor in rows
        ]
        # One scale for a column, so that enemies can be compared.
        norm = PowerNorm(0.6, 0, max(shares.max() for shares, _, _ in heats) or 1)
        for axes, (name, floor), (shares, xs, ys) in zip(column, rows, heats, strict=True):
            axes.pcolormesh(xs, ys, shares.T, cmap="YlOrBr", norm=norm, zorder=0.5)
            if level := levels[name]:
                draw_level(axes, level, floor, is_backdrop=True)
            axes.set(aspect="equal", xticks=[], yticks=[])
        column[0].set_title(literal(kind))
        figure.colorbar(
            column[0].collections[0],
            ax=column,
            location="bottom",
            label="% of positions",
            shrink=0.9,
            pad=0.01,
            ticks=MaxNLocator(3),
        )
    for axes, (name, floor) in zip(panels[:, 0], rows, strict=True):
        axes.set_ylabel(_wrapped(name) + ("" if floor is None else f"\n{floor_name(levels[name], floor)}"))
    return figure


def _heat(track: np.ndarray, box: Any, level: eqs.Level | None, floor: Floor) -> tuple[Any, Any, Any]:
    """The shares of all floors together come to 100."""
    x0, y0, x1, y1 = box
    heights = heights_of(as_floors(level))
    if level and level.up:
        places = np.reshape([from_above(level, each) for each in track[:, [0, 1, 3]].tolist()], (-1, 3))
        track = np.insert(places, 2, track[:, 2], axis=1)
    cells = [max(round(_HEAT_CELLS * side / max(x1 - x0, y1 - y0)), 1) for side in (x1 - x0, y1 - y0)]
    weights, sides = track[:, 2], [(x0, x1), (y0, y1)]
    total = np.histogram2d(track[:, 0], track[:, 1], cells, sides, weights=weights)[0].sum()
    if heights:
        weights = weights * [floor_at(heights, (x, y, z)) == floor for x, y, _, z in track.tolist()]
    counts, xs, ys = np.histogram2d(track[:, 0], track[:, 1], cells, sides, weights=weights)
    return 100 * counts / (total or 1), xs, ys


def calibration_curve(calibration: Calibration) -> Any:
    figure = new_figure(7.5, 4.8)
    axes, references = figure.subplots(), list(calibration.curve)
    means, lows, highs = zip(*calibration.curve.values(), strict=True)
    axes.fill_between(references, lows, highs, color=INK, alpha=0.15, linewidth=0)
    axes.plot(references, means, ".-", color=INK, label="mean, with its 95% interval")
    for index, (player, curve) in enumerate(calibration.by_player.items()):
        colour = COLOURS[1 + index % 4]
        axes.plot(references, list(curve.values()), "--", color=colour, label=literal(player).lstrip("_"))
    for name, reference in calibration.levels.items():
        spot = reference, calibration.expected[name]
        axes.plot(*spot, "D", color=_ORANGE, markeredgecolor="white", markersize=9, clip_on=False, zorder=5)
        axes.annotate(literal(name), spot, (7, 7), textcoords="offset points", color=_ORANGE, fontweight="bold")
    axes.set_xscale("symlog", linthresh=references[1], linscale=0.3)
    ticks = [0, *(tick for tick in axes.get_xticks() if references[1] <= tick <= references[-1])]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set(xlim=(0, 1.6 * references[-1]), xlabel="reference value", ylabel="score")
    axes.legend(frameon=False)
    _unbox(axes)
    return figure


def fit_plots(checks: Mapping[str, models.Fit]) -> Any:
    columns = min(len(checks), 3)
    rows = -(-len(checks) // columns)
    figure = new_figure(max(4.2 * columns, 6), 4 * rows + 0.6)
    for place, (name, check) in enumerate(checks.items(), start=1):
        axes = figure.add_subplot(rows, columns, place)
        predicted, actual = np.reshape(check.calibration, (-1, 2)).T
        axes.plot(predicted, predicted, color="#999999", linewidth=1, label="perfect")
        axes.plot(predicted, np.full(len(predicted), check.baseline), "--", color=_ORANGE, label="always the mean")
        axes.plot(predicted, actual, "o", color=_BLUE, label="a tenth of the held-out samples")
        axes.set(xlabel="predicted", ylabel="what followed")
        axes.set_title(f"{literal(name)}: error {check.error:.3g}, baseline {check.baseline_error:.3g}", fontsize=10)
        _unbox(axes)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def _wrapped(name: str) -> str:
    return "\n".join(map(literal, textwrap.wrap(name, 26, max_lines=3, placeholder="...")))


def _unbox(axes: Any) -> None:
    axes.spines[["top", "right"]].set_visible(False)
