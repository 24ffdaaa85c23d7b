"""A level's floors and the links between them, and the rules for changing those."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...common.checks import Point, as_position, number
from ...common.errors import OutwitError, listing, unknown
from ..space import Navigator, Sight, Walker
from .doors import DOOR
from .geometry import Geometry
from .linking import LinkedNavigator
from .parts import Link
from .seeing import StackSight
from .storeys import Storeys

MAX_FLOORS = 64
MAX_LINKS = 1_000


class Layout:
    """It never changes. A flat level has one geometry and no heights."""

    def __init__(self, heights: Sequence[float], floors: Sequence[Geometry], links: Mapping[str, Link]) -> None:
        check_counts(floors, links)
        self.heights, self.floors, self.links = tuple(heights), tuple(floors), links
        self.axes, self.storeys = 3 if heights else 2, Storeys(heights)
        self.sight: Sight = StackSight(self.storeys, [each.sight for each in floors]) if heights else floors[0].sight
        self.navigator: Navigator = floors[0].navigator
        if heights or links:
            self.navigator = LinkedNavigator(self.storeys, [each.navigator for each in floors], links)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.heights, self.floors, self.links)

    def with_parts(self, floors: Sequence[Geometry], links: Mapping[str, Link]) -> "Layout":
        return type(self)(self.heights, floors, links)

    def lines(self, height: float | None) -> Sight:
        """What `Level.sees` asks."""
        return self.sight if height is None else self.sight.at_height(height)

    def nearest_open(self, point: Point, radius: float) -> Point | None:
        floor = self.storeys.of(point)
        found = self.floors[floor].navigator.pathfinder(radius).nearest(point[:2], math.inf)
        return found and self.storeys.lift(found, floor)

    def floor_at(self, height: float | None, what: str) -> int:
        """The number of the floor that a caller has named."""
        if not self.heights:
            if height is not None:
                raise OutwitError(f"{what} is given a floor, and the level is flat. Leave it out, or use Level.stack.")
            return 0
        if height not in self.heights:
            found = "needs a floor" if height is None else f"is at height {height!r:.40}, where there is no floor"
            raise OutwitError(f"{what} {found}. Give one of the heights {listing(f'{z:g}' for z in self.heights)}.")
        return self.heights.index(height)

    def with_thing(self, part: str, name: str, thing: Any, height: float | None, what: str) -> "Layout":
        """With an overlay, a door or an area, last among its like, in place of any of that name on that floor."""
        floor = self.floor_at(height, what)
        kept = {key: each for key, each in self.things(part, floor).items() if key != name}
        return self.with_things(part, floor, {**kept, name: thing})

    def without_thing(self, part: str, name: str, height: float | None, noun: str) -> "Layout":
        floor = self.floor_with(part, name, height, noun)
        return self.with_things(
            part, floor, {key: each for key, each in self.things(part, floor).items() if key != name}
        )

    def things(self, part: str, floor: int) -> Mapping[str, Any]:
        return getattr(self.floors[floor].fittings, part)

    def all_things(self, part: str) -> dict[str, Any]:
        return {name: each for floor in range(len(self.floors)) for name, each in self.things(part, floor).items()}

    def with_things(self, part: str, floor: int, things: Mapping[str, Any]) -> "Layout":
        floors = list(self.floors)
        floors[floor] = floors[floor].changed(**{part: things})
        return self.with_parts(floors, self.links)

    def floor_with(self, part: str, name: str, height: float | None, noun: str) -> int:
        """The floor that has a thing. It need be named only if several have one of that name."""
        floors = range(len(self.floors)) if height is None else [self.floor_at(height, f'The {noun} "{name}"')]
        found = [floor for floor in floors if name in self.things(part, floor)]
        if not found:
            raise unknown("The level", noun, name, (key for floor in floors for key in self.things(part, floor)))
        if len(found) > 1:
            raise OutwitError(f'Several floors have the {noun} "{name}". Say which with floor=.')
        return found[0]

    def link_end(self, point: Any, what: str) -> Point:
        end = as_position(getattr(point, "position", point), what, self.axes)
        floor = self.floors[self.floor_at(end[2] if self.heights else None, what)]
        if not floor.terrain.is_open(end[:2]):
            raise OutwitError(f"{what}, {end}, is in a wall or outside the level. Move it onto open ground.")
        return end

    def walker(self, radius: float, costs: Mapping[str, float] | None, keys: Iterable[str]) -> Walker:
        """With each name in `costs` checked against what the level has."""
        walker = Walker.of(radius, costs, keys)
        if walker.costs:
            areas, doors = (
                self.all_labels("areas"),
                {*self.all_things("doors"), *[DOOR] * bool(self.all_things("doors"))},
            )
            links = {label for name, link in self.links.items() for label in (name, link.kind)}
            for name, cost in walker.costs.items():
                if name not in areas | links | doors:
                    raise unknown("For costs=, the level", "area, link or door", name, sorted(areas | links | doors))
                if name in areas:
                    checked_area_cost(cost, name)
                elif name not in links and cost != math.inf:
                    raise OutwitError(f'The door "{name}" has no cost. Give it inf to keep it shut, or use keys=.')
        return walker

    def all_labels(self, part: str) -> set[str]:
        things = (pair for floor in range(len(self.floors)) for pair in self.things(part, floor).items())
        return {label for name, each in things for label in (name, each.kind)}


def check_counts(floors: Sequence[Geometry], links: Mapping[str, Link]) -> None:
    if len(floors) > MAX_FLOORS:
        raise OutwitError(f"A level may have {MAX_FLOORS} floors, not {len(floors)}. Split it.")
    if len(links) > MAX_LINKS:
        raise OutwitError(f"A level may have {MAX_LINKS:,} links. Split it, or join links that lie side by side.")


def checked_area_cost(cost: Any, name: str) -> float:
    what = f'The cost of the area "{name}"'
    if number(cost, what) <= 0:
        raise OutwitError(f"{what} must be above zero, not {cost:g}. For ground that is nearly free, use 0.01.")
    return float(cost)
