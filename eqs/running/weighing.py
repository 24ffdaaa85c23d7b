"""The cheapest factors for some weights under which given leads are all positive.

To multiply a weight by f, or to divide it by f, costs f - 1. That is convex, so tangents make it a linear programme.
"""

import math

import numpy as np

from ...common.checks import Floats

_MOST_FACTOR = 1000
# A winner should lead by the first of these shares of the whole score that it can.
_MARGINS = (1e-3, 1e-6)
_TANGENTS = np.geomspace(1 / _MOST_FACTOR, 1, 140)


def cheapest_factors(weights: Floats, demands: list[list[Floats]]) -> Floats | None:
    """Each demand is met by any one of its arrays, whose rows must all have a positive weighted sum."""
    for margin in _MARGINS if all(demands) else ():
        options = [[(leads - margin) * weights / weights.sum() for leads in demand] for demand in demands]
        factors = _search(np.empty((0, len(weights))), sorted(options, key=len), math.inf)[1]
        if factors is not None:
            # Only ratios matter, so one weight can always stay as it is.
            factors = factors / factors[np.abs(np.log(factors)).argmin()]
            return np.where(np.abs(factors - 1) < 1e-9, 1.0, factors)
    return None


def _search(rows: Floats, demands: list[list[Floats]], bound: float) -> tuple[float, Floats | None]:
    """Branch and bound: a further demand never makes it cheaper."""
    cost, factors = _solve(rows)
    if factors is None or cost >= bound:
        return bound, None
    unmet = [demand for demand in demands if not any((option @ factors >= -1e-9).all() for option in demand)]
    if not unmet:
        return cost, factors
    best, rest = None, [each for each in demands if each is not unmet[0]]
    for option in unmet[0]:
        bound, found = _search(np.vstack([rows, option]), rest, bound)
        best = best if found is None else found
    return bound, best


def _solve(rows: Floats) -> tuple[float, Floats | None]:
    """The unknowns are each factor, and then the cost of each."""
    from scipy.optimize import linprog

    count = rows.shape[1]
    if not len(rows):
        return 0.0, np.ones(count)
    # The cost is above f - 1, and above each tangent of 1 / f - 1.
    slopes, heights = np.append(-1 / _TANGENTS**2, 1), np.append(2 / _TANGENTS - 1, -1)
    costs = np.hstack([np.kron(slopes[:, None], np.eye(count)), np.tile(-np.eye(count), (len(slopes), 1))])
    solution = linprog(
        np.repeat([0.0, 1.0], count),
        np.vstack([costs, np.hstack([-rows, np.zeros_like(rows)])]),
        np.append(np.repeat(-heights, count), np.zeros(len(rows))),
        bounds=[(1 / _MOST_FACTOR, _MOST_FACTOR)] * count + [(0, None)] * count,
    )
    return (solution.fun, solution.x[:count]) if solution.success else (math.inf, None)
