"""Samples of play, taken at a fixed interval, to learn predictions from."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..common.checks import (
    Floats,
    Positive,
    check_fields,
    number,
)
from ..common.errors import OutwitError, listing
from ..common.files import FilePath, check_version, existing, write_whole

FORMAT = 1

# In a game that was cut off, a return counts as known if the missing future weighs less than this.
_NEGLIGIBLE = 0.01


@dataclass(frozen=True, eq=False)
class Episode:
    """One game."""

    features: Floats
    """(samples, features)."""
    events: Floats
    """(samples, events): what happened after each sample, up to the next one or the end."""
    ended: bool = True
    """False if the game was cut off, by a time limit for one, so that its future is unknown."""

    def __post_init__(self) -> None:
        for name in ("features", "events"):
            values = np.array(getattr(self, name), dtype=np.float64)
            if values.ndim != 2 or len(values) != len(self.features):
                raise OutwitError(f"An episode's {name} must have one row per sample, not shape {values.shape}.")
            for row, column in np.argwhere(~np.isfinite(values))[:1]:
                raise OutwitError(f"Row {row}, column {column} of the {name} is not finite. Correct or drop it.")
            object.__setattr__(self, name, values)

    def __repr__(self) -> str:
        return f"Episode({len(self.features)} samples, {'ended' if self.ended else 'cut off'})"

    def returns(self, gamma: float | Sequence[float]) -> Floats:
        """The discounted events that followed each sample. NaN where a cut-off hides too much of them."""
        discount = np.broadcast_to(np.asarray(gamma, dtype=np.float64), self.events.shape[1:])
        totals = self.events.copy()
        for i in range(len(totals) - 2, -1, -1):
            totals[i] += discount * totals[i + 1]
        if not self.ended:
            totals[discount ** np.arange(len(totals))[::-1, None] > _NEGLIGIBLE] = np.nan
        return totals


@dataclass(frozen=True, eq=False)
class Dataset:
    """Games that share their feature and event names."""

    features: tuple[str, ...]
    events: tuple[str, ...]
    interval: Positive
    """Seconds between samples."""
    episodes: tuple[Episode, ...]
    measures: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """How to compute the features that are built-in measures; passed on to the model."""
    length_unit: str = ""

    def __post_init__(self) -> None:
        for name in ("features", "events", "episodes"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        check_fields(self)
        for index, episode in enumerate(self.episodes):
            found, wanted = (
                (episode.features.shape[1], episode.events.shape[1]),
                (len(self.features), len(self.events)),
            )
            if found != wanted:
                raise OutwitError(f"Episode {index} has {found} feature and event columns, but {wanted} are named.")

    def __repr__(self) -> str:
        size = f"{len(self.episodes)} games, {len(self)} samples {self.interval:g} s apart"
        return f"Dataset({size}; features: {listing(self.features)}; events: {listing(self.events)})"

    def __len__(self) -> int:
        return sum(len(episode.features) for episode in self.episodes)

    @property
    def samples(self) -> Floats:
        """The features of all episodes, one after another."""
        return np.concatenate([np.empty((0, len(self.features))), *(each.features for each in self.episodes)])

    def returns(self, gamma: float | Sequence[float]) -> Floats:
        """What followed each row of `samples`: see `Episode.returns`."""
        return np.concatenate([np.empty((0, len(self.events))), *(each.returns(gamma) for each in self.episodes)])

    def split(self, share: float) -> tuple[Self, Self]:
        """The first games, and the last `share` of them. Samples of one game are too alike to split."""
        cut = len(self.episodes) - round(len(self.episodes) * number(share, "share", 0, 1))
        return replace(self, episodes=self.episodes[:cut]), replace(self, episodes=self.episodes[cut:])

    @classmethod
    def join(cls, datasets: Iterable[Self]) -> Self:
        parts = list(datasets)
        if not parts or any(_header(part) != _header(parts[0]) for part in parts):
            raise OutwitError("Only one or more datasets with the same features, events and interval can be joined.")
        return replace(parts[0], episodes=tuple(episode for part in parts for episode in part.episodes))

    def save(self, path: FilePath) -> Path:
        return write_whole(path, encode_dataset(self))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        stored = decode_dataset(existing(path, "dataset").read_bytes(), path)
        return cls(episodes=stored.episodes, **_header(stored))


def _header(dataset: Dataset) -> dict[str, Any]:
    return {name: getattr(dataset, name) for name in ("features", "events", "interval", "measures", "length_unit")}


def encode_dataset(dataset: Dataset) -> bytes:
    """The content of a dataset's file."""
    buffer = io.BytesIO()
    np.savez_compressed(
        buffer,
        header=json.dumps({"outwit_dataset": FORMAT, **_header(dataset)}),
        features=dataset.samples,
        events=np.concatenate([np.empty((0, len(dataset.events))), *(each.events for each in dataset.episodes)]),
        lengths=np.array([len(each.features) for each in dataset.episodes], dtype=np.int64),
        ended=np.array([each.ended for each in dataset.episodes], dtype=np.bool_),
    )
    return buffer.getvalue()


def decode_dataset(data: bytes, source: FilePath) -> Dataset:
    """`source` is what errors call the data."""
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            header = json.loads(str(file["header"]))
            check_version(header.pop("outwit_dataset"), FORMAT, source)
            ends = np.cumsum(file["lengths"])
            features, events = (np.split(file[name], ends)[:-1] for name in ("features", "events"))
            episodes = tuple(map(Episode, features, events, file["ended"].tolist()))
            return Dataset(episodes=episodes, **header)
    except OutwitError:
        raise
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise OutwitError(f"{source} is cut short or is not an Outwit dataset. Record or copy it again.") from None
