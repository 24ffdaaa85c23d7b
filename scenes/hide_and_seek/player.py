"""Scripted players: they fetch the nearest item, and break sight behind cover when the enemy comes near."""

import functools
import math
from dataclasses import dataclass

from ... import bt, eqs

SPEED = 4.0


@dataclass(frozen=True)
class Skill:
    alert: float
    """How near the enemy must be for the player to hide."""
    fov: float
    reaction: tuple[float, float]
    wariness: float
    """How much an item's distance from a known enemy counts, against its distance from the player."""


SKILLS = {
    "novice": Skill(alert=5, fov=math.radians(120), reaction=(0.4, 0.9), wariness=0),
    "regular": Skill(alert=12, fov=math.pi, reaction=(0.2, 0.4), wariness=0),
    "expert": Skill(alert=14, fov=math.tau, reaction=(0.1, 0.2), wariness=0.7),
}


def senses(skill: Skill, metre: float) -> bt.Senses:
    return bt.Senses(sight=skill.alert * metre, fov=skill.fov, reaction=skill.reaction, memory=5, scans=False)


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


def tree(skill: Skill, metre: float) -> bt.Node:
    def choose_item(node: bt.Node) -> bool:
        agent, enemy = node.agent, node.agent.last_known(node.board["enemy"])

        def effort(item: bt.Entity) -> float:
            return agent.distance_to(item) - (skill.wariness * item.distance_to(enemy) if enemy else 0)

        node.board["item"] = min(node.world.tagged("item"), key=effort, default=None)
        return node.board["item"] is not None

    hide = [
        bt.Sees("enemy", into="danger"),
        bt.RunQuery(cover_query(metre), into="cover"),
        bt.MoveTo("cover"),
    ]
    return bt.Selector(
        "player",
        memory=False,
        children=[
            bt.Sequence("hide", memory=True, children=hide),
            bt.Sequence("fetch", memory=True, children=[bt.Do(choose_item), bt.MoveTo("item")]),
        ],
    )
