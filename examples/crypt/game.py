"""A small stealth game in pygame, with its own loop and physics. Run it with `python examples/crypt/game.py`.

Take all the gems, and let no guard touch you. Walking makes noise, above all on water and rubble. Crouching is silent,
and hides you behind tombs and pews. Guards are slower to notice you in the dark, and go to look where a stone lands.

`guards.py` is the AI, `rules.py` the rest of the game, and `picture.py` the drawing. C starts again with the accomplice
of `accomplice.py`, which needs the `companion` extra.
"""

import picture
import pygame
from accomplice import Partners
from rules import Heist

from outwit import tools

KEYS = "Arrows or WASD: walk    Shift: crouch    Click or F: throw    Space: use    H: belief    C: ally    Tab: debug"
MENU = dict(zip((pygame.K_1, pygame.K_2, pygame.K_3), picture.DIFFICULTIES, strict=True))
WAYS = {
    (-1, 0): (pygame.K_LEFT, pygame.K_a),
    (1, 0): (pygame.K_RIGHT, pygame.K_d),
    (0, -1): (pygame.K_UP, pygame.K_w),
    (0, 1): (pygame.K_DOWN, pygame.K_s),
}


class Window:
    def __init__(self) -> None:
        self.heist = Heist()
        self.held: set[int] = set()
        self.is_open, self.shows_belief, self.shows_debug = True, False, False

    def handle(self, event: pygame.Event) -> None:
        if event.type == pygame.QUIT:
            self.is_open = False
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.heist.throw(event.pos)
        elif event.type == pygame.KEYUP:
            self.held.discard(event.key)
        elif event.type == pygame.KEYDOWN:
            self.held.add(event.key)
            self.press(event.key)

    def press(self, key: int) -> None:
        world = self.heist.world
        self.shows_belief ^= key == pygame.K_h
        self.shows_debug ^= key == pygame.K_TAB
        if key in MENU:
            world.board["difficulty"] = MENU[key]  # sight, reaction and speed follow at once
        elif key in (pygame.K_r, pygame.K_c):
            self.heist = (Partners if key == pygame.K_c else Heist)(world.board["difficulty"], seed=world.steps)
        elif key == pygame.K_SPACE:
            self.heist.use()
        elif key == pygame.K_f:
            self.heist.throw()

    def step(self, dt: float) -> None:
        wish = sum((way for way, keys in WAYS.items() if self.held.intersection(keys)), pygame.Vector2())
        self.heist.step(dt, tuple(wish), crouches=bool(self.held & {pygame.K_LSHIFT, pygame.K_RSHIFT}))

    def draw(self, screen: pygame.Surface) -> None:
        picture.draw(screen, self.heist, self.shows_belief and not self.shows_debug)
        if self.shows_debug:
            tools.draw_debug(screen, self.heist.world, floor=self.heist.thief.position[2])
        picture.write(screen, KEYS, center=(picture.SIZE[0] / 2, picture.SIZE[1] - 14))


def main() -> Window:
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Crypt")
    window, screen, clock = Window(), pygame.display.set_mode(picture.SIZE), pygame.time.Clock()
    while window.is_open:
        for event in pygame.event.get():
            window.handle(event)
        window.step(min(clock.tick(60) / 1000, 0.05))
        window.draw(screen)
        pygame.display.flip()
    pygame.quit()
    return window


if __name__ == "__main__":
    main()
