"""A node that merely waits for its turn neither breaks off a running branch, nor is starved by it."""

import py_trees
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playing import FAILURE, INVALID, RUNNING, Count, flag, idle, run

from outwit import bt, eqs

COVER = eqs.Query(eqs.Points("cover"), eqs.Distance("self").within(0, 50))
NEAR, NOWHERE = (5, 0), (99, 0)
both_ways = pytest.mark.parametrize("visited", [False, True], ids=["direct", "visitors"])


class Hog(bt.Node):
    def update(self):
        self.has_turn(500)
        return RUNNING


def crowded(tree, visited, cover=NOWHERE, **board):
    """Each turn comes about five steps after it was asked for."""
    world = bt.World(query_budget=100)
    world.spawn(Hog)
    agent = world.spawn(tree, board={"cover": cover, **board})
    if visited:
        agent.visitors.append(py_trees.visitors.SnapshotVisitor())
    return world, agent


def ask():
    return bt.RunQuery(COVER, "spot")


def hide(memory=True):
    return bt.Sequence("hide", memory, [ask(), Count("hidden", RUNNING)])


def attack():
    return Count("attack", RUNNING)


def select(*children):
    return bt.Selector("select", False, children)


def by_utility(*children):
    return bt.UtilitySelector("utility", [(child, lambda _, k=k: -k) for k, child in enumerate(children)])


HIDING = {
    "a sequence": hide,
    "a reactive sequence": lambda: hide(memory=False),
    "a When above it": lambda: bt.When(lambda _: True, hide()),
    "a When's condition": lambda: bt.When(ask(), Count("hidden", RUNNING)),
    "a When that never aborts": lambda: bt.When(ask(), Count("hidden", RUNNING), abort="none"),
    "a When in a sequence": lambda: bt.Sequence("s", False, [bt.When(ask(), Count("hidden", RUNNING))]),
    "decorators": lambda: bt.Subtree(bt.Cooldown(60, bt.TimeLimit(60, bt.Service(lambda _: None, 1, shared_hide())))),
    "a stock decorator": lambda: py_trees.decorators.PassThrough("pass", hide()),
    "a parallel": lambda: bt.Parallel("both", "all", [hide(), bt.If(lambda _: True)]),
    "a selector of two": lambda: select(hide(), hide()),
    "a selector with memory": lambda: bt.Selector("s", True, [flag("never"), hide()]),
    "utilities": lambda: by_utility(hide(), hide()),
    "a shuffle": lambda: bt.ShuffledSelector("s", [hide(), hide()]),
}


def shared_hide():
    return bt.Sequence("hide", True, [ask(), bt.Do(lambda node: node.agent.board.update(hidden=1)), idle()])


@both_ways
@pytest.mark.parametrize("choose", [select, by_utility])
@pytest.mark.parametrize("kind", HIDING)
def test_a_hopeless_query_never_restarts_the_attack_and_cover_still_ends_it(kind, choose, visited):
    world, agent = crowded(lambda: choose(HIDING[kind](), attack()), visited)
    run(world, 6)
    assert (agent.board.get("attack"), agent.root.tip().name) == (1, "attack")
    agent.board["cover"] = NEAR
    run(world, 6)
    assert (agent.board["attack"], "hidden" in agent.board, agent.root.children[1].status) == (1, True, INVALID)


@both_ways
@pytest.mark.parametrize("queries", [1, 3])
def test_a_reactive_sequence_goes_on_while_its_queries_wait_and_stops_when_one_fails(queries, visited):
    world, agent = crowded(lambda: bt.Sequence("s", False, [*(ask() for _ in range(queries)), attack()]), visited, NEAR)
    run(world, 6)
    assert (agent.board["attack"], agent.root.tip().name) == (1, "attack")
    agent.board["cover"] = NOWHERE
    run(world, 3)
    assert (agent.board["attack"], agent.root.children[-1].status) == (1, INVALID)


@both_ways
def test_a_query_as_a_condition_takes_over_in_a_selector_with_memory(visited):
    world, agent = crowded(lambda: bt.Selector("s", True, [HIDING["a When's condition"](), attack()]), visited)
    run(world, 4)
    agent.board["cover"] = NEAR
    run(world, 4)
    assert (agent.board["attack"], agent.board["hidden"]) == (1, 1)


@both_ways
def test_a_when_waits_for_its_condition_before_anything_lower_starts(visited):
    world, agent = crowded(lambda: select(bt.When(ask(), Count("hidden", RUNNING)), attack()), visited, NEAR)
    run(world, 2)
    assert (agent.board.get("attack"), agent.board["hidden"]) == (None, 1)


