"""Worlds on mesh levels. The depot is written with z up, and turned for a level whose y is up."""

import functools
import json
import math

import numpy as np
import pytest
import shapely
from depot import GALLERY, depot, idle, step
from onnx_files import linear_model

from outwit import bt, eqs
from outwit.common.axes import upright
from outwit.eqs.parts.measures.features import from_json, to_json


def is_on_ground(world, places):
    places = np.array(places)
    return np.abs(world.navigator.settle(places, eqs.Walker()) - places).max() < 1e-6


@pytest.mark.parametrize("name", ["dungeon.obj", "nav_test.obj"])
def test_walkers_make_the_trips_of_real_maps_on_the_ground_and_at_their_speed(levels, name):
    level = eqs.Level.load(levels / "meshes" / name, up="y", height=2, climb=0.9, slope=45)
    for number, (start, goal, length) in enumerate(
        json.loads((levels / "meshes/expected.json").read_text())[name]["trips"][::10]
    ):
        world = bt.World(level)
        agent = world.spawn(idle, start, speed=10, radius=0.6, moved_by="host" if number % 2 else "world")
        order, track = agent.move_to(goal), []
        while order.status == "moving":
            step(world, 0.1, hosted=[agent] * (number % 2))
            track.append(agent.position)
        assert order.status == "arrived"
        assert agent.distance_to(goal) < 0.5
        assert is_on_ground(world, track)
        # A host goes in straight lines, so it loses part of a step at each corner.
        assert 10 * world.time == pytest.approx(length, rel=0.2 if number % 2 else 0.05, abs=2)


def test_a_walker_opens_a_door_and_climbs_a_ladder_to_the_floor_above():
    world = bt.World(depot(1))
    agent = world.spawn(idle, (13, 0, 4.7), speed=6, radius=0.3)
    order = agent.move_to((24, GALLERY, 6))
    step(world, 4)
    assert (order.status, agent.position) == ("arrived", (24, GALLERY, 6))
    assert world.level.doors["gate"].is_open


def test_a_walker_takes_the_other_door_when_a_crate_fills_the_first():
    world = bt.World(depot(1).without_door("gate"))
    world.add(at=(15.15, 0, 4.75), radius=0.7)
    order = world.spawn(idle, (12, 0, 4.75), speed=10, radius=0.3).move_to((18, 0, 4.75))
    step(world, 3.5)
    assert order.status == "arrived"


