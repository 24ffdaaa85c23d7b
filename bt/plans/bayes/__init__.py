"""A fighter that picks a target and a skill by Bayesian inference, from tables that are written or learned."""

from .belief import Belief
from .fighter import Fighter, Skill
from .foresight import PREDICTED
from .learning import learn
from .nodes import Choose, Predict
from .situation import Choice, Situation, load_choices, save_choices
from .tables import Tables
from .variables import VARIABLES, Variable
from .vitals import Vitals

__all__ = [
    "PREDICTED",
    "VARIABLES",
    "Belief",
    "Choice",
    "Choose",
    "Fighter",
    "Predict",
    "Situation",
    "Skill",
    "Tables",
    "Variable",
    "Vitals",
    "learn",
    "load_choices",
    "save_choices",
]
