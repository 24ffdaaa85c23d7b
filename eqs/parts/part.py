"""The base of everything that a query is built from: immutable settings, any of which may be a `Param`."""

import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Self, TypeAlias, TypeVar

from .contexts import Context, Given, Param, Subquery, Tagged

Number: TypeAlias = Any
"""A float, or a `Param` that stands for one."""
ContextSpec: TypeAlias = Any
"""A name, a point, a group, anything with a position, a `Tagged`, a `Query`, or a function of the asker."""

Check: TypeAlias = Callable[[Any, str], Any]
P = TypeVar("P", bound="Part")


def as_spec(context: ContextSpec) -> Any:
    """A context in a form that can be a dictionary key."""
    if context is None or callable(context) or isinstance(context, str | Tagged | Given | Subquery):
        return context
    Context.of(context, context)
    return Given(tuple(context) if isinstance(context, list) else context)


def spec_label(spec: Any) -> str:
    if isinstance(spec, Tagged):
        return f"#{spec.tag}"
    return str(getattr(spec, "__name__", None) or getattr(spec, "name", spec))


@dataclass(frozen=True, eq=False)
class Part:
    context_fields: ClassVar[tuple[str, ...]] = ()
    """The fields that hold a context."""
    _checks: ClassVar[Mapping[str, Check]] = {}
    """How to check each numeric field. A `Param` is checked when it gets its value."""

    def __post_init__(self) -> None:
        for name in self.context_fields:
            object.__setattr__(self, name, as_spec(getattr(self, name)))
        for name, check in self._checks.items():
            value = getattr(self, name)
            if value is not None and not isinstance(value, Param):
                object.__setattr__(self, name, check(value, f"The {name} of {type(self).__name__}"))

    def _own_specs(self) -> Iterator[Any]:
        return (spec for name in self.context_fields if (spec := getattr(self, name)) is not None)

    @functools.cached_property
    def _inputs(self) -> tuple[Any, ...]:
        found = list(self._own_specs())
        for value in settings_of(self).values():
            for each in value if isinstance(value, tuple) else (value,):
                found += inputs_of(each) if isinstance(each, Part) else [each] if isinstance(each, Param) else []
        return tuple(dict.fromkeys(found))

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def settings_of(part: Part) -> dict[str, Any]:
    """Its fields, other than contexts."""
    names = (field.name for field in fields(part) if field.init and field.name not in part.context_fields)
    return {name: getattr(part, name) for name in names}


def inputs_of(part: Part) -> tuple[Any, ...]:
    """The contexts and parameters of a part and of the parts inside it."""
    return part._inputs


def has_params(part: Part) -> bool:
    return any(isinstance(each, Param) for each in inputs_of(part))


def bind(part: P, params: Mapping[Param, Any]) -> P:
    """A part with values in place of its parameters."""

    def bound(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(bound, value))
        if isinstance(value, Part):
            return bind(value, params)
        return params[value] if isinstance(value, Param) else value

    if not has_params(part):
        return part
    return replace(part, **{name: bound(value) for name, value in settings_of(part).items()})
