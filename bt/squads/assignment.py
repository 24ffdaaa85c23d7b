"""The best way to fill roles, by successive longest augmenting paths over the roles.

It is the Hungarian method with one node for each role in place of one for each place, so a role that many may have
costs no more than any other.
"""

from collections.abc import Sequence

Scores = Sequence[Sequence[float | None]]
"""A row for each role, and in it a score for each member, or None for one who is unfit."""

_Chain = list[tuple[int, int]]
"""Each member and the role that it would change to."""


def assign(scores: Scores, counts: Sequence[float]) -> dict[int, int]:
    """The role of each member that gets one.

    Earlier roles are filled first, and of all the ways to fill as many places, this has the highest sum of scores.
    """
    role_of: dict[int, int] = {}
    slack = 1e-12 * max((abs(score) for row in scores for score in row if score is not None), default=0.0)
    for role, count in enumerate(counts):
        filled = 0
        while filled < count and (chain := _best_chain(scores, role_of, role, slack)):
            role_of.update(chain)
            filled += 1
    return role_of


def _best_chain(scores: Scores, role_of: dict[int, int], vacant: int, slack: float) -> _Chain | None:
    """A member fills the vacancy, another fills the one that this leaves, and so on, until one had no role."""
    ways: dict[int | None, tuple[float, _Chain]] = {vacant: (0.0, [])}
    to_try = [vacant]
    while to_try:
        role = to_try.pop(0)
        gain_so_far, chain = ways[role]
        passed = {role, *(each for _, each in chain)}
        for member, score in enumerate(scores[role]):
            left = role_of.get(member)
            if score is None or left in passed:
                continue
            gain = gain_so_far + score - (0.0 if left is None else scores[left][member] or 0.0)
            if left not in ways or gain > ways[left][0] + slack:
                ways[left] = gain, [*chain, (member, role)]
                if left is not None and left not in to_try:
                    to_try.append(left)
    return ways[None][1] if None in ways else None
