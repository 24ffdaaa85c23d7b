"""How well a prediction matches what really followed."""

import math
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ..common.checks import Floats

_GROUPS = 10


@dataclass(frozen=True)
class Fit:
    """One output, on games that training did not see. A figure that cannot be measured is NaN."""

    r2: float
    """The share of variance explained."""
    error: float
    """The root mean square error."""
    baseline_error: float
    """That of always predicting the mean of the training games."""
    calibration: tuple[tuple[float, float], ...] = field(repr=False)
    """The mean prediction and the mean outcome, in equal groups of samples from the lowest predictions up."""
    baseline: float
    """The mean of the training games."""

    @classmethod
    def of(cls, predicted: Floats, actual: Floats, in_training: Floats) -> Self:
        """Outcomes that a cut-off hides are NaN, and are left out."""
        known, in_training = ~np.isnan(actual), in_training[~np.isnan(in_training)]
        predicted, actual = predicted[known], actual[known]
        baseline = float(in_training.mean()) if len(in_training) else math.nan
        if not len(actual):
            return cls(math.nan, math.nan, math.nan, (), baseline)
        groups = np.array_split(np.argsort(predicted), min(_GROUPS, len(actual)))
        calibration = tuple((float(predicted[each].mean()), float(actual[each].mean())) for each in groups)
        error, baseline_error = (math.sqrt(np.mean((each - actual) ** 2)) for each in (predicted, baseline))
        return cls(r_squared(predicted, actual), error, baseline_error, calibration, baseline)

    @property
    def calibration_error(self) -> float:
        """The mean distance between a group's prediction and its outcome."""
        return _mean([abs(predicted - actual) for predicted, actual in self.calibration])

    @property
    def baseline_calibration_error(self) -> float:
        """The same for the baseline, over the same groups."""
        return _mean([abs(self.baseline - actual) for _, actual in self.calibration])


def r_squared(predicted: Floats, actual: Floats) -> float:
    """The share of variance explained, over the samples whose outcome is known."""
    known = ~np.isnan(actual)
    if not known.any() or not actual[known].var():
        return math.nan
    return float(1 - np.mean((predicted[known] - actual[known]) ** 2) / actual[known].var())


def _mean(values: list[float]) -> float:
    return sum(values) / len(values) if values else math.nan
