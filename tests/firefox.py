"""The few methods of Playwright's page that our tests need, for a stock Firefox, which Playwright cannot drive.

It speaks WebDriver BiDi, so clicks and keys are real ones.
"""

import contextlib
import itertools
import json
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from live_games import PATIENCE, until
from websockets.sync.client import connect

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
KEYS = {"Enter": "\ue007", "End": "\ue010"}


@contextlib.contextmanager
def opened(profile):
    if not FIREFOX:
        pytest.skip("install Firefox, and put it on the PATH, to test the page in it")
    command = [FIREFOX, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            file = profile / "WebDriverBiDiServer.json"
            until(lambda: file.exists() and file.read_text().strip().endswith("}"))
            with connect(
                "ws://{ws_host}:{ws_port}/session".format(**json.loads(file.read_text())), proxy=None, max_size=None
            ) as socket:
                yield Page(socket)
        finally:
            process.terminate()


class Page:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, itertools.count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self._call("browsingContext.setViewport", context=self._context, viewport={"width": 1280, "height": 720})
        self.keyboard = SimpleNamespace(press=lambda key: self._type(KEYS.get(key, key)))
        self.mouse = SimpleNamespace(
            move=lambda x, y, steps=1: self._point({"type": "pointerMove", "x": x, "y": y}),
            down=lambda: self._point({"type": "pointerDown", "button": 0}),
            up=lambda: self._point({"type": "pointerUp", "button": 0}),
        )

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, code, *arguments):
        value = f"({code})(...{json.dumps(arguments)})" if arguments else code
        options = {"target": {"context": self._context}, "awaitPromise": False}
        answer = self._call("script.evaluate", expression=f"JSON.stringify(({value}) ?? null)", **options)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def wait_for_selector(self, selector):
        until(lambda: self.evaluate("selector => document.querySelector(selector)?.checkVisibility()", selector))

    def inner_text(self, selector):
        return self._on(selector, "found.innerText")

    def input_value(self, selector):
        return self._on(selector, "found.value")

    def focus(self, selector):
        self._on(selector, "found.focus()")

    def fill(self, selector, text):
        self._on(selector, "(found.focus(), found.select())")
        self._type(text)

    def select_option(self, selector, value):
        self._on(selector, f"(found.value = {json.dumps(value)}, found.dispatchEvent(new Event('change')))")

    def click(self, selector, position=None):
        box = self._on(selector, "(found.scrollIntoView({block: 'nearest'}), found.getBoundingClientRect())")
        position = position or {"x": box["width"] / 2, "y": box["height"] / 2}
        self.mouse.move(box["x"] + position["x"], box["y"] + position["y"]), self.mouse.down(), self.mouse.up()

    def _on(self, selector, code):
        self.wait_for_selector(selector)
        return self.evaluate(f"selector => (found => {code})(document.querySelector(selector))", selector)

    def _type(self, keys):
        self._act("key", [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")])

    def _point(self, action):
        self._act("pointer", [action])

    def _act(self, kind, actions):
        self._call(
            "input.performActions", context=self._context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": (id := next(self._ids)), "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(PATIENCE))).get("id") != id:
            if answer["params"].get("type") == "javascript" and answer["params"]["level"] == "error":
                self.errors.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]
