"""The cost of a tick, against stock py_trees, behaviortreepy (C++) and bonsai-bt (Rust).

All run one 21-node tree: a selector over five sequences of two conditions and an action, with the leaves in
Python. Agents differ in which branch they take, and all engines must count the same actions. No node of it
is ever running, which suits Outwit, so the guard of guard_tree.py is timed against stock py_trees too.
"""

import gc
import tracemalloc
from collections.abc import Callable
from typing import Any

import behaviortreepy
import bonsai_bt
import guard_tree
import numpy as np
import py_trees
from measuring import race, report, timed

from outwit import bt

AGENTS, BRANCHES = 1000, 5
SUCCESS, FAILURE = bt.Status.SUCCESS, bt.Status.FAILURE


def first_values(agent: int) -> dict[str, int]:
    """Branch b runs if `health > b` and `mood == b`; over all agents, each branch runs equally often."""
    return {"health": 100, "mood": agent % BRANCHES, "acts": 0}


class Healthy(bt.Condition):
    def __init__(self, least: int) -> None:
        super().__init__("healthy")
        self.least = least

    def holds(self) -> bool:
        return self.board["health"] > self.least


class InMood(bt.Condition):
    def __init__(self, mood: int) -> None:
        super().__init__("in mood")
        self.mood = mood

    def holds(self) -> bool:
        return self.board["mood"] == self.mood


class Act(bt.Node):
    def update(self) -> bt.Status:
        self.board["acts"] += 1
        return SUCCESS


def tree() -> bt.Selector:
    branches = [bt.Sequence("branch", False, [Healthy(b), InMood(b), Act()]) for b in range(BRANCHES)]
    return bt.Selector("root", False, branches)


def crowd(count: int) -> bt.World:
    world = bt.World()
    for agent in range(count):
        world.spawn(tree, board=first_values(agent))
    return world


class StockLeaf(py_trees.behaviour.Behaviour):
    def __init__(self, board: Any, number: int = 0) -> None:
        super().__init__("leaf")
        self.board, self.number = board, number


class StockHealthy(StockLeaf):
    def update(self) -> bt.Status:
        return SUCCESS if self.board.health > self.number else FAILURE


class StockInMood(StockLeaf):
    def update(self) -> bt.Status:
        return SUCCESS if self.board.mood == self.number else FAILURE


class StockAct(StockLeaf):
    def update(self) -> bt.Status:
        self.board.acts += 1
        return SUCCESS


Peer = tuple[Callable[[], None], Callable[[], int]]
"""A function that ticks every agent, and one that counts the actions so far."""


def stock_board(agent: int, values: dict[str, int]) -> py_trees.blackboard.Client:
    board = py_trees.blackboard.Client(namespace=f"agent{agent}")
    for key, value in values.items():
        board.register_key(key, py_trees.common.Access.WRITE)
        board.set(key, value)
    return board


def stock_py_trees() -> Peer:
    roots, boards = [], []
    for agent in range(AGENTS):
        board = stock_board(agent, first_values(agent))
        leaves = ([StockHealthy(board, b), StockInMood(board, b), StockAct(board)] for b in range(BRANCHES))
        branches = [py_trees.composites.Sequence("branch", False, each) for each in leaves]
        roots.append(py_trees.composites.Selector("root", False, branches))
        boards.append(board)

    def tick() -> None:
        for root in roots:
            root.tick_once()

    return tick, lambda: sum(board.acts for board in boards)


def behaviortree_cpp() -> Peer:
    yes, no = behaviortreepy.NodeStatus.SUCCESS, behaviortreepy.NodeStatus.FAILURE
    branches = "".join(f"<Sequence><Healthy{b}/><InMood{b}/><Act/></Sequence>" for b in range(BRANCHES))
    xml = f'<root BTCPP_format="4"><BehaviorTree ID="a"><Fallback>{branches}</Fallback></BehaviorTree></root>'

    def build(board: dict[str, int]) -> Any:
        def act(node: Any) -> Any:
            board["acts"] += 1
            return yes

        factory = behaviortreepy.BehaviorTreeFactory()
        factory.register_simple_action("Act", act)
        for b in range(BRANCHES):
            factory.register_simple_condition(f"Healthy{b}", lambda _, b=b: yes if board["health"] > b else no)
            factory.register_simple_condition(f"InMood{b}", lambda _, b=b: yes if board["mood"] == b else no)
        return factory.create_tree_from_text(xml)

    boards = [first_values(agent) for agent in range(AGENTS)]
    trees = list(map(build, boards))

    def tick() -> None:
        for each in trees:
            each.tick_once()

    return tick, lambda: sum(board["acts"] for board in boards)


def bonsai() -> Peer:
    yes, no = (bonsai_bt.Status.Success, 0.0), (bonsai_bt.Status.Failure, 0.0)

    def leaf(args: Any, board: dict[str, int]) -> Any:
        kind, number = args.action
        if kind == 0:
            return yes if board["health"] > number else no
        if kind == 1:
            return yes if board["mood"] == number else no
        board["acts"] += 1
        return yes

    branches = [bonsai_bt.Sequence([bonsai_bt.Action((kind, b)) for kind in range(3)]) for b in range(BRANCHES)]
    boards = [first_values(agent) for agent in range(AGENTS)]
    trees = [bonsai_bt.BT(bonsai_bt.Select(branches), board) for board in boards]

    def tick() -> None:
        for each in trees:
            each.tick(0.1, leaf)
            each.reset_bt()

    return tick, lambda: sum(board["acts"] for board in boards)


