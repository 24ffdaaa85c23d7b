"""What happens as time passes. Damage is a rate, so a long step of the look-ahead ends much as many short ones do."""

import math
from operator import attrgetter

from . import pieces, walking, waves
from .pieces import BREEDS, Building, Enemy, Hero, Point
from .state import State

_STANDOFF = 1.0
"""How far from a wall's centre an enemy stops."""
_NEXT_FOE = 6.0
"""How far a hero looks for another enemy, when the last has fallen."""
_LATELY = 30.0
"""The seconds over which zeal is taken."""
_by_x = attrgetter("x")


def advance(field: State, dt: float) -> None:
    field.time += dt
    while waves.arrival(field.wave, field.place) <= field.time:
        field.enemies.append(waves.recruit(field.seed, field.wave, field.place, field.new_number(), field.steepness))
        field.place += 1
        if field.place == waves.size(field.wave):
            field.wave, field.place = field.wave + 1, 0
    for hero in field.heroes.values():
        _toil(field, hero, dt)
    if field.enemies:
        standing = [each for each in field.buildings.values() if each.level]
        towers = [each for each in standing if each.kind == "tower"]
        field.enemies.sort(key=_by_x)
        _shoot(towers, field.enemies, dt)
        _march(field, [each for each in standing if each.kind == "wall"], towers, dt)
        for ruin in [each for each in standing if each.health <= 0]:
            del field.buildings[ruin.x, ruin.y]


def _shoot(towers: list[Building], enemies: list[Enemy], dt: float) -> None:
    """Each tower fires at the foremost enemy in range, and what a kill leaves over goes to the next."""
    reach, foremost = pieces.TOWER_RANGE, enemies[0].x
    for tower in towers:
        x, y = tower.x, tower.y
        if foremost > x + reach:
            continue
        damage = pieces.TOWER_DAMAGE[tower.level] * dt
        for enemy in enemies:
            dx = enemy.x - x
            if dx > reach:
                break
            if enemy.health > 0 and math.hypot(dx, enemy.y - y) <= reach:
                felt = 1 - BREEDS[enemy.breed].armour
                enemy.health -= damage * felt
                if enemy.health >= 0:
                    break
                damage = -enemy.health / felt


def _march(field: State, walls: list[Building], towers: list[Building], dt: float) -> None:
    marching, fury = [], waves.fury(field.wave)
    in_lane: dict[float, list[Building]] = {}
    for wall in walls:
        in_lane.setdefault(wall.y, []).append(wall)
    for enemy in field.enemies:
        if enemy.health <= 0:
            continue
        breed = BREEDS[enemy.breed]
        x, obstacle = enemy.x - breed.speed * dt, None
        if enemy.y in in_lane and not breed.leaps:
            for wall in in_lane[enemy.y]:
                if x < wall.x + _STANDOFF <= enemy.x:
                    x, obstacle = wall.x + _STANDOFF, wall
        if obstacle:
            obstacle.health -= fury * breed.damage * (dt - (enemy.x - x) / breed.speed)
        elif breed.range:
            for tower in towers:
                if math.hypot(tower.x - x, tower.y - enemy.y) <= breed.range:
                    tower.health -= fury * breed.damage * dt
                    break
        enemy.x = x
        if x > pieces.GOAL:
            marching.append(enemy)
        else:
            field.lives -= 1
    field.enemies = marching


def _toil(field: State, hero: Hero, dt: float) -> None:
    hero.zeal += ((hero.action == "fight") - hero.zeal) * dt / max(min(field.time, _LATELY), dt, 1e-9)
    if hero.action == "fight":
        _fight(field, hero, dt)
        return
    hero.health = min(hero.health + pieces.HERO_HEALING * dt, pieces.HERO_HEALTH)
    if not hero.action:
        hero.idled += dt
        return
    dt = walking.approach(hero, field.walls(), dt)
    if hero.action == "walk":
        is_done = dt > 0
    elif hero.action == "gather":
        hero.work_left -= dt
        is_done = hero.work_left <= 1e-9
        field.gold += pieces.LOAD * is_done
    else:
        building = field.buildings.get((hero.goal_x, hero.goal_y))
        is_done = building is None or (
            _repair(building, dt) if hero.action == "repair" else _build(field, building, dt)
        )
    if is_done:
        hero.action = ""


def _repair(building: Building, dt: float) -> bool:
    building.health = min(building.health + pieces.REPAIR_RATE * dt, building.max_health)
    return building.health == building.max_health


def _build(field: State, building: Building, dt: float) -> bool:
    if building.work_left > 0:
        building.work_left -= dt
        if building.work_left > 1e-9:
            return False
        building.level, building.work_left, building.health = building.level + 1, 0.0, building.max_health
        if building.kind == "wall":
            _clear_site(field, (building.x, building.y))
    return True


def _clear_site(field: State, wall: Point) -> None:
    """Whoever is where a wall goes up is put on the nearer side of it."""
    for hero in field.heroes.values():
        hero.x, hero.y = walking.clear_of([wall], (hero.x, hero.y))
    for enemy in field.enemies:
        if enemy.y == wall[1] and abs(enemy.x - wall[0]) < _STANDOFF:
            enemy.x = wall[0] + math.copysign(_STANDOFF, enemy.x - wall[0])


def _fight(field: State, hero: Hero, dt: float) -> None:
    """The goal follows the foe, so whoever is nearest to it is the one that the hero is after."""
    damage, walls = pieces.HERO_DAMAGE + pieces.FORGE_DAMAGE * field.forge_level, field.walls()
    while hero.action and dt > 1e-9:
        goal = hero.goal_x, hero.goal_y
        foe = field.enemy_nearest(goal)
        if foe is None or math.dist(goal, (foe.x, foe.y)) > _NEXT_FOE:
            hero.action = ""
            return
        hero.goal_x, hero.goal_y = foe.x, foe.y
        dt = walking.approach(hero, walls, dt)
        striking = min(dt, hero.work_left, foe.health / damage)
        dt, hero.work_left, foe.health = dt - striking, hero.work_left - striking, foe.health - damage * striking
        if foe.health <= 1e-9:
            foe.health, field.gold = 0.0, field.gold + pieces.BOUNTY
        hero.health = max(hero.health - BREEDS[foe.breed].damage * striking, 0)
        if hero.work_left <= 1e-9 or hero.health == 0:
            hero.action = ""
