"""Wavefront OBJ files.

trimesh is not used here: it fans out concave faces, which fills in the corner of an L-shaped floor.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ....common.checks import Floats
from ....common.errors import OutwitError
from ....common.files import read_text
from .pieces import Piece


def read(path: Path) -> list[Piece]:
    """A piece for each object and group."""
    points, own, groups = [], (), ()
    faces: dict[tuple[tuple[str, ...], int], list[list[int]]] = defaultdict(list)
    for line in read_text(path, "level file").replace("\\\r\n", " ").replace("\\\n", " ").splitlines():
        key, *words = line.partition("#")[0].split() or [""]
        try:
            if key == "v":
                points.append((float(words[0]), float(words[1]), float(words[2])))
            elif key == "f" and len(words) > 2:
                numbers = [int(word.partition("/")[0]) for word in words]
                faces[own + groups, len(words)].append([n + len(points) if n < 0 else n - 1 for n in numbers])
        except (ValueError, IndexError):
            wanted = "three numbers, with a point for decimals" if key == "v" else "the whole numbers of its vertices"
            raise OutwitError(f"The line {line!r:.80} needs {wanted}. Export the file again.") from None
        if key == "o":
            own, groups = (" ".join(words),), ()
        elif key == "g":
            groups = tuple(words)
    vertices = np.array(points).reshape(-1, 3)
    return [Piece(names, vertices, _triangles(vertices, np.array(each))) for (names, _), each in faces.items()]


def _triangles(vertices: Floats, faces: Any) -> Any:
    """Of faces that have equally many corners."""
    if not 0 <= faces.min() <= faces.max() < len(vertices):
        raise ValueError("a face names a vertex that is not there")
    if faces.shape[1] == 3:
        return faces
    fans = faces[:, [(0, k, k + 1) for k in range(1, faces.shape[1] - 1)]]
    with np.errstate(all="ignore"):
        corners = vertices[fans]
        normals = np.cross(corners[:, :, 1] - corners[:, :, 0], corners[:, :, 2] - corners[:, :, 0])
        totals = normals.sum(axis=1)
        is_folded = ((normals * totals[:, None]).sum(axis=2) < 0).any(axis=1)
    cut = [_cut_up(vertices, *each) for each in zip(faces[is_folded], totals[is_folded], strict=True)]
    return np.concatenate([fans[~is_folded].reshape(-1, 3), *cut])


def _cut_up(vertices: Floats, face: Any, normal: Floats) -> Any:
    """A concave face, as it is seen along the axis that it faces most."""
    axis = int(np.abs(normal).argmax())
    flat = vertices[face][:, [(axis + 1) % 3, (axis + 2) % 3]]
    shape = shapely.make_valid(shapely.Polygon(flat), method="structure", keep_collapsed=False)
    tiles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(shape), exterior_cw=bool(normal[axis] < 0))
    corners = shapely.points(shapely.get_coordinates(tiles).reshape(-1, 4, 2)[:, :3].reshape(-1, 2))
    own: Any = shapely.points(flat)
    return face[shapely.STRtree(own).nearest(corners)].reshape(-1, 3)
