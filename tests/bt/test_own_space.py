import math

import numpy as np
import pytest
import shapely
from playing import FAILURE, SUCCESS, idle, run
from tile_space import Rays, Tiles, in_wall, middle

from outwit import bt, eqs
from outwit.bt.plans import ranking
from outwit.common import OutwitError
from outwit.eqs.space.checked import CheckedNavigator, CheckedSight

WEST, EAST, GAP, SEALED = middle(2, 1), middle(7, 1), middle(5, 5), middle(9, 7)
HIDE = eqs.Query(
    eqs.Grid(radius=160, spacing=32), eqs.LineOfSight("guard").require(False), eqs.PathLength("self").prefer_low()
)


def tile_world(**options):
    return bt.World(**{"sight": Rays(), "navigator": Tiles()} | options)


def play(world, seconds, moved_by="world"):
    """Each agent's place after each step. No one may ever be in a wall."""
    trail = []
    for _ in range(round(seconds * 20)):
        world.step(0.05)
        for agent in world.agents if moved_by == "host" else ():
            for move in np.diag(agent.desired_velocity) * 0.05:
                if not in_wall(agent.position + move):
                    agent.position = agent.position + move
        trail.append([agent.position for agent in world.agents])
    assert not in_wall(trail).any()
    return trail


def guard():
    catch = bt.Sequence("catch", True, [bt.MoveTo("thief"), bt.Do(lambda node: node.board.update(caught=True))])
    chase = bt.When(bt.Sees("thief", forget_after=3), catch)
    return bt.Selector("guard", True, [chase, bt.When(bt.Noticed("noise", into="clue"), bt.MoveTo("clue")), idle()])


def thief():
    hide = bt.Sequence("hide", True, [bt.RunQuery(HIDE, into="spot"), bt.MoveTo("spot")])
    return bt.Selector("thief", True, [bt.When(bt.Sees("guard"), hide, abort="lower"), idle()])


def chase(moved_by="world", **options):
    world, body = tile_world(**options), {"radius": 8, "moved_by": moved_by, "senses": bt.Senses(sight=400)}
    world.spawn(guard, WEST, name="guard", speed=100, **body)
    world.spawn(thief, EAST, name="thief", speed=30, **body)
    return world, *world.agents


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_a_whole_chase_plays_with_no_level(moved_by):
    world, hunter, prey = chase(moved_by)
    assert play(world, 1, moved_by)[-1] == [WEST, EAST]
    assert (world.level, hunter.visible, hunter.can_see(prey)) == (None, [], False)
    world.noise(prey, radius=500, source=prey)
    trail = play(world, 8, moved_by)
    assert min(math.dist(places[0], GAP) for places in trail) < 16
    assert prey.results["spot"].items
    assert trail[-1][1] != EAST
    assert hunter.board["caught"]
    assert hunter.visible == [prey]


@pytest.mark.parametrize("query_budget", [300, math.inf])
def test_forks_and_saves_of_the_chase_go_on_exactly(tmp_path, query_budget):
    world, _, prey = chase(query_budget=query_budget)
    world.noise(prey, radius=500, source=prey)
    for _ in range(4):
        play(world, 0.8)
        fork, path = world.fork(), world.save(tmp_path / "save")
        loaded = bt.World.load(path, None, [guard, thief], sight=Rays(), navigator=Tiles(), strict=True)
        assert (fork.sight, fork.navigator) == (world.sight, world.navigator)
        assert play(fork, 0.6) == play(loaded, 0.6) == play(world, 0.6)
    with pytest.raises(OutwitError, match=r"sight|navigator"):
        bt.World.load(path, None, [guard, thief])


def test_the_world_hands_back_the_very_objects_and_forks_share_those_on_boards():
    sight, navigator = Rays(), Tiles()
    world = bt.World(eqs.Level((0, 0, 400, 400)), sight=sight, navigator=navigator)
    world.board["map"] = navigator
    assert (world.sight, world.navigator, world.fork().board["map"]) == (sight, navigator, navigator)
    world.navigator = None
    assert world.navigator is world.level.navigator


def test_queries_measure_by_the_games_own_answers():
    def values(measure):
        query = eqs.Query(eqs.Points([middle(4, 1), EAST, SEALED]), measure.prefer_low())
        return query.run(None, {"self": WEST}, sight=Rays(), navigator=Tiles()).values(0).tolist()

    assert values(eqs.PathLength("self")) == values(eqs.WalkingDistance("self")) == [64, 13 * 32, math.inf]
    assert (values(eqs.LineOfSight("self")), values(eqs.Reachable("self"))) == ([1, 0, 0], [1, 1, 0])
    assert values(eqs.Exposure("self"))[0] == 64
    with pytest.raises(OutwitError, match=r"clearance\(\). Define it in Tiles"):
        values(eqs.Clearance())


