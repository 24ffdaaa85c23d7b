import base64
import codecs
import random
import re
import tracemalloc

import level_files as files
import numpy as np
import pytest
import shapely
from level_files import objects, packed, tile_layer, tmx

from outwit import eqs
from outwit.common import OutwitError
from outwit.eqs.level import shapes

load = eqs.Level.load
IDS = [1, 0, 0, 0, 45, 2684354605]
CELLS = shapely.union_all([shapely.box(0, 0, 16, 16), shapely.box(16, 16, 48, 32)])


@pytest.mark.parametrize(
    "data",
    [
        f'<data encoding="csv">\n{",".join(map(str, IDS))}\n</data>',
        "<data>" + "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in IDS) + "</data>",
        *(f'<data encoding="base64" compression="{name}">\n {packed(IDS, name)}\n</data>' for name in files.PACKERS),
    ],
    ids=["csv", "xml", *(name or "base64" for name in files.PACKERS)],
)
def test_every_encoding_gives_the_same_cells(data, tmp_path):
    level = load(tmx(tmp_path, f'<layer name="Walls" width="3" height="2">{data}</layer>'))
    assert level.obstacles.equals(CELLS)
    assert level.bounds == (0, 0, 48, 32)


@pytest.mark.parametrize(
    ("gid", "box"),
    [
        (45, (0, 0, 4, 8)),
        (45 | 1 << 31, (12, 0, 16, 8)),
        (2684354605, (8, 0, 16, 4)),
        (3221225517, (12, 8, 16, 16)),
    ],
)
def test_collision_shapes_flip_with_their_tile_in_a_layer_and_on_an_object(gid, box, tmp_path):
    for body in (
        tile_layer([gid, 0, 0]),
        objects(f'<object gid="{gid}" x="0" y="16" width="16" height="16"/>'),
    ):
        level = load(tmx(tmp_path, body), tiles="shapes")
        assert level.obstacles.equals(shapely.box(*box))
    assert (level.markers[0].tile, level.markers[0].kind, level.markers[0].properties) == (
        45,
        "ramp",
        {"steep": True},
    )


@pytest.mark.parametrize(("tile", "box"), [("", (48, 64, 64, 96)), ('gid="1"', (64, 64, 80, 96))])
def test_rectangles_turn_about_their_top_left_and_tile_objects_about_their_bottom_left(tile, box, tmp_path):
    level = load(tmx(tmp_path, objects(f'<object {tile} x="64" y="64" width="32" height="16" rotation="90"/>')))
    assert level.obstacles.bounds == box


def test_group_and_layer_offsets_add_up_for_walls_and_markers(tmp_path):
    offset = 'offsetx="4" offsety="8"'
    inner = tile_layer([1, 0, 0], "Rock", attributes=offset) + objects(
        '<object name="a" x="1" y="1"><point/></object>', "Spots", offset
    )
    path = tmx(tmp_path, f'<group name="Cave" offsetx="16">{inner}</group>')
    for walls in ("Cave/Rock", "Rock", "rock", "Cave", ["Rock", "Spots"]):
        level = load(path, walls)
        assert (level.obstacles.bounds, level.markers[0].position) == ((20, 8, 36, 24), (21, 9))


def test_an_infinite_map_covers_its_negative_chunks(tmp_path):
    chunks = "".join(f'<chunk x="{x}" y="{x}" width="2" height="2">1,0,0,0</chunk>' for x in (-16, 4))
    level = load(tmx(tmp_path, f'<layer name="Walls"><data encoding="csv">{chunks}</data></layer>', infinite=1))
    assert (level.bounds, level.obstacles.area) == ((-256, -256, 96, 96), 512)


@pytest.mark.parametrize(
    ("attributes", "area", "centroid", "bounds"),
    [
        ({"orientation": "isometric"}, 256, (32, 24), (0, 0, 80, 40)),
        ({"orientation": "oblique", "skewx": 8}, 512, (60, 24), (0, 0, 112, 32)),
        (
            {"orientation": "staggered", "staggeraxis": "y", "staggerindex": "odd"},
            256,
            (64, 16),
            (0, 0, 112, 24),
        ),
        (
            {"orientation": "staggered", "staggeraxis": "x", "staggerindex": "even"},
            256,
            (32, 24),
            (0, 0, 64, 40),
        ),
        (
            {"orientation": "hexagonal", "staggeraxis": "x", "staggerindex": "odd", "hexsidelength": 16},
            384,
            (40, 32),
            (0, 0, 80, 40),
        ),
    ],
)
def test_the_second_cell_of_the_second_row_in_each_orientation(attributes, area, centroid, bounds, tmp_path):
    level = load(tmx(tmp_path, tile_layer([0, 0, 0, 0, 1, 0]), tilewidth=32, **attributes))
    assert (level.obstacles.area, level.obstacles.centroid.coords[0], level.bounds) == (
        area,
        pytest.approx(centroid),
        bounds,
    )


