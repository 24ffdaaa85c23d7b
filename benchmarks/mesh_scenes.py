"""Generated mesh levels, with z up. Each is (n, 3, 3) triangles."""

from typing import Any

import numpy as np
import shapely

from outwit import eqs

_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
STOREY = 3.0


def level_of(triangles: np.ndarray, **settings: Any) -> eqs.Level:
    vertices = np.reshape(triangles, (-1, 3))
    return eqs.Level.from_triangles(vertices, np.arange(len(vertices)).reshape(-1, 3), **{"up": "z"} | settings)


def box(x0: float, y0: float, z0: float, x1: float, y1: float, z1: float) -> np.ndarray:
    corners = np.array([(x, y, z) for x in (x0, x1) for y in (y0, y1) for z in (z0, z1)], float)
    return corners[[face for a, b, c, d in _SIDES for face in ((a, b, c), (a, c, d))]]


def turned(points: np.ndarray, angle: float) -> np.ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return points @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def extruded(flat: eqs.Level, height: float = 3.0) -> np.ndarray:
    """A floor, with walls that have no tops."""
    space = shapely.box(*flat.bounds).difference(flat.obstacles)
    tiles = shapely.get_coordinates(shapely.constrained_delaunay_triangles(space)).reshape(-1, 4, 2)[:, :3]
    triangles = [np.insert(tiles, 2, 0, axis=2)]
    for ring in shapely.get_rings(shapely.get_parts(space)):
        low, high = (np.insert(shapely.get_coordinates(ring), 2, z, axis=1) for z in (0, height))
        triangles += [np.stack([low[:-1], low[1:], high[1:]], 1), np.stack([low[:-1], high[1:], high[:-1]], 1)]
    return np.concatenate(triangles)


def building(rooms: int, storeys: int, crates: int = 0, seed: int = 0) -> np.ndarray:
    """Rooms 8 wide with doors 1.5 wide. Stairs run along the south side, up to a landing on each storey."""
    rng, size, boxes = np.random.default_rng(seed), 8 * rooms, []
    for z in np.arange(storeys) * STOREY:
        boxes += [box(0, 0, z - 0.2, size, size, z), box(0, -4, z - 0.2, 3, 0, z), box(9, -4, z - 0.2, 12, 0, z)]
        boxes.append(box(3, -2, z - 0.2, 9, 0, z))
        if z < (storeys - 1) * STOREY:
            boxes += [box(3 + k * 0.4, -4, z + k * 0.2, 3.4 + k * 0.4, -2, z + k * 0.2 + 0.2) for k in range(15)]
        for line in np.arange(1, rooms) * 8:
            for start in np.arange(rooms) * 8:
                for is_across in (False, True):
                    door = start + rng.uniform(1, 5.5)
                    for a, b, low in (start, door, 0), (door, door + 1.5, 2.3), (door + 1.5, start + 8, 0):
                        wall = box(a, line - 0.1, z + low, b, line + 0.1, z + STOREY - 0.2)
                        boxes.append(wall[:, ::-1][:, :, [1, 0, 2]] if is_across else wall)
        for room in np.ndindex(rooms, rooms):
            for _ in range(crates):
                crate = turned(box(-0.4, -0.3, z, 0.4, 0.3, z + rng.uniform(0.3, 1.8)), rng.uniform(0, 3))
                boxes.append(crate + np.append(8 * np.array(room) + rng.uniform(2.5, 5.5, 2), 0))
    return np.concatenate(boxes)


def hills(squares: int, seed: int = 0) -> np.ndarray:
    """Rough ground on a grid of unit squares, in places too steep to walk on."""
    rng, (x, y) = np.random.default_rng(seed), np.indices((squares + 1, squares + 1), float)
    z = rng.normal(0, 0.06, x.shape)
    for length in np.geomspace(5, 90, 14):
        angle, phase = rng.uniform(0, 2 * np.pi, 2)
        z += 0.027 * length * np.sin((x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / length + phase)
    grid = np.stack([x, y, z], axis=2)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    return np.concatenate([np.stack(each, axis=2).reshape(-1, 3, 3) for each in ((a, b, c), (a, c, d))])
