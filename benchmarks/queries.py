"""Sight lines and whole queries, against careful scripts. Needs the train extra, to make a model."""

import math
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from measuring import open_points, pillars, race, report
from scripts import ShapelyLevel, grid, scaled

from outwit import bt, eqs, models

OFFSETS = grid(10)
PLACES = 20
REACH = 15


def places(level: eqs.Level) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of an agent and a player near it, with the agent's whole grid inside the level."""
    agents = open_points(level, PLACES, margin=10)
    return [(at, np.array(level.nearest_open(at + np.array([6, 4]), radius=0.5))) for at in agents]


def sight(count: int, floor: float) -> None:
    level, shapes = pillars(count)
    script = ShapelyLevel(shapes, with_graph=False)
    cases = [(player, at + OFFSETS) for at, player in places(level)]
    ways = {"outwit": level.sees, "shapely": script.sees, "numpy": script.sees_with_numpy}
    for eye, points in cases:
        assert (level.sees(eye, points) == script.sees(eye, points)).all()
        assert (level.sees(eye, points) == script.sees_with_numpy(eye, points)).all()
    times = race({name: lambda sees=sees: [sees(*case) for case in cases] for name, sees in ways.items()})
    ratio = times["shapely"] / times["outwit"]
    ours = times["outwit"]
    figure = f"{ours * 1e6 / PLACES:.0f} us, {ratio:.1f} x shapely, {times['numpy'] / ours:.1f} x numpy"
    report(f"441 sight lines, {count:,} obstacles", figure, f"{floor} x shapely", ratio >= floor)


def make_query(model: Path, with_paths: bool) -> eqs.Query:
    return eqs.Query(
        eqs.Grid(around="self", radius=10, spacing=1),
        eqs.LineOfSight("player").prefer_low(),
        eqs.Distance("player").prefer_low(),
        eqs.ModelScore(model, [eqs.Distance("player"), eqs.LineOfSight("player"), eqs.Distance("self")]).prefer_high(),
        *[eqs.PathLength("self").within(0, REACH).prefer_low()] * with_paths,
    )


def whole_query(model: Path, with_paths: bool, floor: float, goal: float) -> None:
    level, shapes = pillars(29)
    script, query, cases = ShapelyLevel(shapes), make_query(model, with_paths), places(level)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)

    def by_hand(at: np.ndarray, player: np.ndarray) -> tuple[float, ...]:
        points, total = at + OFFSETS, 0.0
        if with_paths:
            lengths = script.path_lengths(at, points, REACH)
            points, total = points[lengths <= REACH], scaled(-lengths[lengths <= REACH])
        seen, distance = script.sees(player, points).astype(float), np.hypot(*(points - player).T)
        rows = np.column_stack([distance, seen, np.hypot(*(points - at).T)]).astype(np.float32)
        total = total + scaled(-seen) + scaled(-distance) + scaled(session.run(None, {"features": rows})[0][:, 0])
        return tuple(points[total.argmax()].tolist())

    contexts = [{"self": tuple(at.tolist()), "player": tuple(player.tolist())} for at, player in cases]
    assert [query.run(level, each).best for each in contexts] == [by_hand(*case) for case in cases]
    world = bt.World(level, query_budget=math.inf, batch_queries=True)
    for each in contexts:
        world.spawn(lambda: bt.RunQuery(query, into="goal"), each["self"], board={"player": each["player"]})

    def in_a_batch() -> list[tuple[float, ...]]:
        """With the two ticks of each agent's tree, in which it asks and takes its answer."""
        world.step(0.1)
        world.step(0.1)
        return [agent.board["goal"] for agent in world.agents]

    assert in_a_batch() == [by_hand(*case) for case in cases]
    times = race({
        "outwit": lambda: [query.run(level, each).best for each in contexts],
        "batch": in_a_batch,
        "script": lambda: [by_hand(*case) for case in cases],
    })  # fmt: skip
    what = "441-point query: sight, distance, model" + ", path length" * with_paths
    for name, label in (("outwit", what), ("batch", f"  each of a batch of {PLACES}, asked by trees")):
        ratio = times["script"] / times[name]
        figure = f"{times[name] * 1e6 / PLACES:.0f} us, {ratio:.1f} x the script"
        report(label, figure, f"{floor} x, goal {goal} x", ratio >= floor)


def locality(model: Path) -> None:
    query, runs = make_query(model, with_paths=True), {}
    for count in (29, 290, 2900):
        level = pillars(count)[0]
        contexts = [{"self": at, "player": player} for at, player in places(level)]
        runs[str(count)] = lambda level=level, contexts=contexts: [query.run(level, each) for each in contexts]
    times = race(runs)
    for count, size in (("290", "10"), ("2900", "100")):
        ratio = times[count] / times["29"]
        report(
            f"the same query on a level of {size} times the area",
            f"{ratio:.2f} x the time",
            "2 x",
            ratio <= 2,
        )


def make_model(folder: Path) -> Path:
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(3, 64), torch.nn.ReLU(), torch.nn.Linear(64, 1))
    return models.export(network, folder / "model.onnx", models.ModelInfo(("a", "b", "c"), ("score",)))


def main() -> None:
    sight(29, floor=6)
    sight(2000, floor=10)
    with tempfile.TemporaryDirectory() as folder:
        model = make_model(Path(folder))
        whole_query(model, with_paths=False, floor=2, goal=4)
        whole_query(model, with_paths=True, floor=8, goal=15)
        locality(model)


if __name__ == "__main__":
    main()
