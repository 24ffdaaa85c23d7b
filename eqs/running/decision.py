"""A choice with its reasons, in one shape for every kind of mind."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Protocol, Self

from ...common.checks import Point
from ...common.text import printable, table


@dataclass(frozen=True)
class Term:
    """One consideration about one option."""

    name: str
    value: float
    """In the consideration's own units."""
    contribution: float | None = None
    """What it added to the option's score; None if it does not score."""
    unit: str = field(default="", compare=False)
    """Shown after the value, such as "s", or "x" for a factor."""
    note: str = field(default="", compare=False)
    """What a reader needs to make sense of the value, such as what it aims for."""


@dataclass(frozen=True)
class Option:
    label: str
    score: float | None
    """None if the option was ruled out."""
    terms: tuple[Term, ...] = ()
    position: Point | None = None
    ruled_out: str = ""
    """Why, if it was."""
    formula: str = field(default="", compare=False)
    """How the score follows, unless it is the sum of the contributions: "{reward} / {time} - {toll=2}".

    Braces hold the name of a term, or a name and its value.
    """
    chance: float | None = field(default=None, compare=False)
    """If the choice was drawn at random, this option's share of the draw."""


@dataclass(frozen=True, repr=False)
class Decision:
    """Print one to see its best options as a table."""

    name: str
    options: tuple[Option, ...]
    chosen: int | None
    """The position of the choice in `options`."""
    reason: str
    score_name: str = field(default="score", compare=False)
    """What the scores are, such as "reward per second"."""

    @property
    def choice(self) -> Option | None:
        return None if self.chosen is None else self.options[self.chosen]

    def explain(self) -> Self:
        return self

    def table(self, limit: int | None = None) -> str:
        """The choice, then the other options from best to worst. A cell is a raw value (and its contribution)."""
        ranked = sorted(self.options, key=lambda o: (o is not self.choice, o.score is None, -(o.score or 0)))
        shown = ranked[:limit]
        names = list(dict.fromkeys(term.name for option in shown for term in option.terms))
        rows = [["", "option", self.score_name, *names, ""]]
        for option in shown:
            cells = {term.name: _cell(term) for term in option.terms}
            score = "-" if option.score is None else f"{option.score:.3f}"
            mark = "*" if option is self.choice else ""
            rows.append([mark, option.label, score, *(cells.get(name, "") for name in names), option.ruled_out])
        lines = [printable(f"{self.name}: {self.reason}"), table(rows) if shown else ""]
        if len(ranked) > len(shown):
            lines.append(f"... and {len(ranked) - len(shown)} more; table() shows them all")
        return "\n".join(filter(None, lines))

    def __repr__(self) -> str:
        return self.table(10)


class Explainable(Protocol):
    """A choice that works out its reasons only when asked, such as a query's result."""

    def explain(self) -> Decision: ...


def _cell(term: Term) -> str:
    value = f"{term.value:.4g}" if isinstance(term.value, Real) else str(term.value)
    return value + ("" if term.contribution is None else f" ({term.contribution:+.3f})")
