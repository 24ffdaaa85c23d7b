"""Does a crowd that sets off all at once cause a slow frame? 2,000 agents each start a MoveTo in the same step."""

import gc

import numpy as np
from measuring import open_points, pillars, report, timed

from outwit import bt

AGENTS, FRAME, RUNS, STEADY = 2000, 1 / 60, 5, 120
LEVEL = pillars(720)[0]


def walker() -> bt.Node:
    return bt.MoveTo("goal")


def frames(think_rate: float | None) -> list[float]:
    """The times of the steps until the last has set off, and of the steady ones that follow."""
    world, places = bt.World(LEVEL), open_points(LEVEL, 2 * AGENTS)
    for start, goal in places.reshape(-1, 2, 2).tolist():
        world.spawn(walker, start, speed=3, radius=0.4, board={"goal": tuple(goal)}, think_rate=think_rate)
    gc.collect()
    times, waiting = [], world.agents
    while waiting:
        times.append(timed(lambda: world.step(FRAME)))
        waiting = [each for each in waiting if each.order is None and each.root.status is not bt.Status.SUCCESS]
    return times + [timed(lambda: world.step(FRAME)) for _ in range(STEADY)]


def main() -> None:
    for name, think_rate in (("on every step", None), ("at 10 Hz", 10)):
        # The same step does the same work in every run, so its median leaves out the machine's own hiccups.
        times = np.median([frames(think_rate) for _ in range(RUNS)], axis=0) * 1e3
        steady, worst = times[-STEADY:].mean(), times.max()
        figure = f"worst {worst:.1f} ms, at step {times.argmax() + 1}; steady {steady:.1f} ms; {worst / steady:.1f} x"
        report(f"2,000 MoveTos, thinking {name}", figure, "3 x", worst <= 3 * steady)
        print(f"  The last sets off in step {len(times) - STEADY}.")


if __name__ == "__main__":
    main()
