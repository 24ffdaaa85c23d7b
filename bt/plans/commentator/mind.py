"""The commentator as the game sees it: the game tells it what happens, and takes what it has to say."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, TypeAlias, cast

import numpy as np

from ....common.checks import finite, number
from ....common.errors import OutwitError, unknown
from ....common.files import FilePath
from ....eqs import Decision
from . import memory
from .advice import Advice, Stance, Turn, consider
from .clues import Clues, Sleuth
from .lines import Lines, Phrasebook
from .player import PlayerModel, after_decision
from .temperament import TONES, Temperament, judge_mood
from .trails import find_trail
from .voice import Speech, Subject, Voice, feeling, subjects_at_hand
from .wariness import Ear, Wariness
from .web import Kind, Topic, Web

Purpose: TypeAlias = Literal["advise", "remark", "react"]


# A dataclass, because that is what a saved world can hold. Saves name its attributes, the private ones too.
@dataclass(init=False, repr=False, eq=False)
class Commentator:
    """Keep it on the board of an agent that runs `commentate`, so that forks and saves include it.

    Args:
        importances: What it wants, up to 1, and what it dreads, down to -1. With none it learns from `feedback`.
        wariness: With one, it works out whether the player obeys, defies or has stopped listening.
    """

    temperament: Temperament
    player: PlayerModel
    # Not fields, so that a save from before they existed lacks nothing.
    _ear = cast("Ear | None", None)
    _sleuth = cast("Sleuth | None", None)

    def __init__(
        self,
        importances: Mapping[str, float] | None = None,
        temperament: Temperament | None = None,
        wariness: Wariness | None = None,
    ) -> None:
        if not isinstance(temperament, Temperament | None):
            raise OutwitError(f"temperament must be a commentator.Temperament, not {temperament!r:.80}.")
        if not isinstance(wariness, Wariness | None):
            raise OutwitError(f"wariness must be a commentator.Wariness, not {wariness!r:.80}.")
        self._ear = wariness and Ear(wariness)
        self.temperament, self.player = temperament or Temperament(), PlayerModel()
        self._web = Web(memory.checked_importances({} if importances is None else importances))
        self._lessons: dict[str, int] = {}
        """How many values each importance is the mean of. One that was given counts as one."""
        self._stance = Stance()
        self.new_game()

    def new_game(self) -> None:
        """Forget the discoveries and what was said. Keep the importances, learned needs and its view of the player."""
        self._web, self._stance, self._voice = Web(self._web.importances), Stance(self.lying), Voice()
        self._turn: Turn | None = None
        self._news: tuple[str, float] | None = None
        """The latest feedback, until it has reacted."""
        self._quiet_since = 0.0
        self._ear = self._ear and Ear(self._ear.wariness, self._ear.defiance)
        self._sleuth = self._sleuth and Sleuth(self._sleuth.clues)

    def discover(
        self,
        name: str,
        kind: Kind,
        *,
        needs: Iterable[str] | None = None,
        gives: str | None = None,
        importance: float | None = None,
        learn_needs: bool = False,
    ) -> None:
        """Tell it of a "place", "item" or "action", or tell it more about one.

        Args:
            needs: The place, items and earlier actions that an action takes, each already discovered.
            gives: The place or item that an action leads to.
            importance: From -1 to 1. It applies only if none has been given or learned.
            learn_needs: The action may need a place and items besides `needs`, which it is to find out by watching.
        """
        if learn_needs and kind != "action":
            raise OutwitError(f'Only an action has needs to learn, and "{name}" is not one. Leave out learn_needs.')
        if importance is not None:
            importance = number(importance, f'The importance of "{name}"', -1, 1)
        self._web.add(name, kind, needs, gives)
        if learn_needs or (kind == "action" and self._sleuth and name in self._sleuth.clues):
            self._sleuth = self._sleuth or Sleuth()
            self._sleuth.note(self._web, name, has_new_needs=needs is not None)
        if importance is not None and name not in self._web.importances:
            self._web.set_importance(name, importance)

    def arrive(self, place: str) -> None:
        """The player is at a place. Choosing an action that `gives` it says so too."""
        self.discover(place, "place")
        self._web.meet(place)

    def gain(self, item: str) -> None:
        """The player holds an item. Choosing an action that `gives` it says so too."""
        self.discover(item, "item")
        self._web.meet(item)

    def lose(self, item: str) -> None:
        """The player no longer holds an item."""
        self._web.topic(item, "item")
        if item in self._web.held:
            self._web.held.remove(item)

    def offer(self, choices: Iterable[str], time: float) -> None:
        """The player can choose among these discovered actions, from this game time on. Call it once a decision."""
        choices = (choices,) if isinstance(choices, str) else tuple(dict.fromkeys(choices))
        for choice in choices:
            self._web.topic(choice, "action")
        self._quiet_since = finite(time, "The time of an offer")
        self._turn = Turn(choices, self._quiet_since) if choices else None
        self._web.stalled.difference_update(choices)
        if self._sleuth and choices:
            self._sleuth.watch(self._web, choices)

    def chose(self, action: str, time: float) -> None:
        """The player took one of the choices on offer, at this game time."""
        turn, web = self._turn, self._web
        if turn is None:
            raise OutwitError(f'The player chose "{action}" with nothing on offer. Call offer(choices, time) first.')
        if action not in turn.choices:
            raise unknown("The offer", "choice", action, turn.choices)
        seconds = finite(time, "The time of a choice", turn.since) - turn.since
        outcome = web.topics[action].gives or action
        helpfulness = turn.stake if action == turn.step else 0.0 if outcome in web.reached else web.worth(action)
        obeyed = None if turn.advice is None else (action == turn.advice.action) == turn.advice.urged
        self.player = after_decision(self.player, seconds, helpfulness, obeyed)
        self._review(turn, action)
        web.meet(outcome)
        web.reached.add(action)
        self._turn = None

    def feedback(self, name: str, effect: float) -> None:
        """Something turned out well for it (up to 1) or badly (down to -1). What that needed shares the credit."""
        needs = self._web.topic(name).needs
        if self._sleuth and name in self._sleuth.clues:
            # Credit would outlast a wrong guess.
            needs = self._sleuth.given.get(name, ())
        effect = number(effect, f'The effect of "{name}"', -1, 1)
        self._learn(name, effect)
        for need in needs:
            self._learn(need, effect * self.temperament.credit)
        self._news = name, effect

    def needs_of(self, action: str) -> tuple[str, ...]:
        """What an action needs, as far as it knows. With `learn_needs`, that is all that was held at every offer."""
        if self._sleuth and action in self._sleuth.clues:
            return self._sleuth.needs_of(self._web, action)
        return self._web.topic(action, "action").needs

    def take_speech(self) -> list[Speech]:
        """What it has said since the last call, oldest first."""
        speech, self._voice.unheard = self._voice.unheard, []
        return speech

    @property
    def ranking(self) -> dict[str, float]:
        """The importance of everything that it has discovered, the highest first."""
        return {name: self._web.importance(name) for name in self._web.ranked}

    @property
    def goal(self) -> str | None:
        """The top of the ranking, if that is above 0."""
        return self._web.goal

    @property
    def progress(self) -> float:
        """From 0 to 1, in equal parts for knowing its goal, for each need of it that is met, and for reaching it."""
        return self._web.progress

    @property
    def lying(self) -> bool:
        return self._stance.lying and self.temperament.may_lie

    @property
    def attention(self) -> float:
        """The chance that the player is listening. Without a `Wariness` it never doubts that."""
        return self._ear.attention if self._ear else 1.0

    @property
    def mood(self) -> str:
        choice = self._judge_mood().choice
        assert choice is not None
        return choice.label

    @property
    def tone(self) -> str:
        return TONES[self.mood]

    def save(self, path: FilePath) -> Path:
        """Write what `new_game` keeps. To keep a game that is under way, save the world."""
        clues, defiance = self._sleuth.clues if self._sleuth else {}, self._ear.defiance if self._ear else None
        learned = memory.Learned(self._web.importances, self._lessons, self.player, self.lying, clues, defiance)
        return memory.write(path, learned)

    @classmethod
    def load(cls, path: FilePath, temperament: Temperament | None = None, wariness: Wariness | None = None) -> Self:
        """A commentator at the start of a game, with what an earlier one learned."""
        learned = memory.read(path)
        mind = cls(learned.importances, temperament, wariness)
        mind._recall(learned)
        return mind

    def _speak(
        self, purpose: Purpose, lines: Lines, time: float, rng: np.random.Generator
    ) -> tuple[bool, list[Decision]]:
        """For its speaking nodes: whether it said something, and the decisions behind that."""
        speak = self._react if purpose == "react" else self._advise if purpose == "advise" else self._remark
        speech, decision = speak(lines._phrasebook, rng)
        decisions = [] if decision is None else [decision]
        if speech is not None:
            self._voice.unheard.append(speech)
            said = Decision("speech", (), None, f'"{speech.text}" ({speech.kind}, {speech.tone})')
            decisions += self._judge_mood(), said
        # Even with no remark left to make, or it would search its lines again on every tick.
        if speech is not None or purpose == "remark":
            self._quiet_since = time
        return speech is not None, decisions

    def _recall(self, learned: memory.Learned) -> None:
        self._lessons, self.player, self._stance = learned.lessons, learned.player, Stance(learned.lying)
        self._sleuth = Sleuth(learned.clues) if learned.clues else None
        if self._ear:
            # A file from an unwary commentator has only the long-run share to go by.
            defied = (self.player.advised - self.player.followed + 1) / (self.player.advised + 2)
            self._ear.defiance = defied if learned.defiance is None else learned.defiance
            self._stance.lying = self._ear.is_defied

    def _review(self, turn: Turn, chosen: str) -> None:
        advice, ear, count = turn.advice, self._ear, len(turn.choices)
        if advice:
            self._stance.review(advice, chosen, self.player.cooperation, self.temperament)
        if advice and ear:
            obeyed = (chosen == advice.action) == advice.urged
            ear.advised(advice.urged != advice.wanted, 1 if advice.urged else count - 1, count, obeyed)
        if ear:
            ear.time_passes()
            self._stance.lying = ear.is_defied

    def _learn(self, name: str, effect: float) -> None:
        lessons = self._lessons[name] = self._lessons.get(name, int(name in self._web.importances)) + 1
        weight = max(1 / lessons, self.temperament.learning_rate)
        self._web.set_importance(name, weight * effect + (1 - weight) * self._web.importance(name))

    def _judge_mood(self) -> Decision:
        return judge_mood(self.temperament, self.player, self.progress, self.lying)

    def _advise(self, lines: Phrasebook, rng: np.random.Generator) -> tuple[Speech | None, Decision | None]:
        if self._turn is None:
            return None, None
        # The game may have forbidden lying since the stance was taken.
        self._stance.lying = self.lying
        web, limits = self._web, self.temperament
        # It will come to its goal's place anyway, and would rather bring what it has learned is needed there.
        last = web.topics[web.goal].needs if self._sleuth and web.goal else ()
        trail = find_trail(web, self._turn.choices, limits.fear, last)
        decision = consider(self._turn, trail, web, self._stance, self.player.cooperation, limits, self._ear)
        if (advice := self._turn.advice) is None:
            return None, decision
        kind, tone = "suggestion" if advice.urged else "warning", self.tone
        text = self._voice.phrase(Subject(advice.action, kind, tone, {"action": advice.action}), lines, rng)
        return Speech(text, kind, advice.action, tone), decision

    def _remark(self, lines: Phrasebook, rng: np.random.Generator) -> tuple[Speech | None, Decision]:
        choices, tone = self._turn.choices if self._turn else (), self.tone
        return self._voice.remark(subjects_at_hand(self._web, choices, self.player, tone, self.lying), tone, lines, rng)

    def _react(self, lines: Phrasebook, rng: np.random.Generator) -> tuple[Speech | None, None]:
        if self._news is None:
            return None, None
        (name, effect), self._news = self._news, None
        text = self._voice.phrase(Subject(name, "reaction", feeling(effect), {}), lines, rng)
        return Speech(text, "reaction", name, self.tone), None


SAVED_TYPES = (
    Commentator,
    Temperament,
    PlayerModel,
    Lines,
    Speech,
    Voice,
    Web,
    Topic,
    Turn,
    Advice,
    Stance,
    Clues,
    Sleuth,
    Ear,
    Wariness,
)
"""Pass these to `World.load` in `types=`."""
