"""The mind that ranks by what it can expect to gain and to lose. Amounts are in coins and seconds."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import bt
from ...bt.plans import ranking
from . import appraisal, commands, things
from .appraisal import FIGHTERS, POWER_UPS

Term = Callable[[bt.Entity, ranking.Targets], Any]

RACE = ranking.Race("pirate", interest=0.55, slack=0.5)
ONWARD = ranking.Onward(stops=2, trust=0.85)
MARGIN = 0.2
"""For `Plans`. Tours share their later stops, so their scores lie closer together than those of single targets."""
CAUTION = 1.5
"""A lost fight costs more than its toll, and a won one leaves wounds that draw the next hunter."""
INCOME = 1.5
"""Coins a second, which time as a ghost costs."""
CHEST_KEPT, PLUNDERED = 0.8, 0.35
"""The shares of a chest, and of what a rival drops, that end up with the one who went for them."""
CAUGHT = 0.2
"""The chance of catching one who is as fast, and is not coming for a fight."""
DECISIVE = 4
"""The odds of winning a fight are the ratio of health times strength, to this power."""
PICKING_UP = 1.2
"""Seconds to gather what a target drops."""

_BLOW = commands.WIND_UP + commands.RECOVERY
# The first of what a target drops is picked up well before the last.
_FIRST_COINS = 0.8


def time_left(me: bt.Entity) -> float:
    return max(me.board.get("ends_at", math.inf) - me.world.time, 0.0)


def stake(me: bt.Entity, targets: ranking.Targets) -> float:
    """The timid make more of it, and the brave less."""
    loss = appraisal.at_stake(me) + INCOME * min(appraisal.WALK_HOME, time_left(me))
    return CAUTION * loss * 2 * (1 - me.board["personality"].courage)


def no_time(me: bt.Entity, targets: ranking.Targets) -> float:
    return 0.0


def time_to_break(me: bt.Entity, targets: ranking.Targets) -> Any:
    blows = np.ceil(np.round(targets["health"] / (me.board["strength"] * _BLOW), 6))
    return blows * _BLOW + PICKING_UP


def victory(me: bt.Entity, foes: ranking.Targets) -> Any:
    against = foes["health"] * foes["strength"] / max(me.board["health"] * me.board["strength"], 1e-9)
    may_escape = foes.each(lambda foe: not ranking.can_catch(me, foe) and foe.board["target"] is not me)
    return np.where(may_escape, CAUGHT, 1.0) / (1 + against**DECISIVE)


def plunder(me: bt.Entity, rivals: ranking.Targets) -> Any:
    return PLUNDERED * things.DEATH_TOLL * rivals["treasure"]


@functools.cache
def _ambush(stay: Term) -> ranking.Ambush:
    return ranking.Ambush(stake, FIGHTERS, stay=stay, interest=0.2, slack=0.6)


def _pool(tag: str, reward: Any, chance: Term, work: Term = no_time, **more: Any) -> ranking.Pool:
    def chance_in_time(me: bt.Entity, targets: ranking.Targets) -> Any:
        return chance(me, targets) * (targets.seconds() + _FIRST_COINS * work(me, targets) <= time_left(me))

    def avoidable_risk(me: bt.Entity, targets: ranking.Targets) -> Any:
        """What is risked even at the safest coin speaks against nothing. So a hunted pirate flees from coin to coin."""
        coins = targets.others("treasure")
        anyway = _ambush(no_time)(me, coins).min() if coins else 0.0
        return np.maximum(_ambush(work)(me, targets) - anyway, 0)

    return ranking.Pool(tag, reward=reward, chance=chance_in_time, risk=avoidable_risk, difficulty=work, **more)


RANKER = ranking.Ranker(
    _pool("treasure", "value", RACE),
    _pool("power-up", POWER_UPS.reward, RACE, where=appraisal.can_carry),
    _pool("chest", CHEST_KEPT * appraisal.CHEST_WORTH, RACE, time_to_break, standoff=appraisal.CHEST_STANDOFF),
    _pool("enemy", appraisal.enemy_bounty, victory, time_to_break),
    _pool("pirate", plunder, victory, time_to_break),
    onward=ONWARD,
)
