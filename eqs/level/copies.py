"""Copies of a mesh's arrays that cost as much as their changes, and not as much as the mesh."""

import collections
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...common.checks import Floats, Ints

_MOST_SPARES = 2
_LEAST_ROOM = 3000


class Copier:
    """Once no one holds a copy's `links`, their changed rows are put right and both arrays are used again."""

    def __init__(self, xy: Floats, links: Ints) -> None:
        self._xy, self._links = xy, links
        self._spares: collections.deque[tuple[Floats, Ints, Any]] = collections.deque(maxlen=_MOST_SPARES)

    @contextmanager
    def copy(self, extra: int) -> Iterator[tuple[Floats, Ints, list[Any]]]:
        """With that many more rows. Only `links` may be changed in the others, and those must be added to the list."""
        xy, links = self._storage(size := len(self._xy) + extra)
        # Every view of this one keeps it alive, since numpy cannot see through a memoryview to the storage.
        own_links, changed = np.asarray(links[:size].data), []
        yield xy[:size], own_links, changed
        rows = np.concatenate(changed)
        weakref.finalize(own_links, self._spares.append, (xy, links, rows[rows < len(self._xy)])).atexit = False

    def _storage(self, size: int) -> tuple[Floats, Ints]:
        try:
            xy, links, changed = self._spares.pop()
            if len(xy) >= size:
                links[changed] = self._links.take(changed, axis=0)
                return xy, links
        except IndexError:
            pass
        room = 2 * (size - len(self._xy)) + _LEAST_ROOM
        return np.pad(self._xy, ((0, room), (0, 0))), np.pad(self._links, ((0, room), (0, 0)))
