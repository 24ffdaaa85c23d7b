"""How the time to build a level and prepare a radius grows with the number of separate pillars."""

import functools
import math
from collections.abc import Callable

import numpy as np
import shapely
from measuring import race, report

from outwit import eqs

SIZES = (2_000, 20_000, 200_000)
RADII = (0.0, 0.4)


def scattered(vertices: int) -> Callable[[], eqs.Level]:
    """Octagons that do not touch."""
    count = vertices // 8
    side = math.ceil(count**0.5)
    cells = np.column_stack(np.divmod(np.arange(count), side))
    centres = 7 * (cells + 0.5) + np.random.default_rng(0).uniform(-1.5, 1.5, (count, 2))
    return functools.partial(
        eqs.Level, (0, 0, 7 * side, 7 * side), shapely.buffer(shapely.points(centres), 1.2, quad_segs=2)
    )


def tiled(vertices: int) -> Callable[[], eqs.Level]:
    """Single cells in rows, so that many corners share a line or a circle."""
    side = 4 * math.ceil((vertices / 4) ** 0.5)
    cells = np.zeros((side, side), bool)
    cells[1::4, 1::4] = True
    return functools.partial(eqs.Level.from_tiles, cells)


def prepare(build: Callable[[], eqs.Level], radius: float) -> None:
    build().prepare(radius)


def main() -> None:
    for pillars in (scattered, tiled):
        for radius in RADII:
            runners = {f"{size:,}": functools.partial(prepare, pillars(size), radius) for size in SIZES}
            seconds = list(race(runners, rounds=3).values())
            what = f"{pillars.__name__} pillars, radius {radius:g}"
            for size, before, after in zip(SIZES[1:], seconds, seconds[1:], strict=False):
                figure = f"{before:.2f} s to {after:.2f} s, x{after / before:.1f}"
                report(f"{what}: {size // 10:,} to {size:,} vertices", figure, "x15", after <= 15 * before)
            report(f"{what}: {SIZES[-1]:,} vertices", f"{seconds[-1]:.1f} s", "under 20 s", seconds[-1] < 20)


if __name__ == "__main__":
    main()
