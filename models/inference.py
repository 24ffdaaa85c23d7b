"""Running an ONNX file."""

import dataclasses
import functools
import weakref
from typing import Any, Self

import numpy as np

from ..common.checks import Floats
from ..common.errors import OutwitError, listing, unknown
from ..common.files import FilePath, existing
from .info import ModelInfo
from .outputs import Output, column_names, in_class_order, laid_out, trial_rows
from .session import open_session

_FLOAT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}
_INPUT_TYPES = _FLOAT_TYPES | {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
_CLASS_MAPS = "seq(map("

# Sessions hold no game state, so every agent and world that names one file can share one.
_open_models: "weakref.WeakValueDictionary[tuple[object, ...], Any]" = weakref.WeakValueDictionary()


class Model:
    """An ONNX file that maps rows of features to rows of predictions, on one thread."""

    def __init__(self, path: FilePath) -> None:
        self.path = existing(path, "model")
        self._session = open_session(self.path)
        inputs = self._session.get_inputs()
        widths = [each.shape[1] if len(each.shape) == 2 and each.type in _INPUT_TYPES else 0 for each in inputs]
        if not widths or 0 in widths or (len(widths) > 1 and not all(isinstance(each, int) for each in widths)):
            found = ", ".join(f"{each.name}: {each.type}{each.shape}" for each in inputs)
            raise OutwitError(f"{path} takes {found}. Export it with one float input of shape (rows, features).")
        self._inputs = {each.name: _INPUT_TYPES[each.type] for each in inputs}
        self._type = _INPUT_TYPES[inputs[0].type] if len(inputs) == 1 and inputs[0].type in _FLOAT_TYPES else np.float64
        self._cuts = np.cumsum(widths[:-1])
        self._batch = inputs[0].shape[0] if isinstance(inputs[0].shape[0], int) else None
        info = ModelInfo.from_metadata(self._session.get_modelmeta().custom_metadata_map, path)
        self.width: int | None = (sum(widths) if isinstance(widths[0], int) else len(info.features)) or None
        """How many features a row has, if the file says."""
        self._is_classifier = False
        self._outputs = self._find_outputs()
        self._tensors = [each.name for each in self._outputs]
        columns = tuple(name for each in self._outputs for name in each.columns)
        if self.width and (len(info.features) not in (0, self.width) or len(info.outputs) > len(columns)):
            raise OutwitError(
                f"{path} names {len(info.features)} features and {len(info.outputs)} outputs, but has {self.width} "
                f"and {len(columns)}. Export it again."
            )
        # A model that was fitted to a data frame has an input for each column.
        features = info.features or (tuple(self._inputs) if 1 < len(inputs) == self.width else ())
        self.info = dataclasses.replace(info, features=features, outputs=info.outputs or columns)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """The model in a file, shared with everyone else who has the same file open."""
        file = existing(path, "model")
        stat = file.stat()
        key = (file.parent.resolve(), file.resolve(), stat.st_ino, stat.st_mtime_ns, stat.st_size)
        model = _open_models.get(key)
        if model is None:
            model = _open_models[key] = cls(file)
        return model

    def column(self, output: str | int | None = None) -> int:
        """Where an output is in a row of predictions. A number is a class, if there is such a one, or a position.

        A model with one output needs no name, nor does a classifier with two classes, whose second is meant.
        """
        names = self.info.outputs
        if output is None:
            if len(names) > 1 + self._is_classifier:
                raise OutwitError(f"{self.path} has several outputs. Choose one with output=: {listing(names)}.")
            return len(names) - 1
        if str(output) in names:
            return names.index(str(output))
        if output in range(len(names)):
            return int(output)
        raise unknown(str(self.path), "output", output, names)

    def predict(self, features: Any) -> Floats:
        """(rows, outputs) predictions for (rows, features)."""
        rows = np.asarray(features, dtype=self._type)
        if rows.ndim != 2 or rows.shape[1] != (self.width or rows.shape[1]):
            raise OutwitError(f"{self.path} needs rows of {self.width} features, not an array of {rows.shape}.")
        if not np.isfinite(rows).all():
            row, column = np.argwhere(~np.isfinite(rows))[0]
            name = f'"{self.info.features[column]}"' if self.info.features else column
            raise OutwitError(f"Feature {name} is {rows[row, column]} in row {row}. {self.path} needs finite numbers.")
        if not len(rows):
            return np.empty((0, len(self.info.outputs)))
        if self._batch is None:
            return self._run(rows)
        padded = np.resize(rows, (-(-len(rows) // self._batch), self._batch, rows.shape[1]))
        return np.concatenate([self._run(batch) for batch in padded])[: len(rows)]

    def _run(self, rows: Any) -> Floats:
        values = self._values(self._tensors, rows)
        if self.width is None and any(np.shape(each)[:1] != (len(rows),) for each in values):
            raise OutwitError(f"{self.path} does not answer row by row. Export it with outputs of (rows, outputs).")
        results = [output.table(value, len(rows)) for output, value in zip(self._outputs, values, strict=True)]
        return (results[0] if len(results) == 1 else np.hstack(results)).astype(np.float64)

    def _values(self, names: list[str], rows: Any) -> list[Any]:
        parts = np.hsplit(rows, self._cuts) if len(self._cuts) else [rows]
        feed = {
            name: np.ascontiguousarray(part if issubclass(kind, np.floating) else self._whole(part, kind), kind)
            for (name, kind), part in zip(self._inputs.items(), parts, strict=True)
        }
        try:
            return self._session.run(names, feed)
        except Exception as error:  # onnxruntime's errors share no base class
            cause = " ".join(str(error).split())
            raise OutwitError(f"{self.path} fails on rows of {rows.shape}: {cause:.300}. Export it again.") from None

    def _value(self, name: str, rows: Floats) -> Any:
        return self._values([name], rows)[0]

    def _whole(self, values: Floats, kind: Any) -> Floats:
        """A cast would make 2 of 0.3 / 0.1, and nonsense of what is too large."""
        if (largest := np.abs(values).max()) >= np.iinfo(kind).max:
            raise OutwitError(f"{self.path} takes {kind.__name__}, which cannot hold {largest:g}. Scale the feature.")
        return np.rint(values)

    def _find_outputs(self) -> list[Output]:
        """Those that hold scores for each row."""
        declared = self._session.get_outputs()
        scores = [each for each in declared if each.type in _FLOAT_TYPES or each.type.startswith(_CLASS_MAPS)]
        if not scores:
            raise OutwitError(f"{self.path} has no float output. Export it with its scores as a plain tensor.")
        labels = [each.name for each in declared if each.name.endswith("label")]
        if self.width is None:
            self._is_classifier = len(scores) == 1 and bool(labels)
            counts = [each.shape[-1] if each.shape[1:] and isinstance(each.shape[-1], int) else 1 for each in scores]
            return [Output(each.name, column_names(each.name, n)) for each, n in zip(scores, counts, strict=True)]
        runs = {each.name: functools.partial(self._value, each.name) for each in declared}
        found = [output for each in scores if (output := laid_out(each.name, runs[each.name], self.width, self._batch))]
        if not found:
            raise OutwitError(f"{self.path} does not answer row by row. Export it with outputs of (rows, outputs).")
        if len(found) == 1 and labels:
            rows = self._batch or 16
            # With several labels for a row, the columns are not the classes of one question.
            self._is_classifier = np.size(runs[labels[0]](np.zeros((rows, self.width)))) == rows
            if self._is_classifier and "probabilit" in found[0].name:
                trials = [np.zeros((rows, self.width)), *trial_rows(self.width, rows)]
                return [in_class_order(found[0], runs[found[0].name], runs[labels[0]], trials, self.path)]
        return found

    def __repr__(self) -> str:
        return f"Model({self.path.name!r})"

    def __deepcopy__(self, memo: Any) -> Self:
        return self


_ignoring: "weakref.WeakKeyDictionary[Model, bool]" = weakref.WeakKeyDictionary()


def ignores_other_rows(model: Model) -> bool:
    """Whether, on trial, a row's prediction is the same to the last bit in any batch.

    It is not for a model that quantises by the range of its batch, nor perhaps with some processors' arithmetic.
    """
    if model not in _ignoring:
        _ignoring[model] = type(model) is Model and model.width is not None and _agrees_in_parts(model, model.width)
    return _ignoring[model]


def _agrees_in_parts(model: Model, width: int) -> bool:
    rows = np.concatenate(trial_rows(width, 11)[2:10])
    try:
        in_parts = np.concatenate([model.predict(part) for part in np.split(rows, [1, 3, 10, 29, 30, 67])])
        return np.array_equal(in_parts, model.predict(rows), equal_nan=True)
    except OutwitError:
        return False
