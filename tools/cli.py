"""The `outwit` command. Results go to standard output; progress and errors go to standard error."""

import contextlib
import io
import itertools
import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import rich.console
import rich.progress
import typer

from .. import eqs, models
from ..bt import NodeError
from ..common.errors import OutwitError, listing
from ..common.extras import require_extra
from ..common.text import printable, table
from . import batch, plots
from .demo import DIFFICULTIES
from .demo import demo as run_demo

app = typer.Typer(
    help="Game AI for 2D Python games.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

SceneName = Annotated[str, typer.Argument(help="hide-and-seek, or your own as package.module:name.")]
Games = Annotated[int, typer.Option(help="How many games to play.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same games.")]
Jobs = Annotated[int, typer.Option(help="Processes to play in. It does not change the results.")]
Settings = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting of the scene.")]
# So that `--set a=1 b=2` works as well as `--set a=1 --set b=2`.
_MORE_SETTINGS = {"allow_extra_args": True}


@app.command()
def demo(
    out: Annotated[Path, typer.Option(help="The folder for the pictures.")] = Path("out"),
    level: Annotated[Path | None, typer.Option(help="A level file to play on, in place of the pillars.")] = None,
    walls: Annotated[str | None, typer.Option(help="That level's wall layer.")] = None,
    games: Games = 100,
    seed: Seed = 0,
) -> None:
    """Let five enemies hunt a scripted player, and draw what they were thinking."""
    with _progress("Playing (the first run also compiles)") as progress:
        result = run_demo(out, level, walls, games, seed, progress)
    rows = [
        (name, f"{run.mean():.2f}", f"{run.mean('duration'):.1f}", f"{_share(run, 'caught'):.0%}")
        for name, run in result.runs.items()
    ]
    print(f"Hide and seek, {games} games per enemy. Means, with 95% confidence intervals.\n")
    print(table([("enemy", "items collected", "seconds", "caught"), *rows]), end="\n\n")
    for easier, harder in itertools.pairwise(DIFFICULTIES):
        print(f"{easier} minus {harder}, game by game: {result.runs[easier].minus(result.runs[harder]):+.2f} items")
    print(f"\nPictures: {printable(listing(result.pictures))}")


@app.command(context_settings=_MORE_SETTINGS)
def simulate(
    context: typer.Context,
    scene: SceneName,
    games: Games = 100,
    seed: Seed = 0,
    settings: Settings = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every game and the summary as JSON.")] = False,
    jobs: Jobs = 1,
) -> None:
    """Play games without a window, and report their results."""
    with _progress("Playing") as progress, contextlib.redirect_stdout(sys.stderr):
        run = batch.simulate(scene, games, seed, _pairs(settings, context), jobs, progress)
    summary = run.summary
    if as_json:
        print(json.dumps({"games": run.games, "summary": summary}))
        return
    outcomes = listing(f"{count} {name}" for name, count in summary["outcomes"].items())
    means = [(key, f"{run.mean(key):.2f}") for key in summary if key not in ("games", "outcomes")]
    print(printable(f"{games} games: {outcomes}"), table([("", "mean (95% interval)"), *means]), sep="\n\n")


@app.command(context_settings=_MORE_SETTINGS)
def train(
    context: typer.Context,
    scene: SceneName,
    out: Annotated[Path, typer.Option(help="The ONNX file to write.")],
    games: Games = 400,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = 1,
) -> None:
    """Record games, learn to predict their events, and write the model as ONNX."""
    require_extra("train", "torch", "onnx")
    if out.is_dir():
        raise OutwitError(f"--out {out} is a folder. Give the name of a file, such as model.onnx.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with _progress("Recording") as progress:
        dataset = batch.record(scene, games, seed, _pairs(settings, context), jobs, progress)
    with _progress("Training") as progress:
        trained = models.train(dataset, models.Training(seed=seed), progress)
    trained.export(out)
    print(f"Learned from {len(dataset):,} samples of {games} games, and wrote {printable(out)}.\n")
    print(
        table(
            [
                ("prediction", "R2 on held-out games"),
                *((name, f"{fit:.2f}") for name, fit in trained.fit.items()),
            ]
        )
    )


@app.command()
def level(
    file: Annotated[Path, typer.Argument(help="A Tiled, LDtk, Moving AI, GeoJSON or ASCII level.")],
    out: Annotated[Path | None, typer.Option(help="The picture to write. By default, out/NAME.png.")] = None,
    walls: Annotated[list[str] | None, typer.Option(help="A layer that blocks; may be repeated.")] = None,
    tiles: Annotated[str, typer.Option(help="cells, or shapes for the tileset's collision shapes.")] = "cells",
    values: Annotated[list[str] | None, typer.Option(help="An LDtk IntGrid value that blocks.")] = None,
    name: Annotated[str | None, typer.Option("--level", help="The LDtk level.")] = None,
    line_width: Annotated[float | None, typer.Option(help="How thick polylines are as walls.")] = None,
) -> None:
    """Summarise a level, and draw it as the agents will see it."""
    loaded = eqs.Level.load(file, walls or None, tiles, values or None, name, line_width)  # pyright: ignore
    print(_describe(loaded))
    picture = out or Path("out", f"{file.stem}.png")
    plots.plot(loaded, picture)
    print(f"\nPicture: {printable(picture)}")


def _describe(level: eqs.Level) -> str:
    assert level.source is not None
    source, (x0, y0, x1, y1) = level.source, level.bounds
    kinds = Counter(marker.kind or "without a class" for marker in level.markers)
    facts = [
        ("format", source.format),
        *([("level", f"{source.level}, of {listing(source.levels)}")] if source.levels else []),
        ("bounds", f"x {x0:g} to {x1:g}, y {y0:g} to {y1:g}"),
        ("wall area", f"{level.obstacles.area:,.0f}"),
        ("markers", listing(f"{count} {kind}" for kind, count in kinds.most_common())),
    ]
    layers = [(each.path, f"{each.count:,} {each.kind}", "walls" if each.is_wall else "") for each in source.layers]
    return f"{table(facts)}\n\n{table([('layer', 'holds', 'used as'), *layers])}"


def _share(run: batch.Simulation, outcome: str) -> float:
    return sum(game["outcome"] == outcome for game in run.games) / len(run.games)


def _pairs(settings: list[str] | None, context: typer.Context) -> dict[str, str]:
    pairs = [each.partition("=") for each in (*(settings or ()), *context.args)]
    for key, equals, _ in pairs:
        if not equals:
            raise OutwitError(f'"{key}" is not a setting. Write --set key=value.')
    return {key.strip(): value for key, _, value in pairs}


@contextlib.contextmanager
def _progress(label: str) -> Iterator[Callable[[float], None]]:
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


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A layer's name may not exist in the console's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(app(standalone_mode=False))
    except typer.Abort:
        sys.exit("Interrupted.")
    except (OutwitError, OSError) as error:
        sys.exit(f"error: {printable(error)}")
    except NodeError as error:
        if not isinstance(error.__cause__, OutwitError):
            raise
        sys.exit(f"error: {printable(error)}")
    except Exception as error:
        # A mistake in the arguments. Its class belongs to click, which typer may or may not bundle.
        if not hasattr(error, "format_message"):
            raise
        message = error.format_message()  # pyright: ignore[reportAttributeAccessIssue]
        sys.exit(f"error: {printable(message)} See outwit --help." if message else 2)
