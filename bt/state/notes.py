"""What a load has to report."""

from collections.abc import Collection, Iterable

from ...common.text import printable


class Notes:
    """Each way in which the loaded game differs from the saved one, once."""

    def __init__(self) -> None:
        self.all: dict[str, None] = {}

    def add(self, note: str) -> None:
        self.all[printable(note)] = None

    def unknown(self, found: Iterable[str], known: Collection[str], where: str) -> None:
        for name in found:
            if name not in known:
                self.add(f'The field "{name}" of {where} is unknown to this Outwit, and is dropped.')
