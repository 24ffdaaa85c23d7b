"""Commands that play games and report on them."""

import itertools
import json
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from ... import tools
from ...common.errors import listing
from ...common.text import printable, table
from ..demo import DIFFICULTIES
from .options import Cluster, Games, Jobs, SceneName, Seed, Settings, batch, pairs, progress_bar


def demo(
    out: Annotated[Path, typer.Option(help="The folder for the pictures.")] = Path("out"),
    level: Annotated[Path | None, typer.Option(help="A level file to play on, in place of the pillars.")] = None,
    walls: Annotated[str | None, typer.Option(help="That level's wall layer.")] = None,
    games: Games = 100,
    seed: Seed = 0,
) -> None:
    """Let five enemies hunt a scripted player, and draw what they were thinking."""
    with progress_bar("Playing (the first run also compiles)") as progress:
        result = tools.demo(out, level, walls, games, seed, progress)
    print(f"Hide and seek, {games} games per enemy. Means, with 95% confidence intervals.\n")
    print(_comparison(result, "items collected"), end="\n\n")
    for easier, harder in itertools.pairwise(DIFFICULTIES):
        print(f"{easier} minus {harder}, game by game: {result.runs[easier].minus(result.runs[harder]):+.2f} items")
    print(f"\nPictures: {printable(listing(result.pictures))}")


def simulate(
    context: typer.Context,
    scene: SceneName,
    games: Games = 100,
    seed: Seed = 0,
    settings: Settings = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every game and the summary as JSON.")] = False,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Play games without a window, and report their results."""
    with batch("Playing", context) as arguments:
        run = tools.simulate(**arguments)
    summary = run.summary
    if run.director and run.director.unreachable:
        print(f"warning: {run.director.unreachable}", file=sys.stderr)
    if as_json:
        print(json.dumps({"games": run.games, "summary": summary}))
        return
    means = [(key, f"{run.mean(key):.2f}") for key in summary if key not in ("games", "outcomes", "director")]
    print(printable(f"{games} games: {_outcomes(run)}"), table([("", "mean (95% interval)"), *means]), sep="\n\n")
    if run.director:
        print(f"\nThe director aimed at {run.director.target:g}, and ended at reference {run.director.reference:.3g}.")


def report(
    context: typer.Context,
    scene: SceneName,
    out: Annotated[Path, typer.Option(help="The folder for the pictures.")] = Path("out"),
    enemy: Annotated[
        list[str] | None,
        typer.Option(help='Settings of one enemy, as "patrol=sight knowledge=fair". By default, each model level.'),
    ] = None,
    games: Games = 200,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Compare enemies, with box plots of score and duration and heat maps of positions."""
    enemies = {each: pairs(re.split(r"[ ,]+(?=\w+=)", each.strip())) for each in enemy or ()}
    with batch("Playing", context) as arguments:
        result = tools.report(out=out, enemies=enemies, **arguments)
    print(f"{games} games per enemy. Means, with 95% confidence intervals.\n")
    print(_comparison(result, "score"), printable(f"Pictures: {listing(result.pictures)}"), sep="\n\n")
    if len(result.pictures) == 1:
        print("For heat maps, give the game a method positions() that returns points by name.")


def _comparison(result: tools.Report, score: str) -> str:
    rows = [
        (name, f"{run.mean():.2f}", f"{run.mean('duration'):.1f}", _outcomes(run)) for name, run in result.runs.items()
    ]
    return table([("enemy", score, "seconds", "outcomes"), *rows])


def _outcomes(run: tools.Simulation) -> str:
    return listing(f"{count} {name}" for name, count in run.summary["outcomes"].items())
