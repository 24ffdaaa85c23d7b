"""Guarding the item that the player will probably want next, in turns with the hunt."""

import functools

import numpy as np

from ... import bt, eqs, models
from . import player
from .features import FEATURES

GUARD_SECONDS, HUNT_SECONDS = 10.0, 5.0
ITEMS_LEFT_ALONE = 2
"""With so few left the player has nowhere else to go, and a guard would stall the game."""
POUNCE_RANGE = 4.0
HEAD_START = 0.4
"""The share of the enemy's walk that counts: the player takes other items first, and turns back on seeing it."""


@functools.lru_cache(maxsize=16)
def item_query(model: models.Model, metre: float, speed: float) -> eqs.Query:
    """Among the items that the enemy can get to in time, the one whose pickup is expected soonest."""

    def time_to_spare(items: np.ndarray, enemy: eqs.Context, hunted: eqs.Context) -> np.ndarray:
        mine, theirs = (np.hypot(*(items - each.points[0]).T) / metre for each in (enemy, hunted))
        return theirs / player.SPEED - HEAD_START * mine / speed

    # The model is asked about the enemy where it stands, as if the candidate were the only item.
    about_the_enemy = {name: each.at("self") for name, each in FEATURES.items() if not name.startswith("player_to")}
    about_the_item = {"player_to_item": eqs.Distance("player"), "enemy_to_item": eqs.Distance("self")}
    return eqs.Query(
        eqs.Entities("item"),
        eqs.Custom(time_to_spare, ("self", "player")).within(low=0),
        eqs.ModelScore(model, about_the_enemy | about_the_item, output="pickup", unit=metre).prefer_high(),
        name="item to guard",
    )


@functools.lru_cache(maxsize=16)
def post_query(model: models.Model, metre: float) -> eqs.Query:
    """Beside that item, where the enemy holds pickups down most."""
    return eqs.Query(
        eqs.Donut(around="guarded", inner=0.5 * metre, outer=1.5 * metre, rings=2, count=8),
        eqs.PathLength("self").prefer_low(weight=0.3),
        eqs.ModelScore(model, output="pickup", unit=metre).prefer_low(),
        name="guard post",
    )


def on_duty(node: bt.Node) -> bool:
    in_turn = node.world.time % (GUARD_SECONDS + HUNT_SECONDS) < GUARD_SECONDS
    return in_turn and node.board["defends"] and len(node.world.tagged("item")) > ITEMS_LEFT_ALONE


def branch(model: models.Model, metre: float, speed: float) -> bt.Node:
    """Fails, and so leaves the turn to the chase, once the player comes close."""

    def player_is_far(node: bt.Node) -> bool:
        return node.agent.distance_to(node.board["player"]) > POUNCE_RANGE * metre

    def item_is_there(node: bt.Node) -> bool:
        return node.board["guarded"].alive

    post = [bt.RunQuery(post_query(model, metre), into="post"), bt.MoveTo("post"), bt.Face("player"), bt.Wait(1)]
    guard = [
        bt.RunQuery(item_query(model, metre, speed), into="guarded"),
        bt.When(item_is_there, bt.Sequence("stand guard", memory=True, children=post), abort="self"),
    ]
    steps = [bt.If(on_duty), bt.If(player_is_far), bt.Sequence("guard an item", memory=True, children=guard)]
    return bt.Sequence("defend", memory=False, children=steps)
