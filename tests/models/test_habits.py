"""Learning where a player goes next."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from outwit import bt, eqs, models
from outwit.common import OutwitError
from outwit.models.habits import predictors

SAMPLES = Path(__file__).parents[1] / "samples"
PLACES = [(0.0, 0.0), (10.0, 0.0), (21.0, 0.0), (21.0, 12.0), (9.0, 13.0), (0.0, 9.0)]
ROUTE, OTHER_ROUTE = [3, 0, 4, 1, 5, 2], [1, 4, 2, 0, 3, 5]


def taught(*games, near=5, scale=1):
    habits = models.Habits(np.multiply(PLACES, scale), near * scale, once=True)
    for game in games:
        habits.learn(game, start=(5 * scale, 5 * scale))
    return habits


def foreseen(habits, route):
    """The chance that it gives each choice after the first."""
    return [habits.chances(route[k], closed=route[:k])[route[k + 1]] for k in range(len(route) - 2)]


def test_at_first_it_is_the_plain_guess():
    habits = models.Habits([(0, 0), (1, 0), (3, 0)], near=1)
    assert habits.chances(after=0) == pytest.approx([0, 0.8, 0.2])
    assert habits.chances() == pytest.approx([1 / 3] * 3)
    habits.begin(start=(0, 0))
    assert habits.chances() == pytest.approx(np.array([8, 4, 1]) / 13)
    assert habits.chances(closed=[0, 1, 2]).tolist() == [0, 0, 0]
    assert habits.trust == pytest.approx(0)


def test_a_memory_is_the_maximum_that_scipy_finds():
    from scipy.optimize import minimize

    choices, distances = [(1, (0,)), (2, (0, 1)), (1, (0,)), (3, (0,)), (1, (0, 2))], np.array([0.0, 1, 2, 1.5])
    prior = np.exp(-3 * distances[1:]) / np.exp(-3 * distances[1:]).sum()

    def loss(logs):
        weights = np.exp([-np.inf, *logs])
        terms = [
            0.5 ** ((4 - k) / 20) * np.log(weights[goal] / np.delete(weights, closed).sum())
            for k, (goal, closed) in enumerate(choices)
        ]
        return -sum(terms) - 0.5 * (prior @ logs - weights.sum())

    found = np.exp(predictors.by_memory(choices, distances, 1.0, own=0)[0, 1:])
    assert found == pytest.approx(np.exp(minimize(loss, np.zeros(3)).x), abs=1e-3)


def test_it_learns_a_route_and_then_forgets_it_for_another():
    habits = taught(*[ROUTE] * 40)
    assert min(foreseen(habits, ROUTE)) > 0.95
    assert habits.chances().argmax() == ROUTE[0]
    assert (habits.games, habits.trust) == (40, pytest.approx(1))
    for _ in range(8):
        habits.learn(OTHER_ROUTE)
    assert min(foreseen(habits, OTHER_ROUTE)) > 0.8


@pytest.mark.parametrize("seed", range(3))
def test_it_does_not_trust_the_luck_of_a_player_without_habits(seed):
    rng, places = np.random.default_rng(seed), np.random.default_rng(9).uniform(0, 40, (12, 2))
    habits, truth = models.Habits(places, near=4), models.Habits(places, near=4)
    for _ in range(300):
        goal = rng.choice(12, p=truth.chances())
        habits.visit(goal)
        truth = models.Habits(places, near=4)
        truth._visits = (goal,)
    assert habits.trust < 0.2
    assert max(np.abs(habits.chances(k) - truth.chances(k)).max() for k in range(12)) < 0.12


def test_a_goal_that_was_closed_loses_nothing():
    habits = models.Habits(PLACES[:4])
    for k in range(30):
        habits.begin()
        habits.visit(0)
        habits.visit(3) if k % 3 == 0 else habits.visit(1, closed=[3])
    assert habits.chances(after=0)[3] > 0.8


def test_visit_by_visit_is_the_same_as_afterwards_and_in_any_unit():
    whole, live = taught(ROUTE, ROUTE, OTHER_ROUTE), taught(scale=32)
    for game in (ROUTE, ROUTE, OTHER_ROUTE):
        live.begin((160, 160))
        for goal in game:
            live.visit(live.places[goal])
            live.visit(goal)
    assert np.array([live.chances(k) for k in range(6)]) == pytest.approx(
        np.array([whole.chances(k) for k in range(6)])
    )


def test_files_forks_and_saves_go_on_exactly(tmp_path):
    world = bt.World()
    habits = world.board["habits"] = taught(ROUTE, OTHER_ROUTE, ROUTE)
    habits.begin((1, 2))
    habits.visit(3)
    copies = [
        models.Habits.load(habits.save(tmp_path / "habits.json")),
        bt.World.load(world.save(tmp_path / "world.json"), None, []).board["habits"],
        world.fork().board["habits"],
    ]
    for each in (*copies, habits):
        assert each.chances()[0] > 0
        each.visit(0)
        each.learn(OTHER_ROUTE)
    assert len({each.save(tmp_path / "later.json").read_text() for each in (*copies, habits)}) == 1


@pytest.mark.parametrize("name", ["habits-1.json", "habits-1.onnx"])
def test_the_samples_open_whole(name):
    habits = models.Habits.load(SAMPLES / name)
    assert (habits.places, habits.near, habits.once, habits.games) == (tuple(PLACES), 5, True, 8)
    assert min(foreseen(habits, ROUTE)) > 0.8


def test_the_onnx_file_gives_the_chances_of_the_habits(tmp_path):
    # This player starts with the nearest goal, and then keeps to its round.
    games = [ROUTE[k % 6 :] + ROUTE[: k % 6] for k in range(12)]
    blank = taught()
    trained = models.train_habits(blank, games, [PLACES[game[0]] for game in games])
    assert (blank.games, trained.choices, trained.hits) == (0, 18, 1)
    assert trained.plain_hits < 0.6
    model, habits = models.Model.load(trained.export(tmp_path / "m.onnx")), models.Habits.load(tmp_path / "m.onnx")
    habits.begin((14, 3))
    last, is_open = np.zeros(6), np.ones(6)
    for goal in OTHER_ROUTE:
        assert model.predict([[14, 3, *last, *is_open]])[0] == pytest.approx(habits.chances(), abs=1e-9)
        habits = models.Habits.load(tmp_path / "m.onnx")
        last, is_open[goal] = np.eye(6)[goal], 0
        habits._visits = tuple(OTHER_ROUTE[: OTHER_ROUTE.index(goal) + 1])


def test_an_onnx_file_goes_on_adapting_without_torch():
    program = f"""
