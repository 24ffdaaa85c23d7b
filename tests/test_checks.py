"""Ranges declared on the fields of a dataclass."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np
import pytest

from outwit import models, scenes
from outwit.bt.plans import bayes, commentator, companion
from outwit.common import OutwitError
from outwit.common.checks import Count, NonNegative, Positive, Range, Share, check_fields


@dataclass(frozen=True)
class Bow:
    chance: Share = 0.5
    arrows: Count = 3
    weight: NonNegative = 1.0
    reach: Annotated[float, Range(0, math.inf)] = 9.0
    length: Positive | None = None
    maker: Annotated[str, "someone else's mark"] = "Robin"

    def __post_init__(self):
        check_fields(self, "The {} of a bow")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("chance", [0, 1, np.float32(0.25), Fraction(1, 3)]),
        ("arrows", [0, 4.0, np.int64(7), 2**63 + 1]),
        ("reach", [0, math.inf]),
        ("length", [None, 1e-300]),
    ],
)
def test_a_value_in_range_is_kept_as_it_was_given(name, values):
    for value in values:
        assert getattr(Bow(**{name: value}), name) is value


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("chance", 1.5, "a number from 0 to 1, not 1.5"),
        ("chance", math.nan, "a number from 0 to 1, not nan"),
        ("chance", "0.5", "a number from 0 to 1, not '0.5'"),
        ("chance", None, "a number from 0 to 1, not None"),
        ("arrows", 2.5, "a whole number, not 2.5"),
        ("arrows", -1, "a number of at least 0, not -1"),
        ("weight", math.inf, "finite, not inf"),
        ("length", 0, "above zero, not 0"),
    ],
)
def test_a_value_out_of_range_is_refused_by_name(name, value, cause):
    with pytest.raises(OutwitError) as caught:
        Bow(**{name: value})
    assert str(caught.value) == f"The {name} of a bow must be {cause}."


def test_a_subclass_keeps_the_ranges_of_its_base():
    @dataclass(frozen=True)
    class Longbow(Bow):
        chance: float = 0.9
        string: "OnlyForTypeCheckers" = None  # noqa: F821

    assert Longbow().chance == 0.9
    with pytest.raises(OutwitError, match="chance"):
        Longbow(chance=2)


def test_a_scene_of_your_own_can_limit_its_settings():
    @dataclass
    class Settings:
        guards: "Annotated[int, scenes.Range(1, 8)]" = 2

    assert scenes.read_settings(Settings, {"guards": "8"}).guards == 8
    with pytest.raises(OutwitError, match="The setting guards must be a number from 1 to 8, not 9"):
        scenes.read_settings(Settings, {"guards": "9"})


def test_counts_that_are_used_as_indices_or_saved_become_plain():
    assert type(companion.Settings(window=50.0).window) is int
    assert type(models.Director(np.float32(8), games=np.int64(2)).games) is int


@pytest.mark.parametrize(
    ("make", "name", "value"),
    [
        (companion.Settings, "window", 1),
        (commentator.Temperament, "fear", 0),
        (models.Training, "held_out", 0.95),
        (lambda **given: models.Director(8, **given), "easiest", 0),
        (lambda **given: bayes.Skill("{odd} name", **given), "mana", math.inf),
    ],
)
def test_the_engines_settings_are_checked(make, name, value):
    with pytest.raises(OutwitError, match=f"{name}.* must be"):
        make(**{name: value})
