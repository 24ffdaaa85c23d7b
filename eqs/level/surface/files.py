"""A mesh level from a file of any kind."""

from collections import Counter
from pathlib import Path
from typing import Any

from ....common.errors import OutwitError, listing
from ....common.files import existing
from ..loaders import MESH_SUFFIXES, blaming
from ..parts import LayerSummary, Marker, Source
from . import bakes, gltf, obj
from .baking import Body
from .layout import SurfaceLayout
from .making import bake, layout_on
from .pieces import Piece, chosen, joined


def load(path: Path, options: dict[str, Any]) -> tuple[SurfaceLayout, list[Marker], Source]:
    """`options` has each of `Level.load`'s for a mesh, None if it was not given."""
    if existing(path, "level file").suffix.casefold() == ".bake":
        if given := [f"{name}=" for name, value in options.items() if value is not None]:
            raise OutwitError(f"{path} is a bake, which has its own settings. Drop {listing(given)}, or bake it again.")
        with blaming(path):
            scenery, markers = bakes.read(path)
        return layout_on(scenery), markers, Source("bake", (), scenery.cell)
    body, navmesh = Body.of(*map(options.get, ("up", "height", "climb", "slope", "eye"))), options["navmesh"]
    is_node = isinstance(navmesh, str) and Path(navmesh).suffix.casefold() not in MESH_SUFFIXES
    surface = None
    if navmesh is not None and not is_node:
        with blaming(navmesh):
            surface = joined(_read(Path(navmesh), body)[0], "The navigation mesh")
    with blaming(path):
        pieces, markers = _read(path, body)
        used = chosen(pieces, options["nodes"])
        if is_node:
            surface = joined(chosen(pieces, navmesh), "The navigation mesh")
            used = [piece for piece in used if not piece.is_called(str(navmesh))]
        triangles = joined(used, "The level")
    try:
        layout = bake(triangles, body, options["cell"], surface)
    except OutwitError as error:
        raise OutwitError(f"{path}: {error}") from None
    counts, solid = Counter[tuple[str, ...]](), {piece.names for piece in used}
    for piece in pieces:
        counts[piece.names] += len(piece.faces)
    layers = [LayerSummary("/".join(names), "triangles", count, names in solid) for names, count in counts.items()]
    return layout, markers, Source("OBJ" if _is_obj(path) else "glTF", tuple(layers), layout.fitted.terrain.cell)


def _is_obj(path: Path) -> bool:
    return path.suffix.casefold() == ".obj"


def _read(path: Path, body: Body) -> tuple[list[Piece], list[Marker]]:
    return (obj.read(path), []) if _is_obj(path) else gltf.read(path, body.up)
