"""The command that searches settings and parameters."""

import contextlib
from typing import Annotated, Any

import typer

from ... import tools
from ...common.errors import OutwitError
from ...common.text import printable, table
from .options import Cluster, Jobs, SceneName, Seed, Settings, batch, names, pairs

_RANGE = "KEY=LOW..HIGH"


def tune(
    context: typer.Context,
    scene: SceneName,
    vary: Annotated[list[str] | None, typer.Option(metavar=_RANGE, help="A setting to search. Or KEY=A,B,C.")] = None,
    param: Annotated[list[str] | None, typer.Option(metavar=_RANGE, help="The same for a Param or board key.")] = None,
    goal: Annotated[str, typer.Option(help="highest, lowest, or a score to come near.")] = "highest",
    trials: Annotated[int, typer.Option(help="How many sets of values to try.")] = 40,
    games: Annotated[int, typer.Option(help="How many games to play with each.")] = 100,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = 1,
    cluster: Cluster = None,
) -> None:
    """Search for the values that give the best mean score, and check them on fresh seeds."""
    ranges: dict[str, Any] = {"vary": _ranges(vary, as_text=True), "params": _ranges(param, as_text=False)}
    with batch("Tuning", context) as arguments:
        found = tools.tune(**ranges, goal=_number_or_word(goal), trials=trials, **arguments)
    best = " ".join(f"{key}={value}" for key, value in (found.settings | found.params).items())
    print(printable(f"Best: {best}" if best else "Nothing that was tried beat the scene as it is."), end="\n\n")
    rows = [("as it is", f"{found.before:.4g}"), ("tuned", f"{found.score:.4g}"), ("change", f"{found.change:+.3g}")]
    print(table([(f"on {3 * games} fresh seeds", "score"), *rows]))


def _ranges(written: list[str] | None, as_text: bool) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, text in pairs(written or ()).items():
        if ".." in text and "," not in text:
            found[key] = tuple(map(_number_or_word, text.split("..", 1)))
        elif len(choices := names([text])) > 1:
            found[key] = choices if as_text else list(map(_number_or_word, choices))
        else:
            raise OutwitError(f'"{key}={text}" leaves nothing to search. Write {key}=0.5..2, or {key}=a,b,c.')
    return found


def _number_or_word(text: str) -> Any:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return text
