import base64
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from mesh_scenes import box
from mesh_walking import walk

from outwit import eqs
from outwit.common.errors import OutwitError

SAMPLE = Path(__file__).parents[2] / "samples" / "level-1.bake"
REAL = Path(os.environ.get("OUTWIT_TEST_LEVELS", "none"), "meshes")
CUBE = box(0, 0, 0, 1, 1, 1).astype("<f4").tobytes()


def yard(**changes):
    """One cube, as a floor 12 by 8, and as a wall that its parent turns to run along z from (5, 0, 0)."""
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 3]}],
        "nodes": [
            {"name": "Floor", "mesh": 0, "translation": [0, -1, 0], "scale": [12, 1, 8]},
            {"name": "Walls", "children": [2], "translation": [6, 0, 0], "rotation": [0, -(0.5**0.5), 0, 0.5**0.5]},
            {"name": "Wall.001", "mesh": 0, "scale": [6, 3, 1]},
            {"name": "gate", "translation": [1, 0, 1], "extras": {"team": "red"}},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "missing.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": len(CUBE)}],
        "buffers": [{"uri": "the%20cube.bin", "byteLength": len(CUBE)}],
    } | changes


def written(folder, header):
    (folder / "the cube.bin").write_bytes(CUBE)
    (folder / "yard.gltf").write_text(json.dumps(header))
    return folder / "yard.gltf"


def way_across(level):
    return level.path((1, 0, 1), (11, 0, 1), 0.4).length


def test_a_gltf_file_has_its_nodes_in_place_and_its_empty_ones_as_markers(tmp_path):
    level = eqs.Level.load(written(tmp_path, yard()))
    assert way_across(level) == pytest.approx(np.hypot(3.6, 5.4) + 1.8 + np.hypot(4.6, 5.4), rel=0.03)
    assert [(each.name, each.position, each.properties) for each in level.markers] == [
        ("gate", (1, 0, 1), {"team": "red"})
    ]


@pytest.mark.parametrize("nodes", ["Floor", ["!Walls"], ["*", "!Wall.*"]])
def test_nodes_are_chosen_by_their_own_name_or_a_parents(tmp_path, nodes):
    embedded = [{"uri": "data:application/octet-stream;base64," + base64.b64encode(CUBE).decode()}]
    assert way_across(eqs.Level.load(written(tmp_path, yard(buffers=embedded)), nodes=nodes)) == 10


def test_a_node_or_a_file_can_be_the_navigation_mesh(tmp_path):
    (tmp_path / "ground.obj").write_text("v 0 0 0\nv 12 0 0\nv 12 0 2\nv 0 0 2\nf 1 2 3 4")
    level = eqs.Level.load(written(tmp_path, yard()), navmesh=tmp_path / "ground.obj")
    assert (way_across(level), level.sees((1, 1, 1), (11, 1, 1))) == (10, False)
    assert way_across(eqs.Level.load(tmp_path / "yard.gltf", navmesh="Floor")) == 10


@pytest.mark.parametrize("name", ["yard.glb", "yard.obj"])
def test_what_trimesh_exports_is_the_same_level(tmp_path, name):
    (tmp_path / "cube.bin").write_bytes(CUBE)
    expected = way_across(eqs.Level.load(written(tmp_path, yard(buffers=[{"uri": "cube.bin"}]))))
    trimesh.load(tmp_path / "yard.gltf", skip_materials=True).export(tmp_path / name)
    assert way_across(eqs.Level.load(tmp_path / name)) == pytest.approx(expected)


