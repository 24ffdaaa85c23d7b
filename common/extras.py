"""Optional dependencies."""

import importlib.metadata
import importlib.util
import sys

from .errors import OutwitError


def require_extra(extra: str, *modules: str) -> None:
    """Fail at once, with the install command, unless these modules can be imported."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            if getattr(sys, "frozen", False):
                raise OutwitError(
                    f"This needs {module}, which the frozen game lacks. Build it with --hidden-import={module}."
                )
            requirements = (each.partition(";") for each in importlib.metadata.requires("outwit") or ())
            packages = " ".join(f'"{name.strip()}"' for name, _, marker in requirements if f'"{extra}"' in marker)
            raise OutwitError(
                f"This needs {module}, which is not installed. Run: pip install {packages} "
                f'(or, in a checkout of Outwit: pip install ".[{extra}]")'
            )