def test_a_crowd_in_a_corner_is_pushed_apart_but_never_into_a_wall():
    world = tile_world()
    for k in range(6):
        world.spawn(idle, (36 + k, 35 + k % 2), radius=8)
    places = play(world, 3)[-1]
    assert min(math.dist(a, b) for k, a in enumerate(places) for b in places[:k]) > 12


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_flee_finds_its_way_out_of_the_room(moved_by):
    world = tile_world()
    world.add("ogre", middle(1, 5))
    agent = world.spawn(lambda: bt.Flee("ogre", 170), middle(3, 5), speed=100, radius=6, moved_by=moved_by)
    play(world, 4, moved_by)
    assert agent.root.status is SUCCESS
    assert agent.distance_to(middle(1, 5)) >= 170


@pytest.mark.parametrize("extras", [0, 60])
def test_a_ranking_goes_by_the_games_own_paths(extras):
    world = tile_world()
    places = [middle(6, 1), middle(4, 6), SEALED] + [middle(10, 1)] * extras
    behind_wall, round_corner, sealed, *_ = (world.add(at=at, tags=["coin"]) for at in places)
    result = ranking.Ranker(ranking.Pool("coin", reward=320)).rank(world.add(at=middle(4, 1), board={"speed": 1}))
    assert (result.best, result.top_score, result.score_of(behind_wall)) == (round_corner, 2, 1)
    assert sealed not in result.ranked


def test_assigning_the_navigator_again_makes_agents_replan():
    class Door(Tiles):
        is_shut = False

        def path(self, start, goal, walker):
            return None if self.is_shut else super().path(start, goal, walker)

    world = tile_world(navigator=Door())
    order = world.spawn(idle, WEST, speed=50).move_to(EAST)
    world.navigator.is_shut = True
    run(world, 0.5)
    assert order.status == "moving"
    world.navigator = world.navigator
    world.step(0.1)
    assert order.status == "no path"


def test_a_path_that_stops_short_counts_as_none_and_a_spawn_in_a_wall_is_refused():
    world = tile_world(navigator=answering(Tiles, "path", lambda a, b, _: eqs.Path((a, GAP), complete=False)))
    agent = world.spawn(lambda: bt.MoveTo(EAST), WEST)
    world.step(0.1)
    assert agent.root.status is FAILURE
    with pytest.raises(OutwitError, match="inside a wall"):
        world.spawn(idle, (5, 5))


def answering(base, method, answer):
    return type("Mine", (base,), {method: lambda _, *question: answer(*question)})()


def ask_everything(**own):
    world, hunter, prey = chase(**own)
    hunter.can_see(prey)
    hunter.move_to(SEALED)
    world.spawn(idle, WEST, radius=8)
    world.noise(prey, radius=500, source=prey)
    trail = play(world, 0.5)
    tests = eqs.PathLength("self"), eqs.Reachable("self"), eqs.Exposure("self"), eqs.LineOfSight("self")
    query = eqs.Query(eqs.Points([EAST, GAP]), *(test.prefer_low() for test in tests))
    return trail, world.freeze_query(query, hunter)(None).scores.tolist()


def test_lists_and_32_bit_arrays_are_as_good_as_our_own_types():
    class Lists(Rays):
        def clear_lines(self, eyes, targets):
            return [int(clear) for clear in super().clear_lines(eyes, targets)]

    class Loose(Tiles):
        def path(self, start, goal, walker):
            found = super().path(start, goal, walker)
            return found and eqs.Path(np.array(found.points, np.float32))

        def can_walk(self, starts, ends, walker):
            return super().can_walk(starts, ends, walker).tolist()

        def lengths(self, *question):
            return super().lengths(*question).tolist()

    for found, expected in zip(ask_everything(sight=Lists(), navigator=Loose()), ask_everything(), strict=True):
        assert np.allclose(found, expected, atol=1e-3)


WRONG_BOOLS = {
    "one for all": lambda *_: True,
    "too few": lambda _, rows, *more: np.ones(len(rows) - 1, bool),
    "a column": lambda _, rows, *more: np.ones((len(rows), 1), bool),
    "NaN": lambda _, rows, *more: np.full(len(rows), math.nan),
    "distances": lambda _, rows, *more: np.full(len(rows), 0.5),
    "nothing": lambda *_: None,
    "a generator": lambda _, rows, *more: (True for _ in rows),
}
WRONG_LENGTHS = {
    "too few": lambda *_: [1.0],
    "NaN": lambda _, goals, *more: [math.nan] * len(goals),
    "negative": lambda _, goals, *more: [-1] * len(goals),
    "None for no way": lambda _, goals, *more: [None] * len(goals),
}
WRONG_PATHS = {
    "a list": lambda a, b, _: [a, b],
    "False": lambda *_: False,
    "empty": lambda *_: eqs.Path(()),
    "no start": lambda a, b, _: eqs.Path((GAP, b)),
    "no goal": lambda a, b, _: eqs.Path((a, middle(1, 1))),
    "backward": lambda a, b, _: eqs.Path((b, a)),
    "NaN": lambda a, b, _: eqs.Path((a, (math.nan, 0), b)),
    "a NaN length": lambda a, b, _: eqs.Path((a, b), math.nan),
    "three numbers": lambda a, b, _: eqs.Path(((*a, 0), (*b, 0))),
}
WRONG = {
    (Rays, "clear_lines"): WRONG_BOOLS,
    (Rays, "clear_from"): WRONG_BOOLS,
    (Rays, "clear_line"): {"nothing": lambda *_: None, "two": lambda *_: [True, True]},
    (Tiles, "can_walk"): WRONG_BOOLS,
    (Tiles, "reachable"): WRONG_BOOLS,
    (Tiles, "is_open"): {"nothing": lambda *_: None},
    (Tiles, "lengths"): WRONG_LENGTHS,
    (Tiles, "path"): WRONG_PATHS,
    (Tiles, "nearest"): {"NaN": lambda *_: (math.nan, 0), "a number": lambda *_: 3},
    (Tiles, "samples"): {
        "only lengths": lambda *_: np.ones(2),
        "NaN": lambda a, b, _, count: (np.ones(len(b)), np.full((len(b), count, 2), math.nan)),
    },
}


