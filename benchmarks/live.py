"""What does the workbench add to a step of 500 agents? About two minutes; needs Chromium.

It counts the processor time of the whole process, so the server's thread is in it and the browser is not. Two equal
worlds take turns of a fifth of a game second, and each is the watched one for half of them. There are two figures:

- all the time outside the world's own systems, which misses none of the rarer jobs, such as a full frame;
- the median of whole turns, which also sees the systems slowed by cold caches, but is noisier.
"""

import shutil
import statistics
import time
from collections.abc import Callable

import numpy as np
from crowd import FRAME, outwit_crowd
from measuring import report, time_system
from playwright.sync_api import sync_playwright

from outwit import bt, tools

STEPS, TURNS = 12, 50
"""A turn holds one of the page's frames."""


class Crowd:
    def __init__(self) -> None:
        self.world = outwit_crowd()
        self._inside = [time_system(self.world, name) for name in self.world.systems]

    def turn(self) -> tuple[float, float]:
        """Its seconds in all, and outside the systems."""
        for each in self._inside:
            each.clear()
        start = time.process_time()
        for _ in range(STEPS):
            self.world.step(FRAME)
        # The server's thread sends what is left, which is then charged to the turn that caused it.
        time.sleep(0.002)
        seconds = time.process_time() - start
        return seconds, seconds - sum(map(sum, self._inside))


def measure(what: str, limit: float, crowds: list[Crowd], watch: Callable[[bt.World], None]) -> None:
    outside, medians = [], []
    for plain, watched in (crowds, crowds[::-1]):
        watch(watched.world)
        turns = [{each: each.turn() for each in crowds[:: 1 if i % 2 else -1]} for i in range(TURNS)]
        without, with_it = (np.array([turn[each] for turn in turns]) for each in (plain, watched))
        outside.append((with_it[:, 1].sum() - without[:, 1].sum()) / without[:, 0].sum())
        medians.append(np.median(with_it[:, 0] / without[:, 0]))
    shares = statistics.fmean(outside), statistics.geometric_mean(medians) - 1
    report(
        what, "{:+.2%} outside the systems, {:+.1%} in whole turns".format(*shares), f"{limit:.0%}", max(shares) < limit
    )


def main() -> None:
    crowds = [Crowd(), Crowd()]

    def play_until(condition: Callable[[], object]) -> None:
        while not condition():
            for each in crowds:
                each.turn()

    with tools.live(crowds[0].world) as bench, sync_playwright() as playwright:
        measure("a workbench on 500 agents at 60 Hz, with no page open", 0.01, crowds, bench.watch)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(bench.url)
        play_until(lambda: page.is_enabled("#hold"))

        def watch(world: bt.World) -> None:
            bench.watch(world)
            since = world.time
            play_until(lambda: page.evaluate("inspector.decision?.time ?? 0") > since)

        for view in ("watch", "tune"):
            page.click(f"#views [value={view}]")
            measure(f"  with a page open on {view.title()}", 0.1, crowds, watch)
    first, second = (each.world.positions_of(each.world.agents) for each in crowds)
    assert (first == second).all()


if __name__ == "__main__":
    main()
