"""Batch runs and pictures. Each command of `outwit` wraps one of these functions."""

from .batch import Simulation, record, simulate
from .calibration import Calibration, calibrate
from .demo import demo
from .drawing import plot
from .environment import as_gym
from .habits import train_habits_on
from .inspector.page import inspect
from .intervals import Interval
from .live.workbench import Workbench, live
from .reach import Unreachable, find_unreachable
from .reloading.reloader import Reloader
from .replay import replay
from .report import Report, report, report_playtest
from .rounds import train_on
from .tuning import Tuning, tune
from .window.launch import draw_debug, play

__all__ = [
    "Calibration",
    "Interval",
    "Reloader",
    "Report",
    "Simulation",
    "Tuning",
    "Unreachable",
    "Workbench",
    "as_gym",
    "calibrate",
    "demo",
    "draw_debug",
    "find_unreachable",
    "inspect",
    "live",
    "play",
    "plot",
    "record",
    "replay",
    "report",
    "report_playtest",
    "simulate",
    "train_habits_on",
    "train_on",
    "tune",
]
