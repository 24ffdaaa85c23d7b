"""The spots that agents have claimed, which their teammates' queries then pass over."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common.checks import Bools, Floats
from ...common.jit import kernel
from ...eqs import Context, Marker
from ..core.entity import Entity


@dataclass(eq=False)
class Claim:
    """A claim on an entity covers that entity. One on a place covers a circle around it, on its floor."""

    agent: Entity
    radius: float
    spot: Any = None
    """None while nothing is claimed."""

    def cancel(self) -> None:
        self.spot = None


class _TeamClaims:
    """A table says which claims are worth a look. One can be cancelled without it, so the claim has the last word."""

    def __init__(self) -> None:
        self.columns: dict[Claim, int] = {}
        """In the order that they were first staked."""
        self._table = np.empty((3, 0))
        """The x, y and radius of each claim on a fixed place, or else NaN."""
        self._claims: list[Any] = []
        self._free: list[int] = []
        self._on_things: dict[Claim, None] = {}
        """Those on an entity, or on anything else that may move."""

    def stake(self, claim: Claim) -> None:
        if claim not in self.columns:
            if not self._free:
                had, more = len(self._claims), len(self._claims) + 8
                self._table = np.hstack([self._table, np.full((3, more), math.nan)])
                self._claims, self._free = self._claims + [None] * more, list(range(had, had + more))
            self.columns[claim] = self._free.pop()
        column, spot = self.columns[claim], claim.spot.position if isinstance(claim.spot, Marker) else claim.spot
        self._claims[column] = claim
        self._table[:, column] = (spot[0], spot[1], claim.radius) if type(spot) is tuple else math.nan
        if spot is None or type(spot) is tuple:
            self._on_things.pop(claim, None)
        else:
            self._on_things[claim] = None

    def drop(self, claim: Claim) -> None:
        claim.cancel()
        self.stake(claim)
        self._free.append(column := self.columns.pop(claim))
        self._claims[column] = None

    def near(self, points: Floats, radius: float) -> list[Claim]:
        """At least all that may cover one of these points, or be covered by a claim of this radius on one."""
        columns = np.empty(len(self._claims), np.int64)
        count = _list_near(self._table, points, radius, columns)
        return [*map(self._claims.__getitem__, columns[:count].tolist()), *self._on_things]


class Claims:
    def __init__(self) -> None:
        self._by_team: dict[str | None, _TeamClaims] = {}
        self._by_agent: dict[int, dict[Claim, None]] = {}

    def all(self) -> list[Claim]:
        claims = (claim for of_team in self._by_team.values() for claim in of_team.columns)
        return [claim for claim in claims if claim.spot is not None and claim.agent.alive]

    def stake(self, claim: Claim, spot: Any) -> None:
        """Also after its radius has changed."""
        claim.spot, team = spot, claim.agent.team
        if team not in self._by_team:
            self._by_team[team] = _TeamClaims()
        self._by_team[team].stake(claim)
        self._by_agent.setdefault(claim.agent.id, {})[claim] = None

    def forget(self, agent: Entity) -> None:
        for claim in self._by_agent.pop(agent.id, ()):
            self._by_team[agent.team].drop(claim)

    def free_for(self, own: Claim, candidates: Context) -> Bools:
        """Which candidates no teammate's claim covers, nor would one of this radius on them cover a teammate's."""
        free, of_team = np.ones(len(candidates.points), np.bool_), self._by_team.get(own.agent.team)
        if of_team is None or not len(free):
            return free
        points, taken, circles = np.array(candidates.points, np.float64, order="C"), set(), []
        for claim in of_team.near(points, float(own.radius)):
            if (spot := claim.spot) is None or claim.agent is own.agent:
                continue
            if isinstance(spot, Entity):
                taken.add(id(spot))
            else:
                circles.append((max(claim.radius, own.radius), *getattr(spot, "position", spot)))
        if taken:
            free[[i for i, member in enumerate(candidates.members) if id(member) in taken]] = False
        if circles:
            _keep_outside(np.array(circles, np.float64), points, free)
        return free


@kernel
def _list_near(table: Floats, points: Floats, radius: float, columns: Any) -> int:
    x0, y0, x1, y1, count = math.inf, math.inf, -math.inf, -math.inf, 0
    for point in points:
        x0, y0, x1, y1 = min(x0, point[0]), min(y0, point[1]), max(x1, point[0]), max(y1, point[1])
    for column in range(table.shape[1]):
        x, y, reach = table[0, column], table[1, column], max(table[2, column], radius)
        columns[count] = column
        count += (x0 - reach <= x) & (x <= x1 + reach) & (y0 - reach <= y) & (y <= y1 + reach)
    return count


@kernel
def _keep_outside(circles: Floats, points: Floats, free: Bools) -> None:
    """A circle is a radius and a centre. It covers only its own floor."""
    for circle in circles:
        for i in range(len(points)):
            dx, dy = abs(points[i, 0] - circle[1]), abs(points[i, 1] - circle[2])
            if max(dx, dy) <= circle[0] and math.hypot(dx, dy) <= circle[0]:
                free[i] &= len(circle) > 3 and points.shape[1] > 2 and points[i, 2] != circle[3]


@functools.cache
def compile_kernels() -> None:
    """Run each once, so that no frame waits for the compiler."""
    _list_near(np.zeros((3, 0)), np.zeros((0, 2)), 0.0, np.zeros(0, np.int64))
    _keep_outside(np.zeros((0, 3)), np.zeros((0, 2)), np.zeros(0, np.bool_))
