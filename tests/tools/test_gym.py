import functools
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from onnx_files import linear_model

from outwit import bt, eqs, tools
from outwit.common import OutwitError
from outwit.scenes import hide_and_seek


def play(env, seed, steps=12):
    env.action_space.seed(0)
    seen = [env.reset(seed=seed)[0].tolist()]
    for _ in range(steps):
        row, reward, terminated, truncated, _ = env.step(env.action_space.sample())
        seen += [row.tolist(), reward]
        if terminated or truncated:
            seen.append(env.reset()[1]["seed"])
    return seen


@pytest.mark.parametrize("scene", ["hide-and-seek", "towers", "pirates", "raid", "storyteller"])
def test_a_bundled_scene_passes_gymnasiums_checks_and_repeats_by_its_seed(scene):
    env = tools.as_gym(scene, interval=2)
    check_env(env)
    assert play(env, 3) == play(env.spec.make(), 3) != play(env, 4)


@pytest.mark.parametrize("scene", ["raid", "storyteller"])
def test_the_rewards_of_a_whole_game_add_up_to_the_rise_in_its_score(scene):
    env = tools.as_gym(scene, score=lambda game: game.world.time, interval=2)
    env.reset(seed=1)
    env.action_space.seed(1)
    total, is_over, info = env.game.world.time, False, {}
    while not is_over:
        _, reward, is_over, _, info = env.step(env.action_space.sample(info.get("action_mask")))
        total += reward
    assert (total, env.game.done) == (pytest.approx(info["result"]["duration"]), True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_the_learner_plays_the_game_that_a_person_would():
    env, game = tools.as_gym(hide_and_seek), hide_and_seek.make(5, hide_and_seek.HUMAN)
    env.reset(seed=5)
    for _ in range(10):
        env.step(list(env.actions).index("wait"))
    for _ in range(30):
        game.step()
    assert env.game.positions() == game.positions()


def test_a_seats_own_actions_reach_the_game():
    env = tools.as_gym("towers", score=lambda game: game.world.board["gold"])
    env.reset(seed=0)
    wall = next(index for index, name in enumerate(env.actions) if name.startswith("wall"))
    rewards = [env.step(wall)[1], *(env.step(0)[1] for _ in range(25))]
    assert (len(env.game.world.tagged("wall")), min(rewards) < 0) == (1, True)


OBSERVE = bt.Surroundings(["flag"], reach=900, feelers=60)
ACTIONS = bt.compass(40, directions=4)
STEER = bt.Axes(("x", "y"), lambda agent, push: agent.move_to(agent.position + 40 * push))


class Field:
    """In pixels, and the game moves the body."""

    def __init__(self, seed, settings):
        self.world = bt.World(eqs.Level((0, 0, 640, 480)), seed)
        self.flag = self.world.add("flag", self.world.rng.uniform(100, 400, 2))
        tree = settings.get("tree", lambda: bt.MoveTo((1, 1)))
        self.bot = self.world.spawn(tree, (50, 50), name="bot", speed=100, radius=8, moved_by="host")
        self.path = []

    done = property(lambda self: self.world.has_reached(8))

    def step(self):
        self.world.step(0.04)
        self.bot.position = np.add(self.bot.position, 0.04 * np.array(self.bot.desired_velocity))
        self.path.append(self.bot.position)

    def result(self):
        return {"score": -self.bot.distance_to(self.flag), "duration": self.world.time, "outcome": "timeout"}


FIELD = SimpleNamespace(make=Field)


@pytest.mark.parametrize("choices", [{}, {"agent": "bot", "actions": STEER}])
def test_a_users_scene_needs_only_the_protocol(choices):
    check_env(env := tools.as_gym(FIELD, **choices))
    copies = gymnasium.vector.SyncVectorEnv([functools.partial(gymnasium.make, env.spec)] * 2)
    assert copies.reset(seed=7)[0][1].tolist() == env.reset(seed=8)[0].tolist()


@pytest.mark.parametrize("interval", [0, 0.1, 0.3])
@pytest.mark.parametrize(("actions", "toward"), [(ACTIONS, [[0, 1, 0, -1, 0], [0, 0, 1, 0, -1]]), (STEER, np.eye(2))])
def test_a_policy_walks_the_same_path_in_a_tree_as_in_training(actions, toward, interval, tmp_path):
    env = tools.as_gym(FIELD, agent="bot", observe=OBSERVE, actions=actions, interval=interval)
    weights = np.zeros((11, len(toward[0])), np.float32)
    weights[1:3] = toward
    seen, total, is_cut_off = env.reset(seed=2)[0], env.game.result()["score"], False
    while not is_cut_off:
        scores = seen @ weights
        seen, reward, _, is_cut_off, _ = env.step(scores if actions is STEER else scores.argmax())
        total += reward
    file = linear_model(tmp_path / "m.onnx", weights, env.model_info)
    game = Field(2, {"tree": lambda: bt.RunPolicy(file, OBSERVE, actions)})
    while not game.done:
        game.step()
    assert game.path == env.game.path
    assert total == pytest.approx(game.result()["score"])
    assert total > -40


class Counter:
    def __init__(self, seed, settings):
        self.total, self.turns = settings.get("start", 0), 0

    done = property(lambda self: self.turns == 2)

    def step(self):
        self.turns += 1

    def add(self):
        self.total += 5

    def result(self):
        return {"score": self.total, "duration": self.turns, "outcome": "over"}


def test_a_game_without_a_world_is_given_to_the_users_actions():
    scene = SimpleNamespace(make=Counter)
    with pytest.raises(OutwitError, match="give actions="):
        tools.as_gym(scene)
    check_env(env := tools.as_gym(scene, actions={"pass": id, "add": Counter.add}))
    assert env.reset(options={"start": 3})[0] == pytest.approx(np.arcsinh([3, 0]))
    assert [env.step(action)[1:4] for action in (1, 0)] == [(5, False, False), (0, True, False)]


def test_mistakes_are_named():
    with pytest.raises(OutwitError, match=r'no agent called "robot"\. It has: bot'):
        tools.as_gym(FIELD, agent="robot")
    with pytest.raises(OutwitError, match="a script plays"):
        tools.as_gym("hide-and-seek", {"player": "expert"})
    env = tools.as_gym(FIELD, observe=lambda bot: [0] * (1 + bot.world.steps))
    env.reset()
    for action in (9, -1, 1.5, [1, 2]):
        with pytest.raises(OutwitError, match=r"not one of Discrete\(9\)"):
            env.step(action)
    with pytest.raises(OutwitError, match="had 1 numbers, and now has 9"):
        env.step(0)
