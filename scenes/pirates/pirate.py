"""A pirate's tree. Its mind decides only which target a plan is for; all else is the same for every mind."""

import functools
import math

from ... import bt, eqs
from ...bt.plans import ranking
from . import appraisal, combat, commands, shrewd, swimming, things
from .appraisal import FIGHTERS
from .cast import CHARACTERS
from .island import BODY_RADIUS, Point, has_sea

THINK_RATE = 5.0
SENSES = bt.Senses(scans=False, reaction=(0.15, 0.4))
SAFE_DISTANCE = 8.0
LONGEST_FIGHT = 8.0

_STROLL = eqs.Query(
    eqs.Donut(inner=3, outer=6, rings=2, count=8),
    eqs.PathLength("self").within(0, 8),
    eqs.Distance(eqs.Tagged("pirate")).prefer_high(),
    pick=eqs.RandomBest(0.3),
    name="stroll",
)


def is_ghost(node: bt.Node) -> bool:
    return "ghost" in node.agent.tags


def is_in_water(node: bt.Node) -> bool:
    return commands.is_adrift(node.agent)


def is_on_the_attack(node: bt.Node) -> bool:
    return node.board.get("plan") in ("fight", *FIGHTERS)


def big_moves(zone: tuple[float, float]) -> bt.Node:
    special = [
        bt.If(lambda node: commands.can_use_special(node.agent), "Special is ready"),
        ranking.InZone(FIGHTERS, *zone),
        bt.Do(lambda node: commands.special(node.agent, node.board["aim"]), "Special"),
    ]
    charge = [
        bt.If(lambda node: commands.can_charge(node.agent), "Charge is ready"),
        ranking.LinedUp(FIGHTERS, commands.CHARGE_LENGTH, commands.CHARGE_WIDTH),
        bt.Do(lambda node: commands.charge(node.agent, node.board["aim"]), "Charge"),
    ]
    either = [bt.Sequence("special", False, special), bt.Sequence("charge", False, charge)]
    when_attacking = bt.When(is_on_the_attack, bt.Selector("either", False, either))
    return bt.Selector("big moves", False, [when_attacking, bt.Do(lambda node: None, "Save them")])


def out_of_action() -> list[bt.Node]:
    # A ghost whose way home fails tries again. It must not fall through to the plans of the living.
    haunt = bt.Selector("haunt", False, [bt.MoveTo("home", combat.HOME_RADIUS / 2), bt.Wait(0)])
    return [bt.When(is_ghost, haunt), bt.When(is_in_water, bt.Do(swimming.swim_ashore))]


def has_a_target(node: bt.Node) -> bool:
    target = node.board["target"]
    return target is not None and target.alive and "ghost" not in target.tags


def human_tree() -> bt.Node:
    """It goes after the target that a person has pointed at. All else is up to them."""
    attack = ranking.attack(commands.strike, commands.REACH, standoff=appraisal.CHEST_STANDOFF, patience=math.inf)
    return bt.Selector("pirate", False, [*out_of_action(), bt.When(has_a_target, attack), bt.Wait(0, "Await orders")])


def plans(mind: str, subtrees: dict[str, bt.Node]) -> bt.Node:
    rolls = {"pirate": "aggression"}
    if mind == "shrewd":
        return ranking.Plans(shrewd.RANKER, subtrees, rolls=rolls, margin=shrewd.MARGIN)
    return ranking.Plans(appraisal.ranker(mind), subtrees, rolls=rolls)


def pirate_tree(mind: str, character: str, may_swim: bool = False) -> bt.Node:
    if mind == "human":
        return human_tree()
    looting = appraisal.looting()
    attack = functools.partial(ranking.attack, commands.strike, commands.REACH, looting=looting)
    subtrees = {
        "treasure": ranking.collect(looting),
        "power-up": ranking.collect(looting),
        "chest": attack(standoff=appraisal.CHEST_STANDOFF),
        "enemy": attack(),
        "pirate": attack(),
    }
    aims = [
        ranking.FightOrFlee(bt.TimeLimit(LONGEST_FIGHT, attack()), bt.Flee("threats", SAFE_DISTANCE)),
        plans(mind, subtrees),
        bt.Sequence("stroll", True, [bt.RunQuery(_STROLL, into="goal"), bt.MoveTo("goal")]),
    ]
    on_land = [big_moves(CHARACTERS[character].zone), bt.Selector("aims", False, aims)]
    states = [*out_of_action(), ranking.Block(commands.guard, bt.Sequence("on land", False, on_land))]
    every_tick = [
        ranking.KeepUp(subtrees),
        *([bt.Do(swimming.weigh_swimming)] if may_swim else []),
        ranking.UsePowerUps(appraisal.POWER_UPS, commands.use),
        bt.Selector("states", False, states),
    ]
    return bt.Sequence("pirate", False, every_tick)


def spawn(world: bt.World, name: str, mind: str, character: str, home: Point) -> bt.Agent:
    traits = CHARACTERS[character]
    board = {
        **commands.fighter_board(traits.health, traits.speed, traits.blow),
        **dict.fromkeys(("treasure", "loot", "deaths", "fights", "power_ups_used"), 0),
        "personality": traits.personality,
        "zone": traits.zone,
        "home": home,
        "power_ups": [],
        "truce_at": {},
        "is_human": mind == "human",
    }
    return world.spawn(
        functools.partial(pirate_tree, mind, character, has_sea(things.level_of(world))),
        home,
        name=name,
        speed=traits.speed,
        radius=BODY_RADIUS,
        tags=["pirate", character],
        board=board,
        senses=SENSES,
        think_rate=THINK_RATE,
    )
