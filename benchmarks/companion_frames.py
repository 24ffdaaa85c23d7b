"""Processor time of frames in towers at 60 Hz, with look-ahead, retraining and garbage collection on. Six minutes."""

import argparse
import itertools
import time

import numpy as np
from measuring import report

from outwit.scenes import towers

RATE, SEED = 60, 2026
LONG_TRACE = 2000


def frames(game: towers.game.Towers, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """Each frame's milliseconds and look-ahead work, from when the companions enter. It sleeps between frames."""
    times, work, due = [], [], time.perf_counter()
    while not game.done and len(times) < seconds * RATE:
        start, spent = time.perf_counter(), time.process_time()
        game.step()
        if game.party.is_ready:
            times.append(1000 * (time.process_time() - spent))
            work.append(game.party.work)
        due = max(due + 1 / RATE, start)
        time.sleep(max(due - time.perf_counter(), 0))
    return np.array(times), np.array(work)


def lengthen_trace(game: towers.game.Towers) -> None:
    """As if the player had been at it for hours, so that each training has a full window."""
    earlier = towers.make(SEED, {"companion": "none"})
    while not earlier.done:
        earlier.step()
    trace = earlier.party.trace
    for moment in itertools.islice(itertools.cycle(trace.moments), LONG_TRACE):
        game.party.trace.record(dict(zip(trace.feature_names, moment.state, strict=True)), moment.action, moment.spot)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=150, help="the most that is timed of each game")
    seconds = parser.parse_args().seconds
    for label, companions, is_long in (("one companion", 1, False), (f"three, after {LONG_TRACE} actions", 3, True)):
        game = towers.make(SEED, {"rate": RATE, "companions": companions})
        if is_long:
            lengthen_trace(game)
        times, work = frames(game, seconds)
        report(label, f"{len(times)} frames, {np.mean(work > 0):.0%} with look-ahead, median {np.median(times):.2f} ms")
        p99 = np.percentile(times, 99)
        report("  p99", f"{p99:.1f} ms", "under 8 ms", p99 < 8)
        report("  p99 of the frames with look-ahead", f"{np.percentile(times[work > 0], 99):.1f} ms")
        report("  worst", f"{times.max():.1f} ms", "at most 33 ms", times.max() <= 33)


if __name__ == "__main__":
    main()
