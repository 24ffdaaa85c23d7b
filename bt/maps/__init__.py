"""Beliefs and influence maps, on one grid of cells over the level."""
