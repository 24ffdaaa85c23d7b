"""What a class of node says about its attributes: which are state, what saves call them, and which are settings."""

import functools
import inspect
from collections.abc import Mapping

from py_trees.behaviour import Behaviour

_STRUCTURE = frozenset(
    {
        *("id", "name", "qualified_name", "status", "iterator", "logger", "blackbox_level", "blackboards"),
        *("parent", "children", "current_child", "decorated", "attach_blackboard_client", "tick"),
        *("_bt_run", "_bt_halt", "_bt_tree", "_bt_board", "_visited"),
    }
)
_BINDINGS = frozenset({"agent", "world", "board"})
_PACKAGE = __name__.partition(".")[0] + "."


class Attributes:
    def __init__(self, cls: type[Behaviour]) -> None:
        self.looked_after = _STRUCTURE | _BINDINGS if hasattr(cls, "_bt_run") else _STRUCTURE
        """By py_trees or by the tree."""
        self._by_name: dict[str, str] = {}
        for base in cls.__mro__:
            saved = vars(base).get("saved", ())
            self._by_name |= saved if isinstance(saved, Mapping) else {name: name for name in saved}
        self._names = {attribute: name for name, attribute in self._by_name.items()}
        self.listed = tuple(self._names) if "saved" in vars(cls) else None
        """Its state, with that of its bases. None if the class has no `saved` itself, and every attribute counts."""
        self.is_built_in = _is_built_in(cls)
        initialisers = [vars(base).get("__init__") for base in cls.__mro__ if _is_built_in(base)]
        arguments = [name for each in filter(None, initialisers) for name in [*inspect.signature(each).parameters][1:]]
        self.settings = tuple(dict.fromkeys(each for each in arguments if each not in self.looked_after))
        """A built-in node keeps each setting under the name of its argument."""

    def name_in_saves(self, attribute: str) -> str:
        return self._names.get(attribute, attribute)

    def attribute_called(self, name: str) -> str | None:
        """The attribute behind a name in a save, or None if the class has no such state."""
        if name in self._by_name:
            return self._by_name[name]
        if name.startswith("_"):
            # Version 1 wrote "cooldown.ready_at" as "_ready_at".
            for known, attribute in self._by_name.items():
                if known.endswith("." + name[1:]):
                    return attribute
        is_known = self.listed is None or name in self.settings or name in self.listed
        return name if is_known and name not in self.looked_after else None


attributes_of = functools.cache(Attributes)


def _is_built_in(cls: type) -> bool:
    return cls.__module__.startswith(_PACKAGE + "bt.")
