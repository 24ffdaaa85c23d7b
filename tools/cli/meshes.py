"""What `outwit level` says of a mesh level."""

import math
from collections.abc import Iterator

import numpy as np

from ... import eqs
from ...common.errors import OutwitError
from ...common.text import printable, table
from ..drawing.bands import scenery_of

_MOST_STRETCHES, _MOST_NODES = 8, 40


def describe(level: eqs.Level, radius: float) -> Iterator[str]:
    assert level.source is not None
    scenery = scenery_of(level)
    body, (lows, highs) = scenery.body, (scenery.triangles.min(axis=(0, 1)), scenery.triangles.max(axis=(0, 1)))
    yield table([
        ("format", level.source.format),
        ("triangles", f"{len(scenery.triangles):,}"),
        ("bounds", ", ".join(map("{} {} to {}".format, "xyz", map(_number, lows), map(_number, highs)))),
        ("up", "xyz"[body.up]),
        ("body", f"height {body.height:g}, radius {radius:g}, climb {body.climb:g}, slope {body.slope:g} degrees"),
        ("cell", f"{scenery.cell:g}"),
        ("markers", len(level.markers)),
    ])  # fmt: skip
    if nodes := [
        (each.path or "without a name", f"{each.count:,}", "" if each.is_wall else "left out")
        for each in level.source.layers
    ]:
        yield table([("node", "triangles", ""), *nodes[:_MOST_NODES]]) + _rest(len(nodes) - _MOST_NODES)
    stretches = _stretches(level, radius)
    rows = [
        (_place(place), f"{area:,.0f}" if area >= 1000 else _number(area))
        for area, place in stretches[:_MOST_STRETCHES]
    ]
    yield table([("separate ground around", "area"), *rows]) + _rest(len(stretches) - _MOST_STRETCHES)


def warnings(level: eqs.Level, radius: float, start: str | None) -> Iterator[str]:
    """Of markers that there is no way to, from a marker or else from the largest stretch of ground."""
    home = _stretches(level, radius)[0][1] if start is None else level.find_markers(start)[0].position
    home, reach = level.nearest_open(home, radius), 1.5 * radius + scenery_of(level).body.height
    for marker in level.markers:
        place = level.nearest_open(marker.position, radius)
        if place is None or math.dist(place, marker.position) > reach:
            yield printable(f"There is no ground at {_place(marker.position)}, for {marker.name}.")
        elif not level.path(home, place, radius):
            yield printable(f"{marker.name}, at {_place(marker.position)}, cannot be reached.")


def _stretches(level: eqs.Level, radius: float) -> list[tuple[float, tuple[float, ...]]]:
    """The area of each, and a place in it, largest first."""
    level.prepare(radius)
    scenery = scenery_of(level)
    ground = scenery.ground(radius)
    if not len(corners := ground.vertices[ground.faces]):
        raise OutwitError(f"A body of radius {radius:g} fits nowhere in the level. Check its scale, or the radius.")
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2
    order = (-areas).argsort()
    areas, middles = areas[order], corners[order].mean(axis=1)
    _, firsts, parts = np.unique(ground.parts(middles), return_index=True, return_inverse=True)
    places = map(tuple, scenery.body.turned(scenery.grounded(middles[firsts])).tolist())
    return sorted(zip(np.bincount(parts, areas).tolist(), places, strict=True), reverse=True)


def _place(position: tuple[float, ...]) -> str:
    return f"({', '.join(map(_number, position))})"


def _number(value: float) -> str:
    """Near enough to find a place by, in metres or in centimetres."""
    return f"{round(value, 2) + 0.0:.12g}"


def _rest(count: int) -> str:
    return f"\nand {count:,} more" if count > 0 else ""
