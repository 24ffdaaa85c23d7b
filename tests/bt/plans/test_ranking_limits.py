"""Ordinary situations that the pirates never meet."""

import math

import pytest

from outwit import bt
from outwit.bt.plans import ranking

COINS = ranking.Ranker(ranking.Pool("coin", reward=1))


def run(world, seconds):
    for _ in range(round(seconds * 10)):
        world.step(0.1)


def test_no_news_is_lost_in_a_flood_or_while_the_agent_sleeps():
    world = bt.World()
    agent = world.spawn(lambda: ranking.KeepUp("coin"), senses=bt.Senses(scans=False, reaction=(0.2, 0.4), memory=1))
    run(world, 0.1)
    agent.enabled = False
    for x in range(300):
        ranking.announce(world.add(at=(x, 0), tags=["coin"]), [agent])
    run(world, 5)
    agent.enabled = True
    run(world, 0.1)
    assert len(agent.board["known"]) == 300


def test_a_ranged_attacker_walks_all_the_way_into_reach():
    world, blows = bt.World(), []
    world.add(at=(25, 0), tags=["coin"])
    attack = lambda: ranking.attack(lambda agent, target: blows.append(world.time), reach=10)  # noqa: E731
    world.spawn(lambda: ranking.Plans(COINS, {"coin": attack()}), speed=2)
    run(world, 8)
    assert blows[0] == pytest.approx(7.5, abs=0.21)


@pytest.mark.parametrize(
    "change", [lambda coin: coin.world.despawn(coin), lambda coin: setattr(coin, "tags", ["junk"])]
)
def test_a_plan_of_your_own_is_dropped_when_its_target_goes_or_changes(change):
    world = bt.World()
    coin = world.add(at=(1, 0), tags=["coin"])
    agent = world.spawn(lambda: ranking.Plans(COINS, {"coin": bt.Wait(15)}))
    run(world, 0.2)
    assert agent.board["target"] is coin
    change(coin)
    run(world, 0.1)
    assert agent.board["target"] is None


def test_a_turret_is_dangerous_and_the_worlds_keys_are_no_ones_stats():
    world = bt.World()
    world.board["speed"] = 100
    me = world.add(board={"health": 10, "strength": 1, "speed": 2})
    turret = world.add(at=(5, 0), tags=["turret"], board={"health": 20, "strength": 1})
    ranker = ranking.Ranker(ranking.Pool("turret", reward=9, risk=ranking.Danger(stake=8)))
    assert ranker.rank(me).explain().choice.terms[1].value == 8 * 0.5**2
    assert ranking.can_catch(me, turret)


def test_a_target_that_is_left_out_may_have_any_terms():
    world = bt.World()
    world.add(at=(1, 0), tags=["door"], board={"work": math.inf, "open": False})
    easy = world.add(at=(2, 0), tags=["door"], board={"work": 1, "open": True})
    assert (
        ranking.Ranker(ranking.Pool("door", reward=1, difficulty="work", where="open")).rank(world.add()).best is easy
    )
