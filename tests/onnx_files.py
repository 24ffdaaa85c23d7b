"""ONNX files built node by node, as another tool might write them."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def linear_model(path, weights, info=None, batch="rows", dtype=np.float32, opset=17, ir_version=8, **saving):
    weights = np.array(weights, dtype)
    kind = helper.np_dtype_to_tensor_dtype(weights.dtype)
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])],
        "linear",
        [helper.make_tensor_value_info("x", kind, [batch, weights.shape[0]])],
        [helper.make_tensor_value_info("y", kind, [batch, weights.shape[1]])],
        [numpy_helper.from_array(weights, "w")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=ir_version)
    if info:
        helper.set_model_props(model, info.to_metadata())
    onnx.save(model, path, **saving)
    return path