def test_an_obj_file_may_have_concave_faces_groups_and_relative_numbers(tmp_path):
    corners = "".join(f"v {x} {y} 0\n" for x, y in [(9, 0), (9, 3), (3, 3), (3, 9), (0, 9), (0, 0)])
    lid = "o Lid\nv 0 0 1\nv 30 0 1\nv 0 30 1\nf -3//1 -2//1 -1//1\n"
    (tmp_path / "ell.OBJ").write_text(f"mtllib none.mtl\no The floor\n{corners}f -6 -5 -4 -3 -2 -1\n{lid}")
    level = eqs.Level.load(tmp_path / "ell.OBJ", up="z", nodes="The floor")
    assert level.path((8, 2, 0), (2, 8, 0)).length == pytest.approx(2 * np.hypot(5, 1), rel=0.01)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"scenes": [{"nodes": [3]}]}, "no triangles"),
        ({"buffers": [{"uri": "gone.bin"}]}, "gone.bin' is missing"),
        ({"buffers": [{"uri": "https://example.invalid/cube.bin"}]}, "no URL"),
        ({"extensionsRequired": ["KHR_draco_mesh_compression"]}, "without compression"),
        ({"nodes": [{"children": [0]}], "scenes": [{"nodes": [0]}]}, "damaged"),
        ({"bufferViews": [{"buffer": 0, "byteOffset": 400, "byteLength": 432}]}, "damaged"),
        ({"accessors": [{"bufferView": 0, "componentType": 5126, "count": 10**9, "type": "VEC3"}]}, "over the limit"),
        ({"buffers": [{"uri": "data:;base64," + base64.b64encode(b"\xff" * 432).decode()}]}, "NaN"),
        ({"asset": {"version": "1.0"}}, "glTF 2"),
    ],
)
def test_a_bad_gltf_file_is_refused_by_name(tmp_path, changes, message):
    with pytest.raises(OutwitError, match=rf"yard\.gltf.*{message}"):
        eqs.Level.load(written(tmp_path, yard(**changes)))


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.obj", b"v 0 0 0\nf 1 2 3", {}, "damaged"),
        ("a.obj", b"v 0 0 0\nf 1 1 1 2", {}, "a vertex that is not there"),
        ("a.obj", b"v 0,5 0 0", {}, "'v 0,5 0 0' needs three numbers, with a point"),
        ("a.obj", b"v 0 0", {}, "'v 0 0' needs three numbers"),
        ("a.obj", b"o Floor\nv 0 0 0\nf 1 1 1", {"nodes": "!*"}, "leaves nothing"),
        ("a.obj", b"v 0 0 0", {}, "no triangles"),
        ("a.obj", b"o Floor\nv 0 0 0\nf 1 1 1", {"nodes": "Flor"}, 'Did you mean "Floor"'),
        ("a.obj", b"v 0 0 0", {"walls": "Walls"}, "nodes="),
        ("a.glb", b"glTF\2\0\0\0\xff\xff\0\0", {}, "cut short"),
        ("a.txt", b"..#", {"up": "z"}, "Drop up="),
        ("a.bake", b"PK\3\4 and no more", {}, "damaged"),
        ("a.bake", b"PK", {"height": 3}, "its own settings"),
    ],
)
def test_other_bad_files_and_options_are_refused(tmp_path, name, content, options, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(OutwitError, match=message):
        eqs.Level.load(tmp_path / name, **options)


def test_a_stray_vertex_far_away_takes_nothing_from_the_level(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0\nv 1e9 0 0\nf 1 2 3 4\nf 1 5 5")
    assert eqs.Level.load(tmp_path / "a.obj").bounds == (0, 0, 9, 9)


def test_a_bake_whose_directory_points_nowhere_is_damaged(tmp_path):
    data = bytearray(eqs.Level.load(written(tmp_path, yard())).save_bake(tmp_path / "a.bake").read_bytes())
    data[-4] = 0x7F
    (tmp_path / "a.bake").write_bytes(data)
    with pytest.raises(OutwitError, match="damaged"):
        eqs.Level.load(tmp_path / "a.bake")


def test_a_bake_gives_the_same_answers_without_trimesh(tmp_path, monkeypatch):
    level = eqs.Level.load(written(tmp_path, yard()))
    level.prepare(0.4)
    monkeypatch.setitem(sys.modules, "trimesh", None)
    loaded = eqs.Level.load(level.save_bake(tmp_path / "yard.bake"))
    assert loaded.markers == level.markers
    for radius in (0.4, 0.7):
        assert loaded.path((1, 0, 1), (11, 0, 1), radius) == level.path((1, 0, 1), (11, 0, 1), radius)
    with pytest.raises(OutwitError, match="pip install"):
        eqs.Level.load(tmp_path / "yard.gltf")


def test_the_first_bake_format_opens_and_a_later_one_is_refused(tmp_path):
    level = eqs.Level.load(SAMPLE)
    assert (way_across(level), level.markers[0].name) == (pytest.approx(15.3, abs=0.2), "gate")
    with (tmp_path / "later.bake").open("wb") as file:
        np.savez(file, about=np.frombuffer(b'{"outwit_bake": 2}', np.uint8))
    with pytest.raises(OutwitError, match="Upgrade"):
        eqs.Level.load(tmp_path / "later.bake")


def test_a_flat_game_imports_nothing_of_meshes():
    game = "import sys; from outwit import bt, eqs; bt.World(eqs.Level((0, 0, 1, 1)))"
    code = f"{game}; assert not [name for name in sys.modules if 'level.surface' in name or 'trimesh' in name]"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.skipif(not REAL.is_dir(), reason="OUTWIT_TEST_LEVELS has no meshes")
@pytest.mark.parametrize("name", ["dungeon.obj", "nav_test.obj"])
def test_real_maps_agree_with_detour_and_embree(name):
    level, expected = eqs.Level.load(REAL / name), json.loads((REAL / "expected.json").read_text())[name]
    paths = [level.path(start, goal, 0.6) for start, goal, _ in expected["trips"]]
    assert all(path and path.length <= 1.01 * trip[2] for path, trip in zip(paths, expected["trips"], strict=True))
    assert not any(level.path(start, goal, 0.6) for start, goal in expected["apart"])
    assert all(level.sees(a, b) == is_clear for a, b, is_clear in expected["sight"])
    for path in paths[::6]:
        assert walk(level, path.points, 1.0)[-1] == pytest.approx(path.points[-1], abs=0.1)
