"""The raid: a druid and four allies against the Lich, a pack of wolves or a coven. The insides are private."""

from .druids import learn
from .game import choices, make
from .seat import HUMAN, controls, train_from

__all__ = ["HUMAN", "choices", "controls", "learn", "make", "train_from"]
