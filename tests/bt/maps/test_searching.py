"""Queries on a belief, a squad that searches by them, and forks and saves of it."""

import json
import math

import numpy as np
import pytest
import shapely

from outwit import bt, eqs
from outwit.common import OutwitError
from outwit.eqs.parts.measures import features

ROWS = ["....#....#....", "....#.........", ".........#....", "##.#####.###.#", "....#....#....", "....#....#...."]
LEVEL = eqs.Level.from_tiles([*ROWS, "#" * 14, "." * 14])
SEARCH = eqs.Query(
    eqs.LikelyPlaces(spacing=2),
    eqs.Reveals(range=4).prefer_high(),
    eqs.TimeToCutOff(speed=2, reach=2).prefer_low(),
    eqs.Heat("danger").prefer_low(0.1),
)


def guard():
    steps = [bt.RunQuery(SEARCH, into="place", claim=3), bt.TimeLimit(1, bt.MoveTo("place"))]
    return bt.Selector("guard", memory=True, children=[bt.Sequence("search", True, steps), bt.Face("belief")])


def hunt(query_budget=100_000):
    """The player is in a sealed corridor, and the guards have been told of it elsewhere."""
    world = bt.World(LEVEL, seed=2, query_budget=query_budget)
    player = world.add("player", (1, 7.5))
    for y in (0.5, 1.5):
        world.spawn(guard, (0.5, y), speed=2, radius=0.2, team="guards", senses=bt.Senses(sight=5, fov=2))
    belief = bt.Belief(world, player, "guards", speed=3, cell=1, guesses=300, stay=2)
    belief.set_goals([(12, 5), (1, 5)], wander=0.5, once=True)
    bt.Influence(world, "danger", cell=1, spread=1).stamp((6, 1), radius=3)
    world.notify(world.agents, "sighting", (7, 1), player)
    return world


def played(world, steps):
    story = []
    for _ in range(steps):
        world.step(0.05)
        story.append([(each.position, each.board.get("place")) for each in world.agents])
    return story, world.board["belief"].snapshot().values.tolist(), world.board["danger"].snapshot().values.tolist()


def test_moving_the_unseen_player_changes_no_guards_choice():
    still, restless, rng = hunt(), hunt(), np.random.default_rng(0)
    for _ in range(12):
        restless.board["player"].position = rng.uniform(0, 14), 7.5
        assert played(restless, 10) == played(still, 10)
    assert len({each.board["place"] for each in still.agents}) == 2


def test_forks_and_saves_go_on_exactly_even_with_queries_waiting(tmp_path):
    world, waited = hunt(query_budget=6000), 0
    for _ in range(3):
        played(world, 13)
        world.noise((7, world.time / 2), 99, world.board["player"])
        played(world, 4)
        world.level = world.level.with_obstacle("crate", shapely.box(6, 0, 7, 1 + world.time / 10))
        path = world.save(tmp_path / "hunt.json")
        waited += "outwit.HeatMap" in path.read_text()
        loaded = bt.World.load(path, LEVEL, [guard], strict=True)
        with world.fork() as future:
            assert future.board["belief"] is future.systems["belief"] is not world.board["belief"]
            assert played(future, 15) == played(loaded, 15) == played(world, 15)
    assert waited


