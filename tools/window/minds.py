"""What each agent is doing, its squad, and what it is aware of."""

import math
from collections.abc import Callable, Iterator, Mapping

import pygame

from ... import bt
from ...bt.recording.awareness import readings_of
from ...common.checks import Point
from .camera import Camera
from .cones import CROWD
from .ink import PALETTE, WHITE, caption

# For the lowest stage, those between, and the highest. The same as in the inspector.
_CALM, _WARY, _SURE = "#7d838d", "#e69f00", "#d7301f"
_MOST_TARGETS = 3


def draw_minds(
    surface: pygame.Surface, camera: Camera, agents: Mapping[bt.Agent, Point], is_here: Callable[[Point], bool]
) -> None:
    """In a crowd, only the meters and the squads' badges."""
    is_crowd = len(agents) > CROWD
    for agent, place in agents.items():
        centre, size = camera.pixel(place), _size(agent, camera)
        readings = readings_of(agent)
        for reading in () if is_crowd else readings[:_MOST_TARGETS]:
            if reading.rank and is_here(reading.place):
                _draw_interest(surface, centre, camera.pixel(reading.place), _colour(agent, reading.rank))
        if readings:
            _draw_meter(surface, centre, size + 4, readings[0].value, _colour(agent, readings[0].rank))
        if squad := bt.Squad.of(agent):
            _draw_badge(surface, (centre[0] + size + 6, centre[1] - size - 6), agent.world, squad)
    captions: list[pygame.Rect] = []
    for agent, place in () if is_crowd else agents.items():
        x, y = camera.pixel(place)
        below = y + _size(agent, camera) + 11
        for line in captions_of(agent):
            captions.append(caption(surface, line, clear_of=captions, midtop=(x, below)))
            below = captions[-1].bottom + 2


def captions_of(agent: bt.Agent) -> Iterator[str]:
    if tip := agent.root.tip():
        machines = [node for node in agent.root.iterate() if isinstance(node, bt.StateMachine)]
        states = [each.state[:20] for each in reversed(machines) if each.state and each.current_child is not tip]
        stance = agent.world.stance_of(agent)
        yield " > ".join([*states, tip.name[:40]]) + (f" (stance {stance:g})" if stance else "")
    if squad := bt.Squad.of(agent):
        role = squad.role_of(agent)
        yield f"{role[:20]} in {squad.name[:20]}" if role else f"in {squad.name[:20]}"
    for reading in readings_of(agent)[:_MOST_TARGETS]:
        target = "no source" if reading.target is None else str(reading.target.name)[:20]
        yield f"{target}: {reading.stage[:20]} {reading.value:.2f}"


def _size(agent: bt.Agent, camera: Camera) -> float:
    return max(agent.radius * camera.scale, 7)


def _colour(agent: bt.Agent, rank: int) -> str:
    return _CALM if rank == 0 else _SURE if rank == len(agent.senses.stages) - 1 else _WARY


def _draw_meter(surface: pygame.Surface, centre: Point, radius: float, value: float, colour: str) -> None:
    """A ring that fills clockwise from the top."""
    turns = [value * math.tau * step / 24 for step in range(25)]
    arc = [(centre[0] + radius * math.sin(turn), centre[1] - radius * math.cos(turn)) for turn in turns]
    pygame.draw.lines(surface, WHITE, False, arc, 5)
    pygame.draw.lines(surface, colour, False, arc, 3)


def _draw_interest(surface: pygame.Surface, eye: Point, place: Point, colour: str) -> None:
    pygame.draw.line(surface, colour, eye, place)
    pygame.draw.circle(surface, WHITE, place, 8, 4)
    pygame.draw.circle(surface, colour, place, 7, 2)


def _draw_badge(surface: pygame.Surface, centre: Point, world: bt.World, squad: bt.Squad) -> None:
    squads = [each for each in world.systems.values() if isinstance(each, bt.Squad)]
    box = pygame.FRect(centre[0] - 4, centre[1] - 4, 8, 8)
    pygame.draw.rect(surface, WHITE, box.inflate(2, 2))
    pygame.draw.rect(surface, PALETTE[squads.index(squad) % len(PALETTE) if squad in squads else -1], box)
