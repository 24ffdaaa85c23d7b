"""What goes into a frozen game: compiled kernels, and only those libraries that the game can reach."""

import hashlib
import os
import platform
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType

import numba

from ...common.bytecode import codes_in, names_in
from ...common.errors import OutwitError
from ...common.kernel_cache import BUNDLE as BUNDLE
from ...common.kernel_cache import BUNDLE_VARIABLE

OPTIONAL = (
    *("onnxruntime", "matplotlib", "torch", "onnx", "pyarrow", "scipy"),
    *("optuna", "gymnasium", "distributed", "trimesh"),
)
"""The libraries that Outwit imports only when it is asked for something that needs them."""
_ASKED_FOR_BY = {
    "onnxruntime": {"Model", "ModelScore", "RunPolicy", "Habits", "hide_and_seek", "hide-and-seek"},
    "matplotlib": {"plot"},
}


def libraries_for(modules: Mapping[str, CodeType]) -> list[str]:
    """Those that the game's own modules ask for, by the names that they use."""
    words = {word for name, code in modules.items() if not name.startswith("outwit.") for word in _words_in(code)}
    words |= {"Model"} if any(word.endswith(".onnx") for word in words) else set()
    return [library for library, names in _ASKED_FOR_BY.items() if names & words]


def compile_bundle(cache: Path) -> Path:
    """A folder with every kernel, for any processor of this platform. An earlier build's is used again."""
    root = Path(__file__).parents[2]
    sources = [path.read_bytes() for top in ("common", "eqs", "bt") for path in sorted((root / top).rglob("*.py"))]
    facts = sources, Path(__file__).with_name("exercise.py").read_bytes(), numba.__version__, sys.version
    folder = cache / hashlib.sha256(repr((facts, platform.machine())).encode()).hexdigest()[:16]
    if not (folder / "complete").exists():
        settings = {BUNDLE_VARIABLE: str(folder), "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
        command = [sys.executable, "-m", f"{__package__}.exercise"]
        run = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        if run.returncode or not folder.is_dir():
            raise OutwitError(f"Outwit's kernels could not be compiled into {folder}. Is it writable? {run.stderr}")
        (folder / "complete").touch()
    return folder


def _words_in(code: CodeType) -> Iterator[str]:
    """Its names and its texts."""
    yield from (word for name in names_in(code) for word in name.split("."))
    yield from (text for each in codes_in(code) for text in each.co_consts if isinstance(text, str))
