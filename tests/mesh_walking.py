"""Walking a path on a mesh level by hand."""

import numpy as np

from outwit import eqs

WALKER = eqs.Walker(0.4)


def walk(level, points, stride=0.3):
    """Every place on the way of a body that heads for each point in turn."""
    places = [np.array(points[0])]
    for point in points[1:]:
        for _ in range(1000):
            way = (point - places[-1]) * (np.arange(3) != level.up)
            if (gap := np.linalg.norm(way)) < 1e-4:
                break
            step = places[-1] + way * min(1, stride / gap)
            places.append(level.navigator.slide(places[-1][None], step[None], WALKER)[0])
    return np.array(places)
