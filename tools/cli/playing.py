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
        result = tools.demo(out, level, walls, games, seed, progress=progress)
    print(f"Hide and seek, {games} games per enemy. Means, with 95% confidence intervals.\n")
    print(_comparison(result, "items collected"), end="\n\n")
    for easier, harder in itertools.pairwise(DIFFICULTIES):
        print(f"{easier} minus {harder}, game by game: {result.runs[easier].minus(result.runs[harder]):+.2f} items")
    print("\nIn the dark, against a scripted player with a private route. Items in the later half of each sitting:")
    for name, runs in result.sittings.items():
        scores = (game["score"] for run in runs for game in run.games[len(run.games) // 2 :])
        print(f"{name}: {tools.Interval.of(scores):.2f}")
    print()
    print(printable(f"Pictures: {listing(result.pictures)}"), printable(f"To see why: {result.page}"), sep="\n")


def simulate(
    context: typer.Context,
    scene: SceneName,
    games: Games = 100,
    seed: Seed = 0,
    settings: Settings = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every game and the summary as JSON.")] = False,
    jobs: Jobs = 1,
    cluster: Cluster = None,
    recording: Annotated[Path | None, typer.Option(help="A file to record one game in, for `outwit inspect`.")] = None,
    game: Annotated[int, typer.Option(help="Which game to record, counting from 0.")] = 0,
) -> None:
    """Play games without a window, and report their results."""
    with batch("Playing", context) as arguments:
        if recording:
            tools.replay(scene, recording, game, seed, arguments["settings"])
            print(printable(f"Recorded game {game}. To see it: outwit inspect {recording}"))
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
    playtest: Annotated[
        list[Path] | None, typer.Option(help="Report on people's games from `outwit play --playtest`, and play none.")
    ] = None,
    games: Games = 200,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Compare enemies, with box plots of score and duration and heat maps of positions."""
    enemies = {each: pairs(re.split(r"[ ,]+(?=\w+=)", each.strip())) for each in enemy or ()}
    if playtest:
        result = tools.report_playtest(scene, out, [*playtest, *context.args])
    else:
        with batch("Playing", context) as arguments:
            result = tools.report(out=out, enemies=enemies, **arguments)
    print("Means, with 95% confidence intervals.\n")
    print(_comparison(result, "score"), printable(f"Pictures: {listing(result.pictures)}"), sep="\n\n")
    if len(result.pictures) == 1:
        print("For heat maps, give the game a method positions() that returns points by name.")


def play(
    context: typer.Context,
    scene: SceneName,
    seed: Annotated[int | None, typer.Option(help="By default, a new one each time.")] = None,
    settings: Settings = None,
    watch: Annotated[bool, typer.Option("--watch", help="Leave the playing to a script.")] = False,
    playtest: Annotated[
        Path | None, typer.Option(help="Draw each enemy in secret, ask how hard it felt, and add that to this file.")
    ] = None,
    keep_play: Annotated[
        Path | None, typer.Option(help="Add your play to this file, for `outwit train --data`.")
    ] = None,
    recording: Annotated[Path | None, typer.Option(help="Record the latest game, for `outwit inspect`.")] = None,
    floor: Annotated[float | None, typer.Option(help="The height of the floor to show at first.")] = None,
    live: Annotated[bool, typer.Option("--live", help="Print the address of a page to pause and tune it on.")] = False,
) -> None:
    """Play or watch a scene in a window. Storyteller is played here, in the terminal."""
    files = {"playtest": playtest, "keep_play": keep_play, "recording": recording}
    tools.play(scene, seed, pairs([*(settings or ()), *context.args]), watch=watch, floor=floor, live=live, **files)


def _comparison(result: tools.Report, score: str) -> str:
    rows = [
        (name, f"{run.mean():.2f}", f"{run.mean('duration'):.1f}", _outcomes(run)) for name, run in result.runs.items()
    ]
    return table([("enemy", score, "seconds", "outcomes"), *rows])


def _outcomes(run: tools.Simulation) -> str:
    return listing(f"{count} {name}" for name, count in run.summary["outcomes"].items())
