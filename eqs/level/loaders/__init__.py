"""Level files. Each format becomes a `Document` of layers, among which the walls are then chosen."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from shapely.errors import ShapelyError

from ....common.errors import OutwitError
from ....common.files import FilePath, parse_json, read_text
from . import geojson, grids, ldtk, tiled, tiled_files
from .document import Document, Options
from .grids import from_tiles

__all__ = ["Document", "Options", "blaming", "from_tiles", "read"]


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
        document = _read_json(parse_json(text, path), path, options)
    elif start.startswith("type") or suffix == ".map":
        document = grids.read_moving_ai(text)
    else:
        raise OutwitError(_NOT_A_LEVEL)
    if document.format != "LDtk" and (options.level is not None or options.values is not None):
        raise OutwitError(f"level= and values= are for LDtk, and this is a {document.format} file. Drop them.")
    return document


_NOT_A_LEVEL = (
    "This is no level that Outwit reads. Give a Tiled (.tmx, .tmj), LDtk (.ldtk), Moving AI (.map), "
    "GeoJSON or ASCII (.txt) file."
)


def _read_json(data: dict, path: Path, options: Options) -> Document:
    if data.keys() & {"levels", "worlds", "layerInstances"}:
        return ldtk.read(data, path, options)
    if data.get("type") in geojson.TYPES:
        return geojson.read(data, options)
    if "tilewidth" in data or data.get("type") in ("map", "template"):
        return tiled.read(data, path, options)
    raise OutwitError(_NOT_A_LEVEL)


@contextlib.contextmanager
def blaming(path: FilePath) -> Iterator[None]:
    """Name the file in every error, and report a field of the wrong shape as damage to that file."""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            yield
    except OutwitError as error:
        if str(Path(path)) in str(error):
            raise
        raise type(error)(f"{path}: {error}") from None
    except (
        LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError, ShapelyError
    ) as error:  # fmt: skip
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else f"{error!s:.120}"
        raise OutwitError(f"{path} is damaged: {cause}. Open it in its editor and save it again.") from error
