"""The rules of the house: layers, packaging, the public API and the code in the docs."""

import ast
import graphlib
import importlib
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import api_surface
import grimp
import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["common", "models", "eqs", "bt", "scenes", "tools"]
PLANS = [f"bt.plans.{folder.parent.name}" for folder in sorted(ROOT.glob("bt/plans/*/__init__.py"))]
SCENES = [folder.parent.name for folder in sorted(ROOT.glob("scenes/*/__init__.py"))]
RELEASED = (ROOT / "tests" / "samples" / "public-api-1.txt").read_text().splitlines()


def imports(layer):
    """Each relative import, as its file, the module's path within the project, and the names."""
    for file in (ROOT / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = [
                    *file.relative_to(ROOT).parts[: -node.level],
                    *filter(None, (node.module or "").split(".")),
                ]
                for alias in node.names:
                    yield file, module or [alias.name], alias.name if module else None


@pytest.mark.parametrize("folder", [*(f"scenes.{scene}" for scene in SCENES), *PLANS])
def test_bundled_scenes_and_minds_use_only_the_public_api(folder):
    own = folder.split(".")
    for file, module, name in imports("/".join(own)):
        if module[: len(own)] != own and not (folder in PLANS and module[0] == "common"):
            package = ".".join(module)
            assert package in (*LAYERS, "bt.plans", *PLANS), file
            assert name in (None, *importlib.import_module(f"outwit.{package}").__all__), file
    files = list(ROOT.joinpath(*own).rglob("*.py"))
    defined = set(
        re.findall(r"(?:def |self\.|^ +)(_[a-z]\w*)(?:\(|:|,| =)", "".join(map(text_of, files)), re.MULTILINE)
    )
    used = {name for file in files for name, _ in underscored_uses(file)}
    assert used - defined <= {"_asdict", "_fields", "_replace"}


def text_of(file):
    return file.read_text(encoding="utf-8")


def underscored_uses(file):
    """Each underscored attribute, and whether it is another object's."""
    for node in ast.walk(ast.parse(text_of(file))):
        if isinstance(node, ast.Attribute) and re.fullmatch(r"_[a-z]\w*", node.attr):
            yield node.attr, ast.unparse(node.value) not in ("self", "cls", "super()")


def test_the_engine_seldom_reaches_into_another_object():
    files = [*ROOT.glob("bt/**/*.py"), *ROOT.glob("eqs/**/*.py")]
    assert sum(is_foreign for file in files for _, is_foreign in underscored_uses(file)) < 80


def test_no_modules_import_each_other_in_a_circle():
    """import-linter looks at siblings. This also takes in a package's own `__init__`."""
    graph = grimp.build_graph(*(f"outwit.{layer}" for layer in LAYERS), cache_dir=None)
    edges = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(edges).static_order())) > 200


def test_every_folder_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent.relative_to(ROOT).parts for layer in LAYERS for file in (ROOT / layer).rglob("*.py")}
    assert set(listed) == {".".join(("outwit", *parts)) for parts in folders}


def test_every_released_name_member_parameter_and_flag_is_still_there():
    now = set(api_surface.surface(with_inherited=True))
    # A parameter may gain a default.
    now |= {re.sub(r"=.*\)$", "!)", line) for line in now}
    assert [line for line in RELEASED if line not in now] == []


def test_every_addition_to_the_public_api_is_a_listed_one():
    added = (ROOT / "tests" / "samples" / "public-api-2.txt").read_text().splitlines()
    assert [line for line in api_surface.surface() if line not in RELEASED] == added


def test_no_released_call_needs_a_new_argument():
    required = [line for line in api_surface.surface() if line.endswith(("!", "!)")) and line not in RELEASED]
    assert [line for line in required if re.sub(r"\(.*| (--|\d).*", "", line) in RELEASED] == []


def test_importing_loads_nothing_heavy():
    heavy = {"torch", "onnx", "onnxruntime", "matplotlib", "sklearn", "pyarrow", "distributed", "pygame"}
    modules = ", ".join(f"outwit.{name}" for name in ["tools.cli", *PLANS])
    code = f"import sys, {modules}; print(*{heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip() == ""


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_the_code_in_the_docs_runs_and_their_links_lead_somewhere(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {"__name__": "docs"})
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda example: example.name)
def test_each_example_runs(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out.strip()
