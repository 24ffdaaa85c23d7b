"""Areas, cover, doors, links and floors, as a designer draws them."""

import json
import math
import random
import re
from dataclasses import replace
from pathlib import Path

import level_files as files
import pytest
import shapely

from outwit import eqs
from outwit.common import OutwitError
from outwit.eqs.level import geometry

load = eqs.Level.load


def props(**values):
    """A value in a tuple is a reference."""
    types = {bool: "bool", int: "int", float: "float", str: "string", tuple: "object"}
    records = (
        f'<property name="{name}" type="{types[type(value)]}" value="{text}"/>'
        for name, value in values.items()
        for text in [value[0] if type(value) is tuple else json.dumps(value) if type(value) is bool else value]
    )
    return f"<properties>{''.join(records)}</properties>"


def thing(number, kind, x, y, wide=0, tall=0, name="", line="", **values):
    outline = f'<polyline points="{line}"/>' if line else ""
    place = f'x="{x}" y="{y}" width="{wide}" height="{tall}"'
    return f'<object id="{number}" name="{name}" type="{kind}" {place}>{props(**values)}{outline}</object>'


def layer(*things, name="Things", kind="", **values):
    return files.objects(props(**values) + "".join(things), name, f'class="{kind}"')


def storey(height, *layers):
    return f'<group name="At {height}">{props(floor=height)}{"".join(layers)}</group>'


WALL = layer(thing(99, "", 45, 0, 10, 80), name="Walls")


def yard(folder, *layers, switch=True, name="map.tmx", **values):
    """100 by 100."""
    body = props(outwit=switch, **values) + "".join(layers)
    return files.tmx(folder, body, name, width=10, height=10, tilewidth=10, tileheight=10)


def castle(folder, switch=True):
    cellar = layer(
        thing(1, "Door", 45, 80, 10, 20, "gate", key="iron", seconds=2.0),
        thing(2, "Area", 0, 20, 45, 10, cost=3.0, speed=0.5),
        thing(3, "Cover", 70, 40, 10, 10, height=8),
        thing(4, "Ladder", 10, 10, to=(5,), seconds=3.0),
    )
    roof = layer(thing(5, "", 10, 10), thing(6, "Drop", 80, 10, line="0,0 10,0", to_floor=0))
    return yard(folder, storey(0, WALL, cellar), storey(40, roof), switch=switch)


def fields(**values):
    return [{"__identifier": name, "__value": value} for name, value in values.items()]


def entity(iid, kind, x, y, tags=(), **values):
    box = {"px": [x, y], "width": 10, "height": 10, "__pivot": [0, 0]}
    return {"iid": iid, "__identifier": kind, **box, "__tags": tags, "fieldInstances": fields(**values)}


def room(name, cells, entities=(), depth=0, x=0, **values):
    size = {"__gridSize": 10, "__cWid": 4, "__cHei": 2}
    layers = [
        {"__identifier": "Things", "__type": "Entities", **size, "entityInstances": entities},
        {"__identifier": "Terrain", "__type": "IntGrid", **size, "intGridCsv": cells},
    ]
    place = {"worldX": x, "worldY": 0, "worldDepth": depth, "pxWid": 40, "pxHei": 20}
    return {"identifier": name, "iid": name, **place, "layerInstances": layers, "fieldInstances": fields(**values)}


def project(folder, *rooms):
    names = ["rock", "mud", "water", "crate", "door"]
    values = [{"value": n, "identifier": name, "groupUid": int(n in (2, 3))} for n, name in enumerate(names, 1)]
    groups = [{"uid": 1, "identifier": "Wet"}]
    terrain = {"identifier": "Terrain", "intGridValues": values, "intGridValuesGroups": groups}
    return files.write_json(folder / "keep.ldtk", {"defs": {"layers": [terrain]}, "levels": rooms})


def keep(folder, switch=True, target="top"):
    stairs = entity("foot", "Stairs", 0, 10, To={"entityIid": target, "levelIid": "Attic"})
    hall = room("Hall", [1, 2, 3, 4, 0, 5, 0, 5], [stairs], outwit=switch, Wet_cost=2, mud_cost=5, crate_height=6)
    return project(folder, hall, room("Attic", [0] * 8, [entity("top", "Stairs", 30, 0)], depth=1, x=20))


