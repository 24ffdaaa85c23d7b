"""Low cover hides those who are lower than it."""

import itertools
import math

import numpy as np
import pytest
from playing import SUCCESS, idle
from shapely import box
from slow_geometry import SlowLevel

from outwit import bt, eqs
from outwit.common import OutwitError

FIELD = eqs.Level((0, 0, 20, 10))
YARD = FIELD.with_obstacle("crate", box(9, 4, 11, 6), height=1)


def test_sight_at_a_height_is_that_among_the_obstacles_above_it():
    rng, level = np.random.default_rng(0), eqs.Level((0, 0, 20, 10), [wall := box(5, 0, 6, 4)])
    crates = [(box(x, y, x + 2, y + 1), rng.choice([0.5, 1, 2, math.inf])) for x, y in rng.uniform(0, (18, 9), (9, 2))]
    for number, (shape, height) in enumerate(crates):
        level = level.with_obstacle(str(number), shape, height=height)
    a, b = rng.uniform(0, (20, 10), (2, 100, 2))
    for height in (0, 0.5, 0.7, 1.5, 2, None):
        above = [shape for shape, top in crates if top > (1e9 if height is None else height)]
        expected = list(map(SlowLevel(level.bounds, [wall, *above]).sees, a, b))
        assert level.sees(a, b, height).tolist() == level.sees(b, a, height).tolist() == expected


@pytest.mark.parametrize("has_floors", [False, True])
@pytest.mark.parametrize(("own", "other"), list(itertools.product([None, 0.8, 1.2], repeat=2)))
def test_every_way_of_looking_agrees_on_who_is_hidden(own, other, has_floors):
    level, height = (eqs.Level.stack({0: FIELD, 4: YARD}), (4,)) if has_floors else (YARD, ())
    world, is_seen = bt.World(level), 0.8 not in (own, other)
    thief, bystander = world.add("thief", (12, 5, *height)), world.add(at=(2, 9, *height))
    guard = world.spawn(lambda: bt.Sees("thief"), (2, 5, *height), senses=bt.Senses(sight=30))
    world.set_stance(guard, own)
    world.set_stance(thief, other)
    for each in (world, world.fork()):
        each.step(0.1)
        looker, ids = each.agents[0], [bystander.id, *[thief.id] * is_seen]
        assert looker.can_see(each.board["thief"]) == (looker.root.status is SUCCESS) == is_seen
        assert [seen.id for seen in looker.visible] == ids
        assert each.stance_of(each.board["thief"]) == other


def test_low_cover_blocks_the_way_and_gives_places_to_crouch():
    assert YARD.path((2, 5), (18, 5)).length > 16
    hidden, standing = eqs.LineOfSight("guard", height=0.8).require(False), eqs.LineOfSight("guard").require(True)
    query = eqs.Query(eqs.CoverPoints(radius=3, spacing=0.5), hidden, standing, pick=eqs.All())
    for level, height in [(YARD, ()), (eqs.Level.stack({0: FIELD, 4: YARD}), (4,))]:
        picks = query.run(level, {"self": (10, 5, *height), "guard": (2, 5, *height)}).picks
        assert len(picks) >= 4
        assert all(9 < x < 11.2 and 3.7 < y < 6.3 for x, y, *_ in picks)


def test_a_save_keeps_low_cover_and_stances(tmp_path):
    world = bt.World(FIELD)
    world.level = YARD
    world.set_stance(world.spawn(idle, (2, 5)), 0.5)
    loaded = bt.World.load(world.save(tmp_path / "game"), FIELD, [idle])
    assert not loaded.agents[0].can_see((12, 5))
    assert loaded.level.sees((2, 5), (12, 5))


@pytest.mark.parametrize("height", [-1, math.nan, "low"])
def test_a_bad_height_is_refused(height):
    world = bt.World(YARD)
    for call in (
        lambda: FIELD.with_obstacle("crate", box(1, 1, 2, 2), height=height),
        lambda: YARD.sees((1, 1), (2, 2), height),
        lambda: eqs.LineOfSight("guard", height=height),
        lambda: world.set_stance(world.add(), height),
    ):
        with pytest.raises(OutwitError, match="height"):
            call()
