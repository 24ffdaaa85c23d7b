"""How well an agent senses, and what it gets from that."""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any, Literal, NamedTuple

import numpy as np

from ...common.checks import Point, finite, number, one_of, positive
from ...common.errors import OutwitError
from ...common.text import label_of
from ...eqs import Param
from ..core.board import Board
from ..core.entity import Entity
from ..core.settings import Setting

Notices = Literal["enemies", "allies", "all", "none"]

MOST_STAGES = 8

_SIDES = ("enemies", "allies", "all", "none")
_STAGES = (("unaware", 0.0), ("suspicious", 0.3), ("alert", 1.0))
_PLAIN = frozenset({type(None), bool, int, float, str, tuple, FunctionType})
_SETTINGS = {
    "sight": Setting(number, "sight", 0),
    "fov": Setting(number, "fov, which is in radians,", 0, math.tau),
    "hearing": Setting(finite, "hearing", 0),
    "memory": Setting(positive, "memory"),
    "reaction": Setting(finite, "reaction", 0),
    "near": Setting(finite, "near", 0),
    "peripheral": Setting(number, "peripheral, which is in radians,", 0, math.tau),
    "detection": Setting(finite, "detection", 0),
    "fade": Setting(positive, "fade"),
    "hysteresis": Setting(number, "hysteresis", 0, 1),
    "stages": Setting(number, "The awareness at which a stage begins", 0, 1),
}


@dataclass(frozen=True, kw_only=True)
class Senses:
    """Any number may be an `eqs.Param`. `agent.senses` then has the numbers that apply to that agent now."""

    sight: Any = math.inf
    """How far the agent sees."""
    fov: Any = math.tau
    """The full width of its sight cone, in radians."""
    hearing: Any = 1.0
    """It hears a noise within the noise's radius times this."""
    notices: Notices = "enemies"
    """Whom it watches and listens for. Allies share its team; with no team, everyone is an enemy."""
    scans: bool = True
    """Whether it looks around each time it thinks. If not, it sees only what `Sees` nodes name."""
    memory: Any = 10.0
    """Seconds until a last known position has faded and an event has gone stale."""
    reaction: Any = 0.0
    """Seconds from an event or a sighting until the agent knows of it. A pair is a range to draw from."""
    hears: Notices | None = None
    """Whose noises it hears, if not just theirs whom it `notices`. The others do not become targets by that."""
    near: Any = 0.0
    """Within this distance it sees all round."""
    peripheral: Any = 0.0
    """The full width of a wider cone, in radians, in which awareness builds slowly."""
    wide_bodies: bool | None = None
    """Whether a body is in view when only its side is. By default, if there is a `detection`."""
    visibility: Callable[[Any, Any], float] | None = None
    """`visibility(agent, target)`, from 0 to 1, scales how fast awareness builds; without `detection`, the `sight`."""
    detection: Any = None
    """Seconds in view until it is fully aware of someone, at best. With None, it is at once."""
    fade: Any = None
    """Seconds out of view until full awareness is gone. By default, the `memory`."""
    stages: Any = _STAGES
    """A mapping from the name of each stage to the awareness at which it begins, kept as pairs."""
    hysteresis: Any = 0.5
    """A stage ends when awareness has fallen this share of the way from its start to the start of the one below."""
    dials: tuple[tuple[str, Any, Any], ...] = field(default=(), compare=False, repr=False)
    """Set by the engine: each field that came from a `Param`, as it was given and as it was read."""

    def __post_init__(self) -> None:
        if self.stages is not _STAGES:
            object.__setattr__(self, "stages", _as_pairs(self.stages))
        for name, setting in _SETTINGS.items():
            if getattr(self, name) is not getattr(Senses, name):
                for each in _numbers_in(self, name):
                    setting.checked(each)
        one_of(self.notices, "notices", _SIDES)
        one_of(self.hears, "hears", (*_SIDES, None))
        if not (self.visibility is None or callable(self.visibility)):
            raise OutwitError(f"visibility must be a function of (agent, target), not {self.visibility!r:.80}.")
        if self.detection is not None and (not self.scans or self.notices == "none"):
            raise OutwitError('detection needs an agent that looks around. Leave out scans=False and notices="none".')
        low, high = _reaction_range(self)
        if not (isinstance(low, Param) or isinstance(high, Param)):
            finite(high, "The longest reaction", low)
        starts = [each for each in _numbers_in(self, "stages") if not isinstance(each, Param)]
        if self.stages[0][1] != 0 or any(a >= b for a, b in itertools.pairwise(starts)):
            raise OutwitError(f"The stages must begin at 0 and rise, which {dict(self.stages)!r:.200} do not.")

    @property
    def longest_reaction(self) -> float:
        return _reaction_range(self)[1]

    def __deepcopy__(self, memo: Any) -> "Senses":
        return self


