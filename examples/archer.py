"""A game of your own, with a prediction of its own: an archer learns where its arrows hit.

A courier walks rounds for 30 seconds, and scores the arrows that miss. From the top of the repository:

    outwit train examples.archer:scene --gamma 0.5 --out out/hit.onnx
    outwit simulate examples.archer:scene --set model=out/hit.onnx difficulty=hard
    outwit calibrate examples.archer:scene --set model=out/hit.onnx --games 100 --out out/levels.onnx
    outwit report examples.archer:scene --set model=out/levels.onnx
"""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from outwit import bt, eqs, models, scenes, tools

YARD = eqs.Level.from_tiles("""
    ..................
    ...##........#....
    ...##........#....
    ........##........
    ........##........
    ..#...........##..
    ..#...........##..
    ..................
""")
ROUND = [(0.5, 0.5), (17.5, 0.5), (17.5, 7.5), (0.5, 7.5)]
ARROWS = 30

FEATURES = {
    "range": eqs.Distance("courier"),  # measures,
    "clear_shot": eqs.LineOfSight("courier"),
    "wind": "wind",  # and keys of a board; a function of the archer would do too
}


@dataclass(frozen=True)
class Settings:
    model: str | None = None
    difficulty: float | str = "hard"


@functools.cache
def next_post(model: models.Model | None) -> eqs.Query:
    ground, walkable = eqs.Grid(radius=3, spacing=1), eqs.PathLength("self").within(0.5, 4)
    if model is None:
        return eqs.Query(ground, walkable, pick=eqs.RandomBest())
    return eqs.Query(ground, walkable, eqs.ModelScore(model).at_difficulty(eqs.Param("difficulty")))


def archer(query: eqs.Query) -> bt.Node:
    return bt.Sequence("archer", memory=True, children=[bt.RunQuery(query, into="post"), bt.MoveTo("post")])


class Archery:
    def __init__(self, seed: int, settings: Settings) -> None:
        world = self.world = bt.World(YARD, seed)
        world.board.update({"difficulty": settings.difficulty, "wind": world.rng.random()})
        query = next_post(models.Model.load(settings.model) if settings.model else None)
        self.courier = world.spawn(lambda: bt.Patrol(ROUND), at=ROUND[0], name="courier", speed=1.5)
        self.archer = world.spawn(functools.partial(archer, query), at=(world.rng.uniform(5, 12), 5.5), speed=4)
        self.sampler = bt.Sampler(self.archer, FEATURES, events=["hit"], interval=1)
        self.score, self.arrows, self.was_hit = 0, ARROWS, False

    @property
    def done(self) -> bool:
        return not self.arrows

    def step(self) -> None:
        for _ in range(4):
            self.world.step(0.25)
        chance = 0.5 * math.exp(-self.archer.distance_to(self.courier) * (0.1 + 0.2 * self.world.board["wind"]))
        self.was_hit = self.world.rng.random() < chance * self.archer.can_see(self.courier)
        self.sampler.count("hit", self.was_hit)
        self.score, self.arrows = self.score + (not self.was_hit), self.arrows - 1

    def positions(self) -> dict[str, Any]:
        return {"archer": self.archer, "hit": self.courier if self.was_hit else None}

    def result(self) -> dict[str, Any]:
        return {"score": self.score, "duration": self.world.time, "outcome": "out of arrows"}


class Scene:
    def make(self, seed: int, settings: Mapping[str, Any]) -> Archery:
        return Archery(seed, scenes.read_settings(Settings, settings))

    def record(self, seed: int, settings: Mapping[str, Any]) -> models.Dataset:
        game = self.make(seed, settings)
        game.world.add_system(game.sampler)
        while not game.done:
            game.step()
        return game.sampler.dataset(ended=False)  # the clock stopped the game, not anything that the archer saw


scene = Scene()

if __name__ == "__main__":
    trained = models.train(tools.record(scene, games=40), models.Training(gamma=0.5, steps=300))
    file = trained.export("out/hit.onnx")
    untrained, learned = (tools.simulate(scene, 15, seed=1, settings={"model": model}) for model in (None, file))
    print(f"The learned archer lands {untrained.minus(learned):.1f} more of its {ARROWS} arrows.")
