"""Where agents can see."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pygame

from ... import bt
from ...common.checks import Point
from .camera import Camera
from .ink import ORANGE

CROWD = 16
"""With more agents than this, cones pass through walls and no one has a caption."""
_RAYS = 181


class _Zone(NamedTuple):
    fill: int
    """The opacity of its inside, up to 255."""
    line: int
    width: float
    reach: float


def draw_cones(surface: pygame.Surface, camera: Camera, agents: Mapping[bt.Agent, Point]) -> None:
    """Of those who do not see all round, with their peripheral cones and near zones."""
    agents = {agent: place for agent, place in agents.items() if agent.senses.fov < math.tau}
    if not agents:
        return
    glass, tint = pygame.Surface(surface.get_size(), pygame.SRCALPHA), pygame.Color(ORANGE)
    farthest = sum(surface.get_size()) / camera.scale
    outlines = [
        (
            zone,
            list(map(camera.pixel, _outline(agent, eye, zone.width, min(zone.reach, farthest), len(agents) <= CROWD))),
        )
        for agent, eye in agents.items()
        for zone in _zones_of(agent.senses)
    ]
    # What is drawn on the glass replaces what was there, so the faintest goes first.
    outlines.sort(key=lambda each: each[0].fill)
    for zone, outline in outlines:
        tint.a = zone.fill
        pygame.draw.polygon(glass, tint, outline)
    for zone, outline in outlines:
        tint.a = zone.line
        pygame.draw.polygon(glass, tint, outline, 1)
    surface.blit(glass, (0, 0))


def _zones_of(senses: bt.Senses) -> Iterator[_Zone]:
    if senses.peripheral > senses.fov:
        yield _Zone(12, 45, senses.peripheral, senses.sight)
    yield _Zone(30, 110, senses.fov, senses.sight)
    if senses.near:
        yield _Zone(45, 110, math.tau, senses.near)


def _outline(agent: bt.Agent, eye: Point, width: float, reach: float, stops_at_walls: bool) -> list[Point]:
    """Each ray is shortened by halves until it ends at the first wall."""
    level = agent.world.level if stops_at_walls else None
    angles = agent.heading + np.linspace(-0.5, 0.5, _RAYS if level else 17) * width
    rays, shares = np.zeros((len(angles), len(eye))), np.zeros((len(angles), 1))
    rays[:, :2] = reach * np.c_[np.cos(angles), np.sin(angles)]
    apex = [eye] if width < math.tau else []
    if level is None:
        return apex + (eye + rays).tolist()
    sight = level.sight.at_height(stance) if (stance := agent.world.stance_of(agent)) else level.sight
    for halving in range(1, 9):
        shares[sight.clear_from(eye, eye + rays * (shares + 0.5**halving))] += 0.5**halving
    return apex + (eye + rays * shares).tolist()
