"""The worst frames of the crowd with and without `SteadyGC`, in processor time. `--hour` watches memory instead."""

import argparse
import resource
import sys
import time

import numpy as np
from crowd import FRAME, outwit_crowd
from measuring import report

from outwit import bt


def frame_times(world: bt.World, count: int) -> np.ndarray:
    times = []
    for _ in range(count):
        start = time.thread_time()
        world.step(FRAME)
        times.append(1e3 * (time.thread_time() - start))
    return np.array(times)


def worst_frames() -> None:
    for is_steady in (False, True):
        with outwit_crowd() as world:
            frame_times(world, 120)
            if is_steady:
                world.add_system(bt.SteadyGC())
            times = frame_times(world, 3600)
            ratio = times.max() / np.median(times)
            figure = f"median {np.median(times):.1f} ms, worst {times.max():.1f}: {ratio:.1f} x"
            report("with SteadyGC" if is_steady else "without", figure, "2.5 x", ratio <= 2.5 if is_steady else None)


def memory_over_an_hour(count: int = 125) -> None:
    with outwit_crowd(count) as world:
        world.add_system(bt.SteadyGC())
        for minute in range(10, 61, 10):
            frame_times(world, 36_000)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
            report(f"{count} agents after {minute} minutes", f"{sys.getallocatedblocks():,} blocks, {peak:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hour", action="store_true")
    (memory_over_an_hour if parser.parse_args().hour else worst_frames)()


if __name__ == "__main__":
    main()
