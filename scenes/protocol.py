"""What a scene is, and how one is found by name."""

import importlib
import sys
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

from ..common.errors import OutwitError, unknown

BUNDLED = ("hide-and-seek", "towers", "pirates", "raid", "storyteller")


class Game(Protocol):
    """Tools use three more things if a game has them: its `world`, its `score` so far, and `positions()`, which
    gives points by name for heat maps.
    """

    @property
    def done(self) -> bool: ...

    def step(self) -> None: ...

    def result(self) -> Mapping[str, Any]:
        """`score`, `duration` in seconds, `outcome`, and any other numbers or words worth reporting."""
        ...


class Scene(Protocol):
    """A module or an object. To be trainable it also has `record(seed, settings)`, returning a `Dataset`.

    For a person to play it, it has `controls(game)` and the settings that seat them, `HUMAN`.
    If it ships a model, `default_model(settings)` gives the file that the setting `model` stands in for.
    To have habits trained, `habits(settings)` gives a `models.Habits`, and each result lists its `visits`.
    If a game depends on those before it, `plays_in_order(settings)` is true.
    """

    def make(self, seed: int, settings: Mapping[str, Any]) -> Game:
        """The same seed and settings give the same game. From the command line, every value is text."""
        ...


def find_scene(name: str | Scene) -> Scene:
    """A bundled scene, or `package.module:name`, where the name is a scene or just its `make` function."""
    if not isinstance(name, str):
        return name
    if name in BUNDLED:
        return importlib.import_module(f".{name.replace('-', '_')}", __package__)  # pyright: ignore[reportReturnType]
    module_name, colon, attribute = name.partition(":")
    if not (colon and module_name.replace(".", "_").isidentifier()):
        raise unknown("Outwit", "scene", name, [*BUNDLED, "or yours as package.module:name"])
    # An installed command, unlike `python`, does not look in the current folder.
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise OutwitError(f"The scene {name} cannot be imported: {error}. Run from the folder that holds it.") from None
    if not hasattr(module, attribute):
        raise unknown(module_name, "name", attribute, (each for each in vars(module) if not each.startswith("_")))
    found = getattr(module, attribute)
    if hasattr(found, "make"):
        return found
    if not callable(found):
        raise OutwitError(f"{name} is not a scene. Give it a method make(seed, settings).")
    return SimpleNamespace(make=found)  # pyright: ignore[reportReturnType]
