"""The direct-call path against py_trees itself, on random trees."""

import random

import py_trees
import pytest
from playing import FAILURE, INVALID, RUNNING, SUCCESS
from py_trees import composites, decorators
from py_trees.common import OneShotPolicy, ParallelPolicy

from outwit import bt


def logged(base, log):
    class Logged(base):
        def initialise(self):
            log.append((self.name, "initialise", self.status))
            super().initialise()

        def terminate(self, new_status):
            log.append((self.name, "terminate", self.status, new_status))
            super().terminate(new_status)

    return Logged


def scripted(base, log):
    class Scripted(base):
        def update(self):
            log.append((self.name, "update", self.status))
            return self.script.choices([SUCCESS, FAILURE, RUNNING, INVALID], [10, 7, 8, 0.3])[0]

    return Scripted


def own_tick(base, log):
    class OwnTick(base):
        def tick(self):
            log.append((self.name, "tick"))
            yield from super().tick()

    return OwnTick


def build(seed, log, ours):
    """`ours` says for each node whether to take Outwit's class; the shape depends on the seed alone."""
    rng, names = random.Random(seed), iter(range(1000))

    def dress(base):
        base = logged(base, log) if rng.random() < 0.6 else base
        return own_tick(base, log) if rng.random() < 0.08 else base

    def node(depth):
        name, roll, mine = f"n{next(names)}", rng.random(), ours()
        if depth == 0 or (roll < 0.25 and depth < 4):
            leaf = dress(scripted(bt.Node if mine else py_trees.behaviour.Behaviour, log))(name)
            leaf.script = random.Random(rng.random())
            return leaf
        if roll < 0.42:
            kind, extra = rng.choice([
                (decorators.Inverter, ()), (decorators.Retry, (2,)), (decorators.RunningIsFailure, ()),
                (decorators.OneShot, (OneShotPolicy.ON_SUCCESSFUL_COMPLETION,)), (decorators.Repeat, (2,)),
            ])  # fmt: skip
            return dress(kind)(name, node(depth - 1), *extra)
        children, family = [node(depth - 1) for _ in range(rng.randrange(5))], bt if mine else composites
        if roll < 0.55:
            policies = [ParallelPolicy.SuccessOnAll(rng.random() < 0.5), ParallelPolicy.SuccessOnOne()]
            policies += [ParallelPolicy.SuccessOnSelected(children[:1])] * bool(children)
            return dress(family.Parallel)(name, rng.choice(policies), children)
        return dress(rng.choice([family.Sequence, family.Selector]))(name, rng.random() < 0.5, children)

    return node(4)


def picture(root):
    tip = root.tip()
    return [
        (n.name, n.status, getattr(getattr(n, "current_child", None), "name", None)) for n in root.iterate()
    ], tip and tip.name


@pytest.mark.parametrize("share_ours", [1, 0.5, 0])
def test_hooks_and_statuses_match_stock_py_trees(share_ours):
    for seed in range(200):
        expected, found, mix = [], [], random.Random(seed)
        stock = build(seed, expected, lambda: False)
        world = bt.World()
        agent = world.spawn(
            lambda seed=seed, found=found, mix=mix: build(seed, found, lambda: mix.random() < share_ours)
        )
        for tick in range(25):
            stock.tick_once()
            world.step(0.1)
            assert found == expected, (seed, tick)
            assert picture(agent.root) == picture(stock), (seed, tick)
        stock.stop(INVALID) if stock.status is not INVALID else None
        world.despawn(agent)
        assert found == expected, seed


def test_visitors_see_the_same_nodes_as_on_stock_py_trees():
    class Names(py_trees.visitors.VisitorBase):
        def __init__(self):
            super().__init__()
            self.seen = []

        def run(self, behaviour):
            self.seen.append((behaviour.name, behaviour.status))

    for seed in range(40):
        stock, world = py_trees.trees.BehaviourTree(build(seed, [], lambda: False)), bt.World()
        agent = world.spawn(lambda seed=seed: build(seed, [], lambda: True))
        stock.visitors.append(Names())
        agent.visitors.append(Names())
        for _ in range(10):
            stock.tick()
            world.step(0.1)
        assert agent.visitors[0].seen == stock.visitors[0].seen


def test_hooks_that_a_factory_attaches_to_an_instance_are_called():
    log = []

    def tree():
        root = bt.Sequence("root", False, [bt.If(lambda node: True, "leaf")])
        for node in root.iterate():
            node.initialise = lambda name=node.name: log.append(name)
            node.terminate = lambda status, name=node.name: log.append((name, status))
        return root

    world = bt.World()
    world.spawn(tree), world.spawn(tree)
    world.step(0.1)
    log.clear()
    world.step(0.1)
    assert log == [("leaf", INVALID), "root", "leaf", ("leaf", SUCCESS), ("root", SUCCESS)] * 2
