"""The public calls, which import pygame only when they need it."""

import os
import secrets
from collections.abc import Iterable, Mapping
from typing import Any

from ... import bt
from ...common.checks import as_point, positive
from ...common.extras import require_extra
from ...common.files import FilePath
from ...scenes import Scene, find_scene
from ..floors import check_floor, floor_at, heights_of
from ..terminal import TextGame, play_in_terminal
from .camera import Camera
from .table import Table


def draw_debug(
    surface: Any,
    world: bt.World,
    agent: bt.Agent | None = None,
    scale: float = 1.0,
    offset: Any = (0, 0),
    floor: float | None = None,
    maps: Iterable[str] | None = None,
) -> None:
    """Draw the level, heat maps, sight cones, paths, and what each agent thinks over a pygame surface.

    A point of the world lands at the pixel `point * scale + offset`.

    Args:
        agent: The only one to show. By default all are, with score maps if they are few.
        floor: The height of the floor to show. By default that of `agent`, or else the lowest.
        maps: The names of the beliefs and influence maps to show. By default, all.
    """
    _require_pygame()
    from .overlay import draw_overlay, refuse_surface

    refuse_surface(world)
    check_floor(world.level, floor)
    if floor is None:
        floor = floor_at(heights_of(world.level), agent.position if agent else ())
    shown = {each: each.position for each in ([agent] if agent else world.agents) if each.alive}
    camera = Camera(positive(scale, "scale"), as_point(offset, "offset"))
    draw_overlay(surface, world, camera, shown, floor, walls=True, maps=maps)


def play(
    scene: str | Scene,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    watch: bool = False,
    playtest: FilePath | None = None,
    keep_play: FilePath | None = None,
    recording: FilePath | None = None,
    floor: float | None = None,
    live: bool = False,
) -> None:
    """Play in a window until it is closed, or in the terminal if the scene is a text game.

    Args:
        seed: By default, a new one each time.
        watch: Leave the playing to the scene's script.
        playtest: Draw each game's enemy in secret, ask how hard it felt, and add the answers to this file.
        keep_play: Add what the person does to this file, for `outwit train --data`.
        recording: Record the latest game in this file, for `outwit inspect`.
        floor: The height of the floor to show at first. By default the window follows you, or the watched agent.
        live: Print the address of a page that pauses and tunes each game, as `tools.live` does.
    """
    seed = secrets.randbits(31) if seed is None else seed
    given = {**({} if watch else getattr(find_scene(scene), "HUMAN", {})), **(settings or {})}
    table = Table(scene, seed, given, playtest, keep_play, recording)
    with table:
        if live:
            print(f"Workbench: {table.open_workbench().url}", flush=True)
        if isinstance(table.game, TextGame):
            play_in_terminal(table.game)
            return
        _require_pygame()
        from .session import run

        run(table, floor)


def _require_pygame() -> None:
    require_extra("play", "pygame")
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
