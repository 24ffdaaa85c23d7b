"""The ranking itself: worked numbers, the ready-made terms, the pickers, and bad input."""

import math
from collections import Counter

import numpy as np
import playing
import pytest
import shapely

from outwit import bt, eqs
from outwit.bt.plans import ranking
from outwit.bt.plans.ranking import Pool, Ranker
from outwit.common import OutwitError

PLAIN = Ranker(Pool("thing", reward="reward", risk="risk", difficulty="difficulty"))


def asker(level=None, at=(0, 0), seed=0, **board):
    return bt.World(level, seed).add("me", at, board={"speed": 2, **board})


def thing(me, at, reward=1, risk=0, difficulty=0):
    return me.world.add(at=at, tags=["thing"], board={"reward": reward, "risk": risk, "difficulty": difficulty})


def fighter(me, at, tag="rival", health=100, strength=10, speed=2, **board):
    return me.world.add(at=at, tags=[tag], board={"health": health, "strength": strength, "speed": speed, **board})


def column(ranker, me, name):
    options = ranker.rank(me).explain().options
    return [term.value for option in options for term in option.terms if term.name == name]


def test_a_score_is_reward_less_risk_over_distance_plus_difficulty():
    me = asker()
    near, rich = thing(me, (2, 0), reward=2), thing(me, (6, 8), reward=30, risk=6, difficulty=3)
    result = PLAIN.rank(me)
    assert (result.best, result.tag, result.ranked) == (rich, "thing", [rich, near])
    assert (result.score_of(near), result.score_of(rich)) == (2 / 1, (30 - 6) / (10 / 2 + 3))
    shown = {term.name: term.value for term in result.explain().choice.terms}
    assert shown == {"reward": 30, "risk": 6, "distance": 5, "difficulty": 3, "bias": 1}


def test_distance_is_by_path_and_what_has_none_is_ruled_out():
    me = asker(eqs.Level((0, 0, 10, 10), [shapely.box(4, 0, 6, 6)]), at=(1, 2))
    behind, clear, walled_in = thing(me, (9, 2)), thing(me, (1, 10)), thing(me, (5, 2), reward=99)
    result = PLAIN.rank(me)
    assert result.ranked == [clear, behind]
    assert (result.score_of(behind), result.score_of(walled_in)) == (pytest.approx(1 / 6), -math.inf)
    assert "no path" in result.explain().options[2].ruled_out


def test_a_target_against_a_wall_is_still_reached():
    me = bt.World(eqs.Level((0, 0, 10, 10))).add("me", (1, 5), radius=0.5)
    thing(me, (9.9, 5))
    assert column(PLAIN, me, "distance") == pytest.approx([8.9])


def test_a_target_that_is_an_obstacle_is_measured_to_its_standoff():
    me = asker(eqs.Level((0, 0, 10, 10), [shapely.box(6, 4, 8, 6)]), at=(1, 5))
    thing(me, (7, 5))
    assert column(Ranker(Pool("thing", reward=1, standoff=2)), me, "distance") == [(6 - 2) / 2]


def test_a_zero_denominator_is_safe_and_the_richer_target_still_wins():
    me = asker()
    poor, rich, empty, bad = (thing(me, (0, 0), reward=reward) for reward in (1, 5, 0, -1))
    result = PLAIN.rank(me)
    assert result.ranked == [rich, poor, empty, bad]
    assert [result.score_of(each) for each in result.ranked] == pytest.approx([500, 100, 0, -0.01])


def test_among_losing_targets_a_farther_one_looks_worse():
    me = asker()
    far, near = thing(me, (20, 0), reward=1, risk=4), thing(me, (4, 0), reward=1, risk=4)
    result = PLAIN.rank(me)
    assert (result.best, result.score_of(near), result.score_of(far)) == (near, -3 * 2, -3 * 10)


