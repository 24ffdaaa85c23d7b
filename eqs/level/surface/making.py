"""A mesh level's layout from a caller's triangles, which are checked."""

import functools
from typing import Any

import numpy as np

from ....common.checks import Floats
from ....common.errors import OutwitError
from ...space import Walker
from ..geometry import Fittings
from ..shapes import MAX_COORDINATE
from .baking import Body, cell_for, no_ground
from .fitting import Fitted
from .layout import SurfaceLayout
from .scenery import Scenery
from .solids import normals_of
from .welding import welded

MAX_TRIANGLES = 2_000_000


def triangles_of(vertices: Any, faces: Any, what: str = "The level") -> Floats:
    """(n, 3, 3) corners, less the triangles that have no area."""
    try:
        vertices, faces = np.asarray(vertices, np.float64), np.asarray(faces)
    except (TypeError, ValueError):
        raise OutwitError(f"{what} needs arrays of numbers: (n, 3) vertices, and (m, 3) faces.") from None
    if not faces.size:
        raise OutwitError(f"{what} has no triangles. Export its meshes, and not only points or lines.")
    if vertices.shape[1:] != (3,) or faces.shape[1:] != (3,) or faces.dtype.kind not in "iu":
        raise OutwitError(
            f"{what} needs (n, 3) vertices and (m, 3) whole numbers as faces, not {vertices.shape} and "
            f"{faces.shape} of {faces.dtype}. Split larger faces into triangles."
        )
    check_count(len(faces), what)
    if faces.min() < 0 or faces.max() >= len(vertices):
        raise OutwitError(f"{what} has {len(vertices):,} vertices, and faces that name others. Count them from 0.")
    triangles = vertices[faces]
    if not (np.abs(triangles) <= MAX_COORDINATE).all():
        raise OutwitError(f"{what} has vertices that are NaN, infinite or beyond {MAX_COORDINATE:g}. Remove them.")
    # Each goes by its own size, or one stray vertex far away would make all the others count as nothing.
    sizes = np.abs(triangles - np.roll(triangles, 1, axis=1)).max(axis=(1, 2)).clip(min=1e-9)
    triangles = triangles[np.linalg.norm(normals_of(triangles), axis=1) > 1e-12 * sizes**2]
    if not len(triangles):
        raise OutwitError(f"{what} has no triangles with an area. Check its scale, and export it again.")
    return triangles


def check_count(triangles: int, what: str) -> None:
    if triangles > MAX_TRIANGLES:
        raise OutwitError(
            f"{what} has {triangles:,} triangles, over the limit of {MAX_TRIANGLES:,}. Use its collision meshes."
        )


def bake(triangles: Floats, body: Body, cell: float | None, navmesh: Floats | None) -> SurfaceLayout:
    if navmesh is None:
        return layout_on(Scenery(triangles, body, cell_for(triangles, body, cell), {}))
    vertices, faces = welded(body.turned(navmesh), body.height)
    if not len(faces):
        raise no_ground(body, navmesh)
    return layout_on(Scenery(triangles, body, body.height / 16, {0.0: (vertices, faces)}, is_given=True))


def layout_on(scenery: Scenery) -> SurfaceLayout:
    _compile_kernels()
    return SurfaceLayout((), [Fitted(scenery, Fittings())], {})


@functools.cache
def _compile_kernels() -> None:
    """Run each kernel of a question once, so that no frame waits for the compiler."""
    floor, body = np.array([[[0.0, 0, 0], [9, 0, 0], [0, 9, 0]]]), Body.of("z", None, None, None, None)
    fitted = Fitted(Scenery(floor, body, 1.0, {0.0: welded(floor, body.height)}, is_given=True), Fittings())
    navigator, points = SurfaceLayout((), [fitted], {}).navigator, np.array([[1.0, 1, 0]])
    navigator.path((1.0, 1.0, 0.0), (2.0, 2.0, 0.0), Walker())
    navigator.slide(points, points, Walker())
    navigator.surface_at(points, Walker())
