"""Queries that share a batch, against the same queries run alone."""

import math

import numpy as np
import onnx
import pytest
import shapely
from onnx import helper
from onnx_files import linear_model

from outwit import bt, eqs, models
from outwit.bt.systems import asking
from outwit.common import OutwitError
from outwit.eqs.running.result import BriefResult

FLAT = eqs.Level((0, 0, 30, 30), [shapely.box(x, y, x + 2, y + 2) for x in (6, 14, 22) for y in (6, 14, 22)])
LEVELS = {
    "flat": FLAT,
    "muddy": FLAT.with_area("mud", shapely.box(9, 0, 12, 30), cost=3),
    "floors": eqs.Level.stack({0: FLAT, 4: FLAT}),
}


def cover(*more, generator=None, **settings):
    return eqs.Query(
        generator or eqs.Grid(radius=4, spacing=1),
        eqs.PathCost("self").within(1, 5).prefer_low(curve="logistic"),
        eqs.LineOfSight("threat").prefer_low(),
        eqs.Distance("threat").within(3).prefer_near(8, weight=2),
        *more,
        **settings,
    )


def crowd(query, level=FLAT, count=12, margin=0.0, claim=None, **settings):
    def tree():
        return bt.Sequence(
            "seek", True, [bt.RunQuery(query, "goal", margin, claim), bt.TimeLimit(0.3, bt.MoveTo("goal"))]
        )

    world, height = bt.World(level, seed=1, **settings), (0,) * (level is LEVELS["floors"])
    for i in range(count):
        board = {"threat": (29.0 - 2 * i, 11.5, *height)}
        world.spawn(tree, (1.5 + 2.3 * i, 4.0 + 8 * (i % 3), *height), heading=i, radius=0.2, speed=4, board=board)
    return world


def told(result):
    return result.name, result.picks, result.items, result.scores.tolist(), repr(result.explain().options[::9])


def history(world, steps=12, detail=told):
    found = []
    for _ in range(steps):
        world.step(0.1)
        found.append([(each.position, *map(detail, each.results.values())) for each in world.agents])
    return found


@pytest.fixture
def model(tmp_path):
    return models.Model(linear_model(tmp_path / "m.onnx", [[0.3], [-2], [0.7]]))


def queries(model):
    features = [eqs.Distance("threat"), eqs.PathLength("self"), eqs.Distance("self").at("threat")]
    nothing = eqs.Distance("self").within(99)
    return {
        "plain": cover(pick=eqs.RandomBest(0.2)),
        "model": cover(eqs.ModelScore(model, features, unit=2).prefer_high()),
        "cone": cover(eqs.Facing("self").prefer_high(), generator=eqs.Cone(radius=5, spacing=1)),
        "walls": cover(eqs.Clearance().within(0.3), generator=eqs.CoverPoints(radius=5, spacing=1)),
        "fallback": cover(nothing, fallback=cover(name="second")),
    }


@pytest.mark.parametrize(
    ("name", "level", "settings"),
    [
        ("plain", "flat", {"query_budget": 4000, "margin": 0.1, "claim": 1.5}),
        ("plain", "floors", {"batch_queries": True}),
        ("model", "muddy", {"batch_queries": True, "threads": 3}),
        ("cone", "flat", {"query_budget": 2500}),
        ("walls", "flat", {"batch_queries": True}),
        ("fallback", "flat", {"query_budget": 5000}),
    ],
)
def test_a_game_is_the_same_with_batches_as_without(name, level, settings, model, monkeypatch):
    def play():
        return history(crowd(queries(model)[name], LEVELS[level], **settings), steps=8)

    batched = play()
    monkeypatch.setattr(asking, "work_ahead", lambda *_: None)
    assert batched == play()
    assert sum(len(each) > 1 for each in batched[-1]) == 12


