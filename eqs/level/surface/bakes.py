"""The file that a bake is kept in: a NumPy archive, with its settings and markers as JSON under "about"."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ....common.checks import Floats, Ints, finite, positive
from ....common.errors import OutwitError
from ....common.files import MAX_FILE_BYTES, FilePath, check_version, write_whole
from ..parts import Marker
from ..shapes import MAX_COORDINATE
from .baking import Body
from .making import triangles_of
from .scenery import Scenery
from .solids import normals_of

VERSION = 1
_KEY = "outwit_bake"


def write(path: FilePath, scenery: Scenery, markers: Sequence[Marker]) -> Path:
    if Path(path).suffix.casefold() != ".bake":
        raise OutwitError(f"A bake is known by its suffix, and {path} has another. End the name with .bake.")
    about = {
        _KEY: VERSION,
        "body": asdict(scenery.body) | {"up": "xyz"[scenery.body.up]},
        "cell": scenery.cell,
        "is_given": scenery.is_given,
        "radii": list(scenery.baked),
        "markers": list(map(_plain, markers)),
    }
    try:
        arrays: dict[str, Any] = {"about": np.frombuffer(json.dumps(about).encode(), np.uint8)}
    except (TypeError, ValueError) as error:
        raise OutwitError(f"A marker cannot be kept in a bake: {error}. Give it only JSON data.") from None
    for number, (vertices, faces) in enumerate(scenery.baked.values()):
        arrays |= {f"vertices_{number}": vertices, f"faces_{number}": faces}
    np.savez_compressed(archive := io.BytesIO(), triangles=scenery.triangles, **arrays)
    return write_whole(path, archive.getvalue())


def read(path: Path) -> tuple[Scenery, list[Marker]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > 2 * MAX_FILE_BYTES:
                raise OutwitError(f"It unpacks to over {MAX_FILE_BYTES >> 19} MB, which no bake does. Bake it again.")
        with np.load(path, allow_pickle=False) as arrays:
            about = json.loads(arrays["about"].tobytes()) if "about" in arrays else {}
            if _KEY not in about:
                raise OutwitError("This is no bake of a level. Write one with level.save_bake.")
            check_version(about[_KEY], VERSION, path)
            corners = arrays["triangles"].reshape(-1, 3)
            baked = {
                finite(radius, "A radius", 0): _surface(arrays[f"vertices_{number}"], arrays[f"faces_{number}"])
                for number, radius in enumerate(about["radii"])
            }
        triangles = triangles_of(corners, np.arange(len(corners)).reshape(-1, 3))
        body, cell = Body.of(**about["body"]), positive(about["cell"], "Its cell")
        markers = [Marker(**each | {"shape": shapely.from_wkb(each["shape"])}) for each in about["markers"]]
        return Scenery(triangles, body, cell, baked, bool(about["is_given"])), markers
    except (OutwitError, PermissionError):
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        LookupError,
        ValueError,
        TypeError,
        RuntimeError,
    ) as error:
        raise OutwitError(f"The bake is damaged: {error!s:.120}. Copy it or bake it again.") from None


def _plain(marker: Marker) -> dict[str, Any]:
    own = {name: getattr(marker, name) for name in ("name", "position", "kind", "layer", "heading", "id")}
    shape = None if marker.shape is None else marker.shape.wkb_hex
    return own | {"shape": shape, "tags": sorted(marker.tags), "properties": dict(marker.properties)}


def _surface(vertices: Any, faces: Any) -> tuple[Floats, Ints]:
    """The kernels trust what they are given."""
    vertices, faces = vertices.astype(np.float64).reshape(-1, 3), faces.astype(np.int32).reshape(-1, 3)
    is_sound = (np.abs(vertices) <= 2 * MAX_COORDINATE).all() and (faces >= 0).all()
    if not (is_sound and (normals_of(vertices[faces])[:, 2] > 0).all()):
        raise ValueError("its surface is folded")
    return vertices, faces
