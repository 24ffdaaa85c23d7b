"""Do two workers halve a run, and does memory stay flat? About three minutes; run it on an idle machine."""

import statistics
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

from measuring import report, timed

from outwit import tools

SCENE, GAMES = "hide-and-seek", 2000


class Instant:
    """A game that costs nothing, so that only the batch's own memory shows."""

    done = True

    def make(self, seed: int, settings: object) -> "Instant":
        return self

    def result(self) -> dict[str, object]:
        return {"score": 1, "duration": 1, "outcome": "over"}


def memory(scene: object, games: int, jobs: object) -> tuple[int, int]:
    """Bytes that the results hold, and the most that was held beside them."""
    tracemalloc.start()
    run = tools.simulate(scene, games, jobs=jobs)
    kept, peak = tracemalloc.get_traced_memory()
    del run
    results = kept - tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return results, peak - results


def main() -> None:
    tools.simulate(SCENE, 5)
    pairs = [[timed(lambda jobs=jobs: tools.simulate(SCENE, GAMES, jobs=jobs)) for jobs in (1, 2)] for _ in range(3)]
    ratios = [one / two for one, two in pairs]
    figure = f"{statistics.median(ratios):.2f} x ({min(ratios):.2f} to {max(ratios):.2f})"
    report(
        f"two workers against one, {GAMES} games, start-up included", figure, "1.7 x", statistics.median(ratios) >= 1.7
    )
    with ThreadPoolExecutor(2) as pool:
        for scene, counts, jobs in ((SCENE, (100, 500), 1), (Instant(), (5_000, 50_000), pool)):
            for games in counts:
                results, rest = memory(scene, games, jobs)
                label = f"{games} {'real' if jobs == 1 else 'empty'} games: results, and the peak beside them"
                report(label, f"{results / 1e6:.2f} MB, {rest / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
