"""How sure a mean is."""

import math
import statistics
from collections.abc import Iterable
from typing import NamedTuple, Self


class Interval(NamedTuple):
    """A mean and its 95% confidence interval, whose ends are None for a single value."""

    mean: float
    low: float | None
    high: float | None

    @classmethod
    def of(cls, values: Iterable[float]) -> Self:
        values = list(map(float, values))
        mean = statistics.fmean(values)
        if len(values) < 2:
            return cls(mean, None, None)
        margin = _t_quantile(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
        return cls(mean, mean - margin, mean + margin)

    def __format__(self, spec: str) -> str:
        spread = "" if self.low is None else f" ({self.low:{spec}} to {self.high:{spec}})"
        return f"{self.mean:{spec}}{spread}"


def _t_quantile(freedom: int) -> float:
    """Student's t at 97.5%: tabled where the Cornish-Fisher series is still off by more than 0.1%."""
    if freedom <= 5:
        return (12.706, 4.303, 3.182, 2.776, 2.571)[freedom - 1]
    z = statistics.NormalDist().inv_cdf(0.975)
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return z + sum(term / freedom**power for power, term in enumerate(terms, start=1))
