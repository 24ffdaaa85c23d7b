"""Errors for bad input. Each message names the thing, the cause and the way out."""

import difflib
from collections.abc import Iterable

_MOST_LISTED = 20


class OutwitError(ValueError):
    """Input that Outwit cannot use."""


class UnknownNameError(OutwitError, KeyError):
    """A key, context, layer or setting that does not exist."""

    # KeyError would show the message in quotes.
    __str__ = Exception.__str__


def unknown(owner: str, kind: str, name: object, known: Iterable[object]) -> UnknownNameError:
    """The error for a name that `owner` lacks, with the nearest match and the names that it has."""
    names = list(dict.fromkeys(map(str, known)))
    by_folded = {each.casefold(): each for each in names}
    near = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f' Did you mean "{by_folded[near[0]]}"?' if near else ""
    return UnknownNameError(f'{owner} has no {kind} "{name}".{hint} It has: {listing(names)}.')


def listing(names: Iterable[object]) -> str:
    """Names for an error message, cut short when there are many."""
    shown = list(map(str, names))
    if len(shown) > _MOST_LISTED:
        shown[_MOST_LISTED:] = [f"and {len(shown) - _MOST_LISTED} more"]
    return ", ".join(shown) or "none"
