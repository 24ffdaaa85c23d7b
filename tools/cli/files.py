"""Commands that describe a file."""

import json
import math
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ... import eqs, models, tools
from ...common.errors import listing
from ...common.text import printable, table
from .. import looks
from ..drawing import figures, levels
from ..floors import floors_of
from . import meshes

_MOST_ROWS = 40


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
    file: Annotated[
        Path, typer.Argument(help="A Tiled, LDtk, Moving AI, GeoJSON or ASCII level, or a glTF, GLB or OBJ mesh.")
    ],
    out: Annotated[Path | None, typer.Option(help="The picture to write. By default, out/NAME.png.")] = None,
    walls: Annotated[
        list[str] | None, typer.Option(help="A layer, or a class of objects, that blocks; may be repeated.")
    ] = None,
    tiles: Annotated[str, typer.Option(help="cells, or shapes for the tileset's collision shapes.")] = "cells",
    values: Annotated[list[str] | None, typer.Option(help="An LDtk IntGrid value that blocks.")] = None,
    name: Annotated[str | None, typer.Option("--level", help="The LDtk level, or '*' for its whole world.")] = None,
    line_width: Annotated[float | None, typer.Option(help="How thick polylines are as walls.")] = None,
    radius: Annotated[float, typer.Option(help="Of the body that should be able to get everywhere.")] = 0.0,
    start: Annotated[str | None, typer.Option(help="The marker that it sets out from.")] = None,
    authored: Annotated[
        bool | None, typer.Option(help="Whether to read areas, links, doors and floors. By default, as the map says.")
    ] = None,
    up: Annotated[str | None, typer.Option(help="A mesh's up axis: y, the default, or z.")] = None,
    height: Annotated[float | None, typer.Option(help="Of those who walk on a mesh. By default, 2.")] = None,
    climb: Annotated[float | None, typer.Option(help="Their highest step.")] = None,
    slope: Annotated[float | None, typer.Option(help="Their steepest ground, in degrees.")] = None,
    eye: Annotated[float | None, typer.Option(help="How far above the floor they see, for --bake.")] = None,
    cell: Annotated[float | None, typer.Option(help="How finely a mesh is sampled.")] = None,
    nodes: Annotated[list[str] | None, typer.Option(help="A part of a mesh to use, or with ! to leave out.")] = None,
    navmesh: Annotated[str | None, typer.Option(help="A node or a file that is the walkable surface.")] = None,
    bake: Annotated[Path | None, typer.Option(help="A .bake file to write, with the surface for --radius.")] = None,
) -> None:
    """Summarise a level, draw it as the agents will see it, and warn of places that cannot be reached."""
    flat: Any = walls or None, tiles, values or None, name, line_width, authored
    mesh: Any = {"up": up, "height": height, "climb": climb, "slope": slope, "eye": eye, "cell": cell}
    loaded = eqs.Level.load(file, *flat, **mesh, nodes=nodes or None, navmesh=navmesh)
    places = [] if loaded.up else tools.find_unreachable(loaded, radius, start)
    warnings = list(meshes.warnings(loaded, radius, start)) if loaded.up else places
    print(*(meshes.describe(loaded, radius) if loaded.up else _describe(loaded)), sep="\n\n")
    if bake:
        print(f"\nBake: {printable(loaded.save_bake(bake))}")
    figure, picture = tools.plot(loaded), out or Path("out", f"{file.stem}.png")
    if places:
        levels.mark_unreachable(figure, loaded, places)
    figures.save(figure, picture)
    print(f"\nPicture: {printable(picture)}", flush=True)
    for number, place in enumerate(warnings[:_MOST_ROWS], start=1):
        print(f"Warning {number}: {place}", file=sys.stderr)
    if len(warnings) > _MOST_ROWS:
        where = ", which tools.find_unreachable lists" if places else ""
        print(f"And {len(warnings) - _MOST_ROWS:,} more{where}.", file=sys.stderr)


def _describe(level: eqs.Level) -> Iterator[str]:
    assert level.source is not None
    source, (x0, y0, x1, y1), floors = level.source, level.bounds, floors_of(level)
    kinds = Counter(marker.kind or "without a class" for marker in level.markers)
    facts = [
        ("format", source.format),
        *([("level", f"{source.level}, of {listing(source.levels)}")] if source.levels else []),
        ("bounds", f"x {x0:g} to {x1:g}, y {y0:g} to {y1:g}"),
        *([] if None in floors else [("floors", ", ".join(f"{height:g}" for height in floors))]),
        ("wall area", f"{sum(flat.obstacles.area for flat in floors.values()):,.0f}"),
        ("markers", listing(f"{count} {kind}" for kind, count in kinds.most_common())),
    ]
    yield table(facts)
    layers = [(each.path, f"{each.count:,} {each.kind}", "walls" if each.is_wall else "") for each in source.layers]
    yield table([("layer", "holds", "used as"), *layers])
    areas, doors, cover = [], [], []
    for height, flat in floors.items():
        on = () if height is None else (f"{height:g}",)
        areas += [(name, each.kind, looks.describe_area(each), *on) for name, each in flat.areas.items()]
        doors += [(name, _state(each), each.key or "", *on) for name, each in flat.doors.items()]
        cover += [(name, f"{each.height:g}", *on) for name, each in flat.overlays.items() if looks.is_low_cover(each)]
    floor = () if None in floors else ("floor",)
    yield from _listed(("area", "kind", "ground", *floor), areas)
    yield from _listed(("door", "is", "key", *floor), doors)
    yield from _listed(("low cover", "height", *floor), cover)
    yield from _listed(
        ("link", "kind", "from", "to", "way", "cost"), [_link_row(*each) for each in level.links.items()]
    )


def _listed(heading: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    if rows:
        rest = f"\nand {len(rows) - _MOST_ROWS:,} more" if len(rows) > _MOST_ROWS else ""
        yield table([heading, *rows[:_MOST_ROWS]]) + rest


def _state(door: eqs.Door) -> str:
    return "open" if door.is_open else "shut" if door.key is None else "locked"


def _link_row(name: str, link: eqs.Link) -> tuple[str, ...]:
    start, end = (f"({', '.join(f'{axis:g}' for axis in point)})" for point in (link.start, link.end))
    cost = "only a walker's own" if link.cost == math.inf else f"{link.cost:g}"
    return name, link.kind, start, end, "both ways" if link.both_ways else "one way", cost


def inspect(
    file: Annotated[Path, typer.Argument(help="A recording, from bt.Recorder or simulate --recording.")],
    out: Annotated[Path | None, typer.Option(help="The page to write. By default, beside the recording.")] = None,
) -> None:
    """Write one HTML page that replays a recording, with every tree, blackboard and decision."""
    print(printable(f"Open {tools.inspect(file, out)} in a browser."))
