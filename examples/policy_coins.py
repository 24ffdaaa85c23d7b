"""Learn to gather coins and avoid bombs through Gymnasium, and run the policy in a tree. Needs `train` and `gym`."""

import functools
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from outwit import bt, eqs, models, tools

# Training and the game share these two. Lengths are in pixels.
OBSERVE = bt.Surroundings([eqs.Tagged("coin"), eqs.Tagged("bomb")], reach=300)
ACTIONS = bt.compass(stride=30)
WORTH = {"coin": 1, "bomb": -1}


def gatherer(policy: str | None) -> bt.Node:
    if policy:
        return bt.RunPolicy(policy, OBSERVE, ACTIONS)
    at_random = bt.Do(lambda node: ACTIONS[node.world.rng.choice(list(ACTIONS))](node.agent))
    return bt.Sequence("wander", memory=True, children=[at_random, bt.Wait(0.25)])


class Coins:
    def __init__(self, seed: int, settings: Mapping[str, Any]) -> None:
        self.world, self.score = bt.World(eqs.Level((0, 0, 320, 320)), seed), 0
        self.bot = self.world.spawn(
            functools.partial(gatherer, settings.get("policy")), (160, 160), name="bot", speed=120
        )
        for tag in ["coin"] * 8 + ["bomb"] * 4:
            self.world.add(at=self.world.rng.uniform(10, 310, 2), tags=[tag])

    @property
    def done(self) -> bool:
        return self.world.has_reached(15)

    def step(self) -> None:
        self.world.step(0.125)
        for tag, worth in WORTH.items():
            for thing in self.world.tagged(tag):
                if self.bot.distance_to(thing) < 20:
                    self.score += worth
                    thing.position = self.world.rng.uniform(10, 310, 2)

    def result(self) -> dict[str, Any]:
        return {"score": self.score, "duration": self.world.time, "outcome": "timeout"}


def learn(env: Any, steps: int = 4000) -> torch.nn.Module:
    """Q-learning from random play. Any trainer that takes a Gymnasium environment can stand here."""
    torch.manual_seed(0)
    env.action_space.seed(0)
    played, (seen, _) = [], env.reset(seed=1)
    for _ in range(steps):
        action = env.action_space.sample()
        after, reward, _, is_over, _ = env.step(action)
        played.append((seen, action, np.float32(reward), after))
        seen = env.reset()[0] if is_over else after
    before, actions, rewards, after = (torch.tensor(np.array(column)) for column in zip(*played, strict=True))
    values = torch.nn.Sequential(torch.nn.Linear(len(seen), 32), torch.nn.ReLU(), torch.nn.Linear(32, len(ACTIONS)))
    optimiser = torch.optim.AdamW(values.parameters(), 0.01, weight_decay=0.3)
    for batch in torch.randint(steps, (600, 512)):
        targets = rewards[batch] + 0.7 * values(after[batch]).detach().amax(1)
        optimiser.zero_grad()
        (values(before[batch]).gather(1, actions[batch, None])[:, 0] - targets).square().mean().backward()
        optimiser.step()
    return values


def main(games: int = 20) -> tools.Interval:
    scene = SimpleNamespace(make=Coins)
    env = tools.as_gym(scene, agent="bot", observe=OBSERVE, actions=ACTIONS, interval=0.25)
    file = models.export(learn(env), "out/coins.onnx", env.model_info)
    learned, random = (tools.simulate(scene, games, 2026, {"policy": each}) for each in (str(file), None))
    print(f"Learned: {learned.mean():.1f}. At random: {random.mean():.1f}. Lead: {learned.minus(random):+.1f}.")
    return learned.minus(random)


if __name__ == "__main__":
    assert main().low > 0
