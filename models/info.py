"""What a model file says about itself, and how a difficulty becomes a reference value."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Self

from ..common.errors import OutwitError, unknown
from ..common.files import FilePath, check_version

FORMAT = 1
_FORMAT_KEY = "outwit_format"
_SECONDS = re.compile(r"(\d+\.?\d*|\.\d+) ?(s|sec|seconds?)")

DEFAULT_LEVELS: Mapping[str, float | None] = {"easy": 0.0, "medium": 0.12, "hard": None}
"""At gamma 0.9, 0.12 is an event expected 20 samples from now."""


@dataclass(frozen=True)
class ModelInfo:
    """Each field is stored as JSON under its own name in the ONNX file's metadata."""

    features: tuple[str, ...] = ()
    """The input's columns, in order."""
    outputs: tuple[str, ...] = ()
    gamma: dict[str, float] = field(default_factory=dict)
    """Each output's discount per sample."""
    interval: float | None = None
    """Seconds between samples."""
    measures: dict[str, dict[str, Any]] = field(default_factory=dict)
    """How to compute the features that are built-in measures."""
    length_unit: str = ""
    """The unit of the lengths that the model was trained on, such as "m"."""
    levels: dict[str, float | None] = field(default_factory=lambda: dict(DEFAULT_LEVELS))
    """Reference values by difficulty name. None means "as high as possible"."""

    def __post_init__(self) -> None:
        for key in ("features", "outputs"):
            names = getattr(self, key)
            object.__setattr__(self, key, (names,) if isinstance(names, str) else tuple(names))

    def reference(self, difficulty: str | float, output: str | None = None) -> float | None:
        """The prediction to aim for at a difficulty.

        That is the name of a level, the reference value itself, or a time such as "6 s": how soon the event that
        `output` predicts should be expected.
        """
        if isinstance(difficulty, str):
            if difficulty in self.levels:
                return self.levels[difficulty]
            if time := _SECONDS.fullmatch(difficulty.strip()):
                return self._value_of_delay(float(time[1]), output)
        try:
            if math.isfinite(value := float(difficulty)):
                return value
        except (TypeError, ValueError):
            pass
        raise unknown("The model", "difficulty", difficulty, [*self.levels, "any finite number", 'a time like "6 s"'])

    def _value_of_delay(self, seconds: float, output: str | None) -> float:
        gamma = self.gamma.get(output or next(iter(self.outputs), ""), 0)
        if not (0 < gamma < 1 and self.interval):
            raise OutwitError(
                "A difficulty in seconds needs a model that states its interval and a discount below 1, as those "
                "from `outwit train` do. Give a level or a reference value."
            )
        return gamma ** (seconds / self.interval)

    def to_metadata(self) -> dict[str, str]:
        return {key: json.dumps(value) for key, value in {_FORMAT_KEY: FORMAT, **asdict(self)}.items()}

    @classmethod
    def from_metadata(cls, metadata: Mapping[str, str], path: FilePath) -> Self:
        """A file from another tool has none of our metadata, and gets the defaults."""
        if _FORMAT_KEY not in metadata:
            return cls()
        try:
            version = json.loads(metadata[_FORMAT_KEY])
            info = cls(**{f.name: json.loads(metadata[f.name]) for f in fields(cls) if f.name in metadata})
        except (TypeError, ValueError) as error:
            raise OutwitError(f"{path} has damaged metadata ({error}). Export the model again.") from None
        check_version(version, FORMAT, path)
        return info
