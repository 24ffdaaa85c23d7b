"""The page and its socket, on a thread of their own. It never touches the game, and the game never waits for it."""

import asyncio
import contextlib
import json
import logging
import os
import secrets
import socket
import threading
from collections import deque
from http import HTTPStatus
from typing import Any

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from ...common.errors import OutwitError
from .history import Bookmark, History
from .messages import MOST_BYTES, parse

MOST_PAGES = 8
MESSAGES_A_SECOND = 100
MOST_WAITING = 200
_LOOPBACK = "127.0.0.1"
_PAGE_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Connection": "close",
}

# A browser that goes away in mid-request is no news for the game's log.
_quiet = logging.getLogger("outwit.live.sockets")
_quiet.disabled = True


class Page:
    """One open page: what it has asked for, and what it has yet to be told."""

    def __init__(self) -> None:
        self.inbox: deque[tuple[int, str, dict[str, Any]]] = deque()
        """Commands with their arguments, each after its place among all that the page has sent."""
        self.done = 0
        """The place of the last that the game has dealt with."""
        self.outbox: dict[str, Any] = {}
        """By kind. A later message replaces an unsent one, so a slow page costs no memory."""
        self.has_mail = asyncio.Event()


class Server:
    def __init__(self, html: bytes, history: History, port: int) -> None:
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            raise OutwitError(
                f"The workbench cannot listen on port {port}: {os.strerror(error.errno or 0)}. Close the game that "
                "has it, give another port, or give none to get a free one."
            ) from None
        port = self._socket.getsockname()[1]
        self._html, self._history, self._path = html, history, f"/{secrets.token_urlsafe(24)}/"
        # Browsers leave out the port that is HTTP's default.
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in (_LOOPBACK, "localhost")]
        self.url = f"http://{self._hosts[0]}{self._path}"
        self.pages: tuple[Page, ...] = ()
        self._connections: set[ServerConnection] = set()
        self._loop, self._is_closing = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="outwit live", daemon=True)
        self._thread.start()

    def flush(self) -> None:
        """Have the pages sent whatever is new."""
        self._loop.call_soon_threadsafe(self._wake)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._is_closing.set)
        self._thread.join()

    def _wake(self) -> None:
        for page in self.pages:
            page.has_mail.set()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        async with serve(
            self._talk,
            sock=self._socket,
            process_request=self._answer,
            create_connection=self._tracked(),
            max_size=MOST_BYTES,
            compression=None,
            server_header=None,
            logger=_quiet,
        ) as server:
            await self._is_closing.wait()
            server.close(close_connections=False)
            # A polite goodbye would wait for a page that has stopped reading, or a browser's spare connection.
            for connection in list(self._connections):
                connection.transport.abort()

    def _tracked(self) -> type[ServerConnection]:
        connections, is_closing = self._connections, self._is_closing

        class Tracked(ServerConnection):
            def connection_made(self, transport: Any) -> None:
                super().connection_made(transport)
                connections.add(self)
                if is_closing.is_set():
                    transport.abort()

            def connection_lost(self, exc: Exception | None) -> None:
                connections.discard(self)
                super().connection_lost(exc)

        return Tracked

    def _answer(self, connection: ServerConnection, request: Request) -> Response | None:
        """None lets a socket open. Host guards against a name that is rebound to us, and Origin against other sites."""
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        folder, rest = request.path[: len(self._path)], request.path[len(self._path) :]
        is_ours = len(hosts) == 1 and hosts[0] in self._hosts
        is_ours = is_ours and (origins == [f"http://{hosts[0]}"] or not (origins or rest))
        if not (is_ours and secrets.compare_digest(folder.encode(errors="replace"), self._path.encode())):
            return connection.respond(HTTPStatus.FORBIDDEN, "Open the whole address that the game gave this time.\n")
        if not rest:
            headers = Headers({**_PAGE_HEADERS, "Content-Length": str(len(self._html))})
            return Response(HTTPStatus.OK, "OK", headers, self._html)
        return None if rest == "socket" else connection.respond(HTTPStatus.NOT_FOUND, "There is only the one page.\n")

    async def _talk(self, connection: ServerConnection) -> None:
        if len(self.pages) >= MOST_PAGES:
            await connection.close(1013, f"{MOST_PAGES} pages are open on this game already. Close one.")
            return
        self.pages += (page := Page(),)
        page.has_mail.set()
        sending = asyncio.create_task(self._send(connection, page))
        try:
            with contextlib.suppress(ConnectionClosed):
                await self._listen(connection, page)
        finally:
            self.pages = tuple(each for each in self.pages if each is not page)
            sending.cancel()

    async def _listen(self, connection: ServerConnection, page: Page) -> None:
        count = 0
        async for text in connection:
            count += 1
            try:
                if len(page.inbox) >= MOST_WAITING:
                    raise OutwitError(f"{MOST_WAITING} changes are waiting for the game to step. This one is dropped.")
                page.inbox.append((count, *parse(text)))
            except OutwitError as error:
                page.outbox["refusal"] = {"text": str(error), "done": count}
                page.has_mail.set()
            # Meanwhile nothing more is read, so it is the sender who waits.
            await asyncio.sleep(1 / MESSAGES_A_SECOND)

    async def _send(self, connection: ServerConnection, page: Page) -> None:
        """Messages come after the frames that they speak of."""
        mark = Bookmark()
        with contextlib.suppress(ConnectionClosed):
            while await page.has_mail.wait():
                page.has_mail.clear()
                mail = {kind: page.outbox.pop(kind) for kind in list(page.outbox)}
                end = self._history.end
                while mark < end:
                    game, (frames, mark) = mark.game, self._history.after(mark)
                    if mark.game != game:
                        await connection.send('{"game": {}}')
                    if frames:
                        await connection.send(frames)
                if mail:
                    await connection.send(json.dumps(mail, default=str))
