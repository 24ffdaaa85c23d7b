"""The kernel that moves a belief's guesses. A guess is one way that the target may have gone, and a row of two tables.

A guess heads for a goal, down that goal's field of costs. Or it goes AWAY from the last clue, down the tree of cheapest
ways from there, and takes each branch and stops at each cell so that it ends at any place with that place's weight.
Later trips without a goal ROAM: straight on, and in a new direction at each wall.
"""

import math
from typing import Any, NamedTuple

from ...common.checks import Bools, Floats
from ...common.jit import kernel, step

CELL, NEXT, AIM, LAST, CHOSE_AT, IS_FIRST, CHOICE, DICE = range(8)
"""The whole numbers of a guess. AIM is a goal or a state below, and LAST the goal that it reached last, or -1.

It chose its aim in the cell CHOSE_AT, with the luck of CHOICE, and IS_FIRST if that was at the last clue.
"""
DUE, PACE, HEADING = range(3)
"""Its other numbers: the seconds until it is in NEXT, its share of the target's speed, and where it roams."""
AWAY, ROAM, RESTING, UNDECIDED = -1, -2, -3, -4

_BITS = 0xFFFFFFFF
_LEAST_REST = 0.05
# A step that wastes less than this share of its cost is as good as the best.
_AS_GOOD = 0.05
# The direction in which a way starts is that of its first so many seconds.
_SETTING_OFF = 0.7


class Ways(NamedTuple):
    """A graph's steps, and the tree from the last clue."""

    starts: Any
    targets: Any
    costs: Floats
    seconds: Floats
    is_link: Bools
    points: Floats
    via: Any
    """For each cell, the step of the tree that leads to it."""
    beyond: Floats
    """For each cell, the weight of all trips that end in it or lead through it."""


class Wishes(NamedTuple):
    """How the target chooses. Odds are logarithms."""

    cells: Any
    keys: Any
    """A number for each goal, which stays the same when others come and go."""
    fields: Floats
    odds: Floats
    """For each goal after each goal, and in a last row after none."""
    hints: Floats
    """What its course before the clue adds to the odds of its first goal."""
    thrift: float
    """What each unit of cost takes off the odds."""
    wander: float
    once: bool
    pause: float
    stay: float
    trip: float


@step
def _mixed(bits: int) -> int:
    """A hash of 32 bits. The factors are small enough for the products to fit in 63."""
    bits = ((bits ^ (bits >> 16)) * 0x21F0AAAD) & _BITS
    bits = ((bits ^ (bits >> 15)) * 0x735A2D97) & _BITS
    return bits ^ (bits >> 15)


@step
def _roll(guess: Any) -> float:
    """Between 0 and 1, and neither of them."""
    guess[DICE] = (guess[DICE] + 0x9E3779B9) & _BITS
    return (_mixed(guess[DICE]) + 0.5) / (_BITS + 1)


@step
def _choose(wishes: Wishes, guess: Any, visited: Bools) -> int:
    """By Gumbel's trick, with luck that stays the same, so that new odds change no more choices than they must."""
    best, top = AWAY if guess[IS_FIRST] else ROAM, -math.inf
    if (_mixed(guess[CHOICE]) + 0.5) / (_BITS + 1) < wishes.wander:
        return best
    for goal in range(len(wishes.cells)):
        cost = wishes.fields[goal, guess[CHOSE_AT]]
        if goal != guess[LAST] and cost < math.inf and not (wishes.once and visited[goal]):
            luck = (_mixed(guess[CHOICE] ^ _mixed(wishes.keys[goal] + 1)) + 0.5) / (_BITS + 1)
            odds = wishes.odds[guess[LAST], goal] - wishes.thrift * cost + guess[IS_FIRST] * wishes.hints[goal]
            odds -= math.log(-math.log(luck))
            if odds > top:
                best, top = goal, odds
    return best


@step
def _toward(ways: Ways, field: Floats, guess: Any) -> int:
    """One of the steps that are as good as the best, so that guesses fan out over ways of equal cost."""
    cell, best, least = guess[CELL], -1, math.inf
    for row in range(ways.starts[cell], ways.starts[cell + 1]):
        loss = field[ways.targets[row]] + ways.costs[row] - field[cell]
        if loss < _AS_GOOD * ways.costs[row]:
            luck = _roll(guess)
            if luck < least:
                best, least = row, luck
    return best


