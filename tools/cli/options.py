"""What the commands share: options, progress, and runs that survive an interruption."""

import contextlib
import hashlib
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated, Any

import rich.console
import rich.progress
import typer

from ...common.errors import OutwitError
from ...scenes.protocol import BUNDLED
from .. import workers

SCENE_HELP = f"{', '.join(BUNDLED)}, or your own as package.module:name."

SceneName = Annotated[str, typer.Argument(help=SCENE_HELP)]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler to play on, in place of jobs.")]
Games = Annotated[int, typer.Option(help="How many games to play.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same games.")]
Jobs = Annotated[int, typer.Option(help="Processes to play in. It does not change the results.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the scene.")]


def pairs(written: Iterable[str]) -> dict[str, str]:
    parts = [each.partition("=") for each in written]
    for key, equals, _ in parts:
        if not equals:
            raise OutwitError(f'"{key}" is not a setting. Write it as key=value.')
    return {key.strip(): value for key, _, value in parts}


def names(written: Iterable[str] | None) -> list[str]:
    """From an option that may be repeated, or hold several names with commas between."""
    return [name.strip() for each in written or () for name in each.split(",") if name.strip()]


def file_to_write(path: Path) -> Path:
    """Checked before the work, and not after."""
    if path.is_dir():
        raise OutwitError(f"--out {path} is a folder. Give the name of a file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextlib.contextmanager
def batch(label: str, context: typer.Context) -> Iterator[dict[str, Any]]:
    """The arguments that all batch functions take, from the command's options.

    Finished games go to a file in the current folder, which is removed once the command has succeeded.
    """
    given = context.params
    arguments = {key: given[key] for key in ("scene", "games", "seed")}
    arguments["settings"] = pairs([*(given["settings"] or ()), *context.args])
    others = sorted(
        (key, value) for key, value in given.items() if key not in ("settings", "jobs", "cluster", "as_json")
    )
    run = context.info_name, others, sorted(arguments["settings"].items())
    keep = Path(f"outwit-unfinished-{hashlib.sha256(repr(run).encode()).hexdigest()[:8]}.sqlite")
    if keep.exists():
        print(f"Going on from the games in {keep}. Delete it to start afresh.", file=sys.stderr)
    pool = _quiet_cluster(given["cluster"]) if given["cluster"] else contextlib.nullcontext(given["jobs"])
    try:
        with pool as jobs, progress_bar(label) as progress, contextlib.redirect_stdout(sys.stderr):
            yield {**arguments, "jobs": jobs, "progress": progress, "keep": keep if os.access(".", os.W_OK) else None}
    except BaseException as error:
        note = f"The finished games are kept in {keep}: run the same command to go on." if keep.exists() else ""
        if isinstance(error, KeyboardInterrupt):
            print(f"Interrupted. {note}", file=sys.stderr)
            raise typer.Exit(130) from None
        if note:
            error.add_note(note)
        raise
    keep.unlink(missing_ok=True)


@contextlib.contextmanager
def _quiet_cluster(address: str) -> Iterator[Executor]:
    """Dask logs pages of tracebacks when it loses the scheduler, which the command reports in one line."""
    with workers.cluster(address) as executor:
        for name in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        yield executor


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """A bar in a terminal. In a log, one line for each quarter."""
    console = rich.console.Console(stderr=True)
    if console.is_terminal:
        with rich.progress.Progress(console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=1)
            yield lambda share: bar.update(task, completed=share)
        return
    quarters = {0}

    def log(share: float) -> None:
        if int(4 * share) not in quarters:
            quarters.add(int(4 * share))
            print(f"{label}: {share:.0%}", file=sys.stderr)

    yield log
