"""Packing a recording, the scripts and the styles into one file."""

import base64
import html
import json
import string
import warnings
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from ...bt.recording.file import Frame, Reader
from ...common.errors import OutwitError
from ...common.files import FilePath, write_whole

_HERE = Path(__file__).parent


def inspect(recording: FilePath, out: FilePath | None = None) -> Path:
    """Write a page that needs no server or network: by default beside the recording, ending in .html."""
    reader, out = Reader(recording), Path(out or Path(recording).with_suffix(".html"))
    if out.exists() and out.samefile(recording):
        raise OutwitError(f"The page would replace the recording {recording}. Give it another name.")
    index, blocks = _Index(), []
    for segment in reader.segments():
        index.add(segment)
        # Browsers can unpack deflate by themselves. The page does so only for the segments that it shows.
        blocks.append(_block("segment", b"".join(part for frame in segment for part in frame.parts())))
    if not blocks:
        raise OutwitError(f"{recording} is cut short before its first frame. Record or copy it again.")
    if reader.is_damaged:
        warnings.warn(f"{recording} is cut short or damaged. It is whole up to {index.end:.1f} s.", stacklevel=2)
    summary = {**reader.header, **index.as_data(), "damaged": reader.is_damaged}
    data = "\n".join([_block("index", json.dumps(summary).encode()), *blocks])
    return write_whole(out, page_html(Path(recording).name, data=data))


def page_html(title: str, scripts: Iterable[Path] = (), styles: Iterable[Path] = (), **markup: str) -> bytes:
    """Further scripts and styles follow the inspector's own. `markup` fills the other fields of page.html as it is."""
    page = string.Template(_joined(["page.html"])).substitute(
        {"data": "", **markup},
        title=html.escape(title),
        style=_joined([*sorted(_HERE.glob("*.css")), *styles]),
        script=_joined([*sorted(_HERE.glob("*.js")), *scripts]),
    )
    return page.encode(errors="replace")


def _joined(files: Iterable[str | Path]) -> str:
    return "\n".join((_HERE / each).read_text(encoding="utf-8") for each in files)


def _block(kind: str, data: bytes) -> str:
    """Base64 has no character that could end the element, whatever the names in a recording are."""
    return f'<script type="text/plain" class="{kind}">{base64.b64encode(zlib.compress(data, 6)).decode()}</script>'


class _Index:
    """What the page needs of the whole recording before it unpacks any segment."""

    def __init__(self) -> None:
        self._times: list[list[float]] = []
        self._cast: dict[str, Any] = {}
        self._decisions: dict[int, dict[str, tuple[list[int], list[int]]]] = {}
        """By agent and key, the frames in which there was one, and those of them in which the choice stayed."""
        self._mapped: dict[str, None] = {}
        """The keys whose decisions have something to show on the map."""
        self._maps: dict[str, None] = {}
        self._corners = [np.empty((0, 2))]
        self._frames = self._present = 0

    @property
    def end(self) -> float:
        return self._times[-1][-1]

    def add(self, segment: list[Frame]) -> None:
        self._times.append([frame.facts["time"] for frame in segment])
        places = []
        for facts, numbers in segment:
            self._present = len(facts["ids"]) if "ids" in facts else self._present
            places.append(np.frombuffer(numbers, "<f4", 3 * self._present).reshape(-1, 3)[:, :2])
            for id, member in facts["cast"].items():
                names = {key: member[key] for key in ("name", "team", "tags")}
                self._cast.setdefault(id, {**names, "agent": "tree" in member, "first": self._frames})
            self._maps |= dict.fromkeys(facts.get("maps", ()))
            for decision in facts["decisions"]:
                made, reviewed = self._decisions.setdefault(decision["agent"], {}).setdefault(decision["key"], ([], []))
                made.append(self._frames)
                if decision.get("is_review"):
                    reviewed.append(self._frames)
                if "options" not in decision or any(position for _, _, position, *_ in decision["options"]):
                    self._mapped[decision["key"]] = None
            self._frames += 1
        points = np.concatenate(places)
        if len(points := points[np.isfinite(points).all(axis=1)]):
            self._corners.append(np.array([points.min(axis=0), points.max(axis=0)]))

    def as_data(self) -> dict[str, Any]:
        corners = np.concatenate(self._corners)
        extent = [*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()] if len(corners) else [0, 0, 1, 1]
        decisions = {agent: [(key, *each) for key, each in keys.items()] for agent, keys in self._decisions.items()}
        return {
            "times": self._times,
            "cast": self._cast,
            "decisions": decisions,
            "mapped": [*self._mapped],
            "maps": [*self._maps],
            "extent": extent,
        }
