import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from slow_geometry import pillar_field

from outwit import eqs
from outwit.common import OutwitError

LINE = eqs.Points([(0, 0), (1, 0), (2, 0), (4, 0)])
FROM_ORIGIN = eqs.Distance((0, 0))


def run(*tests, generator=LINE, contexts=None, params=None, rng=None, **options):
    return eqs.Query(generator, *tests, **options).run(None, contexts, params, rng)


@pytest.mark.parametrize(
    ("test", "scores"),
    [
        (FROM_ORIGIN.prefer_high(), [0, 0.25, 0.5, 1]),
        (FROM_ORIGIN.prefer_low(weight=7), [1, 0.75, 0.5, 0]),
        (FROM_ORIGIN.prefer_near(1), [2 / 3, 1, 2 / 3, 0]),
        (FROM_ORIGIN.prefer_high(bounds=(1, 3)), [0, 0, 0.5, 1]),
        (FROM_ORIGIN.prefer_low(bounds=(0, 8)), [1, 0.875, 0.75, 0.5]),
        (FROM_ORIGIN.prefer_near(2, bounds=(0, 10)), [0.75, 0.875, 1, 0.75]),
        (FROM_ORIGIN.within(1, 2).prefer_high(), [0, 1]),
        (FROM_ORIGIN.prefer_high(curve="square"), [0, 1 / 16, 0.25, 1]),
        (FROM_ORIGIN.prefer_high(curve="sqrt"), [0, 0.5, 0.5**0.5, 1]),
        (FROM_ORIGIN.prefer_high(curve="logistic"), [0, 0.070104, 0.5, 1]),
        (FROM_ORIGIN.prefer_high(curve=eqs.Piecewise([(0, 0), (0.5, 1), (1, 0)])), [0, 0.5, 1, 0]),
        (FROM_ORIGIN.prefer_high(curve=lambda x: x >= 0.5), [0, 0, 1, 1]),
        (eqs.Custom(lambda p: [0, 1, 2, math.inf]).prefer_low(), [1, 0.5, 0, 0]),
        (eqs.Custom(lambda p: [3, 3, 3, math.inf]).prefer_high(), [0.5, 0.5, 0.5, 1]),
    ],
)
def test_worked_scores(test, scores):
    assert run(test).scores == pytest.approx(scores, abs=1e-6)


def test_the_total_is_the_weighted_mean_and_the_explanation_adds_up():
    result = run(FROM_ORIGIN.prefer_high(weight=3), eqs.Distance((1, 0)).prefer_low())
    assert result.scores == pytest.approx([2 / 3 / 4, (0.75 + 1) / 4, (1.5 + 2 / 3) / 4, 3 / 4])
    decision = result.explain()
    assert decision.choice.position == result.best == (4, 0)
    assert [term.value for term in decision.options[2].terms] == [2, 1]
    assert [sum(t.contribution for t in o.terms) for o in decision.options] == pytest.approx(result.scores)


def test_rounding_noise_is_a_tie_and_the_first_candidate_wins_it():
    result = run(
        eqs.Distance("self").prefer_high(),
        generator=eqs.Ring(radius=3, count=50),
        contexts={"self": (0.1, 0.7)},
    )
    assert set(result.scores) == {1}
    assert result.best == (3.1, 0.7)


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        (eqs.Distance("pair").within(0, 3), [1, 2]),
        (eqs.Distance("pair").within(0, 0.5, of="any"), [0, 4]),
        (eqs.Distance("nobody").within(0, 1), [0, 1, 2, 4]),
        (eqs.Distance("nobody").within(0, 1, of="any"), []),
        (eqs.Distance("nobody").prefer_low(), [0, 1, 2, 4]),
    ],
)
def test_filters_over_a_group(test, expected):
    assert [x for x, _ in run(test, contexts={"pair": [(0, 0), (4, 0)], "nobody": []}).items] == expected


@pytest.mark.parametrize(("how", "values"), [("min", [0, 1, 2, 0]), ("max", [4, 3, 2, 4]), ("mean", [2, 2, 2, 2])])
def test_values_over_a_group(how, values):
    options = run(eqs.Distance([(0, 0), (4, 0)]).combine(how).prefer_low()).explain().options
    assert [option.terms[0].value for option in options] == values


