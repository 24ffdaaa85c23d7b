"""One page's part in the workbench: whom it looks at, the query that it tries, and its edits."""

import base64
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ... import bt, eqs
from ...bt.recording.feed import decision_message
from ...common.errors import OutwitError
from ...eqs.parts import arithmetic
from ...eqs.parts.measures.base import rules_of
from .breakpoints import Breakpoints, paths_in
from .source import as_python
from .trials import Journal, Subject, Trial, trial_of
from .tuning import Tuning, outline_of, settings_in, signature
from .values import Values, readers_in
from .wishes import Wish, Wishes

_AIMS = {arithmetic.HIGH: "high", arithmetic.LOW: "low", arithmetic.NEAR: "near"}


class Shelf:
    """What all pages share, and what outlasts them."""

    def __init__(self, breakpoints: Breakpoints) -> None:
        self.breakpoints, self.values, self.tuning, self.journal = breakpoints, Values(), Tuning(), Journal()
        self.wishes: dict[Any, Wishes] = {}
        """By a query's signature."""


class Desk:
    """Each `do_` method is a command of `messages.py`."""

    def __init__(self, world: bt.World, shelf: Shelf) -> None:
        self._world, self._shelf = world, shelf
        self.agent: bt.Agent | None = None
        self.is_fitting = self._tunes = False
        self._subject: Subject | None = None
        self._studied: dict[str, Any] = {}
        self._trial: Trial | None = None
        self._told: dict[str, Any] = {}

    def news(self, state: dict[str, Any]) -> dict[str, Any]:
        """By kind, each message that differs from the last of its kind."""
        messages = {"state": state, "breakpoints": self._breakpoints()}
        self.is_fitting = False
        if self._tunes:
            parts = {"values": self._values, "study": self._study, "fit": self._fit, "python": self._python}
            messages |= {kind: _or_its_error(make) for kind, make in parts.items()}
        news = {kind: each for kind, each in messages.items() if self._told.get(kind) != each}
        self._told |= news
        return news

    def do_choose(self, agent: int, tunes: bool) -> None:
        found = self._world.entities.get(agent)
        if found is not self.agent:
            self._subject, self._studied = None, {}
        self.agent, self._tunes = found if isinstance(found, bt.Agent) else None, tunes

    def do_study(self, key: str, name: str, time: float) -> None:
        self._subject, self._studied = None, {"key": key, "name": name, "time": time}
        if self.agent and (asked := self._shelf.journal.find(self.agent, key, name, time)):
            self._subject = Subject(self.agent, key, name, asked)

    def do_set(self, owner: str, key: str, value: Any) -> None:
        agent = self._living_agent()
        self._shelf.values.set(agent, readers_in(agent), owner, key, value)

    def do_tune(self, name: str, test: int, setting: str, value: Any) -> None:
        if (written := self._needed_trial().written).name != name:
            raise OutwitError(f'"{name:.40}" has just given way to "{written.name}". Go back to its decision.')
        self._shelf.tuning.change(written, test, setting, value)

    def do_untune(self) -> None:
        self._shelf.tuning.reset(self._needed_trial().written)

    def do_drag(self, context: int, member: int, point: list[float]) -> None:
        subject = self._needed_trial().subject.dragged(context, member, tuple(point))
        if trial := trial_of(subject, self._shelf.tuning):
            trial.contexts()
        self._subject = subject

    def do_undrag(self) -> None:
        self._subject = self._subject and replace(self._subject, moved={})

    def do_wish(self, point: list[float]) -> None:
        subject = self._needed_trial().subject
        self._wishes().add(Wish(subject, subject.on_ground(tuple(point))))

    def do_unwish(self, number: int) -> None:
        self._wishes().remove(number)

    def do_within(self, distance: float) -> None:
        self._wishes().set_within(distance)

    def do_apply(self) -> None:
        if not (fit := self._wishes().fit(self._shelf.tuning)):
            raise OutwitError("There are no fitted weights to apply. Wait for them, or change the examples.")
        written = self._needed_trial().written
        for place, weight in fit.weights.items():
            self._shelf.tuning.change(written, place, "weight", weight)

    def do_break_at_node(self, node: int, name: str, event: str, everyone: bool) -> None:
        self._shelf.breakpoints.add_at_node(self._living_agent(), node, name, event, everyone)

    def do_break_at_key(self, key: str, everyone: bool) -> None:
        self._shelf.breakpoints.add_at_key(self._living_agent(), key, everyone)

    def do_unbreak(self, number: int) -> None:
        self._shelf.breakpoints.remove(number)

    def _living_agent(self) -> bt.Agent:
        if not (self.agent and self.agent.alive):
            raise OutwitError("That agent is not in the world any more. Choose another.")
        return self.agent

    def _needed_trial(self) -> Trial:
        if not (trial := trial_of(self._subject, self._shelf.tuning)):
            raise OutwitError("No query is shown. Choose a decision of a RunQuery first.")
        return trial

    def _wishes(self) -> Wishes:
        return self._shelf.wishes.setdefault(signature(self._needed_trial().written), Wishes())

    def _breakpoints(self) -> list[dict[str, Any]]:
        """Each with the place of its node in the chosen agent's tree, if it applies there."""
        agent, listed = self.agent, self._shelf.breakpoints.all
        places = {path: i for i, path in enumerate(paths_in(agent.root))} if agent and listed else {}
        return [
            {"number": number, "text": str(each), "agent": each.agent}
            | {"node": places.get(each.path) if agent and each.agent in (None, agent.id) else None}
            for number, each in listed.items()
        ]

    def _values(self) -> dict[str, Any]:
        agent = self.agent
        return {"rows": self._shelf.values.rows(agent, readers_in(agent)) if agent and agent.alive else []}

    def _python(self) -> dict[str, Any]:
        return {"text": as_python(self._shelf.values, self._shelf.tuning)}

    def _study(self) -> dict[str, Any]:
        about = {"agent": self.agent and self.agent.id, **self._studied}
        if not (trial := trial_of(self._subject, self._shelf.tuning)):
            self._trial = None
            return about
        if trial.is_like(self._trial):
            return self._told["study"]
        self._trial, changes = trial, self._shelf.tuning.changes_of(trial.written)
        tests = [_test(each, changes.get(place, {})) for place, each in enumerate(trial.tuned.tests)]
        study = about | {"tests": tests, "moved": bool(trial.subject.moved)}
        return study | _or_its_error(lambda: {"handles": trial.handles()}) | _or_its_error(lambda: _outcome(trial))

    def _fit(self) -> dict[str, Any]:
        trial = trial_of(self._subject, self._shelf.tuning)
        if not (trial and (wishes := self._shelf.wishes.get(signature(trial.written)))):
            return {"wishes": [], "within": 0}

        def outcome() -> dict[str, Any]:
            fit = wishes.fit(self._shelf.tuning)
            self.is_fitting = fit is None and bool(wishes.all)
            return {} if fit is None else {"reason": fit.reason, "changes": bool(fit and fit.weights)}

        fit, shown = _or_its_error(outcome), trial.subject
        listed = [
            {"point": point, "agent": each.agent.id, "time": each.asked.time}
            | {"shown": each.asked.question is shown.asked.question and each.moved == shown.moved}
            for each, point in wishes.all
        ]
        return {"wishes": listed, "within": wishes.within, **fit}


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, OutwitError) else f"{type(error).__name__}: {error}"


def _or_its_error(make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """A game's own measures and curves run here, on values that it never meant them to have."""
    try:
        return make()
    except Exception as error:
        return {"error": describe(error)}


def _outcome(trial: Trial) -> dict[str, Any]:
    return {"trial": base64.b64encode(decision_message(trial.run())).decode()} if trial.differs else {}


def _test(test: eqs.Measure, changes: dict[str, Any]) -> dict[str, Any]:
    rules = rules_of(test)
    if not rules.preference:
        return {"name": test.name}
    settings = {
        key: {"param": each.name} if isinstance(each, eqs.Param) else each for key, each in settings_in(test).items()
    }
    levels = {"levels": list(test.path.info.levels)} if isinstance(test, eqs.ModelScore) else {}
    looks = {"aim": _AIMS[rules.preference.mode], "outline": outline_of(rules.preference.curve), **levels}
    return {"name": test.name, **settings, **looks, "changed": list(changes)}
