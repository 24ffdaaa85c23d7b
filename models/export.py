"""Writing self-contained ONNX files."""

import copy
import dataclasses
import io
import os
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..common.checks import Floats
from ..common.errors import OutwitError, listing
from ..common.extras import require_extra
from ..common.files import FilePath, write_whole
from .inference import Model
from .info import ModelInfo
from .outputs import trial_rows

# Pinned, because the defaults of torch and onnx can be newer than a game's runtime accepts.
OPSET = 17
IR_VERSION = 8

_TRIAL_ROWS = 32
_LARGEST_TRIAL = 1000
_TOLERANCE, _NEGLIGIBLE = 1e-3, 1e-6


def export(module: Any, path: FilePath, info: ModelInfo, examples: Any = None) -> Path:
    """Write a module that maps (rows, features) to (rows, outputs), for any number of rows.

    The file is run beside the module first. If they disagree, it is refused and an earlier file stays as it was.

    Args:
        examples: Real rows of features to compare them on, in place of made-up ones.
    """
    require_extra("train", "torch", "onnx")
    import onnx

    if not info.features or not info.outputs:
        raise OutwitError("Name the model's features and outputs: ModelInfo(features=[...], outputs=[...]).")
    width = len(info.features)
    given = [] if examples is None else [_checked_examples(examples, width)]
    # Running a module may change it, and its owner may still be training it.
    module = copy.deepcopy(module).cpu().eval()
    for rows in [np.zeros((2, width)), *given]:
        try:
            answers = _answers(module, rows)
        except Exception as error:
            raise OutwitError(
                f"The module fails on rows of {width} features ({error}). It must give a row for each row, of zeros "
                "too. Name each feature."
            ) from None
        if len(info.outputs) not in (answers[0].shape[1], columns := np.hstack(answers).shape[1]):
            raise OutwitError(f"The module has {columns} outputs, but {len(info.outputs)} are named. Name each.")
    model = onnx.load_from_string(_traced(module, width))
    model.ir_version = IR_VERSION
    for node in model.graph.node:
        node.doc_string = ""
    onnx.helper.set_model_props(model, info.to_metadata())
    onnx.checker.check_model(model)
    data = model.SerializeToString()
    if fault := _disagreement(module, data, [np.zeros((_TRIAL_ROWS, width)), *(given or _made_up(width))]):
        raise OutwitError(
            f"{path} was not written, because the file {fault}. Export follows one run of the module: use torch.where "
            "in place of `if`, x.shape[0] in place of len(x), float32, and nothing random. If it never "
            "gets such rows, give real ones as examples=."
        )
    return write_whole(path, data)


def _checked_examples(examples: Any, width: int) -> Floats:
    rows = np.asarray(examples, dtype=np.float64)
    if rows.shape[1:] != (width,) or not len(rows) or not np.isfinite(rows).all():
        raise OutwitError(f"The examples must be rows of {width} finite numbers, not an array of {rows.shape}.")
    return rows


def _tensor(module: Any, rows: Floats) -> Any:
    import torch

    kinds = (each.dtype for each in module.parameters() if each.is_floating_point())
    return torch.tensor(rows, dtype=next(kinds, torch.float32))


def _answers(module: Any, rows: Floats) -> list[Floats]:
    """(rows, columns) for each float tensor that the module returns."""
    import torch

    with torch.no_grad():
        result = module(_tensor(module, rows))
    parts = result.values() if isinstance(result, Mapping) else result if isinstance(result, tuple | list) else [result]
    if not (scores := [each for each in parts if each.is_floating_point()]):
        raise ValueError("it returns no floats")
    return [each.double().numpy().reshape(len(rows), -1) for each in scores]


def _traced(module: Any, width: int) -> bytes:
    import torch

    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # torch calls this exporter old, so pyproject.toml bounds torch. docs/models.md says why we keep to it.
        warnings.simplefilter("ignore", DeprecationWarning)
        try:
            torch.onnx.export(
                module,
                (_tensor(module, np.zeros((2, width))),),
                buffer,  # pyright: ignore[reportArgumentType]
                input_names=["features"],
                output_names=["predictions"],
                dynamic_axes={"features": {0: "rows"}, "predictions": {0: "rows"}},
                opset_version=OPSET,
                dynamo=False,
            )
        except RuntimeError as error:
            cause = str(error).partition("\n")[0]
            raise OutwitError(f"torch cannot export the module: {cause:.300} Use other operations.") from None
    return buffer.getvalue()


def _made_up(width: int) -> list[Floats]:
    """Also flags and small whole numbers, which may be all that a module with an embedding takes."""
    rng = np.random.default_rng(0)
    whole = [rng.integers(0, limit, (_TRIAL_ROWS, width)).astype(np.float64) for limit in (2, 4, 16)]
    return [*whole, *(rows for rows in trial_rows(width, _TRIAL_ROWS) if np.abs(rows).max() <= _LARGEST_TRIAL)]


def _disagreement(module: Any, data: bytes, trials: list[Floats]) -> str:
    """How the file fails to give the module's answers. Empty if it gives them."""
    with tempfile.TemporaryDirectory() as folder:
        (draft := Path(folder, "draft.onnx")).write_bytes(data)
        try:
            model = Model(draft)
            return next(filter(None, (_difference(module, model, rows) for rows in trials)), "")
        except OutwitError as error:
            return str(error).removeprefix(f"{draft} ").removesuffix(". Export it again.").rstrip(".")


def _difference(module: Any, model: Model, trial: Floats) -> str:
    share = _TOLERANCE * (30 if _tensor(module, trial).element_size() < 4 else 1)
    size = 0.0
    for rows in (trial, trial[:3], trial[:1]):
        try:
            wanted = np.hstack(_answers(module, rows))
        except Exception:  # The module does not take these rows, so there is nothing to agree with.
            continue
        found, known = model.predict(rows), np.isfinite(wanted)
        if found.shape != wanted.shape:
            return f"gives an array of {found.shape} where the module gives {wanted.shape}"
        wanted = np.where(known, wanted, 0)
        # Rounding errors go by the size of a column, since one value may be near zero by chance.
        size = np.maximum(size, np.abs(wanted).max(axis=0))
        for row, column in np.argwhere(known & ~(np.abs(found - wanted) <= share * size + _NEGLIGIBLE))[:1]:
            features = listing(f"{each:.4g}" for each in rows[row])
            return f"gives {found[row, column]:.6g} where the module gives {wanted[row, column]:.6g}, for [{features}]"
    return ""


def copy_with_levels(model: FilePath, path: FilePath, levels: Mapping[str, float | None]) -> Path:
    """Write a self-contained copy of any ONNX file, with these named difficulties in its metadata."""
    require_extra("train", "onnx")
    import onnx

    info = dataclasses.replace(Model.load(model).info, levels=dict(levels))
    try:
        file = onnx.load(os.fspath(model), format="protobuf")
    except onnx.checker.ValidationError as error:
        raise OutwitError(f"The weights of {model} cannot be copied ({error}). Put a real copy beside it.") from None
    others = {each.key: each.value for each in file.metadata_props}
    onnx.helper.set_model_props(file, others | info.to_metadata())
    return write_whole(path, file.SerializeToString())
