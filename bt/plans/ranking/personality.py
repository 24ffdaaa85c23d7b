"""Characters as data, the rolls against them, and grudges."""

from dataclasses import dataclass

from .... import eqs
from ....common.checks import Positive, Share, check_fields
from ....common.errors import OutwitError, unknown
from ... import Agent, Entity
from .news import as_tags

STATS = ("aggression", "courage", "greed", "wariness", "spite")


@dataclass(frozen=True, kw_only=True)
class Personality:
    """Put one on an agent's board as `personality`. Each stat is from 0 to 1."""

    aggression: Share = 0.7
    """The chance that it will consider picking a fight, each time it makes a plan."""
    courage: Share = 0.5
    """The chance that it stands its ground in an even fight."""
    greed: Share = 0.8
    """The chance that it steps aside for a piece of loot."""
    wariness: Share = 0.5
    """The chance that it blocks a blow that it has seen coming."""
    spite: Share = 0.5
    """How much its grudges count."""
    feuds: tuple[str, ...] = ()
    """Names or tags of those that it always bears a full grudge."""
    forgives_in: Positive = 15.0
    """Seconds in which any other grudge halves."""

    def __post_init__(self) -> None:
        check_fields(self, "A personality's {}")
        object.__setattr__(self, "feuds", as_tags(self.feuds, "A personality's feuds"))

    def chance(self, stat: str, odds: float = 0.5) -> float:
        """The chance of passing a roll: the stat itself at even odds, and more or less as the odds are."""
        value = getattr(self, checked_stat(stat))
        passing, failing = value * odds, (1 - value) * (1 - odds)
        return passing / (passing + failing) if passing + failing else value


_ORDINARY = Personality()


def checked_stat(stat: str) -> str:
    if stat not in STATS:
        raise unknown("A personality", "stat", stat, STATS)
    return stat


def personality_of(me: Entity) -> Personality:
    if not isinstance(found := me.board.get("personality", _ORDINARY), Personality):
        raise OutwitError(f"The personality of {me!r} must be a ranking.Personality(...), not {found!r:.80}.")
    return found


def roll(me: Agent, stat: str) -> bool:
    """Roll against a stat of the agent's personality, with the world's dice, and note it in its decisions."""
    chance, rolled = personality_of(me).chance(stat), me.world.rng.random()
    terms, passes = (eqs.Term("roll", rolled, note="passes if under the chance"),), rolled < chance
    options = (eqs.Option("pass", chance, terms), eqs.Option("fail", 1 - chance, terms))
    reason = f"rolled {rolled:.2f} against {chance:.2f}"
    me.decisions[stat] = eqs.Decision(stat, options, 0 if passes else 1, reason, "chance")
    return passes


def resent(me: Entity, culprit: Entity, harm: float) -> None:
    """Add to a grudge. `harm` is the share of its full health that `me` has lost."""
    grudges = {other: entry for other, entry in me.board.get("grudges", {}).items() if other.alive}
    grudges[culprit] = (min(_resentment(me, culprit) + harm, 1.0), me.world.time)
    me.board["grudges"] = grudges


def grudge(me: Entity, other: Entity) -> float:
    """From 0 to 1: how much `me` wants to get back at another, its spite included."""
    personality = personality_of(me)
    in_feud = other.name in personality.feuds or not other.tags.isdisjoint(personality.feuds)
    return personality.spite * (1.0 if in_feud else _resentment(me, other))


def _resentment(me: Entity, other: Entity) -> float:
    amount, since = me.board.get("grudges", {}).get(other, (0.0, me.world.time))
    return amount * 0.5 ** ((me.world.time - since) / personality_of(me).forgives_in)
