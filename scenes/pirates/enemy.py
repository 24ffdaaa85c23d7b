"""The enemies: choose a victim, chase it down, and choose again."""

import functools

from ... import bt
from ...bt.plans import ranking
from . import commands, things
from .cast import MONSTERS
from .island import BODY_RADIUS, NO_SWIMMING, Point, has_sea

THINK_RATE = 2.5
SENSES = bt.Senses(scans=False, reaction=(0.3, 0.6))
CROWD_RADIUS = 4.0
ATTENTION_SPAN = 6.0


def monster(kind: str) -> bt.Node:
    traits = MONSTERS[kind]
    hunt = [
        ranking.ChooseVictim("pirate", traits.nearness, kills=traits.kills, treasure=traits.treasure),
        bt.TimeLimit(ATTENTION_SPAN, ranking.attack(commands.strike, commands.REACH)),
    ]
    branches = [bt.Sequence("hunt", memory=True, children=hunt), bt.Do(lambda node: None, "Lurk")]
    if traits.is_timid:
        run = [ranking.Outnumbered("pirate", CROWD_RADIUS, friends="enemy"), bt.Flee("threats", 2 * CROWD_RADIUS)]
        branches.insert(0, bt.Sequence("run away", memory=True, children=run))
    act = bt.Selector("act", memory=False, children=branches)
    return bt.Sequence(kind, memory=False, children=[ranking.KeepUp(["pirate", "enemy"]), act])


def spawn(world: bt.World, kind: str, at: Point) -> bt.Agent:
    traits = MONSTERS[kind]
    enemy = world.spawn(
        functools.partial(monster, kind),
        at,
        speed=traits.speed,
        radius=BODY_RADIUS,
        tags=["enemy", kind],
        board=commands.fighter_board(traits.health, traits.speed, traits.blow),
        senses=SENSES,
        think_rate=THINK_RATE,
        costs=NO_SWIMMING if has_sea(things.level_of(world)) else None,
    )
    things.tell(enemy)
    return enemy
