"""Watching a world: recordings for the inspector, samples for training, and the time that nodes take."""
