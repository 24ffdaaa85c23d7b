"""Pictures of one floor of a level, and a panel for each."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely

from ... import eqs
from ...common.checks import Point
from .. import looks
from ..floors import Floor, floor_at, floors_of, heights_of
from ..reach import Unreachable
from .bands import as_floors, floor_name, shade
from .figures import COLOURS, INK, literal, new_figure

_WALL, _FLOOR = "#4a4f5a", "#f7f5f0"
_TRIANGLES = {"up": "^", "down": "v"}


def floor_panels(level: eqs.Level | None, floors: Sequence[Floor]) -> dict[Floor, Any]:
    """Axes for each, in a new figure."""
    if level is None or len(floors) == 1:
        return {floors[0]: new_figure(7.5, 7).subplots()}
    x0, y0, x1, y1 = level.bounds
    shape = float(np.clip((y1 - y0) / (x1 - x0), 0.3, 1.5))
    columns = min(max(round((len(floors) * shape * 1.3) ** 0.5), 1), len(floors))
    rows, width = -(-len(floors) // columns), 8 if columns == 1 else 6
    figure = new_figure(width * columns, (width * shape + 0.3) * rows + 0.6)
    return {floor: figure.add_subplot(rows, columns, place) for place, floor in enumerate(floors, start=1)}


def draw_level(axes: Any, level: eqs.Level, floor: Floor = None, is_backdrop: bool = False) -> None:
    """A backdrop has no labels, and only outlines for its areas, so that a heat map shows through."""
    if level.up and floor is not None and not is_backdrop:
        shade(axes, level, floor)
    name_of, level = functools.partial(floor_name, level), as_floors(level)
    flat = floors_of(level)[floor]
    areas, obstacles = list(looks.area_patches(flat)), list(looks.obstacle_patches(flat))
    _fill(axes, shapely.box(*flat.bounds), facecolor=_FLOOR, linewidth=0, zorder=0)
    for patch in areas:
        outline = {"fill": False, "edgecolor": patch.look.line, "linestyle": "--", "linewidth": 0.8}
        _fill(axes, patch.shape, **(outline if is_backdrop else _style(patch.look)), zorder=0.7)
    _fill(axes, flat.obstacles, facecolor=_WALL, linewidth=0, zorder=0.8)
    for patch in obstacles:
        _fill(axes, patch.shape, **_style(patch.look), alpha=1 if patch.label else 0.7, zorder=0.9)
    signs = list(looks.link_signs(level, floor, name_of))
    for sign in signs:
        _draw_link(axes, sign)
    frame(axes, level, level.bounds)
    labelled = [patch for patch in (*areas, *obstacles) if patch.label]
    if not is_backdrop and len(labelled) + len(signs) <= looks.MOST_LABELS:
        for patch in labelled:
            _label(axes, level, patch.label, patch.middle, 0, INK)
        for sign in signs:
            _label(axes, level, sign.label, sign.place, -12, looks.LINK)


def frame(axes: Any, level: eqs.Level | None, box: Any) -> None:
    x0, y0, x1, y1 = box
    y_down = level is not None and level.y_is_down
    axes.set(xlim=(x0, x1), ylim=(y1, y0) if y_down else (y0, y1), aspect="equal")
    axes.tick_params(labelsize=8, colors="#666666")


def draw_markers(axes: Any, flat: eqs.Level) -> None:
    colour = COLOURS[0]
    for marker in flat.markers:
        if marker.shape is not None:
            outline = marker.shape.boundary if marker.shape.area else marker.shape
            for line in shapely.get_parts(outline):
                axes.plot(*shapely.get_coordinates(line).T, color=colour, linewidth=0.7)
    axes.scatter(*np.reshape([each.position for each in flat.markers], (-1, 2)).T, s=12, color=colour, zorder=3)
    named = [each for each in flat.markers if each.name or each.kind]
    for marker in named if len(named) <= looks.MOST_LABELS else ():
        _label(axes, flat, marker.name or marker.kind, marker.position, 9, INK)


def level_map(panels: dict[Floor, Any], level: eqs.Level) -> None:
    flats = floors_of(as_floors(level))
    for floor, axes in panels.items():
        draw_level(axes, level, floor)
        draw_markers(axes, flats[floor])
        if floor is not None:
            axes.set_title(floor_name(level, floor).capitalize())
    add_legend(list(panels.values()))


def add_legend(panels: list[Any]) -> None:
    """Under a single panel, which may be one of the caller's many, or else under the figure."""
    keys = {name: key for axes in panels for key, name in zip(*axes.get_legend_handles_labels(), strict=True)}
    style = {"ncols": 4, "frameon": False, "fontsize": 9}
    if keys and len(panels) == 1:
        panels[0].legend(keys.values(), keys, loc="upper center", bbox_to_anchor=(0.5, -0.06), **style)
    elif keys:
        panels[0].figure.legend(keys.values(), keys, loc="outside lower center", **style)


