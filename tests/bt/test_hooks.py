import numpy as np
import py_trees
import pytest
import shapely
from playing import FAILURE, INVALID, RUNNING, SUCCESS, Count, flag, idle, run

from outwit import bt, eqs


class TakeTurns(bt.Composite):
    def __init__(self, children):
        super().__init__("turns", children)
        self.first = -1

    def initialise(self):
        self.first = (self.first + 1) % len(self.children)

    def update(self):
        return self.try_in_order(self.children[self.first :] + self.children[: self.first])


def turns():
    return TakeTurns([Count("a"), Count("b", FAILURE), bt.Sequence("s", True, [Count("c"), bt.Wait(0.1)])])


def tips(world, steps):
    names = []
    for _ in range(steps):
        world.step(0.1)
        names.append(world.agents[0].root.tip().name[0])
    return "".join(names)


def test_a_composite_of_your_own_is_ticked_visited_forked_and_saved(tmp_path):
    world, visitor = bt.World(), py_trees.visitors.SnapshotVisitor()
    agent = world.spawn(turns)
    assert tips(world, 2) == "aW"
    fork, loaded = world.fork(), bt.World.load(world.save(tmp_path / "save"), None, [turns], strict=True)
    agent.visitors.append(visitor)
    assert tips(world, 4) == tips(fork, 4) == tips(loaded, 4) == "WWWa"
    assert list(visitor.visited) == [agent.root.children[0].id, agent.root.id]
    assert dict(agent.board) == {"a": 2, "b": 2, "c": 2}


def test_try_in_order_stops_the_child_that_it_leaves():
    world = bt.World()
    agent = world.spawn(lambda: TakeTurns([flag("halt"), bt.MoveTo((9, 0))]))
    run(world, 1)
    agent.board["halt"] = True
    world.step(0.1)
    assert (agent.root.status, agent.root.children[1].status, agent.order) == (SUCCESS, INVALID, None)


def test_a_child_that_runs_beside_try_in_order_keeps_its_place_in_the_queue():
    class Meanwhile(bt.Composite):
        def update(self):
            self.run(self.children[0])
            return self.try_in_order(iter(self.children[1:]))

    query = eqs.Query(eqs.Grid(radius=2, spacing=1), eqs.Distance("self").prefer_low())
    world = bt.World(query_budget=5)
    agent = world.spawn(lambda: Meanwhile("m", [bt.RunQuery(query, "spot"), idle()]))
    run(world, 2)
    assert agent.board["spot"] == (0, 0)


def test_a_decorator_of_your_own_stops_the_child_when_it_ends():
    class WhileAwake(bt.Decorator):
        def update(self):
            return FAILURE if self.board.get("asleep") else self.run(self.decorated)

    world = bt.World()
    agent = world.spawn(lambda: WhileAwake("awake", bt.MoveTo((9, 0))))
    run(world, 1)
    agent.board["asleep"] = True
    run(world, 1)
    assert (agent.position[0], agent.order) == (pytest.approx(1), None)


class Shadow(bt.Mover):
    def update(self):
        x, y = self.board["foe"].position
        return self.head_for((x - 1, y), self.board.get("within", 0))


def shadow():
    return bt.Selector("s", False, [flag("halt"), Shadow(speed=2, turn=False)])


def test_a_mover_of_your_own_follows_a_point_that_moves_and_goes_on_in_a_save(tmp_path):
    world = bt.World(eqs.Level((0, 0, 20, 20), [shapely.box(4, 0, 5, 6)]))
    foe, agent = world.add("foe", (10, 1)), world.spawn(shadow, (1, 1), heading=3)
    run(world, 1)
    foe.position = (10, 9)
    loaded = bt.World.load(world.save(tmp_path / "save"), world.level, [shadow], strict=True)
    for each in (world, loaded):
        run(each, 8)
    assert (agent.position, agent.heading, agent.root.status) == ((9, 9), 3, SUCCESS)
    assert loaded.agents[0].position == (9, 9)
    foe.position = (50, 50)
    world.step(0.1)
    assert agent.root.status is FAILURE


def test_a_mover_stops_within_its_distance_or_when_it_is_interrupted():
    world = bt.World()
    world.add("foe", (11, 0))
    near, halted = world.spawn(shadow, board={"within": 4}), world.spawn(shadow)
    run(world, 1)
    halted.board["halt"] = True
    run(world, 5)
    assert (near.position[0], halted.position[0]) == pytest.approx((6, 2))


