"""How a body handles: its weight, its right of way, and how fast it can change speed and turn."""

import math
from collections.abc import Mapping

from ...common.checks import finite, number
from ...common.errors import OutwitError, unknown
from ..core.bodies import Body
from .crowd.columns import ACCELERATION, BRAKING, MASS, PRIORITY, TURN_RATE, UNPUSHABLE

_COLUMNS = {
    "mass": MASS,
    "priority": PRIORITY,
    "acceleration": ACCELERATION,
    "braking": BRAKING,
    "turn_rate": TURN_RATE,
}


def change(body: Body, settings: Mapping[str, float | None]) -> None:
    """All of them or, if one is wrong, none."""
    stored = {name: _stored(name, value) for name, value in settings.items()}
    for name, value in stored.items():
        body.flat[body.at + _COLUMNS[name]] = value


def _stored(name: str, value: float | None) -> float:
    if name not in _COLUMNS:
        raise unknown("An agent's handling", "setting", name, _COLUMNS)
    if value is None:
        return 0.0
    if name == "priority":
        return finite(value, name)
    if (value := number(value, name)) <= 0:
        raise OutwitError(f"{name} must be above zero, not {value:g}. Give None for the default.")
    if value == math.inf:
        return UNPUSHABLE if name == "mass" else 0.0
    return value
