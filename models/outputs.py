"""Finding out, by trial, how the outputs of an ONNX file become a row of predictions for each row of features."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..common.checks import Floats
from ..common.errors import OutwitError
from ..common.files import FilePath

Run: TypeAlias = Callable[[Floats], Any]
"""Gives one output for some rows: an array or, from a classifier, a dictionary of scores for each row."""

_SCALES = (0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e6)


def trial_rows(width: int, count: int) -> list[Floats]:
    """Batches of made-up features, small to large, with and without a sign. They are always the same."""
    rng = np.random.default_rng(0)
    return [rng.uniform(low, 1, (count, width)) * scale for scale in _SCALES for low in (0, -1)]


@dataclass(frozen=True)
class Output:
    """One of a file's outputs."""

    name: str
    columns: tuple[str, ...]
    """A classifier's classes, the output's own name, or "name[i]" for each of its columns."""
    axis: int = 0
    """The one that runs over the rows."""
    is_reversed: bool = False

    def table(self, value: Any, rows: int) -> Floats:
        """(rows, columns)."""
        if isinstance(value, list):
            value = np.array([[*row.values()] for row in value])
        elif self.axis:
            value = np.moveaxis(value, self.axis, 0)
        value = value.reshape(rows, -1)
        return value[:, ::-1] if self.is_reversed else value


def column_names(name: str, count: int) -> tuple[str, ...]:
    return (name,) if count == 1 else tuple(f"{name}[{i}]" for i in range(count))


def laid_out(name: str, run: Run, width: int, batch: int | None) -> Output | None:
    """None for an output that has nothing for each row, such as a loss or a constant."""
    rows = batch or 2
    value = run(np.zeros((rows, width)))
    if isinstance(value, list):
        return Output(name, tuple(map(str, value[0])))
    if not value.size or value.size % rows:
        return None
    columns = column_names(name, value.size // rows)
    if batch:
        return Output(name, columns, value.shape.index(batch) if batch in value.shape else 0)
    longer = run(np.zeros((3, width)))
    if longer.size != 3 * len(columns):
        return None
    sizes = list(zip(value.shape, longer.shape, strict=False))
    if (2, 3) in sizes:
        return Output(name, columns, sizes.index((2, 3)))
    # Rows and columns were flattened into one axis, and only the values can tell in which order.
    for trial in trial_rows(width, 3)[4:8]:
        singly = np.concatenate([run(row[None]).ravel() for row in trial])
        if not np.allclose(run(trial).ravel(), singly, rtol=1e-3, atol=1e-4, equal_nan=True):
            return None
    return Output(name, columns)


def in_class_order(output: Output, run: Run, label: Run, trials: list[Floats], path: FilePath) -> Output:
    """A classifier's scores, such that each column is high for its own class.

    What is called a probability may be a margin. A support vector machine's come with the two classes swapped, or
    for pairs of classes, so they are compared with the labels that the same file gives.
    """
    first = output.table(run(trials[0]), len(trials[0]))
    if len(output.columns) < 2 or ((first >= -1e-4).all() and np.allclose(first.sum(axis=1), 1, atol=1e-3)):
        return output
    winners = np.concatenate([output.table(run(rows), len(rows)).argmax(axis=1) for rows in trials]).tolist()
    labels = np.concatenate([np.ravel(label(rows)) for rows in trials]).tolist()
    votes = Counter(zip(winners, labels, strict=True))
    meant = {column: name for (column, name), _ in reversed(votes.most_common())}
    agrees = sum(votes[pair] for pair in meant.items()) >= 0.9 * len(labels)
    order = [meant[column] for column in sorted(meant)]
    if agrees and len(order) > 1 and order == sorted(set(labels)):
        return output
    if agrees and len(output.columns) == len(set(order)) == 2:
        return Output(output.name, output.columns, output.axis, is_reversed=True)
    raise OutwitError(
        f"{path} gives scores that are not probabilities, and its labels do not show which class each one is for. "
        "Export a classifier that has predict_proba, such as one wrapped in CalibratedClassifierCV."
    )
