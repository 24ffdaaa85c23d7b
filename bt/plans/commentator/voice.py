"""Putting things into words without repeating them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from ....eqs import Decision, Option, Term
from .lines import Phrasebook
from .player import PlayerModel
from .web import Web


@dataclass(frozen=True)
class Speech:
    """What the player hears. It does not say whether it is a lie."""

    text: str
    kind: Literal["suggestion", "warning", "remark", "reaction"]
    about: str | None
    """The action, place or item; None for a remark on the player."""
    tone: str


class Subject(NamedTuple):
    """Something to talk about, and where its lines are."""

    name: str | None
    section: str
    key: str
    values: Mapping[str, str | int]


@dataclass
class Voice:
    unheard: list[Speech] = field(default_factory=list)
    uses: dict[str, int] = field(default_factory=dict)
    """How often each template has been used in this game."""
    last_template: str = ""
    remarked: set[tuple[str, str | None]] = field(default_factory=set)
    """Each remark so far, as its template and the name of its subject."""

    def phrase(self, subject: Subject, lines: Phrasebook, rng: np.random.Generator) -> str:
        """Words for something that has to be said, even if every line for it has been used."""
        return lines.fill(self._take(lines.choices(subject.section, subject.key), rng), subject.values)

    def remark(
        self, subjects: Sequence[Subject], tone: str, lines: Phrasebook, rng: np.random.Generator
    ) -> tuple[Speech | None, Decision]:
        """A remark that it has not made in this game, on a subject drawn from those with the freshest lines."""
        unsaid = [self._unsaid(subject, lines) for subject in subjects]
        options = tuple(self._option(*pair) for pair in zip(subjects, unsaid, strict=True))
        if not any(unsaid):
            return None, Decision("remark", options, None, "it has said all that it can about these", "freshness")
        best = max(option.score or 0 for option in options)
        freshest = [index for index, option in enumerate(options) if option.score == best]
        chosen = freshest[rng.integers(len(freshest))]
        subject, template = subjects[chosen], self._take(unsaid[chosen], rng)
        self.remarked.add((template, subject.name))
        speech = Speech(lines.fill(template, subject.values), "remark", subject.name, tone)
        options = tuple(replace(each, chance=(each.score == best) / len(freshest)) for each in options)
        reason = "drawn from the subjects with the least used lines"
        return speech, Decision("remark", options, chosen, reason, "freshness")

    def _unsaid(self, subject: Subject, lines: Phrasebook) -> list[str]:
        def is_new(template: str) -> bool:
            # A line that does not name its subject sounds the same whatever it is about.
            names_subject = f"{{{subject.section}}}" in template.casefold()
            return (template, subject.name) not in self.remarked if names_subject else template not in self.uses

        return list(filter(is_new, lines.choices(subject.section, subject.key)))

    def _option(self, subject: Subject, unsaid: list[str]) -> Option:
        label, left = subject.name or "the player", Term("lines left", len(unsaid))
        if not unsaid:
            return Option(label, None, (left,), ruled_out="nothing new to say")
        uses = min(self.uses.get(template, 0) for template in unsaid)
        freshness = 1 / (1 + uses)
        terms = left, Term("uses of its freshest line", uses, freshness)
        return Option(label, freshness, terms, formula="1 / (1 + {uses of its freshest line})")

    def _take(self, templates: Sequence[str], rng: np.random.Generator) -> str:
        """One of the least used, and not the latest if there is another."""
        wear = [(template == self.last_template, self.uses.get(template, 0)) for template in templates]
        least = min(wear)
        freshest = [template for template, worn in zip(templates, wear, strict=True) if worn == least]
        template = self.last_template = freshest[rng.integers(len(freshest))]
        self.uses[template] = self.uses.get(template, 0) + 1
        return template


def subjects_at_hand(web: Web, choices: Sequence[str], player: PlayerModel, tone: str, lying: bool) -> list[Subject]:
    """The player, the place, and the items that are held or there for the taking."""
    figures = {
        "decisions": player.decisions,
        "advised": player.advised,
        "followed": player.followed,
        "seconds": round(player.decision_time),
    }
    given = (web.topics[choice].gives for choice in choices)
    items = [name for name in given if name and web.topics[name].kind == "item"]
    subjects = [Subject(None, "player", tone, figures)]
    for name in dict.fromkeys(filter(None, [web.place, *items, *web.held])):
        # A liar's small talk must not give away what its advice hides.
        professed = -web.importance(name) if lying else web.importance(name)
        kind = web.topics[name].kind
        subjects.append(Subject(name, kind, feeling(professed), {kind: name}))
    return subjects


def feeling(importance: float) -> str:
    return "liked" if importance > 0 else "disliked" if importance < 0 else "plain"
