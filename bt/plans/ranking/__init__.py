"""Minds that rank their targets, follow plans, and react like people. See docs/ranking.md."""

from .defence import Block, FightOrFlee
from .fighters import can_catch
from .moves import InZone, LinedUp
from .news import KeepUp, announce
from .onward import Onward
from .personality import Personality, grudge
from .pickers import Greedy, Varied
from .planning import Plans
from .power_ups import PowerUps, UsePowerUps
from .races import Ambush, Race
from .ranker import Pool, Ranker
from .result import Ranking
from .steps import Looting, attack, collect
from .targets import Targets
from .terms import Contested, Culling, Danger
from .victims import ChooseVictim, Outnumbered

__all__ = [
    "Ambush",
    "Block",
    "ChooseVictim",
    "Contested",
    "Culling",
    "Danger",
    "FightOrFlee",
    "Greedy",
    "InZone",
    "KeepUp",
    "LinedUp",
    "Looting",
    "Onward",
    "Outnumbered",
    "Personality",
    "Plans",
    "Pool",
    "PowerUps",
    "Race",
    "Ranker",
    "Ranking",
    "Targets",
    "UsePowerUps",
    "Varied",
    "announce",
    "attack",
    "can_catch",
    "collect",
    "grudge",
]