@step
def _away(ways: Ways, guess: Any) -> int:
    cell = guess[CELL]
    left = _roll(guess) * ways.beyond[cell]
    for row in range(ways.starts[cell], ways.starts[cell + 1]):
        if ways.via[ways.targets[row]] == row:
            left -= ways.beyond[ways.targets[row]]
            if left < 0:
                return row
    return -1


@step
def _onward(ways: Ways, guess: Any, numbers: Floats) -> int:
    cell = guess[CELL]
    for _ in range(8):
        ahead_x, ahead_y = math.cos(numbers[HEADING]), math.sin(numbers[HEADING])
        best, straightest = -1, 0.75
        for row in range(ways.starts[cell], ways.starts[cell + 1]):
            dx = ways.points[ways.targets[row], 0] - ways.points[cell, 0]
            dy = ways.points[ways.targets[row], 1] - ways.points[cell, 1]
            along = 0.9 if ways.is_link[row] else (dx * ahead_x + dy * ahead_y) / math.sqrt(dx * dx + dy * dy)
            along += 0.3 * (_roll(guess) - 0.5)
            if along > straightest:
                best, straightest = row, along
        if best >= 0:
            return best
        numbers[HEADING] = math.tau * _roll(guess)
    return -1


@step
def _arrive(ways: Ways, guess: Any) -> None:
    """Unless a wall has been put in its way."""
    for row in range(ways.starts[guess[CELL]], ways.starts[guess[CELL] + 1]):
        if ways.targets[row] == guess[NEXT]:
            guess[CELL] = guess[NEXT]
            break
    guess[NEXT] = guess[CELL]


@kernel
def walk(ways: Ways, wishes: Wishes, guesses: Any, table: Floats, visited: Bools, seconds: float, trail: Any) -> None:
    """Let `seconds` pass once for each column of `trail`, and note there which cell each guess is in after it."""
    for i in range(len(guesses)):
        guess, numbers = guesses[i], table[i]
        for moment in range(trail.shape[1]):
            numbers[DUE] -= seconds
            while numbers[DUE] < 0 or guess[AIM] == UNDECIDED:
                if guess[AIM] == UNDECIDED:
                    guess[AIM] = _choose(wishes, guess, visited[i])
                    continue
                _arrive(ways, guess)
                aim = guess[AIM]
                if aim == RESTING:
                    guess[AIM], guess[CHOSE_AT], guess[IS_FIRST] = UNDECIDED, guess[CELL], 0
                    numbers[HEADING], guess[CHOICE] = math.tau * _roll(guess), int(_roll(guess) * _BITS)
                    continue
                if aim >= 0:
                    row = _toward(ways, wishes.fields[aim], guess)
                else:
                    row = _away(ways, guess) if aim == AWAY else _onward(ways, guess, numbers)
                if row >= 0 and not (aim == ROAM and _roll(guess) * wishes.trip < ways.seconds[row]):
                    guess[NEXT] = ways.targets[row]
                    numbers[DUE] += ways.seconds[row] / numbers[PACE]
                    continue
                rest = -wishes.stay * math.log(_roll(guess))
                if aim >= 0:
                    # One who has been shut off from its goal thinks again too.
                    rest = 0.0
                    if guess[CELL] == wishes.cells[aim]:
                        guess[LAST], visited[i, aim], rest = aim, True, wishes.pause * (0.5 + _roll(guess))
                guess[AIM] = RESTING
                numbers[DUE] += max(rest, _LEAST_REST)
            trail[i, moment] = guess[CELL]


@kernel
def grow_tree(ways: Ways, order: Any, sources: Any, trip: float, momentum: tuple[float, float], times: Floats) -> None:
    """Fill in `ways.beyond`, and when each cell can be reached from the first of `order`."""
    root, via, beyond = order[0], ways.via, ways.beyond
    times[root], beyond[root] = 0.0, 1.0
    for k in range(1, len(order)):
        cell = order[k]
        before, seconds = sources[via[cell]], ways.seconds[via[cell]]
        times[cell] = times[before] + seconds
        if times[before] > _SETTING_OFF:
            beyond[cell] = beyond[before] * math.exp(-seconds / trip)
        else:
            dx, dy = ways.points[cell, 0] - ways.points[root, 0], ways.points[cell, 1] - ways.points[root, 1]
            along = (dx * momentum[0] + dy * momentum[1]) / math.sqrt(dx * dx + dy * dy) if dx or dy else 0.0
            beyond[cell] = math.exp(along - times[cell] / trip)
    for k in range(len(order) - 1, 0, -1):
        beyond[sources[via[order[k]]]] += beyond[order[k]]