def test_an_isometric_object_covers_the_cell_that_it_was_drawn_on(tmp_path):
    bodies = tile_layer([0, 0, 0, 0, 1, 0]), objects('<object x="16" y="16" width="16" height="16"/>')
    cell, drawn = (load(tmx(tmp_path, body, orientation="isometric", tilewidth=32)).obstacles for body in bodies)
    assert drawn.equals(cell)


def test_polylines_block_only_when_given_a_width(tmp_path):
    path = tmx(tmp_path, objects('<object x="5" y="5"><polyline points="0,0 20,0"/></object>'))
    assert (load(path).obstacles.area, load(path, line_width=2).obstacles.bounds) == (0, (5, 4, 25, 6))


def test_a_template_fills_in_what_an_object_leaves_out(tmp_path):
    crate = load(files.rich_tmx(tmp_path)).find_markers("crate")[0]
    assert (crate.shape.bounds, crate.kind, crate.layer) == ((11, 24, 27, 40), "ramp", "All/Solid")


@pytest.mark.parametrize(
    ("names", "chosen"),
    [
        (["Floor", "Collision"], ["Collision"]),
        (["Wall shadows", "WallTiles", "Solid 2"], ["WallTiles", "Solid 2"]),
        (["Floor", "Outer walls"], ["Outer walls"]),
        (["Floor", "Props"], None),
        (["Wall tops", "Wall shadows"], None),
    ],
)
def test_an_obvious_wall_layer_is_found_and_otherwise_the_layers_are_listed(names, chosen, tmp_path):
    path = tmx(tmp_path, "".join(tile_layer([1, 0, 0], name) for name in names))
    if chosen:
        assert [layer.path for layer in load(path).source.layers if layer.is_wall] == chosen
    else:
        with pytest.raises(OutwitError, match=f"walls=.*{names[0]}.*{names[1]}"):
            load(path)


@pytest.mark.parametrize("old", [False, True])
def test_ldtk_grids_and_entities_in_new_and_old_files(old, tmp_path):
    path = files.ldtk(tmp_path, levels=[files.ldtk_level("Cave", old)])
    level = load(path)
    (guard,) = level.markers
    assert (level.obstacles.bounds, load(path, values=["water"]).obstacles.bounds) == (
        (0, 0, 32, 32),
        (64, 32, 96, 64),
    )
    assert load(path, values=[1, 2]).obstacles.area == 2048
    assert (guard.position, guard.shape.bounds[:2], guard.tags) == ((40, 48), (32, 16), {"Guard", "enemy"})
    assert guard.properties == {"route": [(48, 16)]}


def test_ldtk_worlds_and_external_levels(tmp_path):
    (tmp_path / "world").mkdir()
    files.write_json(tmp_path / "world" / "Start.ldtkl", files.ldtk_level("Start") | {"pxWid": 500})
    stub = {"identifier": "Start", "layerInstances": None, "externalRelPath": "world\\Start.ldtkl"}
    worlds = [
        {"identifier": "Day", "levels": [files.ldtk_level("Start")]},
        {"identifier": "Night", "levels": [stub]},
    ]
    path = files.ldtk(tmp_path, levels=[], worlds=worlds)
    assert (load(path).bounds[2], load(path, level="Night/Start").bounds[2]) == (96, 500)
    with pytest.raises(OutwitError, match="Day/Start, Night/Start"):
        load(path, level="Start")


def test_geojson_moving_ai_ascii_and_arrays(tmp_path):
    town, room = load(files.geojson(tmp_path)), load(files.ascii_art(tmp_path))
    assert (town.obstacles.area, town.find_markers("warm")[0].name) == (6, "café")
    assert load(files.moving_ai(tmp_path)).obstacles.area == 3
    assert (room.obstacles.area, [(m.name, m.position) for m in room.markers]) == (
        11,
        [("P", (1.5, 1.5)), ("g", (3.5, 1.5))],
    )
    assert eqs.Level.from_tiles([[0, 7], [2, 0]], size=10).obstacles.area == 200
    assert eqs.Level.from_tiles(np.array([[0, 7], [2, 0]]), walls=[7]).obstacles.bounds == (1, 0, 2, 1)


def test_the_outline_of_cells_is_the_union_of_their_squares():
    rng = np.random.default_rng(0)
    for _ in range(200):
        blocked = rng.random(rng.integers(1, 9, 2)) < rng.random()
        found = shapes.from_cells(blocked)
        assert found.is_valid
        assert found.symmetric_difference(
            shapely.union_all([shapely.box(x, y, x + 1, y + 1) for y, x in np.argwhere(blocked)])
        ).is_empty


def essence(level):
    return level.bounds, level.obstacles.wkt, level.markers


