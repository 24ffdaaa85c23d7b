"""Playing a text scene on standard input and output."""

import io
import os
import select
import shutil
import sys
import textwrap
import time
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from ..common.text import printable
from ..scenes import Game

_WIDEST = 100
_PROMPT = "> "
_HELP = 'Type the number of a choice or a word from it, or "quit".'


@runtime_checkable
class TextGame(Game, Protocol):
    step_seconds: float
    """How long to wait for the player between calls of `step`."""

    @property
    def choices(self) -> Sequence[str]:
        """While there are none, the game is stepped without waiting."""
        ...

    def choose(self, choice: str) -> None: ...

    def take_text(self) -> Sequence[str]:
        """The paragraphs since the last call."""
        ...


def play_in_terminal(game: TextGame) -> None:
    """Play until the game ends, the player quits or the input runs out."""
    if game.choices:
        _show([_HELP])
    _show(game.take_text())
    while not game.done:
        if not game.choices:
            game.step()
        elif not _take_turn(game):
            break
        _show(game.take_text())


def _take_turn(game: TextGame) -> bool:
    """List the choices and act on one line of input. False if the player has left."""
    choices = list(game.choices)
    print(*(f"  {number}. {printable(each)}" for number, each in enumerate(choices, start=1)), sep="\n")
    if not _wait_for_input(game, choices):
        return True
    line = _read_line()
    if not (line and sys.stdin.isatty()):
        # Only a terminal echoes a line, and the output should read as a session would.
        print(printable(line.strip()))
    print()
    typed = line.strip().casefold()
    if not line or typed in ("q", "quit", "exit"):
        return False
    meant = _matches(typed, choices)
    if len(meant) == 1:
        game.choose(meant[0])
    else:
        _show([f"Which one: {', or '.join(meant)}?" if meant else _HELP])
    return True


def _wait_for_input(game: TextGame, choices: list[str]) -> bool:
    """Prompt, and let game time pass until there is input. False if the choices ran out first."""
    print(_PROMPT, end="", flush=True)
    while not _input_within(game.step_seconds):
        game.step()
        text, changed = game.take_text(), game.done or list(game.choices) != choices
        if text or changed:
            print("\n")
            _show(text)
            if changed:
                return False
            print(_PROMPT, end="", flush=True)
    return True


def _matches(typed: str, choices: list[str]) -> list[str]:
    """The choice with that number or text, or else those that have all the words."""
    exact = [
        each for number, each in enumerate(choices, start=1) if typed.rstrip(".") in (str(number), each.casefold())
    ]
    words = set(typed.split())
    return exact[:1] or [each for each in choices if words and words <= set(each.casefold().split())]


def _show(paragraphs: Sequence[str]) -> None:
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    for paragraph in paragraphs:
        # A writer's line breaks and no-break spaces are only spaces, which `printable` would spell out.
        print(textwrap.fill(printable(" ".join(paragraph.split())), width), end="\n\n")


def _descriptor() -> int | None:
    """That of standard input, if `select` can wait on it."""
    try:
        return None if sys.platform == "win32" else sys.stdin.fileno()
    except io.UnsupportedOperation:
        return None


def _input_within(seconds: float) -> bool:
    if (descriptor := _descriptor()) is not None:
        return bool(select.select([descriptor], [], [], seconds)[0])
    if sys.platform == "win32" and sys.stdin.isatty():
        import msvcrt

        if not msvcrt.kbhit():
            time.sleep(seconds)
        return msvcrt.kbhit()
    return True


def _read_line() -> str:
    """Empty at the end of input."""
    if (descriptor := _descriptor()) is None:
        return sys.stdin.readline()
    # Byte by byte, because `select` cannot see lines that a buffered reader has already taken in.
    line = bytearray()
    while not line.endswith(b"\n") and (byte := os.read(descriptor, 1)):
        line += byte
    return line.decode(sys.stdin.encoding, errors="replace").removeprefix("\ufeff")
