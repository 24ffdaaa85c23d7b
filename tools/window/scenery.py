"""A plain picture of any world: its level, and a shape for each entity."""

import math
from collections.abc import Mapping
from typing import Any

import pygame
import shapely

from ... import bt, eqs
from ...common.checks import Point
from ..floors import Floor, floors_of
from ..looks import area_patches, group_of, link_signs, obstacle_patches
from .camera import Camera
from .fittings import draw_signs
from .ink import INK, PALETTE, PAPER, WHITE, caption

_OUTSIDE, _WALL, _AREA = "#e9ebef", "#4a4f5a", "#e8e0cc"
_CORNERS = {"diamond": (4, 0.0), "square": (4, math.pi / 4), "triangle": (3, -math.pi / 2)}
_MOST_LABELS = 10


class Scenery:
    def __init__(self, by_tag: Mapping[str, tuple[str, str]]) -> None:
        self._by_tag = by_tag
        self.looks: dict[str, tuple[str, str]] = {}
        """The colour and shape of each group that has been seen so far."""
        self._ground: Any = None
        self._ground_of: Any = None

    def draw_level(self, surface: pygame.Surface, level: eqs.Level | None, camera: Camera, floor: Floor) -> None:
        if self._ground_of != (wanted := (level, floor, camera, surface.get_size())):
            self._ground_of, self._ground = wanted, _ground(level, floor, camera, surface)
        surface.blit(self._ground, (0, 0))

    def draw_bodies(
        self, surface: pygame.Surface, camera: Camera, places: Mapping[bt.Entity, Point], avatar: bt.Entity | None
    ) -> None:
        for entity, place in places.items():
            self._draw_body(surface, camera, entity, camera.pixel(place), entity is avatar)

    def draw_names(
        self, surface: pygame.Surface, camera: Camera, places: Mapping[bt.Entity, Point], avatar: bt.Entity | None
    ) -> None:
        named = [each for each in places if each.world.board.get(each.name) is each]
        # A name keeps clear of the other names, and of the bodies that they belong to.
        taken = [pygame.Rect(0, 0, 14, 14).move_to(center=camera.pixel(places[each])) for each in named]
        for entity in named if len(named) <= _MOST_LABELS else ():
            (x, y), name = camera.pixel(places[entity]), "you" if entity is avatar else entity.name
            taken.append(caption(surface, name, clear_of=taken, midbottom=(x, y - _size(entity, camera) - 4)))

    def _look(self, entity: bt.Entity) -> tuple[str, str]:
        tag = next((each for each in self._by_tag if each in entity.tags or each == entity.name), None)
        group = tag or group_of(entity.name, entity.team, entity.tags)
        if group not in self.looks:
            shape = "circle" if isinstance(entity, bt.Agent) else list(_CORNERS)[len(self.looks) % len(_CORNERS)]
            self.looks[group] = self._by_tag.get(group, (PALETTE[len(self.looks) % len(PALETTE)], shape))
        return self.looks[group]

    def _draw_body(self, surface: pygame.Surface, camera: Camera, entity: bt.Entity, at: Point, is_you: bool) -> None:
        size, (x, y) = _size(entity, camera), at
        if is_you:
            pygame.draw.aacircle(surface, INK, at, size + 3)
        draw_shape(surface, self._look(entity), at, size)
        if isinstance(entity, bt.Agent):
            nose = x + size * math.cos(entity.heading), y + size * math.sin(entity.heading) * camera.down
            pygame.draw.line(surface, WHITE, at, nose, 2)
        if entity.world.stance_of(entity):
            pygame.draw.aacircle(surface, INK, at, size + 6, 1)
        own = entity.properties
        if "health" in own and own.get("max_health") and (share := max(own["health"] / own["max_health"], 0)) < 1:
            pygame.draw.rect(surface, "#c9ccd2", (x - 13, y + size + 4, 26, 4))
            pygame.draw.rect(surface, INK, (x - 13, y + size + 4, 26 * share, 4))


def draw_shape(surface: pygame.Surface, look: tuple[str, str], at: Point, size: float) -> None:
    colour, shape = look
    if shape not in _CORNERS:
        pygame.draw.aacircle(surface, colour, at, size)
        return
    count, turn = _CORNERS[shape]
    angles = [turn + math.tau * k / count for k in range(count)]
    outline = [(at[0] + 1.25 * size * math.cos(each), at[1] + 1.25 * size * math.sin(each)) for each in angles]
    pygame.draw.polygon(surface, colour, outline)
    pygame.draw.aalines(surface, colour, True, outline)


def _size(entity: bt.Entity, camera: Camera) -> float:
    return max(entity.radius * camera.scale, 7 if isinstance(entity, bt.Agent) else 5)


def _ground(level: eqs.Level | None, floor: Floor, camera: Camera, like: pygame.Surface) -> pygame.Surface:
    """Drawn at twice the size and shrunk, for smooth edges."""
    large = pygame.Surface([2 * side for side in like.get_size()], depth=32)
    large.fill(_OUTSIDE if level else PAPER)
    if level is None:
        return pygame.transform.smoothscale(large, like.get_size())
    flat, near = (
        floors_of(level)[floor],
        Camera(2 * camera.scale, (2 * camera.offset[0], 2 * camera.offset[1]), camera.down),
    )
    areas, obstacles = list(area_patches(flat)), list(obstacle_patches(flat))
    _fill(large, near, shapely.box(*flat.bounds), PAPER)
    for zone in (each.shape for each in flat.markers if each.shape):
        _fill(large, near, zone, _AREA)
    for shape, look, _ in areas:
        _fill(large, near, shape, look.fill, look.line)
    _fill(large, near, flat.obstacles, _WALL)
    for shape, look, _ in obstacles:
        _fill(large, near, shape, look.fill, look.line)
    ground = pygame.transform.smoothscale(large, like.get_size())
    draw_signs(ground, camera, [*areas, *obstacles], link_signs(level, floor))
    return ground


def _fill(surface: pygame.Surface, camera: Camera, shape: Any, colour: str, line: str | None = None) -> None:
    for polygon in shapely.get_parts(shape) if shape.area else ():
        # pygame cannot draw holes, so a shape that has any goes as triangles.
        for piece in shapely.constrained_delaunay_triangles(polygon).geoms if polygon.interiors else [polygon]:
            pygame.draw.polygon(surface, colour, list(map(camera.pixel, piece.exterior.coords)))
        for ring in shapely.get_rings(polygon) if line and line != colour else ():
            pygame.draw.lines(surface, line or colour, True, list(map(camera.pixel, ring.coords)), 3)
