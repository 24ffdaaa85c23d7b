"""Files made with the real editors, against answers computed without this project."""

import csv
import json
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import shapely

from outwit import eqs


def cases(section):
    folder = os.environ.get("OUTWIT_TEST_LEVELS")
    expected = json.loads(Path(folder, "expected.json").read_text())[section] if folder else {"none": None}
    return pytest.mark.parametrize(("file", "expected"), expected.items(), ids=list(expected))


@cases("movingai")
def test_moving_ai_paths_and_sight_match_the_published_answers(levels, file, expected):
    level = eqs.Level.load(levels / file)
    assert level.bounds == (0, 0, expected["width"], expected["height"])
    assert level.obstacles.area == expected["blocked_cells"]
    answers = expected["any_angle"]
    with (levels / answers["file"]).open() as table:
        rows = np.array([row[:5] for row in list(csv.reader(table))[1:]], dtype=float)
    starts, goals, lengths = rows[:, :2], rows[:, 2:4], rows[:, 4]

    paths = [level.path(a, b) for a, b in zip(starts, goals, strict=True)]
    assert [path.length for path in paths] == pytest.approx(lengths, abs=answers["abs_tolerance"], rel=0)
    assert all(level.sees(path.points[:-1], path.points[1:]).all() for path in paths)
    assert np.flatnonzero(level.sees(starts, goals)).tolist() == answers["rows_with_line_of_sight"]
    assert level.path_lengths(starts[-1], goals[-20:]) == pytest.approx(
        [path.length if (path := level.path(starts[-1], goal)) else np.inf for goal in goals[-20:]]
    )


@cases("tiled")
def test_tiled_maps_give_the_expected_walls_and_counts(levels, file, expected):
    bare = eqs.Level.load(levels / file, walls=[])
    counts = {(layer.kind, layer.path): layer.count for layer in bare.source.layers}
    assert counts == {
        **{("tiles", path): count for path, count in expected["tile_layers"].items()},
        **{("objects", path): count for path, count in expected["object_layers"].items()},
    }
    assert len(bare.markers) == expected["entity_count"]

    for walls in expected["walls"]:
        tiles = "shapes" if walls["rule"] == "tile_shapes" else "cells"
        level = eqs.Level.load(levels / file, walls=walls["layers"], tiles=tiles)
        found = level.obstacles
        if walls["rule"] in ("objects", "tile_object_boxes") and expected["entities_by_shape"].get("tile"):
            found = share_of_a_mixed_layer(level, walls)
        slack = 0.5 if walls["curved"] else 0.01
        assert found.area == pytest.approx(walls["area"], rel=0.003 if walls["curved"] else 1e-6)
        if walls["bounds"]:
            assert found.bounds == pytest.approx(walls["bounds"], abs=slack)
            assert found.centroid.coords[0] == pytest.approx(walls["centroid"], abs=slack)
        level.prepare(1.0)


def share_of_a_mixed_layer(level, walls):
    """The answers list a layer's shapes and its tile objects apart, where a level has their union."""
    wants_tiles = walls["rule"] == "tile_object_boxes"
    inside = [m for m in level.markers if m.shape and m.shape.area and m.layer in walls["layers"]]
    solid = [m for m in inside if m.shape.difference(level.obstacles).area < 1e-6]
    share = [m.shape for m in solid if (m.tile is not None) == wants_tiles]
    assert len(share) == walls["count"]
    assert level.obstacles.area == pytest.approx(shapely.union_all([m.shape for m in solid]).area)
    return shapely.union_all(share)


def test_a_real_ldtk_world_holds_its_levels_and_their_references(levels):
    file = levels / "ldtk/samples/Typical_TopDown_example.ldtk"
    world = eqs.Level.load(file, level="*")
    parts = [eqs.Level.load(file, level=name) for name in world.source.levels]
    assert world.bounds == (0, 0, 1024, 256)
    assert world.obstacles.area == sum(part.obstacles.area for part in parts)
    targets = {target for marker in world.markers for ids in marker.references.values() for target in ids}
    assert targets
    assert targets <= {marker.id for marker in world.markers}


@cases("ldtk")
def test_ldtk_levels_give_the_expected_walls_and_entities(levels, file, expected):
    walls = expected["walls"]
    for each in expected["levels"]:
        level = eqs.Level.load(levels / file, walls["layer"], values=walls["values"], level=each["identifier"])
        assert level.bounds == (0, 0, *each["size_px"])
        assert level.obstacles.area == each["area"]
        assert level.obstacles.centroid.coords[0] == pytest.approx(each["centroid"], abs=0.001)
        assert Counter(marker.kind for marker in level.markers) == each["entities_by_type"]
    assert eqs.Level.load(levels / file).obstacles.area == expected["levels"][0]["area"]
