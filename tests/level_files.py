"""Small level files, written the way each editor writes them."""

import base64
import functools
import gzip
import json
import zlib

import numpy as np
import zstandard

TILESET = """<?xml version="1.0" encoding="UTF-8"?>
<tileset name="stone" tilewidth="16" tileheight="16" tilecount="64" columns="8">
 <image source="missing.png" width="128" height="128"/>
 <tile id="44" type="ramp">
  <properties><property name="steep" type="bool" value="true"/></properties>
  <objectgroup><object id="1" x="0" y="0" width="4" height="8"/></objectgroup>
 </tile>
</tileset>
"""
PACKERS = {
    "": bytes,
    "zlib": zlib.compress,
    "gzip": functools.partial(gzip.compress, mtime=0),
    "zstd": zstandard.compress,
}


def packed(ids, compression=""):
    return base64.b64encode(PACKERS[compression](np.array(ids, "<u4").tobytes())).decode()


def tile_layer(ids, name="Walls", width=3, attributes=""):
    data = f'<data encoding="csv">{",".join(map(str, ids))}</data>'
    return f'<layer name="{name}" width="{width}" height="{len(ids) // width}" {attributes}>{data}</layer>'


def objects(body, name="Walls", attributes=""):
    return f'<objectgroup name="{name}" {attributes}>{body}</objectgroup>'


def tmx(folder, body, name="map.tmx", tileset="sets/stone.tsx", **attributes):
    (folder / "sets").mkdir(parents=True, exist_ok=True)
    (folder / "sets" / "stone.tsx").write_text(TILESET)
    settings = {
        "orientation": "orthogonal",
        "width": 3,
        "height": 2,
        "tilewidth": 16,
        "tileheight": 16,
    } | attributes
    header = " ".join(f'{key}="{value}"' for key, value in settings.items())
    sets = f'<tileset firstgid="1" source="{tileset}"/>'
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n<map {header}>\n{sets}\n{body}\n</map>\n'
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def write_json(path, data):
    path.write_text(json.dumps(data, indent=1, ensure_ascii=False), encoding="utf-8")
    return path


def tmj(folder):
    layers = [
        {
            "type": "tilelayer",
            "name": "Walls",
            "width": 3,
            "height": 2,
            "encoding": "base64",
            "compression": "zlib",
            "data": packed([45, 0, 0, 0, 1, 1], "zlib"),
        },
        {
            "type": "group",
            "name": "Things",
            "offsetx": 2,
            "layers": [
                {
                    "type": "objectgroup",
                    "name": "Props",
                    "objects": [
                        {
                            "name": "tür",
                            "x": 4,
                            "y": 4,
                            "polygon": [{"x": 0, "y": 0}, {"x": 5, "y": 0}, {"x": 0, "y": 5}],
                            "properties": [{"name": "hp", "value": 3}],
                        },
                        {"gid": 45, "x": 16, "y": 16, "width": 16, "height": 16, "rotation": 30},
                    ],
                }
            ],
        },
    ]
    tmx(folder, "")
    size = {"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
    return write_json(
        folder / "map.tmj",
        {"type": "map", **size, "tilesets": [{"firstgid": 1, "source": "sets/stone.tsx"}], "layers": layers},
    )


def object_tmj(folder, items):
    layers = [{"type": "objectgroup", "name": "Walls", "objects": items, "offsetx": None}]
    size = {"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16}
    return write_json(folder / "objects.tmj", {"type": "map", **size, "tilesets": None, "layers": layers})


def tiled_project(folder, folders=(".",), uses=("object", "property"), **classes):
    """Each class maps its members' names to a value, or to a type and a value."""

    def member(name, value):
        kind, value = value if isinstance(value, tuple) else (type(value).__name__, value)
        return {"name": name, "type": kind, "value": value}

    types = [
        {"name": name, "type": "class", "useAs": uses, "members": [member(*each) for each in members.items()]}
        for name, members in classes.items()
    ]
    return write_json(folder / "game.tiled-project", {"folders": folders, "propertyTypes": types})


def ldtk_level(name, old=False):
    grid = {"intGrid": [{"coordId": 0, "v": 0}, {"coordId": 5, "v": 1}]} if old else {"intGridCsv": [1, 0, 0, 0, 0, 2]}
    fields = [{"__identifier": "route", "__value": [{"cx": 1, "cy": 0}]}]
    entity = {"__identifier": "Guard", "px": [40, 48], "fieldInstances": fields}
    entity |= {} if old else {"width": 16, "height": 32, "__pivot": [0.5, 1], "__tags": ["enemy"]}
    common = {"__gridSize": 32, "__cWid": 3, "__cHei": 2}
    layers = [
        {"__identifier": "Actors", "__type": "Entities", **common, "entityInstances": [entity]},
        {"__identifier": "Terrain", "__type": "IntGrid", **common, **grid},
    ]
    return {"identifier": name, "pxWid": 96, "pxHei": 64, "layerInstances": layers}


def ldtk(folder, **contents):
    guard = {"identifier": "Guard", "width": 16, "height": 32, "pivotX": 0.5, "pivotY": 1, "tags": ["enemy"]}
    terrain = {"identifier": "Terrain", "intGridValues": [{"identifier": "wall"}, {"identifier": "water"}]}
    definitions = {"layers": [terrain], "entities": [guard]}
    return write_json(folder / "world.ldtk", {"defs": definitions, **(contents or {"levels": [ldtk_level("Cave")]})})


def geojson(folder):
    def feature(kind, coordinates, **properties):
        return {
            "type": "Feature",
            "geometry": {"type": kind, "coordinates": coordinates},
            "properties": properties,
        }

    features = [
        feature("Polygon", [[[1, 1], [3, 1], [3, 3], [1, 3], [1, 1]]]),
        feature("LineString", [[5, 0], [5, 4]], width=0.5),
        feature("Point", [8, 8], name="café", type="shop", tags="food, warm"),
    ]
    return write_json(
        folder / "town.geojson", {"type": "FeatureCollection", "bbox": [0, 0, 10, 10], "features": features}
    )


def moving_ai(folder):
    (folder / "cave.map").write_text("type octile\nheight 2\nwidth 4\nmap\n.T@S\nG..W\n")
    return folder / "cave.map"


def ascii_art(folder):
    (folder / "room.txt").write_text("#####\n#P g#\n## ##\n")
    return folder / "room.txt"


def rich_tmx(folder):
    (folder / "crate.tx").write_text(
        '<template><tileset firstgid="1" source="sets/stone.tsx"/><object name="crate" gid="45"/></template>'
    )
    chunk = f'<chunk x="-2" y="0" width="2" height="1">{packed([45, 1], "zstd")}</chunk>'
    layer = f'<layer name="Walls"><data encoding="base64" compression="zstd">{chunk}</data></layer>'
    shapes = '<object template="crate.tx" x="8" y="40"/>'
    shapes += '<object name="é" x="1" y="2" width="9" height="4" rotation="10"><ellipse/></object>'
    shapes += '<object x="0" y="0"><polyline points="0,0 9,9"/>'
    shapes += '<properties><property name="width" type="float" value="2"/></properties></object>'
    return tmx(folder, f'<group name="All" offsetx="3">{layer}{objects(shapes, "Solid")}</group>', infinite=1)


EVERY_FORMAT = [rich_tmx, tmj, ldtk, geojson, moving_ai, ascii_art]
