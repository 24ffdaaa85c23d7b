"""Commands that describe a file."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ... import eqs, models, tools
from ...common.errors import listing
from ...common.text import printable, table


def model(file: Annotated[Path, typer.Argument(help="An ONNX file, from Outwit or from another tool.")]) -> None:
    """Describe a model: what it takes, what it predicts, and its difficulty levels."""
    loaded = models.Model.load(file)
    info = loaded.info
    facts = [
        ("features", loaded.width or "not stated"),
        ("sampled every", f"{info.interval:g} s" if info.interval else "not stated"),
        ("length unit", info.length_unit or "not stated"),
    ]
    features = [
        (name, json.dumps(info.measures[name], ensure_ascii=False) if name in info.measures else "you pass it in")
        for name in info.features
    ]
    outputs = [(name, info.gamma.get(name, "not stated")) for name in info.outputs]
    levels = [(name, "as high as possible" if value is None else value) for name, value in info.levels.items()]
    unnamed = "The file does not name its features. Pass them in order: eqs.ModelScore(file, features=[...])."
    sections = [
        table(facts),
        table([("feature", "computed by"), *features]) if features else unnamed,
        table([("output", "discount"), *outputs]),
        table([("level", "reference"), *levels]),
    ]
    print(*sections, sep="\n\n")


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
    tools.plot(loaded, picture)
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


def inspect(
    file: Annotated[Path, typer.Argument(help="A recording, from bt.Recorder or simulate --recording.")],
    out: Annotated[Path | None, typer.Option(help="The page to write. By default, beside the recording.")] = None,
) -> None:
    """Write one HTML page that replays a recording, with every tree, blackboard and decision."""
    print(printable(f"Open {tools.inspect(file, out)} in a browser."))
