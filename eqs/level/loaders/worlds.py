"""Several maps, already at their places in a world, as one document."""

import functools
from collections import defaultdict
from collections.abc import Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from ....common.errors import OutwitError
from .document import Document, Layer

MAX_MAPS = 4096


def check_maps(count: int) -> None:
    if not count:
        raise OutwitError("The world has no maps. Add one in its editor.")
    if count > MAX_MAPS:
        raise OutwitError(f"The world has {count:,} maps, over the limit of {MAX_MAPS:,}. Split it.")


def join(maps: Sequence[Document]) -> Document:
    """Layers of one name become one layer. Each map keeps the walls that it has alone, and the gaps are solid."""
    alike: dict[tuple[str, str, bool], list[Layer]] = defaultdict(list)
    for each in maps:
        walls = each.obvious_walls()
        for layer in each.layers:
            alike[layer.path, layer.kind, layer in walls].append(layer)
    layers = [
        Layer(
            path,
            group[0].kind,
            sum(layer.count for layer in group),
            functools.partial(_shapes, group),
            [thing for layer in group for thing in layer.things],
            marked_solid=is_wall,
            joined=group,
        )
        for (path, _, is_wall), group in alike.items()
    ]
    covered = shapely.union_all([shapely.box(x0, y0, x1, y1) for x0, y0, x1, y1 in (each.bounds for each in maps)])
    gaps = covered.envelope.difference(covered)
    return Document(
        maps[0].format,
        covered.bounds,
        layers,
        maps[0].cell,
        gaps=None if gaps.is_empty else gaps,
        maps=maps,
        is_authored=any(each.is_authored for each in maps),
    )


def _shapes(layers: list[Layer]) -> list[BaseGeometry]:
    return [shape for layer in layers for shape in layer.shapes()]
