"""Batch runs and pictures. Each command of `outwit` wraps one of these functions."""

from .batch import Interval, Simulation, record, simulate
from .demo import demo
from .plots import plot

__all__ = ["Interval", "Simulation", "demo", "plot", "record", "simulate"]
