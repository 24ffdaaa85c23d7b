"""Do the three difficulties come out in order? About ten minutes; needs the train extra."""

import itertools
import tempfile
from pathlib import Path

from measuring import report

from outwit import models, tools

SCENE = "hide-and-seek"
GAMES, SEED = 1000, 2026
TRAINING_SEEDS = (1, 2)
UNSEEN_LAYOUTS = (11, 12, 13)
DIFFICULTIES = ("easy", "medium", "hard")


def play(games: int = GAMES, **settings: object) -> tools.Simulation:
    return tools.simulate(SCENE, games, SEED, settings, jobs=2)


def check_order(label: str, sight: tools.Simulation, **settings: object) -> None:
    runs = {name: play(difficulty=name, **settings) for name in DIFFICULTIES}
    report(
        f"{label}: easy / medium / hard / sight",
        " / ".join(f"{r.mean().mean:.2f}" for r in (*runs.values(), sight)),
    )
    for easier, harder in itertools.pairwise(DIFFICULTIES):
        gap = runs[easier].minus(runs[harder])
        report(f"  {easier} - {harder}", f"{gap:+.2f}", "clear of zero", gap.low > 0)
    gap = runs["hard"].minus(sight)
    report("  hard - sight", f"{gap:+.2f}", "at most +0.3", gap.mean <= 0.3)


def check_idle(label: str, **settings: object) -> None:
    run = play(200, player="idle", **settings)
    still = sum(g["enemy_still"] * g["duration"] for g in run.games) / sum(g["duration"] for g in run.games)
    reversals = run.mean("enemy_reversals").mean / run.mean("enemy_moves").mean
    figure = f"{still:.0%} still, {reversals:.0%} reversals"
    report(f"  idle player, {label}", figure, "at most 30% and 35%", still <= 0.3 and reversals <= 0.35)


def main() -> None:
    random = play(patrol="random")
    duration = random.mean("duration")
    report("random patrol: items", f"{random.mean():.2f}")
    report("random patrol: seconds", f"{duration:.1f}", "20 to 26", 20 <= duration.mean <= 26)
    for patrol in ("random", "sight"):
        check_idle(patrol, patrol=patrol)
    sight = {layout: play(patrol="sight", layout=layout) for layout in (0, *UNSEEN_LAYOUTS)}
    with tempfile.TemporaryDirectory() as folder:
        files: dict[str, Path | None] = {"shipped model": None}
        for seed in TRAINING_SEEDS:
            trained = models.train(tools.record(SCENE, 400, seed, jobs=2), models.Training(seed=seed))
            files[f"training seed {seed}"] = trained.export(Path(folder, f"{seed}.onnx"))
        for label, file in files.items():
            for layout in sight:
                check_order(f"{label}, layout {layout}", sight[layout], model=file, layout=layout)
            for name in DIFFICULTIES:
                check_idle(name, model=file, difficulty=name)


if __name__ == "__main__":
    main()
