"""The game's side of the live page. Everything here runs on the game's thread, between steps."""

import logging
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, final

from ... import bt
from ...bt.recording.feed import Feed
from ...bt.world import engine_of
from ...common.checks import whole
from ...common.errors import OutwitError
from ...common.extras import require_extra
from ...common.text import printable
from ..inspector.page import page_html
from ..reloading.reloader import Reloader
from .breakpoints import Breakpoint, Breakpoints
from .camera import Camera
from .desk import Desk, Shelf, describe
from .history import History
from .trials import Journal

if TYPE_CHECKING:
    from .server import Page

_PAGE = Path(__file__).parent / "page"
_SCRIPTS = ("link.js", "fields.js", "tuning.js", "trying.js", "breakpoints.js", "live.js")
_GRACE = 2.0
"""The real seconds that a page has to come back, as when it is reloaded, before the game goes on without it."""
_COMMANDS_AT_ONCE = 16
_SHOWING = frozenset({"pause", "choose", "set"})
"""The commands after which the latest frame is out of date."""
_REST = 4
"""After working for a page, the game has this many times as long to itself."""

_log = logging.getLogger("outwit")


def live(world: bt.World, port: int = 0, *, reload: bool = True) -> "Workbench":
    """Serve the inspector for a running world, to pause and tune it. Open its `url` in a browser on this machine.

    Args:
        port: By default, a free one.
        reload: Whether saving the source of a tree swaps the running trees.
    """
    return Workbench(world, port, reload=reload)


