import json
import subprocess
import sys

import level_files
import numpy as np
import pytest
import scipy.stats
from slow_geometry import pillar_field

from outwit import eqs, models, tools

WITHOUT_TORCH = "import sys; sys.modules.update(torch=None, onnx=None); from outwit.tools.cli import main; main()"


def outwit(*arguments, cwd, start=("-m", "outwit.tools")):
    return subprocess.run([sys.executable, *start, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)


def test_the_demo_runs_without_torch_beside_a_games_own_packages(tmp_path):
    for name in ("models", "scenes", "bt", "tools", "common"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise RuntimeError('the wrong package')")
    done = outwit("demo", "--out", "pictures", "--games", 3, cwd=tmp_path, start=("-c", WITHOUT_TORCH))
    assert done.returncode == 0, done.stderr
    assert [line.split()[0] for line in done.stdout.splitlines()[3:8]] == [
        "random",
        "sight",
        "easy",
        "medium",
        "hard",
    ]
    assert [path.read_bytes()[1:4] for path in (tmp_path / "pictures").glob("*.png")] == [b"PNG"] * 3
    assert (tmp_path / "pictures" / "game.html").read_bytes().startswith(b"<!doctype html>")


def test_simulate_prints_the_same_json_for_any_number_of_jobs(tmp_path):
    arguments = "simulate", "hide-and-seek", "--games", 6, "--seed", 3, "--json", "--set", "difficulty=hard"
    one = json.loads(outwit(*arguments, "--set", "player=expert", cwd=tmp_path).stdout)
    assert one == json.loads(outwit(*arguments, "player=expert", "--jobs", 2, cwd=tmp_path).stdout)
    assert one["summary"]["score"]["mean"] == pytest.approx(np.mean([game["score"] for game in one["games"]]))
    other = tools.simulate("hide-and-seek", 9, 3, {"patrol": "random"})
    assert [game["seed"] for game in other.games[:6]] == [game["seed"] for game in one["games"]]


def test_a_users_own_scene_is_found_by_name(tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Dice:\n"
        "    done = True\n"
        "    def __init__(self, seed, settings): self.score = int(settings['sides']); print('noise')\n"
        "    def result(self): return {'score': self.score, 'duration': 1, 'outcome': '[red]won'}\n"
    )
    arguments = "simulate", "mine:Dice", "--games", 1, "--set", "sides=6"
    assert json.loads(outwit(*arguments, "--json", cwd=tmp_path).stdout)["summary"]["score"] == {
        "mean": 6,
        "low": None,
        "high": None,
    }
    assert "1 [red]won" in outwit(*arguments, cwd=tmp_path).stdout


def test_train_writes_a_model_that_plays(tmp_path):
    done = outwit("train", "hide-and-seek", "--games", 30, "--out", "new/m.onnx", cwd=tmp_path)
    assert (done.returncode, "Training: 100%" in done.stderr) == (0, True)
    assert models.Model.load(tmp_path / "new/m.onnx").info.outputs == ("capture", "pickup")
    assert tools.simulate("hide-and-seek", 2, settings={"model": tmp_path / "new/m.onnx"}).summary["games"] == 2


def test_level_summarises_and_draws_and_keeps_names_as_text(tmp_path):
    body = level_files.tile_layer([1, 0, 0]) + level_files.objects(
        r'<object name="$\x$" type="[b]&#10;x" x="1" y="1"/>', "[red]"
    )
    done = outwit("level", level_files.tmx(tmp_path, body), cwd=tmp_path)
    assert all(text in done.stdout for text in ("Tiled", "256", "[red]", "1 [b]\\nx")), done.stderr
    assert (tmp_path / "out" / "map.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["demo", "--level", "absent.map"], "absent.map does not exist"),
        (["simulate", "hide-and-seek", "--set", "model=absent.onnx"], "absent.onnx does not exist"),
        (["simulate", "hide-and-seek", "--set", "patroll=sight"], 'Did you mean "patrol"'),
        (["simulate", "hide-and-seek", "--set", "patrol"], "key=value"),
        (["simulate", "hide-and-seek", "--games", "0"], "at least 1"),
        (["simulate", "hide-and-seek", "--games", "many"], "--games"),
        (["simulate", "hide-n-seek"], 'Did you mean "hide-and-seek"'),
        (["simulate", "walled:make"], "inside a wall"),
        (["train", "--data", "walled.py", "--out", "walled.py"], "would replace the data"),
        (["train", "hide-and-seek", "--out", "m.onnx"], 'pip install ".[train]"'),
    ],
)
def test_bad_input_gets_one_line_and_a_failing_exit(arguments, message, tmp_path):
    (tmp_path / "walled.py").write_text(
        "from outwit import bt, eqs\n"
        "def make(seed, settings): bt.World(eqs.Level.from_tiles('#.')).spawn(lambda: bt.Wait(1), at=(0.5, 0.5))\n"
    )
    done = outwit(*arguments, cwd=tmp_path, start=("-c", WITHOUT_TORCH))
    assert (done.returncode != 0, done.stdout, len(done.stderr.splitlines())) == (True, "", 1), done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("count", [2, 5, 7, 30, 1000])
def test_intervals_match_scipy(count):
    values = np.random.default_rng(count).normal(size=count)
    expected = scipy.stats.ttest_1samp(values, 0).confidence_interval()
    assert np.diff(tools.Interval.of(values)[1:]) == pytest.approx(np.diff(expected), rel=1e-3)


def test_a_plot_has_a_dot_per_survivor_and_shows_in_a_notebook(tmp_path):
    query = eqs.Query(
        eqs.Grid(radius=5, spacing=1),
        eqs.LineOfSight("player").require(False),
        eqs.Distance("self").prefer_low(),
    )
    result = query.run(pillar_field(), {"self": (20, 20), "player": (5, 5)})
    figure = tools.plot(result, tmp_path / "map.svg")
    crosses, dots = figure.axes[0].collections[:2]
    assert (len(crosses.get_offsets()), dots.get_array().tolist()) == (
        121 - len(result.items),
        result.scores.tolist(),
    )
    assert figure._repr_png_()[1:4] == b"PNG"
    assert tools.plot(eqs.Query(eqs.Points([])).run(None)).axes
