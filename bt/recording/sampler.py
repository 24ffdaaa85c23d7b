"""Taking samples of a running game, to train a model on."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from ... import eqs, models
from ...common.checks import Floats, finite, positive
from ...common.errors import OutwitError, unknown
from ...eqs.parts.measures.criterion import Criterion
from ...eqs.parts.measures.features import as_feature, feature_rows, to_json
from ...eqs.parts.part import inputs_of
from ..core.clock import next_beat
from ..core.entity import Entity
from ..core.scope import BoardScope
from ..world import World, engine_of

_MOST_PER_STEP = 100


class Sampler:
    """A system that notes some features of one entity at a fixed interval, and the events in between.

    A feature is a measure, which is taken where the entity stands by the same code that later scores a query's
    candidates; or a key of its boards; or a function of it.

    Args:
        unit: The size of one `length_unit` in this level. Lengths are divided by it.
        at: The key of a place to measure at instead, such as the entity's goal. The model then values a trip
            there, and not only standing there. No sample is taken while that key is None.
    """

    def __init__(
        self,
        entity: Entity,
        features: Mapping[str, eqs.Measure | str | Callable[[Entity], float]],
        events: Iterable[str],
        interval: float = 0.3,
        length_unit: str = "",
        unit: float = 1.0,
        at: str = "self",
        name: str = "sample",
    ) -> None:
        self.name = name
        self._entity, self._at, self._events = entity, at, [events] if isinstance(events, str) else list(events)
        self._interval, self._length_unit = positive(interval, "interval"), length_unit
        self._unit = positive(unit, "unit")
        self._measures = {key: as_feature(each) for key, each in features.items()}
        self._specs = list(dict.fromkeys(spec for each in self._measures.values() for spec in inputs_of(each)))
        if any(isinstance(spec, eqs.Param | eqs.Query) for spec in self._specs):
            raise OutwitError("A feature cannot depend on a Param or on another query. Use eqs.Value, or a key.")
        self._reads_facts = any(each.reads_facts for each in self._measures.values())
        self._features = list(map(Criterion, self._measures.values()))
        self._due = entity.world.time + self._interval
        self._rows: list[Floats] = []
        self._counts: list[list[float]] = []

    def step(self, world: World, dt: float) -> None:
        if self._entity.alive and world.has_reached(self._due):
            due, self._due = self._due, next_beat(self._due, self._interval, world.time)
            # A step that is longer than the interval gives several samples, or time would shrink in the dataset.
            for _ in range(min(round((self._due - due) / self._interval), _MOST_PER_STEP)):
                self.sample()

    def sample(self) -> None:
        """Take a sample now. A game that goes by turns can call this, and not add the sampler as a system."""
        scope = BoardScope(self._entity, self._entity.board)
        if scope.value(self._at) is not None:
            self._rows.append(self._read(scope))
            self._counts.append([0.0] * len(self._events))

    def count(self, event: str, amount: float = 1.0) -> None:
        """Note that an event has just happened."""
        if event not in self._events:
            raise unknown("The sampler", "event", event, self._events)
        if self._counts:
            self._counts[-1][self._events.index(event)] += finite(amount, f'The amount of "{event}"')

    def dataset(self, ended: bool) -> models.Dataset:
        """The game so far, as a dataset of one episode. `ended` is False if the game was merely cut off."""
        count = len(self._rows)
        features = np.reshape(self._rows, (count, len(self._measures)))
        episode = models.Episode(features, np.reshape(self._counts, (count, len(self._events))), ended)
        measures = {key: stored for key, each in self._measures.items() if (stored := to_json(each, self._unit))}
        names = tuple(self._measures), tuple(self._events)
        return models.Dataset(*names, self._interval, (episode,), measures, self._length_unit)

    def _read(self, scope: BoardScope) -> Floats:
        contexts = {spec: scope.freeze(spec, self._reads_facts) for spec in self._specs}
        roster = engine_of(self._entity.world).roster
        situation = eqs.Situation(roster.space, roster.walker_of(self._entity), contexts)
        place = scope.freeze(self._at, self._reads_facts)
        row = feature_rows(self._features, place, situation, self._unit)[0]
        for column in np.flatnonzero(~np.isfinite(row)):
            finite(row[column], f'The feature "{list(self._measures)[column]}"')
        return row
