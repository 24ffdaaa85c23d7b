"""Who fights: the party, and the foes of each encounter. Lengths are in metres and times in seconds."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Role:
    team: str
    kind: str
    health: float
    start: tuple[float, float]
    blow: float = 0.0
    reach: float = 2.0
    prefers: str = ""
    """The class that it attacks while one of those lives."""
    mends: float = 0.0
    """The health that it gives the weakest of its side, in place of a blow."""
    fickle: float = 0.0
    """If set, it picks anyone as its victim this often."""
    crushes: float = 0.0
    """If set, it announces a crushing blow this often."""
    hexes: float = 0.0
    """If set, it poisons or curses someone this often."""
    enrages_at: float = math.inf
    resistances: tuple[tuple[str, ...], ...] = ()
    """A foe draws one of these for a game."""


_BOSS = ("ice",), ("fire", "ice"), ("ice", "nature")
_MINION = (), ("fire",), ("nature",)

PARTY = {
    "druid": Role("party", "healer", 700, (6, 15)),
    "tank": Role("party", "tank", 1600, (12, 15), blow=25, prefers="tank"),
    "rogue": Role("party", "contact", 800, (10, 11), blow=60, prefers="tank"),
    "hunter": Role("party", "ranged", 700, (8, 21), blow=50, reach=16, prefers="contact"),
    "priest": Role("party", "healer", 650, (6, 9), reach=16, mends=45),
}

ENCOUNTERS = {
    "lich": {
        "lich": Role(
            "foes", "tank", 10500, (34, 15), 135, prefers="tank", crushes=13, hexes=7, enrages_at=70, resistances=_BOSS
        ),
        "add": Role("foes", "contact", 1800, (34, 23), 80, fickle=8, resistances=_MINION),
    },
    "pack": {
        "alpha": Role("foes", "tank", 6000, (34, 15), 98, prefers="tank", resistances=_MINION),
        **{
            f"wolf{number}": Role("foes", "contact", 1000, (32, y), 70, fickle=6, resistances=_MINION)
            for number, y in enumerate((4, 10, 20, 26), start=1)
        },
    },
    "coven": {
        "golem": Role("foes", "tank", 6000, (34, 15), 138, prefers="tank", crushes=13, resistances=_BOSS),
        "witch": Role("foes", "ranged", 2200, (36, 21), 98, reach=16, fickle=10, hexes=5, resistances=_MINION),
        "acolyte": Role("foes", "healer", 1400, (36, 9), reach=16, mends=50, resistances=_MINION),
    },
}

ROLES = PARTY | {name: role for foes in ENCOUNTERS.values() for name, role in foes.items()}
