"""glTF and GLB files. trimesh decodes the triangles, and is shown nothing else, so it opens no file itself."""

import base64
import io
import json
import math
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ....common.checks import Floats
from ....common.errors import OutwitError
from ....common.extras import require_extra
from ....common.files import MAX_FILE_BYTES, existing
from ..loaders.sources import Json, json_object, referenced
from ..parts import Marker
from .making import check_count
from .pieces import Piece

_UNREAD = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_INSTANCES = "EXT_mesh_gpu_instancing"
_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read(path: Path, up: int) -> tuple[list[Piece], list[Marker]]:
    """The meshes of the file's scene, and a marker for each named node that holds nothing."""
    require_extra("mesh", "trimesh")
    header, chunk = _split(bytes_of(path, "level file"), path)
    if not str(header["asset"].get("version", "2")).startswith("2"):
        raise OutwitError("Only glTF 2 is read. Export it again as that.")
    if unread := [name for name in header.get("extensionsRequired", ()) if name in _UNREAD]:
        raise OutwitError(f"It is compressed with {unread[0]}, which is not supported. Export it without compression.")
    if _INSTANCES in header.get("extensionsUsed", ()):
        raise OutwitError(f"It uses {_INSTANCES}, which is not supported. Export it without GPU instances.")
    nodes = list(_placed(header))
    meshes = _decoded(header, {node["mesh"] for node, _, _ in nodes if "mesh" in node}, chunk, path)
    pieces, markers = [], []
    for node, names, matrix in nodes:
        if "mesh" in node:
            pieces += [Piece(names, vertices, faces, matrix) for vertices, faces in meshes[node["mesh"]]]
        elif node.get("name") and not node.keys() & {"children", "camera", "extensions"}:
            extras, heading = node.get("extras"), math.atan2(matrix[3 - up, 0], matrix[0, 0])
            properties = extras if isinstance(extras, dict) else {}
            position, layer = tuple(matrix[:3, 3].tolist()), names[-2] if len(names) > 1 else ""
            markers.append(Marker(str(node["name"]), position, layer=layer, heading=heading, properties=properties))
    return pieces, markers


def bytes_of(path: Path, what: str) -> bytes:
    if existing(path, what).stat().st_size > MAX_FILE_BYTES:
        raise OutwitError(f"The {what} {path} is over the limit of {MAX_FILE_BYTES >> 20} MB. Leave its textures out.")
    return path.read_bytes()


def _split(data: bytes, path: Path) -> tuple[Json, bytes]:
    """The JSON, and a GLB's binary chunk."""
    chunk = b""
    if data.startswith(b"glTF"):
        total, length = struct.unpack_from("<II", data.ljust(20), 8)
        if total > len(data):
            raise OutwitError("It is cut short. Export or copy it again.")
        data, chunk = data[20 : 20 + length], data[28 + length : total]
    return json_object(data.decode("utf-8-sig", errors="replace").rstrip("\0"), path), chunk


def _placed(header: Json) -> Iterator[tuple[Json, tuple[str, ...], Floats]]:
    """Each node of the scene, with the names from its root down, and its transform."""
    from trimesh.transformations import quaternion_matrix

    nodes, seen = header.get("nodes", []), set()
    if header.get("scenes"):
        roots = header["scenes"][header.get("scene", 0)].get("nodes", [])
    else:
        roots = sorted(set(range(len(nodes))) - {child for node in nodes for child in node.get("children", ())})
    waiting: list[tuple[int, tuple[str, ...], Floats]] = [(root, (), np.eye(4)) for root in reversed(roots)]
    while waiting:
        number, names, matrix = waiting.pop()
        if number in seen:
            raise ValueError(f"node {number} is in the scene twice")
        seen.add(number)
        node = nodes[number]
        if "matrix" in node:
            own = np.array(node["matrix"], np.float64).reshape(4, 4).T
        else:
            own = quaternion_matrix(np.roll(node.get("rotation", (0, 0, 0, 1)), 1))
            own[:3, :3] *= node.get("scale", 1)
            own[:3, 3] = node.get("translation", 0)
        names, matrix = (*names, str(node.get("name", f"node {number}"))), matrix @ own
        yield node, names, matrix
        waiting += [(child, names, matrix) for child in reversed(node.get("children", ()))]


def _decoded(header: Json, wanted: set[int], chunk: bytes, path: Path) -> dict[int, list[tuple[Floats, Any]]]:
    """The vertices and faces of each primitive of some meshes."""
    from trimesh.exchange.gltf import load_gltf

    accessors: list[Json] = []
    views: list[Json] = []

    def kept(number: int) -> int:
        accessor = header["accessors"][number]
        if "sparse" in accessor or "bufferView" not in accessor:
            raise OutwitError("It has sparse or compressed vertices. Export it without shape keys and compression.")
        view = header["bufferViews"][accessor["bufferView"]]
        # Only the accessor's own bytes, since many may share one large view.
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        length = min(view["byteLength"] - accessor.get("byteOffset", 0), accessor["count"] * view.get("byteStride", 12))
        views.append(view | {"byteOffset": start, "byteLength": length})
        accessors.append(accessor | {"bufferView": len(views) - 1, "byteOffset": 0})
        return len(accessors) - 1

    owners, primitives = [], []
    for number in sorted(wanted):
        for each in header["meshes"][number]["primitives"]:
            if (mode := each.get("mode", _TRIANGLES)) == _FAN:
                raise OutwitError("It has triangle fans, which are not supported. Export it as plain triangles.")
            if mode in (_TRIANGLES, _STRIP) and "POSITION" in each["attributes"]:
                indices = {"indices": kept(each["indices"])} if "indices" in each else {}
                primitives.append(
                    {"mode": mode, "attributes": {"POSITION": kept(each["attributes"]["POSITION"])}} | indices
                )
                owners.append(number)
    check_count(sum(each["count"] for each in accessors) // 24, "It")
    used = sorted({view["buffer"] for view in views})
    buffers: Any = {str(number): _buffer(header["buffers"][number], chunk, path) for number in used}
    plain = {
        "buffers": [{"uri": name} for name in buffers],
        "bufferViews": [view | {"buffer": used.index(view["buffer"])} for view in views],
        "accessors": accessors,
        "meshes": [{"name": f"part {n}", "primitives": [each]} for n, each in enumerate(primitives)],
    }
    try:
        parts = load_gltf(io.BytesIO(json.dumps(plain).encode()), buffers, skip_materials=True)["geometry"].values()
    except AssertionError:
        raise ValueError("a mesh reaches past the end of its buffer") from None
    meshes: dict[int, list[tuple[Floats, Any]]] = {number: [] for number in wanted}
    for number, primitive, part in zip(owners, primitives, parts, strict=True):
        vertices = part["vertices"]
        if accessors[primitive["attributes"]["POSITION"]].get("normalized"):
            vertices = vertices / np.iinfo(vertices.dtype).max
        meshes[number].append((vertices, part["faces"]))
    return meshes


def _buffer(buffer: Json, chunk: bytes, path: Path) -> bytes:
    if (uri := buffer.get("uri")) is None:
        return chunk
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    if re.match(r"[a-zA-Z][\w+.-]*:|[/\\]", name := unquote(uri)):
        raise OutwitError(
            f"Its buffer is at {uri!r:.80}, and no URL or absolute path is followed. Put it beside the file."
        )
    if not (file := referenced(name, path)).is_file():
        raise OutwitError(f"Its buffer {name!r:.80} is missing. Put that file beside it, or export a GLB.")
    return bytes_of(file, "buffer")
