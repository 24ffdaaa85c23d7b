"""Putting places that were worked out from above onto a surface in three dimensions."""

import numpy as np

from ...common.checks import Floats
from .navigator import Navigator
from .routes import Walker


def onto_surface(navigator: Navigator | None, points: Floats, walker: Walker) -> Floats:
    """Each point moved straight up or down to the nearest place of the surface, if it has one and there is any."""
    if navigator is None or navigator.up is None or not len(points):
        return points
    up, moved = navigator.up, points.copy()
    rows, places = navigator.surface_at(np.ascontiguousarray(points), walker)
    nearest_first = np.abs(places[:, up] - points[rows, up]).argsort(kind="stable")
    rows, firsts = np.unique(rows[nearest_first], return_index=True)
    moved[rows] = places[nearest_first[firsts]]
    return moved
