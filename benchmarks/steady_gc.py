"""The worst frames of the crowd with and without `SteadyGC`, in processor time. `--hour` also watches its memory."""

import argparse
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hour", action="store_true")
    for is_steady in (False, True):
        with outwit_crowd() as world:
            frame_times(world, 120)
            if is_steady:
                world.add_system(bt.SteadyGC())
            times = frame_times(world, 3600)
            ratio = times.max() / np.median(times)
            figure = f"median {np.median(times):.1f} ms, worst {times.max():.1f}: {ratio:.1f} x"
            report("with SteadyGC" if is_steady else "without", figure, "2.5 x", ratio <= 2.5 if is_steady else None)
            for minute in range(10, 61, 10) if is_steady and parser.parse_args().hour else ():
                frame_times(world, 36_000)
                report(f"  after {minute} minutes", f"{sys.getallocatedblocks():,} blocks")


if __name__ == "__main__":
    main()
