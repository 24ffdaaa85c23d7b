"""GeoJSON, read as plane coordinates. A feature's "layer" property puts it in a layer."""

import functools
from collections import defaultdict
from typing import Any

import shapely
import shapely.geometry
from shapely.geometry.base import BaseGeometry

from ....common.errors import OutwitError
from ..parts import Marker
from ..shapes import anchor_of, simple_parts
from .document import Document, Layer, Options, Thing, names_walls, tags_of
from .roles import Traits, is_switched_on

TYPES = (
    "FeatureCollection", "Feature", "GeometryCollection",
    "Polygon", "MultiPolygon", "LineString", "MultiLineString", "Point", "MultiPoint",
)  # fmt: skip
_NO_LAYER = "features"


def read(data: dict[str, Any], options: Options) -> Document:
    if data["type"] == "FeatureCollection":
        features = data["features"]
    else:
        features = [data if data["type"] == "Feature" else {"geometry": data}]
    by_layer: dict[str, list[Thing]] = defaultdict(list)
    extents, is_authored = [], is_switched_on(options.authored, data)
    for feature in features:
        shape = shapely.force_2d(shapely.geometry.shape(feature["geometry"])) if feature.get("geometry") else None
        if shape is not None and not shape.is_empty:
            marker = _marker(shape, dict(feature.get("properties") or {}), feature.get("id"))
            traits = Traits().inner(marker.kind, marker.tags, marker.properties) if is_authored else Traits()
            by_layer[marker.layer].append(Thing(marker, functools.partial(_shapes, marker, options), traits))
            extents += [shape, *_shapes(marker, options)]
    if box := data.get("bbox"):
        bounds = (*box[:2], *box[len(box) // 2 :][:2])
    elif extents:
        bounds = tuple(shapely.total_bounds(extents).tolist())
    else:
        raise OutwitError('The file has no geometry. Add features, or a "bbox" for an empty level.')
    layers = [Layer.of_things(name, things) for name, things in by_layer.items()]
    for layer in layers:
        layer.marked_solid = layer.path == _NO_LAYER or names_walls(layer.path)
    return Document("GeoJSON", bounds, layers, is_authored=is_authored)


def _marker(shape: BaseGeometry, properties: dict[str, Any], identifier: Any) -> Marker:
    kind = str(properties.get("class") or properties.get("type") or "")
    return Marker(
        name=str(properties.get("name") or ("" if identifier is None else identifier)),
        position=anchor_of(shape),
        kind=kind,
        layer=str(properties.get("layer") or _NO_LAYER),
        shape=None if shape.geom_type == "Point" else shape,
        tags=tags_of(kind, properties),
        properties=properties,
        id=identifier,
    )


def _shapes(marker: Marker, options: Options) -> list[BaseGeometry]:
    return [solid for part in simple_parts([marker.shape]) for solid in options.solid_part(part, marker.properties)]
