"""Playable games, and the small protocol that lets every tool serve yours too."""

from .protocol import Game, Scene, find_scene
from .settings import read_settings
from .sitting import Sitting

__all__ = ["Game", "Scene", "Sitting", "find_scene", "read_settings"]