def town(folder, switch=True):
    def feature(number, shape, **values):
        return {"type": "Feature", "id": number, "geometry": shapely.geometry.mapping(shape), "properties": values}

    features = [
        feature(0, shapely.Point(1, 1), floor=3),
        feature(1, shapely.Point(1, 1), type="Stairs", to=0),
        feature(2, shapely.box(4, 0, 5, 8), floor=3),
        feature(3, shapely.box(4, 0, 6, 10), type="Mud", tags="area", cost=2),
    ]
    data = {"type": "FeatureCollection", "outwit": switch, "bbox": [0, 0, 10, 10], "features": features}
    return files.write_json(folder / "town.geojson", data)


def fittings(level):
    return [*level.areas, *level.overlays, *level.doors, *level.links, *level.floors]


@pytest.mark.parametrize("make", [castle, keep, town])
def test_nothing_applies_until_the_file_or_the_caller_asks(make, tmp_path):
    off, forced_on = load(make(tmp_path, False)), load(make(tmp_path, False), authored=True)
    on, forced_off = load(make(tmp_path)), load(make(tmp_path), authored=False)
    assert fittings(off) == fittings(forced_off) == []
    assert fittings(on) == fittings(forced_on) != []
    assert off.obstacles == forced_off.obstacles
    assert tuple(replace(each, position=each.position[:2]) for each in on.markers) == off.markers
    assert on.source == off.source


def test_a_map_that_is_not_switched_on_may_hold_anything(tmp_path):
    odd = layer(thing(1, "Door", 5, 5, key=True), thing(2, "Ladder", 50, 5, to=(7,)), floor="stone", cost=-1)
    assert len(load(yard(tmp_path, WALL, odd, switch=False, floor="wood")).markers) == 3


def test_a_tiled_map_is_the_level_that_code_would_build(tmp_path):
    level, box = load(castle(tmp_path)), shapely.box
    cellar = eqs.Level((0, 0, 100, 100), [box(45, 0, 55, 80)]).with_door("gate", box(45, 80, 55, 100), "iron", False, 2)
    cellar = cellar.with_area("area", box(0, 20, 45, 30), 3, 0.5).with_obstacle(
        "cover 8", box(70, 40, 80, 50), height=8
    )
    twin = eqs.Level.stack({0: cellar, 40: eqs.Level((0, 0, 100, 100))})
    twin = twin.with_link("ladder 4", (10, 10, 0), (10, 10, 40), kind="ladder", seconds=3)
    twin = twin.with_link("drop 6", (80, 10, 40), (90, 10, 0), both_ways=False, kind="drop")
    assert (fittings(level), level.links) == (fittings(twin), twin.links)
    assert [each.position[2] for each in level.markers] == [0, 0, 0, 0, 0, 40, 40]
    rng = random.Random(0)
    for _ in range(40):
        a, b = ((rng.uniform(0, 100), rng.uniform(0, 100), rng.choice([0, 40])) for _ in "ab")
        keys = rng.choice([[], ["iron"]])
        assert level.path_costs(a, [b], keys=keys) == pytest.approx(twin.path_costs(a, [b], keys=keys))
        assert level.sees(a, b, height=5) == twin.sees(a, b, height=5)


def test_joined_areas_keep_the_order_in_which_they_were_drawn(tmp_path):
    rng, costs = random.Random(1), {"mud": 3, "road": 0.5, "sand": 2}
    drawn = [(rng.choice(list(costs)), rng.randrange(70), rng.randrange(70)) for _ in range(30)]
    things = (thing(n, kind, x, y, 30, 30, tags="area", cost=costs[kind]) for n, (kind, x, y) in enumerate(drawn, 1))
    level = load(yard(tmp_path, *map(layer, things)), walls=[])
    assert sorted(level.areas) == sorted(costs)
    for _ in range(200):
        x, y = rng.randrange(100) + 0.5, rng.randrange(100) + 0.5
        over = [costs[kind] for kind, left, top in drawn if left < x < left + 30 and top < y < top + 30]
        found = [each.cost for each in level.areas.values() if each.shape.contains(shapely.Point(x, y))]
        assert found[-1:] == over[-1:]


