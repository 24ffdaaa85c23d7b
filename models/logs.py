"""A dataset from the logs of any engine."""

import re
import warnings
from collections.abc import Iterable

import numpy as np

from ..common.checks import Floats, positive
from ..common.errors import OutwitError, listing
from ..common.files import FilePath
from .dataset import Dataset, Episode
from .tables import Table, column_name, read_table

_EVENT_PREFIX = re.compile(r"^event[_:. ]\s*")
_ENDED = "ended"
_LONGEST_GAP = 1000
"""In samples."""


def read_log(
    path: FilePath,
    events: Iterable[str] = (),
    features: Iterable[str] = (),
    *,
    interval: float | None = None,
    episode: str = "episode",
    time: str = "time",
) -> Dataset:
    """Read a CSV or Parquet file with a row for each moment of each game. Names are read in lower case.

    A game ended if a column called "ended" says so in its last row or, without one, if that row has an event.
    Otherwise it counts as cut off.

    Args:
        events: The columns that count what happened. By default, those that are named like "event_capture".
        features: By default, all the other columns that hold numbers.
        interval: Seconds between samples. By default, the usual step of the `time` column.
    """
    episode, time = column_name(episode), column_name(time)
    table = read_table(path, (episode, time))
    events = _names(events) or [name for name in table.columns if _EVENT_PREFIX.match(name)]
    if not events:
        raise OutwitError(
            f"Say which columns of {path} are events, with --events, or name them like event_capture. "
            f"It has: {listing(table.columns)}."
        )
    features = _names(features) or _other_columns(table, (episode, time, _ENDED, *events))
    if not (features and table.rows):
        raise OutwitError(f"{path} has no {'rows' if features else 'feature columns'} to learn from. Check the file.")
    endings = [_ENDED] if _ENDED in table.columns else events
    if _ENDED in table.columns:
        table.columns[_ENDED] = [cell or 0 for cell in table.columns[_ENDED]]
    parts = [time], features, events, endings
    times, inputs, counts, ends = np.hsplit(
        table.numbers([name for part in parts for name in part]), np.cumsum([len(part) for part in parts[:-1]])
    )
    games = _games(table, episode, times[:, 0])
    interval = _usual_step(table, times[:, 0], games) if interval is None else positive(interval, "The interval")
    episodes = []
    for rows in games:
        slots = _slots(table, rows, times[rows, 0], interval)
        episodes.append(Episode(*_resampled(slots, inputs[rows], counts[rows]), ended=bool(ends[rows[-1]].any())))
    return Dataset(tuple(features), tuple(_EVENT_PREFIX.sub("", name) for name in events), interval, tuple(episodes))


def _names(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(column_name, [names] if isinstance(names, str) else names)))


def _other_columns(table: Table, taken: tuple[str, ...]) -> list[str]:
    others = [name for name in table.columns if name not in taken]
    if words := [name for name in others if table.is_words(name)]:
        warnings.warn(
            f"These columns of {table.path} hold no numbers, and are left out: {listing(words)}.", stacklevel=3
        )
    return [name for name in others if name not in words]


def _games(table: Table, episode: str, times: Floats) -> list[np.ndarray]:
    """The rows of each game, in the order of time."""
    games: dict[str, list[int]] = {}
    for row, label in enumerate(table.labels(episode)):
        rows = games.setdefault(label, [])
        if rows and times[row] == times[rows[0]] != times[rows[-1]]:
            raise OutwitError(
                f'In {table.path}, the episode "{label}" starts at row {table.rows[rows[0]]} and again at row '
                f"{table.rows[row]}. Give each game a name of its own, or each run a file of its own."
            )
        rows.append(row)
    return [np.array(rows)[np.argsort(times[rows], kind="stable")] for rows in games.values()]


def _usual_step(table: Table, times: Floats, games: list[np.ndarray]) -> float:
    steps = np.concatenate([np.diff(times[rows]) for rows in games])
    if not steps.any():
        raise OutwitError(f"In {table.path}, no game has rows at two different times. Check its episode and time.")
    return float(f"{np.median(steps[steps > 0]):.6g}")


def _slots(table: Table, rows: np.ndarray, times: Floats, interval: float) -> np.ndarray:
    """The sample that each row belongs to. Clocks jitter, so it is the nearest."""
    slots = np.floor((times - times[0]) / interval + 0.5 - 1e-6)
    for before in np.flatnonzero(np.diff(slots) > _LONGEST_GAP)[:1]:
        raise OutwitError(
            f"In {table.path}, the time jumps from {times[before]:g} to {times[before + 1]:g} at row "
            f"{table.rows[int(rows[before + 1])]}. Correct it, or make those two games."
        )
    return slots.astype(np.int64)


def _resampled(slots: np.ndarray, features: Floats, events: Floats) -> tuple[Floats, Floats]:
    """A sample has the features of its first row, or of the row before if it has none, and the events of all."""
    wanted = np.arange(slots[-1] + 1)
    first = np.searchsorted(slots, wanted)
    totals = np.zeros((len(wanted), events.shape[1]))
    np.add.at(totals, slots, events)
    return features[first - (slots[first] > wanted)], totals
