"""The rules of the house: layers, packaging, the public API and the code in the docs."""

import ast
import importlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = ["common", "models", "eqs", "bt", "scenes", "tools"]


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


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    assert {module[0] for _, module, _ in imports(layer)} <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_bundled_scenes_use_only_the_public_api():
    for file, module, name in imports("scenes/hide_and_seek"):
        if module[:2] != ["scenes", "hide_and_seek"]:
            public = importlib.import_module(f"outwit.{module[0]}").__all__
            assert len(module) == 1, file
            assert name in (None, *public), file
        assert not re.search(r"(?<!self)\._[a-z]", file.read_text(encoding="utf-8")), file


def test_every_folder_is_packaged():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {file.parent.relative_to(ROOT).parts for layer in LAYERS for file in (ROOT / layer).rglob("*.py")}
    assert set(listed) == {".".join(("outwit", *parts)) for parts in folders}


def test_the_public_api_is_the_listed_one():
    found = [
        f"{layer}.{name}" for layer in LAYERS for name in sorted(importlib.import_module(f"outwit.{layer}").__all__)
    ]
    assert found == (ROOT / "tests" / "samples" / "public-api.txt").read_text().split()


def test_importing_loads_nothing_heavy():
    code = "import sys, outwit.tools.cli; print(*{'torch', 'onnx', 'onnxruntime', 'matplotlib'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip() == ""


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_the_code_in_the_docs_runs_and_their_links_lead_somewhere(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {"__name__": "docs"})
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []
