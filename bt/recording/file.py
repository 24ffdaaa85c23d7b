"""The recording file: a line with the version, a header, and then frames, each checked and flushed on its own.

Frames come in segments. The first frame of a segment says everything and the others only what changed, and they are
compressed as one stream, so whole segments can be dropped from the front or read without the rest.
"""

import json
import math
import re
import struct
import zlib
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import zstandard

from ...common.errors import OutwitError
from ...common.files import FilePath, check_version, existing, write_whole

FORMAT = 3
_FIRST_LINE = re.compile(rb"outwit_recording (\d{1,9})\n")
_PIECE = struct.Struct("<II?")
"""Before each compressed frame: its size, its CRC-32, and whether it starts a segment."""
_SIZES = struct.Struct("<II")
"""Inside it: the sizes of its JSON and of its numbers."""

# Small tables stay in the processor's cache between frames, which matters more here than the last bit of compression.
_QUICK = zstandard.ZstdCompressionParameters.from_level(-1, window_log=17, hash_log=11)


def as_json(facts: Any) -> bytes:
    """Its keys must be text: other keys would make every dictionary slower to write."""
    try:
        return orjson.dumps(facts, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:  # a name with half a character in it, as from a badly encoded file
        return orjson.dumps(_well_formed(facts), option=orjson.OPT_SERIALIZE_NUMPY)


def _well_formed(facts: Any) -> Any:
    if isinstance(facts, dict):
        return {_well_formed(str(key)): _well_formed(each) for key, each in facts.items()}
    if isinstance(facts, list | tuple):
        return list(map(_well_formed, facts))
    return re.sub("[\ud800-\udfff]", "\ufffd", facts) if isinstance(facts, str) else facts


class Frame(NamedTuple):
    facts: dict[str, Any]
    numbers: bytes | memoryview

    def parts(self) -> tuple[bytes, bytes | memoryview]:
        text = as_json(self.facts)
        return _SIZES.pack(len(text), len(self.numbers)) + text, self.numbers


class Writer:
    """With `last`, it keeps that many seconds in memory too, and now and then rewrites the file with only those."""

    def __init__(self, path: FilePath, header: dict[str, Any], last: float | None) -> None:
        self._compressor = zstandard.ZstdCompressor(compression_params=_QUICK)
        self._start = b"outwit_recording %d\n" % FORMAT + self._piece(Frame(header, b""), starts_segment=True)
        # The game may change its working folder.
        self.path, self._last = write_whole(Path(path).absolute(), self._start), last
        self.has_gap = False
        """Whether the last frame failed to reach the file. The next must then start a segment."""
        self._file, self._whole_bytes = self.path.open("r+b", buffering=0), len(self._start)
        self._segments: deque[tuple[float, list[bytes]]] = deque()
        self._trimmed_from = math.inf
        self._is_closed = False

    def write(self, frame: Frame, starts_segment: bool) -> None:
        """After an OSError the file is still whole, and later frames can follow."""
        piece, time = self._piece(frame, starts_segment), frame.facts["time"]
        if self._last is not None:
            if starts_segment:
                self._segments.append((time, []))
            self._segments[-1][1].append(piece)
            while len(self._segments) > 1 and self._segments[1][0] <= time - self._last:
                self._segments.popleft()
            self._trimmed_from = min(self._trimmed_from, time)
        self._append(piece)
        if self._last is not None and self._segments[0][0] - self._trimmed_from >= self._last:
            self._trim()

    def close(self) -> None:
        was_closed, self._is_closed = self._is_closed, True
        self._file.close()
        if self._segments and not was_closed:
            self._trim()

    def _append(self, piece: bytes) -> None:
        self.has_gap = True
        if self._file.closed:
            self._file = self.path.open("r+b", buffering=0)
        self._file.seek(self._whole_bytes)
        try:
            rest = memoryview(piece)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            self._file.truncate(self._whole_bytes)
            raise
        self.has_gap, self._whole_bytes = False, self._whole_bytes + len(piece)

    def _trim(self) -> None:
        """If it fails, the file goes on growing until the next trim is due."""
        self._trimmed_from = self._segments[0][0]
        data = b"".join([self._start, *(each for _, pieces in self._segments for each in pieces)])
        # Windows does not replace a file that is open.
        self._file.close()
        write_whole(self.path, data)
        self._whole_bytes = len(data)

    def _piece(self, frame: Frame, starts_segment: bool) -> bytes:
        if starts_segment:
            self._stream = self._compressor.compressobj()
        data = b"".join(
            [*map(self._stream.compress, frame.parts()), self._stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)]
        )
        return _PIECE.pack(len(data), zlib.crc32(data), starts_segment) + data


@dataclass
class Reader:
    path: FilePath
    header: dict[str, Any] = field(init=False)
    is_damaged: bool = field(init=False, default=False)
    """Whether the segments, once read, ended before the file did."""

    def __post_init__(self) -> None:
        self._data = memoryview(existing(self.path, "recording").read_bytes())
        line = _FIRST_LINE.match(self._data[:40].tobytes())
        if not line:
            raise OutwitError(f"{self.path} is not a recording. Make one with bt.Recorder, or simulate --recording.")
        check_version(int(line[1]), FORMAT, self.path)
        self._start = line.end()
        first = next(self._frames(), None)
        if first is None:
            raise OutwitError(f"{self.path} is cut short before its first frame. Record or copy it again.")
        self.header = first[0].facts

    def segments(self) -> Iterator[list[Frame]]:
        segment: list[Frame] = []
        frames = self._frames()
        next(frames)
        for frame, starts_segment in frames:
            if starts_segment and segment:
                yield segment
                segment = []
            segment.append(frame)
        if segment:
            yield segment

    def _frames(self) -> Iterator[tuple[Frame, bool]]:
        at, stream = self._start, zstandard.ZstdDecompressor().decompressobj()
        while at < len(self._data):
            try:
                size, check, starts_segment = _PIECE.unpack_from(self._data, at)
                at += _PIECE.size + size
                if zlib.crc32(piece := self._data[at - size : at]) != check:
                    raise ValueError
                stream = zstandard.ZstdDecompressor().decompressobj() if starts_segment else stream
                packed = stream.decompress(piece)
                end = _SIZES.size + _SIZES.unpack_from(packed)[0]
                frame = Frame(json.loads(packed[_SIZES.size : end]), packed[end:])
            except (ValueError, struct.error, zstandard.ZstdError):
                self.is_damaged = True
                return
            yield frame, starts_segment
