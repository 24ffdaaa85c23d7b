"""The named parts of a mesh file, and choosing among them."""

import fnmatch
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....common.checks import Floats
from ....common.errors import OutwitError, unknown
from .making import check_count, triangles_of


class Piece(NamedTuple):
    names: tuple[str, ...]
    """Its own, and those of all that it is part of."""
    vertices: Floats
    faces: Any
    matrix: Floats | None = None

    def is_called(self, pattern: str) -> bool:
        return any(name == pattern or fnmatch.fnmatchcase(name, pattern) for name in self.names)


def chosen(pieces: Sequence[Piece], nodes: Any) -> list[Piece]:
    """Those that a pattern names, or all if none does; less those that one with "!" before it names."""
    patterns = [] if nodes is None else [nodes] if isinstance(nodes, str) else nodes
    if not (isinstance(patterns, Sequence) and all(isinstance(each, str) for each in patterns)):
        raise OutwitError(f'nodes= takes names, as in ["Castle", "!Sky*"], not {nodes!r:.80}.')
    for pattern in (each.removeprefix("!") for each in patterns):
        if not any(piece.is_called(pattern) for piece in pieces):
            raise unknown("The file", "node", pattern, dict.fromkeys(name for each in pieces for name in each.names))
    wanted, unwanted = (
        [each for each in patterns if each[:1] != "!"],
        [each[1:] for each in patterns if each[:1] == "!"],
    )
    kept = [
        piece
        for piece in pieces
        if (not wanted or any(map(piece.is_called, wanted))) and not any(map(piece.is_called, unwanted))
    ]
    if pieces and not kept:
        raise OutwitError(f"nodes={nodes!r:.80} leaves nothing of it. Leave out less.")
    return kept


def joined(pieces: Sequence[Piece], what: str) -> Floats:
    """The triangles of them all, each in its place."""
    check_count(sum(len(piece.faces) for piece in pieces), what)
    corners = [np.empty((0, 3, 3))]
    for _, vertices, faces, matrix in pieces:
        if len(faces) and not 0 <= faces.min() <= faces.max() < len(vertices):
            raise ValueError("a face names a vertex that is not there")
        # What is not a number gets its own error below.
        with np.errstate(all="ignore"):
            own = vertices[faces].astype(np.float64)
            if matrix is not None:
                is_mirrored = np.linalg.det(matrix[:3, :3]) < 0
                own = (own[:, ::-1] if is_mirrored else own) @ matrix[:3, :3].T + matrix[:3, 3]
        corners.append(own)
    vertices = np.concatenate(corners).reshape(-1, 3)
    return triangles_of(vertices, np.arange(len(vertices)).reshape(-1, 3), what)
