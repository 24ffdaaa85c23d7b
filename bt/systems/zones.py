"""What lies in an agent's cones and its near zone, walls aside. Kernels compile these same functions."""

import math
from typing import Any

from .senses import Senses

EYE_WIDTH = 11
ROW, SLOT, ALLIES, ENEMIES, SIGHT, NEAR, IS_WIDE, FOCUS, FOCUS_SINE, OUTER, OUTER_SINE = range(EYE_WIDTH)
"""The numbers of an eye. ROW is in the bodies, and SLOT in the meters or else -1. FOCUS and OUTER are the cosines of
half of each cone."""

# How fast awareness builds, as a share of the best.
_AT_FULL_RANGE = 0.25
_AT_THE_EDGE = 0.5
_IN_THE_PERIPHERY = 0.25


def cone_cosine(fov: float) -> float:
    """The least cosine between heading and target, with the cone's edges counted in."""
    return math.cos(fov / 2) - 1e-12


def sees_sides(senses: Senses) -> bool:
    return senses.detection is not None if senses.wide_bodies is None else bool(senses.wide_bodies)


def eye_of(senses: Senses, slot: int) -> tuple[float, ...]:
    allies, enemies = senses.notices in ("all", "allies"), senses.notices in ("all", "enemies")
    outer = max(senses.fov, senses.peripheral)
    cones = cone_cosine(senses.fov), math.sin(senses.fov / 2), cone_cosine(outer), math.sin(outer / 2)
    return 0, slot, allies, enemies, float(senses.sight), float(senses.near), sees_sides(senses), *cones


def strength(eye: Any, along: float, across: float, level: float, distance: float, radius: float) -> float:
    """How fast awareness of a body builds, from 0 outside all zones to 1.

    Args:
        along, across: Where its centre is, ahead of the eye and to the side.
        level: Its distance, leaving out the height.
    """
    radius *= eye[IS_WIDE]
    gap, near = distance - radius, eye[NEAR]
    if gap <= near:
        return 1.0
    if gap > eye[SIGHT]:
        return 0.0

    def touches(cosine: float, sine: float) -> bool:
        """Whether a body whose centre is outside a cone reaches over its edge."""
        return radius > 0 and abs(across) * cosine - along * sine <= radius and along * cosine + abs(across) * sine > 0

    if along >= level * eye[FOCUS]:
        centrality = 1 - (1 - _AT_THE_EDGE) * (level - along) / (level * (1 - eye[FOCUS])) if level > along else 1.0
    elif touches(eye[FOCUS], eye[FOCUS_SINE]):
        centrality = _AT_THE_EDGE
    elif along >= level * eye[OUTER] or touches(eye[OUTER], eye[OUTER_SINE]):
        centrality = _IN_THE_PERIPHERY
    else:
        return 0.0
    farness = (gap - near) / (eye[SIGHT] - near)
    return centrality * (1 - (1 - _AT_FULL_RANGE) * farness * farness)


def to_side(dx: float, dy: float, radius: float) -> tuple[float, float]:
    """From the centre of a body that lies in this direction to one of its sides."""
    level = math.sqrt(dx * dx + dy * dy)
    return (-dy * radius / level, dx * radius / level) if level else (0.0, 0.0)
