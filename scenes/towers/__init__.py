"""Towers: hold off growing waves, with a companion, for as long as you can. The insides are private."""

from .game import make

__all__ = ["make"]