@pytest.mark.parametrize("make", files.EVERY_FORMAT)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: ("\n" + text + "\n\n").encode(),
        lambda text: text.replace("sets/stone.tsx", "Sets\\\\STONE.tsx" if "{" in text else "Sets\\STONE.tsx").encode(),
    ],
)
def test_files_as_people_save_them_load_the_same(make, resave, tmp_path):
    (folder := tmp_path / "Уровни 地図").mkdir()
    path = make(folder)
    expected = essence(load(path))
    for file in [each for each in folder.rglob("*") if each.is_file()]:
        file.write_bytes(resave(file.read_text(encoding="utf-8")))
    assert essence(load(path.rename(path.with_suffix(path.suffix.upper())))) == expected


def bomb(compression):
    data = base64.b64encode(files.PACKERS[compression](bytes(50_000_000))).decode()
    return f'<layer name="Walls"><data encoding="base64" compression="{compression}">{data}</data></layer>'


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda f: f / "absent.tmx", "absent.tmx does not exist"),
        (lambda f: write(f, "cut.tmx", tmx(f, tile_layer(IDS)).read_text()[:-30]), "cut short"),
        (lambda f: write(f, "cut.ldtk", files.ldtk(f).read_text()[:-30]), "cut short"),
        (lambda f: write(f, "cut.map", files.moving_ai(f).read_text()[:-6]), "cut short"),
        (lambda f: write(f, "odd.map", files.moving_ai(f).read_text().replace("G", "?")), "Row 2, column 1"),
        (
            lambda f: tmx(f, objects('<object gid="1"/>'), tileset="lost.tsx"),
            "tileset of map.tmx .*lost.tsx does not exist",
        ),
        (lambda f: tmx(f, objects('<object template="lost.tx"/>')), "lost.tx does not exist"),
        (lambda f: tmx(f, "").parent / "sets" / "stone.tsx", "tileset file, not a Tiled map"),
        (
            lambda f: write(f, "laughs.tmx", '<!DOCTYPE m [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><map a="&b;"/>'),
            "entities",
        ),
        (lambda f: tmx(f, bomb("zlib")), "needs 6 tiles and its data holds more"),
        (lambda f: tmx(f, bomb("zstd")), "needs 6 tiles and its data holds more"),
        (lambda f: tmx(f, '<layer name="W" width="99999" height="99999"><data/></layer>'), "over the limit"),
        (
            lambda f: tmx(f, '<layer name="W" width="4096" height="4096"><data/></layer>' * 9),
            "over the limit",
        ),
        (lambda f: write(f, "big.map", "type octile\nheight 99999\nwidth 99999\nmap\n"), "over the limit"),
        (
            lambda f: write(f, "busy.txt", ("#." * 400 + "\n" + ".#" * 400 + "\n") * 400),
            "vertices, over the limit",
        ),
        (lambda f: write(f, "deep.json", '{"a":' * 100_000), "not valid JSON"),
        (lambda f: write(f, "photo.png", "\x89PNG"), "no level that Outwit reads"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_without_much_memory(make, message, tmp_path):
    path = make(tmp_path)
    tracemalloc.start()
    try:
        with pytest.raises((OutwitError, FileNotFoundError), match=message):
            load(path)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("make", files.EVERY_FORMAT)
def test_fuzzed_files_load_or_fail_with_one_line(make, tmp_path):
    rng, path = random.Random(0), make(tmp_path)
    tokens = re.split(r"(\W)", path.read_text(encoding="utf-8"))
    words = [i for i, token in enumerate(tokens) if token.isalnum()]
    wild = ["", "0", "-1", "1e308", "NaN", "99999999999", "null", "[]", "{}", '"x"', "true", "0.5", "é", "\0"]
    loaded = 0
    for _ in range(400):
        mutant = list(tokens)
        for _ in range(rng.randint(1, 3)):
            mutant[rng.choice(words) if rng.random() < 0.9 else rng.randrange(len(tokens))] = rng.choice(
                rng.choice([wild, wild, tokens])
            )
        path.write_text("".join(mutant), encoding="utf-8")
        try:
            level, complaint = load(path, tiles=rng.choice(["cells", "shapes"])), ""
        except (OutwitError, FileNotFoundError) as error:
            level, complaint = None, str(error)
        assert (
            level.obstacles.is_valid
            if level
            else path.name in complaint or "crate.tx" in complaint or "stone.tsx" in complaint
        )
        if level:
            loaded += 1
            level.path(level.bounds[:2], level.bounds[2:], radius=0.1)
    assert loaded > 0


def test_spaces_in_a_text_file_are_floor_unless_dots_are(tmp_path):
    assert load(write(tmp_path, "dots.txt", "#.# \n#.#  \n \n")).bounds == (0, 0, 3, 2)
    level = load(write(tmp_path, "room.txt", "    \n  # \n  # \n    \n"))
    assert (level.bounds, level.obstacles.bounds) == ((0, 0, 4, 4), (2, 1, 3, 3))
