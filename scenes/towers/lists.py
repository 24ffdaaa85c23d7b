"""Companions that follow a fixed list of rules: the scripts that the complementary one is measured against."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from . import pieces
from .field import Field
from .pieces import Point
from .state import PLAYER

RULES = ("alarm", "brute", "join", "repair", "wall", "upgrade", "tower", "forge")
_PURCHASES = ("wall", "upgrade", "tower", "forge")


@dataclass(frozen=True)
class Orders:
    """The first rule that applies is followed, and if none does, the companion gathers."""

    rules: tuple[str, ...]
    spare: float = 30
    """The gold from which it upgrades."""
    tower_spare: float = 30
    wall_spare: float = 10
    forge_spare: float = 30
    spree: float = 0
    """How much lower those are just after a purchase, which saves it walks."""
    front: float = 16
    """The x near which it builds."""
    wall_gap: float = 0
    """How far beyond that its walls stand."""
    walls: int = 0
    """How many it keeps in each lane."""
    forge_levels: int = 0
    """The level up to which it forges."""
    worn: float = 0
    """The share of a building's health below which it repairs."""
    calm: float = 0
    """The seconds before which it neither fights nor builds walls."""
    alarm: float = 0
    """The x within which it fights the foremost enemy."""
    brute_alarm: float = 0
    join_within: float = 0
    """How near the player's fight must be for it to join in."""
    pursuit: float = 0
    """How much further those three reach once it is fighting."""
    rested: float = pieces.FIT_TO_FIGHT
    """The health that it wants before it starts a fight."""
    shares_foes: bool = True
    """Whether an alarm also sends it at the enemy that the player is fighting."""


# `benchmarks/companion_lists.py` searches for better ones.
THRIFTY = Orders(("upgrade", "tower"), spare=80, tower_spare=120, spree=105, front=18.1)
BEST = Orders(
    ("alarm", "wall", "upgrade", "brute", "forge", "tower", "join"),
    spare=55,
    tower_spare=100,
    wall_spare=65,
    front=9.6,
    wall_gap=-3.2,
    walls=3,
    forge_levels=27,
    calm=50,
    alarm=14.2,
    brute_alarm=14.4,
    join_within=0.7,
    pursuit=6.3,
    shares_foes=False,
)


def choose(orders: Orders, field: Field, name: str, last: str, reserve: float = 0) -> tuple[str, Point]:
    """What a hero does next. `last` is its previous action."""
    hero, is_calm = field.heroes[name], field.time < orders.calm
    gold = field.gold + orders.spree * (last in _PURCHASES)
    spares = {"wall": orders.wall_spare, "tower": orders.tower_spare, "forge": orders.forge_spare}
    for rule in orders.rules:
        if rule in _PURCHASES:
            can_pay = gold >= spares.get(rule, orders.spare) and field.gold - reserve >= pieces.PRICES[rule]
            action, spot = rule, can_pay and not (is_calm and rule == "wall") and _site(orders, field, rule)
        elif rule == "repair":
            action, spot = rule, _most_worn(orders, field)
        else:
            is_fit = not is_calm and (last == "fight" or hero.health >= orders.rested)
            action, spot = "fight", is_fit and _foe(orders, field, hero, rule, orders.pursuit * (last == "fight"))
        if spot and field.is_possible(name, action, spot):
            return action, spot
    return "gather", min(pieces.MINES, key=lambda mine: math.dist(mine, (hero.x, hero.y)))


def _foe(orders: Orders, field: Field, hero: pieces.Hero, rule: str, pursuit: float) -> Point | None:
    player = field.heroes[PLAYER]
    taken = field.enemy_nearest((player.goal_x, player.goal_y)) if player.action == "fight" else None
    if rule == "join":
        is_near = taken and math.hypot(taken.x - hero.x, taken.y - hero.y) < orders.join_within + pursuit
        return (taken.x, taken.y) if taken and is_near else None
    limit = (orders.brute_alarm if rule == "brute" else orders.alarm) + pursuit
    foes = [each for each in field.enemies if each.x < limit and (rule == "alarm" or each.breed == "brute")]
    return min(((each.x, each.y) for each in foes if orders.shares_foes or each is not taken), default=None)


def _most_worn(orders: Orders, field: Field) -> Point | None:
    attended = [(hero.goal_x, hero.goal_y) for hero in field.heroes.values() if hero.action == "repair"]
    states = [(each.health / each.max_health, at) for at, each in field.buildings.items() if at not in attended]
    condition, spot = min(states, default=(1, None))
    return spot if condition < orders.worn else None


def _site(orders: Orders, field: Field, purchase: str) -> Point | None:
    if purchase == "forge":
        forge = field.buildings.get(pieces.FORGE)
        return pieces.FORGE if field.forge_level < orders.forge_levels and not (forge and forge.work_left) else None
    if purchase == "upgrade":
        towers = [each for each in field.buildings.values() if each.kind == "tower" and not each.work_left]
        return _central(((each.x, each.y) for each in towers if each.level < pieces.TOP_LEVEL), orders.front)
    free = [site for site in pieces.SITES[purchase] if site not in field.buildings]
    if purchase == "tower":
        return _central(free, orders.front)
    counts = {lane: sum(y == lane for _, y in field.buildings) for lane in pieces.LANES}
    fewest = min(counts.values())
    sites = [site for site in free if counts[site[1]] == fewest < orders.walls]
    return _central(sites, orders.front + orders.wall_gap)


def _central(sites: Iterable[Point], x: float) -> Point | None:
    return min(sites, key=lambda site: abs(site[0] - x) + 2 * abs(site[1] - pieces.BASE[1]), default=None)