def test_tiles_take_roles_from_their_tileset_or_their_layer(tmp_path):
    tiles = f'<tile id="1" type="mud">{props(cost=3)}</tile><tile id="2" type="Cover">{props(height=5)}</tile>'
    (tmp_path / "own.tsx").write_text(f'<tileset>{tiles}<tile id="3" type="Door"/></tileset>')
    road = files.tile_layer([0, 0, 0, 0, 0, 0, 0, 1], "Road", 4).replace("<data", props(cost="0.5") + "<data")
    walls = files.tile_layer([1, 2, 2 + 2**31, 3, 4, 4, 0, 4], width=4, attributes='offsetx="1"')
    level = load(files.tmx(tmp_path, props(outwit=True) + walls + road, tileset="own.tsx", width=4))
    assert level.obstacles.bounds == (1, 0, 17, 16)
    assert {name: (each.cost, each.shape.bounds) for name, each in level.areas.items()} == {
        "mud": (3, (17, 0, 49, 16)),
        "Road": (0.5, (48, 16, 64, 32)),
    }
    assert level.overlays["cover 5"].shape.bounds == (49, 0, 65, 16)
    assert {name: each.shape.area for name, each in level.doors.items()} == {"door at 17,24": 512, "door at 57,24": 256}


def test_objects_take_defaults_from_their_layer_and_the_project(tmp_path):
    files.tiled_project(tmp_path, Lava={"tags": ("string", "area"), "restricted": True}, Door={"key": ("string", "")})
    crates = [
        thing(1, "", 0, 0, 5, 5),
        thing(2, "", 10, 0, 5, 5),
        thing(3, "", 20, 0, 5, 5, height=9),
        thing(4, "", 1, 9),
    ]
    others = [thing(5, "Lava", 0, 50, 100, 5), thing(6, "Door", 0, 70, 5, 5), thing(7, "Sword", 0, 90, 5, 5, cost=30)]
    level = load(yard(tmp_path, layer(*crates, kind="Cover", height=4), layer(*others)), walls=[])
    assert {name: each.shape.area for name, each in level.overlays.items()} == {"cover 4": 50, "cover 9": 25}
    assert (list(level.areas), level.doors["door 6"].key) == (["Lava"], None)
    assert level.path((50, 40), (50, 60)) is None
    assert level.path((50, 40), (50, 60), costs={"Lava": 2}).cost == pytest.approx(25)


def test_doors_get_keys_and_names_of_their_own(tmp_path):
    doors = layer(
        thing(1, "door", 0, 0, 5, 5, "gate", Key=(5,)),
        thing(2, "DOOR", 10, 0, 5, 5, "gate", locked=True, open=True),
        thing(3, "Door", 20, 0, 5, 5, key="gold", locked=False),
        thing(4, "Door", 30, 0, line="0,0 5,0", key=7, width=2),
        thing(5, "Item", 90, 90, name="brass key"),
        name="Walls",
    )
    path = yard(tmp_path, doors)
    assert {name: (each.key, each.is_open) for name, each in load(path).doors.items()} == {
        "gate 1": ("brass key", False),
        "gate 2": ("gate 2", True),
        "door 3": (None, False),
        "door 4": ("7", False),
    }
    assert (load(path).obstacles.area, load(path, walls="DOOR").obstacles.area) == (0, 25)


def test_links_by_reference_name_and_line(tmp_path, caplog):
    links = layer(
        thing(1, "Teleporter", 0, 0, 10, 10, to=(2,)),
        thing(2, "Teleporter", 90, 5, name="far", to=(1,)),
        thing(3, "Link", 5, 50, to="far", oneWay=True, restricted=True),
        thing(4, "Jump", 40, 20, line="0,0 10,-9 20,0", cost=50),
        thing(5, "Ladder", 5, 90, to=(0,)),
    )
    level = load(yard(tmp_path, WALL, links))
    assert {name: (each.start, each.end, each.cost, each.both_ways) for name, each in level.links.items()} == {
        "teleporter 1": ((5, 5), (90, 5), 0, True),
        "link 3": ((5, 50), (90, 5), math.inf, False),
        "jump 4": ((40, 20), (60, 20), 50, True),
    }
    assert "Ladder (id 5)" in caplog.text


