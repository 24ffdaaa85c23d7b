"""What the agents are thinking, drawn over a game."""

import itertools
from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pygame
import shapely
from shapely.geometry.base import BaseGeometry

from ... import bt, eqs
from ...bt.recording.maps import maps_of
from ...common.checks import Point
from ...common.errors import OutwitError, unknown
from .. import looks
from ..floors import Floor, floor_at, floors_of, heights_of
from .camera import Camera
from .cones import draw_cones
from .fittings import draw_signs
from .heat import draw_heat
from .ink import BLUE, INK, ORANGE, WHITE
from .minds import draw_minds

_VIRIDIS = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])
_FEW = 3


def refuse_surface(world: bt.World) -> None:
    if world.navigator and world.navigator.up:
        raise OutwitError("The window and the overlay cannot show a mesh. Use the workbench, or inspect a recording.")


def draw_overlay(
    surface: pygame.Surface,
    world: bt.World,
    camera: Camera,
    seen_at: Mapping[bt.Agent, Point],
    floor: Floor = None,
    walls: bool = False,
    maps: Iterable[str] | None = None,
) -> None:
    """`seen_at` has the agents to show, and where each is drawn, which may be between two steps.

    Of those on other floors nothing is drawn, unless there is only one, whose path and score maps may reach this floor.
    """
    heights = heights_of(world.level)

    def is_here(position: Point) -> bool:
        return floor_at(heights, position) == floor

    present = {agent: place for agent, place in seen_at.items() if is_here(place)}
    shown = seen_at if len(seen_at) == 1 else present
    for heat in _snapshots(world, maps):
        draw_heat(surface, camera, heat, floor)
    draw_cones(surface, camera, present)
    if walls and world.level:
        _outline_floor(surface, camera, world.level, floor)
    for agent in shown if len(shown) <= _FEW else ():
        for result in (*agent.results.values(), *agent.decisions.values()):
            if isinstance(result, eqs.Result):
                _score_map(surface, camera, result, is_here)
    for agent, place in shown.items():
        for is_on_floor, run in itertools.groupby([place, *(agent.order.waypoints if agent.order else ())], is_here):
            if is_on_floor and len(pixels := list(map(camera.pixel, run))) > 1:
                pygame.draw.lines(surface, BLUE, False, pixels, 2)
    draw_minds(surface, camera, present, is_here)


def _snapshots(world: bt.World, names: Iterable[str] | None) -> list[eqs.HeatMap]:
    maps = maps_of(world)
    chosen = list(maps if names is None else [names] if isinstance(names, str) else names)
    for name in chosen:
        if name not in maps:
            raise unknown("The world", "belief or influence map", name, maps)
    return [maps[name].snapshot() for name in chosen]


def _outline_floor(surface: pygame.Surface, camera: Camera, level: eqs.Level, floor: Floor) -> None:
    flat = floors_of(level)[floor]
    patches = [*looks.area_patches(flat), *looks.obstacle_patches(flat)]
    _outline(surface, camera, flat.obstacles, ORANGE, 1)
    for shape, look, label in patches:
        if is_shut := look in (looks.SHUT, looks.LOCKED):
            # The game's own picture may be dark.
            _outline(surface, camera, shape, WHITE, 5)
        _outline(surface, camera, shape, look.line if label else ORANGE, 3 if is_shut else 1)
    draw_signs(surface, camera, patches, looks.link_signs(level, floor))


def _outline(surface: pygame.Surface, camera: Camera, shape: BaseGeometry, colour: str, width: int) -> None:
    (x0, y0), (x1, y1) = camera.point((0, 0)), camera.point(surface.get_size())
    in_view = shapely.clip_by_rect(shape.boundary or shape, x0, min(y0, y1), x1, max(y0, y1))
    for line in shapely.get_parts(in_view):
        if len(points := shapely.get_coordinates(line).tolist()) > 1:
            pygame.draw.lines(surface, colour, False, list(map(camera.pixel, points)), width)


def _score_map(surface: pygame.Surface, camera: Camera, result: eqs.Result, is_here: Callable[[Point], bool]) -> None:
    if not result:
        return
    shares = (result.scores - result.scores.min()) / (np.ptp(result.scores) or 1)
    colours = np.transpose([np.interp(shares, np.linspace(0, 1, len(_VIRIDIS)), each) for each in _VIRIDIS.T])
    for item, colour in zip(result.items, colours.astype(int).tolist(), strict=True):
        if getattr(item, "alive", True) and is_here(place := getattr(item, "position", item)):
            pygame.draw.circle(surface, colour, camera.pixel(place), *(4, 0) if place is item else (13, 3))
    if is_here(best := getattr(result.best, "position", result.best)):
        pygame.draw.circle(surface, WHITE, camera.pixel(best), 10, 4)
        pygame.draw.circle(surface, INK, camera.pixel(best), 9, 2)
