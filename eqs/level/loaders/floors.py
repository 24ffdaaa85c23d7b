"""A document that its designer has switched on, sorted by floor into walls, markers and things with a role."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import shapely
from shapely.geometry.base import BaseGeometry

from ....common.checks import Point
from ....common.errors import OutwitError, listing
from ..layout import MAX_FLOORS
from ..parts import Marker
from ..shapes import anchor_of, simple_parts
from . import roles
from .document import Document, Layer, Options, Thing, about, label_of


class Drawn(NamedTuple):
    """An object, or a patch of cells."""

    label: str
    traits: roles.Traits
    floor: float
    shape: BaseGeometry
    """The ground that it covers, if its role needs that."""
    marker: Marker | None = None
    name: str = ""
    """The one that the designer gave it."""

    @property
    def middle(self) -> Point:
        """Not its pivot, which in LDtk is often on the edge of a wall."""
        if self.marker is None:
            return anchor_of(self.shape)
        return anchor_of(self.marker.shape) if self.marker.shape else self.marker.position


class Floors:
    """There is always a floor. With only one, the level is flat."""

    def __init__(self, document: Document, walls: list[Layer], options: Options) -> None:
        self._document, self._options, self.elsewhere = document, options, document.elsewhere
        wall_layers = dict.fromkeys(each for layer in walls for each in _of_each_map(layer.part_of or layer))
        maps = [(each.bounds, _heights_in(each, wall_layers)) for each in document.maps or [document]]
        self.heights = sorted({height for _, heights in maps for height in heights})
        if len(self.heights) > MAX_FLOORS:
            raise OutwitError(f'"floor" has {len(self.heights)} values, and a level may have {MAX_FLOORS}. Split it.')

        self.walls: dict[float, list[BaseGeometry]] = {height: self._gaps(maps, height) for height in self.heights}
        for layer in wall_layers:
            if layer.kind == "tiles":
                self.walls[self.checked(layer.floor)] += layer.shapes()
        # A door in a layer of walls is a door, unless `walls=` names its class.
        self._blocking = {id(each) for layer in walls for each in layer.things if layer.part_of or not each.traits.role}

        self.markers: list[Marker] = []
        self._by_id: dict[Any, Drawn] = {}
        self._by_name: dict[str, list[Drawn]] = defaultdict(list)
        by_layer = [[drawn for each in _of_each_map(layer) for drawn in self._add(each)] for layer in document.layers]
        self._by_role: dict[str | None, list[Drawn]] = defaultdict(list)
        # LDtk lists its layers from the top down.
        for drawings in reversed(by_layer) if document.format == "LDtk" else by_layer:
            for drawn in drawings:
                self._by_role[drawn.traits.role].append(drawn)

    def with_role(self, role: str, height: float | None = None) -> list[Drawn]:
        """From the bottom layer up."""
        return [each for each in self._by_role[role] if height in (None, each.floor)]

    def lift(self, point: Point, height: float) -> Point:
        return (*point, height) if len(self.heights) > 1 else point

    def checked(self, height: float | None, what: str = "It is at") -> float:
        """The height of a floor that exists. What names none is on the only one, or else at 0."""
        if height is None:
            height = self.heights[0] if len(self.heights) == 1 else 0.0
        if height not in self.heights:
            heights = listing(f"{each:g}" for each in self.heights)
            raise OutwitError(f'{what} height {height:g}, where no layer has its "floor". Use one of {heights}.')
        return height

    def is_set(self, reference: Any) -> bool:
        """Tiled writes 0 for no object, but a GeoJSON feature may have that id."""
        return bool(reference) or (reference == 0 and reference in self._by_id)

    def find(self, reference: Any, name: str) -> Drawn:
        """The object with this id, or else this name."""
        found = [self._by_id[reference]] if reference in self._by_id else self._by_name.get(reference, [])
        if not found:
            raise OutwitError(f'Its "{name}" refers to {reference!r:.60}, and there is no such object. Pick one again.')
        if len(found) > 1:
            raise OutwitError(
                f'Its "{name}" is {reference!r:.60}, the name of {len(found)} objects. Rename the others.'
            )
        return found[0]

    def _gaps(self, maps: list[tuple[Any, set[float]]], height: float) -> list[BaseGeometry]:
        """The ground that no map of a world covers on one floor."""
        if not self._document.maps:
            return []
        covered = shapely.union_all([shapely.box(*bounds) for bounds, heights in maps if height in heights])
        x0, y0, x1, y1 = self._document.bounds
        return [shapely.box(x0, y0, x1, y1).difference(covered)]

    def _add(self, layer: Layer) -> list[Drawn]:
        """Take in a layer's markers and the walls among them, and return all that is drawn in it."""
        drawings = []
        for label, traits, shape in layer.patches:
            with about(label):
                drawings.append(Drawn(label, traits, self.checked(layer.floor), shape))
        for thing in layer.things:
            marker, label = thing.marker, label_of(thing.marker)
            # An LDtk entity without a name has that of its kind.
            name = "" if marker.name == marker.kind and self._document.format == "LDtk" else marker.name
            with about(label):
                own = thing.traits.height()
                floor = self.checked(layer.floor if own is None else own)
                drawn = Drawn(label, thing.traits, floor, self._ground(thing), marker, name)
                if id(thing) in self._blocking:
                    self.walls[floor] += thing.shapes()
            drawings.append(drawn)
            self.markers.append(replace(marker, position=self.lift(marker.position, drawn.floor)))
            self._by_name[marker.name].append(drawn)
            if marker.id is not None:
                self._by_id[marker.id] = drawn
        return drawings

    def _ground(self, thing: Thing) -> BaseGeometry:
        if thing.traits.role in (None, roles.LINK):
            return shapely.Polygon()
        parts = simple_parts([thing.marker.shape])
        solids = [each for part in parts for each in self._options.solid_part(part, thing.traits.properties)]
        if not solids:
            raise OutwitError(
                f'It covers no ground. Draw this {thing.traits.role} as a shape, or a line with a "width".'
            )
        return solids[0] if len(solids) == 1 else shapely.GeometryCollection(solids)


def _of_each_map(layer: Layer) -> Sequence[Layer]:
    return layer.joined or [layer]


def _heights_in(document: Document, walls: Container[Layer]) -> set[float]:
    """Layers that name no floor make one at 0 only if they are walls. GeoJSON has only its features to name them."""
    if document.format != "GeoJSON":
        return {layer.floor or 0.0 for layer in document.layers if layer.floor is not None or layer in walls} or {0.0}
    heights = set()
    for thing in (thing for layer in document.layers for thing in layer.things):
        with about(label_of(thing.marker)):
            heights.add(thing.traits.height() or 0.0)
    return heights or {0.0}
