"""Games played to train on."""

import dataclasses
import statistics
from collections.abc import Mapping
from typing import Any

import numpy as np

from ... import bt, models
from ...common import OutwitError
from .. import read_settings
from .features import FAIR_FEATURES, FEATURES
from .game import HideAndSeek, make
from .settings import Settings

_TRIALS = 5
_DECISIONS = 5
"""A trial changes one of the enemy's first few choices. Later ones are seldom reached."""
_GAMMA, _INTERVAL = 0.9, 0.3


def record(seed: int, settings: Mapping[str, Any] | None = None) -> models.Dataset:
    """Unless told otherwise the enemy plays its hardest by the setting `model`, or without one, by a written query."""
    given = read_settings(Settings, settings)
    if given.knowledge == "blind":
        raise OutwitError("With knowledge=blind the enemy learns habits, and takes no samples. Use `outwit train`.")
    is_fair = given.knowledge == "fair"
    defaults = {"difficulty": "hard"} if given.model else {"patrol": "sight" if is_fair else "random"}
    return (_compare_trips if is_fair else _sample_game)(seed, {**defaults, **(settings or {})})


def attach_sampler(game: HideAndSeek) -> bt.Sampler:
    game.sampler = bt.Sampler(game.enemy, FEATURES, ["capture", "pickup"], _INTERVAL, "m", game.metre)
    game.world.add_system(game.sampler)
    return game.sampler


def _sample_game(seed: int, settings: Mapping[str, Any]) -> models.Dataset:
    sampler = attach_sampler(game := make(seed, settings))
    while not game.done:
        game.step()
    return sampler.dataset(ended=game.has_ended)


def _compare_trips(seed: int, settings: Mapping[str, Any]) -> models.Dataset:
    """Play one game several times, with one goal changed. Each trial is an episode of a single sample.

    A trip changes the score far less than the luck of the game does. The trials share that luck, so the differences
    between them teach much more than as many separate games would.
    """
    rng = np.random.default_rng([seed, 1])
    decision, trials = int(rng.integers(_DECISIONS)), []
    # The enemy's own choice, and then others, more often from among those that it likes.
    for rank in (0.0, *rng.random(_TRIALS - 1) ** 2):
        game = make(seed, settings)
        sampler = bt.Sampler(game.enemy, FAIR_FEATURES, ["capture", "denied"], _INTERVAL, "m", game.metre, at="goal")
        if not _redirect(game, decision, rank):
            return dataclasses.replace(sampler.dataset(ended=True), episodes=())
        sampler.sample()
        start = game.world.time
        while not game.done:
            game.step()
        if game.result()["outcome"] == "caught":
            sampler.count("capture", _GAMMA ** ((game.world.time - start) / _INTERVAL))
        trials.append((sampler, game.score))
    for sampler, score in trials:
        sampler.count("denied", statistics.fmean(each for _, each in trials) - score)
    return models.Dataset.join(sampler.dataset(ended=True) for sampler, _ in trials)


def _redirect(game: HideAndSeek, decision: int, rank: float) -> bool:
    """Play up to one of the enemy's choices, and give it the goal at a rank from 0, its best, up to 1."""
    result = None
    for _ in range(decision + 1):
        while game.enemy.results.get("goal") is result:
            if game.done:
                return False
            game.step()
        result = game.enemy.results["goal"]
    if not result:
        return False
    game.enemy.board["goal"] = result.items[np.argsort(-result.scores, kind="stable")[int(rank * len(result.items))]]
    return True