import sys
sys.modules.update(torch=None, onnx=None, scipy=None)
from outwit import models
habits = models.Habits.load({str(SAMPLES / "habits-1.onnx")!r})
for _ in range(8):
    habits.learn({OTHER_ROUTE})
assert habits.chances(after=4, closed=[1]).argmax() == 2
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: models.Habits([(0, 0)]), "2 to 64 goals, not 1"),
        (lambda _: models.Habits([(0, 0), (0, 0)]), "known by its place"),
        (lambda _: models.Habits(PLACES, near=0), "near"),
        (lambda habits: habits.learn([0, 6]), "no goal 6"),
        (lambda habits: habits.learn([0, (1, 1)]), r"no goal \(1, 1\)"),
        (lambda habits: habits.learn([0, 1, 0]), "once=False"),
        (lambda habits: habits.learn([0, 1], start="door"), "The start"),
        (lambda habits: habits.visit(1, closed=[1]), "is closed"),
        (lambda habits: models.train_habits(habits, [[], []]), "nothing to learn"),
        (lambda habits: models.train_habits(habits, [[0, 1]], []), "a start for each"),
        (lambda habits: models.train_habits(habits, [[0, 1, 0]]), "once=False"),
        (lambda habits: models.train_habits(habits, [0, 1]), "a list of goals"),
        (lambda _: models.Habits.load(SAMPLES / "model-1.onnx"), "not of habits"),
        (lambda _: models.Habits.load(SAMPLES / "director-1.json"), "not a habits file"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, message, tmp_path):
    habits = taught(ROUTE)
    before = habits.save(tmp_path / "habits.json").read_text()
    with pytest.raises(OutwitError, match=message):
        call(habits)
    assert habits.save(tmp_path / "habits.json").read_text() == before


@pytest.mark.parametrize(
    "change",
    [{"outwit_habits": 2}, {"choices": [[]]}, {"choices": [[[0, [0]]]] * 7}, {"later_losses": [1]}, {"visits": 3}],
)
def test_a_damaged_or_newer_file_is_refused_by_name(change, tmp_path):
    (file := tmp_path / "mine.json").write_text(
        json.dumps(json.loads((SAMPLES / "habits-1.json").read_text()) | change)
    )
    with pytest.raises(OutwitError, match=r"mine\.json (is damaged|has format version 2)"):
        models.Habits.load(file)


def test_a_belief_chooses_as_the_habits_do_even_round_a_wall():
    import shapely

    level = eqs.Level((-2, -2, 24, 16), [shapely.box(4, -2, 5, 11)])
    for habits in (taught(), taught(ROUTE, OTHER_ROUTE, ROUTE, ROUTE)):
        belief = bt.Belief(bt.World(level), None, speed=2, cell=1, guesses=5000)
        habits.begin((7, 3))
        belief.expect(habits, wander=0)
        belief.saw((7, 3))
        assert belief.goal_chances() == pytest.approx(habits.chances(), abs=0.03)
        belief.saw(PLACES[0])
        assert belief.goal_chances() == pytest.approx(habits.chances(after=0), abs=0.03)
