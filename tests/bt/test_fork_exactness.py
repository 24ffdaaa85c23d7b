"""A fork or a load goes on exactly, or is refused with the place named."""

import collections
import copy
import dataclasses
import functools
import itertools
import pickle
import random
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import py_trees
import pytest
import shapely
import small_saves
from playing import RUNNING, SUCCESS, Count, idle, run

from outwit import bt, eqs
from outwit.common import OutwitError


def seen(world, steps=3):
    """What the first agent writes and where it goes."""
    story = []
    for _ in range(steps):
        world.step(1)
        story.append((repr(dict(world.agents[0].board)), world.agents[0].position))
    return story


def check_forks(world, steps=3):
    """Returns how the world goes on. Later forks reuse the trees of earlier ones."""
    stories = []
    for _ in range(3):
        with world.fork() as future, future.fork() as further:
            stories += [seen(future, steps), seen(further, steps)]
    story = seen(world, steps)
    assert stories == [story] * 6
    return story


def reloaded(world, folder, trees=(), kinds=()):
    return bt.World.load(world.save(folder / "s.json"), world.level, trees, types=kinds, strict=True)


class Ramp:
    def __init__(self):
        self.count = 0

    def __call__(self, node=None):
        self.count += 1
        return self.count


class SlottedRamp:
    __slots__ = ("counts",)

    def __init__(self):
        self.counts = [0]

    def __call__(self, node=None):
        self.counts[0] += 1
        return self.counts[0]


class Dice:
    def __init__(self):
        self.rng = random.Random(1)

    def __call__(self, node=None):
        return self.rng.random()


class Nested:
    def __init__(self):
        self.inner = {"ramp": Ramp()}

    def __call__(self, node=None):
        return self.inner["ramp"]()


class Uses(bt.Node):
    def __init__(self, helper):
        super().__init__("uses")
        self.helper = helper

    def update(self):
        helper = self.helper[0] if isinstance(self.helper, list | tuple) else self.helper
        self.board["got"] = helper()
        return RUNNING


HELPERS = {
    "counter": Ramp,
    "slots": SlottedRamp,
    "dice": Dice,
    "nested": Nested,
    "in a list": lambda: [Ramp()],
    "in a tuple": lambda: (Ramp(),),
    "bound method": lambda: Ramp().__call__,
    "partial": lambda: functools.partial(Ramp(), None),
}


@pytest.mark.parametrize("steps", [0, 4])
@pytest.mark.parametrize("name", HELPERS)
def test_a_helper_that_changes_inside_is_forked_and_a_save_names_it(name, steps, tmp_path):
    def tree():
        return Uses(HELPERS[name]())

    world = bt.World()
    world.spawn(tree)
    seen(world, steps)
    if steps:
        with pytest.raises(OutwitError, match='"helper" of uses'):
            world.save(tmp_path / "s.json")
        check_forks(world)
    else:
        assert seen(reloaded(world, tmp_path, [tree])) == check_forks(world)


class Outer(py_trees.behaviour.Behaviour):
    def __init__(self):
        super().__init__("outer")
        self.inner = py_trees.behaviours.TickCounter("inner", 2, SUCCESS)

    def update(self):
        self.inner.tick_once()
        return self.inner.status


def test_a_node_that_is_kept_in_an_attribute_is_forked_and_a_save_names_it(tmp_path):
    world, trees = bt.World(), {"tree": lambda: bt.Sequence("root", True, [Outer(), Count()])}
    world.spawn(trees["tree"])
    seen(world, 2)
    with pytest.raises(OutwitError, match='"inner" of root / outer'):
        world.save(tmp_path / "s.json", trees)
    assert check_forks(world)[0][0] == "{'count': 1}"


class Watches(bt.Node):
    saved = ()

    def __init__(self, cache):
        super().__init__()
        self.cache = cache

    def update(self):
        if isinstance(self.cache, dict):
            player = self.cache.setdefault("player", self.board["player"])
        elif isinstance(self.cache, types.SimpleNamespace):
            player = vars(self.cache).setdefault("player", self.board["player"])
        else:
            player = self.cache = self.cache or self.board["player"]
        self.board["x"] = player.position[0]
        return RUNNING


