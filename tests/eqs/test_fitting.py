"""The weights that make a wanted point win."""

import itertools

import numpy as np
import pytest

from outwit import bt, eqs
from outwit.common import OutwitError


def table_query(table, weights):
    """Candidate i lies at (i, 0), and has row i of the table as its scores."""
    table = np.array(table, float)
    tests = [
        eqs.Custom(lambda at, k=k: table[at[:, 0].astype(int), k]).named("abcd"[k]).prefer_high(w, bounds=(0, 1))
        for k, w in enumerate(weights)
    ]
    return eqs.Query(eqs.Points([(i, 0) for i in range(len(table))]), *tests)


def fit_of(table, weights, *wanted, **settings):
    result = table_query(table, weights).run(None)
    return eqs.fit_weights([(result, (each, 0)) for each in wanted], **settings)


def test_two_tests_need_the_ratio_at_which_the_points_tie():
    # 0.2 a + 1 b passes 1 a + 0.8 b at b = 4 a.
    fit = fit_of([[1, 0.8], [0.2, 1]], [1, 1], 1)
    a, b = ({0: 1, 1: 1} | fit.weights).values()
    assert (len(fit.weights), 4 < b / a < 4.2) == (1, True)
    assert str(fit).startswith("Change the weight of ")


def test_a_point_that_wins_already_needs_no_change():
    fit = fit_of([[1, 0.8], [0.2, 1]], [1, 1], 0)
    assert (bool(fit), fit.weights) == (True, {})


def cost_of(factors):
    """At the best scale."""
    scaled = np.geomspace(0.01, 100, 401)[:, None, None] * np.atleast_2d(factors)
    return (np.maximum(scaled, 1 / scaled) - 1).sum(axis=2).min(axis=0)


@pytest.mark.parametrize("seed", range(30))
def test_it_finds_weights_whenever_a_search_does_and_none_cheaper_are_found(seed):
    rng = np.random.default_rng(seed)
    tables, weights, hidden = rng.random((1 + seed % 3, 8, 3)), rng.uniform(0.5, 2, 3).round(1), rng.random(3)
    wanted = (tables @ hidden).argmax(axis=1) if seed % 2 else rng.integers(8, size=len(tables))
    queries = [table_query(table, weights) for table in tables]
    fit = eqs.fit_weights([(query.run(None), (each, 0)) for query, each in zip(queries, wanted, strict=True)])

    factors = np.array([(1, b, c) for b, c in itertools.product(np.geomspace(0.05, 20, 81), repeat=2)])
    winning = factors[((tables @ (factors * weights).T).argmax(axis=1) == wanted[:, None]).all(axis=0)]
    assert fit or not len(winning)
    if fit:
        assert [fit.apply(query).run(None).best[0] for query in queries] == wanted.tolist()
    if len(winning):
        found = np.array([fit.weights.get(k, weights[k]) for k in range(3)]) / weights
        assert cost_of(found) <= 1.1 * cost_of(winning).min() + 0.1


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ([[1, 0.5], [0.4, 0.5]], r"(0, 0) beats (1, 0) on a, and is no worse"),
        ([[1, 0.5], [1, 0.5]], "No test tells (1, 0) from (0, 0)"),
        ([[1, 0], [0.4, 0.4], [0, 0.9]], "(1, 0) is a compromise that some candidate beats at any weights. a costs"),
    ],
)
def test_it_names_the_test_that_makes_a_point_impossible(table, words):
    fit = fit_of(table, [1, 1], 1)
    assert (bool(fit), fit.weights, words in str(fit)) == (False, {}, True)


def test_a_place_nearby_will_do_if_asked():
    table = [[1, 0], [0.9, 0], [0.4, 0.4], [0, 0.9]]
    fit = fit_of(table, [1, 1], 2, within=1)
    assert fit.apply(table_query(table, [1, 1])).run(None).best == (3, 0)


def test_it_names_the_examples_that_contradict_each_other():
    first, second = (table_query(each, [1, 1]).run(None) for each in ([[1, 0], [0, 1]], [[1, 1], [0, 0]]))
    fit = eqs.fit_weights([(first, (0, 0)), (second, (0, 0)), (first, (1, 0))])
    assert str(fit).startswith("Examples 1 and 3 contradict")


NEAR = eqs.Query(eqs.Grid(radius=3, spacing=1), eqs.Distance("self").within(1, 2).prefer_low(), name="near")


@pytest.mark.parametrize(("point", "words"), [((3, 0), "must be 1 to 2"), ((9, 0), "Change the generator")])
def test_it_names_the_filter_or_the_generator(point, words):
    assert words in str(eqs.fit_weights([(NEAR.run(None, {"self": (0, 0)}), point)]))


def test_it_names_a_claim():
    world = bt.World()
    first, second = (world.spawn(lambda: bt.RunQuery(NEAR, into="goal", claim=0.5)) for _ in range(2))
    world.step(0.1)
    assert "claim" in str(eqs.fit_weights([(second.results["goal"], first.board["goal"])]))


def test_the_weights_go_to_the_fallback_that_answered():
    fallback = table_query([[1, 0.8], [0.2, 1]], [1, 1])
    query = eqs.Query(eqs.Points([(0, 0)]), eqs.Distance((5, 0)).within(0, 1), fallback=fallback, name="first")
    fit = eqs.fit_weights([(query.run(None), (1, 0))])
    assert fit.apply(query).run(None).best == (1, 0)
    with pytest.raises(OutwitError, match="are for the query"):
        fit.apply(NEAR)


def test_wrong_examples_are_refused():
    near, other = NEAR.run(None, {"self": (0, 0)}), table_query([[1]], [1]).run(None)
    for examples, words in [
        ([], "list of pairs"),
        ((near, (1, 0)), "list of pairs"),
        ([(near, (1, 0))] * 51, "at most 50"),
        ([(near, (1, 0)), (other, (0, 0))], "one query at a time"),
        ([(near, "here")], "A wanted point"),
    ]:
        with pytest.raises(OutwitError, match=words):
            eqs.fit_weights(examples)
