"""Looking up what a query's names stand for."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...common.errors import unknown
from .contexts import NO_DEFAULT, Context, Given, Param, Tagged
from .heat import Mapped


class Scope:
    """Where a query's names are looked up. This one reads two mappings; an agent's reads its boards."""

    def __init__(self, contexts: Mapping[str, Any], params: Mapping[str, Any]) -> None:
        self._contexts, self._params = contexts, params

    def value(self, name: str) -> Any:
        if name not in self._contexts:
            raise unknown("The query's run", "context", name, self._contexts)
        return self._contexts[name]

    def param(self, param: Param) -> Any:
        if param.default is NO_DEFAULT and param.name not in self._params:
            raise unknown("The query's run", "parameter", param.name, self._params)
        return param.read(self._params)

    def given(self, value: Any) -> Any:
        return value

    def asker(self) -> Any:
        return self._contexts.get("self")

    def tagged(self, tag: str) -> Iterable[Any]:
        return (each for each in self.value("entities") if tag in getattr(each, "tags", ()))

    def freeze(self, spec: Any, with_facts: bool = False) -> Context:
        """The present value of a name, a tag, a function or a given context."""
        if isinstance(spec, str):
            value = self.value(spec)
        elif isinstance(spec, Mapped):
            return spec.frozen(self.value(spec.source) if isinstance(spec.source, str) else spec.source(self.asker()))
        elif isinstance(spec, Tagged):
            asker = self.asker()
            value = [each for each in self.tagged(spec.tag) if each is not asker]
        else:
            value = self.given(spec.value) if isinstance(spec, Given) else spec(self.asker())
        return Context.of(value, getattr(spec, "__name__", spec), with_facts)
