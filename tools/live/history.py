"""The frames of the last minute. The game's thread adds them, and each page reads on at its own pace."""

import threading
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

SECONDS = 60.0
_MOST_BYTES = 64 << 20
_BYTES_AT_ONCE = 1 << 20


class Bookmark(NamedTuple):
    game: int = -1
    frame: int = 0


@dataclass
class _Segment:
    """Its first frame says everything."""

    time: float
    first: int
    frames: list[bytes] = field(default_factory=list)


class History:
    def __init__(self) -> None:
        self._lock, self._segments = threading.Lock(), deque[_Segment]()
        self._game = self._count = self._bytes = 0

    @property
    def end(self) -> Bookmark:
        with self._lock:
            return Bookmark(self._game, self._count)

    def add(self, frame: bytes, time: float, is_full: bool) -> None:
        segments = self._segments
        with self._lock:
            if is_full:
                segments.append(_Segment(time, self._count))
            segments[-1].frames.append(frame)
            self._count, self._bytes = self._count + 1, self._bytes + len(frame)
            while len(segments) > 1 and (segments[1].time <= time - SECONDS or self._bytes > _MOST_BYTES):
                self._bytes -= sum(map(len, segments.popleft().frames))

    def start_again(self) -> None:
        with self._lock:
            self._segments.clear()
            self._game, self._bytes = self._game + 1, 0

    def after(self, mark: Bookmark) -> tuple[bytes, Bookmark]:
        """Some frames from there on, and where to go on. One who has fallen behind skips to the oldest."""
        frames, size, place = [], 0, mark.frame
        with self._lock:
            for segment in self._segments:
                if size < _BYTES_AT_ONCE and (rest := segment.frames[max(place - segment.first, 0) :]):
                    frames += rest
                    size, place = size + sum(map(len, rest)), segment.first + len(segment.frames)
            mark = Bookmark(self._game, place if frames else self._count)
        return b"".join(frames), mark
