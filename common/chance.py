"""Random draws."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def weighted_shuffle(items: Iterable[T], weight_of: Callable[[T], float], rng: np.random.Generator) -> list[T]:
    """The items in a random order, in which heavier ones tend to come first."""
    # Sorting exponential waits, each divided by its weight, is drawing without replacement.
    return sorted(items, key=lambda item: rng.exponential() / weight_of(item))
