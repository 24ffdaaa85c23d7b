import collections
import functools
import json
import os
import random
import re
import subprocess
import sys
import threading
from pathlib import Path

import busy_world
import numpy as np
import pytest
import shapely
from busy_world import play
from playing import Count, idle, run

from outwit import bt, eqs
from outwit.common import OutwitError


@pytest.mark.parametrize("seed", range(8))
def test_a_fork_continues_as_the_original_would_and_leaves_it_alone(seed):
    start = 7 + 9 * seed
    unbroken, world = play(busy_world.make(seed), start + 80), busy_world.make(seed)
    past = play(world, start)
    fork = world.fork()
    assert past + play(fork.fork(), 80) == unbroken
    assert past + play(fork, 80) == unbroken
    for _ in range(2):
        with world.fork() as reusing:
            assert past + play(reusing, 80) == unbroken
    assert past + play(world, 80) == unbroken


def test_saves_loaded_in_a_new_process_continue_as_unbroken_runs(tmp_path):
    paths, futures = [], []
    for seed in range(8):
        world = busy_world.make(seed)
        play(world, 5 + 11 * seed)
        paths.append(world.save(tmp_path / f"{seed}.json"))
        futures.append(play(world, 80))
    assert any(re.search('"slices":[1-9]', path.read_text()) for path in paths), (
        "some save should hold a half-done query"
    )
    command = [sys.executable, busy_world.__file__, *paths]
    output = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": "123"}).stdout
    assert json.loads(output) == futures


def test_the_stored_sample_of_format_1_opens():
    world = busy_world.load(Path(__file__).parents[1] / "samples" / "save-1.json")
    assert (world.steps, len(world.agents)) == (40, 8)
    assert len(play(world, 10)) == 90


class Keeper(bt.Node):
    def __init__(self):
        super().__init__("keeper")
        self.kept, self.choose = None, max

    def update(self):
        return bt.Status.RUNNING


def keeper():
    return bt.Sequence("root", True, [Keeper()])


Pair = collections.namedtuple("Pair", "a b")
VALUES = [
    *(
        None,
        True,
        2**80,
        -0.0,
        float("inf"),
        "héllo\n\ud800",
        b"\0\xff",
        (1, (2.5, "x")),
        {(1, 2): {3}},
        frozenset([1]),
    ),
    *(
        range(1, 9, 2),
        collections.Counter("aab"),
        collections.defaultdict(list, a=[1]),
        collections.OrderedDict(b=1),
    ),
    *(np.float32(1.5), np.arange(6).reshape(2, 3).T, bt.Status.RUNNING, busy_world.Mood.ANGRY, Pair(1, [2])),
    *(shapely.Point(1, 2), {"ref": 1, "id": 2}),
]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_plain_data_comes_back_with_its_type(value, tmp_path):
    world = bt.World()
    world.spawn(keeper).root.children[0].kept = world.board["kept"] = value
    for copy in (world.fork(), bt.World.load(world.save(tmp_path / "s.json"), None, [keeper], types=[Pair])):
        for found in (copy.board["kept"], copy.agents[0].root.children[0].kept):
            assert (type(found), repr(found)) == (type(value), repr(value))


def test_shared_and_circular_data_and_generators_stay_as_they_were(tmp_path):
    world, ring = bt.World(), []
    ring.append(ring)
    world.board.update(one=ring, two=ring, dice=random.Random(5), cards=np.random.default_rng(5))
    for copy in (world.fork(), bt.World.load(world.save(tmp_path / "s.json"), None, [])):
        assert copy.board["one"] is copy.board["two"] is copy.board["one"][0] is not ring
        assert copy.board["dice"].random() == random.Random(5).random()
        assert copy.board["cards"].random() == np.random.default_rng(5).random()


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda agent: agent.board.update(lock=[threading.Lock()]), 'key "lock" of keeper#0'),
        (lambda agent: agent.world.board.update(lock=threading.Lock()), 'key "lock" of the world'),
        (lambda agent: setattr(agent.root.children[0], "kept", threading.Lock()), '"kept" of root / keeper'),
    ],
)
def test_what_cannot_be_saved_or_forked_is_named_and_nothing_is_lost(spoil, named, tmp_path):
    world = bt.World()
    agent = world.spawn(keeper)
    earlier = world.save(tmp_path / "s.json").read_bytes()
    spoil(agent)
    for attempt in (lambda: world.save(tmp_path / "s.json"), world.fork):
        with pytest.raises(OutwitError, match=named):
            attempt()
    world.step(0.1)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


def test_a_function_that_a_node_swapped_in_is_not_silently_dropped(tmp_path):
    world = bt.World()
    world.spawn(keeper).root.children[0].choose = min
    assert world.fork().agents[0].root.children[0].choose is min
    with pytest.raises(OutwitError, match='"choose"'):
        world.save(tmp_path / "s.json")


def test_a_node_can_list_its_state_and_keep_anything_else(tmp_path):
    class Wired(Keeper):
        saved = ("kept",)

        def __init__(self):
            super().__init__()
            self.lock = threading.Lock()

    world = bt.World()
    world.spawn(Wired).root.kept = 5
    assert bt.World.load(world.save(tmp_path / "s.json"), None, [Wired]).agents[0].root.kept == 5


def test_a_reused_tree_forgets_its_last_fork():
    world = bt.World()
    world.spawn(keeper)
    with world.fork() as first:
        node = first.agents[0].root.children[0]
        node.kept, node.choose, node.extra = 1, 2, 3
    with world.fork() as second:
        assert second.agents[0].root.children[0] is node
        assert (node.kept, node.choose, hasattr(node, "extra"), node.world) == (None, max, False, second)
    with pytest.raises(OutwitError, match="closed"):
        second.step(0.1)


