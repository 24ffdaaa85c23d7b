"""What the player has done, where, and in what state of the game."""

import copy
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from ....common.checks import Point, as_point, finite
from ....common.errors import OutwitError, listing, unknown
from .regions import Region, Regions


class Moment(NamedTuple):
    """The start of one of the player's actions."""

    state: tuple[float, ...]
    """In the order of the trace's `feature_names`."""
    action: str
    spot: Point


class Trace:
    """The player's actions in order. Each one halves the region that it falls in."""

    def __init__(self, actions: Iterable[str], bounds: Any, smallest_region: float | None = None) -> None:
        self.actions = names = () if isinstance(actions, str) else tuple(actions)
        if not names or not all(isinstance(each, str) for each in names) or len(set(names)) < len(names):
            raise OutwitError(f"The actions must be a list of one or more different names, not {actions!r:.80}.")
        self.feature_names: tuple[str, ...] = ()
        self.moments: list[Moment] = []
        self.counts: Counter[str] = Counter()
        """How often the player has done each action."""
        self._smallest = smallest_region
        self._regions = Regions(bounds, smallest_region)

    def __len__(self) -> int:
        return len(self.moments)

    @property
    def regions(self) -> list[Region]:
        """Today's regions, which tile the map."""
        return list(self._regions.all)

    def region_at(self, spot: Any) -> Region:
        return self._regions.at(as_point(spot))

    def record(self, features: Mapping[str, float], action: str, spot: Any) -> None:
        """Add an action, with the state of the game just after it began."""
        if action not in self.actions:
            raise unknown("The game", "action", action, self.actions)
        if not self.moments and isinstance(features, Mapping):
            self.feature_names = tuple(features)
        moment = Moment(state_of(features, self), action, as_point(spot, f"The spot of {action}"))
        self.moments.append(moment)
        self.counts[action] += 1
        self._regions.split(moment.spot)

    def pairs(self, window: int | None = None) -> list[tuple[str, Region]]:
        """Each action with each of today's regions that it was done in, among the last `window`, latest first."""
        latest = self.moments[::-1][:window]
        acts = dict.fromkeys((moment.action, moment.spot) for moment in latest)
        return list(dict.fromkeys((action, self._regions.at(spot)) for action, spot in acts))

    def get_state(self) -> dict[str, Any]:
        """Flat tuples, which a fork shares instead of copying."""
        states, actions, spots = zip(*self.moments, strict=True) if self.moments else ((), (), ())
        flat = itertools.chain.from_iterable
        return {
            "features": self.feature_names,
            "states": (*flat(states),),
            "actions": actions,
            "spots": (*flat(spots),),
        }

    def set_state(self, state: Mapping[str, Any]) -> None:
        """The regions are not stored: the same actions cut them again."""
        if state == self.get_state():
            return
        self.feature_names, self.moments, self.counts = tuple(state["features"]), [], Counter()
        self._regions, width = Regions(self._regions.whole, self._smallest), len(self.feature_names)
        for i, action in enumerate(state["actions"]):
            features = zip(self.feature_names, state["states"][i * width : (i + 1) * width], strict=True)
            self.record(dict(features), action, state["spots"][2 * i : 2 * i + 2])

    def __deepcopy__(self, memo: Any) -> Self:
        """Moments never change, so copies share them."""
        twin = copy.copy(self)
        memo[id(self.moments)] = list(self.moments)
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin


def map_of(trace: Trace) -> Regions:
    """Its regions, as they were after any number of actions."""
    return trace._regions


def state_of(features: Mapping[str, float], trace: Trace) -> tuple[float, ...]:
    """The game's features as the state of a moment."""
    if not isinstance(features, Mapping):
        raise OutwitError(f"The game's features must be a dictionary of names and numbers, not {features!r:.80}.")
    if features.keys() != set(trace.feature_names):
        raise OutwitError(
            f"The game's features were {listing(trace.feature_names)}, and are now {listing(features)}. "
            "Return the same names every time."
        )
    return tuple([finite(features[name], f'The feature "{name}"') for name in trace.feature_names])


def columns_of(names: Sequence[str] | None, trace: Trace) -> list[int]:
    """Where some features, or with None all, stand in the state of a moment."""
    if isinstance(names, str):
        raise OutwitError(f'A set of features is a list of names. Write ["{names}"].')
    for name in names or ():
        if name not in trace.feature_names:
            raise unknown("The game", "feature", name, trace.feature_names)
    return [i for i, name in enumerate(trace.feature_names) if names is None or name in names]