LEVEL = pillar_field()
TESTS = [
    eqs.LineOfSight("player").require(False),
    eqs.PathLength("self").within(2, 15).prefer_low(weight=0.2),
    eqs.Distance("player").prefer_near(7, weight=0.7, curve="square"),
    eqs.Clearance().within(0.3).prefer_low(weight=1 / 3),
    eqs.Facing("self", toward="player").prefer_high(weight=0.1),
    eqs.Exposure("player").prefer_low(weight=2.5),
]
places = st.tuples(st.floats(1, 39), st.floats(1, 39)).map(lambda point: LEVEL.nearest_open(point, 0.1))


@given(st.permutations(TESTS), places, places, st.sampled_from([eqs.Best(), eqs.RandomBest(), eqs.Top(3)]))
def test_neither_the_order_of_tests_nor_the_pick_changes_a_score(tests, me, player, pick):
    grid, contexts = eqs.Grid(radius=6, spacing=1), {"self": me, "player": player}
    expected, found = (
        eqs.Query(grid, *TESTS).run(LEVEL, contexts),
        eqs.Query(grid, *tests, pick=pick).run(LEVEL, contexts),
    )
    assert (found.items, found.scores.tolist()) == (expected.items, expected.scores.tolist())
    assert ((found.scores >= 0) & (found.scores <= 1)).all()


def test_a_large_query_in_slices_equals_one_direct_call():
    result = eqs.Query(eqs.Grid(radius=19, spacing=0.25), eqs.PathLength("self").prefer_high()).run(
        LEVEL, {"self": (20, 20)}
    )
    lengths = LEVEL.path_lengths((20, 20), result.items)
    assert len(result.items) > 15_000
    assert result.scores == pytest.approx((lengths - lengths.min()) / np.ptp(lengths))


def test_picks():
    test = FROM_ORIGIN.prefer_low()
    assert run(test, pick=eqs.Top(2)).picks == [(0, 0), (1, 0)]
    assert run(FROM_ORIGIN.prefer_near(2), pick=eqs.All()).picks == [(2, 0), (1, 0), (0, 0), (4, 0)]
    rng = np.random.default_rng(0)
    assert {run(test, pick=eqs.RandomBest(0.3), rng=rng).best for _ in range(50)} == {(0, 0), (1, 0)}
    drawn = [run(test, pick=eqs.WeightedRandom(), rng=rng).best[0] for _ in range(3000)]
    assert [drawn.count(x) / 3000 for x in (0, 1, 2, 4)] == pytest.approx([4 / 9, 3 / 9, 2 / 9, 0], abs=0.03)
    assert len({run(pick=eqs.RandomBest(), rng=5).best for _ in range(10)}) == 1


def test_no_tests_give_the_generated_items_and_no_candidates_an_empty_result():
    assert run().items == [(0, 0), (1, 0), (2, 0), (4, 0)]
    for empty in (
        run(FROM_ORIGIN.prefer_low(), generator=eqs.Points([])),
        run(FROM_ORIGIN.within(9, 10).prefer_low()),
    ):
        assert (bool(empty), empty.best, empty.items, len(empty.scores), empty.explain().choice) == (
            False,
            None,
            [],
            0,
            None,
        )


def test_a_fallback_answers_and_says_why():
    result = run(FROM_ORIGIN.within(9), name="cover", fallback=eqs.Query(LINE, FROM_ORIGIN.prefer_high(), name="run"))
    assert (result.name, result.best) == ("run", (4, 0))
    assert "in cover every candidate was removed: 4 by Distance" in str(result.explain())


def test_why_not_names_the_filter_or_the_costliest_test():
    result = run(
        FROM_ORIGIN.within(1).named("reach"),
        FROM_ORIGIN.prefer_high(0.1).named("far"),
        eqs.Distance((2, 0)).prefer_low().named("home"),
    )
    assert result.why_not((0, 0)) == "(0, 0) was removed: reach is 0, and must be 1 to inf."
    assert result.why_not((2, 0)) == "(2, 0) was picked."
    assert "home cost it most: 0.909, with 2 against 0" in result.why_not((4, 0))
    assert result.why_not((4.2, 0.1)).startswith("The nearest candidate, (4, 0),")


