"""Playable games, and the small protocol that lets every tool serve yours too."""

from ..common.checks import Range
from .controls import Action, Controls
from .protocol import Game, Scene, find_scene
from .settings import read_settings
from .sitting import Sitting

__all__ = ["Action", "Controls", "Game", "Range", "Scene", "Sitting", "find_scene", "read_settings"]