@pytest.mark.parametrize("gain", [-5, -0.01, 0, 0.01, 5])
def test_no_score_ever_rises_with_distance(gain):
    me = asker()
    row = [thing(me, (x, 0), reward=gain) for x in (0, 0.001, 0.5, 2, 3, 500)]
    scores = list(map(PLAIN.rank(me).score_of, row))
    assert scores == sorted(scores, reverse=True)


def test_distance_can_be_replaced_by_a_measure_or_a_term():
    me = asker(eqs.Level((0, 0, 10, 10), [shapely.box(4, 0, 6, 6)]), at=(1, 2))
    thing(me, (9, 2), difficulty=7)
    distances = (None, eqs.Distance("self"), "difficulty", lambda me, things: things.points[:, 0], 3)
    found = [column(Ranker(Pool("thing", reward=1), distance=each), me, "distance") for each in distances]
    assert found == [[pytest.approx(6)], [4], [7], [9], [3]]


def test_reach_tests_and_where_each_rule_targets_out_and_say_so():
    me = asker(eqs.Level((0, 0, 30, 10), [shapely.box(4, 0, 6, 6)]), at=(1, 8))
    for at, reward, risk in [((29, 8), 1, 0), ((7, 1), 1, 0), ((2, 8), 0, 0), ((2, 8), 1, 9), ((3, 8), 1, 0)]:
        last = thing(me, at, reward, risk)
    tests = [eqs.LineOfSight("self").require(True), eqs.Property("risk").within(0, 1)]
    result = Ranker(Pool("thing", reward=1, where="reward"), reach=20, tests=tests).rank(me)
    assert result.ranked == [last]
    causes = ("no path short enough", "LineOfSight", "where=", "Property(risk)")
    assert all(cause in option.ruled_out for cause, option in zip(causes, result.explain().options, strict=False))


def test_with_no_targets_a_ranking_is_falsy():
    result = PLAIN.rank(asker())
    assert (bool(result), result.best, result.ranked, result.explain().reason) == (
        False,
        None,
        [],
        "there were no targets",
    )


def test_an_explanation_is_of_the_moment_of_ranking():
    me = asker()
    things = [thing(me, (2 * x, 0)) for x in range(1, 101)]
    result = PLAIN.rank(me)
    me.position, things[-1].position = (50, 50), (0, 0)
    me.world.despawn(things[-2])
    assert [option.score for option in result.explain().options] == pytest.approx([1 / x for x in range(1, 101)])


@pytest.mark.parametrize("seed", range(12))
def test_skipping_hopeless_paths_gives_the_pick_and_order_of_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    walls = [shapely.box(x, y, x + 1, y + 14) for x, y in rng.uniform(3, 30, (10, 2))]
    me = asker(eqs.Level((0, 0, 40, 40), walls), at=(1, 20))
    losing = seed % 3 == 0
    things = [thing(me, rng.uniform(0, 40, 2), *rng.uniform((0, 10 * losing, 0), (10, 12, 9))) for _ in range(150)]
    scores = {}
    for each in things:
        if path := me.world.level.path(me.position, each.position):
            gain, effort = each.board["reward"] - each.board["risk"], path.length / 2 + each.board["difficulty"]
            scores[each] = gain / effort if gain > 0 else gain * effort
    order = sorted(scores, key=scores.get, reverse=True)
    result = PLAIN.rank(me)
    assert (result.best, result.ranked) == (order[0], order)
    varied = Ranker(*PLAIN.pools, picker=ranking.Varied(good=0.8))
    good = {order[0]} | {each for each in order if scores[each] >= 0.8 * scores[order[0]]}
    assert {varied.rank(me).best for _ in range(15 * len(good))} == good


def test_danger_grows_with_a_targets_health_strength_and_speed():
    me = asker(health=100, strength=10)
    for index, edge in enumerate([{}, {"health": 300}, {"strength": 30}, {"speed": 6}, {"health": 25}]):
        fighter(me, (10 * index, 5), **edge)
    risks = column(Ranker(Pool("rival", reward=1, risk=ranking.Danger(16))), me, "risk")
    assert risks == pytest.approx([16 / 4, 9, 9, 9, 16 / 25])


