"""Any value as a person would write it: no escapes, no addresses in memory, and no more than fits a panel."""

import dataclasses
import enum
import inspect
import itertools
import math
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from ..core.entity import Entity

LONGEST_TEXT = 400
_MOST_ITEMS, _MOST_LINES, _LONGEST_LINE, _DEEPEST = 8, 16, 100, 3
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_JOINER = "\u200d"


def in_words(value: Any) -> str:
    if isinstance(value, str) and not isinstance(value, enum.Enum):
        return shortened(f'"{value}"' if _needs_quotes(value) else str(value))
    try:
        text = _words(value, 0)
        return (len(text) > _LONGEST_LINE and _lines(value)) or shortened(text)
    except Exception:  # A game's own __str__ or property may fail, and the game must go on.
        return type(value).__name__


def _lines(value: Any) -> str:
    """A large object gets a line for each field, so that one long field hides no other."""
    if _plain(value) or type(value).__str__ is not object.__str__ or not (names := _fields_of(value)):
        return ""
    lines = [shortened(f"{name}: {_words(getattr(value, name), 1)}") for name in names[:_MOST_LINES]]
    rest = [f"and {len(names) - len(lines)} more"] if len(names) > len(lines) else []
    return "\n".join([type(value).__name__, *lines, *rest])


def name_of(thing: Any) -> str:
    """An entity without a name goes by its tag."""
    name = str(getattr(thing, "name", ""))
    return min(map(str, thing.tags)) if name == "entity" and isinstance(thing, Entity) and thing.tags else name


def number_in_words(value: float) -> str:
    """Five digits, and more if it takes them to reach the second decimal."""
    if 1e3 <= abs(value) < 1e15:
        return f"{value:.2f}".rstrip("0").removesuffix(".")
    return f"{value + 0.0:.5g}"


def shortened(text: str, limit: int = LONGEST_TEXT) -> str:
    """Never cut inside an emoji, or between a letter and its accent."""
    if len(text) <= limit:
        return text
    end = limit - 1
    while end and (_continues(text[end]) or text[end - 1] == _JOINER):
        end -= 1
    # A flag is a pair of these letters.
    if _is_of_a_flag(text[end]):
        end -= len(list(itertools.takewhile(_is_of_a_flag, reversed(text[:end])))) % 2
    return text[:end] + "…"


def _continues(sign: str) -> bool:
    is_skin_tone, is_tag = "\U0001f3fb" <= sign <= "\U0001f3ff", "\U000e0020" <= sign <= "\U000e007f"
    return sign == _JOINER or is_skin_tone or is_tag or unicodedata.category(sign).startswith("M")


def _is_of_a_flag(sign: str) -> bool:
    return "\U0001f1e6" <= sign <= "\U0001f1ff"


def _needs_quotes(text: str) -> bool:
    """Without them it could not be seen, or would be taken for something else."""
    try:
        float(text)
    except ValueError:
        return text != text.strip() or text in ("", "None", "True", "False")
    return True


def _words(value: Any, depth: int) -> str:
    return _plain(value) or _compound(value, depth)


def _plain(value: Any) -> str | None:
    if isinstance(value, Entity):
        return f"{name_of(value)}#{value.id}"
    if isinstance(value, enum.Enum):
        return str(value.name)
    if isinstance(value, str):
        return f'"{value[: LONGEST_TEXT + 1]}"'
    if isinstance(value, float | np.floating):
        return number_in_words(float(value))
    if value is None or isinstance(value, int | np.generic):
        return str(value)
    return value.__name__ if inspect.isroutine(value) or inspect.isclass(value) else None


def _compound(value: Any, depth: int) -> str:
    kind = type(value)
    if isinstance(value, np.ndarray):
        return _words(value.tolist(), depth) if value.size <= 64 else f"{' x '.join(map(str, value.shape))} values"
    if kind.__str__ is not object.__str__:
        return str(value)
    if (names := _fields_of(value)) is not None:
        fields = (f"{name}={_words(getattr(value, name), depth + 1)}" for name in names)
        return f"{kind.__name__}({_listed(fields, len(names), depth)})" if names else kind.__name__
    if isinstance(value, Mapping):
        pairs = (f"{_words(key, depth + 1)}: {_words(each, depth + 1)}" for key, each in value.items())
        return f"{{{_listed(pairs, len(value), depth)}}}"
    if not isinstance(value, Set | list | tuple | deque):
        return _ADDRESS.sub("", repr(value))
    if is_point(value):
        decimals = max(2, 2 - math.floor(math.log10(max(map(abs, value)) or 1)))
        return f"({', '.join(f'{round(each, decimals) + 0.0:.15g}' for each in value)})"
    items: Iterable[str] = (_words(each, depth + 1) for each in value)
    if isinstance(value, Set):
        return f"{{{_listed(sorted(items) if depth < _DEEPEST else (), len(value), depth)}}}"
    listed = _listed(items, len(value), depth)
    return f"({listed})" if isinstance(value, tuple) else f"[{listed}]"


def is_point(value: Any) -> bool:
    """Whether it is a tuple of two or three finite floats."""
    if type(value) is not tuple or len(value) not in (2, 3):
        return False
    return type(value[0]) is type(value[1]) is type(value[-1]) is float and math.isfinite(sum(value))


def _fields_of(value: Any) -> list[str] | None:
    """None if it has words of its own, or is a container."""
    kind = type(value)
    if isinstance(value, tuple):
        return getattr(value, "_fields", None)
    # dataclasses compiles the __repr__ that it makes from a string, and wraps it.
    if dataclasses.is_dataclass(value) and hasattr(kind.__repr__, "__wrapped__"):
        return [field.name for field in dataclasses.fields(value) if field.repr]
    if kind.__repr__ is not object.__repr__:
        return None
    names = [*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ())]
    return [name for name in names if not name.startswith("_") and hasattr(value, name)]


def _listed(items: Iterable[str], count: int, depth: int) -> str:
    if depth >= _DEEPEST and count:
        return "…"
    shown = list(itertools.islice(items, _MOST_ITEMS))
    return ", ".join(shown) + (f" and {count - len(shown)} more" if count > len(shown) else "")
