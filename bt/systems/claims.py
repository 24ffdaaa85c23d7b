"""The spots that agents have claimed, which their teammates' queries then pass over."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...common.checks import Bools
from ...eqs import Context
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


class Claims:
    def __init__(self) -> None:
        self._by_team: dict[str | None, dict[Claim, None]] = {}

    def all(self) -> list[Claim]:
        claims = (claim for of_team in self._by_team.values() for claim in of_team)
        return [claim for claim in claims if claim.spot is not None and claim.agent.alive]

    def stake(self, claim: Claim, spot: Any) -> None:
        claim.spot = spot
        self._by_team.setdefault(claim.agent.team, {})[claim] = None

    def forget(self, agent: Entity) -> None:
        claims = self._by_team.get(agent.team, {})
        for claim in [each for each in claims if each.agent is agent]:
            claim.cancel()
            del claims[claim]

    def free_for(self, own: Claim, candidates: Context) -> Bools:
        """Which candidates no teammate's claim covers, nor would one of this radius on them cover a teammate's."""
        free, (xs, ys) = np.ones(len(candidates.points), np.bool_), candidates.points.T[:2]
        if not len(free):
            return free
        (x0, y0, *_), (x1, y1, *_) = candidates.points.min(axis=0).tolist(), candidates.points.max(axis=0).tolist()
        for claim in self._by_team.get(own.agent.team, ()):
            spot = claim.spot
            if spot is None or claim.agent is own.agent:
                continue
            if isinstance(spot, Entity):
                free[[i for i, member in enumerate(candidates.members) if member is spot]] = False
                continue
            (x, y, *height), reach = getattr(spot, "position", spot), max(claim.radius, own.radius)
            if x0 - reach <= x <= x1 + reach and y0 - reach <= y <= y1 + reach:
                is_clear = np.hypot(xs - x, ys - y) > reach
                free &= is_clear | (candidates.points[:, 2] != height[0]) if height else is_clear
        return free
