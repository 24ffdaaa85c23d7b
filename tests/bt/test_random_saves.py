"""Random trees, saved at random moments and patched at random."""

import random

import py_trees
import pytest
import small_saves
from playing import INVALID, RUNNING
from small_saves import LEVEL, POST, askers, claims, outcome

from outwit import bt

# A random tree is nested lists: [kind, name, *children]. No two names are alike, and none has a digit.
LEAVES = {
    "wait": lambda name: bt.Wait(0.3, name),
    "yes": lambda name: bt.If(lambda node: True, name),
    "maybe": lambda name: bt.If(lambda node: node.world.rng.random() < 0.6, name),
    "move": lambda name: bt.MoveTo((ord(name[0]) % 7, ord(name[1]) % 18 + 1), name=name),
    "ask": lambda name: bt.RunQuery(POST, "post", claim=0.5, name=name),
}
DECORATORS = {
    "cooldown": lambda name, child: bt.Cooldown(30, child, name),
    "limit": lambda name, child: bt.TimeLimit(1, child, name),
    "repeat": lambda name, child: bt.Repeat(2, child, name),
    "invert": py_trees.decorators.Inverter,
}
COMPOSITES = {
    "steps": lambda name, children: bt.Sequence(name, True, children),
    "checks": lambda name, children: bt.Sequence(name, False, children),
    "choice": lambda name, children: bt.Selector(name, True, children),
    "priority": lambda name, children: bt.Selector(name, False, children),
    "all": lambda name, children: bt.Parallel(name, "all", children),
    "shuffled": bt.ShuffledSelector,
    "utility": lambda name, children: bt.UtilitySelector(name, [(each, lambda node: 1) for each in children]),
}


def build(plan):
    kind, name, *children = plan
    if kind in LEAVES:
        return LEAVES[kind](name)
    nodes = list(map(build, children))
    return DECORATORS[kind](name, *nodes) if kind in DECORATORS else COMPOSITES[kind](name, nodes)


def grow(rng, names, depth):
    kinds = rng.choice([COMPOSITES, COMPOSITES, DECORATORS, LEAVES]) if depth else LEAVES
    count = 0 if kinds is LEAVES else 1 if kinds is DECORATORS else rng.randint(2, 3)
    return [rng.choice(list(kinds)), names.pop(), *(grow(rng, names, depth - 1) for _ in range(count))]


def parts(plan):
    return [plan, *(each for child in plan[2:] for each in parts(child))]


def patch(plan, rng, names):
    composite = rng.choice([each for each in parts(plan) if each[0] in COMPOSITES])
    place = rng.randrange(2, len(composite))
    match rng.choice(["add", "remove", "reorder", "wrap", "rename", "move"]):
        case "add":
            composite.insert(place, grow(rng, names, 1))
        case "remove" if len(composite) > 3:
            del composite[place]
        case "reorder":
            composite[2:] = composite[:1:-1]
        case "wrap":
            composite[place] = [rng.choice([*DECORATORS, *COMPOSITES]), names.pop(), composite[place]]
        case "rename":
            rng.choice(parts(plan))[1] = names.pop()
        case "move" if len(composite) > 3:
            moved = composite.pop(place)
            rng.choice([each for each in parts(plan) if each[0] in COMPOSITES]).append(moved)


def paths(node, above=()):
    """Each node, by the names from the root down."""
    here = (*above, node.name)
    return {here: node} | {path: each for child in node.children for path, each in paths(child, here).items()}


def strays(world):
    """Whatever goes on though nothing above it does."""
    found = []
    for agent in world.agents:
        nodes = list(agent.root.iterate())
        found += [c for node in nodes for c in node.children if c.status is RUNNING and node.status is not RUNNING]
        if agent.order and not any(getattr(n, "_order", None) is agent.order and n.status is RUNNING for n in nodes):
            found.append(agent.order)
        queries = [n for n in nodes if isinstance(n, bt.RunQuery) and n.status is not INVALID]
        held = [n._claim for n in queries if n.parent.status is not INVALID]
        found += [claim for claim in claims(world) if claim.agent is agent and claim not in held]
        if askers(world).count(agent) > sum(n.status is RUNNING for n in queries):
            found.append(agent)
    return found


def random_game(rng):
    """A world at some moment, its factory by name, the plan that this builds, and names that are still free."""
    names = rng.sample([a + b for a in "abcdefghijklmn" for b in "abcdefghijklmn"], 150)
    plan = ["all", "root", grow(rng, names, 3), grow(rng, names, 2)]
    trees = {"tree": lambda: build(plan)}
    world = bt.World(LEVEL, rng.randrange(99), query_budget=rng.choice([60, 5000]), route_budget=1)
    world.add("flag", (5, 10))
    for y in (8, 10, 12):
        world.spawn(trees["tree"], (2, y), team="red", speed=6)
    return small_saves.stepped(world, rng.randrange(25)), trees, plan, names


@pytest.mark.parametrize("batch", range(4))
def test_random_trees_go_on_exactly_from_random_moments(batch, tmp_path):
    for seed in range(25 * batch, 25 * batch + 25):
        world, trees, _, _ = random_game(random.Random(seed))
        loaded = bt.World.load(world.save(tmp_path / "s", trees), LEVEL, trees, strict=True)
        world.fork().close()
        assert outcome(world.fork()) == outcome(loaded) == outcome(world), seed


@pytest.mark.filterwarnings("ignore:.*does not go on exactly")
@pytest.mark.parametrize("batch", range(4))
def test_random_patches_at_random_moments_leave_nothing_astray(batch, tmp_path):
    cooling = 0
    for seed in range(25 * batch, 25 * batch + 25):
        world, trees, plan, names = random_game(rng := random.Random(seed))
        path = world.save(tmp_path / "s", trees)
        assert not strays(world), seed
        for _ in range(rng.randint(1, 4)):
            patch(plan, rng, names)
        loaded = bt.World.load(path, LEVEL, trees)

        assert not strays(loaded), seed
        for before, after in zip(world.agents, loaded.agents, strict=True):
            old, new = paths(before.root), paths(after.root)
            assert (list(old) == list(new)) == (not loaded.load_notes), seed
            for place in old.keys() & new.keys():
                if isinstance(old[place], bt.Cooldown) and old[place]._ready_at > world.time:
                    cooling += 1
                    assert new[place]._ready_at == old[place]._ready_at, seed
        again = bt.World.load(loaded.save(tmp_path / "s", trees), LEVEL, trees, strict=True)
        assert outcome(again) == outcome(loaded), seed
        assert not strays(loaded), seed
    assert cooling > 2
