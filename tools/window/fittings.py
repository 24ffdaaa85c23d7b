"""The links of a floor, and the labels of all that comes and goes on it."""

import math
from collections.abc import Iterable

import pygame

from ...common.checks import Point
from ..looks import LINK, MOST_LABELS, LinkSign, Patch
from .camera import Camera
from .ink import WHITE, caption

_ANGLES = {"up": -math.pi / 2, "down": math.pi / 2}


def draw_signs(surface: pygame.Surface, camera: Camera, patches: Iterable[Patch], signs: Iterable[LinkSign]) -> None:
    labels = [(patch.label, camera.pixel(patch.middle), -6) for patch in patches if patch.label]
    for sign in signs:
        here = camera.pixel(sign.place)
        labels.append((sign.label, here, 11))
        if sign.direction:
            _head(surface, here, _ANGLES[sign.direction], LINK if sign.is_way_in else WHITE)
        elif sign.end:
            there = camera.pixel(sign.end)
            angle = math.atan2(there[1] - here[1], there[0] - here[0])
            pygame.draw.line(surface, WHITE, here, there, 4)
            pygame.draw.line(surface, LINK, here, there, 2)
            _head(surface, there, angle, LINK)
            if sign.both_ways:
                _head(surface, here, angle + math.pi, LINK)
    in_view = [label for label in labels if surface.get_rect().collidepoint(label[1])]
    taken: list[pygame.Rect] = []
    for text, (x, y), below in in_view if len(in_view) <= MOST_LABELS else ():
        taken.append(caption(surface, text, 16, taken, midtop=(x, y + below)))


def _head(surface: pygame.Surface, at: Point, angle: float, colour: str) -> None:
    corners = [(at[0] + 8 * math.cos(angle + turn), at[1] + 8 * math.sin(angle + turn)) for turn in (0, 2.2, -2.2)]
    pygame.draw.polygon(surface, WHITE, corners, 4)
    pygame.draw.polygon(surface, colour, corners)
    pygame.draw.polygon(surface, LINK, corners, 2)