def ticks() -> None:
    world = crowd(AGENTS)
    ours: Peer = lambda: world.step(0.1), lambda: sum(agent.board["acts"] for agent in world.agents)
    engines = {
        "outwit": ours,
        "py_trees": stock_py_trees(),
        "behaviortreepy": behaviortree_cpp(),
        "bonsai-bt": bonsai(),
    }
    for name, (tick, count) in engines.items():
        tick(), tick()
        assert count() == 2 * AGENTS, name
    times = race({name: tick for name, (tick, _) in engines.items()}, rounds=31)
    report("outwit, per agent", f"{times['outwit'] * 1e6 / AGENTS:.2f} us")
    for name, floor in (("py_trees", 5), ("behaviortreepy", 1), ("bonsai-bt", 1)):
        ratio = times[name] / times["outwit"]
        report(
            f"  {name}",
            f"{times[name] * 1e6 / AGENTS:.2f} us, {ratio:.2f} x ours",
            f"{floor} x",
            ratio >= floor,
        )
    py_trees.blackboard.Blackboard.clear()


def guard_ticks() -> None:
    world, starts = bt.World(), list(map(guard_tree.first_values, range(AGENTS)))
    agents = [world.spawn(guard_tree.tree, board=values) for values in starts]
    boards = [stock_board(agent, values) for agent, values in enumerate(starts)]
    roots = list(map(guard_tree.stock_tree, boards))

    def stock() -> None:
        for root in roots:
            root.tick_once()

    for _ in range(90):
        world.step(guard_tree.STEP)
        stock()
    for action in guard_tree.ACTIONS:
        counts = [agent.board[action] for agent in agents]
        assert any(counts), action
        assert counts == [board.get(action) for board in boards], action
    times = race({"outwit": lambda: world.step(guard_tree.STEP), "py_trees": stock}, rounds=31)
    ours, theirs = (times[name] * 1e6 / AGENTS for name in ("outwit", "py_trees"))
    report(f"a guard of {len(list(roots[0].iterate()))} nodes: outwit, per agent", f"{ours:.2f} us")
    report("  py_trees", f"{theirs:.2f} us, {theirs / ours:.2f} x ours", "5 x", theirs / ours >= 5)
    py_trees.blackboard.Blackboard.clear()


def waiting_tree() -> bt.Node:
    errand = bt.Sequence("errand", True, [Act(), bt.Wait(1e6)])
    return bt.Selector("root", True, [Healthy(1000), errand])


class TickedWait(bt.Wait):
    """A game's own class is ticked whatever it does."""


def waiting_ticks() -> None:
    """A tree that has done one thing and now waits, two composites down."""
    resting, ticked = bt.World(), bt.World()
    for agent in range(AGENTS):
        resting.spawn(waiting_tree, board=first_values(agent))
        errand = ticked.spawn(waiting_tree, board=first_values(agent)).root.children[1]
        errand.replace_child(errand.children[1], TickedWait(1e6))

    def leaf(args: Any, board: Any) -> Any:
        return (bonsai_bt.Status.Success if args.action else bonsai_bt.Status.Failure), 0.0

    plan = bonsai_bt.Select([bonsai_bt.Action(0), bonsai_bt.Sequence([bonsai_bt.Action(1), bonsai_bt.Wait(1e6)])])
    trees = [bonsai_bt.BT(plan, {}) for _ in range(AGENTS)]

    def peer() -> None:
        for each in trees:
            each.tick(0.1, leaf)

    times = race({"outwit": lambda: resting.step(0.1), "ticked": lambda: ticked.step(0.1), "bonsai-bt": peer}, 31)
    report("a tree that waits: outwit, per agent", f"{times['outwit'] * 1e6 / AGENTS:.2f} us")
    for name in ("ticked", "bonsai-bt"):
        report(f"  {name}", f"{times[name] * 1e6 / AGENTS:.2f} us, {times[name] / times['outwit']:.2f} x ours")


def scale() -> None:
    tracemalloc.start()
    large = crowd(10 * AGENTS)
    large.step(0.1)
    size = tracemalloc.get_traced_memory()[0] / len(large.agents) / 1000
    tracemalloc.stop()
    small = crowd(AGENTS)
    times = race({"small": lambda: small.step(0.1), "large": lambda: large.step(0.1)})
    ratio = times["large"] / 10 / times["small"]
    report("cost per agent at 10,000 agents, against 1,000", f"{ratio:.2f} x", "within 2 x", ratio <= 2)
    report("memory per agent", f"{size:.1f} KB", "25 KB", size <= 25)


def forks() -> None:
    world = crowd(30)
    world.step(0.1)
    for name, fork in (
        ("closed after use", lambda: world.fork().close()),
        ("left to the collector", world.fork),
    ):
        gc.collect()
        median, p99 = np.percentile([timed(fork) for _ in range(3000)], [50, 99]) * 1e3
        figure = f"{median:.2f} ms median, {p99:.2f} ms p99"
        report(f"fork of 30 agents, {name}", figure, "3 ms and 10 ms", median < 3 and p99 < 10)


def churn() -> None:
    world, sizes = crowd(30), []
    tracemalloc.start()
    for _ in range(10):
        for _ in range(100):
            agents = [
                world.spawn(tree, (k, 0), board=first_values(0), tags=["new"], senses=bt.Senses(sight=2))
                for k in range(100)
            ]
            world.step(0.1)
            for agent in agents:
                world.despawn(agent)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    # Tables are packed now and then, so it goes by the peaks.
    growth = (max(sizes[5:]) - max(sizes[:5])) / 1000
    report("memory growth from the first 50,000 spawns to the next", f"{growth:+.1f} KB", "flat", growth < 100)


if __name__ == "__main__":
    forks()
    ticks()
    guard_ticks()
    waiting_ticks()
    scale()
    churn()
