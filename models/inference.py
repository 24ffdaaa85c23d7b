"""Running an ONNX file."""

import dataclasses
import re
import weakref
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..common.checks import Floats
from ..common.errors import OutwitError, unknown
from ..common.files import FilePath, existing
from .info import ModelInfo

_FLOAT_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(float16)": np.float16}

# Sessions hold no game state, so every agent and world that names one file can share one.
_open_models: "weakref.WeakValueDictionary[tuple[object, ...], Any]" = weakref.WeakValueDictionary()


class Model:
    """An ONNX file that maps rows of features to rows of predictions, on one thread."""

    def __init__(self, path: FilePath) -> None:
        self.path = existing(path, "model")
        self._session = _open_session(self.path)
        inputs = self._session.get_inputs()
        if len(inputs) != 1 or len(inputs[0].shape) != 2 or inputs[0].type not in _FLOAT_TYPES:
            found = ", ".join(f"{each.name}: {each.type}{each.shape}" for each in inputs)
            raise OutwitError(f"{path} takes {found}. Export it with one float input of shape (rows, features).")
        self._input, self._type = inputs[0].name, _FLOAT_TYPES[inputs[0].type]
        self._batch, width = (size if isinstance(size, int) else None for size in inputs[0].shape)
        self._tensors = [each.name for each in self._session.get_outputs() if each.type in _FLOAT_TYPES]
        if not self._tensors:
            raise OutwitError(f"{path} has no float output. Export it with its scores as a plain tensor.")
        info = ModelInfo.from_metadata(self._session.get_modelmeta().custom_metadata_map, path)
        self.width: int | None = width or len(info.features) or None
        """How many features a row has, if the file says."""
        self.info = info if info.outputs else dataclasses.replace(info, outputs=self._output_names())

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
        """Where an output is in a row of predictions. A model with only one needs no name."""
        names = self.info.outputs
        if output is None and len(names) > 1:
            raise OutwitError(f"{self.path} has several outputs. Choose one with output=: {', '.join(names)}.")
        if output in names:
            return names.index(output)
        if output is None or output in range(len(names)):
            return int(output or 0)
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
        results = [each.reshape(len(rows), -1) for each in self._session.run(self._tensors, {self._input: rows})]
        return (results[0] if len(results) == 1 else np.hstack(results)).astype(np.float64)

    def _output_names(self) -> tuple[str, ...]:
        """A tensor's own name, or "name[i]" for each of its columns."""
        shapes = {each.name: each.shape[1:] for each in self._session.get_outputs()}
        if self.width:
            trial = self._session.run(
                self._tensors, {self._input: np.zeros((self._batch or 2, self.width), self._type)}
            )
            shapes = {name: (each.size // (self._batch or 2),) for name, each in zip(self._tensors, trial, strict=True)}
        names = []
        for name in self._tensors:
            columns = shapes[name][-1] if shapes[name] and isinstance(shapes[name][-1], int) else 1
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
