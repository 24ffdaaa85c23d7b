import math
import random

import pytest
import shapely

from outwit.scenes import towers
from outwit.scenes.towers import pieces, walking
from outwit.scenes.towers.field import Field
from outwit.scenes.towers.game import Towers, load
from outwit.scenes.towers.pieces import Enemy, Hero

WALL, WEST, EAST = (10.5, 10.5), (8, 10.5), (13, 10.5)


def test_a_wall_is_an_obstacle_of_the_level_from_when_it_is_built_until_it_is_broken(tmp_path):
    game = towers.make(0, {"player": "human"})
    game.command("wall", WALL)
    game.step()
    assert game.world.level.path(WEST, EAST).length == 5
    for _ in range(12):
        game.step()
    fork, loaded = Towers(game.world.fork(), game.settings), load(game.world.save(tmp_path / "game.json"))
    for each in (game, fork, loaded):
        assert each.world.level.path(WEST, EAST).length == pytest.approx(2.5 + 1 + 2.5)
        each.field.buildings[WALL].health = 0
        each.field.enemies.append(Enemy(99, "grunt", 40, 4.5, 9, 9))
        each.step()
        assert each.world.level.path(WEST, EAST).length == 5


def test_heroes_get_round_any_walls_by_nearly_the_shortest_way():
    rng, detours = random.Random(0), []
    for _ in range(4):
        walls, level = rng.sample(pieces.SITES["wall"], 14), towers.make(0, {"companion": "none"}).world.level
        boxes = [shapely.box(x - 0.5, y - 1.5, x + 0.5, y + 1.5) for x, y in walls]
        level = level.with_obstacle("walls", solid := shapely.union_all(boxes))
        for _ in range(15):
            start, goal = ((rng.uniform(5, 37), rng.uniform(1, 20)) for _ in range(2))
            start = walking.clear_of(walls, start)
            hero, steps = Hero(*start, action="walk", goal_x=goal[0], goal_y=goal[1]), [start]
            while not walking.approach(hero, walls, 0.05) and len(steps) < 999:
                steps.append((hero.x, hero.y))
            assert math.dist((hero.x, hero.y), goal) <= 0.6
            assert not shapely.contains_xy(solid, steps).any()
            detours.append(0.3 * (len(steps) - 1) - level.path(start, (hero.x, hero.y)).length)
    assert max(detours) < 0.6


def test_whoever_is_on_the_site_of_a_new_wall_is_put_beside_it():
    field = Field(0)
    field.heroes["player"] = hero = Hero(10.3, 10.0)
    field.perform("player", "wall", WALL)
    field.advance(1.25)
    field.enemies = [Enemy(1, "brute", 10.7, 10.5, 9, 9)]
    field.advance(0.25)
    assert (hero.x, field.enemies[0].x) == (9.9, 11.5)
