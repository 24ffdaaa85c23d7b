import dataclasses
from pathlib import Path

import numpy as np
import onnx
import pytest

from outwit import models, tools
from outwit.common import OutwitError
from outwit.models.replay import Replay

QUICK = models.Training(steps=700, batch=256)
STEADY = models.Training(steps=400, batch=2048)
"""With small batches, values differ by 0.03 from seed to seed, and from one processor to another."""


def random_walks(count, seed=0):
    """Five states in a row. Each step goes left or right, and leaving on the right is the event."""
    rng, episodes = np.random.default_rng(seed), []
    for _ in range(count):
        states = [rng.integers(5)]
        while 0 <= states[-1] < 5:
            states.append(states[-1] + rng.choice([-1, 1]))
        events = np.array(states[1:])[:, None] == 5
        episodes.append(models.Episode(np.eye(5)[states[:-1]], events))
    return models.Dataset(tuple("abcde"), ("win",), 0.3, episodes)


TRUE_VALUES = np.linalg.solve(np.eye(5) - 0.9 * (np.eye(5, k=1) + np.eye(5, k=-1)) / 2, [0, 0, 0, 0, 0.5])


@pytest.mark.parametrize("lookahead", [1, 3])
def test_temporal_difference_recovers_the_values_of_a_chain(lookahead):
    trained = models.train(random_walks(4000), dataclasses.replace(STEADY, lookahead=lookahead))
    assert trained.predict(np.eye(5))[:, 0] == pytest.approx(TRUE_VALUES, abs=0.02)


def test_a_game_that_was_cut_off_is_not_taken_to_have_ended():
    """Were cut-offs endings, no win could reach the states far from the right."""
    corridor = [models.Episode(np.eye(4)[[i, i + 1]], [[0], [0]], ended=False) for i in range(3)]
    corridor.append(models.Episode(np.eye(4)[[3]], [[1]]))
    trained = models.train(models.Dataset(tuple("abcd"), ("win",), 1, corridor * 40), QUICK)
    assert trained.predict(np.eye(4))[:, 0] == pytest.approx([0.729, 0.81, 0.9, 1], abs=0.01)


def test_importance_weights_undo_the_priorities():
    replay, values = Replay(100, 1.0, np.random.default_rng(0)), np.arange(100.0)
    replay.update(np.arange(100), values + 1)
    drawn, weights = replay.draw(200_000)
    assert values[drawn].mean() > 65
    assert (weights * values[drawn]).mean() == pytest.approx(values.mean(), rel=0.01)


@pytest.fixture(scope="module")
def games():
    return tools.record("hide-and-seek", 150, seed=5)


def test_popart_keeps_one_heads_fit_when_the_other_reward_is_100_times_larger(games):
    episodes = [dataclasses.replace(each, events=each.events * [1, 100]) for each in games.episodes]
    loud, settings = dataclasses.replace(games, episodes=episodes), dataclasses.replace(QUICK, held_out=0.3)
    normal, with_popart = (models.train(each, settings).fit["capture"] for each in (games, loud))
    without = models.train(loud, dataclasses.replace(settings, popart=False)).fit["capture"]
    assert with_popart == pytest.approx(normal, abs=0.01)
    assert with_popart > max(0.7, without + 0.05)


def test_the_onnx_file_matches_torch_and_describes_itself(games, tmp_path):
    trained = models.train(games, dataclasses.replace(QUICK, steps=200))
    path = trained.export(tmp_path / "m.onnx")
    model, file = models.Model.load(path), onnx.load(path)
    for rows in (games.samples, games.samples[:1]):
        assert np.abs(model.predict(rows) - trained.predict(rows)).max() < 1e-5
    assert model.info == trained.info
    assert (model.info.gamma, model.info.interval) == ({"capture": 0.9, "pickup": 0.9}, 0.3)
    assert (file.opset_import[0].version, file.ir_version, list(tmp_path.iterdir())) == (17, 8, [path])
    assert not any(trace in path.read_bytes() for trace in (b".py", str(Path.cwd()).encode(), b"site-packages"))
    assert (
        models.train(games, dataclasses.replace(QUICK, steps=200)).export(tmp_path / "again.onnx").read_bytes()
        == path.read_bytes()
    )


def test_returns_are_worked_backward_and_unknown_near_a_cut_off():
    assert models.Episode(np.zeros((3, 1)), [[0], [2], [1]]).returns(0.5)[:, 0].tolist() == [1.25, 2.5, 1]
    unknown = np.isnan(models.Episode(np.zeros((10, 1)), np.ones((10, 1)), ended=False).returns(0.5))
    assert unknown[:, 0].tolist() == [False] * 3 + [True] * 7


def test_a_dataset_comes_back_from_its_file(games, tmp_path):
    loaded = models.Dataset.load(path := games.save(tmp_path / "games.npz"))
    assert (loaded.features, loaded.measures, loaded.interval) == (
        games.features,
        games.measures,
        games.interval,
    )
    assert np.array_equal(
        np.c_[loaded.samples, loaded.returns(0.9)], np.c_[games.samples, games.returns(0.9)], equal_nan=True
    )
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(OutwitError, match="cut short"):
        models.Dataset.load(path)


def test_the_stored_samples_of_format_1_open():
    samples = Path(__file__).parents[1] / "samples"
    dataset, model = (
        models.Dataset.load(samples / "dataset-1.npz"),
        models.Model.load(samples / "model-1.onnx"),
    )
    assert (len(dataset.episodes), model.info.features) == (2, dataset.features)
    assert model.predict(dataset.samples)[-1, 0] > 0.5


def test_bad_data_is_refused():
    with pytest.raises(OutwitError, match="Row 1, column 0"):
        models.Episode([[0], [np.nan]], [[0], [0]])
    with pytest.raises(OutwitError, match="no samples"):
        models.train(models.Dataset(("a",), ("win",), 1, []))


def test_one_event_can_be_learned_at_several_discounts():
    trained = models.train(random_walks(2000), dataclasses.replace(STEADY, gamma={"win": [0, 0.9]}))
    assert trained.info.gamma == {"win@0": 0, "win@0.9": 0.9}
    assert trained.predict(np.eye(5)) == pytest.approx(np.c_[[0, 0, 0, 0, 0.5], TRUE_VALUES], abs=0.03)
    check = trained.checks["win@0.9"]
    assert check.error < check.baseline_error
    assert check.calibration_error < check.baseline_calibration_error / 2
    assert len(tools.plot(trained).axes) == 2


def test_the_fit_matches_worked_numbers():
    fit = models.Fit.of(np.array([0.0, 3, 5]), np.array([1, 3, np.nan]), np.array([1, np.nan, 1]))
    assert (fit.r2, fit.error**2, fit.baseline_error**2) == pytest.approx((0.5, 0.5, 2))
    assert (fit.calibration, fit.calibration_error, fit.baseline_calibration_error) == (((0, 1), (3, 3)), 0.5, 1)


def test_a_rare_event_gets_a_warning():
    with pytest.warns(UserWarning, match=r'"win" happened \d times.*too rare'):
        models.train(random_walks(12), dataclasses.replace(QUICK, steps=1))
