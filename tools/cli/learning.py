"""Commands that record games, train models and calibrate them."""

import dataclasses
import zipfile
from pathlib import Path
from typing import Annotated, Any

import typer

from ... import models, tools
from ...common.errors import OutwitError
from ...common.extras import require_extra
from ...common.text import printable, table
from ...scenes import find_scene
from ..habits import habits_of
from .options import (
    SCENE_HELP,
    Cluster,
    Games,
    Jobs,
    SceneName,
    Seed,
    Settings,
    batch,
    file_to_write,
    names,
    pairs,
    progress_bar,
)

_LOGS = "Reading logs"


def record(
    context: typer.Context,
    scene: SceneName,
    out: Annotated[Path, typer.Option(help="The dataset to write, such as games.npz.")],
    games: Games = 400,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Record games, to train on later with --data."""
    file_to_write(out)
    with batch("Recording", context) as arguments:
        dataset = tools.record(**arguments)
        dataset.save(out)
    print(printable(f"Wrote {len(dataset):,} samples of {games} games to {out}."))


def train(
    context: typer.Context,
    out: Annotated[Path, typer.Option(help="The ONNX file to write. A value function's fit is drawn beside it.")],
    scene: Annotated[str | None, typer.Argument(help=f"{SCENE_HELP} With --data, it is not played.")] = None,
    games: Games = 400,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = 1,
    cluster: Cluster = None,
    gamma: Annotated[
        list[str] | None, typer.Option(help="The discount per sample: 0.9, capture=0.95 or capture=0.8,0.97.")
    ] = None,
    steps: Annotated[int, typer.Option(help="How many batches to learn from.")] = models.Training.steps,
    weight_decay: Annotated[float, typer.Option(help="Try 1 for few games or very noisy events.")] = 0.0,
    rounds: Annotated[int, typer.Option(help="Record and train this often, each time with the model before.")] = 1,
    data: Annotated[
        list[Path] | None, typer.Option(help="A CSV or Parquet log, a dataset, or kept play.", rich_help_panel=_LOGS)
    ] = None,
    events: Annotated[
        list[str] | None, typer.Option(help="Event columns. By default, those named event_*.", rich_help_panel=_LOGS)
    ] = None,
    features: Annotated[
        list[str] | None, typer.Option(help="Feature columns. By default, all the rest.", rich_help_panel=_LOGS)
    ] = None,
    interval: Annotated[
        float | None, typer.Option(help="Seconds between samples. By default, the log's.", rich_help_panel=_LOGS)
    ] = None,
    episode: Annotated[str, typer.Option(help="The column that names the game.", rich_help_panel=_LOGS)] = "episode",
    time: Annotated[str, typer.Option(help="The column of seconds.", rich_help_panel=_LOGS)] = "time",
) -> None:
    """Learn to predict events or a player's habits, from a scene's games or from logs, and write the model as ONNX."""
    if not (scene or data):
        raise OutwitError("Give a scene to play, or --data FILE to read.")
    if data:
        # `--data *.csv` leaves all files but the first as arguments, where one passes for the scene.
        if scene and Path(scene).is_file():
            data, scene = [*data, Path(scene)], None
        data = [*data, *map(Path, context.args)]
        if settings or rounds != 1:
            raise OutwitError("--set and --rounds are for playing a scene. Leave them out with --data.")
        if any(file.exists() and out.exists() and file.samefile(out) for file in data):
            raise OutwitError(f"--out {out} would replace the data. Give it another name.")
    if data and scene and (train_from := getattr(find_scene(scene), "train_from", None)):
        train_from(data, file_to_write(out))
        print(printable(f"Wrote {out}."))
        return
    if scene and not data and habits_of(scene, pairs([*(settings or ()), *context.args])):
        if gamma or weight_decay or (steps, rounds) != (models.Training.steps, 1):
            raise OutwitError("These settings train habits. Leave out --gamma, --steps, --weight-decay and --rounds.")
        _train_habits(context, file_to_write(out))
        return
    require_extra("train", "torch", "onnx")
    training = models.Training(gamma=_discounts(gamma or []), steps=steps, weight_decay=weight_decay, seed=seed)
    file_to_write(out)
    if data:
        columns = {"events": names(events), "features": names(features), "episode": names([episode]), "time": time}
        dataset = _read(data, interval, columns)
        cut_off = sum(not each.ended for each in dataset.episodes)
        print(f"Read {len(dataset):,} samples of {len(dataset.episodes)} games; {cut_off} count as cut off.")
        with progress_bar("Training") as progress:
            trained = models.train(dataset, training, progress)
    else:
        with batch("Training", context) as arguments:
            trained = tools.train_on(**arguments, rounds=rounds, training=training, folder=out.parent)
    trained.export(out)
    tools.plot(trained, picture := out.with_name(f"{out.stem}-fit.png"))
    print(printable(f"Wrote {out} and {picture}."), "On held-out games, beside always predicting the mean:\n")
    rows = [
        (name, f"{fit.r2:.2f}", *(f"{each:.3g}" for each in errors))
        for name, fit in trained.checks.items()
        for errors in [(fit.error, fit.baseline_error, fit.calibration_error, fit.baseline_calibration_error)]
    ]
    print(table([("prediction", "R2", "error", "baseline's", "calibration error", "baseline's"), *rows]))


def _train_habits(context: typer.Context, out: Path) -> None:
    with batch("Playing", context) as arguments:
        trained = tools.train_habits_on(**arguments)
        trained.export(out)
    print(printable(f"Wrote {out}, with the habits of {trained.habits.games} games."))
    print(
        f"Of {trained.choices} choices in the last games, it foresaw {trained.hits:.0%}, and the plain guess "
        f"{trained.plain_hits:.0%}. Its trust in the habits is {trained.habits.trust:.0%}."
    )


def _read(files: list[Path], interval: float | None, columns: dict[str, Any]) -> models.Dataset:
    parts: list[models.Dataset] = []
    for file in files:
        if zipfile.is_zipfile(file) and file.suffix.lower() not in (".xlsx", ".ods", ".zip"):
            parts.append(models.Dataset.load(file))
        else:
            # The first file sets the order of the features, and the interval, for the rest.
            like: dict[str, Any] = (
                {"features": parts[0].features, "interval": parts[0].interval} if parts else {"interval": interval}
            )
            parts.append(models.read_log(file, **columns | like))
    # Training holds the last games out, and those should come from every file alike.
    placed = [(index / len(part.episodes), each) for part in parts for index, each in enumerate(part.episodes)]
    episodes = tuple(each for _, each in sorted(placed, key=lambda pair: pair[0]))
    return dataclasses.replace(models.Dataset.join(parts), episodes=episodes)


def _discounts(written: list[str]) -> Any:
    try:
        by_event: dict[str, list[float]] = {}
        for event, _, values in (each.rpartition("=") for each in written):
            by_event.setdefault(event, []).extend(map(float, values.split(",")))
        if "" not in by_event or len(by_event) == 1:
            return by_event.get("", by_event)
    except ValueError:
        pass
    raise OutwitError(f"--gamma takes one discount for all, as 0.9, or some by event, as capture=0.9, not {written}.")


def calibrate(
    context: typer.Context,
    scene: SceneName,
    out: Annotated[Path, typer.Option(help="The copy of the model to write. A picture of the curve goes beside it.")],
    levels: Annotated[str, typer.Option(help="How many, or their names from easy to hard, as low,mid,high.")] = "5",
    players: Annotated[list[str] | None, typer.Option(help="Values of the setting player to average over.")] = None,
    highest: Annotated[float, typer.Option(help="The largest reference value to try.")] = 1.0,
    games: Annotated[int, typer.Option(help="How many games to play at each reference value.")] = 300,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Find evenly spaced difficulty levels for the scene's model, or for that of --set model=FILE."""
    require_extra("train", "onnx")
    file_to_write(out)
    wanted = int(levels) if levels.isdecimal() else names([levels])
    with batch("Sweeping", context) as arguments:
        found = tools.calibrate(levels=wanted, players=names(players), highest=highest, **arguments)
        found.export(out)
    tools.plot(found, picture := out.with_name(f"{out.stem}-levels.png"))
    rows = [(name, f"{reference:g}", f"{found.expected[name]:.2f}") for name, reference in found.levels.items()]
    print(
        table([("level", "reference", "expected score"), *rows]), printable(f"Wrote {out} and {picture}."), sep="\n\n"
    )
