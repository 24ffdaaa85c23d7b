"""Answering an attack: block the blow, and fight or flee."""

from typing import ClassVar

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from .... import eqs
from ....common.checks import finite, positive
from ... import Decorator, Entity
from .fighters import can_catch, odds
from .intent import Planner
from .news import knows
from .personality import personality_of, resent, roll
from .steps import Command, checked_command

_ROUNDING = 1e-7


class FightOrFlee(Planner):
    """Fails until "damage" events arrive, and then runs one of its children. Put it above `Plans`.

    The agent rolls once against its courage for the whole encounter, and weighs that roll against the odds at
    each new blow. It stands if it cannot outrun an attacker, or is cornered. Each blow also feeds a grudge.

    Args:
        fight: Finds the nearest attacker under the key `target`.
        flee: Finds all attackers under the key `threats`.
        calm: Seconds after its last blow for which someone counts as an attacker, and a flight lasts at most.
        commit: As in `Plans`.
    """

    saved: ClassVar = {
        "defence.attackers": "_attackers",
        "defence.nerve": "_nerve",
        "defence.is_undecided": "_is_undecided",
        "defence.is_cornered": "_is_cornered",
    }

    def __init__(
        self, fight: Behaviour, flee: Behaviour, *, calm: float = 3.0, commit: float = 0.5, name: str = "Fight or flee"
    ) -> None:
        super().__init__(name, [fight, flee], commit)
        self.calm = positive(calm, "calm")
        self._attackers: dict[Entity, float] = {}
        """When each stops counting as one."""
        self._nerve = 0.0
        self._is_undecided = self._is_cornered = False

    def update(self) -> Status:
        self._take_in_blows()
        if self._is_undecided and self._attackers and self._may_change():
            self._decide()
        if self._since is None:
            return Status.FAILURE
        fleeing = self.current_child is self.children[1]
        if fleeing:
            self.board["threats"] = list(self._attackers)
        status = Status.SUCCESS if fleeing and not self._attackers else self.run(self.current_child)
        if fleeing and status is Status.FAILURE:
            self._is_cornered = self._is_undecided = True
        return Status.RUNNING if status is Status.RUNNING else Status.FAILURE

    def terminate(self, new_status: Status) -> None:
        super().terminate(new_status)
        if new_status is Status.INVALID and self.status is Status.RUNNING:
            self._attackers = {}

    def _take_in_blows(self) -> None:
        agent = self.agent
        if self._attackers:
            current = self._attackers.items()
            self._attackers = {
                who: end for who, end in current if knows(agent, who) and not self.world.has_reached(end)
            }
        for event in agent.take_events("damage"):
            if event.source is None or event.source is agent:
                continue
            resent(agent, event.source, event.data / agent.board["max_health"])
            if knows(agent, event.source) and not self.world.has_reached(event.time + self.calm):
                if not self._attackers:
                    self._nerve, self._is_cornered = self.world.rng.random(), False
                self._attackers[event.source], self._is_undecided = event.time + self.calm, True

    def _decide(self) -> None:
        agent, board, (fight, flee) = self.agent, self.agent.board, self.children
        self._is_undecided = False
        prospects = odds(board["health"], board["strength"], self._attackers)
        chance = personality_of(agent).chance("courage", prospects)
        trapped = "is cornered" if self._is_cornered else ""
        trapped = trapped or next((f"cannot outrun {who!r}" for who in self._attackers if can_catch(who, agent)), "")
        stands = bool(trapped) or self._nerve < chance
        terms = (eqs.Term("odds", prospects), eqs.Term("roll", self._nerve, note="fights if under the chance"))
        options = (
            eqs.Option("fight", chance, terms),
            eqs.Option("flee", None if trapped else 1 - chance, terms, ruled_out=trapped),
        )
        reason = trapped or f"{'passed' if stands else 'failed'} its roll against courage"
        agent.decisions["fight or flee"] = eqs.Decision("fight or flee", options, 0 if stands else 1, reason, "chance")
        if not stands:
            if self.current_child is not flee:
                self._adopt("flee", None, flee)
        elif board.get("target") not in self._attackers:
            self._adopt("fight", min(self._attackers, key=agent.distance_to), fight)


class Block(Decorator):
    """Raises a guard against a blow that it hears of in time, and lowers it once the blow has fallen.

    Announce a blow with `world.notify([victim], "swing", at, attacker, data=the_time_it_lands)`. The node rolls
    against wariness, and does not stop to block while fleeing. Its child goes on meanwhile, so that `FightOrFlee`
    counters or runs as soon as the guard is down.

    Args:
        guard: `guard(agent, True)` raises the guard, and `guard(agent, False)` lowers it.
    """

    saved: ClassVar = {"block.hold_until": "_hold_until"}

    def __init__(self, guard: Command, child: Behaviour, name: str = "Block") -> None:
        super().__init__(name, child)
        self.guard = checked_command(guard, "guard")
        self._hold_until: float | None = None

    def update(self) -> Status:
        # A blow may land late in the step whose time it names, so the guard stays up until a later one.
        now = self.world.time - _ROUNDING
        for swing in self.agent.take_events("swing"):
            lands_at = finite(swing.data, 'The data of a "swing" event, which is when the blow lands,')
            if lands_at >= now and roll(self.agent, "wariness") and self.board.get("plan") != "flee":
                self._hold_until = max(self._hold_until or lands_at, lands_at)
                self.guard(self.agent, True)
        if self._hold_until is not None and self._hold_until < now:
            self._lower()
        status = self.run(self.decorated)
        return status if self._hold_until is None else Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        if self._hold_until is not None:
            self._lower()

    def _lower(self) -> None:
        self._hold_until = None
        self.guard(self.agent, False)
