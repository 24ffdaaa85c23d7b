"""What does recording cost, and how fast does a long recording open? About three minutes; needs Chromium."""

import itertools
import shutil
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from crowd import FRAME, outwit_crowd
from measuring import report, timed
from playwright.sync_api import sync_playwright

from outwit import bt, scenes, tools
from outwit.tools.batch import play_out


def overhead(plain: Callable[[], object], recorded: Callable[[], object], calls: int, rounds: int) -> float:
    """The two take turns, so a slow spell of the machine hits both alike."""
    return statistics.median(timed(recorded, calls) / timed(plain, calls) - 1 for _ in range(rounds))


def crowd_cost(count: int, file: Path, all_decisions: bool) -> None:
    plain, recorded = outwit_crowd(count), outwit_crowd(count)
    with bt.Recorder(recorded, file, decisions_of=None if all_decisions else recorded.agents[0]):
        share = overhead(lambda: plain.step(FRAME), lambda: recorded.step(FRAME), 300, 9 if count > 100 else 41)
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
    sizes = f"{file.stat().st_size / 1e6:.0f} MB, {page.stat().st_size / 1e6:.0f} MB, {seconds:.1f} s"
    report("five minutes of 50 agents: the file, the page, writing the page", sizes)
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
