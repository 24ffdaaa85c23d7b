"""Learned predictions: datasets, value-function training, ONNX export and inference.

Only `train`, `train_habits` and `export` need torch, and they import it when called.
"""

from .dataset import Dataset, Episode
from .director import Director
from .export import export
from .fit import Fit
from .habits.learner import Habits
from .habits.training import TrainedHabits, train_habits
from .inference import Model
from .info import ModelInfo
from .logs import read_log
from .training import Trained, Training, train

__all__ = [
    "Dataset",
    "Director",
    "Episode",
    "Fit",
    "Habits",
    "Model",
    "ModelInfo",
    "Trained",
    "TrainedHabits",
    "Training",
    "export",
    "read_log",
    "train",
    "train_habits",
]
