"""Keeping the prediction up to date without holding up a frame."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

from .game import Act
from .learning import Habits, prepared
from .settings import Settings
from .trace import Moment, Trace, columns_of, map_of, state_of


class Forecast(NamedTuple):
    act: Act
    likely: list[str]
    """The actions that are probable enough to be protected as well."""


class _Training:
    """One fit, in a thread of its own, to the trace as it was after `end` actions. Forks share it."""

    def __init__(self, classifier: Any, trace: Trace, end: int, settings: Settings) -> None:
        self.moments = trace.moments[:end]
        latest, regions, columns = self.moments[-settings.window :], map_of(trace), columns_of(settings.features, trace)
        pool = ThreadPoolExecutor(1, "outwit-companion")
        self.habits = pool.submit(
            lambda: Habits(classifier, latest, [regions.at(moment.spot, end) for moment in latest], columns)
        )
        pool.shutdown(wait=False)

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Predictor:
    """A training starts at one step and is adopted a fixed number later, so the machine's speed never shows."""

    def __init__(self, settings: Settings, seed: int) -> None:
        self._settings, self._seed = settings, seed
        self._classifier = prepared(settings.classifier, seed)
        self._adopted: _Training | None = None
        self._pending: _Training | None = None
        self._last: tuple[_Training, Moment, Forecast] | None = None
        self._steps_left = 0
        self._due = settings.enter_after
        """The length of the trace at which the next training starts."""

    @property
    def is_ready(self) -> bool:
        return self._adopted is not None

    def step(self, trace: Trace) -> None:
        if self._pending:
            self._steps_left -= 1
            if self._steps_left <= 0:
                finished, self._pending = self._pending, None
                finished.habits.result()
                self._adopted = finished
        elif len(trace) >= self._due:
            self._pending = _Training(self._classifier, trace, len(trace), self._settings)
            self._steps_left, self._due = self._settings.adopt_after, len(trace) + self._settings.retrain_every

    def predict(self, trace: Trace, features: Mapping[str, float]) -> Forecast | None:
        if self._adopted is None:
            return None
        current = trace.moments[-1]
        now = Moment(state_of(features, trace), current.action, current.spot)
        # scikit-learn's checks of its input cost more than a simulated step, and companions often ask alike.
        if self._last is None or self._last[:2] != (self._adopted, now):
            habits = self._adopted.habits.result()
            forecast = Forecast(habits.after([now])[0], habits.likely_after(now, self._settings.protect_above))
            self._last = self._adopted, now, forecast
        return self._last[2]

    def get_state(self) -> dict[str, Any]:
        adopted, pending = (each and len(each.moments) for each in (self._adopted, self._pending))
        return {"seed": self._seed, "adopted": adopted, "pending": pending, "left": self._steps_left, "due": self._due}

    def set_state(self, state: Mapping[str, Any], trace: Trace) -> None:
        """Fits again, unless this is a fork that already holds the same fits."""
        held = [each for each in (self._adopted, self._pending) if each]
        if state["seed"] != self._seed:
            held, self._seed = [], state["seed"]
            self._classifier = prepared(self._settings.classifier, self._seed)

        def training(end: int | None) -> _Training | None:
            if end is None:
                return None
            same = next((each for each in held if each.moments == trace.moments[:end]), None)
            return same or _Training(self._classifier, trace, end, self._settings)

        self._adopted, self._pending = training(state["adopted"]), training(state["pending"])
        self._steps_left, self._due = state["left"], state["due"]
        if self._adopted:
            self._adopted.habits.result()
