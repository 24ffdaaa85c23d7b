"""What does recording cost, and how fast does a long recording open? About three minutes; needs Chromium."""

import gc
import itertools
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from crowd import FRAME, outwit_crowd
from measuring import report, timed
from playwright.sync_api import sync_playwright

from outwit import bt, scenes, tools
from outwit.tools.batch import play_out


def processor_seconds(run: Callable[[], object], calls: int) -> float:
    start = time.process_time()
    for _ in range(calls):
        run()
    return time.process_time() - start


def overhead(plain: Callable[[], object], recorded: Callable[[], object], calls: int, rounds: int) -> float:
    """The two take turns, so a slow spell of the machine hits both alike. Sums leave out no rare, costly frame."""
    turns = [(processor_seconds(plain, calls), processor_seconds(recorded, calls)) for _ in range(rounds)]
    return sum(seconds for _, seconds in turns) / sum(seconds for seconds, _ in turns) - 1


def crowd_cost(count: int, file: Path, all_decisions: bool) -> None:
    plain, recorded = outwit_crowd(count), outwit_crowd(count)
    # A full collection would go through both worlds, and be charged to whichever was in turn.
    gc.collect()
    gc.freeze()
    with bt.Recorder(recorded, file, decisions_of=None if all_decisions else recorded.agents[0]):
        share = overhead(lambda: plain.step(FRAME), lambda: recorded.step(FRAME), 30, 60 if count > 100 else 400)
    gc.unfreeze()
    label = f"recording {count} agents at 60 Hz, with the queries of {'all' if all_decisions else 'one'}"
    report(label, f"+{share:.1%}", "15%", share < 0.15)


def scene_cost(name: str, file: Path) -> None:
    def play(records: bool) -> None:
        game = scenes.find_scene(name).make(1, {})
        recorder = records and bt.Recorder(game.world, file)
        play_out(game)
        if recorder:
            recorder.close()

    play(False)
    report(
        f"  a headless game of {name}, where every step is a frame",
        f"+{overhead(lambda: play(False), lambda: play(True), 1, 5):.0%}",
    )


def opening(file: Path) -> None:
    world = outwit_crowd(50)
    with bt.Recorder(world, file):
        timed(lambda: world.step(FRAME), 300 * 60)
    seconds, page = timed(lambda: tools.inspect(file)), file.with_suffix(".html")
    for what, path, most in (("five minutes of 50 agents: the file", file, 18.5), ("  its page", page, 27.5)):
        size = path.stat().st_size / 1e6
        report(what, f"{size:.1f} MB", f"{most} MB", size <= most)
    report("  writing the page", f"{seconds:.1f} s")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def open_page() -> None:
            tab = browser.new_page()
            tab.goto(page.as_uri())
            tab.wait_for_selector('body[aria-busy="false"]')

        seconds = statistics.median(timed(open_page) for _ in range(3))
    report("  opening it in Chromium, until the first frame is drawn", f"{seconds:.2f} s", "3 s", seconds < 3)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "game.outwit")
        for count, all_decisions in itertools.product((50, 500), (True, False)):
            crowd_cost(count, file, all_decisions)
        for name in ("hide-and-seek", "raid", "pirates", "towers"):
            scene_cost(name, file)
        opening(file)


if __name__ == "__main__":
    main()
