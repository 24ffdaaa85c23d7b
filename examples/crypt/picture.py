"""What the player sees: one floor, and all that is needed to read the guards."""

import functools
import math

import numpy as np
import pygame
import shapely
from guards import CROUCHING, TILE
from rules import LEVEL, RING_SECONDS, STONE_NOISE, TORCHES, TORCHLIGHT, Heist, Point, state_of

from outwit import bt, eqs

SIZE = (30 * TILE, 20 * TILE)
DIFFICULTIES = ("easy", "normal", "hard")

_DARK, _LIT, _WALL, _COVER = "#353a4a", (255, 205, 130, 52), "#14161d", "#7b7f8e"
_GROUND = {"water": "#27496b", "rubble": "#4a4438"}
_THIEF, _GEM, _CHALK, _BELIEF = "#56b4e9", "#2fe0a4", "#e8e6df", (235, 70, 215)
_MOODS = {
    "patrol": ("", "#c9d4e6"),
    "suspicious": ("?", "#f0e442"),
    "call": ("!", "#ff5a3c"),
    "hunt": ("!", "#ff5a3c"),
    "search": ("?", "#ffa030"),
}


def draw(screen: pygame.Surface, heist: Heist, shows_belief: bool = False) -> None:
    world, floor = heist.world, heist.thief.position[2]
    here = [guard for guard in heist.guards if abs(guard.position[2] - floor) < 2 * TILE]
    screen.blit(_ground(floor))
    if shows_belief:
        _draw_belief(screen, world.board["belief"].snapshot(), floor)
    for guard in here:
        _draw_cone(screen, guard)
    _draw_fittings(screen, world.level, floor)
    for x, y, height in heist.gems:
        if height == floor:
            pygame.draw.polygon(screen, _GEM, [(x, y - 10), (x + 8, y), (x, y + 10), (x - 8, y)])
    _draw_noises(screen, heist, floor)
    _draw_body(screen, heist.thief, _THIEF if heist.thief.board["in_light"] else "#3b86b3")
    for friend in world.agents:
        if friend not in heist.guards and friend.position[2] == floor:
            _draw_body(screen, friend, _GEM)
    for guard in heist.guards:
        if guard in here:
            _draw_guard(screen, guard, heist.thief)
        else:  # one on the other floor is only an outline
            pygame.draw.circle(screen, pygame.Color(_mood(guard)[1]).lerp(_DARK, 0.6), guard.position[:2], 9, width=1)
    _draw_status(screen, heist, floor)


def write(screen: pygame.Surface, text: str, size: int = 22, colour: str = _CHALK, **place: Point) -> None:
    words = _lettering(text, size, colour)
    screen.blit(words, words.get_rect(**place))


@functools.cache
def _lettering(text: str, size: int, colour: str) -> pygame.Surface:
    return pygame.font.Font(None, size).render(text, True, colour)


def _mood(guard: bt.Agent) -> tuple[str, str]:
    return _MOODS[state_of(guard)]


def _fan(sight: eqs.Sight, eye: Point, heading: float, width: float, reach: float) -> list[Point]:
    """The outline of what can be seen. Each ray grows by halves until it ends at a wall."""
    angles = heading + np.linspace(-width / 2, width / 2, int(40 * width))
    rays, shares = reach * np.c_[np.cos(angles), np.sin(angles), 0 * angles], np.zeros((len(angles), 1))
    for halving in range(1, 9):
        shares[sight.clear_from(eye, eye + rays * (shares + 0.5**halving))] += 0.5**halving
    return [eye[:2], *(eye + rays * shares)[:, :2].tolist()]


@functools.cache
def _ground(floor: float) -> pygame.Surface:
    flat, picture, light = LEVEL.floors[floor], pygame.Surface(SIZE), pygame.Surface(SIZE, pygame.SRCALPHA)
    picture.fill(_DARK)
    for name, area in flat.areas.items():
        for tile in _tiles_in(area.shape):
            picture.fill(_GROUND[name], tile)
    for torch in (each for each in TORCHES if each[2] == floor):
        pygame.draw.polygon(light, _LIT, _fan(LEVEL.sight, torch, 0, math.tau, TORCHLIGHT)[1:])
        pygame.draw.circle(light, "#ffc45c", torch[:2], 4)
    picture.blit(light)
    return picture


@functools.cache
def _tiles_in(shape: shapely.Geometry) -> list[pygame.Rect]:
    tiles = [pygame.Rect(x, y, TILE, TILE) for x in range(0, SIZE[0], TILE) for y in range(0, SIZE[1], TILE)]
    return [tile for tile in tiles if shapely.contains_xy(shape, *tile.center)]


def _draw_belief(screen: pygame.Surface, heat: eqs.HeatMap, floor: float) -> None:
    chances = heat.values[heat.heights.index(floor)].T
    tint = pygame.Surface(chances.shape, pygame.SRCALPHA)
    tint.fill(_BELIEF)
    pygame.surfarray.pixels_alpha(tint)[:] = 30 * np.round(7 * (chances / heat.peak) ** 0.7)
    screen.blit(pygame.transform.scale_by(tint, heat.cell), heat.corner)


