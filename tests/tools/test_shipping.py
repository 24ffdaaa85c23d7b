"""The kernel cache, what goes into a frozen game, and steady garbage collection."""

import ast
import ctypes
import gc
import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
import zstandard
from numba.core.dispatcher import Dispatcher

from outwit import bt, eqs
from outwit.common import OutwitError
from outwit.common.extras import require_extra
from outwit.common.kernel_cache import BUNDLE_VARIABLE, KernelCache
from outwit.tools.shipping.bundling import OPTIONAL, libraries_for
from outwit.tools.shipping.slimming import drop_unused_imports, strip

FILES = {
    "numbers_used.py": "SCALE = 2\n",
    "inner.py": "from outwit.common.jit import step\nfrom numbers_used import SCALE\n"
    "@step\ndef scaled(x):\n    return SCALE * x\n",
    "outer.py": "from outwit.common.jit import kernel\nfrom inner import scaled\n"
    "@kernel\ndef run(x):\n    return scaled(x) + 1\n",
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports the files afresh, as a new process would. Returns the answer, and whether it came from a cache."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def start():
        kernel_cache = sys.modules[KernelCache.__module__]
        kernel_cache._digest_of_file.cache_clear()
        run = importlib.import_module("outer").run
        answer = run(10)
        for name in FILES:
            del sys.modules[name.removesuffix(".py")]
        return answer, bool(run.stats.cache_hits)

    return start


@pytest.mark.parametrize(("file", "old", "new"), [("inner.py", "* x", "* x + 10"), ("numbers_used.py", "2", "3")])
def test_a_kernel_is_compiled_again_when_what_it_uses_in_another_file_changes(start, tmp_path, file, old, new):
    assert [start(), start()] == [(21, False), (21, True)]
    (tmp_path / file).write_text(FILES[file].replace(old, new))
    assert [start(), start()] == [(31, False), (31, True)]


def test_a_damaged_cache_is_replaced(start, tmp_path):
    start()
    for file in tmp_path.rglob("*.nb[ic]"):
        file.write_bytes(b"half")
    assert [start(), start()] == [(21, False), (21, True)]


def test_with_nowhere_to_write_a_kernel_still_runs(start, tmp_path, monkeypatch):
    """Files stand where the folders would be, which stops root too."""
    for name in ("__pycache__", "home"):
        (tmp_path / name).touch()
    for name in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    assert [start(), start()] == [(21, False), (21, False)]


def test_a_bundle_for_the_plainest_processor_is_used_on_this_one(start, tmp_path, monkeypatch):
    monkeypatch.setenv(BUNDLE_VARIABLE, str(tmp_path / "bundle"))
    command = [sys.executable, "-c", "import outer; outer.run(10)"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"NUMBA_CPU_NAME": "generic"}, check=True)
    assert start() == (21, True)


def kernels():
    for package in (eqs, bt):
        for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            for value in vars(importlib.import_module(found.name)).values():
                if isinstance(value, Dispatcher) and isinstance(value._cache, KernelCache):
                    yield f"{value.py_func.__module__}.{value.__name__}", len(value.signatures)


def test_the_exercise_compiles_every_kernel_in_every_form_that_the_tests_have_used():
    script = "from outwit.tools.shipping.exercise import *; exercise(); import runpy, sys\n"
    script += "print(dict(runpy.run_path(sys.argv[1])['kernels']()))"
    found = eval(subprocess.check_output([sys.executable, "-c", script, __file__], text=True))
    assert [name for name, count in kernels() if found[name] < max(count, 1)] == []


@pytest.mark.parametrize(
    ("source", "libraries"),
    [
        ("from outwit import bt\nbt.World().step(1)", []),
        ("from outwit import eqs\ndef query():\n    return eqs.ModelScore(FILE)", ["onnxruntime"]),
        ("from outwit.scenes import find_scene\nfind_scene('hide-and-seek')", ["onnxruntime"]),
        ("import outwit.tools\nlevel.train = outwit.tools.plot(level, 'enemy.onnx')", ["onnxruntime", "matplotlib"]),
    ],
)
def test_a_frozen_game_gets_only_the_libraries_that_it_names(source, libraries):
    ours = compile("Model, plot", "", "exec")
    assert libraries_for({"game": compile(source, "", "exec"), "outwit.tools": ours}) == libraries


def test_every_library_that_is_imported_on_demand_is_left_out():
    """One such brings in all that it could use, which may be a gigabyte. Only a game with a companion gets sklearn."""
    root, found = Path(bt.__file__).parents[1], set()
    files = [file for top in ("common", "models", "eqs", "bt") for file in (root / top).rglob("*.py")]
    for node in (node for file in files for node in ast.walk(ast.parse(file.read_bytes()))):
        if isinstance(node, ast.Import | ast.ImportFrom) and node.col_offset and not getattr(node, "level", 0):
            found.add(getattr(node, "module", node.names[0].name).partition(".")[0])
    assert "trimesh" in found
    assert found - sys.stdlib_module_names - {"sklearn"} <= set(OPTIONAL)


def test_a_frozen_game_says_how_to_get_a_library_that_was_left_out(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(OutwitError, match="--hidden-import=absent"):
        require_extra("mesh", "absent")


def test_what_only_numba_would_bring_is_left_out_and_what_the_game_imports_stays():
    modulegraph = pytest.importorskip("PyInstaller.lib.modulegraph.modulegraph")
    graph = modulegraph.ModuleGraph([])
    imports = "game numba, game jinja2, numba numba.ir, numba.ir pygments.lexers, numba.ir jinja2, pygments.lexers PIL"
    for pair in imports.split(", "):
        graph.add_edge(*(graph.createNode(modulegraph.SourceModule, name) for name in pair.split()))
    graph.add_edge(None, "game")
    drop_unused_imports(graph)
    kept = {each.identifier for each in graph.iter_graph(start=graph.find_node("game"))}
    assert kept == {"game", "numba", "numba.ir", "jinja2"}


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("strip"), reason="needs GNU strip")
def test_a_stripped_library_is_used_only_if_it_loads_the_same_bytes(tmp_path, monkeypatch):
    library, copy = Path(zstandard.backend_c.__file__), tmp_path / "copy.so"
    assert strip(library, copy)
    assert ctypes.CDLL(copy).PyInit_backend_c
    assert not strip(Path(__file__), tmp_path / "text")

    damaged = bytearray(copy.read_bytes())
    damaged[1000] ^= 1
    copy.write_bytes(damaged)
    monkeypatch.setattr(subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, 0))
    assert not strip(library, copy)


class Ring:
    def __init__(self):
        self.me = self


@pytest.mark.parametrize(("lifetime", "load"), [(0, 0), (3, 0), (20, 0.3)])
def test_steady_gc_frees_young_cycles_soon_and_old_ones_once_they_weigh(lifetime, load):
    with bt.World() as world:
        world.add_system(bt.SteadyGC())
        world.step(0)
        reference = weakref.ref(ring := Ring())
        ring.load = [float(each) for each in range(int(load * sys.getallocatedblocks()))]
        for step in range(128):
            ring = ring if step < lifetime else None
            world.step(0)
        assert (reference(), gc.isenabled()) == (None, False)
    assert (gc.isenabled(), gc.get_freeze_count()) == (True, 0)


def test_removing_it_gives_collection_back_and_a_fork_leaves_it_out():
    world = bt.World()
    world.add_system(steady := bt.SteadyGC())
    world.step(0)
    with world.fork() as fork:
        assert steady.name not in fork.systems
    assert not gc.isenabled()
    world.remove_system(steady.name)
    assert gc.isenabled()
