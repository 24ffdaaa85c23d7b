"""Learned predictions: datasets, value-function training, ONNX export and inference.

Only `train` and `export` need torch, and they import it when called.
"""

from .dataset import Dataset, Episode
from .director import Director
from .export import export
from .fit import Fit
from .inference import Model
from .info import ModelInfo
from .logs import read_log
from .training import Trained, Training, train

__all__ = [
    "Dataset",
    "Director",
    "Episode",
    "Fit",
    "Model",
    "ModelInfo",
    "Trained",
    "Training",
    "export",
    "read_log",
    "train",
]
