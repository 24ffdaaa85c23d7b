"""The druid's tree. All druids move alike and cast through `rules.cast`; only how they choose differs."""

import functools
import math
from collections.abc import Iterable
from pathlib import Path

from ... import bt
from ...bt.plans import bayes
from . import rules, seer
from .roles import side
from .scripts import SCRIPTS
from .spells import DRUID

SHIPPED = {
    druid: Path(__file__).with_name(f"{file}.json")
    for druid, file in (("bayes", "authored"), ("learned", "learned"), ("seer", "seer"))
}
BEHIND_THE_TANK = 9.0


@functools.lru_cache(maxsize=16)
def _tables(path: Path, version: int) -> bayes.Tables:
    """`version` is there for the cache, so that an edited file is read again."""
    return bayes.Tables.load(path)


def druid_tree(druid: str, file: str | None, version: int, sample: bool) -> bt.Node:
    if druid == "human":
        return bt.Wait(math.inf, name="Await commands")
    if druid in SCRIPTS:
        wishes = SCRIPTS[druid]

        def cast_first_wish(node: bt.Node) -> bool:
            return any(not rules.cast(node.agent, skill, target) for skill, target in wishes(node.agent))

        act = [bt.Do(cast_first_wish)]
    else:
        tables = _tables(Path(file or SHIPPED[druid]), version)
        fighter = seer.fighter_for(tables) if druid == "seer" else DRUID
        act = [bayes.Choose(tables, fighter, sample=sample), bt.Do(cast_choice)]
    fight = [bt.If(casting), bt.Sequence("act", memory=False, children=act), bt.Wait(0, name="Hold")]
    branches = [bt.Selector("fight", memory=False, children=fight), bt.Follow(front_line, BEHIND_THE_TANK)]
    return bt.Sequence("druid", memory=False, children=branches)


def front_line(druid: bt.Agent) -> bt.Entity:
    return druid.world.board["tank"] or next(iter(side(druid.world, "foes")), druid)


def casting(node: bt.Node) -> bool:
    return node.board["casting"] is not None or seer.resting(node)


def cast_choice(node: bt.Node) -> bool:
    if node.board["skill"] == seer.REST:
        node.board["rests_until"] = node.world.time + seer.REST_SECONDS
        return True
    return not rules.cast(node.agent, node.board["skill"], node.board["target"])


def learn(choices: Iterable[bayes.Choice]) -> bayes.Tables:
    """Tables that play as the recorded druid did. Save them, and name the file in the setting `tables`."""
    authored = _tables(SHIPPED["bayes"], 0)
    return bayes.learn(choices, bayes.Tables(authored.skills, authored.variables))
