import collections
import dataclasses
import enum
import functools
import math

import numpy as np
import pytest

from outwit import bt
from outwit.bt.recording.words import LONGEST_TEXT, in_words, shortened


@dataclasses.dataclass
class Note:
    text: str
    more: object = None


class Broken:
    def __str__(self):
        raise RuntimeError


class Slotted:
    __slots__ = ("set", "unset")

    def __init__(self):
        self.set = 1


LOOP = [1]
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        ('it\'s "so"', 'it\'s "so"'),
        ("3", '"3"'),
        ("", '""'),
        (np.str_("a"), "a"),
        (10**20, "100000000000000000000"),
        ([1234567.0, -0.0, 1 / 3, math.inf, None, True], "[1234567, 0, 0.33333, inf, None, True]"),
        ((0.00123456, 0.002), "(0.00123, 0.002)"),
        ({"a": {"it's"}}, '{"a": {"it\'s"}}'),
        (collections.deque(range(10)), "[0, 1, 2, 3, 4, 5, 6, 7 and 2 more]"),
        (np.zeros((40, 30)), "40 x 30 values"),
        (enum.Enum("Mood", "CROSS").CROSS, "CROSS"),
        (math.dist, "dist"),
        (object(), "object"),
        (Note("hi"), 'Note(text="hi", more=None)'),
        (Note("a" * 500, 2), f'Note\ntext: "{"a" * (LONGEST_TEXT - 8)}…\nmore: 2'),
        (Slotted(), "Slotted(set=1)"),
        (Broken(), "Broken"),
        (LOOP, "[1, [1, [1, […]]]]"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_values_are_put_in_words(value, text):
    assert in_words(value) == text


def test_entities_go_by_name_or_tag_and_nothing_by_its_address():
    world = bt.World()
    assert in_words([world.add("door"), world.add(tags=["coin"])]) == "[door#0, coin#1]"
    assert "0x" not in in_words([functools.partial(lambda: 0), iter(()), (each for each in ())])


@pytest.mark.parametrize("letter", ["👨‍👩‍👧", "👍🏽", "🇳🇴", "e\u0301", "❤️"])
def test_text_is_cut_between_letters(letter):
    for limit in range(2, 14):
        assert shortened(letter * 20, limit) == letter * ((limit - 1) // len(letter)) + "…"
