"""A dataset from the logs of any engine."""

import re
import warnings
from collections.abc import Iterable

import numpy as np

from ..common.checks import positive
from ..common.errors import OutwitError, listing
from ..common.files import FilePath
from .dataset import Dataset
from .tables import Table, column_name, read_table
from .timelines import Log

_EVENT_PREFIX = re.compile(r"^event[_:. ]\s*")
_ENDED = "ended"


def read_log(
    path: FilePath,
    events: Iterable[str] = (),
    features: Iterable[str] = (),
    *,
    interval: float | None = None,
    episode: str | Iterable[str] = "episode",
    time: str = "time",
) -> Dataset:
    """Read a CSV or Parquet file with a row for each moment of each game. Names are read in lower case.

    A game ended if a column called "ended" says so in its last row or, without one, if that row has an event.
    Otherwise it counts as cut off.

    Args:
        events: The columns that count what happened. By default, those that are named like "event_capture".
        features: By default, all the other columns that hold numbers.
        interval: Seconds between samples. By default, the usual step of the `time` column.
        episode: The column that names the game, or several that do so together, such as ("match", "enemy").
    """
    naming, time = _names(episode) or ["episode"], column_name(time)
    table = read_table(path, (*naming, time))
    events = _names(events) or [name for name in table.columns if _EVENT_PREFIX.match(name)]
    if not events:
        raise OutwitError(
            f"Say which columns of {path} are events, with --events, or name them like event_capture. "
            f"It has: {listing(table.columns)}."
        )
    if not table.rows:
        raise OutwitError(f"{path} has no rows to learn from. Check the file.")
    features = _names(features) or _other_columns(table, (*naming, time, _ENDED, *events))
    if not features:
        raise OutwitError(f"{path} has no feature columns to learn from. Check the file.")
    endings = [_ENDED] if _ENDED in table.columns else []
    if _ENDED in table.columns:
        table.columns[_ENDED] = [cell or 0 for cell in table.columns[_ENDED]]
    parts = [time], features, events, endings
    times, inputs, counts, ends = np.hsplit(
        table.numbers([name for part in parts for name in part]), np.cumsum([len(part) for part in parts[:-1]])
    )
    log = Log(table, times[:, 0], inputs, counts, ends[:, 0] != 0 if endings else None)
    games = log.games([" / ".join(labels) for labels in zip(*map(table.labels, naming), strict=True)])
    step = log.usual_step(games) if interval is None else positive(interval, "The interval")
    episodes = tuple(log.episode(rows, step) for rows in games)
    log.warn_if_uneven(games, step, was_chosen=interval is not None)
    return Dataset(tuple(features), tuple(_EVENT_PREFIX.sub("", name) for name in events), step, episodes)


def _names(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(map(column_name, [names] if isinstance(names, str) else names)))


def _other_columns(table: Table, taken: tuple[str, ...]) -> list[str]:
    others = [name for name in table.columns if name not in taken]
    if words := [name for name in others if table.is_words(name)]:
        warnings.warn(
            f"These columns of {table.path} hold no numbers, and are left out: {listing(words)}.", stacklevel=3
        )
    return [name for name in others if name not in words]
