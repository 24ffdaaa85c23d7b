"""The crowd of `crowd.py` at 2,000 and 10,000 agents, against the first release. They take turns, a second each.

Give the folder that holds the release as `outwit/`, and optionally the numbers of agents. Nothing else may be running,
since the time on two threads has to be read from the wall clock.
"""

import gc
import json
import statistics
import sys
import time

from against_release import PROCESSES, answer, start
from crowd import FRAME, outwit_crowd, queries_per_second
from measuring import report

ROUNDS = 7


def serve(count: int) -> None:
    """For each number of threads that it reads, it plays a second and answers with the milliseconds of a step."""
    world = outwit_crowd(count)
    for _ in range(120):
        world.step(FRAME)
    gc.collect()
    gc.freeze()
    for line in sys.stdin:
        if line.strip() == "queries":
            print(queries_per_second(world), flush=True)
            continue
        world.threads, began = json.loads(line), time.perf_counter()
        for _ in range(60):
            world.step(FRAME)
        print((time.perf_counter() - began) / 60 * 1e3, flush=True)


def compare(release: str, count: int) -> None:
    command, rounds = (__file__, "--serve", str(count)), []
    for _ in range(PROCESSES):
        with start({}, *command) as ours, start({"PYTHONPATH": release}, *command) as theirs:
            rates = [answer(each, "queries") for each in (ours, theirs)]
            rounds += [[answer(theirs, "1"), answer(ours, "1"), answer(ours, "2")] for _ in range(ROUNDS)]
    old, one, two = map(statistics.median, zip(*rounds, strict=True))
    gain, on_two = (statistics.median(each[0] / each[column] for each in rounds) for column in (1, 2))
    figure = f"{one:.1f} ms a step, {gain:.2f} x as fast as the release's {old:.1f}"
    report(f"{count:,} agents", figure, "2 x, goal 3 x", gain >= 2)
    report("  on two threads", f"{two:.1f} ms, {on_two:.2f} x")
    report("  queries answered a second", f"{rates[0]:.0f}, and by the release {rates[1]:.0f}")


if __name__ == "__main__":
    if sys.argv[1] == "--serve":
        serve(int(sys.argv[2]))
    else:
        for count in map(int, sys.argv[2:] or (2000, 10_000)):
            compare(sys.argv[1], count)