def test_guards_near_a_target_add_to_its_danger_and_no_one_guards_themselves():
    me = asker(health=100, strength=10)
    for at in ((10, 0), (20, 0), (30, 0)):
        thing(me, at)
    for at in ((21, 0), (30, 1), (30, -1)):
        fighter(me, at)
    danger = ranking.Danger(36, guards="rival", radius=3, guard_share=0.5)
    ranker = Ranker(Pool("thing", reward=1, risk=danger), Pool("rival", reward=1, risk=danger))
    assert column(ranker, me, "risk") == pytest.approx([0, 36 / 9, 36 / 4, 36 / 4, 36 * 0.36, 36 * 0.36])


def test_culling_pays_more_for_each_enemy_past_a_bearable_number():
    me, rewards = asker(), []
    for x in range(4):
        fighter(me, (x, 1))
        rewards.append(column(Ranker(Pool("rival", reward=ranking.Culling(1.5, bearable=2))), me, "reward")[0])
    assert rewards == [0, 0, 1.5, 3]


def test_a_reward_counts_for_less_where_a_rival_is_nearer():
    me = asker()
    thing(me, (4, 0), reward=10), thing(me, (6, 0), reward=10), fighter(me, (10, 0))
    assert column(Ranker(Pool("thing", reward=ranking.Contested("reward", "rival", 0.3))), me, "reward") == [10, 3]


def test_a_power_up_is_worth_more_when_it_is_needed():
    me = asker(health=100, max_health=100)
    for kind in ("health", "resurrection", "speed", "strength", "curse"):
        me.world.add(at=(1, 1), tags=["power-up"], board={"kind": kind})
    ranker = Ranker(Pool("power-up", reward=ranking.PowerUps(foes="rival", near=2, far=8, worth=2).reward))
    assert column(ranker, me, "reward") == [2] * 5
    me.board["health"] = 25
    fighter(me, (5, 0), speed=3)
    assert column(ranker, me, "reward") == [5, 5, 6, 6, 4]


def test_the_greedy_picker_leans_to_rich_weak_rivals():
    me = asker(health=100, treasure=10)
    fighter(me, (2, 0), treasure=10), fighter(me, (0, 2), treasure=30), fighter(me, (-2, 0), treasure=0, health=25)
    prey = fighter(me, (0, -2), treasure=30, health=25)
    ranker = Ranker(Pool("rival", reward=1), picker=ranking.Greedy(rivals="rival", bias=2))
    assert column(ranker, me, "bias") == pytest.approx([1.5, 1.75, 1, 1 + 2 * 0.75 * 0.8])
    assert (ranker.rank(me).best, ranker.rank(me).top_score) == (prey, pytest.approx(2.2))


def test_the_varied_picker_draws_among_good_targets_by_score():
    me = asker()
    best, good, _ = (thing(me, (2, 0), reward=reward) for reward in (9, 6, 4))
    ranker = Ranker(*PLAIN.pools, picker=ranking.Varied(good=0.5))
    picks = Counter(ranker.rank(me).best for _ in range(1000))
    assert picks.keys() == {best, good}
    assert picks[best] / 1000 == pytest.approx(9 / 15, abs=0.05)


def test_the_varied_picker_avoids_a_fight_under_way_unless_it_is_its_own():
    me = asker(health=100, strength=10)
    leader, hunter, _ = (fighter(me, at) for at in ((2, 0), (0, 2), (-2, 0)))
    ranker = Ranker(Pool("rival", reward=1), picker=ranking.Varied(rivals="rival", bias=0, joining=0.2))
    hunter.board["target"] = leader
    assert column(ranker, me, "bias") == [0.2, 0.2, 1]
    hunter.board["target"] = me
    assert column(ranker, me, "bias") == [1, 1, 1]


