"""What has changed in a level. Opening a door makes a new level, so each part is compared by identity first."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import shapely

from ...eqs import Area, Door, Level, Link, Overlay
from ...eqs.level.level import layout_of
from ...eqs.level.shapes import floor_of
from .decisions import as_json_number

_ByFloor = Sequence[Mapping[str, Any]]
Bands = Sequence[tuple[float, float]]
"""The low and high end of each band of height in which a mesh is shown, lowest first."""


class LevelWatch:
    def __init__(self, level: Level | None) -> None:
        self._first, self._told = level, None
        self.header = {"level": None, **self.changes(level)}
        """The level at the start, which no segment needs to repeat."""

    def forget(self) -> None:
        self._told = self._first

    def changes(self, level: Level | None) -> dict[str, Any]:
        before, self._told = self._told, level
        if level is before:
            return {}
        changes: dict[str, Any] = {}
        if _walls_of(level) != _walls_of(before):
            changes["level"] = level and _terrain(level)
        for part, describe in _DESCRIPTIONS.items():
            now, then = _things(level, part), _things(before, part)
            if not _are_same(now, then):
                bands = bands_of(level)
                changes[part] = [
                    describe(name, each, _band_of(each, bands) if bands else floor)
                    for floor, things in enumerate(now)
                    for name, each in things.items()
                ]
        if (opened := _open_doors(level)) != _open_doors(before):
            changes["open"] = opened
        return changes


def has_passages(level: Level | None) -> bool:
    """Whether a path may go on beyond a link or a door."""
    return any(_things(level, "links")) or any(_things(level, "doors"))


def bands_of(level: Level | None) -> Bands:
    """A level that is no mesh has none."""
    if level is None or not level.up:
        return ()
    scenery: Any = layout_of(level).floors[0].terrain
    return scenery.bands


def band_at(bands: Bands, heights: Any) -> Any:
    return np.searchsorted([low for low, _ in bands[1:]], heights, side="right")


def _band_of(thing: Any, bands: Bands) -> int:
    """On a mesh, a shape has the height of its floor. A link is shown by its ends."""
    if isinstance(thing, Link):
        return 0
    return int(band_at(bands, floor_of(thing.shape)))


def _things(level: Level | None, part: str) -> _ByFloor:
    if level is None:
        return [{}]
    layout = layout_of(level)
    return [layout.links] if part == "links" else [layout.things(part, floor) for floor in range(len(layout.floors))]


def _are_same(now: _ByFloor, then: _ByFloor) -> bool:
    if len(now) != len(then):
        return not (any(now) or any(then))
    return all(a is b or _identities(a) == _identities(b) for a, b in zip(now, then, strict=True))


def _identities(things: Mapping[str, Any]) -> list[Any]:
    """A door is the same whether it is open or shut."""
    return [(name, (id(each.shape), each.key) if type(each) is Door else id(each)) for name, each in things.items()]


def _open_doors(level: Level | None) -> list[int]:
    doors = (door for things in _things(level, "doors") for door in things.values())
    return [place for place, door in enumerate(doors) if door.is_open]


def _walls_of(level: Level | None) -> Any:
    """Equal for all levels that differ only in what comes and goes."""
    return level and (layout_of(level).heights, [each.terrain for each in layout_of(level).floors])


def _terrain(level: Level) -> dict[str, Any]:
    if bands := bands_of(level):
        scenery: Any = layout_of(level).floors[0].terrain
        bare = {"bounds": level.bounds, "walls": [], "areas": []}
        floors = [bare | {"ground": _rings(scenery.outline(low, high))} for low, high in bands]
        return {"bounds": level.bounds, "y_down": level.y_is_down, "floors": floors}
    if floors := level.floors:
        return {"bounds": level.bounds, "y_down": level.y_is_down, "floors": list(map(_terrain, floors.values()))}
    zones = [(each.name or each.kind, _rings(each.shape)) for each in level.markers if each.shape and each.shape.area]
    return {"bounds": level.bounds, "y_down": level.y_is_down, "walls": _rings(level.obstacles), "areas": zones}


def _overlay(name: str, overlay: Overlay, floor: int) -> tuple[Any, ...]:
    plain = overlay.blocks, _rings(overlay.shape)
    if overlay.height < math.inf:
        return *plain, floor, overlay.height, str(name), _middle(overlay.shape)
    return (*plain, floor) if floor else plain


def _area(name: str, area: Area, floor: int) -> tuple[Any, ...]:
    plain = str(name), _rings(area.shape), floor, _middle(area.shape), as_json_number(area.cost), area.speed
    return (*plain, area.kind) if area.kind == "water" else plain


def _door(name: str, door: Door, floor: int) -> tuple[Any, ...]:
    return str(name), _rings(door.shape), floor, _middle(door.shape), None if door.key is None else str(door.key)


def _link(name: str, link: Link, floor: int) -> tuple[Any, ...]:
    return str(name), str(link.kind), link.start, link.end, link.both_ways


_DESCRIPTIONS: dict[str, Callable[[str, Any, int], Any]] = {
    "overlays": _overlay,
    "areas": _area,
    "doors": _door,
    "links": _link,
}


def _middle(shape: Any) -> list[float]:
    return shapely.get_coordinates(shape.representative_point())[0].tolist()


def _rings(shape: Any) -> list[list[float]]:
    """Outlines and holes alike, as x and y in turn, to be filled by the even-odd rule."""
    return [shapely.get_coordinates(ring).ravel().tolist() for ring in shapely.get_rings(shapely.get_parts(shape))]
