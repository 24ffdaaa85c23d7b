"""Users' text and things, as labels and in a terminal."""

from collections.abc import Sequence

# No-break spaces, and the joiners that Persian and emoji are written with.
_HARMLESS = "\xa0\u202f\u3000\u200c\u200d"


def printable(text: object) -> str:
    """Text with its control characters spelt out, so that a name cannot move the cursor or break a line."""
    return "".join(each if each.isprintable() or each in _HARMLESS else repr(each)[1:-1] for each in str(text))


def label_of(target: object) -> str:
    """A key, a function or any other thing, for a node's name."""
    return target if type(target) is str else getattr(target, "__name__", None) or type(target).__name__


def table(rows: Sequence[Sequence[object]]) -> str:
    """Rows of equal length, in aligned columns."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
