"""The window: input, the pace of the game, and what is on the screen."""

import math
import os
from typing import Any

import numpy as np
import pygame

from ... import bt
from ...common.checks import Point
from ...common.errors import OutwitError
from ...scenes import Action
from ..floors import Floor, check_floor, floor_at, heights_of, lifted
from ..playtests import FEELINGS
from . import sidebar
from .camera import Camera
from .cones import draw_cones
from .ink import INK, ORANGE, WHITE, lettering
from .overlay import draw_overlay, refuse_surface
from .scenery import Scenery
from .table import Table

SIZE = (1180, 760)
_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_DIRECTIONS |= dict(zip("adws", _DIRECTIONS.values(), strict=True))
_SPEEDS = (1.0, 4.0, 0.5)
_LONGEST_FRAME = 0.1
_MESSAGE_SECONDS = 2.5


def run(table: Table, floor: Floor = None) -> None:
    session = Session(table, floor)
    pygame.display.init()
    try:
        if pygame.display.get_driver() in ("offscreen", "dummy") and "SDL_VIDEODRIVER" not in os.environ:
            raise OutwitError("There is no screen to open a window on. Try `outwit simulate --recording FILE`.")
        pygame.display.set_caption(table.name)
        pygame.display.set_mode(SIZE, pygame.RESIZABLE)
        clock = pygame.time.Clock()
        while session.is_open:
            session.draw(pygame.display.get_surface())  # pyright: ignore[reportArgumentType]
            pygame.display.flip()
            for event in pygame.event.get():
                session.handle(event)
            session.advance(min(clock.tick(60) / 1000, _LONGEST_FRAME))
    finally:
        pygame.display.quit()


