"""Putting the rows of a log in order, game by game, and taking samples from them at even steps."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.checks import Floats
from ..common.errors import OutwitError
from .dataset import Episode
from .tables import Table

_LONGEST_GAP = 1000
"""In samples."""
_NAME_EACH = "Give each game a name of its own, or each run a file of its own."


@dataclass(frozen=True)
class Log:
    """A table's numbers, row by row."""

    table: Table
    times: Floats
    features: Floats
    events: Floats
    ended: np.ndarray | None
    """The column of that name, if there is one."""

    def games(self, labels: Sequence[str]) -> list[np.ndarray]:
        """The rows of each game, in the order of time."""
        written: dict[str, list[int]] = {}
        for row, label in enumerate(labels):
            written.setdefault(label, []).append(row)
        games = []
        for label, rows in written.items():
            self._check_one_run(label, np.array(rows))
            games.append(np.array(rows)[np.argsort(self.times[rows], kind="stable")])
            self._check_one_subject(label, games[-1])
            self._check_one_ending(label, games[-1])
        return games

    def usual_step(self, games: list[np.ndarray]) -> float:
        steps = np.concatenate([np.diff(self.times[rows]) for rows in games])
        if not steps.any():
            raise self._fault("no game has rows at two different times. Check its episode and time.")
        return float(f"{np.median(steps[steps > 0]):.6g}")

    def episode(self, rows: np.ndarray, interval: float) -> Episode:
        """A sample has the features of its first row, or of the row before if it has none, and the events of all."""
        slots = self._slots(rows, interval)
        wanted = np.arange(slots[-1] + 1)
        first = np.searchsorted(slots, wanted)
        totals = np.zeros((len(wanted), self.events.shape[1]))
        np.add.at(totals, slots, self.events[rows])
        ended = self.events[rows[-1]].any() if self.ended is None else self.ended[rows[-1]]
        return Episode(self.features[rows][first - (slots[first] > wanted)], totals, bool(ended))

    def warn_if_uneven(self, games: list[np.ndarray], interval: float, was_chosen: bool) -> None:
        """Say so if many of a game's samples are made up, or many of its rows left out, and nobody asked for that."""
        for rows in games:
            gaps = np.diff(self._slots(rows, interval))
            usual = max(np.median(gaps), 1) if was_chosen and len(gaps) else 1
            made_up = int((gaps[gaps > 1.5 * usual] - 1).sum())
            left_out = (gaps == 0) & ~self._only_tells_events(rows)[1:]
            if made_up >= max(10, gaps.sum() / 4):
                row, problem = rows[gaps.argmax() + 1], f"{made_up} samples only repeat the row before a gap"
            elif not was_chosen and left_out.sum() >= max(3, len(rows) / 4):
                row, problem = rows[left_out.argmax() + 1], f"{left_out.sum()} rows come too soon to be samples"
            else:
                continue
            warnings.warn(
                f"In {self.table.path}, with samples {interval:g} s apart, {problem} in the game of row "
                f"{self._line(row)}. Check that it is one game of one character, or choose the --interval.",
                stacklevel=3,
            )
            return

    def _only_tells_events(self, rows: np.ndarray) -> np.ndarray:
        """Where events are rare, their rows may be extra ones, written between the regular rows or after them."""
        has_event = np.count_nonzero(self.events[rows], axis=1) > 0
        return has_event & (has_event.mean() <= 0.5)

    def _check_one_run(self, label: str, rows: np.ndarray) -> None:
        """Rows may come in any order, but not as two runs of the clock, each with rows between those of the other."""
        times = self.times[rows]
        has_moved = np.logical_or.accumulate(times != times[0])
        again = rows[has_moved & (times == times[0]) & ~self._only_tells_events(rows)]
        regular = rows[~self._only_tells_events(rows)]
        if np.sign(np.diff(self.times[regular])).sum() < 0:
            regular = regular[::-1]
        if not len(again) and _is_interleaved(self.times[regular]):
            again = regular[1:][np.diff(self.times[regular]) < 0]
        for row in again[:1]:
            raise self._fault(
                f'the episode "{label}" starts at row {self._line(rows[0])} and again at row '
                f"{self._line(row)}. {_NAME_EACH} If it is one game, sort its rows by time."
            )

    def _check_one_subject(self, label: str, rows: np.ndarray) -> None:
        is_tied = np.diff(self.times[rows]) == 0
        differs = np.diff(self.features[rows], axis=0).any(axis=1)
        has_event = np.count_nonzero(self.events[rows], axis=1) > 0
        tells_events = self._only_tells_events(rows)
        is_doubled = ~differs & has_event[1:] & ~np.diff(self.events[rows], axis=0).any(axis=1)
        for index in np.flatnonzero(is_tied & differs & ~tells_events[1:] & ~tells_events[:-1])[:1]:
            raise self._fault(
                f'rows {self._line(rows[index])} and {self._line(rows[index + 1])} of the episode "{label}" '
                "have the same time and different features. If they are of two characters, add the column that tells "
                f"them apart, as in --episode episode,enemy. If the clock is coarse, log more digits. {_NAME_EACH}"
            )
        for index in np.flatnonzero(is_tied & is_doubled)[:1]:
            warnings.warn(
                f"In {self.table.path}, row {self._line(rows[index + 1])} repeats row "
                f"{self._line(rows[index])}, so its event counts twice. Drop it if it happened once.",
                stacklevel=4,
            )

    def _check_one_ending(self, label: str, rows: np.ndarray) -> None:
        if self.ended is None:
            return
        ended = self.ended[rows]
        for index in np.flatnonzero(ended[:-1] & ~ended[1:])[:1]:
            raise self._fault(
                f'the episode "{label}" has ended at row {self._line(rows[index])}, and goes on at row '
                f"{self._line(rows[index + 1])}. {_NAME_EACH}"
            )

    def _slots(self, rows: np.ndarray, interval: float) -> np.ndarray:
        """The sample that each row belongs to. Clocks jitter, so it is the nearest."""
        times = self.times[rows]
        slots = np.floor((times - times[0]) / interval + 0.5 - 1e-6)
        for before in np.flatnonzero(np.diff(slots) > _LONGEST_GAP)[:1]:
            raise self._fault(
                f"the time jumps from {times[before]:g} to {times[before + 1]:g} at row "
                f"{self._line(rows[before + 1])}. Correct it, or make those two games."
            )
        return slots.astype(np.int64)

    def _line(self, row: Any) -> int:
        return self.table.rows[int(row)]

    def _fault(self, problem: str) -> OutwitError:
        return OutwitError(f"In {self.table.path}, {problem}")


def _is_interleaved(times: Floats) -> bool:
    """Whether times that mostly rise, as written, have other rows within their usual steps."""
    steps = np.diff(times)
    if not (steps > 0).any() or not 0 < (steps < 0).mean() < 1 / 3:
        return False
    is_usual = (steps > 0) & (steps <= 1.5 * np.quantile(steps[steps > 0], 0.1))
    ranks = np.argsort(np.argsort(times, kind="stable"))
    parted = int((is_usual & (np.diff(ranks) > 1)).sum())
    # A few shuffled rows can look like two runs, but then they fall evenly once they are sorted.
    in_order = np.diff(np.sort(times))
    return parted >= (8 if 3 * in_order.min() >= np.quantile(in_order, 0.75) > 0 else 2)
