"""From the world's units to pixels, and back."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from ...common.checks import Point


class Camera(NamedTuple):
    scale: float
    offset: Point
    down: float = 1.0
    """1 if the world's y points down the screen, and -1 if up."""

    @classmethod
    def showing(cls, bounds: Sequence[float], size: Sequence[float], y_is_down: bool) -> Self:
        (x0, y0, x1, y1), (width, height), down = bounds, size, 1 if y_is_down else -1
        scale = 0.96 * min(width / (x1 - x0), height / (y1 - y0))
        return cls(scale, ((width - scale * (x0 + x1)) / 2, (height - down * scale * (y0 + y1)) / 2), down)

    def pixel(self, point: Sequence[float]) -> Point:
        return point[0] * self.scale + self.offset[0], point[1] * self.scale * self.down + self.offset[1]

    def point(self, pixel: Sequence[float]) -> Point:
        return (pixel[0] - self.offset[0]) / self.scale, (pixel[1] - self.offset[1]) / self.scale * self.down