def test_why_not_tells_bad_luck_from_a_worse_score():
    runs = (run(FROM_ORIGIN.prefer_low(), pick=eqs.RandomBest(0.3), rng=np.random.default_rng(k)) for k in range(20))
    result = next(each for each in runs if each.best == (0, 0))
    assert result.why_not((1, 0)).endswith("which was drawn among the best. It could have been drawn too.")
    assert "cost it most: 0.500" in result.why_not((2, 0))


def test_any_number_can_be_a_parameter():
    size, near, weight, count, steep = map(eqs.Param, ("size", "near", "weight", "count", "steep"))
    test = FROM_ORIGIN.within(eqs.Param("least", 0), size).prefer_near(
        near, weight, eqs.Logistic(steep), bounds=(0, size)
    )
    query = eqs.Query(eqs.Union(eqs.Grid((0, 0), radius=size, spacing=1)), test, pick=eqs.Top(count))
    for size, near, count in itertools.product((2, 3), (1, 2), (1, 4)):
        result = query.run(None, params={"size": size, "near": near, "weight": 2, "count": count, "steep": 5})
        assert [math.hypot(*pick) for pick in result.picks] == [near] * count
    with pytest.raises(OutwitError, match="count of Top"):
        query.run(None, params={"size": 2, "near": 1, "weight": 2, "count": 0, "steep": 5})


def test_contexts_of_every_kind():
    me = SimpleNamespace(position=(3.9, 0), heading=0.0)
    nearest = eqs.Query(LINE, eqs.Distance("self").prefer_low())
    for context in ("self", me, (3.9, 0), [me], np.array([[3.9, 0]]), nearest, lambda asker: asker.position):
        assert run(eqs.Distance(context).prefer_low(), contexts={"self": me}).best == (4, 0)


def test_builders_leave_the_original_alone():
    FROM_ORIGIN.within(0, 1).prefer_low()
    with pytest.raises(OutwitError, match="neither filters nor scores"):
        run(FROM_ORIGIN)
    with pytest.raises(AttributeError):
        eqs.Query(LINE).name = "other"


def test_control_characters_in_names_do_not_reach_the_terminal():
    assert "\x1b" not in str(run(FROM_ORIGIN.prefer_low().named("\x1b[2J"), name="\x1b[31m").explain())


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (
            lambda: run(eqs.Distance("plyer").prefer_low(), contexts={"player": (0, 0)}),
            'Did you mean "player"',
        ),
        (lambda: run(FROM_ORIGIN.within(0, eqs.Param("range"))), 'no parameter "range"'),
        (
            lambda: run(eqs.Custom(lambda p: np.where(p[:, 0] == 2, np.nan, 0)).named("odds").within(0, 1)),
            r"odds is NaN at \(2, 0\)",
        ),
        (lambda: run(eqs.Custom(lambda p: 1).prefer_low()), "one number for each"),
        (lambda: run(FROM_ORIGIN.prefer_low(curve=lambda x: 2 * x)), "from 0 to 1"),
        (lambda: run(eqs.LineOfSight((0, 0)).require(True)), "no level"),
        (lambda: run(eqs.Facing((0, 0)).prefer_low()), "heading"),
        (lambda: FROM_ORIGIN.prefer_low(weight=0), "above zero"),
        (lambda: FROM_ORIGIN.within(5, 1), "lower bound first"),
        (lambda: eqs.Grid(radius=1e6, spacing=0.001), "over the limit"),
        (lambda: eqs.Grid(radius=1, spacing=0), "above zero"),
        (lambda: eqs.Query(shapely.Point(0, 0)), "starts with a generator"),
        (lambda: run(eqs.Distance("a").prefer_low(), contexts={"a": (math.nan, 0.0)}), "finite"),
    ],
)
def test_mistakes_are_named(act, message):
    with pytest.raises(OutwitError, match=message):
        act()
