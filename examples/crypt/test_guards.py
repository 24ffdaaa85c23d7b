"""Checking a tree without a window: set the scene, let game time pass, and assert. Run `pytest examples/crypt`."""

import itertools
import math

import pytest
from guards import TILE, guarded_crypt


@pytest.fixture
def world():
    return guarded_crypt(seed=1, moved_by="world")  # with no game loop, the world does the moving


def let_pass(world, seconds):
    for _ in range(round(seconds * 10)):
        world.step(0.1)


def doing(guard):
    return guard.root.tip().name


def test_guards_patrol_to_different_posts(world):
    world.agents[1].position = world.agents[0].position
    let_pass(world, 0.1)
    assert [doing(guard) for guard in world.agents] == ["Move to post"] * 3
    assert all(
        math.dist(a.board["post"], b.board["post"]) > 3 * TILE for a, b in itertools.combinations(world.agents, 2)
    )


def test_a_guard_who_sees_the_player_gives_chase_and_calls_the_others(world):
    let_pass(world, 0.5)
    first, *others = world.agents
    for _ in range(10):  # keep the player just ahead of the guard, for longer than two reactions
        x, y = first.position
        world.board["player"].position = x + 10 * math.cos(first.heading), y + 10 * math.sin(first.heading)
        let_pass(world, 0.1)
    assert doing(first) == "Move to last_seen"
    assert [doing(guard) for guard in others] == ["Move to alarm"] * 2


def test_hard_guards_close_in_and_easy_ones_keep_away(world):
    def nearest_after_a_while(difficulty):
        with world.fork() as trial:
            trial.board["difficulty"] = difficulty
            let_pass(trial, 8)
            return min(guard.distance_to(trial.board["player"]) for guard in trial.agents)

    assert nearest_after_a_while("hard") < nearest_after_a_while("easy") - 3 * TILE