@final
class Workbench:
    """What `live` returns. Forks and saves leave it out."""

    def __init__(self, world: bt.World, port: int = 0, *, reload: bool = True) -> None:
        require_extra("live", "websockets")
        from .server import Server

        _check_free(world)
        if whole(port, "port") > 65535:
            raise OutwitError(f"A port is at most 65535, not {port}. Give none to get a free one.")
        self._history, self._shelf, self._may_reload = History(), Shelf(Breakpoints(self._hit)), reload
        self._pause: dict[str, Any] | None = None
        self._pauses = self._steps_left = 0
        self._trouble = ""
        self._is_granted = self._is_editing = self._is_closed = False
        self._last_seen = self._rest_until = 0.0
        markup = (_PAGE / "panels.html").read_text(encoding="utf-8")
        html = page_html("Workbench", [_PAGE / each for each in _SCRIPTS], [_PAGE / "live.css"], data=markup)
        self._server = Server(html, self._history, port)
        self.url = self._server.url
        """The page's address. Whoever has it, on this machine, can change the game."""
        try:
            self._attach(world)
        except BaseException:
            self._server.close()
            raise

    @property
    def is_paused(self) -> bool:
        return self._pause is not None

    def may_step(self) -> bool:
        """Apply what the page has asked for. If True, the next `world.step` takes place, so play this frame.

        `world.step` does the same by itself. Ask first if your own code also changes the game in each frame.
        """
        if not self._is_closed and (self._server.pages or self._camera) and not self._engine.is_stepping:
            self._attend()
        self._is_granted = self._pause is None or self._steps_left > 0
        return self._is_granted

    def watch(self, world: bt.World) -> None:
        """Go over to another world, as for a new game or a loaded one. The address and the tuning stay."""
        if self._is_closed:
            raise OutwitError("This workbench is closed. Call tools.live(world) for a new one.")
        if world is not self._world:
            _check_free(world)
            self._detach()
            self._history.start_again()
            self._shelf.journal, self._shelf.wishes = Journal(), {}
            self._attach(world)
            self._shelf.values.carry_over(world)

    def close(self) -> None:
        """Stop serving. The game goes on with its queries as they are written; boards keep their values."""
        if not self._is_closed:
            self._is_closed, self._pause = True, None
            self._detach()
            self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _attach(self, world: bt.World) -> None:
        given = world.systems.get(Reloader.name)
        self._own_reloader = Reloader(world) if self._may_reload and given is None else None
        self._reloader = given if isinstance(given, Reloader) else self._own_reloader
        self._world, self._engine, self._reloads_seen = world, engine_of(world), 0
        # The first feed compiles its kernels, which must not happen when a page opens in mid-game.
        Feed(world)
        self._engine.driver, self._engine.revise = self._step, self._shelf.tuning.revise
        self._camera: Camera | None = None
        """None while no page is open."""
        self._desks: dict[Page, Desk] = {}

    def _detach(self) -> None:
        self._engine.driver = self._engine.revise = None
        self._shelf.breakpoints.disarm()
        if self._own_reloader:
            self._own_reloader.close()

    def _step(self, dt: float) -> None:
        engine = self._engine
        if engine.is_stepping or engine.is_closed:
            return engine.step(dt)
        if not (self._is_granted or self.may_step()):
            engine.is_held = True
            return None
        self._is_granted, self._steps_left = False, max(self._steps_left - 1, 0)
        try:
            engine.step(dt)
        except Exception as error:
            if not self._survive(error):
                raise
        if self._camera and (self._pause or self._camera.is_due):
            self._report(with_frame=True)
        return None

    def _attend(self) -> None:
        pages, now = self._server.pages, time.monotonic()
        if pages:
            self._last_seen = now
        if self._engine.is_closed or now > self._last_seen + _GRACE:
            self._camera, self._desks, self._pause = None, {}, None
            self._shelf.breakpoints.disarm()
            return
        self._camera = self._camera or Camera(self._world, self._history, self._shelf.journal)
        if self._reloader and self._pause:
            self._reloader.step(self._world, 0.0)
        if now >= self._rest_until and self._serve(pages, self._camera):
            self._rest_until = now + (1 + _REST) * (time.monotonic() - now)
        if self._shelf.breakpoints.all:
            self._shelf.breakpoints.arm(self._world)

    def _serve(self, pages: "tuple[Page, ...]", camera: Camera) -> bool:
        """Whether there was anything to do."""
        if is_new := pages != tuple(self._desks):
            self._desks = {page: self._desks.get(page) or Desk(self._world, self._shelf) for page in pages}
        commands = {each for page, desk in self._desks.items() if page.inbox for each in self._obey(page, desk)}
        # A game that is paused, here or by itself, may still move things.
        needs_frame = is_new or bool(commands & _SHOWING) or ((self.is_paused or self._is_granted) and camera.is_due)
        if has_work := needs_frame or bool(commands) or any(desk.is_fitting for desk in self._desks.values()):
            self._report(with_frame=needs_frame)
        return has_work

    def _obey(self, page: "Page", desk: Desk) -> list[str]:
        taken = [page.inbox.popleft() for _ in range(min(len(page.inbox), _COMMANDS_AT_ONCE))]
        for number, command, arguments in taken:
            self._is_editing = True
            try:
                if command in ("pause", "resume", "step"):
                    self._pace(command)
                else:
                    getattr(desk, f"do_{command}")(**arguments)
            except Exception as error:
                page.outbox["refusal"] = {"text": describe(error), "done": number}
            finally:
                self._is_editing, page.done = False, number
        return [command for _, command, _ in taken]

    def _pace(self, command: str) -> None:
        self._steps_left = self._steps_left + 1 if command == "step" else 0
        if command != "pause":
            self._pause, self._trouble = None, ""
        if command != "resume" and self._pause is None:
            self._hold("")

    def _hold(self, reason: str, agent: bt.Entity | None = None) -> None:
        self._pauses += 1
        self._pause = {"number": self._pauses, "reason": reason, "agent": agent and agent.id}

    def _hit(self, agent: bt.Agent, breakpoint: Breakpoint) -> None:
        if not (self._is_editing or (self._pause and self._pause["reason"])):
            self._steps_left = 0
            self._hold(str(breakpoint), agent)

    def _survive(self, error: Exception) -> bool:
        """Whether an error in a step may be the designer's doing, and so must not end the game."""
        edit = self._shelf.values.take_back(error, self._world.time)
        follows_reload = self._camera and self._reloader and self._reloader.reloads and isinstance(error, bt.NodeError)
        if not (edit or follows_reload):
            return False
        self._trouble = describe(error) + (f" So {edit.key} = {edit.value!r} is taken back." if edit else "")
        _log.error("%s", printable(self._trouble))
        if self._camera:
            self._steps_left = 0
            self._hold("an error", getattr(error, "agent", None))
        return True

    def _report(self, with_frame: bool) -> None:
        if with_frame and self._camera:
            try:
                self._camera.take([desk.agent for desk in self._desks.values() if desk.agent and desk.agent.alive])
            except Exception as error:
                self._trouble = f"The game cannot be shown: {describe(error)}"
        state: dict[str, Any] = {"pause": self._pause, "stepping": self._steps_left > 0, "trouble": self._trouble}
        if reloader := self._reloader:
            if reloader.reloads != self._reloads_seen and self._shelf.tuning.changed:
                nodes = (node for agent in self._world.agents for node in agent.root.iterate())
                self._shelf.tuning.drop_rewritten(node.query for node in nodes if isinstance(node, bt.RunQuery))
            self._reloads_seen = reloader.reloads
            state["reload"] = {"count": reloader.reloads, "error": reloader.error, "notes": list(reloader.notes)}
        for page, desk in self._desks.items():
            page.outbox.update(desk.news(state | {"done": page.done}))
        self._server.flush()


def _check_free(world: bt.World) -> None:
    if not isinstance(world, bt.World):
        raise OutwitError(f"The workbench takes a bt.World, not {world!r:.80}. For a scene's game, give game.world.")
    if engine_of(world).is_closed:
        raise OutwitError("This world is closed, so there is nothing to watch.")
    if engine_of(world).driver:
        raise OutwitError("This world has a workbench already. Use that one's url, or close it first.")
