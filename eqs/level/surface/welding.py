"""From loose triangles to faces that share their vertices. Points here have their height last."""

import numpy as np

from ....common.checks import Floats, Ints
from .solids import normals_of


def welded(triangles: Floats, room: float) -> tuple[Floats, Ints]:
    """Vertices and anticlockwise faces."""
    vertices, numbers = joined_corners(triangles.reshape(-1, 3), room)
    return vertices, sound_faces(vertices, numbers.reshape(-1, 3))


def joined_corners(corners: Floats, room: float) -> tuple[Floats, Ints]:
    """Vertices, and that of each corner. Corners are one if they all but share a ground position, on one floor."""
    # An odd grain keeps round numbers away from where rounding changes its mind.
    keys = np.round(corners[:, :2] / (room * 1.2345e-6))
    order = np.lexsort((corners[:, 2], *keys.T))
    is_new = np.ones(len(order), np.bool_)
    is_new[1:] = np.diff(keys[order], axis=0).any(axis=1) | (np.diff(corners[order, 2]) > room / 4)
    numbers = np.empty(len(order), np.int32)
    numbers[order] = is_new.cumsum() - 1
    return corners[order[is_new]], numbers


def sound_faces(vertices: Floats, faces: Ints) -> Ints:
    """Anticlockwise, less those that repeat or have no area from above."""
    areas = normals_of(vertices[faces])[:, 2]
    faces = np.where(areas[:, None] > 0, faces, faces[:, ::-1])[areas != 0]
    names = np.sort(faces, axis=1).view(f"V{3 * faces.itemsize}")
    return faces[np.sort(np.unique(names, return_index=True)[1])]