@pytest.mark.parametrize("moved_by", ["world", "host"])
def test_two_crowds_pass_through_one_door_without_walking_into_each_other(moved_by):
    world = bt.World(depot(1).without_door("gate"))
    ends = [((12 - k // 2, 0, 4 + k % 2), (20.5 - k // 2, 0, 4 + k % 2)) for k in range(6)]
    ends += [(np.add(b, (0.2, 0, 0.1)), a) for a, b in ends]
    orders = [world.spawn(idle, a, speed=4, radius=0.4, moved_by=moved_by).move_to(b) for a, b in ends]
    while any(each.status == "moving" for each in orders) and world.time < 12:
        step(world, 0.1, hosted=world.agents if moved_by == "host" else ())
        places = world.positions_of(world.agents)
        assert np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(12, 1)].min() > 0.5
        assert is_on_ground(world, places)
    assert {each.status for each in orders} == {"arrived"}


def test_an_area_holds_only_the_points_of_its_own_floor():
    def inside(area):
        query = eqs.Query(eqs.Points([(19, 0, 9), (19, GALLERY, 9), (5, 0, 5)]), eqs.Inside(area).prefer_high())
        return query.run(depot(1)).values(0).tolist()

    assert inside("oil") == [1, 0, 0]
    assert inside(shapely.box(18, 8, 20, 10)) == [1, 1, 0]


def test_a_model_of_flat_features_scores_a_mesh_and_height_can_be_stored(tmp_path):
    features = [eqs.Distance("foe"), eqs.Facing("self", toward="foe"), from_json(to_json(eqs.Height("foe"), 1), 1)]
    model = eqs.ModelScore(linear_model(tmp_path / "model.onnx", [[1], [10], [100]]), features)
    query = eqs.Query(eqs.Points([(20, GALLERY, 9)]), model.prefer_high())
    assert query.run(depot(1), {"self": (20, 0, 2), "foe": (20, 0, 5)}).values(0) == pytest.approx([5 + 10 + 300])


def test_a_map_passes_the_doors_that_its_walker_can_open_and_keeps_off_forbidden_ground():
    level = depot(1).with_door("gate", shapely.box(15, 4, 15.3, 5.5), floor=0, key="brass")

    def heat(place, **walker):
        danger = bt.Influence(bt.World(level), cell=1, **walker)
        danger.stamp((14.5, 0, 4.5), radius=8)
        return danger.at(place)

    assert heat((16.5, 0, 4.5)) == 0
    assert heat((16.5, 0, 4.5), keys=["brass"]) == pytest.approx(1 - 0.96 * 2 / 8)
    assert heat((18.5, 0, 7.5), keys=["brass"]) > 0
    assert heat((18.5, 0, 7.5), keys=["brass"], costs={"oil": math.inf}) == 0


POST = eqs.Query(
    eqs.Grid(radius=9, spacing=1.5),
    eqs.LineOfSight("thief").require(True),
    eqs.Height("thief").prefer_high(2),
    eqs.Distance("thief").prefer_near(7),
    eqs.PathLength("self").prefer_low(0.3),
)


def archer():
    return bt.Sequence("Post", True, [bt.RunQuery(POST, "post", claim=1.5), bt.MoveTo("post"), bt.Face("thief")])


def hound():
    return bt.MoveTo("thief", intercept=True)


def thief():
    return bt.Patrol("route")


def heist(up, **settings):
    world, at = bt.World(depot(up), **settings), functools.partial(upright, up=up)
    route = [at((17.0, 3.0, 0.0)), at((24.0, 6.0, GALLERY))]
    world.spawn(thief, at((8, 4, 0)), name="thief", speed=6, radius=0.3, board={"route": route})
    for y in (7, 9, 11):
        world.spawn(archer, at((3, y, 0)), speed=5, radius=0.3, team="red", senses=bt.Senses(sight=15, fov=3))
    world.spawn(hound, at((2, 2, 0)), speed=5, radius=0.3)
    return world


def story(world, seconds):
    told = []
    for _ in range(round(10 * seconds)):
        world.step(0.1)
        for each in world.agents:
            told += [*upright(each.position, world.level.up), each.heading, *(other.id for other in each.visible)]
    return told


def test_a_game_is_the_same_with_y_or_z_up_and_goes_on_exactly_in_a_fork_and_after_a_load(tmp_path):
    world = heist(1)
    assert story(world, 2.5) == pytest.approx(story(heist(2), 2.5), abs=1e-6)
    assert max(each.position[1] for each in world.agents) == GALLERY
    loaded = bt.World.load(world.save(tmp_path / "game"), depot(1), [archer, hound, thief], strict=True)
    assert story(world.fork(), 1.5) == story(loaded, 1.5) == story(world, 1.5)


def test_queries_in_a_batch_get_the_answers_that_they_get_alone():
    world = heist(1, batch_queries=True, query_budget=math.inf)
    archers = world.agents[1:4]
    alone = [world.freeze_query(POST, each)(None) for each in archers]
    world.step(0)
    for agent, expected in zip(archers, alone, strict=True):
        assert agent.results["post"].items == expected.items
        assert agent.results["post"].scores.tolist() == expected.scores.tolist()


def test_a_crowd_gets_round_the_foot_of_the_stairs_both_ways():
    world = bt.World(depot(1))
    pairs = [((7 + k, 0, 7), (12 + k, GALLERY, 9.5)) for k in range(4)]
    pairs += [((11 + k, GALLERY, 8.6), (7 + k, 0, 6)) for k in range(4)]
    orders = [world.spawn(idle, a, speed=5, radius=0.4).move_to(b) for a, b in pairs]
    step(world, 7)
    assert {each.status for each in orders} == {"arrived"}