@pytest.mark.parametrize("cache", [type(None), dict, types.SimpleNamespace])
def test_a_cache_that_is_no_state_never_comes_from_an_earlier_fork(cache):
    world, found = bt.World(), []
    player = world.add("player")
    world.spawn(lambda: Watches(cache()))
    for x in (1, 2, 3):
        player.position = (x, 0)
        with world.fork() as future:
            future.step(1)
            found.append(future.agents[0].board["x"])
    assert found == [1, 2, 3]


@dataclasses.dataclass(eq=False)
class Room:
    number: int
    exits: object = None


@pytest.mark.parametrize("link", [list, tuple, set, collections.deque, dict.fromkeys], ids=lambda each: each.__name__)
def test_data_that_is_linked_far_is_forked_and_saved(link, tmp_path):
    world, rooms = bt.World(), [Room(number) for number in range(1500)]
    for room, following in itertools.pairwise([*rooms, rooms[0]]):
        room.exits = link([following])
    world.board["room"] = rooms[0]
    for each in (world.fork(), reloaded(world, tmp_path, kinds=[Room])):
        room = first = each.board["room"]
        for number in range(1500):
            assert room.number == number
            assert room is not rooms[number]
            (room,) = room.exits
        assert room is first


def test_tuples_that_are_nested_too_deeply_are_named(tmp_path):
    world = bt.World()
    world.board["chain"] = functools.reduce(lambda rest, each: (each, rest), range(5000), ())
    for attempt in (world.fork, lambda: world.save(tmp_path / "s.json")):
        with pytest.raises(OutwitError, match='"chain" of the world, which is nested too deeply'):
            attempt()


@pytest.mark.parametrize("seed", range(5))
def test_sets_keep_their_order(seed, tmp_path):
    world, rng = bt.World(), random.Random(seed)
    for name, members in {"ids": range(0, 800, 8), "crowd": [world.add() for _ in range(60)]}.items():
        world.board[name] = kept = set(members)
        kept -= set(rng.sample(list(members), len(members) - 5))
        world.board[f"frozen {name}"] = frozenset(kept)
    for each in (world.fork().fork(), reloaded(reloaded(world, tmp_path), tmp_path)):
        for key, value in world.board.items():
            assert repr(list(each.board[key])) == repr(list(value))
            assert isinstance(each.board[key], type(value))


@pytest.mark.parametrize("part", [lambda a: a[1], lambda a: a[:, 1], lambda a: a.T, lambda a: a[::-1, ::2]])
def test_arrays_that_overlap_still_do(part, tmp_path):
    world, grid = bt.World(), np.arange(12.0).reshape(3, 4)
    world.board.update(part=part(grid), grid=grid)
    for each in (world.fork(), reloaded(world, tmp_path)):
        each.board["grid"] += 100
        assert np.array_equal(each.board["part"], part(grid) + 100)


class Bag(dict):
    pass


@dataclasses.dataclass
class Stack(list):
    label: str = ""


@pytest.mark.parametrize(
    "value", [np.ma.masked_array([1, 2], [0, 1]), Bag(a=1), Stack()], ids=lambda v: type(v).__name__
)
def test_a_subclass_of_plain_data_is_forked_and_a_save_names_it(value, tmp_path):
    world = bt.World()
    world.board["kept"] = value
    assert (type(found := world.fork().board["kept"]), repr(found)) == (type(value), repr(value))
    with pytest.raises(OutwitError, match=f'{type(value).__name__} in the key "kept"'):
        world.save(tmp_path / "s.json")


def test_two_classes_with_one_name_are_not_mixed_up(tmp_path):
    world = bt.World()
    world.board.update(here=Room(1), there=dataclasses.make_dataclass("Room", ["number", "exits"])(2, None))
    with pytest.raises(OutwitError, match=r'"there".*test_fork_exactness.Room has too'):
        world.save(tmp_path / "s.json")


def test_a_field_that_has_no_value_yet_stays_so(tmp_path):
    late = dataclasses.make_dataclass("Late", [("value", int, dataclasses.field(init=False))])
    world = bt.World()
    world.board["late"] = late()
    for each in (world.fork(), reloaded(world, tmp_path, kinds=[late])):
        assert vars(each.board["late"]) == {}


def archer(query):
    return bt.RunQuery(query, into="post")


