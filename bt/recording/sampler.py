"""Taking samples of a running game, to train a model on."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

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


@dataclass
class _Stretch:
    """The samples of one entity, with no gap between them."""

    entity: Entity
    rows: list[Floats] = field(default_factory=list)
    counts: list[list[float]] = field(default_factory=list)
    is_cut_off: bool = False


class Sampler:
    """A system that notes some features of one entity, or of several, at a fixed interval, and the events in between.

    A feature is a measure, which is taken where the entity stands by the same code that later scores a query's
    candidates; or a key of its boards; or a function of it. While a measure's context is empty, and it has no
    `otherwise`, there are no samples, and the entity's episode is cut off there.

    Args:
        entity: Or a `Squad`, whose members may change, or several entities. Each gives episodes of its own.
        unit: The size of one `length_unit` in this level. Lengths are divided by it.
        at: The key of a place to measure at instead, such as the entity's goal. The model then values a trip
            there, and not only standing there. No sample is taken while that key is None.
    """

    def __init__(
        self,
        entity: Entity | Iterable[Entity] | Any,
        features: Mapping[str, eqs.Measure | str | Callable[[Entity], float]],
        events: Iterable[str],
        interval: float = 0.3,
        length_unit: str = "",
        unit: float = 1.0,
        at: str = "self",
        name: str = "sample",
    ) -> None:
        self.name, self._is_of_one = name, isinstance(entity, Entity)
        self._squad: Any = entity if not self._is_of_one and hasattr(entity, "members") else None
        self._listed = _entities(self._squad.members if self._squad else entity)
        if not self._listed:
            raise OutwitError("A sampler needs an entity to sample. Make it once the squad has a member.")
        self._at, self._events = at, [events] if isinstance(events, str) else list(events)
        self._interval, self._length_unit = positive(interval, "interval"), length_unit
        self._unit = positive(unit, "unit")
        self._measures = {key: as_feature(each) for key, each in features.items()}
        self._specs = list(dict.fromkeys(spec for each in self._measures.values() for spec in inputs_of(each)))
        if any(isinstance(spec, eqs.Param | eqs.Query) for spec in self._specs):
            raise OutwitError("A feature cannot depend on a Param or on another query. Use eqs.Value, or a key.")
        self._reads_facts = any(each.reads_facts for each in self._measures.values())
        self._features = list(map(Criterion, self._measures.values()))
        self._due = self._listed[0].world.time + self._interval
        self._stretches: list[_Stretch] = []
        self._open: dict[Entity, _Stretch] = {}

    def step(self, world: World, dt: float) -> None:
        if world.has_reached(self._due) and (present := self._present()):
            due, self._due = self._due, next_beat(self._due, self._interval, world.time)
            # A step that is longer than the interval gives several samples, or time would shrink in the dataset.
            for _ in range(min(round((self._due - due) / self._interval), _MOST_PER_STEP)):
                for each in present:
                    self._take(each)

    def sample(self, who: Any = None) -> None:
        """Take a sample now, of all or of some. A game that goes by turns can call this, and not add the sampler."""
        for each in self._meant(who):
            self._take(each)

    def count(self, event: str, amount: float = 1.0, who: Any = None) -> None:
        """Note that an event has just happened, to all who are alive or only to some, who may have just died."""
        if event not in self._events:
            raise unknown("The sampler", "event", event, self._events)
        for each in self._meant(who):
            if stretch := self._open.get(each):
                stretch.counts[-1][self._events.index(event)] += finite(amount, f'The amount of "{event}"')

    def dataset(self, ended: bool) -> models.Dataset:
        """The game so far, with an episode for each entity. `ended` is False if the game was merely cut off."""
        self._present()
        episodes = []
        for each in self._stretches or [_Stretch(self._listed[0])]:
            features = np.reshape(each.rows, (len(each.rows), len(self._measures)))
            events = np.reshape(each.counts, (len(each.rows), len(self._events)))
            has_ended = ended or not (self._is_of_one or each.entity.alive)
            episodes.append(models.Episode(features, events, has_ended and not each.is_cut_off))
        measures = {key: stored for key, each in self._measures.items() if (stored := to_json(each, self._unit))}
        names = tuple(self._measures), tuple(self._events)
        return models.Dataset(*names, self._interval, tuple(episodes), measures, self._length_unit)

    def _present(self) -> list[Entity]:
        """What becomes of one who has left the squad alive is unknown, so its episode is cut off."""
        present = [each for each in (self._squad.members if self._squad else self._listed) if each.alive]
        for each in [each for each in self._open if each.alive and each not in present]:
            self._open.pop(each).is_cut_off = True
        return present

    def _meant(self, who: Any) -> list[Entity]:
        present = self._present()
        if who is None:
            return self._listed if self._is_of_one else present
        for each in (meant := _entities(who)):
            if each.alive and each not in present:
                raise OutwitError(f"{each!r} is not among those that the sampler follows. Give who= one of them.")
        return meant

    def _take(self, entity: Entity) -> None:
        scope = BoardScope(entity, entity.board)
        if scope.value(self._at) is None:
            return
        if (row := self._read(entity, scope)) is None:
            if entity in self._open:
                self._open.pop(entity).is_cut_off = True
            return
        if entity not in self._open:
            self._open[entity] = _Stretch(entity)
            self._stretches.append(self._open[entity])
        self._open[entity].rows.append(row)
        self._open[entity].counts.append([0.0] * len(self._events))

    def _read(self, entity: Entity, scope: BoardScope) -> Floats | None:
        contexts = {spec: scope.freeze(spec, self._reads_facts) for spec in self._specs}
        roster = engine_of(entity.world).roster
        situation = eqs.Situation(roster.space, roster.walker_of(entity), contexts)
        place = scope.freeze(self._at, self._reads_facts)
        rows = feature_rows(self._features, place, situation, self._unit) if len(place.points) else None
        if rows is None:
            return None
        for column in np.flatnonzero(~np.isfinite(rows[0])):
            finite(rows[0, column], f'The feature "{list(self._measures)[column]}"')
        return rows[0]


def _entities(given: Any) -> list[Entity]:
    found = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(each, Entity) for each in found):
        raise OutwitError(f"A sampler follows an entity, several, or a bt.Squad, not {given!r:.80}.")
    return list(dict.fromkeys(found))