@pytest.mark.parametrize("kind", [list, np.array, tuple])
@pytest.mark.parametrize("route_budget", [1, 24])
def test_head_for_takes_any_pair_of_numbers(kind, route_budget):
    class Go(bt.Mover):
        def update(self):
            return self.head_for(kind([1, 0]))

    world = bt.World(eqs.Level((-5, -5, 5, 5)), route_budget=route_budget)
    agents = [world.spawn(lambda: bt.Sequence("s", True, [Go(), Count("done"), idle()])) for _ in range(2)]
    run(world, 2)
    assert [(agent.position, agent.board["done"]) for agent in agents] == [((1, 0), 1)] * 2


def test_a_subclass_of_run_query_gets_every_answer():
    class Noting(bt.RunQuery):
        def take_answer(self, picks):
            self.board["answers"].append(picks)

    query = eqs.Query(eqs.Points("spots"), eqs.Distance("self").within(0, 5).prefer_high(), pick=eqs.Top(2))
    world = bt.World()
    agent = world.spawn(lambda: Noting(query, "spot"), board={"answers": [], "spots": [(1, 0), (2, 0), (3, 0)]})
    world.step(0.1)
    agent.board["spots"] = [(9, 0)]
    world.step(0.1)
    assert (agent.board["answers"], "spot" in agent.board) == ([[(3, 0), (2, 0)], []], False)


def test_a_frozen_query_answers_as_things_were_on_any_candidates():
    query = eqs.Query(eqs.Points([(0, 0), (9, 0)]), eqs.Distance("foe").within(0, eqs.Param("range")).prefer_low())
    world = bt.World(query_budget=1)
    foe, me = world.add("foe", (8, 0)), world.add(board={"range": 5})
    answer = world.freeze_query(query, me)
    foe.position, me.board["range"] = (0, 0), 99
    others = answer(eqs.Context.of([(0, 0), (8, 4), (8, 3)]))
    assert (answer(None).items, others.best, others.indices.tolist()) == ([(9, 0)], (8, 3), [1, 2])


def test_positions_of_keeps_the_order_and_knows_the_despawned():
    world = bt.World()
    a, b, c = (world.add(at=(k, -k)) for k in (1, 2, 3))
    assert world.positions_of([]).shape == (0, 2)
    world.despawn(a)
    assert world.positions_of([c, b, c]).tolist() == [[3, -3], [2, -2], [3, -3]]
    assert world.positions_of([b, a]).tolist() == [[2, -2], [1, -1]]
    world.positions_of([b])[:] = 0
    assert b.position == (2, -2)


@pytest.mark.parametrize("visited", [False, True])
@pytest.mark.parametrize("base", [py_trees.composites.Selector, py_trees.composites.Sequence, bt.Selector, bt.Sequence])
def test_a_composite_may_assign_to_its_children(base, visited):
    class Turning(base):
        def initialise(self):
            self.children = self.children[::-1]

    world = bt.World()
    agent = world.spawn(lambda: Turning("turning", False, [Count("a"), Count("b")]))
    agent.visitors += [py_trees.visitors.SnapshotVisitor()] * visited
    assert tips(world, 3) == ("bab" if issubclass(base, py_trees.composites.Selector) else "aba")
    assert tips(world.fork(), 3) == tips(world, 3)


@pytest.mark.parametrize(
    "make",
    [
        lambda children: bt.Selector("s", False, children),
        lambda children: bt.Parallel("p", "all", children),
        lambda children: py_trees.composites.Sequence("s", False, children),
        TakeTurns,
    ],
)
def test_a_node_that_is_assigned_as_a_child_joins_the_agent(make):
    world = bt.World()
    agent = world.spawn(lambda: make([Count("old")]))
    world.step(0.1)
    agent.root.children = [Count("new", RUNNING)]
    run(world, 0.3)
    assert dict(agent.board) == {"old": 1, "new": 1}


def test_control_codes_in_names_and_errors_never_reach_the_log(caplog):
    def fail(node):
        raise ValueError("bad\x1b[1m")

    world = bt.World(on_error="disable")
    world.spawn(lambda: bt.Do(fail, name="node\x07"), name="orc\x1b[2J")
    world.step(0.1)
    assert "orc" in caplog.text
    assert "Traceback" in caplog.text
    assert not {"\x1b", "\x07"} & set(caplog.text)