def test_intgrid_values_take_the_fields_of_their_level(tmp_path, caplog):
    level = load(keep(tmp_path))
    assert {name: each.cost for name, each in level.areas.items()} == {"mud": 5, "water": 2}
    assert (level.obstacles.bounds, level.overlays["cover 6"].shape.bounds) == ((0, 0, 10, 10), (30, 0, 40, 10))
    assert (list(level.doors), level.links) == (["door at 15,15", "door at 35,15"], {})
    assert "Stairs (id foot)" in caplog.text
    assert load(keep(tmp_path), values=["rock", "water"]).obstacles.area == 200


def test_ldtk_depths_are_floors_that_references_join(tmp_path, caplog):
    level = load(keep(tmp_path), level="*")
    assert (list(level.floors), caplog.text) == ([0, 40], "")
    assert level.path((5, 15, 0), (55, 15, 40)).points == ((5, 15, 0), (55, 5, 40), (55, 15, 40))
    assert level.clearance([(10, 10, 40), (50, 10, 0), (30, 10, 40)]).tolist() == [0, 0, 10]
    with pytest.raises(OutwitError, match=r"keep.ldtk: Stairs \(id foot\).*'gone', and there is no such object"):
        load(keep(tmp_path, target="gone"), level="*")


def test_ldtk_entities_lie_over_the_layers_below_them(tmp_path):
    things = [entity("a", "Bridge", 0, 0, ["area"], cost=0.5), entity("b", "Jump", 0, 10, to={"cx": 3, "cy": 1})]
    rooms = room("Low", [3] * 8, things, outwit=True, water_cost=9, floor=-7), room("High", [0] * 8)
    level = load(project(tmp_path, *rooms), level="*")
    assert (list(level.areas), level.links["jump b"].end) == (["water", "Bridge"], (35, 15, -7))


def test_the_maps_of_a_tiled_world_can_be_floors(tmp_path):
    yard(tmp_path, WALL, layer(thing(1, "Stairs", 5, 5, to="landing")), name="low.tmx")
    yard(tmp_path, layer(name="Walls"), layer(thing(1, "", 5, 5, name="landing")), name="high.tmx", floor=30)
    path = files.write_json(
        tmp_path / "a.world", {"maps": [{"fileName": "low.tmx"}, {"fileName": "high.tmx", "x": 50}]}
    )
    level = load(path)
    assert level.links["stairs low.tmx#1"].end == (55, 5, 30)
    assert [each.obstacles.area for each in level.floors.values()] == [5800, 5000]
    assert [each.id for each in level.markers] == [each.id for each in load(path, authored=False).markers]


def test_geojson_features_say_the_same_in_their_properties(tmp_path):
    level = load(town(tmp_path))
    assert [each.obstacles.area for each in level.floors.values()] == [0, 8]
    assert level.path((1, 1, 3), (9, 1, 0)).cost == pytest.approx(3 + 6 + 2 * 2)


@pytest.mark.parametrize(
    ("bad", "complaint"),
    [
        (thing(7, "Area", 0, 0, 5, 5, cost=0), "must be above zero, not 0. For ground that is nearly free"),
        (thing(7, "Area", 0, 0, 5, 5, cost=math.nan), "must be a number, not nan"),
        (thing(7, "Area", 0, 0, 5, 5, cost="dear"), "\"cost\" is 'dear'. Make it a number"),
        (thing(7, "Area", 0, 0, 5, 5, speed=-1), "speed .* above zero"),
        (thing(7, "Area", 5, 5), "covers no ground. Draw"),
        (thing(7, "Cover", 0, 0, 5, 5), 'no "height". Give'),
        (thing(7, "Door", 0, 0, 5, 5, open="ajar"), "Make it true or false"),
        (thing(7, "Door", 0, 0, 5, 5, key=(8,)), '"key" refers to 8, and there is no such object'),
        (thing(7, "Link", 5, 5, to=(8,)), '"to" refers to 8, and there is no such object. Pick'),
        (thing(7, "Link", 5, 5, line="0,0 45,0"), "is in a wall or outside the level. Move it"),
        (thing(7, "Link", 5, 5, line="0,0 9,0", cost=-1), "at least 0"),
        (thing(7, "Link", 5, 5, to_floor=9), "height 9, where no layer .* Use one of 0"),
        (thing(7, "Gem", 5, 5, floor=9), "height 9, where no layer"),
    ],
    ids=lambda value: value[:24],
)
def test_an_error_names_the_file_the_object_and_the_remedy(bad, complaint, tmp_path):
    with pytest.raises(OutwitError, match=rf'map.tmx: \w+ \(id 7\) at .* in layer "Things": .*{complaint}'):
        load(yard(tmp_path, WALL, layer(bad)))


