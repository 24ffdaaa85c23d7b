"""What does the workbench add to a step of 500 agents? About two minutes; needs Chromium.

It counts the processor time of the whole process, so the server's thread is in it and the browser is not. The watched
world and an unwatched twin take turns.
"""

import shutil
import statistics
import time
from collections.abc import Callable

from crowd import FRAME, outwit_crowd
from measuring import report
from playwright.sync_api import sync_playwright

from outwit import bt, tools

STEPS, ROUNDS = 300, 7
"""A round is five seconds, with one of the full frames that come that often."""
TURN = 6


def seconds_of(world: bt.World) -> float:
    start = time.process_time()
    for _ in range(TURN):
        world.step(FRAME)
    # The server's thread sends what is left, which is then charged to the turn that caused it.
    time.sleep(0.002)
    return time.process_time() - start


def overhead(plain: bt.World, watched: bt.World) -> float:
    shares = []
    for _ in range(ROUNDS):
        spent = {plain: 0.0, watched: 0.0}
        for turn in range(STEPS // TURN):
            for world in (plain, watched)[:: 1 if turn % 2 else -1]:
                spent[world] += seconds_of(world)
        shares.append(spent[watched] / spent[plain] - 1)
    return statistics.median(shares)


def main() -> None:
    plain, watched = outwit_crowd(), outwit_crowd()

    def step_until(condition: Callable[[], object]) -> None:
        while not condition():
            plain.step(FRAME), watched.step(FRAME)

    report("two unwatched worlds, for the noise", f"{overhead(plain, watched):+.1%}")
    with tools.live(watched) as bench, sync_playwright() as playwright:
        share = overhead(plain, watched)
        report("a workbench on 500 agents at 60 Hz, with no page open", f"{share:+.1%}", "1%", share < 0.01)
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(bench.url)
        for view, ready in (("watch", "#options td"), ("tune", ".test")):
            step_until(lambda: page.is_enabled("#hold"))
            page.click(f"#views [value={view}]")
            step_until(lambda ready=ready: page.locator(ready).count())
            share = overhead(plain, watched)
            report(f"  with a page open on {view.title()}", f"{share:+.1%}", "10%", share < 0.1)
    assert (plain.positions_of(plain.agents) == watched.positions_of(watched.agents)).all()


if __name__ == "__main__":
    main()
