"""How long the README's agent takes to start with no kernels compiled, and how large and quick it is when frozen.

Usage: launching.py RELEASE [cold] [frozen], where RELEASE is the folder that holds the first release as `outwit/`.
It takes several minutes.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measuring import report

ROOT, ROUNDS = Path(__file__).parents[1], 3
PACKAGES = "common", "models", "eqs", "bt", "scenes", "tools"


def run(command: list[object], folder: Path, **settings: object) -> tuple[float, float]:
    """Its seconds on the processor, and on the clock."""
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {name: str(value) for name, value in settings.items()}
    before, start = os.times(), time.perf_counter()
    subprocess.run(list(map(str, command)), cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return used, time.perf_counter() - start


def cold_start(top: Path, release: Path) -> None:
    seconds = {top / "ours": [], release: []}
    for turn in range(ROUNDS):
        for source in list(seconds)[:: -1 if turn % 2 else 1]:
            cache = tempfile.mkdtemp(dir=top)
            seconds[source].append(run([sys.executable, "game.py"], top, PYTHONPATH=source, NUMBA_CACHE_DIR=cache)[0])
    ours, theirs = map(statistics.median, seconds.values())
    figure = f"{ours:.1f} s against {theirs:.1f} s, {ours / theirs:.2f} x the release's time"
    report("a cold start of the README's agent", figure, "0.5 x", ours <= theirs / 2)


def frozen_game(top: Path) -> None:
    run([sys.executable, "-m", "PyInstaller", "--log-level=ERROR", "game.py"], top, PYTHONPATH=top / "ours")
    game = Path(shutil.move(top / "dist" / "game", top / "moved"))
    shutil.rmtree(top / "ours")
    files = sorted(game.rglob("*"))
    size = sum(each.stat().st_size for each in files if each.is_file() and not each.is_symlink()) / 1e6
    report("frozen", f"{size:.0f} MB", "280 MB", size <= 280)

    # A file stands where each folder would be, which stops root too.
    (elsewhere := top / "elsewhere").mkdir()
    (blocked := top / "blocked").touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "TMPDIR"), blocked)
    used, seconds = run([game / "game"], elsewhere, **homes)
    assert (sorted(game.rglob("*")), list(elsewhere.iterdir())) == (files, []), "It wrote something."
    figure = f"{seconds:.1f} s, {used:.1f} s on the processor"
    report("  its first launch, moved and with nowhere to write", figure, "3 s", seconds < 3)


def main(release: str, *parts: str) -> None:
    if not Path(release, "outwit", "bt").is_dir():
        sys.exit(f"{release} has no outwit/bt. `make .venv-release/outwit` makes one.")
    with tempfile.TemporaryDirectory() as folder:
        top, readme = Path(folder), (ROOT / "README.md").read_text(encoding="utf-8")
        (top / "game.py").write_text(re.findall(r"```python\n(.*?)```", readme, re.DOTALL)[0], encoding="utf-8")
        # PyInstaller cannot follow an editable install.
        for name in PACKAGES:
            shutil.copytree(ROOT / name, top / "ours" / "outwit" / name, ignore=shutil.ignore_patterns("__pycache__"))
        if not parts or "cold" in parts:
            cold_start(top, Path(release).resolve())
        if not parts or "frozen" in parts:
            frozen_game(top)


if __name__ == "__main__":
    main(*sys.argv[1:])
