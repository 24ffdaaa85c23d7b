"""The base of everything that a query is built from: immutable settings, any of which may be a `Param`."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self, TypeAlias

from .contexts import Context, Given, Param, Tagged

Number: TypeAlias = Any
"""A float, or a `Param` that stands for one."""
ContextSpec: TypeAlias = Any
"""A name, a point, a group, anything with a position, a `Tagged`, a `Query`, or a function of the asker."""

Check: TypeAlias = Callable[[Any, str], Any]


def as_spec(context: ContextSpec) -> Any:
    """A context in a form that can be a dictionary key."""
    if context is None or callable(context) or isinstance(context, str | Tagged | Given) or hasattr(context, "run"):
        return context
    Context.of(context, context)
    return Given(tuple(context) if isinstance(context, list) else context)


def spec_label(spec: Any) -> str:
    if isinstance(spec, Tagged):
        return f"#{spec.tag}"
    return str(getattr(spec, "__name__", None) or getattr(spec, "name", spec))


@dataclass(frozen=True, eq=False)
class Part:
    _contexts: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a context."""
    _checks: ClassVar[Mapping[str, Check]] = {}
    """How to check each numeric field. A `Param` is checked when it gets its value."""

    def __post_init__(self) -> None:
        for name in self._contexts:
            object.__setattr__(self, name, as_spec(getattr(self, name)))
        for name, check in self._checks.items():
            value = getattr(self, name)
            if value is not None and not isinstance(value, Param):
                object.__setattr__(self, name, check(value, f"The {name} of {type(self).__name__}"))

    def _settings(self) -> Iterator[tuple[str, Any]]:
        return ((f.name, getattr(self, f.name)) for f in fields(self) if f.init and f.name not in self._contexts)

    def _own_specs(self) -> Iterator[Any]:
        return (spec for name in self._contexts if (spec := getattr(self, name)) is not None)

    @functools.cached_property
    def _inputs(self) -> tuple[Any, ...]:
        """The contexts and parameters of this part and of the parts inside it."""
        found = list(self._own_specs())
        for _, value in self._settings():
            for each in value if isinstance(value, tuple) else (value,):
                found += each._inputs if isinstance(each, Part) else [each] if isinstance(each, Param) else []
        return tuple(dict.fromkeys(found))

    @functools.cached_property
    def _has_params(self) -> bool:
        return any(isinstance(each, Param) for each in self._inputs)

    def _bound(self, params: Mapping[Param, Any]) -> Self:
        """A copy with values in place of its parameters."""

        def bind(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(bind, value))
            if isinstance(value, Part):
                return value._bound(params)
            return params[value] if isinstance(value, Param) else value

        return replace(self, **{name: bind(value) for name, value in self._settings()}) if self._has_params else self

    def __deepcopy__(self, memo: Any) -> Self:
        return self
