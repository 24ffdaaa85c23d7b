"""Taking samples of a running game, to train a model on."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import eqs, models
from ..common.checks import finite, positive
from ..common.errors import OutwitError, unknown
from ..eqs.contexts import Situation
from ..eqs.features import feature_rows, to_json
from .clock import TOLERANCE, next_beat
from .entity import Entity
from .nodes.queries import BoardScope
from .systems.movement import walking_radius

if TYPE_CHECKING:
    from .world import World


class Sampler:
    """A system that notes some features of one entity at a fixed interval, and the events in between.

    A feature is a measure, which is taken where the entity stands by the same code that later scores a query's
    candidates, or a function of the entity. Lengths are divided by `unit`, the size of one `length_unit` in this level.
    """

    def __init__(
        self,
        entity: Entity,
        features: Mapping[str, eqs.Measure | Callable[[Entity], float]],
        events: Iterable[str],
        interval: float = 0.3,
        length_unit: str = "",
        unit: float = 1.0,
        name: str = "sample",
    ) -> None:
        self.name = name
        self._entity, self._features, self._events = entity, dict(features), list(events)
        self._interval, self._length_unit = positive(interval, "interval"), length_unit
        self._unit = positive(unit, "unit")
        self._measures = {key: each for key, each in features.items() if isinstance(each, eqs.Measure)}
        self._specs = list(dict.fromkeys(spec for each in self._measures.values() for spec in each._inputs))
        if any(isinstance(spec, eqs.Param | eqs.Query) for spec in self._specs):
            raise OutwitError("A feature cannot depend on a Param or on another query. Give it a fixed value or a key.")
        self._due = entity.world.time + self._interval
        self._rows: list[list[float]] = []
        self._counts: list[list[float]] = []

    def step(self, world: "World", dt: float) -> None:
        if self._entity.alive and world.time + TOLERANCE >= self._due:
            self._due = next_beat(self._due, self._interval, world.time)
            self._rows.append(self._read(world))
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
        features = np.reshape(self._rows, (count, len(self._features)))
        episode = models.Episode(features, np.reshape(self._counts, (count, len(self._events))), ended)
        measures = {key: stored for key, each in self._measures.items() if (stored := to_json(each, self._unit))}
        names = tuple(self._features), tuple(self._events)
        return models.Dataset(*names, self._interval, (episode,), measures, self._length_unit)

    def _read(self, world: "World") -> list[float]:
        entity = self._entity
        scope = BoardScope(entity, entity.board)
        situation = Situation(
            world.level, walking_radius(entity), {spec: scope.freeze(spec) for spec in self._specs}, {}
        )
        row = feature_rows(list(self._measures.values()), scope.freeze("self", with_facts=True), situation, self._unit)[
            0
        ]
        measured: dict[str, Any] = dict(zip(self._measures, row.tolist(), strict=True))
        return [
            finite(each(entity) if callable(each) else measured[key], f'The feature "{key}"')
            for key, each in self._features.items()
        ]
