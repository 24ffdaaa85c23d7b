"""Playable games, and the small protocol that lets every tool serve yours too."""

from .protocol import Game, Scene, find_scene
from .settings import read_settings

__all__ = ["Game", "Scene", "find_scene", "read_settings"]
