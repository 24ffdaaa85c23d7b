"""Scripted players: they fetch one item after another, and break sight behind cover when the enemy comes near."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

from ... import bt, eqs

SPEED = 4.0


@dataclass(frozen=True)
class Skill:
    sight: float
    fov: float
    reaction: tuple[float, float]
    hides_within: float
    """How near an enemy in sight must be for the player to run for cover."""
    wariness: float = 0.0
    """How much an item's distance from a known enemy counts, against its distance from the player."""
    hesitation: float = 0.0
    """Seconds spent looking for the next item."""
    flees: bool = False
    """It runs straight away from the enemy, and not for cover."""


SKILLS = {
    "novice": Skill(sight=6, fov=math.radians(120), reaction=(0.4, 0.9), hides_within=6, hesitation=0.8),
    "regular": Skill(sight=12, fov=math.pi, reaction=(0.2, 0.4), hides_within=12),
    "expert": Skill(sight=20, fov=math.tau, reaction=(0.1, 0.2), hides_within=2, wariness=0.8),
    "kiter": Skill(sight=20, fov=math.tau, reaction=(0.1, 0.2), hides_within=7, flees=True),
}
SKILLS |= {"router": SKILLS["regular"], "drifter": SKILLS["regular"]}


def senses(skill: Skill, metre: float) -> bt.Senses:
    return bt.Senses(sight=skill.sight * metre, fov=skill.fov, reaction=skill.reaction, memory=5, scans=False)


@functools.lru_cache(maxsize=16)
def cover_query(metre: float) -> eqs.Query:
    ground = eqs.Donut(inner=3 * metre, outer=9 * metre, rings=4, count=16)
    reachable = eqs.PathLength("self").within(0, 12 * metre)
    away = eqs.Facing("self", toward="danger").prefer_low()
    return eqs.Query(
        ground,
        eqs.LineOfSight("danger").require(False),
        reachable.prefer_low(0.5),
        eqs.Distance("danger").prefer_high(),
        away,
        fallback=eqs.Query(ground, reachable, away, name="run"),
        name="cover",
    )


def tree(skill: Skill, metre: float, taste: Callable[[bt.Agent], bt.Entity | None] | None = None) -> bt.Node:
    """`taste` chooses the next item. Where it gives None, the player takes the one that is least effort."""

    def choose_item(node: bt.Node) -> bool:
        agent, enemy = node.agent, node.agent.last_known(node.board["enemy"])

        def effort(item: bt.Entity) -> float:
            return agent.distance_to(item) - (skill.wariness * item.distance_to(enemy) if enemy else 0)

        node.board["item"] = (taste and taste(agent)) or min(node.world.tagged("item"), key=effort, default=None)
        return node.board["item"] is not None

    def too_near(node: bt.Node) -> bool:
        return node.agent.distance_to(node.board["danger"]) <= skill.hides_within * metre

    hide: list[bt.Node] = [bt.Sees("enemy", into="danger"), bt.If(too_near)]
    if skill.flees:
        hide += [bt.Flee("danger", 10 * metre)]
    else:
        hide += [bt.RunQuery(cover_query(metre), into="cover"), bt.MoveTo("cover")]
    fetch = [*([bt.Wait(skill.hesitation)] if skill.hesitation else []), bt.Do(choose_item), bt.MoveTo("item")]
    branches = [bt.Sequence("hide", memory=True, children=hide), bt.Sequence("fetch", memory=True, children=fetch)]
    return bt.Selector("player", memory=False, children=branches)


def await_orders() -> bt.Node:
    return bt.Wait(math.inf, name="Await orders")
