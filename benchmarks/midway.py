"""Does medium lie midway between hard and easy, for both shipped models? About five minutes."""

import numpy as np
from measuring import report

from outwit import tools

GAMES, SEED = 1000, 2026
CASES = [{"knowledge": knowledge, "layout": layout} for layout in (0, 11) for knowledge in ("full", "fair")]


def main() -> None:
    for case in CASES:
        runs = [
            tools.simulate("hide-and-seek", GAMES, SEED, case | {"difficulty": name})
            for name in ("easy", "medium", "hard")
        ]
        scores = np.array([[game["score"] for game in run.games] for run in runs])
        report(f"{case}: easy / medium / hard", " / ".join(f"{each:.2f}" for each in scores.mean(axis=1)))
        report("  medium - hard", f"{runs[1].minus(runs[2]):+.2f}")
        # The share is a ratio of paired means, so its interval comes from drawing the seeds again.
        easy, medium, hard = scores[:, np.random.default_rng(0).integers(GAMES, size=(2000, GAMES))].mean(axis=2)
        low, share, high = np.quantile((medium - hard) / (easy - hard), [0.025, 0.5, 0.975])
        figure = f"{share:.0%} ({low:.0%} to {high:.0%})"
        report("  medium, from hard to easy", figure, "35% to 65%", low >= 0.35 and high <= 0.65)


if __name__ == "__main__":
    main()
