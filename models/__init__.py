"""Learned predictions: datasets, value-function training, ONNX export and inference.

Only `train` and `export` need torch, and they import it when called.
"""

from .dataset import Dataset, Episode
from .export import export
from .inference import Model
from .info import ModelInfo
from .training import Trained, Training, train

__all__ = ["Dataset", "Episode", "Model", "ModelInfo", "Trained", "Training", "export", "train"]
