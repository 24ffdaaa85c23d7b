"""Ranking by what is to be expected: chances, races, ambushes and what lies beyond a target."""

import itertools
import math
import re

import numpy as np
import pytest
import shapely

from outwit import bt, eqs
from outwit.bt.plans.ranking import Ambush, Onward, Pool, Race, Ranker
from outwit.common import OutwitError

FIELD = eqs.Level((-50, -50, 50, 50))


def asker(level=None, **board):
    return bt.World(level).add("me", (0, 0), board={"speed": 2, "health": 100, "strength": 10, **board})


def coin(me, at, value=1):
    return me.world.add(at=at, tags=["coin"], board={"value": value})


def rival(me, at, **board):
    return me.world.add(at=at, tags=["rival"], board={"speed": 2, "health": 100, "strength": 10, **board})


def column(ranker, me, name):
    return [term.value for option in ranker.rank(me).explain().options for term in option.terms if term.name == name]


def logistic(x):
    return 1 / (1 + math.exp(-x))


def test_a_chance_shrinks_the_reward_but_not_the_risk():
    me = asker()
    coin(me, (8, 0), 20)
    assert Ranker(Pool("coin", reward="value", chance=0.25, risk=1)).rank(me).top_score == (0.25 * 20 - 1) / 4


def test_travel_times_go_by_each_one_s_own_speed_and_costs_over_areas_and_links():
    river = FIELD.with_area("river", shapely.box(4, -50, 6, 50), cost=5).with_link("cave", (0, 0), (-40, 0), cost=2)
    me, seen = asker(river), {}
    coin(me, (10, 0)), coin(me, (-44, 0))
    otter, statue = rival(me, (2, 0), speed=4), rival(me, (9, 0), speed=0)
    me.world.set_walker(otter, costs={"river": 1, "cave": math.inf})

    def note(me, coins):
        seen.update(me=coins.seconds(), otter=coins.seconds(otter), statue=coins.seconds(statue))
        return 1

    Ranker(Pool("coin", reward=note)).rank(me)
    assert seen["me"] == pytest.approx([(8 + 2 * 5) / 2, (2 + 4) / 2], rel=1e-3)
    assert seen["otter"] == pytest.approx([8 / 4, 46 / 4])
    assert seen["statue"].tolist() == [math.inf] * 2


def test_a_race_is_won_by_time_and_a_rival_who_is_on_its_way_counts_in_full():
    me = asker()
    first, _ = coin(me, (8, 0)), coin(me, (-8, 0))
    other = rival(me, (20, 0), speed=4)
    ranker = Ranker(Pool("coin", reward=1, chance=Race("rival", interest=0.4, slack=2)))
    losing = [logistic((4 - 3) / 2), logistic((4 - 7) / 2)]
    assert column(ranker, me, "chance") == pytest.approx([1 - 0.4 * losing[0], 1 - 0.4 * losing[1]])
    other.board["target"] = first
    assert column(ranker, me, "chance") == pytest.approx([1 - losing[0], 1 - 0.4 * losing[1]])


def test_a_nearer_rival_behind_a_wall_does_not_put_the_asker_off():
    for walls, is_worth_it in (([], False), ([shapely.box(11, -50, 12, 50)], True)):
        me = asker(eqs.Level(FIELD.bounds, walls))
        prize, _ = coin(me, (10, 0), 5), coin(me, (-10, 0))
        rival(me, (13, 0), target=prize)
        assert (Ranker(Pool("coin", reward="value", chance=Race("rival"))).rank(me).best is prize) == is_worth_it


def test_a_race_to_an_obstacle_ends_at_its_standoff_for_everyone():
    me = asker(FIELD.with_obstacle("crate", shapely.box(9, -1, 11, 1)))
    coin(me, (10, 0)), rival(me, (20, 0))
    ranker = Ranker(Pool("coin", reward=1, chance=Race("rival", interest=1), standoff=2))
    assert column(ranker, me, "chance") == pytest.approx([0.5])


def test_an_ambush_needs_the_foe_to_arrive_before_the_asker_has_left():
    me = asker(gold=40)
    coin(me, (8, 0))
    hunter = rival(me, (-4, 0), health=300)

    def risk(stay):
        ambush = Ambush(lambda me, _: me.board["gold"], "rival", stay=stay, interest=0.1, slack=1)
        return column(Ranker(Pool("coin", reward=1, risk=ambush)), me, "risk")[0]

    assert risk(0) == pytest.approx(40 * 0.1 * 0.75**2 * logistic(4 - 6))
    hunter.board["target"] = me
    assert [risk(0), risk(5)] == pytest.approx([40 * 0.75**2 * logistic(4 - 6), 40 * 0.75**2 * logistic(9 - 6)])


