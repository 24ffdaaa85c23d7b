"""Arrays that share memory, which must still share it in a fork or a loaded game."""

import itertools
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from .snapshot import NotData


class Views:
    """Most arrays are copied alone. If `found_more`, some of those overlap, and the copying must be done again."""

    def __init__(self) -> None:
        self._by_owner: dict[int, dict[int, Any]] = {}
        self._memories: dict[int, Any] = {}

    def locate(self, array: Any) -> tuple[Any, int] | None:
        """For an array that is known to overlap another: all their memory as a flat array, and its offset in that."""
        owner = _owner(array)
        if (memory := self._memories.get(id(owner))) is not None:
            return memory, array.ctypes.data - memory.ctypes.data
        if owner.flags.writeable and array.size:
            self._by_owner.setdefault(id(owner), {})[id(array)] = array
        return None

    def found_more(self) -> bool:
        groups, self._by_owner = [list(each.values()) for each in self._by_owner.values() if len(each) > 1], {}
        overlapping = [arrays for arrays in groups if _overlap(arrays)]
        for arrays in overlapping:
            owner = _owner(arrays[0])
            if not owner.flags.forc:
                raise NotData(arrays[0], "It shares memory with another array. Keep a copy of it instead.")
            self._memories[id(owner)] = owner.ravel(order="K")
        return bool(overlapping)


def _owner(array: Any) -> Any:
    return array.base if isinstance(array.base, np.ndarray) else array


def _overlap(arrays: list[Any]) -> bool:
    return any(start < end for (_, end), (start, _) in itertools.pairwise(sorted(map(byte_bounds, arrays))))
