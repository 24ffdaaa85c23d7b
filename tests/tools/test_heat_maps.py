"""Beliefs and influence maps in the overlay and in recordings."""

import base64
import zlib

import numpy as np
import pygame
import pytest

from outwit import bt, eqs, tools
from outwit.bt.recording.file import Reader
from outwit.common import OutwitError


def test_the_overlay_tints_the_cells_of_the_floor_that_it_shows():
    flat = eqs.Level((0, 0, 10, 10))
    world = bt.World(eqs.Level.stack({0: flat, 4: flat}))
    bt.Belief(world, None, speed=1, cell=1).saw((2.5, 7.5, 4))
    bt.Influence(world, "danger", cell=1).stamp((6.5, 1.5, 0), -1)

    def tinted(**options):
        surface = pygame.Surface((100, 100))
        tools.draw_debug(surface, world, scale=10, offset=(-10, 0), **options)
        pixels = pygame.surfarray.array3d(surface)[5::10, 5::10]
        return {tuple(cell): pixels[tuple(cell)].argmax() for cell in np.argwhere(pixels.any(axis=2)).tolist()}

    red, green = 0, 1
    assert (tinted(floor=4), tinted(floor=0), tinted(maps=["belief"])) == ({(1, 7): red}, {(5, 1): green}, {})
    with pytest.raises(OutwitError, match='Did you mean "danger"'):
        tinted(maps="dangr")


def test_a_recording_has_a_small_picture_of_each_map_when_it_changes(tmp_path):
    world = bt.World(eqs.Level((0, 0, 200, 200)))
    danger = bt.Influence(world, cell=1, half_life=np.inf)
    danger.stamp((151, 20))
    with bt.Recorder(world, tmp_path / "map.outwit") as recorder:
        for _ in range(20):
            world.step(0.1)
        world.remove_system("influence")
        world.step(1)
    frames = [frame.facts for segment in Reader(recorder.path).segments() for frame in segment]
    first, last = [each["maps"]["influence"] for each in frames if "maps" in each]
    shades = np.frombuffer(zlib.decompress(base64.b64decode(first["shades"])), np.int8).reshape(first["shape"])
    assert (first["cell"], np.argwhere(shades).tolist(), shades.max(), last) == (2, [[0, 10, 75]], 15, None)
    assert recorder.path.stat().st_size < 2000
