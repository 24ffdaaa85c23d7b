"""Tiled's XML and JSON files, both read into the shape of its JSON, and their packed tile data."""

import base64
import binascii
import re
import zlib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import zstandard

from ....common.errors import OutwitError
from ....common.files import read_text
from .sources import Json, json_object

_LAYER_TYPES = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group"}
_TEXT_ATTRIBUTES = {"name", "type", "class", "source", "template"}
_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def load(path: Path, what: str) -> Json:
    """A map, tileset, template or project file of either format."""
    text = read_text(path, what)
    return parse(text, path) if text.lstrip().startswith("<") else json_object(text, path)


def parse(text: str, path: Path) -> Json:
    """An XML map, tileset or template."""
    if "<!ENTITY" in text:
        raise OutwitError(f"{path} declares XML entities, which can expand without limit. Save it again from Tiled.")
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise OutwitError(f"{path} is not valid XML ({error}). It may be cut short: save or copy it again.") from None
    return _convert(root) | {"type": root.tag}


def _convert(element: Element) -> Json:
    result: Json = {
        key: float(value) if key not in _TEXT_ATTRIBUTES and _NUMBER.fullmatch(value) else value
        for key, value in element.attrib.items()
    }
    for child in element:
        match element.tag, child.tag:
            case _, "properties":
                result["properties"] = _properties(child)
            case "template", _:
                result[child.tag] = _convert(child)
            case "tile", "objectgroup":
                result["objectgroup"] = _convert(child)
            case _, tag if tag in _LAYER_TYPES:
                result.setdefault("layers", []).append(_convert(child) | {"type": _LAYER_TYPES[tag]})
            case _, "tileset" | "tile" | "object":
                result.setdefault(f"{child.tag}s", []).append(_convert(child))
            case _, "data":
                result |= _tile_data(child)
            case _, "image":
                image = _convert(child)
                result |= {f"image{side}": image[side] for side in ("width", "height") if side in image}
            case _, "tileoffset" | "grid" | "text":
                result[child.tag] = _convert(child)
            case _, "ellipse" | "point" | "capsule":
                result[child.tag] = True
            case _, "polygon" | "polyline":
                pairs = (pair.split(",") for pair in child.attrib["points"].split())
                result[child.tag] = [{"x": float(x), "y": float(y)} for x, y in pairs]
    return result


def _tile_data(data: Element) -> Json:
    def content(holder: Element) -> Any:
        if "encoding" in data.attrib:
            return holder.text or ""
        return [int(tile.get("gid", 0)) for tile in holder.findall("tile")]

    if chunks := data.findall("chunk"):
        parts = [{key: int(value) for key, value in each.items()} | {"data": content(each)} for each in chunks]
        return {**data.attrib, "chunks": parts}
    return {**data.attrib, "data": content(data)}


def _properties(element: Element) -> list[Json]:
    return [_property(each) for each in element.findall("property")]


def _property(element: Element) -> Json:
    """A {name, type, value} record. Unlike JSON's, the value of a class is such records too."""
    return {"type": "string", **element.attrib, "value": _value(element)}


def _value(element: Element) -> Any:
    text = element.get("value", element.text or "")
    match element.get("type"):
        case "class":
            members = element.find("properties")
            return [] if members is None else _properties(members)
        case "list":
            return [_property(item) for item in element.findall("item")]
        case "bool":
            return text in ("true", "1")
        case "int" | "object":
            return int(text or 0)
        case "float":
            return float(text or 0)
    return text


def tile_ids(data: Any, layer: Json, count: int) -> Any:
    """Exactly `count` global tile ids, with their flag bits."""
    if not isinstance(data, str):
        ids = np.array(data, dtype=np.uint32)
    elif layer.get("encoding", "base64") == "csv":
        ids = np.array(data.replace(",", " ").split(), dtype=np.uint32)
    else:
        raw = _unpack(data, layer, 4 * count)
        ids = np.frombuffer(raw[: len(raw) // 4 * 4], dtype="<u4")
    if ids.shape != (count,):
        held = "more" if ids.size > count else f"{ids.size:,}"
        raise OutwitError(
            f'Layer "{layer.get("name")}" needs {count:,} tiles and its data holds {held}. '
            "Save the map again from Tiled."
        )
    return ids


def _unpack(data: str, layer: Json, size: int) -> bytes:
    """Never unpacks more than one tile past `size`, so a compression bomb costs nothing."""
    try:
        packed = base64.b64decode(data)
        match layer.get("compression") or "":
            case "":
                return packed
            case "zlib" | "gzip":
                return zlib.decompressobj(wbits=32 + zlib.MAX_WBITS).decompress(packed, size + 4)
            case "zstd":
                return zstandard.ZstdDecompressor().stream_reader(packed).read(size + 4)
            case other:
                cause = f'"{other}" is not zlib, gzip or zstd'
    except (binascii.Error, zlib.error, zstandard.ZstdError) as error:
        cause = str(error)
    raise OutwitError(f'Layer "{layer.get("name")}" cannot be unpacked: {cause}. Save the map again from Tiled.')
