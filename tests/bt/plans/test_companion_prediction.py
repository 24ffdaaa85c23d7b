import importlib.util
import random
import threading

import pytest
import shapely
from companion_games import HERE, Yard, party_for
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from outwit.bt.plans import companion
from outwit.common import OutwitError


def trace_of(spots, bounds=(0, 0, 16, 8), smallest=2):
    trace = companion.Trace(["a", "b"], bounds, smallest)
    for spot in spots:
        trace.record({}, "a", spot)
    return trace


def scattered(count, seed, unit=1):
    rng = random.Random(seed)
    return [(rng.triangular(0, 16, 2) * unit, rng.uniform(0, 8) * unit) for _ in range(count)]


def test_each_action_halves_its_region_across_the_longer_side():
    assert sorted(trace_of([(1, 1), (1, 1), (1, 7), (9, 1)]).regions) == [
        (0, 0, 4, 4),
        (0, 4, 4, 8),
        (4, 0, 8, 8),
        (8, 0, 12, 8),
        (12, 0, 16, 8),
    ]


def test_old_actions_are_looked_up_in_todays_regions():
    trace = trace_of([(1, 1)])
    assert trace.pairs() == [("a", (0, 0, 8, 8))]
    trace.record({}, "b", (5, 5))
    assert trace.pairs() == [("b", (4, 0, 8, 8)), ("a", (0, 0, 4, 8))]
    assert trace.pairs(window=1) == [("b", (4, 0, 8, 8))]


@pytest.mark.parametrize("seed", range(3))
def test_regions_tile_the_map_and_stop_at_the_smallest_size(seed):
    trace = trace_of(scattered(200, seed))
    boxes = [shapely.box(*region) for region in trace.regions]
    assert sum(box.area for box in boxes) == shapely.union_all(boxes).area == 16 * 8
    assert min(min(each.x1 - each.x0, each.y1 - each.y0) for each in trace.regions) == 2
    for point in scattered(50, seed + 9):
        assert [trace.region_at(point)] == [region for region in trace.regions if region.contains(point)]
    assert trace.region_at((-5, 99)).contains((0, 8))


@pytest.mark.parametrize("unit", [32, 0.1])
def test_regions_are_the_same_in_any_unit(unit):
    plain = trace_of(scattered(99, 0), smallest=None)
    scaled = trace_of(scattered(99, 0, unit), (0, 0, 16 * unit, 8 * unit), smallest=None)
    assert [pytest.approx([each * unit for each in region]) for region in plain.regions] == scaled.regions


def watch_a_woodcutter(party, actions, seed=0):
    """The action after each one is to build on the right if there was wood, and else to chop on the left."""
    rng, act = random.Random(seed), ("chop", HERE)
    for _ in range(actions):
        party.game.wood = rng.randrange(20)
        party.observe(*act)
        act = ("build", (7, 3)) if party.game.wood >= 10 else ("chop", HERE)
        party.step()


def new_party(game=None, **settings):
    return companion.Party(game or Yard(), settings=companion.Settings(**{"adopt_after": 1, **settings}))


@pytest.mark.parametrize(
    "classifier",
    [None, RandomForestClassifier(5), KNeighborsClassifier(3), make_pipeline(StandardScaler(), LogisticRegression())],
)
def test_any_classifier_predicts_the_next_action_and_its_region(classifier):
    party = new_party(classifier=classifier, enter_after=60)
    watch_a_woodcutter(party, 61)
    for wood, action, spot in ((2, "chop", HERE), (18, "build", (7, 3))):
        party.game.wood = wood
        assert party.predict()[:2] == (action, party.trace.region_at(spot))
    assert not hasattr(classifier, "classes_")


def test_a_player_who_never_acts_twice_in_one_region_is_still_learnt_from():
    party = new_party(smallest_region=0.01, enter_after=40)
    for x, y in scattered(42, 0, unit=0.5):
        party.observe("chop", (x, y))
        party.step()
    assert party.predict()[:2] in party.trace.pairs()


