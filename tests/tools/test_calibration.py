import json
from pathlib import Path

import numpy as np
import pytest
import scipy.optimize
from onnx_files import linear_model
from toy_scenes import true_score

from outwit import models, tools
from outwit.common import OutwitError
from outwit.tools.calibration import _never_falling
from outwit.tools.cli import main

DIAL, ARCHER = "toy_scenes:Dial", "examples.archer:scene"


@pytest.fixture
def model(tmp_path):
    options = {"save_as_external_data": True, "location": "m.onnx.data", "size_threshold": 0}
    return linear_model(tmp_path / "m.onnx", [[1], [2]], **options)


@pytest.mark.parametrize("span", [8, -8])
def test_levels_are_evenly_spaced_from_the_highest_score_down(span, model):
    found = tools.calibrate(DIAL, 5, 30, settings={"model": model, "span": span}, players=["0", "2"])
    scores = [true_score(reference, 1, span) for reference in found.levels.values()]
    assert list(found.levels) == ["easiest", "easy", "medium", "hard", "hardest"]
    assert np.diff(scores) == pytest.approx([-2] * 4, abs=0.05)
    assert found.by_player["2"][1.0] - found.by_player["0"][1.0] == pytest.approx(2)
    assert len(tools.plot(found).axes[0].texts) == 5


def test_the_copy_has_the_levels_and_the_original_is_untouched(model, tmp_path):
    before = model.read_bytes()
    found = tools.calibrate(DIAL, ["story", "normal", "$^$"], 10, settings={"model": model})
    copy = models.Model.load(found.export(tmp_path / "elsewhere" / "copy.onnx"))
    assert (copy.info.levels, copy.predict([[1, 1]]).item(), model.read_bytes()) == (found.levels, 3, before)
    assert tools.plot(found, tmp_path / "curve.png")


def test_a_dial_that_does_nothing_is_reported(model):
    with pytest.raises(OutwitError, match="within the noise"):
        tools.calibrate(DIAL, games=10, settings={"model": model, "span": 0})
    with pytest.raises(OutwitError, match="model=FILE"):
        tools.calibrate(DIAL)


def test_the_monotone_fit_matches_scipy():
    for values in np.random.default_rng(0).normal(size=(50, 12)) + np.arange(12) / 3:
        assert _never_falling(values) == pytest.approx(scipy.optimize.isotonic_regression(values).x)


def test_each_round_plays_with_the_model_of_the_one_before(tmp_path):
    class Scene:
        def record(self, seed, settings):
            model = settings.get("model")
            used.append(model and Path(model).name)
            return models.Dataset(("x",), ("win",), 1, [models.Episode(np.ones((40, 1)), np.ones((40, 1)))])

    used, training = [], models.Training(steps=5, held_out=0)
    tools.train_on(Scene(), 2, rounds=3, training=training, folder=tmp_path)
    assert used == [None, None, "round-1.onnx", "round-1.onnx", "round-2.onnx", "round-2.onnx"]
    assert list(tmp_path.iterdir()) == []


def test_heat_maps_count_every_position_and_each_capture(tmp_path):
    from outwit.scenes import hide_and_seek
    from outwit.tools.tracks import KEY, track

    result = track(hide_and_seek.make(1, {"difficulty": "easy"}))
    tracks = result[KEY]
    assert sum(weight for _, _, weight in tracks["player"]) == pytest.approx(10 * result["duration"], abs=5)
    assert len(tracks["capture"]) == (result["outcome"] == "caught")
    enemies = {"$x$": {"patrol": "random"}, "director": {"difficulty": "adaptive", "target": 6}}
    made = tools.report("hide-and-seek", tmp_path, enemies, games=3)
    assert made.runs["$x$"] == tools.simulate("hide-and-seek", 3, settings={"patrol": "random"})
    assert [each.name for each in made.pictures if each.exists()] == ["box-plots.png", "heat-maps.png"]


def test_a_users_game_is_trained_simulated_calibrated_and_reported_by_command(tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("warnings.formatwarning", None)

    def outwit(command):
        monkeypatch.setattr("sys.argv", ["outwit", *command.split()])
        with pytest.raises(SystemExit) as ending:
            main()
        assert not ending.value.code
        return capsys.readouterr().out

    outwit(f"record {ARCHER} --games 40 --out games.npz")
    printed = outwit("train --data games.npz games.npz --gamma hit=0.5 --steps 200 --out hit.onnx")
    assert all(words in printed for words in ("of 80 games", "calibration error"))
    assert '{"measure": "Value", "source": "wind"}' in outwit("model hit.onnx")
    untrained, learned = (
        json.loads(outwit(f"simulate {ARCHER} --games 8 --seed 1 --json {each}"))["summary"]["score"]
        for each in ("", "--set model=hit.onnx")
    )
    assert learned["high"] < untrained["low"]
    outwit(f"calibrate {ARCHER} --set model=hit.onnx --games 6 --levels calm,fierce --out levels.onnx")
    rows = outwit(f"report {ARCHER} --set model=levels.onnx --games 4 --seed 2").splitlines()[3:5]
    assert [row.split()[0] for row in rows] == ["calm", "fierce"]
    assert float(rows[0].split()[1]) > float(rows[1].split()[1]) + 5
    pictures = {each.name for each in tmp_path.rglob("*.png")}
    assert pictures == {"hit-fit.png", "levels-levels.png", "box-plots.png", "heat-maps.png"}
