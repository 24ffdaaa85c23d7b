"""Which LDtk layers and values block, and what entities refer to."""

import pytest
from level_files import ldtk, ldtk_level, write_json

from outwit import eqs
from outwit.common import OutwitError

load = eqs.Level.load
GRID = {"__cWid": 3, "__cHei": 1, "__gridSize": 10}
CONTENTS = {
    "IntGrid": {"intGridCsv": [1, 2, 3]},
    "Tiles": {"gridTiles": [{"px": [0, 0]}]},
    "AutoLayer": {"autoLayerTiles": [{"px": [0, 0]}]},
    "Entities": {"entityInstances": []},
}


def project(folder, layers, definitions=()):
    instances = [{"__identifier": name, "__type": kind, **GRID, **CONTENTS[kind]} for name, kind in layers.items()]
    level = {"identifier": "One", "pxWid": 30, "pxHei": 10, "layerInstances": instances}
    return write_json(folder / "game.ldtk", {"defs": {"layers": list(definitions)}, "levels": [level]})


@pytest.mark.parametrize(
    ("layers", "chosen"),
    [
        ({"Walls": "Tiles", "Floor": "IntGrid"}, ["Walls"]),
        ({"Walls": "AutoLayer", "Biomes": "IntGrid"}, ["Walls"]),
        ({"Walls": "Entities", "Floor": "IntGrid"}, ["Walls"]),
        ({"Walls": "AutoLayer", "Collisions": "IntGrid"}, ["Collisions"]),
        ({"Blocks": "Entities", "Wall_tops": "Tiles", "Terrain": "IntGrid"}, ["Terrain"]),
        ({"Walls": "Tiles", "Wall_tops": "Tiles"}, ["Walls"]),
    ],
)
def test_a_layer_named_for_walls_beats_a_grid_that_is_not(layers, chosen, tmp_path):
    assert [layer.path for layer in load(project(tmp_path, layers)).source.layers if layer.is_wall] == chosen


def test_values_block_by_the_name_of_their_group(tmp_path):
    values = [{"value": n, "identifier": name, "groupUid": n % 3} for n, name in ((1, None), (2, "deep"), (3, "grass"))]
    groups = [{"uid": 1, "identifier": "walls"}, {"uid": 2, "identifier": "water"}, {"uid": 3, "identifier": None}]
    terrain = {"identifier": "Terrain", "intGridValues": values, "intGridValuesGroups": groups}
    path = project(tmp_path, {"Terrain": "IntGrid", "Light": "IntGrid"}, [terrain])
    assert load(path).obstacles.bounds == (0, 0, 10, 10)
    assert load(path, values=["water", "grass"]).obstacles.bounds == (10, 0, 30, 10)
    with pytest.raises(OutwitError, match='Did you mean "water"'):
        load(path, values="waters")


def test_a_level_file_takes_its_values_from_its_project_or_asks(tmp_path):
    (tmp_path / "levels").mkdir()
    file = write_json(tmp_path / "levels" / "Cave.ldtkl", ldtk_level("Cave"))
    with pytest.raises(OutwitError, match=r"\.ldtk project.*values="):
        load(file)
    assert load(file, values=2).obstacles.bounds == (64, 32, 96, 64)
    ldtk(tmp_path, levels=[{"identifier": "Cave", "layerInstances": None, "externalRelPath": "levels/Cave.ldtkl"}])
    assert load(file).obstacles.bounds == (0, 0, 32, 32)
    assert load(file, values="water").obstacles.bounds == (64, 32, 96, 64)


def test_entity_references_lead_to_markers_and_nulls_to_nothing(tmp_path):
    level = ldtk_level("Cave")
    reference = {"entityIid": "b", "layerIid": "x", "levelIid": "y", "worldIid": "z"}
    values = {"opens": reference, "stops": [reference, None], "owner": None, "name": None}
    fields = [{"__identifier": name, "__value": value} for name, value in values.items()]
    level["layerInstances"][0]["entityInstances"] = [
        {"__identifier": "Lever", "iid": "a", "px": [0, 0], "fieldInstances": fields, "__tags": [None]},
        {"__identifier": "Guard", "iid": "b", "px": [9, 9], "fieldInstances": None, "__tags": None, "width": None},
    ]
    lever, guard = load(ldtk(tmp_path, levels=[level])).markers
    assert lever.references == {"opens": (guard.id,), "stops": ("b",)}
    assert (lever.name, lever.tags, lever.properties) == ("Lever", {"Lever"}, {"iid": "a", **values})
    assert (guard.tags, guard.shape.area) == ({"Guard", "enemy"}, 512)