def test_a_target_that_fights_is_a_risk_once_and_no_rival_for_itself():
    me = asker()
    rival(me, (8, 0))
    ranker = Ranker(Pool("rival", reward=99, chance=Race("rival"), risk=Ambush(40, "rival")))
    assert (column(ranker, me, "risk"), ranker.rank(me).top_score) == ([40 * 0.5**2], (99 - 10) / 4)


def test_a_cluster_beats_a_nearer_lone_prize_and_the_explanation_names_the_stops():
    me = asker()
    lone, cluster = coin(me, (-8, 0), 6), [coin(me, (x, 0), 4) for x in (10, 12, 14)]
    assert Ranker(Pool("coin", reward="value")).rank(me).best is lone
    result = Ranker(Pool("coin", reward="value"), onward=Onward(stops=2, trust=0.5)).rank(me)
    assert (result.best, result.top_score) == (cluster[0], (4 + 2 + 1) / (5 + 0.5 + 0.25))
    assert f"then coin#{cluster[1].id}, coin#{cluster[2].id}" in [term.note for term in result.explain().choice.terms]


def test_what_lies_near_but_across_a_wall_does_not_count_as_near():
    me = asker(eqs.Level(FIELD.bounds, [shapely.box(9, -30, 10, 30)]))
    coin(me, (8, 0)), coin(me, (11, 0))
    ranker = Ranker(Pool("coin", reward=1), onward=Onward(trust=1))
    assert column(ranker, me, "onward time")[0] > 25


def test_what_lies_beyond_makes_up_for_no_loss_and_a_loss_is_no_stop():
    me = asker()
    trap, prize = coin(me, (2, 0), -1), coin(me, (4, 0), 50)
    result = Ranker(Pool("coin", reward="value"), onward=Onward()).rank(me)
    assert (result.score_of(trap), result.score_of(prize)) == (-1, 25)


@pytest.mark.parametrize("seed", range(5))
def test_one_stop_onward_is_the_best_of_all_pairs(seed):
    rng, me = np.random.default_rng(seed), asker()
    coins = [coin(me, rng.uniform(-20, 20, 2), rng.uniform(1, 9)) for _ in range(7)]
    result = Ranker(Pool("coin", reward="value", difficulty=1), onward=Onward(stops=1, trust=0.6)).rank(me)

    def rate(a, b):
        seconds = me.distance_to(a) / 2 + 1 + 0.6 * (a.distance_to(b) / 2 + 1)
        return (a.board["value"] + 0.6 * b.board["value"]) / seconds

    assert result.top_score == pytest.approx(max(itertools.starmap(rate, itertools.permutations(coins, 2))))


@pytest.mark.parametrize("count", [0, 1, 2, 100])
def test_each_formula_leads_from_its_terms_to_its_score(count):
    rng, me = np.random.default_rng(count), asker(FIELD)
    for _ in range(count):
        coin(me, rng.uniform(-20, 20, 2), rng.uniform(1, 9))
    rival(me, (9, 9))
    pool = Pool("coin", reward="value", chance=Race("rival"), risk=Ambush(20, "rival", interest=0.9))
    options = Ranker(pool, onward=Onward(stops=3)).rank(me).explain().options
    assert len(options) == count
    for option in options:
        values = {term.name: repr(term.value) for term in option.terms}
        assert eval(re.sub(r"\{(.*?)\}", lambda name, v=values: v[name[1]], option.formula)) == pytest.approx(
            option.score
        )


def test_it_all_works_on_floors():
    me = bt.World(eqs.Level.stack({0: FIELD, 5: FIELD}).with_link("up", (2, 0, 0), (2, 0, 5), cost=6)).add(
        "me", (0, 0, 0), board={"speed": 2}
    )
    coin(me, (4, 0, 5)), coin(me, (6, 0, 5)), rival(me, (14, 0, 5))
    ranker = Ranker(Pool("coin", reward=1, chance=Race("rival", interest=1)), onward=Onward(trust=1))
    assert (column(ranker, me, "chance")[0], column(ranker, me, "onward time")[0]) == pytest.approx((0.5, 1))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Ranker(Pool("coin", reward=1, chance=1.5)), "chance of the coin .* is 1.5.* from 0 to 1"),
        (lambda: Ranker(Pool("coin", reward=1, chance=None)), "The chance of the pool"),
        (lambda: Ranker(Pool("coin", reward=lambda me, coins: coins.seconds("rival"))), "takes an entity"),
        (lambda: Ranker(Pool("coin", reward=1), onward=2), "onward= takes"),
        (lambda: Onward(stops=0), "The stops of Onward"),
        (lambda: Race("rival", slack=0), "The slack of Race"),
        (lambda: Ambush(1, 7), "The foes of Ambush"),
    ],
)
def test_bad_input_is_named(build, message):
    me = asker()
    coin(me, (1, 0))
    with pytest.raises(OutwitError, match=message):
        build().rank(me)
