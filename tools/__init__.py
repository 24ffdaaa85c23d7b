"""Batch runs and pictures. Each command of `outwit` wraps one of these functions."""

from .batch import Simulation, record, simulate
from .calibration import Calibration, calibrate
from .demo import demo
from .drawing import plot
from .intervals import Interval
from .report import Report, report
from .rounds import train_on

__all__ = [
    "Calibration",
    "Interval",
    "Report",
    "Simulation",
    "calibrate",
    "demo",
    "plot",
    "record",
    "report",
    "simulate",
    "train_on",
]
