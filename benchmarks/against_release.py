"""Is anything slower than in the first release? The two run in processes of their own, and take turns.

Give the folder that holds the release as `outwit/`, and optionally words that choose among the workloads.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

from measuring import report
from workloads import WORKLOADS

# How fast a process is depends a little on where its memory happens to lie, so there are several of each.
PROCESSES, ROUNDS = 3, 11


def start(environment: dict[str, str], *script: str) -> "subprocess.Popen[str]":
    command = [sys.executable, *(script or [str(Path(__file__).with_name("workloads.py"))])]
    return subprocess.Popen(
        command, env=os.environ | environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def answer(process: "subprocess.Popen[str]", name: str) -> float:
    print(name, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main(release: str, *words: str) -> None:
    if not Path(release, "outwit", "bt").is_dir():
        sys.exit(f"{release} has no outwit/bt. `make .venv-release/outwit` makes one.")
    ratios = {name: [] for name in WORKLOADS if not words or any(word in name for word in words)}
    for _ in range(PROCESSES):
        with start({}) as ours, start({"PYTHONPATH": release}) as theirs:
            for name, found in ratios.items():
                for turn in range(ROUNDS):
                    times = {each: answer(each, name) for each in ((ours, theirs) if turn % 2 else (theirs, ours))}
                    found.append(times[ours] / times[theirs])
    for name, found in ratios.items():
        ratio = statistics.median(found)
        report(name, f"{ratio:.2f} x the release's time", "1.05 x", ratio <= 1.05)


if __name__ == "__main__":
    main(*sys.argv[1:])
