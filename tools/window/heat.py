"""Beliefs and influence maps, as a tint over a game."""

import math

import numpy as np
import pygame

from ... import eqs
from ...bt.recording.maps import SHADES, shades_of
from ..floors import Floor
from .camera import Camera

# The same as in the inspector.
_BELIEF, _POSITIVE, _NEGATIVE = (176, 24, 160), (215, 48, 31), (0, 158, 115)
_STRONGEST = 200


def draw_heat(surface: pygame.Surface, camera: Camera, heat: eqs.HeatMap, floor: Floor) -> None:
    """Only the cells in view are scaled up, so a close zoom costs no more than any other."""
    values = heat.values[heat.heights.index(floor) if floor in heat.heights else 0]
    view = (np.sort([camera.point((0, 0)), camera.point(surface.get_size())], axis=0) - heat.corner) / heat.cell
    (left, low), (right, high) = np.array([np.floor(view[0]), np.ceil(view[1])]).clip(0, values.shape[::-1]).astype(int)
    shades = shades_of(values[low:high, left:right], heat.peak)[:: int(camera.down)]
    if not shades.any():
        return
    pixels = np.empty((*shades.shape, 4), np.uint8)
    pixels[..., :3] = np.where(shades[..., None] < 0, _NEGATIVE, _POSITIVE if heat.routes is None else _BELIEF)
    pixels[..., 3] = np.abs(shades) * (_STRONGEST / SHADES)
    corners = [
        camera.pixel((np.multiply(each, heat.cell) + heat.corner).tolist()) for each in ((left, low), (right, high))
    ]
    # A cell may be larger than the whole surface.
    margin = math.hypot(*surface.get_size())
    first, last = np.sort(corners, axis=0).clip(-margin, 2 * margin).round().astype(int).tolist()
    picture = pygame.image.frombuffer(pixels.tobytes(), shades.shape[::-1], "RGBA")
    surface.blit(pygame.transform.scale(picture, (last[0] - first[0], last[1] - first[1])), first)