def test_a_classifier_without_a_seed_is_given_the_partys():
    def guesses():
        party = new_party(classifier=DummyClassifier(strategy="uniform"), enter_after=2, retrain_every=1)
        return [watch_a_woodcutter(party, 2, seed) or party.predict() for seed in range(15)]

    assert guesses() == guesses()


def test_training_runs_in_the_background_and_is_adopted_at_a_fixed_step():
    may_finish, threads = threading.Event(), []

    class Slow(ClassifierMixin, BaseEstimator):
        def fit(self, inputs, labels):
            threads.append(threading.current_thread())
            assert may_finish.wait(10)

    for is_slow in (True, False):
        party = new_party(classifier=Slow(), enter_after=10, adopt_after=4)
        watch_a_woodcutter(party, 10)
        for _ in range(3):
            party.step()
            assert may_finish.is_set() != is_slow
            assert not party.is_ready
        may_finish.set()
        party.step()
        assert party.is_ready
    assert threading.current_thread() not in threads


def test_retraining_forgets_what_is_older_than_the_window():
    def after_a_change_of_habit(window):
        party = new_party(classifier=DummyClassifier(), window=window)
        for action in ["chop"] * 30 + ["sing"] * 16:
            party.observe(action, HERE)
            party.step()
        return party.predict().action

    assert (after_a_change_of_habit(99), after_a_change_of_habit(10)) == ("chop", "sing")


def test_loading_refits_to_the_trace_as_it_was_at_the_last_training():
    party = party_for(Yard(), retrain_every=99)
    for _ in range(50):
        party.observe("chop", (7, 3))
    loaded = companion.Party(Yard(), settings=party.settings)
    loaded.set_state(party.get_state())
    assert (len(loaded.trace), loaded.trace.regions) == (58, party.trace.regions)
    assert loaded.predict() == party.predict() == ("build", (0, 0, 4, 4), False)


def test_comparing_finds_the_classifier_and_features_that_matter():
    class Noisy(Yard):
        def features(self):
            return {"wood": self.wood, "noise": self.rng.random()}

    party = new_party(Noisy(), enter_after=999)
    watch_a_woodcutter(party, 300)
    classifiers, sets = {"dummy": DummyClassifier(), "tree": None}, {"noise": ["noise"], "wood": ["wood"]}
    decision = companion.compare(party.trace, classifiers, sets)
    assert decision.choice.label == "tree, wood"
    assert [option.score for option in decision.options] == pytest.approx([0.5, 0.5, 0.5, 1], abs=0.1)
    assert [term.value for term in decision.choice.terms] == pytest.approx([1, 1, 0.5], abs=0.1)


def test_comparing_never_trains_on_the_future():
    trace = companion.Trace(["a", "b", "c"], (0, 0, 1, 1))
    for time, action in enumerate("a" * 20 + "b" * 20 + "c" * 20):
        trace.record({"time": time}, action, (0, 0))
    # Shuffled splits would score nearly 1, since the time gives the action away.
    assert companion.compare(trace, splits=2).choice.score == 0


def test_a_missing_scikit_learn_names_the_extra(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(OutwitError, match=r"\[companion\]"):
        new_party()


def change_features():
    trace = trace_of([HERE])
    trace.record({"new": 1}, "a", HERE)


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: companion.Trace([], (0, 0, 1, 1)), "one or more different names"),
        (lambda: companion.Trace(["a"], (0, 0, 0, 1)), "x0 < x1"),
        (lambda: trace_of([]).record({}, "c", HERE), 'no action "c"'),
        (lambda: trace_of([]).record({"x": float("nan")}, "a", HERE), 'feature "x"'),
        (lambda: trace_of([]).record([1], "a", HERE), "dictionary of names"),
        (lambda: trace_of([(1, None)]), "spot of a"),
        (change_features, "same names every time"),
        (lambda: companion.compare(trace_of([])), "too short"),
        (lambda: new_party(classifier=LinearRegression()), "A classifier must be"),
        (lambda: watch_a_woodcutter(new_party(features=["wod"]), 30), 'Did you mean "wood"'),
        (lambda: watch_a_woodcutter(new_party(classifier=LogisticRegression(C=-1)), 30), "could not learn from 19"),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(OutwitError, match=words):
        mistake()
