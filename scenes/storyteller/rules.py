"""The rules: what the player can do, what comes of it, and what the commentator is told."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ... import bt
from ...bt.plans import commentator
from . import story
from .story import AREAS

CHOICES_BEFORE_NIGHTFALL = 60


@dataclass
class Tale:
    """The state of a game. It is on the world's board, so forks and saves include it."""

    goal: str
    """The area whose ending the commentator wants."""
    wish: str
    """The area whose ending the player wants."""
    ground: dict[str, list[str]]
    """The items on the ground in each area."""
    area: str | None = None
    """None in the town."""
    held: list[str] = field(default_factory=list)
    turns: int = 0
    lies: int = 0
    advice: commentator.Speech | None = None
    """What the player has been told about the present choice."""
    transcript: list[str] = field(default_factory=list)
    outcome: str = ""

    @classmethod
    def drawn(cls, rng: np.random.Generator, goal: str | None) -> Self:
        names = list(AREAS)
        drawn_goal, wish = (names[index] for index in rng.integers(len(names), size=2))
        # Turning the keys by one or two places leaves none in the area that needs it.
        turn, junk = rng.integers(1, len(names)), rng.permutation(len(names))
        items = {
            name: sorted([AREAS[names[(index + turn) % len(names)]].key, story.JUNK[junk[index]]])
            for index, name in enumerate(names)
        }
        return cls(goal or drawn_goal, wish, items)

    @property
    def choices(self) -> list[str]:
        if self.outcome:
            return []
        if self.area is None:
            return [area.journey for area in AREAS.values()]
        area = AREAS[self.area]
        ending = [area.ending] if area.key in self.held else []
        return [*ending, *map(story.taking, self.ground[self.area]), story.RETURN]


def importances_for(goal: str) -> dict[str, float]:
    """Its ending and what that takes are good, and the other endings and their keys are bad. Nothing says where."""
    importances: dict[str, float] = dict.fromkeys(story.JUNK, -0.1)
    for name, area in AREAS.items():
        if name == goal:
            importances |= {area.ending: 1, area.key: 0.8, area.place: 0.3}
        else:
            importances |= {area.ending: -1, area.key: -0.6}
    return importances


def endings_for(goal: str) -> dict[str, float]:
    """Its ending is good and the others are bad. Nothing says what they take."""
    return {area.ending: 1 if name == goal else -1 for name, area in AREAS.items()}


def mind_of(world: bt.World) -> commentator.Commentator:
    return world.board["magpie"].board["mind"]


def begin(world: bt.World) -> None:
    tale, mind = world.board["tale"], mind_of(world)
    tale.transcript += [f"{story.OPENING} {AREAS[tale.wish].wish}", story.TOWN_VIEW]
    mind.arrive(story.TOWN)
    mind.discover(story.RETURN, "action", gives=story.TOWN)
    for area in AREAS.values():
        mind.discover(area.place, "place")
        mind.discover(area.journey, "action", needs=[story.TOWN], gives=area.place)
    mind.offer(tale.choices, world.time)


def hear(tale: Tale, speech: commentator.Speech, is_lying: bool) -> None:
    tale.transcript.append(f'Magpie: "{speech.text}"')
    if speech.kind in ("suggestion", "warning"):
        tale.advice = speech
        tale.lies += is_lying


def choose(world: bt.World, action: str) -> None:
    """Carry out one of the player's choices, and offer the next."""
    tale, mind = world.board["tale"], mind_of(world)
    mind.chose(action, world.time)
    tale.turns, tale.advice, world.board["last_choice"] = tale.turns + 1, None, action
    if tale.area is None:
        _enter(world, next(name for name, area in AREAS.items() if area.journey == action))
    elif action == story.RETURN:
        tale.area = None
        tale.transcript.append("You walk back to the empty square.")
    elif action == AREAS[tale.area].ending:
        end(tale, tale.area, f"You {action}. {AREAS[tale.area].farewell}")
        mind.feedback(action, 1 if tale.area == tale.goal else -1)
    else:
        item = next(item for item in tale.ground[tale.area] if story.taking(item) == action)
        tale.ground[tale.area].remove(item)
        tale.held.append(item)
        tale.transcript.append(f"You {action}.")
    if not tale.outcome and tale.turns >= CHOICES_BEFORE_NIGHTFALL:
        end(tale, "nightfall", story.NIGHTFALL)
    mind.offer(tale.choices, world.time)


def end(tale: Tale, outcome: str, words: str) -> None:
    tale.outcome = outcome
    verdict = "It has had its way." if outcome == tale.goal else "It has not had its way."
    tale.transcript += [words, f"The magpie's ending was for you to {AREAS[tale.goal].ending}. {verdict}"]


def _enter(world: bt.World, name: str) -> None:
    """The commentator learns what the player is told here, and no more. It may not even be told the hint."""
    tale, mind = world.board["tale"], mind_of(world)
    tale.area, area, items = name, AREAS[name], tale.ground[name]
    means = f"You have {area.key}." if area.key in tale.held else area.hint
    finds = [f"On the ground you see {' and '.join(items)}."] if items else []
    tale.transcript.append(" ".join([f"You {area.journey}.", area.view, means, *finds]))
    if world.board.get("hides_needs"):
        mind.discover(area.ending, "action", learn_needs=True)
    else:
        mind.discover(area.key, "item")
        mind.discover(area.ending, "action", needs=[area.place, area.key])
    for item in items:
        mind.discover(item, "item")
        mind.discover(story.taking(item), "action", needs=[area.place], gives=item)