@pytest.mark.parametrize("steps", [0, 1])
def test_a_query_that_a_factory_was_given_is_saved_before_and_after_it_has_run(steps, tmp_path):
    world = bt.World()
    world.add("flag", (2, 1))
    world.spawn(functools.partial(archer, small_saves.POST))
    seen(world, steps)
    assert seen(reloaded(world, tmp_path, [archer])) == seen(world) == [("{'post': (2.0, 1.0)}", (0, 0))] * 3


SETTINGS = {
    "seconds": (lambda: bt.Sequence("s", True, [bt.Wait(50), Count()]), 1),
    "target": (lambda: bt.Sequence("s", True, [bt.MoveTo((9, 0))]), (0, 9)),
    "speed": (lambda: bt.Sequence("s", True, [bt.MoveTo((9, 0))]), 2.0),
    "times": (lambda: bt.Sequence("s", True, [bt.RunLimit(1, Count())]), 2),
    "chance": (lambda: bt.Sequence("s", True, [bt.Probability(0, Count())]), 1.0),
    "memory": (lambda: bt.Selector("s", True, [bt.Sequence("t", True, [Count(), idle()])]), False),
    "route": (lambda: bt.Sequence("s", True, [bt.Patrol([(9, 0)])]), [(0, 9), (9, 9)]),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_setting_that_the_game_has_changed_is_forked_and_saved(name, tmp_path):
    (tree, value), world, untouched = SETTINGS[name], bt.World(), bt.World()
    untouched.spawn(tree)
    setattr(world.spawn(tree).root.children[0], name, value)
    loaded = bt.World.load(world.save(tmp_path / "s.json", {"tree": tree}), None, {"tree": tree}, strict=True)
    assert seen(loaded) == check_forks(world) != seen(untouched)


def test_a_setting_that_was_edited_in_place_is_forked_and_one_that_a_fork_changed_is_forgotten():
    world = bt.World()
    patrol = world.spawn(lambda: bt.Patrol([(9, 0)])).root
    with world.fork() as future:
        future.agents[0].root.route.insert(0, (-9, 0))
        future.agents[0].root.speed = 5
    assert seen(world.fork(), 1)[0][1] == (1, 0)
    patrol.route.insert(0, (0, 9))
    assert check_forks(world)[0][1] == (0, 1)


def test_a_fork_has_the_settings_that_the_factory_drew():
    draws = itertools.count(1)
    world = bt.World()
    world.spawn(lambda: bt.Sequence("s", True, [bt.Wait(next(draws)), bt.Patrol([(9, next(draws))])]))
    assert check_forks(world)[-1][1] != (0, 0)


class Calls(bt.Node):
    def __init__(self):
        super().__init__()
        self.act = self.count

    def count(self):
        self.board["calls"] = self.board.get("calls", 0) + 1

    def update(self):
        self.act()
        return RUNNING


ADDED = {
    "leaf": lambda: bt.MoveTo((9, 0)),
    "branch": lambda: bt.Sequence("s", True, [bt.Wait(2), Count(), bt.MoveTo((9, 0))]),
    "decorator": lambda: bt.Repeat(None, bt.Cooldown(0.5, Count())),
    "chooser": lambda: bt.Repeat(None, bt.ShuffledSelector("any", [Count("a"), Count("b"), bt.Wait(1)])),
    "subtree": lambda: bt.Repeat(None, bt.Subtree(Count(), {"count": "outer"})),
    "stock": lambda: py_trees.composites.Sequence(
        "s",
        True,
        [
            py_trees.behaviours.TickCounter("c", 2, SUCCESS),
            py_trees.behaviours.SetBlackboardVariable("set", "done", 1, True),
        ],
    ),
    "helper": lambda: Uses(Ramp()),
    "method": Calls,
    "query": lambda: bt.Sequence("s", True, [bt.RunQuery(small_saves.POST, "post", claim=1), bt.MoveTo("post")]),
}


def open_ended():
    return bt.Parallel("root", "all", [idle()])


@pytest.mark.parametrize("steps", [0, 1])
@pytest.mark.parametrize("name", ADDED)
def test_a_node_that_was_added_is_forked_and_a_save_names_it(name, steps, tmp_path):
    world = bt.World(query_budget=50)
    root = world.spawn(open_ended).root
    world.add("flag", (4, 0))
    root.add_child(node := ADDED[name]())
    seen(world, steps)
    with pytest.raises(OutwitError, match="added while it ran") as refusal:
        world.save(tmp_path / "s.json")
    assert f"root / {node.name}" in str(refusal.value)
    assert check_forks(world, 5)[-1] != ("{}", (0, 0))


def test_an_added_node_does_not_lead_back_to_the_original():
    world = bt.World()
    root, player = world.spawn(open_ended).root, world.add("player")
    root.add_child(Watches(None))
    world.step(1)
    future = world.fork()
    future.board["player"].position = (7, 0)
    assert seen(future, 1)[0][0] == "{'x': 7.0}"
    root.add_child(bt.Do(lambda node: setattr(player, "position", (1, 1)), "shove"))
    with pytest.raises(OutwitError, match='"function" of root / shove'):
        world.fork()


def test_a_branch_that_was_taken_out_can_be_put_back_in_a_fork():
    world = bt.World()
    agent = world.spawn(lambda: bt.Parallel("root", "all", [idle(), bt.Sequence("spare", True, [])]))
    spare = agent.spare = agent.root.children[1]
    spare.add_child(Count())
    agent.root.remove_child(spare)
    for each in (world.fork(), world):
        each.agents[0].root.add_child(each.agents[0].spare)
        assert seen(each, 1)[0][0] == "{'count': 1}"


def test_a_system_with_slots_acts_on_the_forks_own_entities():
    @dataclasses.dataclass(slots=True)
    class Wind:
        victim: object
        name: str = "wind"

        def step(self, world, dt):
            self.victim.position = (5, 5)

        def get_state(self):
            return None

        def set_state(self, state):
            pass

    world = bt.World()
    world.add_system(Wind(world.add("kite")))
    run(future := world.fork(), 0.1)
    assert (world.board["kite"].position, future.board["kite"].position) == ((0, 0), (5, 5))


def test_a_query_that_was_cancelled_keeps_its_agents_place_in_the_queue(tmp_path):
    world = small_saves.queued()
    next(agent for agent in world.agents[1:-1] if not agent.order).root.stop(bt.Status.INVALID)
    copies = world.fork(), reloaded(world, tmp_path, [small_saves.surveyor])
    assert list(map(small_saves.outcome, copies)) == [small_saves.outcome(world)] * 2


def test_forks_in_threads_all_go_on_alike():
    world = small_saves.queued()

    def play(_):
        with world.fork() as future:
            return small_saves.outcome(future)

    with ThreadPoolExecutor(4) as pool:
        stories = list(pool.map(play, range(12)))
    assert stories == [small_saves.outcome(world)] * 12


def test_another_kind_of_random_generator_is_named(tmp_path):
    world = bt.World()
    world.rng = np.random.Generator(np.random.MT19937(1))
    for attempt in (world.fork, lambda: world.save(tmp_path / "s.json")):
        with pytest.raises(OutwitError, match=r"world\.rng"):
            attempt()


def test_a_plain_function_as_a_system_is_refused_with_a_remedy_that_works():
    world, steps = bt.World(), []
    with pytest.raises(OutwitError, match="SimpleNamespace"):
        world.add_system(lambda world, dt: None)
    world.add_system(types.SimpleNamespace(name="rules", step=lambda world, dt: steps.append(dt)))
    world.step(2)
    assert steps == [2]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_copying_a_world_points_to_forks(duplicate):
    with pytest.raises(OutwitError, match=r"world\.fork\(\)"):
        duplicate(bt.World())


def test_a_pickled_level_has_the_same_walls_markers_and_paths():
    level = eqs.Level((0, 0, 20, 20), [small_saves.LEVEL.obstacles], markers=[eqs.Marker("gate", (1, 1))])
    level = level.with_obstacle("door", shapely.box(8, 0, 10, 4))
    places = []
    for each in (level, pickle.loads(pickle.dumps(level))):
        world = bt.World(each)
        world.spawn(lambda: bt.MoveTo((15, 3)), (5, 3), speed=4)
        places.append((seen(world), each.markers[0].name, list(each.overlays)))
    assert places[0] == places[1]
    assert places[0][0][-1][1][1] > 10
