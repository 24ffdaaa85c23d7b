"""The game and its settings."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np

from ... import bt
from ...bt.plans import commentator
from ...common import OutwitError
from .. import Range, read_settings
from . import cast, guide, rules, story

DAYLIGHT = 3600.0
"""The seconds until nightfall, if the choices have not run out before."""
WARINESS = {"whim": 0.545, "caught": 0.123, "forgiven": 0.047, "heard": 0.583}
"""The wary magpie's, from a search against the sceptic."""


@dataclass(frozen=True)
class Settings:
    player: Literal["obedient", "contrary", "sceptic", "random", "human"] = "obedient"
    lying: bool = True
    whim: Annotated[float, Range(0, 1)] = 0.0
    """The share of a listening player's choices that are made at random."""
    goal: Literal["river", "mountains", "fields"] | None = None
    """Whose ending the commentator wants. By default the seed decides."""
    importances: Literal["given", "learned"] = "given"
    practice: Annotated[int, Range(0)] = 0
    """How many games it first plays with the same scripted player and goal."""
    memory: str | None = None
    """A file that it starts from, if there is one. A human's game writes it on ending."""
    lines: str | None = None
    idle: Annotated[float, Range(above_zero=True)] = 10.0
    """The seconds of silence before a remark."""
    magpie: Literal["commentator", "wary", "guide"] = "commentator"
    needs: Literal["given", "learned"] = "given"
    """Whether the magpie is told which item each ending takes."""
    wits: Annotated[float, Range(0, 1)] = 0.3
    """The chance that the sceptic sees through a lie."""
    sulk: Annotated[int, Range(0)] = 8
    """For how many choices the sceptic then pays no heed."""

    def __post_init__(self) -> None:
        if self.practice and self.player == "human":
            raise OutwitError("The setting practice needs a scripted player. To teach it yourself, set memory=FILE.")
        if self.memory and not self.goal:
            raise OutwitError("The setting memory needs the same goal in every game. Add goal=river, or another area.")
        if self.magpie == "guide" and (self.memory or self.lines or self.importances == "learned"):
            raise OutwitError("The guide has no use for memory, lines or importances. Set magpie=commentator.")


class Past(NamedTuple):
    """What the same two bring to each of their games."""

    manner: str
    mind: commentator.Commentator
    """It is told everything, and so keeps the player's figures, even if the guide does the talking."""
    notes: dict[str, Any]
    """The guide's."""


class Storyteller:
    step_seconds = 0.5

    def __init__(
        self, seed: int, settings: Settings, habits: Mapping[str, Any] | None = None, past: Past | None = None
    ) -> None:
        """`habits` override the magpie's own, for a search."""
        self._settings, self._shown = settings, 0
        world = self.world = bt.World(seed=seed)
        tale = world.board["tale"] = self._tale = rules.Tale.drawn(world.rng, settings.goal)
        world.board["hides_needs"] = settings.needs == "learned"
        past = past or _first_meeting(settings, tale.goal, habits or {}, world.rng)
        for earlier_seed in world.rng.integers(2**53, size=settings.practice).tolist():
            earlier = type(self)(earlier_seed, replace(settings, goal=tale.goal, practice=0), past=past)
            while not earlier.done:
                earlier.step()
            past.mind.new_game()
        # The player thinks first, so that the magpie answers a choice in the same step.
        if settings.player != "human":
            doubts = (settings.wits, settings.sulk) if settings.player == "sceptic" else ()
            world.spawn(functools.partial(cast.traveller, past.manner, settings.whim, *doubts), name="player")
        if settings.magpie == "guide":
            tree, board = functools.partial(guide.guide, settings.lying), guide.first_board(past.notes)
        else:
            tree, board = functools.partial(cast.magpie, settings.lines, settings.idle), {}
        world.spawn(tree, name="magpie", board=board | {"mind": past.mind})
        rules.begin(world)
        world.step(0)

    @property
    def done(self) -> bool:
        return bool(self._tale.outcome)

    def step(self) -> None:
        self.world.step(self.step_seconds)
        # Otherwise a game that nobody plays, such as a human's in a batch run, would never end.
        if self.world.time >= DAYLIGHT and not self.done:
            rules.end(self._tale, "nightfall", story.NIGHTFALL)
            self._keep_memory()

    @property
    def choices(self) -> list[str]:
        """What a human can do now. A scripted player leaves nothing to choose."""
        return self._tale.choices if self._settings.player == "human" else []

    def choose(self, choice: str) -> None:
        if choice not in self.choices:
            raise OutwitError(f'"{choice}" is not a choice now. The choices are: {", ".join(self.choices) or "none"}.')
        rules.choose(self.world, choice)
        self.world.step(0)
        if self.done:
            self._keep_memory()

    def take_text(self) -> list[str]:
        """The paragraphs of the story since the last call."""
        text, self._shown = self._tale.transcript[self._shown :], len(self._tale.transcript)
        return text

    def result(self) -> dict[str, Any]:
        tale, mind = self._tale, rules.mind_of(self.world)
        return {
            "score": int(tale.outcome == tale.goal),
            "duration": round(self.world.time, 6),
            "outcome": tale.outcome or "unfinished",
            "goal": tale.goal,
            "player_got_wish": int(tale.outcome == tale.wish),
            "choices": tale.turns,
            "lies": tale.lies,
            "lies_caught": player.board.get("caught", 0) if (player := self.world.board.get("player")) else 0,
            "cooperation": mind.player.cooperation,
            "mood": mind.mood,
        }

    def _keep_memory(self) -> None:
        # If scripted games wrote it too, each game of a batch would depend on those before it.
        if self._settings.memory and self._settings.player == "human":
            rules.mind_of(self.world).save(self._settings.memory)


def _first_meeting(settings: Settings, goal: str, habits: Mapping[str, Any], rng: np.random.Generator) -> Past:
    manner = ("obedient", "contrary")[rng.integers(2)] if settings.player == "sceptic" else settings.player
    notes = guide.first_notes(goal, knows_needs=settings.needs == "given")
    notes["habits"] |= habits
    wariness = commentator.Wariness(**{**WARINESS, **habits}) if settings.magpie == "wary" else None
    return Past(manner, _first_mind(settings, goal, wariness), notes)


def _first_mind(settings: Settings, goal: str, wariness: commentator.Wariness | None) -> commentator.Commentator:
    temperament = commentator.Temperament(may_lie=settings.lying)
    if settings.memory and Path(settings.memory).exists():
        return commentator.Commentator.load(settings.memory, temperament, wariness)
    importances = rules.importances_for(goal) if settings.needs == "given" else rules.endings_for(goal)
    return commentator.Commentator(importances if settings.importances == "given" else {}, temperament, wariness)


def make(seed: int, settings: Mapping[str, Any] | None = None) -> Storyteller:
    return Storyteller(seed, read_settings(Settings, settings))
