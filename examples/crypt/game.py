"""A pygame game with its own loop and physics, on a Tiled level. Run it with `python examples/crypt/game.py`.

Take the gems with the arrow keys. Space uses a door, the stairs or a hole, and Shift crouches behind tombs and pews.
1, 2 and 3 set the difficulty, and Tab shows what the guards are thinking.
"""

import math

import pygame
import shapely
from guards import TILE, guarded_crypt

from outwit import bt, eqs, tools

SIZE = (30 * TILE, 20 * TILE)
SPEED, BODY, CROUCHING = 4 * TILE, 18, 20
MENU = {pygame.K_1: "easy", pygame.K_2: "medium", pygame.K_3: "hard"}
GROUND = {"water": "#a9cfe8", "rubble": "#cdbf9f"}


def slide(entity: bt.Entity, move: pygame.Vector2) -> None:
    """The game's own physics: a disc that slides along walls."""
    if move:
        x, y, floor = entity.position
        entity.position = entity.world.level.nearest_open((x + move.x, y + move.y, floor), BODY / 2)


def use(world: bt.World) -> None:
    """The player opens the door, or takes the link, that is within reach. Guards do both by themselves."""
    player, level = world.board["player"], world.level
    x, y, floor = player.position
    for name, door in level.floors[floor].doors.items():
        if door.key is None and door.shape.distance(shapely.Point(x, y)) < TILE:
            world.level = level.with_door_open(name)
    for link in level.links.values():
        for near, far in [(link.start, link.end), (link.end, link.start)][: 1 + link.both_ways]:
            if math.dist((x, y, floor), near) < TILE:
                player.position = level.nearest_open(far, BODY)


def update(world: bt.World, wish: pygame.Vector2, dt: float, crouches: bool = False) -> str:
    """Returns how the game ended, if it has."""
    player = world.board["player"]
    world.set_stance(player, CROUCHING if crouches else None)
    if wish:
        player.heading = math.atan2(wish.y, wish.x)
        ground = world.navigator.speeds(world.positions_of([player]))[0]
        slide(player, wish.normalize() * SPEED * ground * (0.5 if crouches else 1) * dt)
    world.step(dt)
    for guard in world.agents:
        slide(guard, pygame.Vector2(guard.desired_velocity) * dt)
    for gem in world.tagged("item"):
        if gem.distance_to(player) < BODY:
            world.despawn(gem)
    if any(guard.distance_to(player) < BODY for guard in world.agents):
        return "Caught!"
    return "" if world.tagged("item") else "You have them all!"


def paint(floor: eqs.Level) -> pygame.Surface:
    layers = [(area.shape, GROUND[name]) for name, area in floor.areas.items()] + [(floor.obstacles, "#4a4f5a")]
    picture = pygame.Surface(SIZE)
    picture.fill("#e6e0d4")
    for x in range(0, SIZE[0], TILE):
        for y in range(0, SIZE[1], TILE):
            for shape, colour in layers:
                if shapely.contains_xy(shape, x + TILE / 2, y + TILE / 2):
                    picture.fill(colour, (x, y, TILE, TILE))
    for cover in shapely.get_parts([each.shape for each in floor.overlays.values()]):
        pygame.draw.polygon(picture, "#9a9488", cover.exterior.coords)
    return picture


def draw(
    screen: pygame.Surface, world: bt.World, floors: dict[float, pygame.Surface], ending: str, debug: bool
) -> None:
    floor, font = world.board["player"].position[2], pygame.font.Font(None, 26)
    screen.blit(floors[floor])
    for door in world.level.floors[floor].doors.values():
        colour = "#cc79a7" if door.key else "#8a5a2b"
        pygame.draw.polygon(screen, colour, door.shape.envelope.exterior.coords, width=1 if door.is_open else 0)
    for name, link in world.level.links.items():
        for x, y, height in [link.start, link.end][: 1 + link.both_ways]:
            if height == floor and not debug:
                pygame.draw.circle(screen, "black", (x, y), 12, width=2)
                screen.blit(font.render(name, True, "black"), (x - 24, y + 14))
    if debug:
        tools.draw_debug(screen, world, floor=floor)
    for entity in world.entities.values():
        if abs(entity.position[2] - floor) < 2 * TILE:
            colour = {"thieves": "#0072b2", "guards": "#d55e00", None: "#009e73"}[entity.team]
            radius = 5 if entity.team is None else BODY / (3 if world.stance_of(entity) else 2)
            pygame.draw.circle(screen, colour, entity.position[:2], radius)
    for place, name in enumerate(MENU.values()):
        plate = "#0072b2" if name == world.board["difficulty"] else "#4a4f5a"
        screen.blit(font.render(f" {place + 1} {name} ", True, "white", plate), (TILE + 110 * place, 7))
    hint = f"{ending} R to restart" if ending else "Space: use   Shift: crouch   Tab: their thinking"
    screen.blit(font.render(hint, True, "white"), (500, 7))


def main() -> None:
    pygame.display.init()
    pygame.font.init()
    screen, clock = pygame.display.set_mode(SIZE), pygame.time.Clock()
    world, ending, debug = guarded_crypt(), "", False
    floors = {height: paint(floor) for height, floor in world.level.floors.items()}
    while not pygame.event.get(pygame.QUIT):
        for key in (event.key for event in pygame.event.get(exclude=pygame.QUIT) if event.type == pygame.KEYDOWN):
            debug ^= key == pygame.K_TAB
            difficulty = MENU.get(key, world.board["difficulty"])
            if key == pygame.K_r:
                world, ending = guarded_crypt(seed=world.steps), ""
            if key == pygame.K_SPACE and not ending:
                use(world)
            world.board["difficulty"] = difficulty  # the next query uses it
        held = pygame.key.get_pressed()
        wish = pygame.Vector2(held[pygame.K_RIGHT] - held[pygame.K_LEFT], held[pygame.K_DOWN] - held[pygame.K_UP])
        dt = min(clock.tick(60) / 1000, 0.05)
        ending = ending or update(world, wish, dt, crouches=held[pygame.K_LSHIFT] or held[pygame.K_RSHIFT])
        draw(screen, world, floors, ending, debug)
        pygame.display.flip()
    pygame.quit()


if __name__ == "__main__":
    main()