def _draw_cone(screen: pygame.Surface, guard: bt.Agent) -> None:
    """It is faint where the guard is slow to notice, and where a crouching thief is behind cover."""
    senses, sight, eye = guard.senses, guard.world.level.sight, guard.position
    glass, tint = pygame.Surface([2 * senses.sight] * 2, pygame.SRCALPHA), pygame.Color(_mood(guard)[1])
    corner, low = np.subtract(eye[:2], senses.sight).round(), sight.at_height(CROUCHING)
    for tint.a, sees, width, reach in [
        (14, sight, senses.peripheral, senses.sight),
        (42, sight, senses.fov, senses.sight),
        (42, sight, math.tau, senses.near + TILE / 4),
        (90, low, senses.fov, senses.sight),
    ]:
        pygame.draw.polygon(glass, tint, (_fan(sees, eye, guard.heading, width, reach) - corner).tolist())
    screen.blit(glass, corner.tolist())


def _draw_fittings(screen: pygame.Surface, level: eqs.Level, floor: float) -> None:
    flat = level.floors[floor]
    for tile in _tiles_in(LEVEL.floors[floor].obstacles):
        screen.fill(_WALL, tile)
    for cover in shapely.get_parts([each.shape for each in flat.overlays.values()]):
        pygame.draw.polygon(screen, _COVER, cover.exterior.coords)
    for door in flat.doors.values():
        colour = "#cc79a7" if door.key else "#b07a3c"
        pygame.draw.polygon(screen, colour, door.shape.envelope.exterior.coords, width=1 if door.is_open else 0)
    for name, link in level.links.items():
        for x, y, height in [link.start, link.end][: 1 + link.both_ways]:
            if height == floor:
                pygame.draw.circle(screen, _WALL, (x, y), 12)
                pygame.draw.circle(screen, _COVER, (x, y), 12, width=2)
                write(screen, name, 18, "#aab0bf", midtop=(x, y + 14))


def _draw_noises(screen: pygame.Surface, heist: Heist, floor: float) -> None:
    now = heist.world.time
    for place, radius, time in heist.rings:
        if place[2] == floor:
            age = min((now - time) / RING_SECONDS, 1)
            colour = pygame.Color(_CHALK).lerp(_DARK, 1 - (1 - age) * min(radius / STONE_NOISE, 1))
            pygame.draw.circle(screen, colour, place[:2], radius * math.sqrt(age), width=2)
    for start, end, thrown_at, lands_at in heist.stones:
        if start[2] == floor:
            share = min((now - thrown_at) / (lands_at - thrown_at or 1), 1)
            x, y = pygame.Vector2(start[:2]).lerp(end[:2], share)
            pygame.draw.circle(screen, _CHALK, (x, y - 80 * share * (1 - share)), 4)


def _draw_body(screen: pygame.Surface, body: bt.Entity, colour: str) -> None:
    centre, radius = pygame.Vector2(body.position[:2]), body.radius * (0.7 if body.world.stance_of(body) else 1)
    pygame.draw.circle(screen, _WALL, centre, radius + 2)
    pygame.draw.circle(screen, colour, centre, radius)
    pygame.draw.line(screen, _WALL, centre, centre + pygame.Vector2(radius, 0).rotate_rad(body.heading), 3)


def _draw_guard(screen: pygame.Surface, guard: bt.Agent, thief: bt.Entity) -> None:
    (sign, colour), (x, y, _) = _mood(guard), guard.position
    _draw_body(screen, guard, "#e07a2f")
    if awareness := guard.awareness(thief):
        screen.fill(_WALL, (x - 16, y - 23, 32, 8))
        screen.fill(colour, (x - 14, y - 21, 28 * awareness, 4))
    write(screen, "Thief!" if state_of(guard) == "call" else sign, 36, colour, midbottom=(x, y - 22))


def _draw_status(screen: pygame.Surface, heist: Heist, floor: float) -> None:
    here = sum(gem[2] == floor for gem in heist.gems)
    gems = f"Gems: {here} here, {len(heist.gems) - here} {'below' if floor else 'above'}"
    write(screen, f"{gems}      Stones: {heist.stones_left}", 24, midleft=(TILE, TILE / 2))
    for place, name in enumerate(DIFFICULTIES):
        colour = _THIEF if name == heist.world.board["difficulty"] else _COVER
        write(screen, f"{place + 1} {name}", 24, colour, center=(SIZE[0] - 250 + 90 * place, TILE / 2))
    if heist.ending:
        screen.fill(_WALL, (0, SIZE[1] / 2 - TILE, SIZE[0], 2 * TILE))
        write(screen, f"{heist.ending}   R to play again", 40, center=(SIZE[0] / 2, SIZE[1] / 2))
