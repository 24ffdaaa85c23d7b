"""How long the README's agent takes to start with no kernels compiled, and how large and quick it is when frozen.

Usage: launching.py RELEASE [cold] [frozen], where RELEASE is the folder that holds the first release as `outwit/`.
It takes several minutes.
"""

import compileall
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import report

ROOT, ROUNDS = Path(__file__).parents[1], 2
PACKAGES = "common", "models", "eqs", "bt", "scenes", "tools"


def install(source: Path, folder: Path) -> None:
    """As pip would. PyInstaller cannot follow an editable install."""
    for name in PACKAGES:
        shutil.copytree(source / name, folder / "outwit" / name, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder, quiet=1)


def environment(**settings: object) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return kept | {name: str(value) for name, value in settings.items()}


def processor_seconds(command: list[object], folder: Path, **settings: object) -> float:
    """The game ends by printing them."""
    printed = subprocess.check_output(list(map(str, command)), cwd=folder, env=environment(**settings), text=True)
    return float(printed.split()[-1])


def cold_start(top: Path) -> None:
    """The two share one core, so that a slow spell of the machine hits both alike. We start twice meanwhile."""

    def start(source: Path) -> float:
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        cache = tempfile.mkdtemp(dir=top)
        return processor_seconds([sys.executable, "game.py"], top, PYTHONPATH=source, NUMBA_CACHE_DIR=cache)

    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        runs = one.map(start, [top / "ours"] * 2 * ROUNDS), other.map(start, [top / "release"] * ROUNDS)
        ours, theirs = map(statistics.mean, runs)
    figure = f"{ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} x the release's time"
    report("a cold start of the README's agent", figure, "0.5 x", ours <= theirs / 2)


def frozen_game(top: Path) -> None:
    build = [sys.executable, "-m", "PyInstaller", "--log-level=ERROR", "game.py"]
    subprocess.run(build, cwd=top, env=environment(PYTHONPATH=top / "ours"), check=True)
    game = Path(shutil.move(top / "dist" / "game", top / "moved"))
    shutil.rmtree(top / "ours")
    files = sorted(game.rglob("*"))
    size = sum(each.stat().st_size for each in files if each.is_file() and not each.is_symlink()) / 1e6
    report("frozen", f"{size:.0f} MB", "280 MB", size <= 280)

    # A file stands where each folder would be, which stops root too.
    (elsewhere := top / "elsewhere").mkdir()
    (blocked := top / "blocked").touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "TMPDIR"), blocked)
    start = time.perf_counter()
    used, seconds = processor_seconds([game / "game"], elsewhere, **homes), time.perf_counter() - start
    assert (sorted(game.rglob("*")), list(elsewhere.iterdir())) == (files, []), "It wrote something."
    figure = f"{seconds:.1f} s, {used:.1f} s on the processor"
    report("  its first launch, moved and with nowhere to write", figure, "3 s", seconds < 3)


def main(release: str, *parts: str) -> None:
    if not Path(release, "outwit", "bt").is_dir():
        sys.exit(f"{release} has no outwit/bt. `make .venv-release/outwit` makes one.")
    with tempfile.TemporaryDirectory() as folder:
        top, readme = Path(folder), (ROOT / "README.md").read_text(encoding="utf-8")
        agent = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)[0]
        (top / "game.py").write_text(f"{agent}import time\nprint(time.process_time())\n", encoding="utf-8")
        install(ROOT, top / "ours")
        install(Path(release, "outwit"), top / "release")
        if not parts or "cold" in parts:
            cold_start(top)
        if not parts or "frozen" in parts:
            frozen_game(top)


if __name__ == "__main__":
    main(*sys.argv[1:])
