"""Playing the first pirate yourself."""

from collections.abc import Callable
from typing import Any

from .. import Action, Controls
from . import commands, things
from .game import Pirates
from .island import Point

HUMAN = {"captain": "human"}
_LOOKS: Any = {
    "ghost": ("#c9ccd2", "circle"),
    "pirate": ("#0072b2", "circle"),
    "boss": ("#332288", "diamond"),
    "skeleton": ("#d55e00", "triangle"),
    "wraith": ("#882255", "triangle"),
    "monkey": ("#cc79a7", "triangle"),
    "treasure": ("#e69f00", "circle"),
    "chest": ("#a6611a", "diamond"),
    "power-up": ("#009e73", "square"),
}
_POINTING = 3.0
"""How near the pointer must be to what it means."""


def controls(game: Pirates) -> Controls:
    captain, board = game.captain, game.captain.board

    def status() -> dict[str, object]:
        coins = {each.name: f"{each.board['treasure']} coins" for each in sorted(things.crew(game.world), key=str)}
        left = max(game.world.board["ends_at"] - game.world.time, 0)
        return {"Ends in": f"{left:.0f} s", **coins, "Carrying": ", ".join(board["power_ups"]) or "nothing"}

    def walk(to: Point) -> None:
        board.update(target=None, blocking=False)
        captain.move_to(to)

    def attack(at: Point) -> str | None:
        others = [
            each for tag in ("pirate", "enemy", "chest") for each in game.world.tagged(tag) if each is not captain
        ]
        near = [each for each in others if each.distance_to(at) <= _POINTING]
        board.update(target=min(near, key=lambda each: each.distance_to(at), default=None), blocking=False)
        return None if near else "point at a pirate, an enemy or a chest"

    def big_move(key: str, name: str, is_ready: Callable[..., bool], do: Callable[..., None]) -> Action:
        return Action(key, name, lambda at: do(captain, at) if is_ready(captain) else "not ready yet")

    def power_up(key: int, kind: str) -> Action:
        def is_held() -> bool:
            return kind in board["power_ups"]

        def use(_: Point) -> str | None:
            return commands.use(captain, kind) if is_held() else "you have none"

        return Action(str(key), kind, use, aims=False, is_on=is_held)

    if not board["is_human"]:
        return Controls(status=status, looks=_LOOKS)
    actions = [
        Action("e", "attack", attack),
        Action(
            "q", "block", lambda _: commands.guard(captain, not board["blocking"]), False, lambda: board["blocking"]
        ),
        big_move("r", "charge", commands.can_charge, commands.charge),
        big_move("f", "special", commands.can_use_special, commands.special),
        *(power_up(key, kind) for key, kind in enumerate(things.POWER_UPS, start=1)),
    ]
    return Controls(avatar=captain, walk=walk, stride=1.5, actions=actions, status=status, looks=_LOOKS)
