"""Storyteller: find a way out of a valley, with a magpie that has plans of its own. The insides are private."""

from .game import make

HUMAN = {"player": "human"}

__all__ = ["HUMAN", "make"]
