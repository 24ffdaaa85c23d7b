"""Who is on the island: the pirates' characters and the kinds of enemy."""

import math
from dataclasses import dataclass

from ...bt.plans import ranking


@dataclass(frozen=True)
class Character:
    personality: ranking.Personality
    speed: float = 4.0
    """Metres per second, in full health."""
    blow: float = 20.0
    """Health that one blow takes."""
    health: float = 100.0
    zone: tuple[float, float] = (2.5, math.tau)
    """The radius and the angle of its special move."""


CHARACTERS = {
    "sailor": Character(ranking.Personality()),
    "brute": Character(
        ranking.Personality(aggression=1.0, courage=0.85, greed=0.1, wariness=0.2, spite=1.0, feuds=("miser",)),
        speed=3.8,
        blow=24.0,
        zone=(3.5, math.pi),
    ),
    "miser": Character(ranking.Personality(aggression=0.35, courage=0.45, greed=1.0, wariness=0.7, spite=0.2)),
    "coward": Character(
        ranking.Personality(aggression=0.05, courage=0.05, greed=0.1, wariness=0.9, spite=0.1),
        speed=4.1,
        blow=16.0,
        zone=(4.5, math.pi / 2),
    ),
}


@dataclass(frozen=True)
class Monster:
    speed: float
    blow: float
    health: float
    nearness: float = 0.0
    """This and the next two are the weights by which it chooses a victim."""
    kills: float = 0.0
    treasure: float = 0.0
    is_timid: bool = False
    """Whether it runs when outnumbered."""


MONSTERS = {
    "skeleton": Monster(speed=3.0, blow=10, health=40, nearness=1.0),
    "wraith": Monster(speed=3.4, blow=14, health=40, nearness=0.5, kills=1.0),
    "monkey": Monster(speed=4.4, blow=6, health=20, nearness=0.5, treasure=1.0, is_timid=True),
}
