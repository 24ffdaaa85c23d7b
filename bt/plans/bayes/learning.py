"""Tables from recorded play, by smoothed counting.

A first count misreads a player in two ways. What is common looks preferred: most targets are healthy because most
characters are. And what is seldom available looks disliked: a favourite skill spends its time cooling down. So each
further round also counts what the tables would have chosen in the same situations, raises the cells that the player
chose more often, and lowers the others. The difference of the counts is the gradient of the log probability of the
recorded choices, and the steps follow its sign (Rprop), so there is no learning rate to tune.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....common.checks import Floats, positive, whole
from ....common.errors import OutwitError
from .factors import Factors, factors_of
from .situation import Choice
from .tables import Tables

_DIGITS = 4
_FIRST_STEP, _LONGEST_STEP, _LENGTHEN, _SHORTEN = 0.1, 1.0, 1.2, 0.5
_AGREED = 1e-9
"""A difference of counts that is only rounding."""


class _Parts(NamedTuple):
    """Counts or probabilities, in the shapes of the tables."""

    target: Floats
    """(cells,)"""
    skill: Floats
    """(owners of rows, cells)"""
    prior: Floats
    """(skills,)"""
    previous: Floats
    """(2,): for the previous target, and for one other."""


def learn(choices: Iterable[Choice], like: Tables, *, smoothing: float = 0.5, rounds: int = 100) -> Tables:
    """Tables that choose as a recorded player did.

    Args:
        like: Gives the skills, groups and variables. Its probabilities play no part.
        smoothing: Added to every count, so that what was never seen stays possible.
        rounds: Of recounting. With 0, each row is just the shares of the first count.
    """
    if not isinstance(like, Tables):
        raise OutwitError(f"`like` must be bayes.Tables, such as bayes.Tables(skills), not {like!r:.80}.")
    smoothing, rounds = positive(smoothing, "smoothing"), whole(rounds, "rounds")
    shape = factors_of(like)
    play = _Play(choices, shape)
    tables = _shares(shape, _smoothed(play.first_count(), smoothing))
    steps = [np.full_like(part, _FIRST_STEP) for part in tables]
    directions = [np.zeros_like(part) for part in tables]
    for _ in range(rounds):
        surplus = _smoothed(play.surplus(tables), smoothing)
        totals = _totals(shape, surplus)
        for part, extra, total, step, last in zip(tables, surplus, totals, steps, directions, strict=True):
            # A row adds up to 1, so a cell can answer only for more than its share of the row's surplus.
            _nudge(part, extra - part * total, step, last)
        tables = _shares(shape, tables)
    target, skill, prior, (stay, move) = tables
    rows = shape.written(target, skill, prior, stay / move, _DIGITS)
    return Tables(like.skills, like.variables, groups=like.groups, **rows)


class _Play:
    """The recorded choices as arrays, with a row for each character of each situation."""

    def __init__(self, choices: Iterable[Choice], like: Factors) -> None:
        cells, available, chosen, previous = [], [], [], []
        self._stays_and_moves = np.zeros(2)
        for number, choice in enumerate(choices, start=1):
            if not isinstance(choice, Choice):
                raise OutwitError(f"Learning takes one flat list of bayes.Choice, not {choice!r:.80}.")
            situation, characters = choice.situation, list(choice.situation.characters)
            try:
                cells.append(like.layout.locate(situation.characters))
                available.append(like.available(situation))
                chosen.append(np.zeros(available[-1].shape))
                chosen[-1][characters.index(choice.target), like.column(choice.skill)] = 1
            except OutwitError as error:
                raise OutwitError(f"Choice {number}: {error}") from None
            previous += [each == situation.previous for each in characters]
            if situation.previous in characters and len(characters) > 1:
                stayed = choice.target == situation.previous
                self._stays_and_moves += stayed, (not stayed) / (len(characters) - 1)
        if not cells:
            raise OutwitError("There are no choices to learn from. Record some play first.")
        self._like, self._available, self._chosen = like, np.concatenate(available), np.concatenate(chosen)
        self._is_other = np.where(previous, 0, 1)
        self._sizes = np.array([len(each) for each in cells])
        self._starts = np.cumsum(self._sizes) - self._sizes
        # Characters often look alike, so the tables are read once for each distinct look.
        self._looks, look_of = np.unique(np.concatenate(cells), axis=0, return_inverse=True)
        self._look_of = look_of.ravel()

    def first_count(self) -> _Parts:
        counts = self._count(self._chosen.sum(axis=1), self._chosen)
        return _Parts(counts.target, counts.skill, counts.prior, self._stays_and_moves)

    def surplus(self, tables: _Parts) -> _Parts:
        """The counts of what the player chose, less those of what the tables would choose among the available pairs."""
        logs = np.log(tables.skill.T)[self._looks].sum(axis=1)[:, self._like.owner_of] + np.log(tables.prior)
        skills = np.exp(logs - logs.max(axis=1, keepdims=True))
        skills = (skills / skills.sum(axis=1, keepdims=True))[self._look_of]
        logs = np.log(tables.target)[self._looks].sum(axis=1)[self._look_of] + np.log(tables.previous)[self._is_other]
        targets = np.exp(logs - np.maximum.reduceat(logs, self._starts).repeat(self._sizes))
        expected = targets[:, None] * skills * self._available
        expected /= np.add.reduceat(expected.sum(axis=1), self._starts).repeat(self._sizes)[:, None]
        pairs = self._chosen - expected
        on_targets = pairs.sum(axis=1)
        # The skills' rows only divide a target's probability among skills, so they do not answer for its surplus.
        return self._count(on_targets, pairs - on_targets[:, None] * skills)

    def _count(self, targets: Floats, pairs: Floats) -> _Parts:
        """Add the weights of each row, and of each row with each skill, into the cells that they fall in."""
        like = self._like
        skill = np.zeros_like(like.skill)
        for owner, weights in zip(like.owner_of, pairs.T, strict=True):
            skill[owner] += self._by_cell(weights)
        previous = np.bincount(self._is_other, targets, 2).astype(float)
        return _Parts(self._by_cell(targets), skill, pairs.sum(axis=0), previous)

    def _by_cell(self, weights: Floats) -> Floats:
        by_look = np.bincount(self._look_of, weights).repeat(self._looks.shape[1])
        return np.bincount(self._looks.ravel(), by_look, self._like.layout.size).astype(float)


def _nudge(cells: Floats, surplus: Floats, step: Floats, last: Floats) -> None:
    """Scale cells toward their surplus, in place. A step grows while its direction holds, and shrinks on a turn."""
    direction = np.sign(surplus) * (abs(surplus) > _AGREED)
    turned = direction * last < 0
    step[direction * last > 0] *= _LENGTHEN
    step[turned] *= _SHORTEN
    np.minimum(step, _LONGEST_STEP, out=step)
    last[...] = np.where(turned, 0, direction)
    cells *= np.exp(last * step)


def _smoothed(counts: _Parts, smoothing: float) -> _Parts:
    return _Parts(*(part + smoothing for part in counts))


def _totals(like: Factors, parts: _Parts) -> _Parts:
    """For each cell, the sum of its row."""
    target, skill = like.layout.totals(parts.target), like.layout.totals(parts.skill)
    return _Parts(target, skill, parts.prior.sum(keepdims=True), parts.previous.sum(keepdims=True))


def _shares(like: Factors, counts: _Parts) -> _Parts:
    """Each row scaled to add up to 1. A variable that bears on skills alone stays uniform for the target."""
    shares = _Parts(*map(np.divide, counts, _totals(like, counts)))
    for variable in like.layout.variables.values():
        if variable.skill_only:
            like.layout.table(shares.target, variable.name)[...] = 1 / len(variable.values)
    return shares