def test_removed_children_stay_removed(tmp_path):
    def tree():
        return bt.Sequence("root", False, [Count("a"), Count("b")])

    world = bt.World()
    root = world.spawn(tree).root
    root.remove_child(root.children[0])
    for copy in (world.fork(), bt.World.load(world.save(tmp_path / "s.json"), None, [tree])):
        copy.step(0.1)
        assert list(copy.agents[0].board) == ["b"]


def test_a_fork_drops_the_hosts_observers():
    world, heard = bt.World(), []
    world.spawn(Count).board.observe("count", lambda *change: heard.append(change))
    run(world.fork(), 1)
    assert heard == []


def test_what_a_load_lacks_is_named(tmp_path):
    world = busy_world.make(0)
    play(world, 40)
    path, level, trees = (
        world.save(tmp_path / "s.json"),
        busy_world.LEVEL,
        [busy_world.guard, busy_world.scout],
    )
    for arguments, message in [
        ((None, trees), "saved with a level"),
        ((eqs.Level((0, 0, 9, 9)), trees), "saved with a level"),
        ((level, trees), 'system "rules"'),
        ((level, trees[:1], [busy_world.Rules()]), 'no factory "scout"'),
        ((level, trees, [busy_world.Rules()]), "holds a Grudge"),
    ]:
        with pytest.raises(OutwitError, match=message):
            bt.World.load(path, *arguments)


def test_a_lambda_factory_must_be_named(tmp_path):
    world, trees = bt.World(), {"sleeper": lambda: idle()}
    world.spawn(trees["sleeper"])
    with pytest.raises(OutwitError, match="trees="):
        world.save(tmp_path / "s.json")
    assert len(bt.World.load(world.save(tmp_path / "s.json", trees), None, trees).agents) == 1


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text.replace('"outwit_save":2', '"outwit_save":3'), "Upgrade Outwit"),
        (lambda text: text.replace('"bodies"', '"corpses"'), "damaged"),
        (lambda text: "[]", "not a saved game"),
    ],
)
def test_a_damaged_save_is_refused(damage, message, tmp_path):
    path = busy_world.make(0).save(tmp_path / "s.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(OutwitError, match=message):
        busy_world.load(path)


def chase(target):
    return bt.MoveTo(target)


def test_an_entity_that_a_factory_was_given_is_the_forks_own():
    world = bt.World()
    player = world.add("player", at=(10, 0))
    ring = eqs.Query(eqs.Ring(player, radius=1, count=1))
    for factory in (functools.partial(chase, player), lambda: chase(player), lambda: bt.RunQuery(ring, "goal")):
        world.spawn(factory)
    fork = world.fork()
    fork.board["player"].position = (-10, 0)
    fork.step(1)
    assert [agent.position for agent in fork.agents[:2]] == [(-1, 0), (-1, 0)]
    assert (fork.agents[0].root.target, fork.agents[2].board["goal"]) == (fork.board["player"], (-9, 0))
    with pytest.raises(OutwitError, match="not of this world"):
        fork.damage(world.agents[0], 1)


class Chores(bt.Node):
    def __init__(self):
        super().__init__()
        self.todo = list(MARKED.markers)

    def update(self):
        self.board["did"] = self.todo.pop(0).name
        return bt.Status.SUCCESS


def tally(node):
    node.board["did"] = node.calls = getattr(node, "calls", 0) + 1


def tallying():
    return bt.Do(tally)


MARKED = eqs.Level((0, 0, 9, 9), markers=[eqs.Marker(name, (1, 1)) for name in "abc"])


@pytest.mark.parametrize(("factory", "steps", "done"), [(Chores, 0, "a"), (Chores, 2, "c"), (tallying, 2, 3)])
def test_state_in_a_list_of_settings_or_on_a_function_node_is_kept(factory, steps, done, tmp_path):
    world = bt.World(MARKED)
    world.spawn(factory, at=(1, 1))
    run(world, steps, dt=1)
    for make in (world.fork, world.fork, lambda: bt.World.load(world.save(tmp_path / "s.json"), MARKED, factory)):
        with make() as copy:
            copy.step(1)
            assert copy.agents[0].board["did"] == done


def test_a_system_and_an_entitys_own_attributes_do_not_leak_into_the_parent():
    class Poison:
        name = "poison"

        def __init__(self, victim):
            self.victim, self.doses, self.lock = victim, {"given": 0}, threading.Lock()

        def step(self, world, dt):
            self.victim.health -= 1
            self.doses["given"] += 1

        def get_state(self):
            return self.doses

        def set_state(self, state):
            self.doses.update(state)

    world = bt.World()
    player = world.add("player")
    player.health = 10
    world.add_system(poison := Poison(player))
    run(fork := world.fork(), 0.3)
    assert (player.health, poison.doses, fork.board["player"].health) == (10, {"given": 0}, 7)


def test_a_fork_refuses_what_would_reach_back_or_build_another_tree():
    world = bt.World()
    node = world.spawn(keeper).root.children[0]
    node.kept = node.board.observe("alarm", print)
    with pytest.raises(OutwitError, match=r'"kept" of root / keeper.*setup'):
        world.fork()
    world = bt.World()
    for goal in ((5, 0), (0, 5)):
        world.spawn(lambda: bt.MoveTo(goal))  # noqa: B023
    with pytest.raises(OutwitError, match='"goal", which has changed'):
        world.fork()
