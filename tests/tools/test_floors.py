"""Plots of levels with floors, and the search for places that cannot be reached."""

import math
from types import SimpleNamespace

import level_files
import numpy as np
import pixel_keep as keep
import pytest
import scipy.sparse.csgraph
from matplotlib.figure import Figure
from shapely import Point, box

from outwit import eqs, tools
from outwit.common import OutwitError
from outwit.tools import tracks
from outwit.tools.cli import files
from outwit.tools.drawing import charts


def labels(axes):
    return {text.get_text() for text in axes.texts}


def problems(level, *arguments, **settings):
    found = tools.find_unreachable(level, *arguments, **settings)
    return [(each.problem, [marker.name for marker in each.markers], each.keys) for each in found]


def test_a_level_has_a_panel_for_each_floor_that_names_its_own_things():
    below, above = tools.plot(keep.level()).axes
    assert labels(below) == {
        *("mud: cost 4, speed 0.5", "road: cost 0.5", "fire: forbidden", "crate: 24 high", "vault: key brass"),
        *("up (ladder) to and from floor 128", "hatch (drop) from floor 128", "gate", "gold"),
    }
    assert {"study: shut", "porch: open", "hatch (drop) to floor 0", "portal (teleporter)"} < labels(above)
    assert labels(tools.plot(keep.level(), axes=Figure().subplots(), floor=128).axes[0]) == labels(above)
    for level, message in ((keep.level(), "heights 0, 128"), (eqs.Level((0, 0, 1, 1)), "no floors")):
        with pytest.raises(OutwitError, match=message):
            tools.plot(level, floor=3)


def test_a_score_map_puts_each_candidate_on_its_floor():
    result = keep.hiding().run(keep.level(), {"self": (200, 160, 0)})
    for axes, height in zip(tools.plot(result).axes, (0, 128), strict=False):
        scores = [score for item, score in zip(result.items, result.scores, strict=True) if item[2] == height]
        assert axes.collections[1].get_array().tolist() == scores
    assert tools.plot(result, axes=Figure().subplots()).axes[0].get_title() == "far, floor 128"


def test_heat_is_shared_between_floors():
    game = SimpleNamespace(positions=lambda: {"all": keep.world().agents}, result=dict)
    (noted := tracks.Tracks(game)).note()
    figure = charts.heat_maps({"a": tracks.merged([noted.result()[tracks.KEY]])}, {"a": keep.level()})
    assert [axes.collections[0].get_array().sum() for axes in figure.axes[:2]] == pytest.approx([200 / 3, 100 / 3])


def test_keys_and_one_way_links_are_told_apart():
    level, attic = keep.level(), ("no way in", ["relic"], ())
    assert problems(level, 12) == [("no way out", ["gold"], ("brass",)), attic]
    assert problems(level.without_link("hatch"), 12) == [("no way in", ["gold"], ("brass",)), attic]
    assert problems(level.with_door_open("vault"), 12) == [attic]
    walled = level.with_area("lava", box(400, 128, 440, 192), math.inf, floor=0)
    assert problems(walled, 12) == [("no way out", ["gold"], ()), attic]
    assert "with gold, can be entered, but never left" in str(tools.find_unreachable(walled)[0])
    assert ("no way in", ["gate"], ("brass",)) in problems(level, 12, start="gold")


def test_only_the_keys_that_are_needed_are_named():
    level = eqs.Level.from_tiles("ab.......c\n#.########\n#d########")
    level = level.with_door("1", box(4, 0, 5, 1), "red").with_door("2", box(7, 0, 8, 1), "blue")
    level = level.with_door("3", box(1, 1, 2, 2), "green")
    assert problems(level, least_area=3) == [("no way in", ["c"], ("blue", "red")), ("no way in", ["d"], ("green",))]


def test_a_gap_counts_for_a_body_that_fits_and_markers_in_walls_have_no_room():
    wall = box(4, 1, 5, 6)
    markers = [eqs.Marker("a", (0, 0)), eqs.Marker("torch", (4.5, 3)), eqs.Marker("wall", (4.5, 3.5), shape=wall)]
    level = eqs.Level((0, 0, 20, 6), [wall], markers)
    assert problems(level, 0.5) == [("no room", ["torch"], ())]
    assert problems(level, 0.51) == [("no way in", [], ()), ("no room", ["torch"], ())]
    for settings, message in (({"radius": 4}, "fits nowhere"), ({"start": "torch"}, "no room at the start")):
        with pytest.raises(OutwitError, match=message):
            tools.find_unreachable(level, **settings)


@pytest.mark.parametrize("seed", range(8))
def test_warnings_agree_with_a_flood_over_cells(seed):
    rng = np.random.default_rng(seed)
    walls = rng.random((2, 7, 7)) < 0.4
    cells = [(x + 0.5, y + 0.5, 10.0 * z) for z, y, x in np.argwhere(~walls).tolist()]
    joined = np.array([[math.dist(a, b) == 1 for b in cells] for a in cells])
    level = eqs.Level.stack({10 * z: eqs.Level.from_tiles(walls[z]) for z in range(2)})
    for number, (a, b) in enumerate(rng.integers(len(cells), size=(6, 2)).tolist()):
        level, joined[a, b] = level.with_link(str(number), cells[a], cells[b], both_ways=False), True
    start = a
    leads = np.isfinite(scipy.sparse.csgraph.shortest_path(joined))
    found = tools.find_unreachable(level, 0.3, cells[start], least_area=0)
    for row, cell in enumerate(cells):
        here = [each.problem for each in found if each.position[2] == cell[2] and each.shape.contains(Point(cell))]
        assert here == (["no way in"] if not leads[start, row] else [] if leads[row, start] else ["no way out"])


def test_the_command_warns_of_a_walled_in_marker(tmp_path, capsys):
    (tmp_path / "map.txt").write_text("ab..#c.")
    files.level(tmp_path / "map.txt", tmp_path / "map.png")
    assert capsys.readouterr().err == "Warning 1: The ground around (6, 0.5), of area 2, with c, cannot be reached.\n"


def test_the_command_lists_all_that_a_level_holds(tmp_path, capsys, monkeypatch):
    flat = eqs.Level.load(level_files.tmx(tmp_path, level_files.tile_layer([1, 0, 0])))
    level = eqs.Level.stack({0: flat, 9: flat}).with_link("[b]\n", (20, 8, 9), (20, 8, 0), both_ways=False, kind="drop")
    level = level.with_door("$\\x$", box(30, 0, 32, 16), "brass", floor=9).with_area(
        "mud", box(16, 0, 24, 8), 4, floor=0
    )
    monkeypatch.setattr(eqs.Level, "load", lambda *_, **__: level)
    files.level(tmp_path / "map.tmx", tmp_path / "map.png")
    lines = {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()}
    assert lines > {
        "floors 0, 9",
        "mud area cost 4 0",
        "$\\x$ locked brass 9",
        "[b]\\n drop (20, 8, 9) (20, 8, 0) one way 9",
    }