def _as_pairs(stages: Any) -> tuple[tuple[str, Any], ...]:
    try:
        pairs = tuple(dict(stages).items())
    except (TypeError, ValueError):
        pairs = ()
    if not (2 <= len(pairs) <= MOST_STAGES and all(isinstance(name, str) for name, _ in pairs)):
        raise OutwitError(
            f'stages maps 2 to {MOST_STAGES} names to where each begins, as in {{"calm": 0, "hunting": 1}}, '
            f"and cannot be {stages!r:.80}."
        )
    return pairs


def _numbers_in(senses: Senses, name: str) -> Any:
    if name == "stages":
        return [start for _, start in senses.stages]
    return _reaction_range(senses) if name == "reaction" else [getattr(senses, name)]


def keys_of(senses: Senses) -> dict[str, list[str]]:
    """For each field that has a `Param`, the keys that it reads."""
    if senses.stages == _STAGES and _PLAIN.issuperset(map(type, (*vars(senses).values(), *_reaction_range(senses)))):
        return {}
    found = {name: [each.name for each in _numbers_in(senses, name) if isinstance(each, Param)] for name in _SETTINGS}
    return {name: keys for name, keys in found.items() if keys}


def as_given(senses: Senses) -> Senses:
    """With its `Param`s back, so that a game which copies or edits `agent.senses` does not lose them."""
    if not senses.dials:
        return senses
    kept = {name: given for name, given, read in senses.dials if getattr(senses, name) == read}
    return replace(senses, dials=(), **kept)


def as_read(senses: Senses, keys: Mapping[str, list[str]], board: Board) -> Senses:
    """With a number in place of each `Param`. `keys` is its `keys_of`."""
    read: dict[str, Any] = {}
    for name in keys:
        numbers = [_SETTINGS[name].now(each, board) for each in _numbers_in(senses, name)]
        if name == "stages":
            read[name] = tuple(zip(dict(senses.stages), numbers, strict=True))
        else:
            # A dial may take one end of the reaction past the other.
            read[name] = tuple(sorted(numbers)) if isinstance(getattr(senses, name), tuple | list) else numbers[0]
    try:
        return replace(senses, dials=tuple((name, getattr(senses, name), read[name]) for name in keys), **read)
    except OutwitError as error:
        raise OutwitError(f'{error} They are read from the key "{keys["stages"][0]}".') from None


class Event(NamedTuple):
    """News for an agent."""

    kind: str
    """ "noise", "damage", "sighting", "stage_up", "stage_down", or one of your own."""
    time: float
    """When it happened, which is before it arrived."""
    position: Point
    source: Entity | None = None
    data: Any = None
    """For damage, the amount. For a change of stage, the name of the new one."""


class Memory(NamedTuple):
    entity: Entity
    position: Point
    age: float
    strength: float
    """1 when fresh, falling evenly to 0."""
    sense: str
    """The kind of event that it came from, or "glimpse"."""


def _reaction_range(senses: Senses) -> Any:
    reaction = senses.reaction
    return reaction if isinstance(reaction, tuple | list) else (reaction, reaction)


def reaction_time(senses: Senses, rng: np.random.Generator) -> float:
    """People mostly react quickly and now and then slowly, so draws lean to the short end."""
    low, high = _reaction_range(senses)
    return low if low == high else rng.triangular(low, low + (high - low) / 4, high)


def minds(senses: Senses, agent: Entity, other: Entity) -> bool:
    return _is_among(senses.notices, agent, other)


def listens_to(senses: Senses, agent: Entity, other: Entity) -> bool:
    return _is_among(senses.hears or senses.notices, agent, other)


def _is_among(side: Notices, agent: Entity, other: Entity) -> bool:
    allied = agent.team is not None and agent.team == other.team
    return side in ("all", "allies" if allied else "enemies")


def visibility_of(senses: Senses, agent: Entity, target: Entity) -> float:
    """What the game's function says, or 0 if that puts the target out of range."""
    share: Any = senses.visibility(agent, target) if senses.visibility else 1.0
    if not (type(share) in (float, int) and 0 <= share <= 1):
        what = f"The visibility that {label_of(senses.visibility)} gives {target!r} for {agent!r}"
        share = number(share, what, 0, 1)
    if senses.detection is None and 0 < share < 1:
        distance = agent.distance_to(target) - (target.radius if senses.wide_bodies else 0)
        return share if distance <= max(share * senses.sight, senses.near) else 0.0
    return share


DEFAULT_SENSES = Senses(scans=False)
