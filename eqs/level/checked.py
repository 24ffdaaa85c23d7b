"""Obstacles, areas, doors and links, each checked, whether it comes from a caller or from a file."""

import math
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from ...common.checks import finite, number, one_of, positive
from ...common.errors import OutwitError
from .doors import DOOR
from .layout import Layout, checked_area_cost
from .parts import Area, Blocks, Door, Link, Overlay
from .shapes import solid


def overlay(name: str, shape: BaseGeometry, blocks: Blocks, height: float) -> Overlay:
    what = f'The obstacle "{name}"'
    blocks, height = one_of(blocks, "blocks", ("both", "sight", "movement")), number(height, f"{what}'s height", 0)
    return Overlay(_polygon(shape, what), blocks, height)


def area(name: str, shape: BaseGeometry, cost: float, speed: float, kind: str) -> Area:
    speed = positive(speed, f'The speed of the area "{name}"')
    _check_words(f'The area "{name}"', name=name, kind=kind)
    return Area(shapely.simplify(_polygon(shape, f'The area "{name}"'), 0), checked_area_cost(cost, name), speed, kind)


def door(name: str, shape: BaseGeometry, key: str | None, is_open: bool, seconds: float) -> Door:
    what = f'The door "{name}"'
    _check_words(what, name=name, key="" if key is None else key)
    return Door(_polygon(shape, what), key, bool(is_open), finite(seconds, f"{what}'s seconds", 0))


def link(
    layout: Layout,
    name: str,
    start: Any,
    end: Any,
    cost: float | None,
    both_ways: bool,
    kind: str,
    seconds: float | None,
) -> Link:
    what = f'of the link "{name}"'
    _check_words(f'The link "{name}"', name=name, kind=kind)
    if kind == DOOR:
        raise OutwitError(f'The kind {what} cannot be "door". Use with_door, or another kind.')
    a, b = layout.link_end(start, f"The start {what}"), layout.link_end(end, f"The end {what}")
    cost = math.dist(a, b) if cost is None else number(cost, f"The cost {what}", 0)
    seconds = None if seconds is None else finite(seconds, f"The seconds {what}", 0)
    return Link(a, b, cost, bool(both_ways), kind, seconds)


def _check_words(what: str, **words: Any) -> None:
    for part, word in words.items():
        if not isinstance(word, str):
            raise OutwitError(f"{what} needs a string as its {part}, not {word!r:.80}.")


def _polygon(shape: BaseGeometry, what: str) -> BaseGeometry:
    try:
        polygon = solid([shape])
    except OutwitError as error:
        raise OutwitError(f"{what} cannot be used. {error}") from None
    if polygon.is_empty:
        raise OutwitError(f"{what} has no area. Give it a polygon.")
    return polygon