def test_a_roll_passes_as_often_as_the_stat_at_even_odds_and_follows_the_odds():
    chance = ranking.Personality(courage=0.75, greed=1).chance
    assert [chance("courage", odds) for odds in (0, 0.25, 0.5, 1)] == [0, 0.5, 0.75, 1]
    assert chance("greed", 0) == 1


def test_only_the_faster_can_catch():
    me = asker()
    agent = me.world.spawn(playing.idle, speed=3)
    assert [ranking.can_catch(*pair) for pair in ((agent, me), (me, agent), (me, me))] == [True, False, False]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Ranker(), "takes pools"),
        (lambda: Ranker(Pool("a", reward=1), Pool("a", reward=2)), 'two pools of "a"'),
        (lambda: Pool("a", reward=[1]), 'reward of the pool "a" must be a number, a board key or a function'),
        (lambda: Pool("a", reward=1, risk=math.nan), 'risk of the pool "a"'),
        (lambda: Ranker(*PLAIN.pools, picker=eqs.Best()), "Greedy"),
        (lambda: Ranker(*PLAIN.pools, tests=[eqs.Distance("self").prefer_low()]), "only filter"),
        (lambda: Ranker(*PLAIN.pools, least_effort=0), "above zero"),
        (lambda: ranking.Varied(good=2), "from 0 to 1"),
        (lambda: ranking.Danger(1, guards="orc"), "radius"),
        (lambda: ranking.Personality(courage=7), "courage"),
        (lambda: ranking.Personality().chance("corage"), 'Did you mean "courage"'),
        (lambda: ranking.Plans(PLAIN, {}), '"thing" has no plan'),
        (lambda: ranking.Plans(PLAIN, {"thng": playing.idle()}), 'Did you mean "thing"'),
        (lambda: ranking.attack(print, reach=1, standoff=2), "within its reach"),
        (lambda: ranking.attack("hit", reach=1), "must be a function"),
        (lambda: ranking.PowerUps(foes="orc", near=5, far=2), "beyond its near"),
        (lambda: ranking.ChooseVictim("orc", nearness=0), "nothing to go by"),
        (lambda: ranking.KeepUp(7), "list of tags"),
        (lambda: PLAIN.rank((0, 0)), "agent or entity"),
    ],
)
def test_bad_settings_are_named(build, message):
    with pytest.raises(OutwitError, match=message):
        build()


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"reward": "rewrd"}, 'Did you mean "reward"'),
        ({"reward": "label"}, '"label" is not a number'),
        ({"reward": lambda me, things: [1, 2, 3]}, "one for each of its 2 targets"),
        ({"reward": lambda me, things: None}, "reward of the thing entity#1 is nan"),
        ({"reward": 1, "risk": lambda me, things: [0, math.inf]}, "risk of the thing entity#2 is inf"),
        ({"reward": 1, "difficulty": -1}, "at least 0"),
    ],
)
def test_a_bad_term_is_named_with_its_target(terms, message):
    me = asker()
    for x in (1, 2):
        thing(me, (x, 0)).board["label"] = "gold"
    with pytest.raises(OutwitError, match=message):
        Ranker(Pool("thing", **terms)).rank(me)


def test_an_asker_deep_in_forbidden_ground_picks_the_first_of_the_whole_order():
    level, rng = (
        eqs.Level((0, 0, 60, 60)).with_area("fire", shapely.box(10, 10, 40, 40), math.inf),
        np.random.default_rng(0),
    )
    for _ in range(30):
        world = bt.World(level)
        me = world.add("me", rng.uniform(12, 38, 2), radius=0.4)
        for _ in range(80):
            world.add(at=level.nearest_open(rng.uniform(0, 60, 2), 0.5), tags="gem", board={"worth": rng.uniform(1, 2)})
        ranker = Ranker(Pool("gem", reward="worth"))
        assert ranker.rank(me).best is ranker.rank(me).ranked[0]
