"""How long anyone would take to get to the targets of one ranking."""

import math
from collections.abc import Hashable

import numpy as np

from .... import eqs
from ....common.axes import upright_rows
from ....common.checks import Floats
from ....common.errors import OutwitError
from ... import Entity
from .fighters import speed_of

# The targets take the generator's place, so it names a context that is frozen anyway.
_WAYS = eqs.Query(eqs.Points("self"), eqs.WalkingDistance("self").within(0), name="travel")


class Travel:
    """One search from each traveller serves all the groups of targets that have been added by then."""

    def __init__(self, me: Entity) -> None:
        self._me = me
        self._groups: dict[Hashable, tuple[Floats, float]] = {}
        self._seconds: dict[tuple[Entity, Hashable], Floats] = {}

    def add(self, group: Hashable, points: Floats, standoff: float = 0.0) -> None:
        self._groups.setdefault(group, (points, standoff))

    def seconds(self, who: Entity, group: Hashable) -> Floats:
        if not (isinstance(who, Entity) and who.world is self._me.world):
            raise OutwitError(f"seconds() takes an entity of the asker's world, or nothing, not {who!r:.80}.")
        if (who, group) not in self._seconds:
            self._search(who)
        return self._seconds[who, group].copy()

    def _search(self, who: Entity) -> None:
        groups = {group: each for group, each in self._groups.items() if (who, group) not in self._seconds}
        places = [short_of(points, who, gap) if gap else points for points, gap in groups.values()]
        points = np.concatenate(places)
        # In a game without speeds, distances are lengths. In any other, one who has none never arrives.
        speed = speed_of(who) or (0.0 if speed_of(self._me) else 1.0)
        seconds = np.full(len(points), math.inf)
        if speed and len(points):
            answer = who.world.freeze_query(_WAYS, who)
            costs = answer(eqs.Context(points, np.full(len(points), math.nan))).values(-1)
            seconds = np.where(np.isnan(costs), math.inf, costs / speed)
        start = 0
        for group, each in zip(groups, places, strict=True):
            self._seconds[who, group] = seconds[start : start + len(each)]
            start += len(each)


def short_of(points: Floats, who: Entity, gap: float) -> Floats:
    """The places `gap` short of some points on the straight line from an entity, or its own if that is nearer."""
    navigator = who.world.navigator
    up = navigator.up if navigator else None
    back = upright_rows(who.position - points, up)
    back[:, 2:] = 0  # each stays on its own floor
    places = points + upright_rows(back * (gap / np.maximum(np.hypot(*back.T[:2]), gap))[:, None], up)
    if up is None:
        return places
    slid = navigator.slide(np.ascontiguousarray(points), places, who.world.walker_of(who))
    return np.where(np.isnan(slid), places, slid)


def gaps_between(a: Floats, b: Floats) -> Floats:
    """(len(a), len(b)) straight distances."""
    if a.shape[1] == 3:
        return np.linalg.norm(a[:, None] - b, axis=2)
    return np.abs(a.view(np.complex128) - b.view(np.complex128).T)
