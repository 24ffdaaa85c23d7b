"""PyInstaller runs this for any game that imports Outwit."""

from pathlib import Path
from typing import Any

from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files

from outwit.tools.shipping.bundling import BUNDLE, OPTIONAL, compile_bundle, libraries_for  # pyright: ignore
from outwit.tools.shipping.slimming import drop_unused_imports, stripped_libraries  # pyright: ignore

excludedimports = list(OPTIONAL)


def hook(api: Any) -> None:
    users = api.analysis.graph.get_code_using("outwit")
    api.add_imports(*libraries_for(users))
    api.add_datas([(str(compile_bundle(Path(str(CONF["cachedir"]), "outwit"))), BUNDLE)])
    drop_unused_imports(api.analysis.graph)
    # Of two files for one place, PyInstaller keeps the first, and it has not yet listed the originals.
    stripped = stripped_libraries(Path(str(CONF["workpath"]), "stripped"))
    api.analysis.binaries += [(place, copy, "BINARY") for place, copy in stripped]
    for package in ("outwit.bt", "outwit.scenes", "outwit.tools"):
        api.add_datas(collect_data_files(package, excludes=["**/__pycache__"]))
