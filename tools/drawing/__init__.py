"""One call that draws anything of ours."""

from typing import Any

from ... import eqs, models
from ...common.errors import OutwitError
from ...common.files import FilePath
from ..calibration import Calibration
from ..floors import Floor, check_floor, heights_of
from . import bands, charts, figures, levels, maps


def plot(
    subject: eqs.Result | eqs.Level | models.Trained | Calibration,
    path: FilePath | None = None,
    axes: Any = None,
    floor: float | None = None,
) -> Any:
    """Draw a query's score map, a level, a model's fit or a calibration, and return the matplotlib figure.

    A notebook shows it inline.

    Args:
        path: A file to write, such as "map.png" or "map.svg".
        axes: Matplotlib axes to draw a score map or a level on, in place of a new figure.
        floor: The height of the only floor to draw. By default each gets a panel, but `axes` show the floor of a
            query's pick, or else the lowest. A mesh level is drawn in bands of height, and any height chooses its band.
    """
    if isinstance(subject, models.Trained):
        figure = charts.fit_plots(subject.checks)
    elif isinstance(subject, Calibration):
        figure = charts.calibration_curve(subject)
    elif isinstance(subject, eqs.Result | eqs.Level):
        panels = _panels(subject, axes, floor)
        figure = next(iter(panels.values())).figure
        if isinstance(subject, eqs.Level):
            levels.level_map(panels, subject)
        else:
            maps.score_map(panels, subject)
    else:
        raise OutwitError(
            f"plot draws a query's result, a level, a trained model or a calibration, not {subject!r:.80}."
        )
    if path is not None:
        figures.save(figure, path)
    return figure


def _panels(subject: eqs.Result | eqs.Level, axes: Any, floor: Floor) -> dict[Floor, Any]:
    level = subject if isinstance(subject, eqs.Level) else subject.level
    if level and level.up and floor is not None:
        floor = bands.band_at(level, floor)[0]
    level = bands.as_floors(level)
    check_floor(level, floor)
    floors: list[Floor] = [*heights_of(level)] if floor is None and heights_of(level) else [floor]
    if axes is None:
        return levels.floor_panels(level, floors)
    return {maps.floor_of_pick(subject) if floor is None and isinstance(subject, eqs.Result) else floors[0]: axes}
