"""Does a value function add to the habits?

    python benchmarks/habits_value.py [TRAINING GAMES] [TRIAL GAMES] [JOBS]

The enemy has learned each router's habits, and explores among its trips. A sampler notes each trip by features of the
belief, and one model learns, for all levels, how many items the player will still take. On other levels, that
prediction then joins the enemy's query. Both numbers of games are for each level.
"""

import functools
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from habits import DARK, SCENE, lead
from measuring import report

from outwit import bt, eqs, models, tools
from outwit.scenes import hide_and_seek
from outwit.scenes.hide_and_seek import enemy, hunt
from outwit.tools.batch import game_seeds, play_out

TRAINING, TRIAL = (
    [DARK | {"ground": ("pillars", "rooms")[k % 2], "layout": first + k, "habit": first + k} for k in range(6)]
    for first in (20, 40)
)
TACTICS = hunt.Tactics()
_CUT_OFF = eqs.TimeToCutOff(speed=enemy.PATROL_SPEED, reach=TACTICS.reach)
FEATURES = {
    "cut_off": _CUT_OFF,
    "trip": eqs.Distance("self"),
    "lit": eqs.Reveals(range=6),
    "exposed": eqs.Reveals(range=12),
    "lit_from_here": eqs.Reveals(range=12).at("self"),
    **{f"near_in_{after}": eqs.ChanceNear(radius=5, after=after) for after in (0, 2, 4)},
    "to_likeliest": eqs.Distance("belief"),
    "here_to_likeliest": eqs.Distance("belief").at("self"),
    "toward_likeliest": eqs.Facing("self", toward="belief"),
    "to_last_seen": eqs.Distance(bt.LastKnown("player")).otherwise(30),
    "to_item": eqs.Distance("items").otherwise(30),
    "to_wall": eqs.Clearance(),
}
WAYS = "habits and the written query", "habits, the written query and the value", "habits and the value alone"
_EXPLORING, _GAMMA = 0.5, 0.85


def with_habits(settings: dict[str, Any], folder: str) -> dict[str, Any]:
    memory = Path(folder, f"{settings['layout']}.json")
    tools.simulate(SCENE, 25, settings["layout"], settings | {"memory": memory})
    return settings | {"model": memory}


def record(seed: int, settings: dict[str, Any]) -> models.Dataset:
    """A sample for each trip, as it starts."""
    game = hide_and_seek.make(seed, settings | {"difficulty": _EXPLORING})
    sampler, trip = bt.Sampler(game.enemy, FEATURES, "pickup", TACTICS.rethink, "m", at="goal"), None
    while not game.done:
        score = game.score
        game.step()
        sampler.count("pickup", game.score - score)
        if (result := game.enemy.results.get("goal")) and result is not trip:
            trip = result
            sampler.sample()
    return sampler.dataset(ended=game.has_ended)


def score(seed: int, settings: dict[str, Any], way: str, model: Path) -> float:
    game, plain = hide_and_seek.make(seed, settings), hunt.patrol_query("model", TACTICS, 1.0)
    (far_enough, cut_off), value = plain.tests, eqs.ModelScore(model).prefer_low()
    tests = dict(zip(WAYS, ([cut_off], [cut_off, value], [value]), strict=True))[way]
    query = eqs.Query(plain.generator, far_enough, *tests, pick=plain.pick)
    game.world.replace_tree(game.enemy, functools.partial(hunt.tree, query, "blind", hunt.DIAL, TACTICS, 1.0))
    return play_out(game)["score"]


def main(training_games: int = 100, trial_games: int = 50, jobs: int = 2) -> None:
    with ProcessPoolExecutor(jobs) as pool, tempfile.TemporaryDirectory() as folder:
        taught = functools.partial(with_habits, folder=folder)
        levels = list(pool.map(taught, TRAINING)) * training_games
        dataset = models.Dataset.join(pool.map(record, game_seeds(0, len(levels)), levels))
        trained = models.train(dataset, models.Training(gamma=_GAMMA, weight_decay=1))
        report(f"R2 of the items to come, from {len(dataset):,} trips", f"{trained.checks['pickup'].r2:.2f}")
        model = trained.export(Path(folder, "value.onnx"))
        levels, base = list(pool.map(taught, TRIAL)) * trial_games, []
        for way in WAYS:
            scores = list(pool.map(functools.partial(score, way=way, model=model), game_seeds(1, len(levels)), levels))
            base = base or scores
            report(way, f"{statistics.fmean(scores):.2f} items, {lead(base, scores):.1%} fewer")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
