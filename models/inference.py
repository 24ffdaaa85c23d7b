"""Running an ONNX file."""

import dataclasses
import re
import weakref
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..common.checks import Floats
from ..common.errors import OutwitError, listing, unknown
from ..common.files import FilePath, existing
from .info import ModelInfo

_FLOAT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}
_INPUT_TYPES = _FLOAT_TYPES | {"tensor(int64)": np.int64, "tensor(int32)": np.int32}
_CLASS_MAPS = re.compile(r"seq\(map\(")

# Sessions hold no game state, so every agent and world that names one file can share one.
_open_models: "weakref.WeakValueDictionary[tuple[object, ...], Any]" = weakref.WeakValueDictionary()


class Model:
    """An ONNX file that maps rows of features to rows of predictions, on one thread."""

    def __init__(self, path: FilePath) -> None:
        self.path = existing(path, "model")
        self._session = _open_session(self.path)
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        widths = [each.shape[1] if len(each.shape) == 2 and each.type in _INPUT_TYPES else 0 for each in inputs]
        if not widths or 0 in widths or (len(widths) > 1 and not all(isinstance(each, int) for each in widths)):
            found = ", ".join(f"{each.name}: {each.type}{each.shape}" for each in inputs)
            raise OutwitError(f"{path} takes {found}. Export it with one float input of shape (rows, features).")
        self._inputs = {each.name: _INPUT_TYPES[each.type] for each in inputs}
        self._type = _INPUT_TYPES[inputs[0].type] if len(inputs) == 1 and inputs[0].type in _FLOAT_TYPES else np.float64
        self._cuts = np.cumsum(widths[:-1])
        self._batch = inputs[0].shape[0] if isinstance(inputs[0].shape[0], int) else None
        self._tensors = [each.name for each in outputs if each.type in _FLOAT_TYPES or _CLASS_MAPS.match(each.type)]
        if not self._tensors:
            raise OutwitError(f"{path} has no float output. Export it with its scores as a plain tensor.")
        self._is_classifier = len(self._tensors) == 1 and any(each.name.endswith("label") for each in outputs)
        info = ModelInfo.from_metadata(self._session.get_modelmeta().custom_metadata_map, path)
        self.width: int | None = (sum(widths) if isinstance(widths[0], int) else len(info.features)) or None
        """How many features a row has, if the file says."""
        # A model that was fitted to a data frame has an input for each column.
        features = info.features or (tuple(self._inputs) if 1 < len(inputs) == self.width else ())
        self.info = dataclasses.replace(info, features=features, outputs=info.outputs or self._output_names())

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """The model in a file, shared with everyone else who has the same file open."""
        file = existing(path, "model")
        stat = file.stat()
        key = (file.resolve(), stat.st_ino, stat.st_mtime_ns, stat.st_size)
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
        results = [
            np.array([[*row.values()] for row in each]) if isinstance(each, list) else each.reshape(len(rows), -1)
            for each in self._outputs(rows)
        ]
        return (results[0] if len(results) == 1 else np.hstack(results)).astype(np.float64)

    def _outputs(self, rows: Any) -> list[Any]:
        """Each is an array or, from a classifier, a dictionary of probabilities for each row."""
        parts = np.hsplit(rows, self._cuts) if len(self._cuts) else [rows]
        feed = {
            name: np.ascontiguousarray(part, kind)
            for (name, kind), part in zip(self._inputs.items(), parts, strict=True)
        }
        try:
            return self._session.run(self._tensors, feed)
        except Exception as error:  # onnxruntime's errors share no base class
            cause = " ".join(str(error).split())
            raise OutwitError(f"{self.path} fails on rows of {rows.shape}: {cause:.300}. Export it again.") from None

    def _output_names(self) -> tuple[str, ...]:
        """A classifier's classes, a tensor's own name, or "name[i]" for each of its columns."""
        shapes = {each.name: each.shape[1:] for each in self._session.get_outputs()}
        rows = self._batch or 2
        trials = self._outputs(np.zeros((rows, self.width))) if self.width else [None] * len(self._tensors)
        names = []
        for name, trial in zip(self._tensors, trials, strict=True):
            if isinstance(trial, list):
                names += map(str, trial[0])
                continue
            declared = shapes[name][-1] if shapes[name] and isinstance(shapes[name][-1], int) else 1
            columns = declared if trial is None else trial.size // rows
            names += [name] if columns == 1 else [f"{name}[{i}]" for i in range(columns)]
        return tuple(names)

    def __repr__(self) -> str:
        return f"Model({self.path.name!r})"

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _open_session(path: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The defaults start a thread per core, and those spin while the game has nothing to ask.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(str(path.resolve()), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no base class
        raise OutwitError(f"{path} cannot be loaded: {_diagnosis(' '.join(str(error).split()), path)}") from None


def _diagnosis(message: str, path: Path) -> str:
    if re.search(r"IR version|opset", message, re.IGNORECASE) and "Missing opset" not in message:
        return "it is too new for this onnxruntime. Upgrade onnxruntime, or export with an older opset."
    if re.search(r"external data|\.data\b|No such file", message, re.IGNORECASE):
        named = [name for name in re.findall(r"[^\s\"'/\\\[\]]+\.\w[\w.]*", message) if name.endswith("data")]
        return f"its weights file {named[-1] if named else path.name + '.data'} is missing. Copy it beside the model."
    if re.search(r"protobuf|Missing opset|No graph", message, re.IGNORECASE):
        return "it is cut short or is not an ONNX file. Copy or export it again."
    return f"{message:.300}. Export it again."