@both_ways
@pytest.mark.parametrize("memory", [False, True])
def test_a_when_never_acts_on_an_answer_from_before_an_interruption(memory, visited):
    def tree():
        return select(flag("away"), bt.Selector("s", memory, [bt.When(ask(), Count("hidden", RUNNING)), attack()]))

    world, agent = crowded(tree, visited)
    run(world, 2)
    agent.board["cover"] = NEAR
    while not (agent.results["spot"] and "hidden" not in agent.board):
        world.step(0.1)
    agent.board.update(away=True, cover=NOWHERE)
    run(world, 2)
    agent.board["away"] = False
    run(world, 2)
    assert "hidden" not in agent.board


@both_ways
@pytest.mark.parametrize("choose", [select, by_utility])
@pytest.mark.parametrize("gate", [lambda child: bt.Cooldown(60, child), lambda child: bt.RunLimit(1, child)])
def test_a_gate_is_not_used_up_by_a_branch_that_only_waited(gate, choose, visited):
    world, agent = crowded(lambda: choose(bt.When(flag("hurt"), gate(hide())), bt.Wait(0.2)), visited, NEAR)
    world.step(0.1)
    agent.board["hurt"] = True
    run(world, 3)
    assert agent.board.get("hidden") == 1


@both_ways
def test_a_waiter_whose_utility_has_fallen_is_stopped_and_asks_afresh_later(visited):
    def tree():
        return bt.UtilitySelector("u", [(hide(), lambda node: node.board["fear"]), (attack(), lambda _: 1)])

    world, agent = crowded(tree, visited, NEAR, fear=0)
    for fear, seconds in ((0, 0.1), (2, 0.1), (0, 2)):
        agent.board["fear"] = fear
        run(world, seconds)
    assert agent.root.children[0].status is INVALID
    agent.board.update(fear=2, cover=NOWHERE)
    run(world, 2)
    assert (agent.board.get("hidden"), agent.board["attack"]) == (None, 1)


@both_ways
@pytest.mark.parametrize("choose", [select, by_utility])
def test_a_waiter_keeps_its_place_while_lower_branches_change(choose, visited):
    def tree():
        flicker = bt.When(lambda node: node.world.steps % 2, idle())
        return choose(bt.When(lambda node: node.world.steps > 2, hide()), flicker, idle())

    world, agent = crowded(tree, visited, NEAR)
    run(world, 2)
    assert agent.board.get("hidden") == 1


@both_ways
@pytest.mark.parametrize("choose", [select, by_utility])
def test_a_move_that_waits_for_a_route_that_is_not_there_leaves_the_attack_alone(choose, visited):
    world = bt.World(eqs.Level((0, 0, 10, 10)), route_budget=1)
    agents = [world.spawn(lambda: choose(bt.MoveTo((50, 50)), attack()), (1, 1)) for _ in range(4)]
    for agent in agents if visited else ():
        agent.visitors.append(py_trees.visitors.SnapshotVisitor())
    run(world, 4)
    assert [agent.board["attack"] for agent in agents] == [1] * 4


LEAVES = {
    "ask": ask,
    "wait": lambda: bt.Wait(0.3),
    "idle": idle,
    "fail": lambda: Count("failed", FAILURE),
    "sometimes": lambda: bt.If(lambda node: node.world.steps % 11 < 7),
}
BRANCHES = {
    "selector": select,
    "selector with memory": lambda *children: bt.Selector("s", True, children),
    "sequence": lambda *children: bt.Sequence("s", False, children),
    "sequence with memory": lambda *children: bt.Sequence("s", True, children),
    "parallel": lambda *children: bt.Parallel("p", "any", children),
    "utility": by_utility,
    "when": lambda test, child, *_: bt.When(bt.Sequence("test", True, [ask()]) if test.children else test, child),
    "cooldown": lambda child, *_: bt.Cooldown(0.4, child),
}
shapes = st.recursive(
    st.sampled_from(["ask", *LEAVES]),
    lambda below: st.tuples(st.sampled_from(list(BRANCHES)), st.lists(below, min_size=2, max_size=3)),
    max_leaves=10,
)


def build(shape):
    return LEAVES[shape]() if isinstance(shape, str) else BRANCHES[shape[0]](*map(build, shape[1]))


def trace(world, steps):
    agent, seen = world.agents[1], []
    for _ in range(steps):
        agent.board["cover"] = NEAR if world.steps % 23 < 12 else NOWHERE
        world.step(0.1)
        seen.append([node.status for node in agent.root.iterate()])
    return seen


@settings(max_examples=150)
@given(shapes)
def test_any_tree_of_waiters_goes_the_same_under_visitors_and_in_a_fork(shape):
    (direct, _), (visited, _) = (crowded(lambda: build(shape), each) for each in (False, True))
    assert trace(direct, 27) == trace(visited, 27)
    assert trace(direct.fork(), 27) == trace(direct, 27) == trace(visited, 27)