def test_a_batch_calls_its_model_once_and_keeps_only_the_picks(model):
    query = queries(model)["model"]
    # A model's first batch begins with a trial of it.
    crowd(query, batch_queries=True).step(0.1)
    world = crowd(query, batch_queries=True)
    asked = [query.run(FLAT, {"self": each.position, **each.board}, radius=0.2) for each in world.agents]
    sizes, predict = [], model.predict
    model.predict = lambda rows: sizes.append(len(rows)) or predict(rows)
    world.step(0.1)
    results = [each.results["goal"] for each in world.agents]
    assert sizes == [sum(len(each.items) for each in asked)]
    assert {type(each) for each in results} == {BriefResult}
    assert list(map(told, results)) == list(map(told, asked))


def test_a_model_that_looks_across_its_rows_is_asked_for_each_query_alone(tmp_path):
    rows = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, ["rows", 1])
    shares = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, ["rows", 1])
    graph = helper.make_graph([helper.make_node("Softmax", ["x"], ["y"], axis=0)], "shares", [rows], [shares])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), tmp_path / "m.onnx")
    score = eqs.ModelScore(tmp_path / "m.onnx", [eqs.Distance("threat")]).prefer_high()
    world = crowd(eqs.Query(eqs.Grid(radius=1, spacing=1), score), batch_queries=True)
    world.step(0.1)
    assert [each.results["goal"].values(0).sum() for each in world.agents] == pytest.approx([1] * 12)


def test_a_games_own_measure_is_not_run_before_its_turn():
    calls = []
    custom = eqs.Custom(lambda points: calls.append(len(points)) or np.zeros(len(points))).prefer_low()
    world = crowd(eqs.Query(eqs.Grid(radius=2, spacing=1), custom), query_budget=1000, batch_queries=True)
    world.step(0.1)
    assert calls == [25, 25]


def test_an_error_in_a_batch_goes_to_the_agent_that_caused_it():
    world = crowd(cover(eqs.Facing("threat").prefer_low()), batch_queries=True, on_error="disable")
    for agent in world.agents[1:]:
        agent.board["threat"] = world.agents[0]
    history(world, 2)
    assert [(each.agent.id, "needs a context with a heading" in str(each)) for each in world.errors] == [(0, True)]


def test_a_fork_or_a_save_goes_on_batching(tmp_path):
    world = crowd(cover(pick=eqs.RandomBest(0.2)), query_budget=3000, batch_queries=True, claim=1, threads=2)
    history(world, 3, bool)
    factory = world.systems["think"].trees[0].factory
    twins = world.fork(), bt.World.load(world.save(tmp_path / "s", {"t": factory}), FLAT, {"t": factory}, strict=True)
    for each in world.agents:
        each.results.clear()
    expected = history(world)
    assert [history(each) == expected for each in twins] == [True, True]


@pytest.mark.parametrize("threads", [0, 1.5, "2", math.inf])
def test_threads_are_a_small_whole_number(threads):
    with pytest.raises(OutwitError, match="threads"):
        bt.World(threads=threads)


def test_claims_cover_what_a_plain_loop_says():
    query = eqs.Query(eqs.Grid(radius=3, spacing=1), pick=eqs.All())
    rng, world, claims = np.random.default_rng(0), bt.World(query_budget=math.inf), {}
    for _ in range(60):
        at, radius, team = tuple(rng.integers(0, 14, 2).tolist()), rng.choice([0, 1, 2.5]), rng.choice(["a", "b"])
        agent = world.spawn(
            lambda radius=radius: bt.Sequence("s", True, [bt.RunQuery(query, "spots", claim=radius), bt.Wait(99)]),
            at,
            team=str(team),
        )
        world.step(0.01)
        others = [(spot, reach) for other, (spot, reach) in claims.items() if other.team == team]
        free = [
            point
            for point in query.run(None, {"self": at}).items
            if all(math.dist(point, spot) > max(reach, radius) for spot, reach in others)
        ]
        assert agent.results["spots"].picks == free
        if free:
            claims[agent] = free[0], radius
        else:
            world.despawn(agent)
        if rng.random() < 0.3:
            world.despawn(gone := list(claims)[rng.integers(len(claims))])
            del claims[gone]
