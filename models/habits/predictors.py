"""The rival guesses of where a player goes next from one place, and how far each is trusted.

Each gives every goal a weight, and a goal's chance is its share of the weights of those that are open (Luce's rule).
Weights are kept as logarithms, with a row for each predictor.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...common.checks import Floats

NAMES = ("plain", "any", "loosely near", "near", "nearest", "slow", "fast", "cautious", "trained")
PLAIN, SLOW, TRAINED = (NAMES.index(name) for name in ("plain", "slow", "trained"))
REMEMBERED = 60
"""How many choices from each goal are kept."""

# A pull is what distance takes off a logarithm of a weight. These are for the usual gap between neighbouring goals.
_PULLS = 0.0, 2.0, 4.0, 8.0
_PULL_BEFORE_ANY_VISIT, _PULL_OF_A_HABIT = 3.0, 1.5
# For each memory: the choices from one goal after which an earlier one counts half, and what the prior counts as.
_HALF_LIVES, _PRIORS = np.array([[20.0], [2.0], [20.0]]), np.array([[0.5], [0.5], [4.0]])
_SWEEPS = 25
# Every predictor is allowed this chance of a choice at random, so that one odd choice cannot ruin a good one.
_WHIM = 0.05
# At each choice, what is kept of the losses so far. After 34 choices they count half.
_KEPT = 0.98
# The others must make up this much log-loss, and so much more for each choice, to be trusted as far as the plain guess.
# A game is tuned with that one, so to predict only a little better is no reason to leave it.
_HEAD_START, _MARGIN = 2.0, 0.2
_LEAST_LOG = -600.0


class Choice(NamedTuple):
    goal: int
    closed: tuple[int, ...]
    """The goals that could not have been chosen."""


def pulls(plain: float, gap: float) -> Floats:
    """How much each predictor goes by where the player is, per unit of distance."""
    return np.array([plain, *(each / gap for each in (*_PULLS, *[_PULL_OF_A_HABIT] * 4))])


def by_distance(distances: Floats, plain: float, gap: float) -> Floats:
    """The rows of the predictors that remember nothing."""
    return -pulls(plain, gap)[:SLOW, None] * distances


def by_memory(choices: Sequence[Choice], distances: Floats, gap: float, own: int | None) -> Floats:
    """The rows of the memories, from the choices that were made at one place, oldest first.

    The weights have a gamma prior that favours near goals. They are found by the minorise-maximise sweeps of Caron and
    Doucet (2012), so a goal that was closed loses nothing by not having been chosen.
    """
    odds = -_PULL_BEFORE_ANY_VISIT / gap * distances
    if own is not None and len(odds) > 1:
        odds[own] = -math.inf
    prior = np.exp(odds - odds.max()).clip(1e-12)
    prior = _PRIORS * prior / prior.sum()
    chosen, was_open = as_arrays(choices, len(distances))
    worth = 0.5 ** (np.arange(len(choices))[::-1] / _HALF_LIVES)
    wins, weights = prior + worth @ chosen, prior / _PRIORS
    for _ in range(_SWEEPS if choices else 0):
        weights = wins / (_PRIORS + (worth / (weights @ was_open.T)) @ was_open)
        weights /= weights.sum(axis=1, keepdims=True)
    return np.log(weights)


def as_arrays(choices: Sequence[Choice], goals: int) -> tuple[Floats, Floats]:
    """For each choice and goal, whether it was chosen and whether it was open."""
    chosen, was_open = np.zeros((len(choices), goals)), np.ones((len(choices), goals))
    for row, (goal, closed) in enumerate(choices):
        chosen[row, goal], was_open[row, list(closed)] = 1, 0
    return chosen, was_open


def shares(odds: Floats, closed: Any = ()) -> Floats:
    """Chances from the logarithms of weights, along the last axis."""
    odds = odds.copy()
    odds[..., list(closed)] = -math.inf
    weights = np.exp(odds - odds.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def surprise(odds: Floats, choice: Choice) -> Any:
    """The log-loss of each row."""
    count = odds.shape[-1] - len(choice.closed)
    return -np.log((1 - _WHIM) * shares(odds, choice.closed)[..., choice.goal] + _WHIM / count)


def judged(losses: Sequence[float], odds: Floats, choice: Choice) -> tuple[float, ...]:
    """The running losses after a choice, which the predictors must not have learned from yet."""
    later = _KEPT * np.array(losses) + surprise(odds, choice)
    later[PLAIN] -= _MARGIN
    return tuple(later.tolist())


def trust(losses: Sequence[float], is_trained: bool) -> Floats:
    """Each predictor's share of the say. With nothing to go by, the plain guess has all of it."""
    odds = -np.array(losses)
    odds[PLAIN] += _HEAD_START if any(losses) else -_LEAST_LOG
    return shares(odds, () if is_trained else [TRAINED])
