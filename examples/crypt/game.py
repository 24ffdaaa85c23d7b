"""A pygame game with its own loop, physics and Tiled level. Run it with `python examples/crypt/game.py`.

Take the gems with the arrow keys. 1, 2 and 3 set the difficulty, and Tab shows what the guards are thinking.
"""

import math
from pathlib import Path
from xml.etree import ElementTree

import pygame
from guards import TILE, guarded_crypt

from outwit import bt, tools

SIZE = (30 * TILE, 20 * TILE)
SPEED, BODY = 4 * TILE, 18
MENU = {pygame.K_1: "easy", pygame.K_2: "medium", pygame.K_3: "hard"}


def load_walls() -> list[pygame.Rect]:
    cells = ElementTree.parse(Path(__file__).with_name("crypt.tmx")).findtext("layer/data", "").split(",")
    return [pygame.Rect(i % 30 * TILE, i // 30 * TILE, TILE, TILE) for i, cell in enumerate(cells) if int(cell)]


def slide(entity: bt.Entity, move: pygame.Vector2, walls: list[pygame.Rect]) -> None:
    """The game's own physics: one axis at a time, and not into a wall."""
    for step in ((move.x, 0), (0, move.y)):
        box = pygame.FRect(0, 0, BODY, BODY).move_to(center=pygame.Vector2(entity.position) + step)
        if box.collidelist(walls) < 0:
            entity.position = box.center


def update(world: bt.World, walls: list[pygame.Rect], wish: pygame.Vector2, dt: float) -> str:
    """Returns how the game ended, if it has."""
    player = world.board["player"]
    if wish:
        player.heading = math.atan2(wish.y, wish.x)
        slide(player, wish.normalize() * SPEED * dt, walls)
    world.step(dt)
    for guard in world.agents:
        slide(guard, pygame.Vector2(guard.desired_velocity) * dt, walls)
    for gem in world.tagged("item"):
        if gem.distance_to(player) < BODY:
            world.despawn(gem)
    if any(guard.distance_to(player) < BODY for guard in world.agents):
        return "Caught!"
    return "" if world.tagged("item") else "You have them all!"


def draw(screen: pygame.Surface, world: bt.World, walls: list[pygame.Rect], ending: str, debug: bool) -> None:
    screen.fill("#e6e0d4")
    for wall in walls:
        screen.fill("#4a4f5a", wall)
    if debug:
        tools.draw_debug(screen, world)
    for entity in world.entities.values():
        colour = {"thieves": "#0072b2", "guards": "#d55e00", None: "#009e73"}[entity.team]
        pygame.draw.circle(screen, colour, entity.position, BODY / 2 if entity.team else 5)
    font = pygame.font.Font(None, 26)
    for place, name in enumerate(MENU.values()):
        plate = "#0072b2" if name == world.board["difficulty"] else "#4a4f5a"
        screen.blit(font.render(f" {place + 1} {name} ", True, "white", plate), (TILE + 110 * place, 7))
    screen.blit(font.render(f"{ending} R to restart" if ending else "Tab: their thinking", True, "white"), (600, 7))


def main() -> None:
    pygame.display.init()
    pygame.font.init()
    screen, clock, walls = pygame.display.set_mode(SIZE), pygame.time.Clock(), load_walls()
    world, ending, debug = guarded_crypt(), "", False
    while not pygame.event.get(pygame.QUIT):
        for key in (event.key for event in pygame.event.get(exclude=pygame.QUIT) if event.type == pygame.KEYDOWN):
            debug ^= key == pygame.K_TAB
            difficulty = MENU.get(key, world.board["difficulty"])
            if key == pygame.K_r:
                world, ending = guarded_crypt(seed=world.steps), ""
            world.board["difficulty"] = difficulty  # the next query uses it
        held = pygame.key.get_pressed()
        wish = pygame.Vector2(held[pygame.K_RIGHT] - held[pygame.K_LEFT], held[pygame.K_DOWN] - held[pygame.K_UP])
        dt = min(clock.tick(60) / 1000, 0.05)
        ending = ending or update(world, walls, wish, dt)
        draw(screen, world, walls, ending, debug)
        pygame.display.flip()
    pygame.quit()


if __name__ == "__main__":
    main()
