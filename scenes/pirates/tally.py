"""Watches the pirates from outside, for the figures in a game's result."""

import math
from dataclasses import dataclass, field
from typing import Any

from ... import bt
from . import things
from .island import Point

STILL_RADIUS = 1.0
"""A pirate that stays within this of one spot, and neither strikes, blocks nor gains anything, is standing still."""


@dataclass
class Watch:
    """What is remembered of one pirate from step to step."""

    spot: Point
    loot: int = 0
    still_since: float = 0.0
    dry_at: float = 0.0
    plan: tuple[str, int | None] | None = None
    changes: list[float] = field(default_factory=list)
    """When it took up a new plan, in the last second."""
    flights: int = 0


class Tally:
    name = "tally"

    def __init__(self) -> None:
        self.watches: dict[int, Watch] = {}
        self.figures = {"ganging_up": 0.0, "longest_still": 0.0, "longest_swim": 0.0, "most_plans_in_a_second": 0}

    def step(self, world: bt.World, dt: float) -> None:
        crew, captain = things.crew(world), world.board["captain"]
        for pirate in crew:
            watch = self.watches.get(pirate.id) or self.watches.setdefault(pirate.id, Watch(pirate.position))
            self._watch_body(pirate, watch, world.time)
            self._watch_plans(pirate, watch, world.time)
        if "pirate" in captain.tags and sum(pirate.board["target"] is captain for pirate in crew) >= 2:
            self.figures["ganging_up"] += dt

    def get_state(self) -> dict[str, Any]:
        return {"watches": self.watches, "figures": self.figures}

    def set_state(self, state: dict[str, Any]) -> None:
        self.watches, self.figures = state["watches"], state["figures"]

    def _watch_body(self, pirate: bt.Agent, watch: Watch, now: float) -> None:
        board, at = pirate.board, pirate.position
        is_busy = board["striking"] or board["blocking"] or board["loot"] > watch.loot
        if is_busy or math.dist(at, watch.spot) > STILL_RADIUS:
            watch.spot, watch.loot, watch.still_since = at, board["loot"], now
        self._keep_highest("longest_still", now - watch.still_since)
        if board["in_water"]:
            self._keep_highest("longest_swim", now - watch.dry_at)
        else:
            watch.dry_at = now

    def _watch_plans(self, pirate: bt.Agent, watch: Watch, now: float) -> None:
        kind, target = pirate.board.get("plan"), pirate.board["target"]
        plan = kind and (kind, target and target.id)
        if plan and plan != watch.plan:
            watch.changes = [*(time for time in watch.changes if now - time < 1 - 1e-6), now]
            watch.flights += kind == "flee"
            self._keep_highest("most_plans_in_a_second", len(watch.changes))
        watch.plan = plan

    def _keep_highest(self, figure: str, value: float) -> None:
        if value > self.figures[figure]:
            self.figures[figure] = value
