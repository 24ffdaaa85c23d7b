from pathlib import Path

import numpy as np
import pytest
import shapely
from mesh_scenes import building, level_of

from outwit import eqs, tools
from outwit.common.errors import OutwitError
from outwit.tools.cli import files


@pytest.fixture(scope="module")
def house():
    level = level_of(building(1, 2)[:, :, [0, 2, 1]], up="y")
    return level.with_link("ladder", (1, 0, 1), (1, 3, 1)).with_door("gate", shapely.box(2, 2, 3, 4), floor=3)


def test_each_band_of_height_gets_a_panel_with_its_own_things(house):
    lower, upper = tools.plot(house).axes
    assert lower.get_title().startswith("Heights 0 to 2.")
    assert ["gate: shut" in [text.get_text() for text in each.texts] for each in (lower, upper)] == [False, True]
    assert f"ladder to and from {upper.get_title().lower()}" in [text.get_text() for text in lower.texts]
    with pytest.raises(OutwitError, match="no mesh level"):
        tools.find_unreachable(house)


def test_a_score_map_shows_the_candidates_of_one_band_from_above(house):
    query = eqs.Query(eqs.Grid(radius=3.5, spacing=1), eqs.Height().prefer_high())
    result = query.run(house, {"self": (4, 3, 4)})
    upstairs = [(x, z) for x, y, z in (option.position for option in result.explain().options) if y == 3]
    dots = next(each for each in tools.plot(result, floor=3).axes[0].collections if len(each.get_offsets()) > 20)
    np.testing.assert_allclose(dots.get_offsets(), upstairs)


def test_outwit_level_describes_a_mesh_and_writes_its_bake(tmp_path, capsys):
    sample = Path(__file__).parents[1] / "samples" / "level-1.bake"
    files.level(sample, tmp_path / "yard.png", radius=0.3, bake=tmp_path / "yard.bake")
    said = capsys.readouterr()
    assert "x 0 to 12, y -1 to 3" in said.out
    assert not said.err
    assert eqs.Level.load(tmp_path / "yard.bake").up == 1


def test_outwit_level_writes_large_numbers_out_and_names_as_they_are(tmp_path, capsys):
    corners = "".join(f"v {x} 500 {z}\n" for x, z in [(10125, 0), (10125, 900), (11000, 900), (11000, 0)])
    (tmp_path / "a$^$.obj").write_text(f"o [red]\x1b[2J\n{corners}f 1 2 3 4")
    files.level(tmp_path / "a$^$.obj", tmp_path / "a.png", height=180)
    said = capsys.readouterr().out
    assert "x 10125 to 11000" in said
    assert "e+" not in said
    assert "[red]\\x1b[2J" in said
