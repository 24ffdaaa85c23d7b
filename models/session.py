"""Opening an ONNX file, and saying why one does not open."""

import re
from pathlib import Path
from typing import Any

from ..common.errors import OutwitError

_ABOUT_WEIGHTS = re.compile(r"external (data|initializer)|\.data\b|No such file", re.IGNORECASE)


def open_session(path: Path) -> Any:
    """An onnxruntime session on one thread."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The defaults start a thread per core, and those spin while the game has nothing to ask.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    faults = []
    # If the model is a link, its weights lie beside the link, as in a download cache, or beside the file itself.
    for place in dict.fromkeys([path.parent.resolve() / path.name, path.resolve()]):
        try:
            return onnxruntime.InferenceSession(str(place), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no base class
            faults.append(" ".join(str(error).split()))
    raise OutwitError(f"{path} cannot be loaded: {_diagnosis(faults[0], path)}")


def _diagnosis(message: str, path: Path) -> str:
    # The names of the user's folders and files say nothing about the fault.
    words = message.replace(str(path.parent.resolve() / path.name), "").replace(str(path.parent.resolve()), "")
    if _ABOUT_WEIGHTS.search(words):
        if re.search(r"not exist|No such file", words, re.IGNORECASE):
            named = re.findall(r'["\[]([^"\[\]]+)["\]]', message.replace("[ONNXRuntimeError]", ""))
            name = f" {Path(named[-1]).name}" if named else ""
            return f"its weights file{name} is missing. Copy it beside the model."
        return f"its weights file cannot be used ({message:.300}). Put a whole copy of it beside the model."
    if re.search(r"IR version|opset", words, re.IGNORECASE) and "Missing opset" not in words:
        return "it is too new for this onnxruntime. Upgrade onnxruntime, or export with an older opset."
    if re.search(r"protobuf|Missing opset|No graph", words, re.IGNORECASE):
        return "it is cut short or is not an ONNX file. Copy or export it again."
    return f"{message:.300}. Export it again."
