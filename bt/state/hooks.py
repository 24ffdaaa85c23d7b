"""The `visibility` of senses in a save. It is code, so as with a tree's factory, the file holds only its name."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

from ...common.errors import OutwitError
from ...common.text import label_of
from .snapshot import NotData

_NAME_IT = "Name it in save(path, trees={name: function}), and give load that name in its trees= too."


def hook_name(function: Any) -> str:
    return label_of(function.func if isinstance(function, functools.partial) else function)


class HookNames:
    """`named` has the functions that the game has named itself."""

    def __init__(self, named: Mapping[str, Any]) -> None:
        self._named = named
        self._known: dict[str, Any] = dict(named)

    def describe(self, function: Any, encode: Callable[[Any], Any]) -> list[Any]:
        """Its name, and the arguments of a `functools.partial`."""
        arguments = None
        if isinstance(function, functools.partial) and function not in self._named.values():
            try:
                arguments = encode([list(function.args), dict(function.keywords)])
            except NotData as error:
                kind = type(error.value).__name__
                raise OutwitError(f'The visibility "{hook_name(function)}" is given a {kind}. {_NAME_IT}') from None
            function = function.func
        # Each use of a method makes a new object, so they are compared by value.
        name = next((name for name, each in self._named.items() if each == function), hook_name(function))
        if self._known.setdefault(name, function) != function:
            raise OutwitError(f'A visibility function has no name of its own: "{name}". {_NAME_IT}')
        return [name, arguments]


def hook_from(name: str, arguments: Any, functions: Mapping[str, Any]) -> Any:
    if name not in functions:
        raise OutwitError(
            f'It has senses whose visibility is the function "{name}". Pass that beside the factories in trees=[...].'
        )
    function = functions[name]
    if arguments is None:
        return function
    args, keywords = arguments
    return functools.partial(function.func if isinstance(function, functools.partial) else function, *args, **keywords)