def test_too_many_floors_are_refused(tmp_path):
    with pytest.raises(OutwitError, match="65 values, and a level may have 64"):
        load(yard(tmp_path, *(storey(height, WALL) for height in range(65))))


def test_a_floor_is_prepared_once_however_much_is_on_it(tmp_path, monkeypatch):
    doors = [thing(n, "Door", n, 0, 0.5, 1) for n in range(1, 31)]
    areas = [thing(n, f"kind {n}", n, 10, 1, 5, tags="area", cost=n) for n in range(31, 61)]
    path, built, prepare = yard(tmp_path, WALL, layer(*doors, *areas)), [], geometry.Geometry.__init__
    load(path)
    monkeypatch.setattr(geometry.Geometry, "__init__", lambda *args, **more: built.append(prepare(*args, **more)))
    assert len(fittings(load(path))) == 60
    assert len(built) == 2  # bare, then fitted


@pytest.mark.parametrize("make", [castle, keep, town])
def test_fuzzed_files_load_or_fail_with_one_line(make, tmp_path):
    rng, path = random.Random(0), make(tmp_path)
    tokens = re.split(r"(\W)", path.read_text(encoding="utf-8"))
    words = [i for i, token in enumerate(tokens) if token.isalnum()]
    wild = ["", "0", "-1", "1e308", "NaN", "inf", "99999999999", "null", "[]", "{}", '"x"', "true", "0.5", "é"]
    loaded, complaints = 0, []
    for _ in range(200):
        mutant = list(tokens)
        for _ in range(rng.randint(1, 2)):
            mutant[rng.choice(words)] = rng.choice([rng.choice(wild), tokens[rng.choice(words)]])
        path.write_text("".join(mutant), encoding="utf-8")
        try:
            level = load(path, level="*" if make is keep else None, authored=True)
        except (OutwitError, FileNotFoundError) as error:
            complaints.append(str(error))
            continue
        loaded += 1
        assert all(len(each.position) == (3 if level.floors else 2) for each in level.markers)
        # A link may lie under a crate or a door, since those can go.
        movable = shapely.union_all([each.shape for each in (*level.overlays.values(), *level.doors.values())])
        for link in level.links.values():
            assert level.path(link.start, link.start) or movable.intersects(shapely.Point(link.start))
    assert loaded > 30
    assert [each for each in complaints if "\n" in each or path.name not in each] == []


def test_the_editors_own_samples_have_doors_and_teleporters_only_if_asked(levels):
    samples = levels / "ldtk" / "samples"
    assert fittings(load(samples / "Entities.ldtk")) == []
    level = load(samples / "Entities.ldtk", authored=True)
    assert (len(level.doors), [each.kind for each in level.links.values()]) == (4, ["teleporter"])
    world = load(samples / "WorldMap_GridVania_layout.ldtk", level="*", authored=True)
    assert list(world.floors) == [0, 64]
    assert any(each.start[2] != each.end[2] for each in world.links.values())


def test_every_gem_of_the_crypt_can_be_fetched_without_the_key():
    level = load(Path(__file__).parents[3] / "examples" / "crypt" / "crypt.tmx")
    start = level.find_markers("start")[0].position
    for gem in level.find_markers("gem"):
        assert level.path(start, gem.position, radius=13)
        assert level.path(gem.position, start, radius=13)
    warden, beyond = level.find_markers("warden")[0], (560, 320, 0)
    for keys, legs in ([warden.properties["keys"]], ["iron gate"]), ([], ["stairs", "hole"]):
        assert [each.name for each in level.path(warden.position, beyond, 13, keys=keys).legs] == legs
