"""Level files. Each format becomes a `Document` of layers, among which the walls are then chosen."""

from pathlib import Path

from ....common.errors import OutwitError
from ....common.files import FilePath, read_text
from . import geojson, grids, ldtk, tiled, tiled_files, tiled_world
from .document import Document, Options, blaming
from .floors import Floors
from .grids import from_tiles
from .sources import Json, json_object

__all__ = ["MESH_SUFFIXES", "Document", "Floors", "Options", "blaming", "from_tiles", "is_mesh", "read"]

MESH_SUFFIXES = (".glb", ".gltf", ".obj", ".bake")


def is_mesh(path: FilePath) -> bool:
    return Path(path).suffix.casefold() in MESH_SUFFIXES


def read(path: FilePath, options: Options) -> Document:
    """Parse a level file. Its content decides the format, since ".json" and ".map" say little."""
    path = Path(path)
    text = read_text(path, "level file")
    start, suffix = text.lstrip()[:64].casefold(), path.suffix.casefold()
    if suffix in (".txt", ".ascii") and not start.startswith(('{"', "{\r", "{\n", "<?xml", "type ")):
        # Where dots are the floor, spaces around the picture are only stray.
        document = from_tiles(text if "." in text else text.strip("\r\n").splitlines())
    elif start.startswith("<"):
        document = tiled.read(tiled_files.parse(text, path), path, options)
    elif start.startswith("{"):
        document = _read_json(json_object(text, path), path, options)
    elif start.startswith("type") or suffix == ".map":
        document = grids.read_moving_ai(text)
    else:
        raise OutwitError(_NOT_A_LEVEL)
    if document.format != "LDtk" and (options.level is not None or options.values is not None):
        raise OutwitError(f"level= and values= are for LDtk, and this is a {document.format} file. Drop them.")
    return document


_NOT_A_LEVEL = (
    "This is no level that Outwit reads. Give a Tiled (.tmx, .tmj, .world), LDtk (.ldtk), Moving AI (.map), "
    "GeoJSON, ASCII (.txt) or mesh (.glb, .gltf, .obj, .bake) file."
)


def _read_json(data: Json, path: Path, options: Options) -> Document:
    if data.keys() & {"levels", "worlds", "layerInstances"}:
        return ldtk.read(data, path, options)
    if data.get("type") in geojson.TYPES:
        return geojson.read(data, options)
    if "tilewidth" in data or data.get("type") in ("map", "template"):
        return tiled.read(data, path, options)
    if data.get("type") == "world" or data.keys() & {"maps", "patterns"}:
        return tiled_world.read(data, path, options)
    raise OutwitError(_NOT_A_LEVEL)
