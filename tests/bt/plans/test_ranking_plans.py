"""The nodes, in a game much smaller than the pirates'. Their scenarios are in tests/scenes/test_pirates_minds.py."""

import functools
import itertools
import math

import playing
import pytest
import shapely

from outwit import bt, eqs
from outwit.bt.plans import ranking
from outwit.common import OutwitError

COINS = ranking.Ranker(ranking.Pool("coin", reward="value"))


def take(agent, coin):
    agent.board["taken"] = [*agent.board["taken"], coin.id]
    agent.world.despawn(coin)


def gatherer(unit=1.0, ranker=COINS, by_sight=False, take=take, **options):
    looting = ranking.Looting(ranker=COINS, reach=0.5 * unit, take=take)
    plans = ranking.Plans(ranker, {"coin": ranking.collect(looting)}, **options)
    return bt.Sequence("gatherer", False, [ranking.KeepUp("coin", by_sight), plans])


def spawn(world, unit=1.0, senses=None, **options):
    senses = senses or bt.Senses(scans=False, reaction=0.3)
    tree = functools.partial(gatherer, unit, **options)
    return world.spawn(tree, (unit, unit), speed=2 * unit, radius=unit / 4, senses=senses, board={"taken": []})


def coin(world, at, value=1):
    added = world.add(at=at, tags=["coin"], board={"value": value})
    ranking.announce(added, world.agents)
    return added


def test_a_level_in_pixels_plays_like_the_same_level_in_metres():
    def play(unit):
        world = bt.World(eqs.Level((0, 0, 12 * unit, 12 * unit), [shapely.box(4 * unit, 0, 5 * unit, 8 * unit)]))
        for x, y, value in [(6, 1, 3), (1, 9, 2), (10, 10, 9), (3, 3, 1), (11.9, 2, 4)]:
            coin(world, (x * unit, y * unit), value)
        agent = spawn(world, unit)
        playing.run(world, 25)
        return agent.board["taken"], [each / unit for each in agent.position]

    taken, end = play(1.0)
    assert sorted(taken) == [0, 1, 2, 3, 4]
    assert play(32.0) == (taken, pytest.approx(end))


def test_plans_fail_while_no_target_is_worth_having():
    world = bt.World()
    coin(world, (3, 1), value=-1)
    agent = spawn(world)
    playing.run(world, 2)
    assert (agent.root.status, agent.position) == (playing.FAILURE, (1, 1))
    coin(world, (3, 1))
    playing.run(world, 0.6)
    assert agent.board["plan"] == "coin"


def test_a_plan_is_dropped_when_its_target_turns_into_a_loss():
    world = bt.World()
    far, agent = coin(world, (50, 1)), spawn(world, review=1)
    playing.run(world, 0.5)
    far.board["value"] = -1
    playing.run(world, 0.7)
    assert (agent.board["target"], agent.order) == (None, None)


def test_a_target_that_cannot_be_had_is_left_alone_for_a_while():
    world, tries = bt.World(), []
    coin(world, (1, 1))
    spawn(world, take=lambda agent, coin: tries.append(round(world.time, 1)), retry_after=3, review=1)
    playing.run(world, 5)
    assert len(tries) == 2
    assert 3 <= tries[1] - tries[0] <= 4


def test_a_plan_that_takes_too_long_is_given_up():
    world = bt.World()
    far, near, agent = coin(world, (90, 1), 900), coin(world, (1, 9)), spawn(world, give_up=2)
    playing.run(world, 1.9)
    assert agent.board["target"] is far
    playing.run(world, 0.3)
    assert agent.board["target"] is near


def test_ever_better_targets_change_the_plan_at_most_twice_a_second():
    world, changes = bt.World(), []
    agent = spawn(world)
    agent.board.observe("planned_at", lambda key, old, new: changes.append(new))
    for step in range(40):
        coin(world, (40 * (-1) ** step, 0), value=2.0**step)
        world.step(0.1)
    assert len(changes) == 8
    assert min(b - a for a, b in itertools.pairwise(changes)) == pytest.approx(0.5)


@pytest.mark.parametrize("seed", range(6))
def test_a_drawn_plan_is_not_given_up_for_the_best_that_it_passed_over(seed):
    world = bt.World(seed=seed)
    coin(world, (500, 1), 10), coin(world, (-500, 1), 6)
    agent = spawn(world, ranker=ranking.Ranker(*COINS.pools, picker=ranking.Varied()), margin=0.1, review=0.5)
    playing.run(world, 8)
    assert agent.board["planned_at"] == pytest.approx(0.1)


