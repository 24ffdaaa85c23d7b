"""Checking a tree without a window: set the scene, let game time pass, and assert. Run `pytest examples/crypt`."""

import itertools
import math

import pytest
from guards import LEVEL, TILE, guarded_crypt

from outwit import bt


@pytest.fixture
def world():
    return guarded_crypt(seed=1, moved_by="world")  # with no game loop, the world does the moving


def let_pass(world, seconds):
    for _ in range(round(seconds * 10)):
        world.step(0.1)


def doing(agent):
    return agent.root.tip().name


def test_guards_patrol_to_different_posts(world):
    world.agents[1].position = world.agents[0].position
    let_pass(world, 0.1)
    assert [doing(each) for each in world.agents] == ["Move to post"] * 4
    assert all(
        math.dist(a.board["post"], b.board["post"]) > 3 * TILE for a, b in itertools.combinations(world.agents, 2)
    )


def test_a_guard_who_sees_the_player_gives_chase_and_calls_the_others(world):
    let_pass(world, 0.5)
    first, *others = world.agents
    for _ in range(10):  # keep the player just ahead of the guard, for longer than two reactions
        x, y, floor = first.position
        world.board["player"].position = x + 10 * math.cos(first.heading), y + 10 * math.sin(first.heading), floor
        let_pass(world, 0.1)
    assert doing(first) == "Move to last_seen"
    assert [doing(each) for each in others] == ["Move to alarm"] * 3


def test_hard_guards_close_in_and_easy_ones_keep_away(world):
    def nearest_after_a_while(difficulty):
        with world.fork() as trial:
            trial.board["difficulty"] = difficulty
            let_pass(trial, 8)
            return min(each.distance_to(trial.board["player"]) for each in trial.agents)

    assert nearest_after_a_while("hard") < nearest_after_a_while("easy") - 3 * TILE


def errand():
    return bt.MoveTo("goal")


def sent(start, goal, **body):
    world = bt.World(LEVEL)
    world.board["goal"] = goal
    return world, world.spawn(errand, at=start, speed=2 * TILE, radius=13, **body)


def crossed(start, goal, **body):
    """The links and doors that a guard uses on its way."""
    (world, guard), names = sent(start, goal, **body), []
    while guard.root.status is not bt.Status.SUCCESS:
        let_pass(world, 0.1)
        assert guard.root.status is not bt.Status.FAILURE
        names += [crossing.name] if (crossing := world.crossing_of(guard)) else []
    return list(dict.fromkeys(names))


def test_guards_drop_through_the_hole_and_have_to_climb_back():
    above, below = (560, 240, 128), (560, 240, 0)
    assert crossed(above, below) == ["hole"]
    assert crossed(below, above) == ["ladder"]


def test_only_the_warden_goes_through_the_iron_gate():
    west, east = (432, 320, 0), (560, 320, 0)
    assert crossed(west, east, keys=LEVEL.find_markers("warden")[0].properties["keys"]) == ["iron gate"]
    assert crossed(west, east) == ["stairs", "hole"]


def test_guards_wade_slowly():
    world, guard = sent((192, 410, 0), (400, 410, 0))
    let_pass(world, 1)
    assert math.dist(guard.position, (192, 410, 0)) == pytest.approx(2 * TILE * LEVEL.floors[0].areas["water"].speed)


def test_a_save_taken_on_the_ladder_resumes_exactly(tmp_path):
    world, guard = sent((880, 500, 0), (880, 500, 128))
    while not 0 < guard.position[2] < 128:
        let_pass(world, 0.1)
    loaded = bt.World.load(world.save(tmp_path / "ladder.json"), LEVEL, trees=[errand], strict=True)
    for _ in range(25):
        let_pass(world, 0.1)
        let_pass(loaded, 0.1)
        assert loaded.agents[0].position == guard.position
    assert guard.position[2] == 128
