import math
import subprocess
import sys

import numpy as np
import pytest
import shapely
from onnx_files import linear_model

from outwit import bt, eqs, models, tools
from outwit.common import OutwitError

OBSERVE = bt.Surroundings(["flag"], reach=100)
ACTIONS = bt.compass(5, directions=4)
TOWARD = [[0, 0, 0, 0, 0], [0, 1, 0, -1, 0], [0, 0, 1, 0, -1]]


@pytest.fixture
def file(tmp_path):
    return linear_model(tmp_path / "m.onnx", TOWARD, models.ModelInfo(OBSERVE.names, tuple(ACTIONS), interval=0.5))


def world_with(tree):
    world = bt.World(seed=1)
    world.add("flag", at=(30, 20))
    return world, world.spawn(tree, speed=4)


def path(world, steps=30):
    return [(world.step(0.1), world.agents[0].position)[1] for _ in range(steps)]


@pytest.mark.parametrize("unit", [1, 32])
def test_surroundings_are_worked_out_alike_in_any_unit(unit):
    wall = shapely.box(6.2 * unit, 0, 7 * unit, 20 * unit)
    world = bt.World(eqs.Level((0, 0, 20 * unit, 20 * unit), [wall]))
    me = world.spawn(lambda: bt.Wait(9), (5 * unit, 10 * unit), tags=["orc"], board={"ammo": 3, "goal": None})
    for x, y, board in [(8, 14, {"health": 2}), (5, 8, {}), (19, 19, {})]:
        world.add(at=(x * unit, y * unit), tags=["orc"], board=board)
    observe = bt.Surroundings([eqs.Tagged("orc"), "goal"], 10 * unit, 3, ["health"], ["ammo"], feelers=2 * unit)
    things = [0.8, 0, -1, 0, 0.5, 0.6, 0.8, math.asinh(2), *[0] * 8]
    assert observe(me) == pytest.approx([*things, math.asinh(3), 0.5, 0.25, 0, 0, 0, 0, 0, 0.25])
    assert dict(zip(observe.names, observe(me), strict=True))["orc 2 y"] == pytest.approx(0.8)
    assert bt.Surroundings(eqs.Tagged("orc"), 10 * unit, 2, seen_only=True)(me) == pytest.approx([0.8, 0, -1, 0, 0, 0])


def test_it_chooses_at_the_models_interval_and_explains_itself(file):
    world, agent = world_with(lambda: bt.RunPolicy(file, OBSERVE, ACTIONS))
    world.step(0.1)
    decision = agent.decisions["Policy m"]
    assert (decision.choice.label, decision.choice.score) == ("walk 0", pytest.approx(30 / math.hypot(30, 20)))
    world.board["flag"].position = (0, -50)
    assert path(world, 9)[-1] == pytest.approx((2, -2))


def test_a_fork_and_a_save_go_on_exactly(file, tmp_path):
    def tree():
        return bt.RunPolicy(file, OBSERVE, bt.compass(5, directions=4), temperature=0.5)

    world, _ = world_with(tree)
    path(world, 7)
    fork, loaded = world.fork(), bt.World.load(world.save(tmp_path / "s.json"), None, [tree], strict=True)
    other_luck = world.fork(seed=9)
    assert path(world, 60) == path(fork, 60) == path(loaded, 60) != path(other_luck, 60)


def test_a_temperature_on_the_board_draws_by_the_softmax(tmp_path):
    file, drawn = linear_model(tmp_path / "m.onnx", [[0, 2 * math.log(3), -math.inf]]), []
    actions = {name: lambda agent, name=name: drawn.append(name) for name in "abc"}
    world, _ = world_with(lambda: bt.RunPolicy(file, lambda agent: [1], actions, temperature=eqs.Param("heat")))
    world.board["heat"] = 2
    with bt.Recorder(world, tmp_path / "r.outwit"):
        path(world, 2)
    path(world, 998)
    assert [drawn.count(name) for name in "abc"] == [pytest.approx(250, abs=45), pytest.approx(750, abs=45), 0]
    assert tools.inspect(tmp_path / "r.outwit", tmp_path / "page.html").exists()


def test_its_move_ends_when_it_is_stopped_and_an_action_can_end_it(file):
    policy = lambda actions: bt.RunPolicy(file, OBSERVE, actions)  # noqa: E731
    world, agent = world_with(lambda: bt.Selector("s", True, [bt.TimeLimit(0.25, policy(ACTIONS)), bt.Wait(9)]))
    assert (path(world)[-1], agent.order) == (pytest.approx((1.2, 0)), None)
    world, agent = world_with(lambda: policy(ACTIONS | {"walk 0": lambda agent: bt.Status.FAILURE}))
    world.step(0.1)
    assert agent.root.status is bt.Status.FAILURE


@pytest.mark.parametrize(
    ("observe", "actions", "message"),
    [
        (OBSERVE, bt.compass(5), "has 5 outputs, but there are 9 actions"),
        (OBSERVE, dict(reversed(ACTIONS.items())), "outputs wait, walk 0.* but the actions are walk 270"),
        (OBSERVE, list(ACTIONS.values()), "Actions are"),
        (bt.Surroundings(["flag", "self"], 9), ACTIONS, "has 3 features, but there are 6 observed numbers"),
        (lambda agent: [1, 2], ACTIONS, "takes 3 features, but the observation has 2"),
        (lambda agent: [1, np.nan, 2], ACTIONS, "Number 1 of the observation is nan"),
        (lambda agent: {"a": 1}, ACTIONS, "list or an array of numbers"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(observe, actions, message, file):
    with pytest.raises((OutwitError, bt.NodeError), match=message):
        world_with(lambda: bt.RunPolicy(file, observe, actions))[0].step(0.1)


def test_it_runs_without_the_extras(file):
    code = f"""
import sys
sys.modules.update(torch=None, onnx=None, gymnasium=None)
from outwit import bt, tools
world = bt.World()
world.add("flag", at=(9, 1))
agent = world.spawn(lambda: bt.RunPolicy({str(file)!r}, bt.Surroundings(["flag"], 100), bt.compass(5, 4)))
world.step(1)
print(agent.position)"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "(1.0, 0.0)\n"
