"""Playing beside the companion yourself."""

import math
from typing import Any

from .. import Action, Controls
from . import pieces
from .game import Towers
from .pieces import Point
from .state import PLAYER

HUMAN = {"player": "human"}
_LOOKS: Any = {
    "player": ("#0072b2", "circle"),
    "companion": ("#009e73", "circle"),
    "base": ("#332288", "square"),
    "mine": ("#e69f00", "diamond"),
    "wall": ("#5d636e", "square"),
    "tower": ("#56b4e9", "square"),
    "forge": ("#332288", "diamond"),
    "grunt": ("#d55e00", "triangle"),
    "runner": ("#cc79a7", "triangle"),
    "brute": ("#882255", "square"),
    "archer": ("#882255", "triangle"),
}
_NEEDS = {
    "upgrade": "a finished tower below the top level",
    "repair": "a damaged building",
    "fight": "an enemy, and a quarter of your health",
}


def controls(game: Towers) -> Controls:
    board, field = game.world.board, game.field

    def status() -> dict[str, object]:
        doing = {name: hero.action or "idle" for name, hero in field.heroes.items()}
        return {"Lives": max(field.lives, 0), "Gold": board["gold"], "Wave": board["wave"], **doing}

    def action(key: int, name: str) -> Action:
        def act(at: Point) -> str | None:
            """At the place nearest to the pointer where it can be done at all."""
            places = (
                [at]
                if name == "fight"
                else pieces.MINES
                if name == "gather"
                else pieces.SITES.get(name, field.buildings)
            )
            spot = min(places, key=lambda place: math.dist(place, at), default=at)
            if game.command(name, spot):
                return None
            is_short = field.gold < pieces.PRICES.get(name, 0)
            return "not enough gold" if is_short else f"it needs {_NEEDS.get(name, 'a free site')}"

        price = f" ({pieces.PRICES[name]})" if name in pieces.PRICES else ""
        return Action(str(key), name + price, act)

    if game.settings.player != "human":
        return Controls(status=status, looks=_LOOKS)
    feedback = [
        Action(key, label, lambda _, approval=approval: game.party.feedback(approval), aims=False)
        for key, label, approval in (("e", "praise", 1), ("q", "scold", -1))
    ]
    return Controls(
        avatar=board[PLAYER],
        walk=lambda to: game.command("walk", to),
        stride=2,
        actions=[*(action(key, name) for key, name in enumerate(pieces.ACTIONS, start=1)), *feedback],
        status=status,
        looks=_LOOKS,
    )
