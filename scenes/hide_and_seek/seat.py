"""Playing it yourself."""

import functools
from pathlib import Path

from ... import models
from .. import Action, Controls
from . import arena
from .game import HideAndSeek
from .lessons import attach_sampler

HUMAN = {"player": "human"}
ENEMIES = {
    "random": {"patrol": "random"},
    "sight": {"patrol": "sight"},
    **{name: {"patrol": "model", "difficulty": name} for name in ("easy", "medium", "hard")},
}
"""For the demo, and for a blind playtest to draw from."""


def controls(game: HideAndSeek) -> Controls:
    board = game.world.board

    def dial(key: int, level: str) -> Action:
        return Action(
            str(key), level, lambda _: board.update(difficulty=level), False, lambda: board["difficulty"] == level
        )

    shared = functools.partial(
        Controls,
        dials=[dial(key, level) for key, level in zip(range(1, 10), game.levels, strict=False)],
        looks={"player": ("#0072b2", "circle"), "enemy": ("#d55e00", "circle"), "item": ("#009e73", "diamond")},
        status=lambda: {"Items": f"{game.score} of {arena.ITEMS}"},
    )
    if not game.is_human:
        return shared()
    sampler = attach_sampler(game)

    def keep(path: Path) -> None:
        played = sampler.dataset(ended=game.has_ended)
        models.Dataset.join([models.Dataset.load(path), played] if path.exists() else [played]).save(path)

    return shared(avatar=game.player, walk=game.player.move_to, stride=game.metre, keep=keep)  # pyright: ignore
