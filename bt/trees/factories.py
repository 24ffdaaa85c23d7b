"""Making sure that calling a factory again builds the tree that it built before."""

import contextlib
import dis
import functools
from collections.abc import Callable
from types import CodeType
from typing import Any

from ...common.errors import OutwitError


def name_of(factory: Any) -> str:
    while isinstance(factory, functools.partial):
        factory = factory.func
    return getattr(factory, "__name__", "agent")


def loose_variables(factory: Any) -> dict[str, Any]:
    """What the outer names in a lambda stand for right now."""
    if getattr(factory, "__name__", "") != "<lambda>":
        return {}
    code, outer = factory.__code__, factory.__globals__
    found = {name: outer[name] for name in _global_names(code) if name in outer}
    for name, cell in zip(code.co_freevars, factory.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):
            found[name] = cell.cell_contents
    return found


@functools.lru_cache(maxsize=256)
def _global_names(code: CodeType) -> list[str]:
    # inspect.getclosurevars would take the attribute in `foe.goal` for a global called `goal`, before Python 3.12.
    return [each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"]


def check_unchanged(factory: Any, variables: dict[str, Any], owner: object) -> None:
    """Lambdas that are made in a loop all see the loop's last value when they are called again."""
    for name, value in loose_variables(factory).items():
        if variables.get(name, value) is not value and repr(variables[name]) != repr(value):
            raise OutwitError(
                f'The factory of {owner!r} uses "{name}", which has changed since the spawn, so it would build '
                f"another tree. Use functools.partial(factory, {name})."
            )


def with_arguments(factory: Any, translate: Callable[[Any], Any]) -> Any:
    """A partial with each argument translated, also inside lists, tuples and dicts; itself if none changes."""
    if not isinstance(factory, functools.partial):
        return factory
    args, keywords = translated(factory.args, translate), translated(factory.keywords, translate)
    unchanged = args is factory.args and keywords is factory.keywords
    return factory if unchanged else functools.partial(factory.func, *args, **keywords)


def translated(value: Any, translate: Callable[[Any], Any]) -> Any:
    if type(value) not in (list, tuple, dict):
        return translate(value)
    old = list(value.values() if type(value) is dict else value)
    new = [translated(each, translate) for each in old]
    if all(a is b for a, b in zip(old, new, strict=True)):
        return value
    return dict(zip(value, new, strict=True)) if type(value) is dict else type(value)(new)
