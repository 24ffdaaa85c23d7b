"""The trees of all but the druid. Each thinks, and so strikes, once a second."""

from ... import bt
from . import rules
from .encounters import ROLES, Role

SPEED, BODY_RADIUS = 5.0, 0.5
ENRAGED = 3.0
"""How many times as hard the blows of an enraged foe are."""
CRUSH, CRUSH_WARNING = 380.0, 3.0
AILMENT_LASTS = 14.0


def role_tree(name: str) -> bt.Node:
    role = ROLES[name]

    def in_reach(node: bt.Node) -> bool:
        return node.agent.distance_to(node.board["focus"]) <= role.reach

    act = bt.Sequence("act", memory=False, children=[bt.If(in_reach), bt.Do(mend if role.mends else attack)])
    # Short of its full reach, so that a step back by the other does not cost it a blow.
    approach = bt.MoveTo("focus", within=0.75 * role.reach)
    engage = [_focus(role), bt.Selector("engage", memory=False, children=[act, approach])]
    branches = [bt.If(rooted), *_powers(role), bt.Sequence("fight", memory=False, children=engage)]
    return bt.Selector(name, memory=False, children=branches)


def _focus(role: Role) -> bt.Node:
    if role.fickle:
        ways = [bt.Cooldown(role.fickle, bt.Do(pick_anyone)), bt.If(has_focus), bt.Do(pick_anyone)]
        return bt.Selector("pick a victim", memory=False, children=ways)
    return bt.Do(pick_patient if role.mends else pick_enemy)


def _powers(role: Role) -> list[bt.Node]:
    powers: list[bt.Node] = []
    if role.crushes:
        crush = [bt.Cooldown(role.crushes, bt.Do(raise_staff)), bt.Wait(CRUSH_WARNING), bt.Do(crush_victim)]
        powers.append(bt.Sequence("crush", memory=True, children=crush))
    if role.hexes:
        powers.append(bt.Cooldown(role.hexes, bt.Do(hex_someone)))
    return powers


def side(world: bt.World, team: str | None) -> list[bt.Entity]:
    return [each for each in world.tagged("character") if each.team == team]


def blow_of(character: bt.Entity) -> float:
    """The average of its ordinary blows, as things stand."""
    role = ROLES[character.name]
    return role.blow * (ENRAGED if character.world.time >= role.enrages_at else 1) * _might(character)


def _might(character: bt.Entity) -> float:
    return character.board.get("might", 1.0)


def _enemies(node: bt.Node) -> list[bt.Entity]:
    return side(node.world, "foes" if node.agent.team == "party" else "party")


def rooted(node: bt.Node) -> bool:
    return "root" in node.board["effects"]


def has_focus(node: bt.Node) -> bool:
    return node.board["focus"] is not None and node.board["focus"].alive


def pick_enemy(node: bt.Node) -> bool:
    enemies, prefers = _enemies(node), ROLES[node.agent.name].prefers
    preferred = [each for each in enemies if each.board["class"] == prefers]
    node.board["focus"] = min(preferred or enemies, key=node.agent.distance_to, default=None)
    return has_focus(node)


def pick_anyone(node: bt.Node) -> bool:
    node.board["focus"] = _any_enemy(node)
    return has_focus(node)


def pick_patient(node: bt.Node) -> None:
    node.board["focus"] = min(side(node.world, node.agent.team), key=rules.health_share)


def attack(node: bt.Node) -> None:
    rules.strike(node.agent, node.board["focus"], blow_of(node.agent))
    _show_move(node)


def mend(node: bt.Node) -> None:
    rules.heal(node.agent, node.board["focus"], ROLES[node.agent.name].mends)
    _show_move(node)


def _show_move(node: bt.Node) -> None:
    """What an onlooker can tell, and so predict from."""
    node.board.update(last_target=node.board["focus"], last_move=(node.board["focus"], node.world.time))


def raise_staff(node: bt.Node) -> bool:
    """Announce a crushing blow, which a druid can see coming."""
    if not has_focus(node) or node.agent.distance_to(node.board["focus"]) > ROLES[node.agent.name].reach:
        return False
    node.board["focus"].board["incoming"] = CRUSH * _might(node.agent)
    return True


def crush_victim(node: bt.Node) -> None:
    victim = node.board["focus"]
    victim.board["incoming"] = 0.0
    rules.strike(node.agent, victim, CRUSH * _might(node.agent))


def hex_someone(node: bt.Node) -> None:
    if victim := _any_enemy(node):
        rules.afflict(victim, "poison" if rules.dice(node.world).random() < 0.5 else "malediction", AILMENT_LASTS)


def _any_enemy(node: bt.Node) -> bt.Entity | None:
    enemies = _enemies(node)
    return enemies[rules.dice(node.world).integers(len(enemies))] if enemies else None