class Session:
    def __init__(self, table: Table, floor: Floor = None) -> None:
        refuse_surface(table.world)
        check_floor(table.world.level, floor)
        self.table, self.is_open = table, True
        self._asked_floor = floor
        """Without one, the view follows the avatar or the watched agent."""
        self.shows_thoughts = table.controls.avatar is None
        self.camera = Camera(1, (0, 0))
        self._speed, self._scenery = _SPEEDS[0], Scenery(table.controls.looks)
        self._lines: list[tuple[pygame.Rect, Action]] = []
        self._pointer: Point = (0, 0)
        self._view_width = 0
        self._held: set[str] = set()
        self._is_stopped = False
        """Whether the workbench has paused the game."""
        self._begin()

    def _begin(self) -> None:
        world = self.table.world
        self.is_paused = self.table.controls.avatar is not None
        self._clock = self._stepped_at = world.time
        self._before: dict[bt.Entity, Point] = {}
        self._armed: Action | None = None
        self._message, self._message_left = "", 0.0
        self._watched: bt.Agent | None = None
        self._bounds = world.level.bounds if world.level else _around(world)

    @property
    def floor(self) -> Floor:
        """The one that is shown."""
        world = self.table.world
        if self._asked_floor in (heights := heights_of(world.level)):
            return self._asked_floor
        followed = self.table.controls.avatar or self._watched or next(iter(world.agents), None)
        return floor_at(heights, followed.position if followed else ())

    def handle(self, event: pygame.event.Event) -> None:
        if hasattr(event, "pos"):
            self._pointer = event.pos
        if event.type == pygame.QUIT:
            self.is_open = False
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._held.clear()
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
            self._click()
        elif event.type == pygame.KEYDOWN:
            self._press(pygame.key.name(event.key))
        elif event.type == pygame.KEYUP and (name := pygame.key.name(event.key)) in self._held:
            self._held.remove(name)
            if not self._held and (avatar := self.table.controls.avatar):
                self._walk(avatar.position)

    def advance(self, seconds: float) -> None:
        """The game keeps its own step, and is drawn between its last two."""
        self._message_left -= seconds
        table, world = self.table, self.table.world
        may_step = table.may_step()
        if may_step and self._is_stopped and table.workbench:
            # The page has asked for a step or has resumed, which also ends the window's own pause.
            self.is_paused, self._clock = False, math.nextafter(world.time, math.inf)
        self._is_stopped = bool(table.workbench and table.workbench.is_paused)
        if self.is_paused or not may_step:
            return
        self._clock += seconds * self._speed
        while world.time < self._clock and not table.game.done:
            if not table.may_step():
                self._clock = world.time
                break
            self._before = {each: each.position for each in world.entities.values()}
            self._stepped_at = world.time
            self._steer()
            table.step()
            self._clock = min(self._clock, world.time) if world.time == self._stepped_at else self._clock
        if table.game.done and not table.controls.avatar and self._clock > world.time + 3 * self._speed:
            self._next_game()

    def draw(self, surface: pygame.Surface) -> None:
        width, height = surface.get_size()
        if width <= sidebar.WIDTH + 10 or height <= 10:
            return
        view, world = surface.subsurface(0, 0, width - sidebar.WIDTH, height), self.table.world
        self.camera = Camera.showing(self._bounds, view.get_size(), bool(world.level and world.level.y_is_down))
        everywhere, avatar, floor = self._places(), self.table.controls.avatar, self.floor
        heights = heights_of(world.level)
        places = {each: place for each, place in everywhere.items() if floor_at(heights, place) == floor}
        self._scenery.draw_level(view, world.level, self.camera, floor)
        agents: dict[bt.Entity, Point] = {each: places[each] for each in world.agents if each in places}
        self._scenery.draw_bodies(view, self.camera, {k: v for k, v in places.items() if k not in agents}, avatar)
        others = {each: places[each] for each in world.agents if each in places and each is not avatar}
        if self.shows_thoughts:
            chosen = {each: everywhere[each] for each in world.agents if each is self._watched}
            draw_overlay(view, world, self.camera, chosen or others, floor)
        else:
            draw_cones(view, self.camera, others)
        self._scenery.draw_bodies(view, self.camera, agents, avatar)
        self._scenery.draw_names(view, self.camera, places, avatar)
        self._draw_banner(view)
        self._draw_sidebar(surface.subsurface(view.get_width(), 0, sidebar.WIDTH, height))

    def _places(self) -> dict[bt.Entity, Point]:
        world = self.table.world
        share = (
            1 if self._is_stopped else min((self._clock - self._stepped_at) / (world.time - self._stepped_at or 1), 1)
        )
        places = {}
        for entity in world.entities.values():
            now = entity.position
            before = self._before.get(entity, now)
            places[entity] = tuple(a + share * (b - a) for a, b in zip(before, now, strict=True))
        return places

    def _menus(self) -> list[list[Action]]:
        table = self.table

        def button(key: str, label: str, act: Any, is_on: bool = False) -> Action:
            return Action(key, label, lambda _: act(), aims=False, is_on=lambda: is_on)

        leave = button("escape", "Quit", lambda: setattr(self, "is_open", False))
        if table.game.done and table.needs_rating:
            rate = [(str(key), felt) for key, felt in enumerate(FEELINGS, start=1)]
            return [[button(key, f"It felt {felt}", lambda felt=felt: self._rate(felt)) for key, felt in rate], [leave]]
        own = [button("space", "Pause", self._toggle_pause, self.is_paused), button("n", "New game", self._next_game)]
        if (floor := self.floor) is not None:
            following = ", following" if self._asked_floor is None else ""
            own.append(button("tab", f"Floor {floor:g}{following}", self._change_floor))
        if not table.is_blind:
            own.append(button("o", "Show their thinking", self._toggle_thoughts, self.shows_thoughts))
            own.append(button("p", f"Pace: {self._speed:g}x", self._change_pace))
        return [list(table.controls.actions), list(table.dials), [*own, leave]]

    def _press(self, key: str) -> None:
        for action in (action for menu in self._menus() for action in menu if action.key == key):
            self._do(action)
            return
        if key in _DIRECTIONS and self.table.controls.avatar:
            self._held.add(key)
            self.is_paused = False

    def _click(self) -> None:
        for line, action in self._lines:
            if line.collidepoint(self._pointer):
                self._armed = action if action.aims else None
                if not action.aims:
                    self._do(action)
                return
        if self._pointer[0] >= self._view_width:
            return
        at, world = self._pointed_at(), self.table.world
        if self._armed:
            self._do(self._armed)
        elif self.table.controls.avatar:
            self.is_paused = False
            self._walk(at)
        else:
            agents = [each for each in world.agents if floor_at(heights_of(world.level), each.position) == self.floor]
            near = [each for each in agents if each.distance_to(at) * self.camera.scale < 25]
            self._watched = min(near, key=lambda each: each.distance_to(at), default=None)

    def _pointed_at(self) -> Point:
        return lifted(self.camera.point(self._pointer), self.floor)

    def _do(self, action: Action) -> None:
        self._armed, is_a_move = None, action in self.table.controls.actions
        if is_a_move and (self.table.game.done or not self._avatar_is_there()):
            return
        if refusal := action.act(self._pointed_at()):
            self._message, self._message_left = f"{action.label.capitalize()}: {refusal}", _MESSAGE_SECONDS
        elif is_a_move:
            self.is_paused = False

    def _steer(self) -> None:
        controls = self.table.controls
        dx, dy = np.sum([(0, 0), *(_DIRECTIONS[key] for key in self._held)], axis=0).tolist()
        if controls.avatar and (dx or dy):
            (x, y, *height), reach = controls.avatar.position, controls.stride / math.hypot(dx, dy)
            self._walk((x + reach * dx, y + reach * dy * self.camera.down, *height))

    def _walk(self, goal: Point) -> None:
        """A goal inside a wall means the nearest place beside it, so that a held key slides along walls."""
        controls, level = self.table.controls, self.table.world.level
        if controls.avatar and self._avatar_is_there() and not self.table.game.done:
            controls.walk((level and level.nearest_open(goal, controls.avatar.radius)) or goal)

    def _avatar_is_there(self) -> bool:
        return getattr(self.table.controls.avatar, "alive", True)

    def _toggle_pause(self) -> None:
        self.is_paused = not self.is_paused

    def _toggle_thoughts(self) -> None:
        self.shows_thoughts = not self.shows_thoughts

    def _change_floor(self) -> None:
        choices = [None, *heights_of(self.table.world.level)]
        place = choices.index(self._asked_floor) if self._asked_floor in choices else 0
        self._asked_floor = choices[(place + 1) % len(choices)]

    def _change_pace(self) -> None:
        self._speed = _SPEEDS[(_SPEEDS.index(self._speed) + 1) % len(_SPEEDS)]

    def _rate(self, felt: str) -> None:
        self.table.rate(felt)
        self._next_game()

    def _next_game(self) -> None:
        chosen = [dial.key for dial in self.table.dials if dial.is_on()]
        self.table.next_game()
        for dial in (dial for dial in self.table.dials if dial.key in chosen):
            dial.act((0, 0))
        self._begin()

    def _draw_banner(self, view: pygame.Surface) -> None:
        table, text = self.table, self._message if self._message_left > 0 else ""
        if table.game.done:
            result = table.game.result()
            ask = "How hard did that feel? Press 1, 2 or 3." if table.needs_rating else "Press N for another game."
            text = f"{str(result['outcome']).capitalize()}, with a score of {result['score']:g}. {ask}"
        elif self._armed:
            text = f"{self._armed.label.capitalize()}: click where."
        elif self._is_stopped and not text:
            text = "Paused in the workbench"
        elif self.is_paused and not text:
            text = "Paused" if table.world.steps else "Click, or press an arrow key, to start."
        if text:
            words = lettering(text, 26, WHITE)
            box = words.get_rect(midtop=(view.get_width() / 2, 26))
            pygame.draw.rect(view, ORANGE if text == self._message else INK, box.inflate(28, 16), border_radius=6)
            view.blit(words, box)

    def _draw_sidebar(self, surface: pygame.Surface) -> None:
        table, column = self.table, sidebar.Sidebar(surface)
        column.title(table.name + (": blind test" if table.is_blind else ""))
        column.facts({"Time": f"{table.world.time:.0f} s", **table.controls.status()})
        aims = " Point, and press a key to act." * any(each.aims for each in table.controls.actions)
        person = f"Walk by click, arrow keys or WASD.{aims}"
        column.note(person if table.controls.avatar else "Watching. Click an agent to see its thinking alone.")
        for menu in self._menus():
            column.actions(menu, self._armed)
        column.legend(self._scenery.looks)
        self._lines, self._view_width = column.lines, surface.get_abs_offset()[0]


def _around(world: bt.World) -> tuple[float, ...]:
    """Room for a world that has no level."""
    points = np.reshape([each.position[:2] for each in world.entities.values()] or [(0, 0)], (-1, 2))
    margin = 0.15 * np.ptp(points, axis=0).max() or 10
    return (*(points.min(axis=0) - margin).tolist(), *(points.max(axis=0) + margin).tolist())
