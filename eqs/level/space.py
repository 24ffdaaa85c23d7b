"""Who answers the spatial questions of a world or of one query."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

from ...common.checks import Point
from ...common.errors import OutwitError, listing
from ..space import Navigator, Sight, Walker
from ..space.checked import CheckedNavigator, CheckedSight
from .kernels.contact import NO_BARRIERS, Barriers
from .level import Level, layout_of
from .linking import LinkedNavigator
from .navigating import MeshNavigator
from .overrides import SubclassNavigator
from .parts import BuiltIn, Door
from .storeys import Storeys


class Space(NamedTuple):
    """With no sight nothing is hidden, and with no navigator every way is straight."""

    level: Level | None = None
    sight: Sight | None = None
    navigator: Navigator | None = None
    axes: int = 2
    """How many numbers a position has."""
    least_radius: float = Navigator.least_radius
    is_frozen: bool = True
    """Whether it answers alike at any time. A game's own ray casts and paths may not."""
    up: int = 2
    """Which of three numbers is the height."""

    @classmethod
    def of(cls, level: Level | None, sight: Sight | None = None, navigator: Navigator | None = None) -> Self:
        """A game's own sight or navigator takes the place of the level's."""
        if not (sight is None or isinstance(sight, Sight)):
            raise OutwitError(f"sight= takes an instance of your subclass of eqs.Sight, not {sight!r:.80}.")
        if not (navigator is None or isinstance(navigator, Navigator)):
            raise OutwitError(f"navigator= takes an instance of your subclass of eqs.Navigator, not {navigator!r:.80}.")
        if not (sight is None or isinstance(sight, BuiltIn | CheckedSight)):
            sight = CheckedSight(sight)
        if not (navigator is None or isinstance(navigator, BuiltIn | CheckedNavigator)):
            navigator = CheckedNavigator(navigator)
        if level is not None:
            if not isinstance(level, Level):
                raise OutwitError(f"A level must be an eqs.Level, such as eqs.Level.load(path), not {level!r:.80}.")
            sight = level.sight if sight is None else sight
            navigator = level.navigator if navigator is None else navigator
        is_frozen = isinstance(sight, BuiltIn | None)
        if navigator is None:
            return cls(level, sight, is_frozen=is_frozen)
        is_frozen &= isinstance(navigator, BuiltIn)
        axes = 3 if navigator.floors or navigator.up else 2
        return cls(level, sight, navigator, axes, navigator.least_radius, is_frozen, navigator.up or 2)

    def walker(self, radius: float, costs: Mapping[str, float] | None, keys: Iterable[str]) -> Walker:
        """The names in `costs` are checked if the level is the one to read them."""
        if self.level is not None and self.navigator is layout_of(self.level).navigator:
            return layout_of(self.level).walker(radius, costs, keys)
        if costs and self.navigator is None:
            raise OutwitError(f"costs= names {listing(costs)}, and there is no level. Give one that has them.")
        return Walker.of(radius, costs, keys)

    @property
    def headroom(self) -> float:
        """That of a surface in three dimensions, and otherwise 0."""
        return float(self.navigator.headroom) if self.navigator and self.navigator.up else 0.0

    def door_at(self, name: str, place: Point) -> Door | None:
        """The level's door of that name on the floor of a place."""
        if self.level is None:
            return None
        layout = layout_of(self.level)
        return layout.things("doors", layout.storeys.of(place)).get(name)

    def barriers(self) -> list[Barriers] | None:
        """For each floor, walls that a kernel can slide along. None if only the game's own navigator knows them."""
        navigator = self.navigator.plain if isinstance(self.navigator, SubclassNavigator) else self.navigator
        if navigator is None:
            return [NO_BARRIERS]
        if isinstance(navigator, LinkedNavigator) and not navigator.up:
            return [floor.barriers for floor in navigator.on_floor]
        return [navigator.barriers] if isinstance(navigator, MeshNavigator) else None

    def barriers_at(self, place: Point) -> Barriers | None:
        barriers = self.barriers()
        return barriers[Storeys(self.navigator.floors if self.navigator else ()).of(place)] if barriers else None

    def has_gaps(self) -> bool:
        """Whether one may see across what one cannot, or would rather not, walk across."""
        if self.level is None or self.navigator is not (layout := layout_of(self.level)).navigator:
            return self.navigator is not None
        if layout.navigator.up:
            return True
        overlays = [each for floor in layout.floors for each in floor.fittings.overlays.values()]
        is_seen_over = any(each.blocks == "movement" or each.height < math.inf for each in overlays)
        return is_seen_over or layout.navigator.has_areas or self.sight is not self.level.sight
