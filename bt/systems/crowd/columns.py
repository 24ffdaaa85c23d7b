"""What movement keeps about each body, and what it works out within one step.

A route is a run of waypoints in one shared array, from `next` up to `end`. A body on its route follows it exactly, and
needs no wall tests. Once something moves it off, it is adrift, and slides along walls until it lands on a waypoint.

The kernels see rows as records, by the first name of each column below. A record is passed as one pointer, where an
array is seven numbers, and that is most of the cost of a call.
"""

import functools
from typing import Any, TypeAlias

import numpy as np

from ....eqs.level.kernels.contact import Layers
from ...core import bodies
from ...core.bodies import Column

COLUMNS: list[Column] = []
_FIELDS = [column.name for column in bodies.COLUMNS]


def _column(field: str, name_in_saves: str | None = None, is_saved: bool = True) -> int:
    COLUMNS.append(Column(name_in_saves or field, is_saved))
    _FIELDS.append(field)
    return len(_FIELDS) - 1


# What the game has set. Zero is the default of each.
SPEED, DRIVER = _column("speed"), _column("driver", "moved_by")
MASS, PRIORITY = _column("mass"), _column("priority")
ACCELERATION, BRAKING, TURN_RATE = _column("acceleration"), _column("braking"), _column("turn_rate")
NOBODY, WORLD, HOST = range(3)
"""In DRIVER: who moves the entity along its paths."""
UNPUSHABLE = -1.0
"""In MASS, since a save holds no infinite number."""
STOOD_IN = _column("stood_in", is_saved=False)
"""Set in a fork, where the world has to move a body in its host's place."""

# Its move.
PACE = _column("pace")
"""The order's speed, or negative for the body's own."""
WITHIN, TURNS, GOAL_SPEED = _column("within"), _column("turns"), _column("goal_speed")
NEXT, END = _column("next", is_saved=False), _column("end", is_saved=False)
ROUTE_Z, ADRIFT = _column("route_height", is_saved=False), _column("adrift")
OUT_OF_DATE = 2
"""In ADRIFT: the level has changed, so not even the route itself can be trusted until it is replanned."""
FENCE = _column("fence", is_saved=False)
"""On a surface, the number of its own set of walls (see `fences.py`), or -1 for none. Elsewhere 0."""
IN_REACH = _column("in_reach", is_saved=False)
"""On a surface, the last waypoint that it may head straight for."""
PASSES = _column("passes")
"""How many waypoints it passes if its host follows its desired velocity."""
HASTE = _column("haste", is_saved=False)
"""The ground multiplies the speed by 1 + HASTE."""
VX, VY = _column("vx", "velocity_x"), _column("vy", "velocity_y")
CLOSEST, STALLED = _column("closest", "least_left"), _column("stalled", "stalled_for")
"""The least length that has been left, and the time since that last fell."""
LOOK_IN = _column("look_in")
"""Seconds until it next looks along its route for bodies that stand there."""
LOOK_EVERY = 0.25
NUDGES = _column("nudges")
"""Set when it has found no short way round idle agents, and goes through them."""
IN_NARROW, WAITED, DEMANDS = _column("in_narrow"), _column("waited"), _column("demands")
"""Its claim to a narrow place, how long it has stood aside for others, and how often it has broken a deadlock."""
WALL_SIDE, LET_OUT = _column("wall_side"), _column("let_out")
"""1 with a wall close on its right and -1 with one on its left; and how many more radii its claims outlast walls."""

# What was seen of it, whoever moves it.
LAST_X, LAST_Y, LAST_DT = _column("last_x"), _column("last_y"), _column("last_dt")
SEEN_VX, SEEN_VY = _column("seen_vx"), _column("seen_vy")
RESTLESS = _column("restless")
"""Seconds until it counts as standing still."""
SEEN_ACCELERATION = _column("seen_acceleration")
"""The fastest that its host has sped it up; negative if the host has no inertia."""

DISPLACED, HOME_X, HOME_Y = _column("displaced"), _column("home_x"), _column("home_y")
"""For how many more seconds an idle agent that has made way tries to get back to its place."""

GOING, ARRIVED, TOUCHED, LOST, CROWDED_OUT, JAMMED, STUCK = range(7)
"""How a step ended for a walker.

It has TOUCHED a body that is on its goal. It is LOST with a wall before its waypoint, or CROWDED_OUT if that is among
others. JAMMED comes in time to try another way.
"""
JAMMED_AFTER, STUCK_AFTER = 1.0, 2.5
"""In seconds without progress."""

MOST_NEIGHBOURS = 24
WORK = np.dtype(
    [
        ("walks", "?"),  # whether it is still on its way
        ("is_hosted", "?"),
        ("is_held", "?"),  # whether others have changed its velocity
        ("is_carefree", "?"),  # whether it walks in the open with nothing holding it up
        ("row", "i8"),
        ("outcome", "i8"),
        *[(name, "f8") for name in ("from_x", "from_y", "from_next")],  # where the step began
        *[(name, "f8") for name in ("line_x", "line_y", "line_next")],  # as far as its host can go straight
        *[(name, "f8") for name in ("now_vx", "now_vy")],  # how it last moved, as far as others can tell
        *[(name, "f8") for name in ("wish_x", "wish_y", "wish")],  # the direction and speed that it would take alone
        *[(name, "f8") for name in ("course_x", "course_y")],  # the direction to a point well along its route
        ("stride", "f8"),
        ("platoon", "i8"),  # a row nearer the root of its platoon
        ("rank", "f8"),  # the best claim of its platoon
        ("hope", "f8"),  # the least time that any whom it waits for has been stalled
        ("yields_to", "i8"),  # the row that it stands aside for, or -1
        *[(name, "i8") for name in ("cell_x", "cell_y", "link")],  # `link` is the next row in its bucket
        ("count", "i8"),  # of its neighbours
        ("near", "u4", MOST_NEIGHBOURS),
        ("gaps", "f8", MOST_NEIGHBOURS),
    ],
    align=True,
)
WAYPOINT = np.dtype([("x", "f8"), ("y", "f8"), ("left", "f8")], align=True)

Row: TypeAlias = Any
Work: TypeAlias = Any
Routes: TypeAlias = Any
Crowd: TypeAlias = tuple[Any, Any, Routes]
"""The bodies of one floor, a record of WORK for each, and the routes."""

Others: TypeAlias = bool | None
"""None while no two bodies can meet and no host moves any. numba then compiles a form without the steps for those."""

Ground: TypeAlias = tuple[Layers, int, float, bool]
"""Walls and their count, the radius that a body without one keeps from them, and whether bends must be kept to.

That is so among areas, where a bend may lead round a fire, and among walls that only a game's navigator knows of.
"""


@functools.cache
def row_type(width: int) -> np.dtype[Any]:
    """For a table of this many columns. Those of later systems have no names."""
    return np.dtype({"names": _FIELDS, "formats": ["f8"] * len(_FIELDS), "itemsize": 8 * width}, align=True)


def as_records(rows: Any) -> Any:
    return rows.view(row_type(rows.shape[1]))[:, 0]