def test_an_interruption_that_ends_at_once_leaves_the_plans_working():
    def tree():
        plans = ranking.Plans(COINS, {"coin": ranking.collect(ranking.Looting(ranker=COINS, reach=0.5, take=take))})
        return bt.Selector("aims", False, [ranking.FightOrFlee(playing.Count(), playing.Count()), plans])

    world = bt.World()
    prize, sniper = coin(world, (4, 0)), world.add(at=(0, 50))
    agent = world.spawn(tree, board={"taken": [], "health": 1, "max_health": 1, "strength": 1})
    playing.run(world, 1)
    world.damage(agent, 0.1, sniper)
    playing.run(world, 5)
    assert (agent.board["count"], agent.board["taken"]) == (1, [prize.id])


def test_by_sight_an_agent_goes_only_for_what_it_has_seen():
    world = bt.World()
    world.add(at=(30, 1), tags=["coin"], board={"value": 99})
    seen = world.add(at=(4, 1), tags=["coin"], board={"value": 1})
    agent = spawn(world, by_sight=True, senses=bt.Senses(sight=5, reaction=0.4))
    playing.run(world, 0.4)
    assert agent.position == (1, 1)
    playing.run(world, 4)
    assert (agent.board["taken"], agent.board["target"]) == ([seen.id], None)


def test_asking_about_a_tag_that_the_agent_does_not_keep_up_with_is_an_error():
    world = bt.World()
    agent = spawn(world)
    world.step(0.1)
    with pytest.raises(OutwitError, match=r'no news of "orc".*KeepUp'):
        ranking.Ranker(ranking.Pool("orc", reward=1)).rank(agent)


@pytest.mark.parametrize("seed", range(5))
def test_news_that_arrives_out_of_order_leaves_no_phantom(seed):
    world = bt.World(seed=seed)
    agent = spawn(world, senses=bt.Senses(scans=False, reaction=(0.1, 2)))
    world.step(0.1)
    for _ in range(10):
        world.despawn(gone := coin(world, (50, 50)))
        ranking.announce(gone, [agent])
    playing.run(world, 2.1)
    assert not COINS.rank(agent)


@pytest.mark.parametrize(
    ("node", "places", "aim"),
    [
        (lambda: ranking.LinedUp("orc", 10, 2), [(0, 4), (3, 0), (9, 0.9)], (3, 0)),
        (lambda: ranking.LinedUp("orc", 10, 2), [(3, 0), (-3, 0), (11, 0), (4, 3)], None),
        (lambda: ranking.LinedUp("orc", 10, 2), [(0, -3), (0, -8)], None),
        (lambda: ranking.InZone("orc", 3), [(2, 0), (-2, 0)], (2, 0)),
        (lambda: ranking.InZone("orc", 3, math.pi), [(2, 0), (-2, 0.1), (3.1, 0)], None),
        (lambda: ranking.InZone("orc", 3, math.pi / 2, least=3), [(2, 1.5), (2, 0), (2, -1.5)], (2, 0)),
    ],
)
def test_a_move_is_aimed_where_it_hits_enough_that_no_wall_hides(node, places, aim):
    world = bt.World(eqs.Level((-20, -20, 20, 20), [shapely.box(-1, -6, 1, -5)]))
    for at in places:
        world.add(at=at, tags=["orc"])
    agent = world.spawn(node)
    world.step(0.1)
    assert (agent.root.status is playing.SUCCESS, agent.board.get("aim")) == (aim is not None, aim)


def test_a_victim_is_chosen_by_the_weighted_blend():
    world = bt.World()
    for x, kills, gold in [(2, 0, 0), (6, 4, 10), (10, 1, 40)]:
        world.add(at=(x, 0), tags=["hero"], board={"kills": kills, "gold": gold})
    agent = world.spawn(lambda: ranking.ChooseVictim("hero", nearness=1, kills=2, gold=1))
    world.step(0.1)
    scores = [option.score for option in agent.decisions["victim"].explain().options]
    assert scores == pytest.approx([1 / 4, (0.5 + 2 + 0.25) / 4, (0.5 + 1) / 4])
    assert agent.board["target"].position == (6, 0)
