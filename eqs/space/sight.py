"""Who can see what."""

from abc import ABC, abstractmethod

import numpy as np

from ...common.checks import Bools, Floats, Point


class Sight(ABC):
    """Answers every question of sight that senses, queries and the minds ask. Subclass it to use your own ray casts.

    Range and view cones are the engine's business: only what stands in the way is asked here. Input is already
    checked, and must not be changed or kept. An array has one position in each row.
    """

    @abstractmethod
    def clear_lines(self, eyes: Floats, targets: Floats) -> Bools:
        """For each target, whether nothing hides it from its eye. There are as many eyes as targets."""

    def clear_from(self, eye: Point, targets: Floats) -> Bools:
        """As `clear_lines`, for one eye."""
        return self.clear_lines(np.tile(eye, (len(targets), 1)), targets)

    def clear_line(self, eye: Point, target: Point) -> bool:
        """As `clear_lines`, for one pair."""
        return bool(self.clear_lines(np.array([eye]), np.array([target]))[0])

    def at_height(self, height: float) -> "Sight":
        """Sight for a line whose lower end is this far above the ground, as of one who crouches behind low cover."""
        return self
