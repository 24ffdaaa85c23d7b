"""The enemy: it chases on sight, and otherwise patrols where a query says."""

import functools
import math

from ... import bt, eqs, models
from . import defence

CHASE_SPEED, PATROL_SPEED = 4.4, 3.0
SIGHT = 20.0
PAUSE = 0.5
GIVE_UP_AFTER = 1.0
SHORTEST_MOVE = 4.0
VISITS_REMEMBERED = 4
LEASH = 28.0
"""Farther than this from the player the model has seen little play, and its predictions are flat noise."""


def senses(metre: float, light: float = SIGHT) -> bt.Senses:
    return bt.Senses(sight=light * metre, fov=math.pi, scans=False)


def grid(metre: float) -> eqs.Grid:
    return eqs.Grid(around="self", radius=10 * metre, spacing=metre)


def walk(metre: float) -> eqs.PathLength:
    return eqs.PathLength("self").within(SHORTEST_MOVE * metre, 20 * metre)


def anywhere(metre: float) -> eqs.Query:
    return eqs.Query(grid(metre), eqs.Reachable("self").require(True), pick=eqs.RandomBest(), name="anywhere")


@functools.lru_cache(maxsize=16)
def patrol_query(patrol: str, model: models.Model | None, metre: float) -> eqs.Query:
    query = functools.partial(eqs.Query, grid(metre), walk(metre), fallback=anywhere(metre))
    # Without this, a player who stands still makes the enemy pace between the same two points.
    somewhere_new = eqs.Distance("visited").prefer_high(weight=0.5, bounds=(0, 8 * metre))
    if patrol == "random":
        return query(somewhere_new, pick=eqs.RandomBest(0.3), name="random patrol")
    if patrol == "sight":
        tests = eqs.LineOfSight("player").prefer_high(), eqs.Distance("player").prefer_low()
        return query(*tests, name="sight patrol")
    return query(
        eqs.Distance("player").within(0, LEASH * metre),
        eqs.ModelScore(model, output="capture", unit=metre).at_difficulty(eqs.Param("difficulty")),
        somewhere_new,
        pick=eqs.RandomBest(0.03),
        fallback=query(eqs.PathLength("player").prefer_low(), name="close in"),
        name="learned patrol",
    )


def remember_visit(node: bt.Node) -> None:
    node.board["visited"] = [*node.board["visited"], node.agent.position][-VISITS_REMEMBERED:]


def chase(metre: float) -> bt.Node:
    steps = [bt.Sees("player", into="goal", forget_after=GIVE_UP_AFTER), bt.MoveTo("goal", speed=CHASE_SPEED * metre)]
    return bt.Sequence("chase", memory=False, children=steps)


def tree(patrol: str, model: models.Model | None, metre: float) -> bt.Node:
    steps = [
        bt.Do(remember_visit),
        bt.RunQuery(patrol_query(patrol, model, metre), into="goal"),
        bt.MoveTo("goal"),
        *([] if patrol == "random" else [bt.Face("player")]),
        bt.Wait(PAUSE),
    ]
    defend = [defence.branch(model, metre, PATROL_SPEED)] if model and patrol == "defend" else []
    branches = [*defend, chase(metre), bt.Sequence("patrol", memory=True, children=steps)]
    return bt.Selector("enemy", memory=False, children=branches)
