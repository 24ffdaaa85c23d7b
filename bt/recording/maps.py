"""Beliefs and influence maps as small pictures."""

import base64
import math
import zlib
from typing import Any

import numpy as np

from ...common.checks import Floats
from ...eqs import HeatMap
from ..maps.base import Map
from ..world import World
from .levels import Bands, band_at

SHADES = 15
_SECONDS_APART = 0.3
# A larger map is recorded in squares of several cells.
_MOST_CELLS = 16_384


def maps_of(world: World) -> dict[str, Map]:
    return {name: system for name, system in world.systems.items() if isinstance(system, Map)}


def shades_of(values: Any, peak: float) -> Any:
    """Whole numbers from -SHADES to SHADES. They go by the square root, so that what is faint still shows."""
    return np.copysign(SHADES * np.sqrt(np.abs(values) / (peak or 1)), values).round().astype(np.int8)


class MapWatch:
    def __init__(self, world: World) -> None:
        self._world = world
        self.forget()

    def forget(self) -> None:
        self._due = -math.inf
        self._told: dict[str, dict[str, Any]] = {}

    def changes(self, bands: Bands) -> dict[str, Any]:
        """By name, each map that looks different, with None for one that is gone."""
        if not self._world.has_reached(self._due):
            return {}
        before, self._due = self._told, self._world.time + _SECONDS_APART
        self._told = {name: _picture(each.snapshot(), bands) for name, each in maps_of(self._world).items()}
        changed = {
            name: self._told.get(name) for name in before | self._told if before.get(name) != self._told.get(name)
        }
        return {"maps": changed} if changed else {}


def _in_bands(values: Floats, surface: Floats, bands: Bands) -> Floats:
    """The layers of a map on a mesh, sorted into the bands of height that the page shows."""
    layers, rows, columns = np.isfinite(surface).nonzero()
    found = np.zeros((len(bands) or 1, *values.shape[1:]))
    np.add.at(found, (band_at(bands, surface[layers, rows, columns]), rows, columns), values[layers, rows, columns])
    return found.clip(values.min(initial=0), values.max(initial=0))


def _picture(heat: HeatMap, bands: Bands) -> dict[str, Any]:
    values = heat.values if heat.surface is None else _in_bands(heat.values, heat.surface, bands)
    merged = math.ceil(math.sqrt(heat.values.size / _MOST_CELLS))
    if merged > 1:
        # The strongest value of a square stands for it, so that a single cell does not vanish.
        padded = np.pad(values, [(0, 0), *((0, -count % merged) for count in values.shape[1:])])
        squares = padded.reshape(len(values), -1, merged, padded.shape[2] // merged, merged)
        high, low = squares.max(axis=(2, 4)), squares.min(axis=(2, 4))
        values = np.where(high >= -low, high, low)
    packed = base64.b64encode(zlib.compress(shades_of(values, heat.peak).tobytes(), 1)).decode()
    layout = {"corner": heat.corner, "cell": heat.cell * merged, "shape": values.shape}
    return {"is_belief": heat.routes is not None, **layout, "peak": heat.peak, "shades": packed}
