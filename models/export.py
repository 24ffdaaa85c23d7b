"""Writing self-contained ONNX files."""

import copy
import dataclasses
import io
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..common.errors import OutwitError
from ..common.extras import require_extra
from ..common.files import FilePath, write_whole
from .inference import Model
from .info import ModelInfo

# Pinned, because the defaults of torch and onnx can be newer than a game's runtime accepts.
OPSET = 17
IR_VERSION = 8


def export(module: Any, path: FilePath, info: ModelInfo) -> Path:
    """Write a module that maps (rows, features) to (rows, outputs), for any number of rows."""
    require_extra("train", "torch", "onnx")
    import onnx
    import torch

    if not info.features or not info.outputs:
        raise OutwitError("Name the model's features and outputs: ModelInfo(features=[...], outputs=[...]).")
    example = torch.zeros(2, len(info.features), dtype=next(module.parameters(), torch.zeros(0)).dtype)
    try:
        copy.deepcopy(module).eval()(example)
    except RuntimeError as error:
        raise OutwitError(
            f"The module fails on rows of {len(info.features)} features ({error}). Name each one."
        ) from None
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # torch marks its tracing exporter as old. The new one needs onnxscript and writes local paths.
        warnings.simplefilter("ignore", DeprecationWarning)
        torch.onnx.export(
            module,
            (example,),
            buffer,  # pyright: ignore[reportArgumentType]
            input_names=["features"],
            output_names=["predictions"],
            dynamic_axes={"features": {0: "rows"}, "predictions": {0: "rows"}},
            opset_version=OPSET,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    shape = model.graph.output[0].type.tensor_type.shape.dim
    if (columns := shape[1].dim_value if len(shape) > 1 else 1) not in (0, len(info.outputs)):
        raise OutwitError(f"The module has {columns} outputs, but {len(info.outputs)} are named. Name each.")
    model.ir_version = IR_VERSION
    for node in model.graph.node:
        node.doc_string = ""
    onnx.helper.set_model_props(model, info.to_metadata())
    onnx.checker.check_model(model)
    return write_whole(path, model.SerializeToString())


def copy_with_levels(model: FilePath, path: FilePath, levels: Mapping[str, float | None]) -> Path:
    """Write a self-contained copy of any ONNX file, with these named difficulties in its metadata."""
    require_extra("train", "onnx")
    import onnx

    info = dataclasses.replace(Model.load(model).info, levels=dict(levels))
    file = onnx.load(os.fspath(model), format="protobuf")
    others = {each.key: each.value for each in file.metadata_props}
    onnx.helper.set_model_props(file, others | info.to_metadata())
    return write_whole(path, file.SerializeToString())
