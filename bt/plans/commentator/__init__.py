"""A companion that only talks, has a goal of its own, and will lie to a player who does the opposite."""

from .lines import Lines
from .mind import SAVED_TYPES, Commentator
from .nodes import Advise, InMood, NewChoice, PlayerIdle, React, Remark, commentate
from .player import PlayerModel
from .temperament import Temperament
from .voice import Speech
from .wariness import Wariness

__all__ = [
    "SAVED_TYPES",
    "Advise",
    "Commentator",
    "InMood",
    "Lines",
    "NewChoice",
    "PlayerIdle",
    "PlayerModel",
    "React",
    "Remark",
    "Speech",
    "Temperament",
    "Wariness",
    "commentate",
]
