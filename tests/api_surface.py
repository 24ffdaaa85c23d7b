"""The public API as lines of text: names, members, parameters and command flags. Run it to print them."""

import functools
import importlib
import inspect
import re

import typer

PLANS = [f"bt.plans.{name}" for name in ("bayes", "commentator", "companion", "ranking")]
SCENES = [f"scenes.{name}" for name in ("hide_and_seek", "pirates", "raid", "storyteller", "towers")]
PACKAGES = ["common", "models", "eqs", "bt", "scenes", "tools", *PLANS, *SCENES]


def parameters(name, function):
    """One line each. A place counts from 1, and "!" marks a parameter without a default."""
    try:
        found = inspect.signature(function).parameters.values()
    except ValueError:
        return
    for place, each in enumerate((each for each in found if each.name != "self"), 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}({'*' if each.kind is each.VAR_POSITIONAL else '**'})"
        elif not each.name.startswith("_"):
            where = "" if each.kind is each.KEYWORD_ONLY else f"{place}: "
            yield f"{name}({where}{each.name}{default_of(each)})"


def default_of(parameter):
    if parameter.default is parameter.empty:
        return "!"
    return f"={parameter.default!r}" if isinstance(parameter.default, int | float | str | None) else "=..."


@functools.cache
def defined_by(cls):
    """Methods, class attributes, and whatever its methods assign to `self`."""
    sources = [inspect.getsource(each) for each in vars(cls).values() if is_written(each)]
    assigned = re.findall(r"^ +((?:self\.\w+(?:, | = )?)+)(?::[^=\n]+)? = ", "".join(sources), re.MULTILINE)
    return {*vars(cls), *vars(cls).get("__annotations__", ()), *re.findall(r"self\.(\w+)", " ".join(assigned))}


def is_written(value):
    return inspect.isfunction(value) and inspect.unwrap(value).__code__.co_filename.endswith(".py")


def members(name, cls, listed_elsewhere):
    """Those that Outwit defines, and not those that come from py_trees or Python."""
    inherited = {base for parent in cls.__mro__[1:] if parent in listed_elsewhere for base in parent.__mro__}
    own = [base for base in cls.__mro__ if base.__module__.startswith("outwit") and base not in inherited]
    for member in sorted({each for base in own for each in defined_by(base) if not each.startswith("_")}):
        yield f"{name}.{member}"
        if inspect.isroutine(value := getattr(cls, member, None)) and hasattr(value, "__code__"):
            yield from parameters(f"{name}.{member}", value)


def commands():
    from outwit.tools.cli import app

    for name, command in sorted(typer.main.get_command(app).commands.items()):
        yield f"outwit {name}"
        for place, each in enumerate(command.params, 1):
            for flag in (*each.opts, *each.secondary_opts):
                spelt = flag if flag.startswith("-") else f"{place}: {flag.upper()}"
                yield f"outwit {name} {spelt}{'!' * each.required}"


def public_names():
    modules = {package: importlib.import_module(f"outwit.{package}") for package in PACKAGES}
    return {f"{key}.{name}": getattr(each, name) for key, each in modules.items() for name in sorted(each.__all__)}


def surface(with_inherited=False):
    """Without `with_inherited`, a member that comes from a public class is listed only under that class."""
    names = public_names()
    classes = [] if with_inherited else [each for each in names.values() if inspect.isclass(each)]
    for name, value in names.items():
        yield name
        if getattr(value, "__module__", "").startswith("outwit") and callable(value):
            yield from parameters(name, value)
            if inspect.isclass(value):
                yield from members(name, value, classes)
    yield from commands()


if __name__ == "__main__":
    print(*surface(), sep="\n")
