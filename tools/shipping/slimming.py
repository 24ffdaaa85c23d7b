"""What a frozen game can do without, in the libraries that Outwit brings along."""

import shutil
import struct
import subprocess
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

_UNUSED = {
    # For coloured dumps, reports, its own tests and compiling ahead of time. pygments alone brings in PIL.
    "numba": ("pygments", "jinja2", "psutil", "numba.tests", "numba.pycc"),
    # For PyPy.
    "zstandard": ("zstandard.backend_cffi",),
}
_WITH_SYMBOLS = {"llvmlite": "*/libllvmlite.so", "zstandard": "backend_c.*.so"}

_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_HEADER_SIZE, _LOADED = 64, 1


def drop_unused_imports(graph: Any) -> None:
    """From PyInstaller's graph of modules. Whatever the game reaches by another way stays."""
    for node in list(graph.iter_graph()):
        unused = _UNUSED.get(str(node.identifier).partition(".")[0], ())
        for target in list(graph.outgoing(node)) if unused and not _is_in(node, unused) else ():
            if target is not None and _is_in(target, unused):
                graph.removeReference(node, target)


def stripped_libraries(folder: Path) -> Iterator[tuple[str, str]]:
    """The largest libraries without their debugging symbols, each as its place in a bundle and a copy in the folder."""
    for package, pattern in _WITH_SYMBOLS.items():
        for file in metadata.files(package) or ():
            if file.match(pattern) and strip(Path(file.locate()), copy := folder / file):
                yield str(file), str(copy)


def strip(library: Path, copy: Path) -> bool:
    """Whether that worked. `strip` damages some libraries, so all that the system loads must be exactly as it was."""
    if not ((program := shutil.which("strip")) and (loaded := _loaded_parts(library))):
        return False
    copy.parent.mkdir(parents=True, exist_ok=True)
    run = subprocess.run([program, "--strip-unneeded", "-o", copy, library], capture_output=True)
    return run.returncode == 0 and _loaded_parts(copy) == loaded


def _loaded_parts(library: Path) -> list[bytes]:
    """The table of an ELF file's segments, and the contents of each. For any other file, nothing."""
    data = library.read_bytes()
    if not data.startswith(_ELF_64_LITTLE_ENDIAN):
        return []
    table, size, count = struct.unpack_from("<Q14xHH", data, 32)
    parts = [data[table : table + size * count]]
    for entry in range(table, table + size * count, size):
        kind, start, length = struct.unpack_from("<I4xQ16xQ", data, entry)
        if kind == _LOADED:
            # The file's header also says where its symbols are, and may change.
            parts.append(data[max(start, _HEADER_SIZE) : start + length])
    return parts


def _is_in(node: Any, packages: tuple[str, ...]) -> bool:
    return f"{node.identifier}.".startswith(tuple(f"{each}." for each in packages))
