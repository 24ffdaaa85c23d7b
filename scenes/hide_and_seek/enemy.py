"""The enemy: it chases on sight, and otherwise patrols where a query says."""

import functools
import math

from ... import bt, eqs, models
from . import defence

CHASE_SPEED, PATROL_SPEED = 4.4, 3.0
SIGHT = 20.0
PAUSE = 0.5
SHORTEST_MOVE = 4.0
VISITS_REMEMBERED = 4
LEASH = 28.0
"""Farther than this from the player the model has seen little play, and its predictions are flat noise."""


def senses(metre: float) -> bt.Senses:
    return bt.Senses(sight=SIGHT * metre, fov=math.pi, scans=False)


@functools.lru_cache(maxsize=16)
def patrol_query(patrol: str, model: models.Model | None, metre: float) -> eqs.Query:
    grid = eqs.Grid(around="self", radius=10 * metre, spacing=metre)
    walk = eqs.PathLength("self").within(SHORTEST_MOVE * metre, 20 * metre)
    anywhere = eqs.Query(grid, eqs.Reachable("self").require(True), pick=eqs.RandomBest(), name="anywhere")
    # Without this, a player who stands still makes the enemy pace between the same two points.
    somewhere_new = eqs.Distance("visited").prefer_high(weight=0.5, bounds=(0, 8 * metre))
    if patrol == "random":
        return eqs.Query(grid, walk, somewhere_new, pick=eqs.RandomBest(0.3), fallback=anywhere, name="random patrol")
    if patrol == "sight":
        tests = eqs.LineOfSight("player").prefer_high(), eqs.Distance("player").prefer_low()
        return eqs.Query(grid, walk, *tests, fallback=anywhere, name="sight patrol")
    return eqs.Query(
        grid,
        walk,
        eqs.Distance("player").within(0, LEASH * metre),
        eqs.ModelScore(model, output="capture", unit=metre).at_difficulty(eqs.Param("difficulty")),
        somewhere_new,
        pick=eqs.RandomBest(0.03),
        fallback=eqs.Query(grid, walk, eqs.PathLength("player").prefer_low(), fallback=anywhere, name="close in"),
        name="learned patrol",
    )


def remember_visit(node: bt.Node) -> None:
    node.board["visited"] = [*node.board["visited"], node.agent.position][-VISITS_REMEMBERED:]


def tree(query: eqs.Query, metre: float, turns_to_player: bool, guard_by: models.Model | None) -> bt.Node:
    chase = [
        bt.Sees("player", into="last_seen", forget_after=1),
        bt.MoveTo("last_seen", speed=CHASE_SPEED * metre),
    ]
    patrol = [
        bt.Do(remember_visit),
        bt.RunQuery(query, into="goal"),
        bt.MoveTo("goal"),
        *([bt.Face("player")] if turns_to_player else []),
        bt.Wait(PAUSE),
    ]
    return bt.Selector(
        "enemy",
        memory=False,
        children=[
            *([defence.branch(guard_by, metre, PATROL_SPEED)] if guard_by else []),
            bt.Sequence("chase", memory=False, children=chase),
            bt.Sequence("patrol", memory=True, children=patrol),
        ],
    )
