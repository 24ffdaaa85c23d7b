"""Colours and text."""

import functools
from collections.abc import Sequence
from typing import Any

import pygame

from ...common.text import printable

INK, SOFT, PAPER, WHITE = "#1b1d22", "#5d636e", "#f7f5f0", "#ffffff"
BLUE, ORANGE = "#0072b2", "#d55e00"
# Okabe and Ito's palette, as in the inspector.
PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", SOFT)


def lettering(text: object, size: int = 20, colour: str = INK, width: int = 0) -> pygame.Surface:
    """Wrapped at `width` pixels, if that is given."""
    return _rendered(printable(text), size, colour, width)


@functools.lru_cache(maxsize=1024)
def _rendered(text: str, size: int, colour: str, width: int) -> pygame.Surface:
    # No font is kept, since one is of no use, or worse, after the host has called pygame.quit().
    pygame.font.init()
    return pygame.font.Font(None, size).render(text, True, colour, **{"wraplength": width} if width else {})


def caption(
    surface: pygame.Surface, text: object, size: int = 17, clear_of: Sequence[pygame.Rect] = (), **place: Any
) -> pygame.Rect:
    """Text on a plate, so that it can be read over anything. It moves away from its anchor to clear the given boxes."""
    words = lettering(text, size)
    box = words.get_rect(**place)
    if surface.get_rect().collidepoint(box.center):
        box.x = box.clamp(surface.get_rect()).x
    while (hit := box.collidelist(clear_of)) >= 0:
        box.top = clear_of[hit].bottom + 2 if "midtop" in place else clear_of[hit].top - 2 - box.height
    plate = pygame.Surface(box.inflate(6, 2).size, pygame.SRCALPHA)
    plate.fill((255, 255, 255, 205))
    surface.blits([(plate, box.inflate(6, 2)), (words, box)])
    return box
