"""Tiled's classes, lists, references and collision shapes."""

import level_files as files
import numpy as np
import pytest
import shapely
from level_files import objects, tile_layer, tmx, write_json

from outwit import eqs
from outwit.common import OutwitError
from outwit.eqs.level import shapes
from outwit.eqs.level.loaders import stamps

load = eqs.Level.load
FENCE = '<object id="1" type="Fence" x="0" y="8">{}<polyline points="0,0 48,0"/></object>'


def properties(*records):
    return f"<properties>{''.join(f'<property {each}/>' for each in records)}</properties>"


def test_an_object_inherits_what_neither_it_nor_its_tile_sets(tmp_path):
    files.tiled_project(tmp_path, Fence={"width": 2.0, "hp": 5}, ramp={"steep": False, "hp": 1})
    body = FENCE.format(properties('name="hp" type="int" value="9"')) + '<object gid="45" x="0" y="99"/>'
    level = load(tmx(tmp_path / "maps" / "act 1", objects(body)))
    assert [marker.properties for marker in level.markers] == [{"width": 2, "hp": 9}, {"steep": True, "hp": 1}]
    assert not level.sees((9, 1), (9, 15))


def test_a_layer_inherits_from_a_class_for_layers_only(tmp_path):
    path = tmx(tmp_path, tile_layer([1, 0, 0], "Rock", attributes='class="Hard"') + tile_layer([0, 1, 0], "Moss"))
    files.tiled_project(tmp_path, uses=["layer"], Hard={"solid": True})
    assert load(path).obstacles.bounds == (0, 0, 16, 16)
    files.tiled_project(tmp_path, uses=["object"], Hard={"solid": True})
    with pytest.raises(OutwitError, match="No layer is plainly"):
        load(path)


def test_a_project_for_other_folders_is_not_used_and_a_damaged_one_is_named(tmp_path):
    project = files.tiled_project(tmp_path, folders=["other"], Fence={"width": 2.0})
    path = tmx(tmp_path / "maps", objects(FENCE.format("")))
    assert load(path).markers[0].properties == {}
    project.write_text("{")
    with pytest.raises(OutwitError, match=r"game\.tiled-project is not valid JSON"):
        load(path)
    assert load(tmx(tmp_path / "maps", tile_layer([1, 0, 0]))).obstacles.area == 256


def test_lists_classes_and_references_read_alike_from_xml_and_json(tmp_path):
    files.tiled_project(tmp_path, Lock={"key": ("object", 0), "turns": 1, "spares": ("list", [])})
    xml = """<object id="3"><properties>
      <property name="tags" type="list"><item value="cover"/><item value="high"/></property>
      <property name="stops" type="list">
        <item type="object" value="7"/><item type="list"><item type="object" value="8"/></item>
      </property>
      <property name="lock" type="class" propertytype="Lock"><properties>
        <property name="key" type="object" value="8"/>
        <property name="spares" type="list"><item type="int" value="7"/></property>
      </properties></property>
      <property name="owner" type="object" value="0"/>
    </properties></object><object id="7"/><object id="8"/>"""

    def items(kind, *values):
        return [{"type": kind, "value": value} for value in values]

    records = [
        {"name": "tags", "type": "list", "value": items("string", "cover", "high")},
        {"name": "stops", "type": "list", "value": items("object", 7) + items("list", items("object", 8))},
        {"name": "lock", "type": "class", "propertytype": "Lock", "value": {"key": 8, "spares": items("int", 7)}},
        {"name": "owner", "type": "object", "value": 0},
    ]
    json = files.object_tmj(tmp_path, [{"id": 3, "properties": records}, {"id": 7}, {"id": 8}])
    for path in (tmx(tmp_path, objects(xml)), json):
        markers = load(path).markers
        assert [repr(marker.id) for marker in markers] == ["3", "7", "8"]
        assert markers[0].tags == {"cover", "high"}
        assert markers[0].references == {"stops": (7, 8), "lock.key": (8,)}
        assert markers[0].properties == {
            "tags": ["cover", "high"],
            "stops": [7, [8]],
            "lock": {"key": 8, "turns": 1, "spares": [7]},
            "owner": 0,
        }
        assert type(markers[0].properties["lock"]["key"]) is int


@pytest.mark.parametrize(
    ("shape", "bounds"),
    [
        ('width="20"/>', (5, 4, 25, 6)),
        ('height="20"/>', (4, 5, 6, 25)),
        ('width="20" rotation="90"><ellipse/></object>', (4, 5, 6, 25)),
        ('><polygon points="0,0 9,0 20,0"/></object>', (5, 4, 25, 6)),
    ],
)
def test_a_flat_shape_blocks_as_a_line_does(shape, bounds, tmp_path):
    path = tmx(tmp_path, objects(f'<object x="5" y="5" {shape}'))
    assert (load(path).obstacles.area, load(path, line_width=2).obstacles.bounds) == (0, bounds)


