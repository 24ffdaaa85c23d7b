"""How well does the shipped model predict a capture, in games that it has not seen? About a minute."""

import numpy as np
from measuring import report

from outwit import bt, models, tools
from outwit.models.fit import r_squared
from outwit.scenes.hide_and_seek import features, game
from outwit.tools.batch import game_seeds

TRAINING_SEED, SEED = 0, 2026


def held_out_game(seed: int) -> models.Dataset:
    """With one more column, which says whether the enemy was on patrol."""
    played = game.make(seed, {"patrol": "random"})
    columns = {**features.FEATURES, "patrolling": lambda agent: agent.root.current_child.name == "patrol"}
    played.sampler = bt.Sampler(played.enemy, columns, ["capture", "pickup"])
    played.world.add_system(played.sampler)
    while not played.done:
        played.step()
    return played.sampler.dataset(ended=played.has_ended)


def by_distance_alone(training: models.Dataset, distances: np.ndarray) -> np.ndarray:
    """The mean return at each distance: about the best that any model of distance alone can do."""
    known, returns = training.samples[:, 0], training.returns(0.9)[:, 0]
    order = np.argsort(known)
    groups = np.array_split(order[~np.isnan(returns[order])], 60)
    return np.interp(distances, [known[each].mean() for each in groups], [returns[each].mean() for each in groups])


def main() -> None:
    games = models.Dataset.join(map(held_out_game, game_seeds(SEED, 1000)))
    samples, (capture, pickup) = games.samples, games.returns(0.9).T
    predicted = models.Model.load(game.MODELS["full"]).predict(samples[:, :-1])
    fit, patrol = r_squared(predicted[:, 0], capture), samples[:, -1] == 1
    baseline = r_squared(by_distance_alone(tools.record("hide-and-seek", 400, TRAINING_SEED), samples[:, 0]), capture)
    on_patrol = r_squared(predicted[patrol, 0], capture[patrol])
    report("capture R2", f"{fit:.3f}", "0.75", fit >= 0.75)
    report("  distance alone", f"{baseline:.3f}", "0.03 lower", fit - baseline >= 0.03)
    report("  on patrol states alone", f"{on_patrol:.3f}", "above 0.05", on_patrol > 0.05)
    report("pickup R2", f"{r_squared(predicted[:, 1], pickup):.3f}")


if __name__ == "__main__":
    main()
