"""Tiled and LDtk worlds, as one level each."""

import pytest
import shapely
from level_files import ldtk, ldtk_level, objects, tile_layer, tmx, write_json

from outwit import eqs
from outwit.common import OutwitError

load = eqs.Level.load
THINGS = objects(
    '<object id="1" name="lever" x="20" y="20"><properties><property name="opens" type="object" value="2"/>'
    '</properties></object><object id="2" name="door" x="40" y="20"/>',
    "Things",
)


def world(folder, **fields):
    return write_json(folder / "game.world", {"type": "world", **fields})


def test_tiled_maps_lie_at_their_places_with_solid_gaps_and_their_own_ids(tmp_path):
    tmx(tmp_path, tile_layer([1, 0, 0]) + THINGS, "a.tmx")
    tmx(tmp_path / "deep", tile_layer([0, 0, 1], "Outer walls") + THINGS, "b.tmx")
    path = world(tmp_path, maps=[{"fileName": "a.tmx", "x": -48, "y": 0}, {"fileName": "deep/b.tmx", "x": 0, "y": 16}])
    level, gaps = load(path), shapely.box(0, 0, 48, 16) | shapely.box(-48, 32, 0, 48)
    assert level.bounds == (-48, 0, 48, 48)
    assert level.obstacles.equals(gaps | shapely.box(-48, 0, -32, 16) | shapely.box(32, 16, 48, 32))
    assert load(path, walls=[]).obstacles.equals(gaps)
    assert level.path((-20, 24), (20, 24), radius=4).length == 40
    by_id = {marker.id: marker for marker in level.find_markers("Things")}
    doors = [by_id[lever.properties["opens"]] for lever in level.find_markers("lever")]
    assert [(door.id, door.position) for door in doors] == [("a.tmx#2", (-8, 20)), ("deep/b.tmx#2", (40, 36))]
    assert level.markers[0].references == {"opens": ("a.tmx#2",)}


def test_patterns_place_maps_by_their_names(tmp_path):
    for name in ("map-1-1.tmx", "map-2-1.tmx", "other.tmx"):
        tmx(tmp_path, tile_layer([1, 0, 0]), name)
    pattern = {"regexp": r"map-(\d+)-(\d+)\.tmx", "multiplierX": 48, "multiplierY": 32, "offsetX": -48}
    level = load(world(tmp_path, patterns=[pattern]))
    assert (level.bounds, level.obstacles.bounds) == ((0, 32, 96, 64), (0, 32, 64, 48))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"maps": []}, "has no maps"),
        ({"maps": [{"fileName": "lost.tmx"}]}, "map of game.world .*lost.tmx does not exist"),
        ({"maps": [{"fileName": "game.world"}]}, "world file, not a Tiled map"),
        ({"maps": [{"fileName": "map.tmx"}]}, "map.tmx is damaged"),
        ({"maps": [{"fileName": f"{n}.tmx"} for n in range(5000)]}, "over the limit"),
        ({"patterns": [{"regexp": "("}]}, "no regular expression"),
        ({"patterns": [{"regexp": "(a)"}]}, "two numbers"),
    ],
)
def test_a_bad_world_is_refused_with_its_cause(fields, message, tmp_path):
    tmx(tmp_path, '<layer name="Walls"/>')
    with pytest.raises((OutwitError, FileNotFoundError), match=message):
        load(world(tmp_path, **fields))


@pytest.mark.parametrize(
    ("layout", "bounds", "second"),
    [
        ("Free", (-96, 0, 96, 74), (-96, 10)),
        ("LinearHorizontal", (0, 0, 192, 64), (96, 0)),
        ("LinearVertical", (0, 0, 96, 128), (0, 64)),
    ],
)
def test_an_ldtk_world_in_each_layout(layout, bounds, second, tmp_path):
    levels = [ldtk_level("A") | {"worldX": 0, "worldY": 0}, ldtk_level("B") | {"worldX": -96, "worldY": 10}]
    level, (x, y) = load(ldtk(tmp_path, levels=levels, worldLayout=layout), level="*"), second
    assert level.bounds == bounds
    assert level.obstacles.area == 2 * 32**2 + (bounds[2] - bounds[0]) * bounds[3] - 2 * 96 * 64
    assert level.obstacles.covers(shapely.box(x, y, x + 32, y + 32))
    assert (level.markers[1].position, level.markers[1].properties) == ((x + 40, y + 48), {"route": [(x + 48, y + 16)]})


def test_one_ldtk_world_and_one_depth_load_at_a_time(tmp_path, caplog):
    place = {"worldX": 0, "worldY": 0}
    night = [ldtk_level("Attic") | place | {"worldDepth": 1}, ldtk_level("Hall") | place]
    path = ldtk(tmp_path, worlds=[{"identifier": "Day", "levels": []}, {"identifier": "Night", "levels": night}])
    assert len(load(path, level="Night/*").markers) == 1
    assert "Attic" in caplog.text
    with pytest.raises(OutwitError, match=r"Day/\*, Night/\*"):
        load(path, level="*")