def test_a_save_with_damaged_guesses_is_refused(tmp_path):
    path = hunt().save(tmp_path / "hunt.json")
    document = json.loads(path.read_text())
    (state,) = (each["state"] for each in document["systems"] if each["name"] == "belief")
    array = state["tracker"]["guesses"]["wholes"]["$array"]
    array[2] = "f39/" * (len(array[2]) // 4)
    path.write_text(json.dumps(document))
    with pytest.raises(OutwitError, match="damaged"):
        bt.World.load(path, LEVEL, [guard])


def test_recording_and_drawing_change_nothing(tmp_path):
    watched = hunt()
    with bt.Recorder(watched, tmp_path / "hunt.outwit", rate=math.inf):
        assert played(watched, 40) == played(hunt(), 40)


def test_updates_are_paid_for_and_wait_half_a_second_at_most():
    world = bt.World(LEVEL, query_budget=1)
    belief, pictures = bt.Belief(world, None, speed=1, cell=1), []
    for _ in range(20):
        world.step(0.1)
        pictures.append(belief.snapshot())
    assert len(set(map(id, pictures))) == 4


def spread_out():
    world = bt.World(LEVEL, seed=1)
    belief = bt.Belief(world, None, speed=3, cell=1)
    belief.saw((7, 1))
    world.step(2)
    return belief


def values_of(measure, belief, points, level=LEVEL, start=(0.5, 0.5)):
    query = eqs.Query(eqs.Points(points), measure.prefer_high())
    return query.run(level, {"belief": belief, "self": start}).values(0)


def test_chance_near_and_reveals_are_the_plain_sums():
    heat, points = spread_out().snapshot(), np.random.default_rng(1).uniform(-2, 15, (60, 2))
    middles = np.stack(np.meshgrid(np.arange(14), np.arange(8)), axis=-1) + 0.5
    gaps = np.linalg.norm(points[:, None, None] - middles, axis=-1)
    for radius in (0.4, 2.5, 40):
        wanted = (heat.values * (gaps <= radius)).sum(axis=(1, 2))
        assert values_of(eqs.ChanceNear(radius=radius), heat, points) == pytest.approx(wanted)
    wanted = (heat.values * (gaps <= 4) * LEVEL.sees(points[:, None, None], middles)).sum(axis=(1, 2))
    assert values_of(eqs.Reveals(range=4), heat, points) == pytest.approx(wanted)


def test_the_future_of_a_target_that_runs_down_a_corridor():
    level = eqs.Level((0, 0, 40, 1))
    belief = bt.Belief(bt.World(level), None, speed=2, cell=1)
    belief.saw((0.5, 0.5))
    belief.set_goals([(39.5, 0.5)], wander=0)
    points = [(2.5, 0.5), (12.5, 0.5), (17.5, 0.5)]
    assert values_of(eqs.ChanceNear(radius=2, after=6), belief, points, level) == pytest.approx([0, 1, 0], abs=0.05)
    seconds = values_of(eqs.TimeToCutOff(speed=4, reach=1), belief, points, level, start=(20.5, 0.5))
    # The target has passed the first before anyone can be there, and ends up 18 m beyond it.
    assert seconds == pytest.approx([10 + 18 / 4, 11 / 2, 16 / 2], abs=0.5)
    with pytest.raises(OutwitError, match="looks 10 s ahead"):
        values_of(eqs.ChanceNear(radius=2, after=11), belief, points, level)


def test_likely_places_come_likeliest_first_and_have_room():
    belief = spread_out()
    found = eqs.Query(eqs.LikelyPlaces(count=5, spacing=2)).run(LEVEL, {"belief": belief}, radius=0.6).items
    squares = belief.snapshot().values[0].reshape(4, 2, 7, 2).sum(axis=(1, 3))
    assert [squares[int(y // 2), int(x // 2)] for x, y in found] == pytest.approx(np.sort(squares, None)[:-6:-1])
    assert LEVEL.clearance(found).min() > 0.59


def test_a_model_stores_the_measures_and_scales_their_lengths():
    measures = [
        eqs.ChanceNear("foe", radius=64, after=2),
        eqs.Reveals("foe", range=320, height=16),
        eqs.TimeToCutOff("foe", speed=96, reach=32),
        eqs.Heat("danger"),
    ]
    stored = json.loads(json.dumps([features.to_json(each, 32) for each in measures]))
    assert stored[2] == {"measure": "TimeToCutOff", "start": "self", "source": "foe", "speed": 3, "reach": 1}
    assert [repr(features.from_json(each, 32)) for each in stored] == list(map(repr, measures))
    assert (stored[0]["after"], stored[1]["height"]) == (2, 0.5)


def test_a_sampler_logs_what_a_query_measures():
    world = hunt()
    played(world, 20)
    agent, measure = world.agents[0], eqs.Reveals(range=9)
    sampler = bt.Sampler(agent, {"reveals": measure}, [])
    sampler.sample()
    wanted = values_of(measure, world.board["belief"], [agent.position])
    assert sampler.dataset(ended=True).episodes[0].features[0] == pytest.approx(wanted)


def test_what_is_no_belief_is_refused_by_name():
    world = hunt()
    for name, message in (("danger", "influence map, and not a belief"), ("player", "must be a bt.Belief")):
        with pytest.raises(OutwitError, match=message):
            world.freeze_query(eqs.Query(eqs.LikelyPlaces(name)), world.agents[0])(None)
    with pytest.raises(OutwitError, match="by its name"):
        eqs.LikelyPlaces(world.board["belief"])
