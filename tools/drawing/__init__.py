"""One call that draws anything of ours."""

from typing import Any

from ... import eqs, models
from ...common.errors import OutwitError
from ...common.files import FilePath
from ..calibration import Calibration
from . import charts, figures, maps


def plot(
    subject: eqs.Result | eqs.Level | models.Trained | Calibration, path: FilePath | None = None, axes: Any = None
) -> Any:
    """Draw a query's score map, a level, a model's fit or a calibration, and return the matplotlib figure.

    A notebook shows it inline.

    Args:
        path: A file to write, such as "map.png" or "map.svg".
        axes: Matplotlib axes to draw a score map or a level on, in place of a new figure.
    """
    if isinstance(subject, models.Trained):
        figure = charts.fit_plots(subject.checks)
    elif isinstance(subject, Calibration):
        figure = charts.calibration_curve(subject)
    elif isinstance(subject, eqs.Result | eqs.Level):
        axes = axes or figures.new_figure(7.5, 7).subplots()
        figure = axes.figure
        if isinstance(subject, eqs.Level):
            maps.draw_level(axes, subject)
            maps.draw_markers(axes, subject)
        else:
            maps.score_map(axes, subject)
    else:
        raise OutwitError(
            f"plot draws a query's result, a level, a trained model or a calibration, not {subject!r:.80}."
        )
    if path is not None:
        figures.save(figure, path)
    return figure
