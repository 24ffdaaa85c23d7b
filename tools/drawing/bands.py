"""A mesh level from above. Each band of height is drawn as a floor, and goes by the height at which it begins."""

import bisect
import functools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from ... import eqs
from ...common.axes import upright
from ...common.checks import Point, finite
from ...eqs.level.level import layout_of, with_layout
from ...eqs.level.shapes import floor_of
from ..floors import Floor


class _YDown(eqs.Level):
    @property
    def y_is_down(self) -> bool:
        return True


def scenery_of(level: eqs.Level) -> Any:
    return layout_of(level).floors[0].terrain


def band_at(level: eqs.Level, height: float) -> tuple[float, float]:
    bands = scenery_of(level).bands
    return bands[bisect.bisect([low for low, _ in bands[1:]], finite(height, "floor"))]


def from_above(level: eqs.Level | None, position: Sequence[float]) -> Point:
    """Where a position is on the level that `as_floors` gives."""
    if level is None or not level.up:
        return tuple(position)
    x, y, height = upright(tuple(position), level.up)
    return x, y, band_at(level, height)[0]


def floor_name(level: eqs.Level | None, floor: Floor) -> str:
    if floor is None:
        return ""
    if level is None or not level.up:
        return f"floor {floor:g}"
    digits = 1 - math.floor(math.log10(level.navigator.headroom))
    low, high = (round(each, digits) + 0.0 for each in band_at(level, floor))
    return f"heights {low:g} to {high:g}"


def as_floors(level: Any) -> Any:
    """A mesh level as stacked floors, with walls wherever there is no ground. Anything else stays as it is."""
    return _stacked(level) if level is not None and level.up else level


@functools.lru_cache(maxsize=4)
def _stacked(level: eqs.Level) -> eqs.Level:
    kind, scenery, floors = _YDown if level.y_is_down else eqs.Level, scenery_of(level), {}
    for low, high in scenery.bands:
        places = [(marker, from_above(level, marker.position)) for marker in level.markers]
        markers = [replace(marker, position=place[:2]) for marker, place in places if place[2] == low]
        ground = scenery.outline(low - scenery.cell / 64, high + scenery.cell / 64)
        floors[low] = kind(level.bounds, shapely.box(*level.bounds).difference(ground), markers)
    stacked = eqs.Level.stack(floors)
    layout = layout_of(stacked)
    for part in ("overlays", "doors", "areas"):
        for name, thing in getattr(level, part).items():
            floor = band_at(level, floor_of(thing.shape))[0]
            layout = layout.with_thing(part, name, replace(thing, shape=shapely.force_2d(thing.shape)), floor, name)
    links = {
        name: replace(link, start=from_above(level, link.start), end=from_above(level, link.end))
        for name, link in level.links.items()
    }
    return with_layout(stacked, layout.with_parts(layout.floors, links))


def shade(axes: Any, level: eqs.Level, floor: float) -> None:
    """Contour a band's ground by its height, so that ramps and stairs show."""
    scenery, (low, high) = scenery_of(level), band_at(level, floor)
    (x, y, heights), margin = scenery.bare.vertices.T, scenery.cell / 64
    steps = np.linspace(low - margin, high + margin, 13)
    colours = [(0.97 - 0.3 * share, 0.96 - 0.17 * share, 0.94 - 0.05 * share) for share in np.linspace(0, 1, 12)]
    axes.tricontourf(x, y, scenery.bare.faces, heights, levels=steps, colors=colours, zorder=0.1)
