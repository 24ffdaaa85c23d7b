"""The settings, and the files that they name."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from ... import models
from ...common import OutwitError
from .. import Range
from . import arena, enemy, hunt

MODELS = {"full": Path(__file__).with_name("threat.onnx"), "fair": Path(__file__).with_name("fair.onnx")}


@dataclass(frozen=True)
class Settings:
    patrol: Literal["random", "sight", "model", "defend", "intercept"] = "model"
    difficulty: float | str | None = None
    """By default, the middle one of the model's levels; for an enemy that hunts by a belief, the hardest."""
    knowledge: Literal["full", "fair", "blind"] = "full"
    player: Literal["novice", "regular", "expert", "idle", "human", "router", "drifter", "kiter"] = "regular"
    model: str | None = None
    layout: Annotated[int, Range(0)] = 0
    """The seed of the pillars and items."""
    level: str | None = None
    walls: str | None = None
    """The level's wall layer, if it is not obvious."""
    metre: Annotated[float, Range(above_zero=True)] | None = None
    """The length of a metre in the level's units. By default, one cell."""
    ground: Literal["pillars", "rooms"] = "pillars"
    light: Annotated[float, Range(above_zero=True)] = enemy.SIGHT
    """How many metres the enemy sees."""
    habit: Annotated[int, Range(0)] = 0
    """The seed of the router's private route."""
    loyalty: Annotated[float, Range(0, 1)] = 0.9
    """The share of its choices in which the router keeps to that route."""
    memory: str | None = None
    """A file of habits to start from, if it exists, and to add each game to."""

    def __post_init__(self) -> None:
        if self.patrol == "defend" and self.knowledge != "full":
            raise OutwitError(f"patrol=defend has to know where the player is. Leave out knowledge={self.knowledge}.")
        if self.memory and not self.learns:
            raise OutwitError("memory= is for the enemy that learns habits. Set knowledge=blind and patrol=model.")
        if self.memory and Path(self.memory).suffix.lower() == ".onnx":
            raise OutwitError(f"memory= is rewritten after each game. Set model={self.memory}, and memory=FILE.json.")

    @property
    def is_hunt(self) -> bool:
        """Whether the enemy goes by a `bt.Belief`."""
        return self.knowledge == "blind" or self.patrol == "intercept"

    @property
    def learns(self) -> bool:
        """Whether it goes by the player's habits."""
        return self.knowledge == "blind" and self.patrol == "model"

    def load_model(self) -> models.Model | None:
        if self.is_hunt or not (self.model or self.patrol in ("model", "defend")):
            return None
        model = models.Model.load(self.model or MODELS[self.knowledge])
        features = model.info.features
        other = "blind" if "last_0" in features else "fair" if "trip" in features else "full"
        if other != self.knowledge:
            raise OutwitError(f"{model.path} was trained with knowledge={other}. Set that, or train another.")
        return model

    def load_arena(self) -> arena.Arena:
        if self.level is None:
            return (arena.rooms if self.ground == "rooms" else arena.pillar_field)(self.layout)
        file = Path(self.level)
        return arena.from_file(
            self.level, file.exists() and file.stat().st_mtime_ns, self.walls, self.metre, self.layout
        )

    def load_habits(self, tactics: hunt.Tactics) -> models.Habits:
        """What a hunting enemy knows of the player. The written ones know nothing."""
        file = self.memory if self.memory and Path(self.memory).exists() else self.model
        ground = self.load_arena()
        return hunt.load_habits(file, ground) if file and self.learns else hunt.blank_habits(ground, tactics)

    def load_dial(self) -> models.ModelInfo:
        """A hunting enemy's difficulties, which `outwit calibrate` may have put in its model."""
        if self.learns and self.model and Path(self.model).suffix.lower() == ".onnx":
            return dataclasses.replace(hunt.DIAL, levels=models.Model.load(self.model).info.levels)
        return hunt.DIAL