@pytest.mark.parametrize(("base", "method", "fault"), [(*key, fault) for key, each in WRONG.items() for fault in each])
def test_a_wrong_answer_is_refused_with_the_class_and_method_named(base, method, fault):
    own = {"sight" if base is Rays else "navigator": answering(base, method, WRONG[base, method][fault])}
    with pytest.raises((OutwitError, bt.NodeError), match=rf"Mine\.{method}\(\)"):
        ask_everything(**own)


@pytest.mark.parametrize("fault", WRONG_LENGTHS)
def test_a_ranking_refuses_wrong_least_costs(fault):
    world = tile_world(navigator=answering(Tiles, "least_costs", WRONG_LENGTHS[fault]))
    for _ in range(60):
        world.add(at=EAST, tags=["coin"])
    with pytest.raises(OutwitError, match=r"Mine\.least_costs\(\)"):
        ranking.Ranker(ranking.Pool("coin", reward=1)).rank(world.add(at=WEST))


def test_a_refused_path_leaves_the_move_that_was_under_way():
    navigator = Tiles()
    world = tile_world(navigator=navigator)
    agent = world.spawn(idle, WEST, speed=100)
    order, navigator.path = agent.move_to(middle(4, 1)), WRONG_PATHS["NaN"]
    with pytest.raises(OutwitError, match="finite"):
        agent.move_to(EAST)
    run(world, 1)
    assert (order.status, agent.position) == ("arrived", middle(4, 1))


@pytest.mark.parametrize("own", [{"sight": Rays}, {"sight": Tiles()}, {"navigator": lambda a, b: None}])
def test_only_an_instance_of_the_right_class_is_taken(own):
    with pytest.raises(OutwitError, match="an instance of your subclass"):
        bt.World(**own)


@pytest.mark.parametrize(
    ("base", "front"), [(eqs.Sight, CheckedSight(Rays())), (eqs.Navigator, CheckedNavigator(Tiles()))]
)
def test_the_checking_front_passes_on_all_that_a_game_may_define(base, front):
    public = {name for name in vars(base) if not name.startswith("_")}
    assert public <= {*vars(type(front)), *vars(front)}


class Fog(eqs.Level):
    def sees(self, a, b):
        return super().sees(a, b) & (np.linalg.norm(np.subtract(a, b), axis=-1) < 3)


class Streets(eqs.Level):
    def path(self, a, b, *more, **options):
        return eqs.Path((a, (b[0], a[1]), b))


@pytest.mark.parametrize(
    "change", [lambda level: level, lambda level: level.with_obstacle("a", shapely.box(0, 8, 1, 9))]
)
def test_senses_queries_and_movement_obey_a_subclass_of_level(change):
    world = bt.World(change(Fog((0, 0, 10, 10))))
    near, far = world.add(at=(2, 1)), world.add(at=(5, 5))
    agent = world.spawn(idle, (1, 1), senses=bt.Senses())
    world.step(0.1)
    assert (agent.visible, agent.can_see(near), agent.can_see(far)) == ([near], True, False)
    seen = eqs.Query(eqs.Points([(5, 5), (2, 1)]), eqs.LineOfSight((1, 1)).require(True))
    assert seen.run(world.level).items == [(2, 1)]

    world = bt.World(change(Streets((0, 0, 10, 10))))
    assert world.spawn(idle, (1, 1)).move_to((4, 5)).waypoints == [(4, 1), (4, 5)]
    assert world.fork().agents[0].move_to((5, 5)).waypoints == [(5, 1), (5, 5)]
    assert eqs.Query(eqs.Points([(4, 5)]), eqs.PathLength((1, 1)).prefer_low()).run(world.level).values(0) == [7]


@pytest.mark.parametrize(
    ("method", "measure"),
    [("sees", eqs.LineOfSight), ("path", eqs.PathLength), ("path_lengths", eqs.PathLength), ("clearance", None)],
)
def test_a_wrong_answer_from_a_subclass_of_level_is_refused(method, measure):
    level = type("Mine", (eqs.Level,), {method: lambda *_: [math.nan]})((0, 0, 10, 10))
    query = eqs.Query(eqs.Points([(5, 5)]), (measure((1, 1)) if measure else eqs.Clearance()).prefer_low())
    with pytest.raises(OutwitError, match=rf"Mine\.{method}\(\)"):
        query.run(level)
