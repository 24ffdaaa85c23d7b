"""Optional dependencies."""

import importlib.util

from .errors import OutwitError


def require_extra(extra: str, *modules: str) -> None:
    """Fail at once, with the install command, unless these modules can be imported."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise OutwitError(
                f'This needs {module}, which is not installed. In a checkout of Outwit, run: pip install ".[{extra}]"'
            )
