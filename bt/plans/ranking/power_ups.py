"""What a power-up is worth right now, and when to use one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from py_trees.common import Status

from .... import eqs
from ....common.checks import Floats, NonNegative, Positive, PositiveCount, Share, as_point, check_fields, finite
from ....common.errors import OutwitError, unknown
from ... import Agent, Entity, Node
from .fighters import foe_of, odds, speed_of
from .news import Tags, as_tags, knows, nearby
from .steps import Command, checked_command
from .targets import Targets

KINDS = ("resurrection", "health", "curse", "strength", "speed")
"""The most urgent first."""


@dataclass(frozen=True, kw_only=True)
class PowerUps:
    """When each kind of power-up pays. Lengths are in the level's units, and worths in the units of reward."""

    foes: Tags
    """Those who can mob the agent."""
    near: Positive
    """Strength is used this near to a fighter that the agent is after. Foes this near are a mob."""
    far: float
    """Speed is used this far from the target, or to flee."""
    hurt: Share = 0.5
    """Health is used at or under this share of full health."""
    critical: Share = 0.25
    """At or under this share, with a foe near, the agent expects to die."""
    mob: PositiveCount = 2
    """The curse is used with this many foes near."""
    worth: NonNegative = 1.0
    """Of a power-up that is put by. One that is needed now is worth up to three times as much."""
    income: NonNegative = 1.0
    """Lost for each second of walking to the board's `home` as a ghost."""
    stake: Callable[[Entity], float] | None = None
    """What else the agent would lose by dying."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "foes", as_tags(self.foes, "The foes of PowerUps"))
        near = check_fields(self, "The {} of PowerUps")["near"]
        finite(self.far, "The far of PowerUps, which is beyond its near,", near)
        if not (self.stake is None or callable(self.stake)):
            raise OutwitError(f"The stake of PowerUps must be a function of the agent, not {self.stake!r:.80}.")

    def reward(self, me: Entity, targets: Targets) -> Floats:
        """A term for a pool of power-ups, each with its `kind` on its board."""
        return targets.each(lambda each: self.worth * (1 + 2 * self._need(me, _checked(each.board["kind"]))))

    def _need(self, me: Entity, kind: str) -> float:
        """From 0 to 1."""
        if kind in ("health", "resurrection"):
            return 1 - _fitness(me)
        if kind == "speed":
            return float(any(speed_of(foe) > speed_of(me) for foe in self._foes_within(me, self.far)))
        return min(len(self._foes_within(me, self.far)) / (self.mob if kind == "curse" else 1), 1.0)

    def _foes_within(self, me: Entity, radius: float) -> list[Entity]:
        return nearby(me, tuple(self.foes), radius)

    def _judge(self, me: Agent, kind: str) -> tuple[eqs.Term, str]:
        """The fact that decides, and what speaks against using the power-up now, if anything."""
        fitness, target = _fitness(me), me.board.get("target")
        gap = me.distance_to(target) if knows(me, target) else math.inf
        health = eqs.Term("health", fitness, None, "of full")
        if kind == "resurrection":
            choice = self._weigh_resurrection(me)
            return health, "" if choice == "now" else choice
        if not fitness:
            return health, "is dead"
        if kind == "health":
            return health, "" if fitness <= self.hurt else "is not hurt enough"
        if kind == "curse":
            count = len(self._foes_within(me, self.near))
            return eqs.Term("foes near", count), "" if count >= self.mob else "is not mobbed"
        if kind == "strength":
            return eqs.Term("to target", gap), "" if gap <= self.near and foe_of(me) else "is not near a foe"
        hurries = self.far <= gap < math.inf or me.board.get("plan") == "flee"
        return eqs.Term("to target", gap), "" if hurries else "has no long way to go"

    def _weigh_resurrection(self, me: Agent) -> str:
        """Says "now", or why not. Each course is scored by what it saves, against dying and walking home."""
        fitness = _fitness(me)
        foes = self._foes_within(me, self.near) if fitness <= self.critical else []
        if fitness and not foes:
            return "is not about to die"
        walk = self.income * _seconds_home(me)
        stake = self.stake(me) if self.stake and fitness else 0.0
        survival = odds(me.board["max_health"], me.board["strength"], foes)
        # A ghost must first get clear, or it rises only to be killed again.
        escape = self.income * self.near / (speed_of(me) or 1.0) if foes else 0.0
        courses = {
            "walks home": (0.0, 0.0),
            "now": (survival * (stake + walk), self.worth),
            "rises once clear of its foes": (walk - escape, self.worth),
        }
        options = tuple(
            eqs.Option(course, saved - spent, (eqs.Term("saves", saved, saved), eqs.Term("spends", spent, -spent)))
            for course, (saved, spent) in courses.items()
        )
        chosen = max(range(len(options)), key=lambda i: options[i].score or 0.0)
        reason = f'"{options[chosen].label}" saves most'
        me.decisions["resurrection"] = eqs.Decision("resurrection", options, chosen, reason, "net saving")
        return options[chosen].label


class UsePowerUps(Node):
    """Uses the most urgent of the board's `power_ups` whose time has come, if any, and succeeds.

    Args:
        use: `use(agent, kind)`. Your game applies the effect and takes the kind off the list.
    """

    saved = ()

    def __init__(self, timing: PowerUps, use: Command, name: str = "Use power-ups") -> None:
        super().__init__(name)
        if not isinstance(timing, PowerUps):
            raise OutwitError(f"UsePowerUps starts with a ranking.PowerUps, not {timing!r:.80}.")
        self.timing, self.use = timing, checked_command(use, "use")

    def update(self) -> Status:
        if not self.board["power_ups"]:
            return Status.SUCCESS
        options = []
        for kind in sorted(map(_checked, self.board["power_ups"]), key=KINDS.index):
            fact, objection = self.timing._judge(self.agent, kind)
            options.append(eqs.Option(kind, None if objection else 1.0, (fact,), ruled_out=objection))
        chosen = next((i for i, option in enumerate(options) if not option.ruled_out), None)
        reason = "it keeps them for later" if chosen is None else f"the time for {options[chosen].label} has come"
        self.agent.decisions["power-ups"] = eqs.Decision("power-ups", tuple(options), chosen, reason)
        if chosen is not None:
            self.use(self.agent, options[chosen].label)
        return Status.SUCCESS


def _checked(kind: str) -> str:
    if kind not in KINDS:
        raise unknown("PowerUps", "kind", kind, KINDS)
    return kind


def _fitness(me: Entity) -> float:
    return max(me.board["health"], 0.0) / me.board["max_health"]


def _seconds_home(me: Entity) -> float:
    home, navigator = me.board["home"], me.world.navigator
    path = navigator and navigator.path(me.position, as_point(getattr(home, "position", home)), me.world.walker_of(me))
    return (path.length if path else me.distance_to(home)) / (speed_of(me) or 1.0)
