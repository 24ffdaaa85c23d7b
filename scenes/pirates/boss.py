"""The island's god: it sleeps on a hoard, and fights in phases that a player can learn to read."""

import math

from ... import bt
from ...bt.plans import ranking
from . import commands, enemy, things
from .island import NO_SWIMMING, Point, has_sea

HEALTH, SPEED, BLOW, RADIUS = 600.0, 3.0, 25.0, 0.7
HOARD = 120
WAKES_WITHIN, LEASH = 5.0, 10.0
"""How near a pirate wakes it, and how far from its lair it follows one."""
SLAM_RADIUS = 3.0
WARNING, SPENT, ROAR = 1.0, 2.5, 1.0
"""Seconds for which it stands still: before a slam, after it, and when it flies into a rage."""
RAGE = 1.3
"""What its speed and its blows are multiplied by, from half its health on."""
THINK_RATE = 5.0


def is_disturbed(node: bt.Node) -> bool:
    return any(node.agent.distance_to(each) <= WAKES_WITHIN for each in node.world.tagged("pirate"))


def has_strayed(node: bt.Node) -> bool:
    return node.agent.distance_to(node.board["home"]) > LEASH


def is_provoked(node: bt.Node) -> bool:
    return node.board["health"] <= HEALTH / 2 and not node.board["is_enraged"]


def can_slam(node: bt.Node) -> bool:
    is_in_range = any(node.agent.distance_to(each) <= SLAM_RADIUS for each in node.world.tagged("pirate"))
    return is_in_range and commands.can_use_special(node.agent)


def warn(node: bt.Node) -> None:
    """So that pirates can block. The slam comes at the first thought after the warning has run out."""
    near = [each for each in node.world.tagged("pirate") if node.agent.distance_to(each) <= WAKES_WITHIN]
    node.world.notify(near, "swing", node.agent.position, node.agent, node.world.time + WARNING + 1 / THINK_RATE)


def slam(node: bt.Node) -> None:
    commands.special(node.agent, node.agent.position)


def rage(node: bt.Node) -> None:
    board = node.board
    board.update({key: RAGE * board[key] for key in ("speed", "blow", "strength")}, is_enraged=True)
    board["special_at"] = node.world.time


def god() -> bt.Node:
    hunt = [
        ranking.ChooseVictim("pirate", nearness=1, treasure=0.5),
        bt.TimeLimit(enemy.ATTENTION_SPAN, ranking.attack(commands.strike, commands.REACH)),
    ]
    states = {
        "sleep": bt.Wait(math.inf),
        "hunt": bt.Sequence("hunt", True, hunt),
        "slam": bt.Sequence("slam", True, [bt.Do(warn), bt.Wait(WARNING), bt.Do(slam)]),
        "spent": bt.Wait(SPENT),
        "rage": bt.Sequence("rage", True, [bt.Do(rage), bt.Wait(ROAR)]),
        "go home": bt.MoveTo("home", within=1, partial=True),
    }
    transitions = [
        (("sleep", "hunt", "spent", "go home"), is_provoked, "rage"),
        ("sleep", is_disturbed, "hunt"),
        ("hunt", has_strayed, "go home"),
        ("hunt", can_slam, "slam"),
        ("hunt", bt.Status.FAILURE, "go home"),
        ("slam", bt.Status.SUCCESS, "spent"),
        (("spent", "rage"), bt.Status.SUCCESS, "hunt"),
        ("go home", bt.Status.SUCCESS, "sleep"),
        ("go home", bt.Status.FAILURE, "sleep"),
    ]
    return bt.Sequence("god", False, [ranking.KeepUp("pirate"), bt.StateMachine("boss", states, transitions)])


def spawn(world: bt.World, lair: Point) -> bt.Agent:
    own = {"home": lair, "zone": (SLAM_RADIUS, math.tau), "bounty": HOARD, "is_enraged": False}
    boss = world.spawn(
        god,
        lair,
        name="boss",
        speed=SPEED,
        radius=RADIUS,
        mass=math.inf,
        tags=["enemy", "boss"],
        board=commands.fighter_board(HEALTH, SPEED, BLOW) | own,
        senses=enemy.SENSES,
        think_rate=THINK_RATE,
        costs=NO_SWIMMING if has_sea(things.level_of(world)) else None,
    )
    things.tell(boss)
    return boss
