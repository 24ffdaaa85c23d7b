import math

import numpy as np
import pytest
from playing import FAILURE, RUNNING, SUCCESS, flag, idle, run
from slow_geometry import pillar_field

from outwit import bt, eqs

SPOTS = eqs.Query(eqs.Points([(1, 0), (2, 0), (9, 0)]), eqs.Distance("self").prefer_low())


def hide(radius=10):
    return eqs.Query(
        eqs.Grid(radius=radius, spacing=1),
        eqs.LineOfSight("player").require(False),
        eqs.PathLength("self").prefer_low(),
    )


def asker(query, **options):
    return lambda: bt.Sequence("s", True, [bt.RunQuery(query, into="goal", **options), idle()])


@pytest.mark.parametrize(("budget", "radius"), [(500, 10), (1500, 10), (20_000, 60)])
def test_a_budgeted_query_waits_and_answers_as_at_the_moment_of_asking(budget, radius):
    level, query = pillar_field(), hide(radius)
    world = bt.World(level, query_budget=budget)
    player, agent = world.add("player", (12, 12)), world.spawn(asker(query), (20, 20), radius=0.4)
    expected = query.run(level, {"self": agent, "player": player}, radius=0.4)
    world.step(0.1)
    assert agent.root.children[0].status is RUNNING
    player.position, agent.position = (30, 30), (5, 5)
    run(world, 3)
    result = agent.results["goal"]
    assert (agent.board["goal"], result.items, result.scores.tolist()) == (
        expected.best,
        expected.items,
        expected.scores.tolist(),
    )


def test_the_budget_bounds_the_work_and_shares_it_evenly():
    measured = []

    def count(points):
        measured.append(len(points))
        return points[:, 0]

    query = eqs.Query(eqs.Grid(radius=2, spacing=1), eqs.Custom(count).prefer_high())  # 25 + 25 * 20 of work

    def ask():
        return bt.Sequence(
            "s", True, [bt.RunQuery(query, "goal"), bt.Do(lambda n: n.board.update(done=n.board["done"] + 1))]
        )

    world = bt.World(query_budget=1050)
    world.spawn(lambda: bt.Parallel("many", "any", [bt.Repeat(None, ask()) for _ in range(8)]), board={"done": 0})
    for _ in range(9):
        world.spawn(ask, board={"done": 0})
    run(world, 10)
    eight_at_a_time, *others = (agent.board["done"] for agent in world.agents)
    assert len(measured) == pytest.approx(200, abs=2)
    assert max(others) - min(others) <= 2
    assert eight_at_a_time < 1.5 * max(others)


def test_a_huge_query_does_not_hold_up_a_small_one():
    world = bt.World(pillar_field(), query_budget=30_000)
    world.add("player", (12, 12))
    slow, quick = world.spawn(asker(hide(200)), (20, 20)), world.spawn(asker(SPOTS), (20, 20))
    run(world, 0.9)
    assert ("goal" in slow.board, "goal" in quick.board) == (False, True)


def test_an_aborted_branch_cancels_its_query():
    calls = []
    query = eqs.Query(eqs.Grid(radius=5, spacing=1), eqs.Custom(lambda p: calls.append(1) or p[:, 0]).prefer_low())
    world = bt.World(query_budget=10)
    agent = world.spawn(lambda: bt.Selector("s", False, [flag("away"), asker(query)()]))
    world.step(0.1)
    agent.board["away"] = True
    run(world, 5)
    assert (calls, agent.results) == ([], {})


def test_claims_give_a_squad_different_spots_and_end_on_abort_or_despawn():
    def tree():
        return bt.Selector("s", False, [flag("away"), asker(SPOTS, claim=0.5)()])

    world = bt.World()
    first, second, rival = (world.spawn(tree, team=team) for team in ("red", "red", "blue"))
    world.step(0.1)
    assert [agent.board["goal"] for agent in world.agents] == [(1, 0), (2, 0), (1, 0)]
    assert "claim" in second.results["goal"].why_not((1, 0))
    first.board["away"] = True
    world.despawn(second)
    newcomers = [world.spawn(tree, team="red") for _ in range(4)]
    world.step(0.1)
    assert [agent.board.get("goal") for agent in newcomers] == [(1, 0), (2, 0), (9, 0), None]
    assert rival.board["goal"] == (1, 0)


def test_a_margin_stops_dithering_but_not_a_point_that_fails_a_filter():
    query = eqs.Query(eqs.Points([(-1, 0), (1, 0)]), eqs.Distance("bait").within(0.2, 9).prefer_low(bounds=(0, 10)))
    world, picks = bt.World(), []
    agent = world.spawn(lambda: bt.RunQuery(query, "goal", margin=0.1))
    for x in (-0.1, 0.1, -0.1, 0.4, 0.6, 0.9):
        world.board["bait"] = (x, 0)
        world.step(0.1)
        picks.append(agent.board["goal"][0])
    assert picks == [-1, -1, -1, -1, 1, -1]


def test_a_margin_holds_a_point_while_the_grid_moves_with_the_agent():
    query = eqs.Query(eqs.Grid(radius=5, spacing=1), eqs.Distance((3.2, 0)).prefer_low())
    world = bt.World()
    agent = world.spawn(lambda: bt.RunQuery(query, "goal", margin=0.1))
    for x, goal in ((0, (3, 0)), (0.15, (3, 0)), (-20, (-15, 0))):
        agent.position = (x, 0)
        world.step(0.1)
        assert agent.board["goal"] == goal


def test_with_no_cover_the_fallback_runs_and_the_query_is_not_retried_every_tick():
    calls = []
    hopeless = eqs.Query(eqs.Points([(0, 0)]), eqs.Custom(lambda p: calls.append(1) or [0]).require(1))
    world = bt.World()
    agent = world.spawn(lambda: bt.Selector("s", False, [bt.RunQuery(hopeless, "goal"), idle()]))
    run(world, 2, 1 / 60)
    assert (len(calls), agent.root.children[0].status, agent.root.status) == (4, FAILURE, RUNNING)


def test_entities_by_tag_with_properties_parameters_and_a_last_known_position():
    query = eqs.Query(
        eqs.Entities("orc"),
        eqs.Property("health").within(1, eqs.Param("weak")),
        eqs.Distance(bt.LastKnown("chief")).prefer_high(),
        pick=eqs.All(),
    )
    world = bt.World()
    orcs = [world.add(at=(x, 0), tags=["orc"], board={"health": hp}) for x, hp in ((1, 10), (2, 90), (3, 20), (4, 5))]
    agent = world.spawn(lambda: bt.RunQuery(query, "victims"), tags=["orc"], board={"health": 1, "weak": 50})
    world.damage(agent, 1, source=world.add("chief", (10, 0)))
    world.despawn(orcs[3])
    world.step(0.1)
    assert (agent.board["victims"], agent.root.status) == ([orcs[0], orcs[2]], SUCCESS)


@pytest.mark.parametrize("budget", [math.inf, 1])
def test_an_error_in_a_query_is_reported_at_its_node(budget):
    query = eqs.Query(eqs.Points([(0, 0)]), eqs.Custom(lambda p: [np.nan]).named("luck").prefer_high(), name="broken")
    world = bt.World(query_budget=budget)
    world.spawn(asker(query))
    with pytest.raises(bt.NodeError, match=r"s / Run broken.*luck is NaN"):
        run(world, 5)
