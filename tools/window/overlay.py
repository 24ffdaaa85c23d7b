"""What the agents are thinking, drawn over a game."""

import math
from collections.abc import Mapping

import numpy as np
import pygame
import shapely

from ... import bt, eqs
from ...common.checks import Point
from .camera import Camera
from .ink import BLUE, INK, ORANGE, WHITE, caption

_VIRIDIS = np.array([(68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37)])
_FEW = 3
_CROWD = 16
_RAYS = 181


def draw_overlay(
    surface: pygame.Surface,
    world: bt.World,
    camera: Camera,
    seen_at: Mapping[bt.Agent, Point],
    walls: bool = False,
) -> None:
    """`seen_at` has the agents to show, and where each is drawn, which may be between two steps."""
    draw_cones(surface, camera, seen_at)
    if walls and world.level:
        _outline(surface, camera, world.level)
    for agent in seen_at if len(seen_at) <= _FEW else ():
        for result in (*agent.results.values(), *agent.decisions.values()):
            if isinstance(result, eqs.Result):
                _score_map(surface, camera, result)
    captions: list[pygame.Rect] = []
    for agent, place in seen_at.items():
        x, y = camera.pixel(place)
        if agent.order and (waypoints := agent.order.waypoints):
            pygame.draw.lines(surface, BLUE, False, [(x, y), *map(camera.pixel, waypoints)], 2)
        if len(seen_at) <= _CROWD and (tip := agent.root.tip()):
            below = x, y + max(agent.radius * camera.scale, 7) + 11
            captions.append(caption(surface, tip.name[:40], clear_of=captions, midtop=below))


def draw_cones(surface: pygame.Surface, camera: Camera, agents: Mapping[bt.Agent, Point]) -> None:
    """Of those who do not see all round."""
    agents = {agent: place for agent, place in agents.items() if agent.senses.fov < math.tau}
    if not agents:
        return
    glass, tint = pygame.Surface(surface.get_size(), pygame.SRCALPHA), pygame.Color(ORANGE)
    farthest = sum(surface.get_size()) / camera.scale
    outlines = [
        list(map(camera.pixel, [eye, *_rim(agent, eye, min(agent.senses.sight, farthest), len(agents) <= _CROWD)]))
        for agent, eye in agents.items()
    ]
    for alpha, width in ((30, 0), (110, 1)):
        tint.a = alpha
        for outline in outlines:
            pygame.draw.polygon(glass, tint, outline, width)
    surface.blit(glass, (0, 0))


def _rim(agent: bt.Agent, eye: Point, reach: float, stops_at_walls: bool) -> list[Point]:
    """The far edge of a cone. Each ray is shortened by halves until it ends at the first wall."""
    level = agent.world.level if stops_at_walls else None
    angles = agent.heading + np.linspace(-0.5, 0.5, _RAYS if level else 17) * agent.senses.fov
    rays, shares = reach * np.c_[np.cos(angles), np.sin(angles)], np.zeros((len(angles), 1))
    for halving in range(1, 9) if level else ():
        shares[level.sees(eye, eye + rays * (shares + 0.5**halving))] += 0.5**halving  # pyright: ignore
    return (eye + rays * (shares if level else 1)).tolist()


def _outline(surface: pygame.Surface, camera: Camera, level: eqs.Level) -> None:
    (x0, y0), (x1, y1) = camera.point((0, 0)), camera.point(surface.get_size())
    for shape in (level.obstacles, *(each.shape for each in level.overlays.values())):
        in_view = shapely.clip_by_rect(shape.boundary or shape, x0, min(y0, y1), x1, max(y0, y1))
        for line in shapely.get_parts(in_view):
            if len(points := shapely.get_coordinates(line).tolist()) > 1:
                pygame.draw.lines(surface, ORANGE, False, list(map(camera.pixel, points)))


def _score_map(surface: pygame.Surface, camera: Camera, result: eqs.Result) -> None:
    if not result:
        return
    shares = (result.scores - result.scores.min()) / (np.ptp(result.scores) or 1)
    colours = np.transpose([np.interp(shares, np.linspace(0, 1, len(_VIRIDIS)), each) for each in _VIRIDIS.T])
    for item, colour in zip(result.items, colours.astype(int).tolist(), strict=True):
        if getattr(item, "alive", True):
            is_point = not hasattr(item, "position")
            pygame.draw.circle(
                surface, colour, camera.pixel(getattr(item, "position", item)), *(4, 0) if is_point else (13, 3)
            )
    best = camera.pixel(getattr(result.best, "position", result.best))
    pygame.draw.circle(surface, WHITE, best, 10, 4)
    pygame.draw.circle(surface, INK, best, 9, 2)
