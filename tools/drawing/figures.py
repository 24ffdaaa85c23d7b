"""Making and saving figures. They need no display, and leave pyplot alone."""

import functools
import io
from pathlib import Path
from typing import Any

from ...common.errors import OutwitError
from ...common.files import FilePath, write_whole
from ...common.text import printable

INK = "#1b1d22"
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#d55e00", "#0072b2", "#cc79a7", "#e69f00", "#009e73")


def new_figure(width: float, height: float) -> Any:
    return _figure_class()(figsize=(width, height), layout="constrained")


@functools.cache
def _figure_class() -> Any:
    from matplotlib.figure import Figure

    class Picture(Figure):
        def _repr_png_(self) -> bytes:
            """Notebooks show a bare figure only once pyplot has been set up; this works without."""
            return _render(self, "png")

    return Picture


def _render(figure: Any, format: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, dpi=110)
    return buffer.getvalue()


def save(figure: Any, path: FilePath) -> Path:
    format = Path(path).suffix.lstrip(".").lower()
    if format not in ("png", "svg", "pdf", "jpg", "jpeg"):
        raise OutwitError(f"{path} does not name a kind of picture. End it in .png, .svg, .pdf or .jpg.")
    return write_whole(path, _render(figure, format))


def literal(text: object) -> str:
    """Users' text, kept from being read as matplotlib's maths."""
    return printable(text).replace("$", r"\$")
