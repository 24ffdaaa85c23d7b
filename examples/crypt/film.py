"""Makes the README's animation from the real game: `python examples/crypt/film.py docs/crypt.gif`."""

import math
import sys
from collections.abc import Iterator

import picture
import pygame
from PIL import Image
from rules import Heist, Point, state_of

DT, STEPS_PER_FRAME = 0.035, 2
OPENS_AT, SECONDS = 10, 15
SIZE = (720, 480)


def walk(heist: Heist, *corners: Point, crouches: bool = False) -> Iterator[None]:
    for x, y in corners:
        while math.dist(here := heist.thief.position[:2], (x, y)) > 4 and not heist.ending:
            yield heist.step(DT, (x - here[0], y - here[1]), crouches)


def wait_for(heist: Heist, state: str) -> Iterator[None]:
    while not any(state_of(guard) == state for guard in heist.world.agents):
        yield heist.step(DT)


def hide(heist: Heist, seconds: float) -> Iterator[None]:
    for _ in range(round(seconds / DT)):
        yield heist.step(DT, crouches=True)


def theft(heist: Heist) -> Iterator[None]:
    """It yields after each step."""
    yield from walk(heist, (540, 535), (470, 560), (330, 560))
    yield from wait_for(heist, "call")
    yield from walk(heist, (218, 526), (82, 390), (60, 300))
    yield from hide(heist, 3)
    heist.throw((170, 170))
    yield from hide(heist, SECONDS)


def shoot() -> Iterator[Image.Image]:
    heist, screen = Heist(), pygame.Surface(picture.SIZE)
    while heist.world.time < OPENS_AT:
        heist.step(DT)
    heist.thief.position = (610, 560, 128)
    for step, _ in zip(range(round(SECONDS / DT)), theft(heist), strict=False):
        if step % STEPS_PER_FRAME == 0:
            is_alarmed = any(state_of(guard) in ("hunt", "search") for guard in heist.world.agents)
            picture.draw(screen, heist, shows_belief=is_alarmed)
            yield Image.frombytes("RGB", picture.SIZE, pygame.image.tobytes(screen, "RGB"))


def main(path: str) -> None:
    pygame.font.init()
    frames = [frame.resize(SIZE, Image.Resampling.BOX) for frame in shoot()]
    # With one palette for all frames, and no dithering, a frame holds only what has moved.
    strip = Image.new("RGB", (SIZE[0], SIZE[1] * len(frames[::10])))
    for row, frame in enumerate(frames[::10]):
        strip.paste(frame, (0, row * SIZE[1]))
    palette = strip.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=round(1000 * DT * STEPS_PER_FRAME), loop=0)


if __name__ == "__main__":
    main(sys.argv[1])