def test_walls_can_be_the_objects_of_a_class_on_any_layer(tmp_path):
    def box(x, kind):
        return f'<object type="{kind}" x="{x}" y="0" width="2" height="2"/>'

    body = objects(box(0, "Rock") + box(4, "Bush"), "Low") + objects(box(8, "Rock") + box(12, "Low"), "High")
    path = tmx(tmp_path, body + objects(box(16, "Bush"), "Far"))
    for walls, starts in [("Rock", [0, 8]), ("rock", [0, 8]), ("Low", [0, 4]), (["Rock", "Low"], [0, 4, 8])]:
        assert sorted(part.bounds[0] for part in load(path, walls).obstacles.geoms) == starts
    assert [layer.is_wall for layer in load(path, "Rock").source.layers] == [True, True, False]
    with pytest.raises(OutwitError, match='Did you mean "Rock"'):
        load(path, "Rok")


@pytest.mark.parametrize("body", [tile_layer([1], width=1), objects('<object gid="1" x="32" y="32"/>')])
def test_collision_shapes_on_an_isometric_grid_lie_at_the_foot_of_the_image(body, tmp_path):
    (tmp_path / "blocks.tsx").write_text(
        '<tileset tilewidth="64" tileheight="64"><grid orientation="isometric" width="64" height="32"/>'
        '<tile id="0"><objectgroup><object x="0" y="0" width="32" height="32"/></objectgroup></tile></tileset>'
    )
    size = {"width": 1, "height": 1, "tilewidth": 64, "tileheight": 32}
    level = load(tmx(tmp_path, body, tileset="blocks.tsx", orientation="isometric", **size), tiles="shapes")
    assert level.obstacles.equals(shapely.Polygon([(32, 0), (64, 16), (32, 32), (0, 16)]))


def test_a_tileset_is_read_only_if_needed_and_may_be_outside_the_folder(tmp_path):
    lost = tmx(tmp_path, tile_layer([45, 0, 0]), tileset="lost.tsx")
    assert load(lost).obstacles.bounds == (0, 0, 16, 16)
    with pytest.raises(FileNotFoundError, match=r"lost\.tsx"):
        load(lost, tiles="shapes")
    outside = tmx(tmp_path / "maps", tile_layer([45, 0, 0]), tileset="../sets/stone.tsx")
    assert load(outside, tiles="shapes").obstacles.bounds == (0, 0, 4, 8)


@pytest.mark.parametrize(("tiles", "orientation", "area"), [("shapes", "orthogonal", 256), ("cells", "staggered", 128)])
def test_the_vertex_limit_counts_merged_walls(tiles, orientation, area, tmp_path):
    (tmp_path / "full.tsx").write_text(
        '<tileset tilewidth="16" tileheight="16">'
        '<tile id="0"><objectgroup><object x="0" y="0" width="16" height="16"/></objectgroup></tile></tileset>'
    )
    body = tile_layer([1] * 400**2, width=400)
    path = tmx(tmp_path, body, tileset="full.tsx", width=400, height=400, orientation=orientation)
    assert load(path, tiles=tiles).obstacles.area == area * 400**2


def test_shapes_that_do_not_merge_are_refused_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(shapes, "MAX_VERTICES", 5_000)
    with pytest.raises(OutwitError, match="vertices, over the limit"):
        load(tmx(tmp_path, tile_layer([45] * 400**2, width=400)), tiles="shapes")


@pytest.mark.parametrize(
    ("tiles", "attributes"),
    [("shapes", {}), ("shapes", {"orientation": "isometric"}), ("cells", {"orientation": "staggered"})],
)
def test_merging_by_blocks_gives_the_same_walls(tiles, attributes, tmp_path, monkeypatch):
    ids = np.tile(np.random.default_rng(0).choice([0, 45, 45 | 1 << 31, 45 | 1 << 30], (4, 8)), (5, 5))[:19, :37]
    path = tmx(tmp_path, tile_layer(ids.ravel().tolist(), width=37, attributes='x="-3" y="1"'), **attributes)
    expected = load(path, tiles=tiles).obstacles
    monkeypatch.setattr(stamps, "_MOST_VERTICES_UNMERGED", 0)
    assert load(path, tiles=tiles).obstacles.symmetric_difference(expected).is_empty


def test_a_null_counts_as_left_out(tmp_path):
    fields = ["id", "name", "type", "class", "x", "y", "width", "height", "rotation", "gid"]
    fields += ["polygon", "polyline", "text", "template", "properties"]
    line = {"polyline": [{"x": 0, "y": 4}, {"x": 9, "y": 4}], "text": None, "polygon": None}
    line["properties"] = [{"name": "width", "value": None}, {"name": "tags", "type": "list", "value": ["a", None]}]
    level = load(files.object_tmj(tmp_path, [dict.fromkeys(fields), None, line]), line_width=2)
    assert level.markers[0] == eqs.Marker("", (0, 0), layer="Walls")
    assert (level.markers[1].tags, level.markers[1].properties["width"], level.obstacles.area) == ({"a"}, None, 18)

    point = {"type": "Feature", "id": None, "geometry": {"type": "Point", "coordinates": [1, 1]}}
    point["properties"] = {"name": None, "tags": [None]}
    town = {"type": "FeatureCollection", "bbox": [0, 0, 2, 2], "features": [point, point | {"id": 0}]}
    markers = load(write_json(tmp_path / "town.json", town)).markers
    assert [(each.name, each.id, each.tags) for each in markers] == [("", None, set()), ("0", 0, set())]
    assert markers[0].properties == point["properties"]