def mark_unreachable(figure: Any, level: eqs.Level, places: Iterable[Unreachable]) -> None:
    """On a figure with a panel for each floor. They are numbered from 1."""
    panels, heights = dict(zip(floors_of(level), figure.axes, strict=True)), heights_of(level)
    numbers: dict[Point, list[int]] = {}
    for number, place in enumerate(places, start=1):
        if place.shape and place.position not in numbers:
            hatching = {"fill": False, "hatch": "\\\\", "edgecolor": COLOURS[2], "linewidth": 1, "zorder": 0.75}
            _fill(panels[floor_at(heights, place.position)], place.shape, **hatching)
        numbers.setdefault(place.position, []).append(number)
    for position, own in list(numbers.items())[: looks.MOST_LABELS]:
        plate = {"boxstyle": "round", "facecolor": INK, "linewidth": 0}
        style = {"color": "white", "fontsize": 8, "ha": "center", "va": "top", "bbox": plate, "zorder": 7}
        text = f"! {', '.join(map(str, own))}"
        panels[floor_at(heights, position)].annotate(text, position[:2], (0, -8), textcoords="offset points", **style)


def _style(look: looks.Look) -> dict[str, Any]:
    return {"facecolor": look.fill, "edgecolor": look.line, "hatch": look.hatch, "linewidth": 0.8, "label": look.name}


def _fill(axes: Any, shape: Any, **style: Any) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path as Outline

    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    if len(rings):
        outlines = (Outline(shapely.get_coordinates(ring), closed=True) for ring in rings)
        axes.add_artist(PathPatch(Outline.make_compound_path(*outlines), **style))


def _draw_link(axes: Any, sign: looks.LinkSign) -> None:
    if sign.direction:
        inside = looks.LINK if sign.is_way_in else "white"
        axes.plot(*sign.place, _TRIANGLES[sign.direction], color=looks.LINK, markerfacecolor=inside, markersize=9)
        return
    from matplotlib.patches import FancyArrowPatch

    arrow = {"arrowstyle": "<|-|>" if sign.both_ways else "-|>", "mutation_scale": 13, "shrinkA": 0, "shrinkB": 0}
    axes.add_artist(FancyArrowPatch(sign.place, sign.end, color=looks.LINK, linewidth=1.5, zorder=2, **arrow))


def _label(axes: Any, level: eqs.Level, text: str, place: Point, rise: float, colour: str) -> None:
    """One near the edge of the level leans inward."""
    x0, _, x1, _ = level.bounds
    share = (place[0] - x0) / (x1 - x0)
    side, shift = ("left", -6) if share < 0.12 else ("right", 6) if share > 0.88 else ("center", 0)
    backing = {"facecolor": "white", "alpha": 0.8, "pad": 1, "linewidth": 0}
    style = {"fontsize": 7, "color": colour, "ha": side, "va": "center", "bbox": backing, "in_layout": False}
    axes.annotate(literal(text), place, (shift, rise), textcoords="offset points", **style)
