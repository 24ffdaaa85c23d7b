"""The characters, and the trees of all but the druid. Each thinks, and so strikes, once a second."""

from dataclasses import dataclass

from ... import bt
from . import rules

SPEED, BODY_RADIUS = 5.0, 0.5
ENRAGE_AT, ENRAGED = 70.0, 3.0
"""From this second on, the Lich's blows are this many times as hard."""
CRUSH, CRUSH_WARNING = 380.0, 3.0
AILMENT_LASTS = 14.0
PRIEST_HEAL = 45.0


@dataclass(frozen=True)
class Role:
    team: str
    kind: str
    health: float
    start: tuple[float, float]
    blow: float = 0.0
    reach: float = 2.0
    prefers: str = ""
    """Whom it attacks while that one lives."""


ROLES = {
    "druid": Role("party", "healer", 700, (6, 15)),
    "tank": Role("party", "tank", 1600, (12, 15), blow=25, prefers="lich"),
    "rogue": Role("party", "contact", 800, (10, 11), blow=60, prefers="lich"),
    "hunter": Role("party", "ranged", 700, (8, 21), blow=50, reach=16, prefers="add"),
    "priest": Role("party", "healer", 650, (6, 9), reach=16),
    "lich": Role("foes", "tank", 10500, (34, 15), blow=135, prefers="tank"),
    "add": Role("foes", "contact", 1800, (34, 23), blow=80),
}


def role_tree(name: str) -> bt.Node:
    role = ROLES[name]

    def in_reach(node: bt.Node) -> bool:
        return node.agent.distance_to(node.board["focus"]) <= role.reach

    act = bt.Sequence("act", memory=False, children=[bt.If(in_reach), bt.Do(mend if name == "priest" else attack)])
    # Short of its full reach, so that a step back by the other does not cost it a blow.
    approach = bt.MoveTo("focus", within=0.75 * role.reach)
    engage = [_focus(name), bt.Selector("engage", memory=False, children=[act, approach])]
    branches = [bt.If(rooted), *(_lich_powers() if name == "lich" else ())]
    return bt.Selector(name, memory=False, children=[*branches, bt.Sequence("fight", memory=False, children=engage)])


def _focus(name: str) -> bt.Node:
    if name == "add":
        ways = [bt.Cooldown(8, bt.Do(pick_anyone)), bt.If(has_focus), bt.Do(pick_anyone)]
        return bt.Selector("pick a victim", memory=False, children=ways)
    return bt.Do(pick_patient if name == "priest" else pick_enemy)


def _lich_powers() -> list[bt.Node]:
    crush = [bt.Cooldown(13, bt.Do(raise_staff)), bt.Wait(CRUSH_WARNING), bt.Do(crush_victim)]
    return [bt.Sequence("crush", memory=True, children=crush), bt.Cooldown(7, bt.Do(hex_someone))]


def side(world: bt.World, team: str) -> list[bt.Entity]:
    return [each for each in world.tagged("character") if each.team == team]


def _enemies(node: bt.Node) -> list[bt.Entity]:
    return side(node.world, "foes" if node.agent.team == "party" else "party")


def rooted(node: bt.Node) -> bool:
    return "root" in node.board["effects"]


def has_focus(node: bt.Node) -> bool:
    return node.board["focus"] is not None and node.board["focus"].alive


def pick_enemy(node: bt.Node) -> bool:
    preferred = node.board.get(ROLES[node.agent.name].prefers)
    node.board["focus"] = preferred or min(_enemies(node), key=node.agent.distance_to, default=None)
    return has_focus(node)


def pick_anyone(node: bt.Node) -> bool:
    node.board["focus"] = _any_enemy(node)
    return has_focus(node)


def pick_patient(node: bt.Node) -> None:
    node.board["focus"] = min(side(node.world, "party"), key=rules.health_share)


def attack(node: bt.Node) -> None:
    enraged = node.agent.name == "lich" and node.world.time >= ENRAGE_AT
    rules.strike(node.agent, node.board["focus"], ROLES[node.agent.name].blow * (ENRAGED if enraged else 1))


def mend(node: bt.Node) -> None:
    rules.heal(node.agent, node.board["focus"], PRIEST_HEAL)


def raise_staff(node: bt.Node) -> bool:
    """Announce a crushing blow, which a druid can see coming."""
    if not has_focus(node) or node.agent.distance_to(node.board["focus"]) > ROLES["lich"].reach:
        return False
    node.board["focus"].board["incoming"] = CRUSH
    return True


def crush_victim(node: bt.Node) -> None:
    victim = node.board["focus"]
    victim.board["incoming"] = 0.0
    rules.strike(node.agent, victim, CRUSH)


def hex_someone(node: bt.Node) -> None:
    if victim := _any_enemy(node):
        rules.afflict(victim, "poison" if rules.dice(node.world).random() < 0.5 else "malediction", AILMENT_LASTS)


def _any_enemy(node: bt.Node) -> bt.Entity | None:
    enemies = _enemies(node)
    return enemies[rules.dice(node.world).integers(len(enemies))] if enemies else None
