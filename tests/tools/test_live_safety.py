"""The workbench's server, on loopback, against pages that misbehave."""

import contextlib
import http.client
import importlib.util
import json
import socket
import threading
from urllib.parse import urlsplit

import pytest
from live_games import DT, Client, Game, open_socket, until
from websockets.exceptions import ConnectionClosed, InvalidStatus

from outwit import bt, tools
from outwit.common import OutwitError
from outwit.tools.live import history, messages, server, workbench


def status_of(bench, path=None, **headers):
    parts = urlsplit(bench.url)
    with contextlib.closing(http.client.HTTPConnection(parts.netloc, timeout=20)) as connection:
        connection.request("GET", path or parts.path, headers=headers)
        return connection.getresponse().status


def test_it_listens_on_loopback_alone_and_each_workbench_has_its_own_token():
    with tools.live(bt.World()) as one, tools.live(bt.World()) as other:
        assert one._server._socket.getsockname()[0] == urlsplit(one.url).hostname == "127.0.0.1"
        token = urlsplit(one.url).path
        assert len(token) > 32
        assert status_of(one) == 200
        for path in ("/", token[:-2] + "/", token.swapcase(), urlsplit(other.url).path, "/socket", "/%ff"):
            assert status_of(one, path) == 403
        assert status_of(one, token + "../../server.py", Origin=one.url[: -len(token)]) == 404
        with pytest.raises(InvalidStatus, match="403"), open_socket(one.url.replace(token, "/guess/")):
            pass


def test_another_host_or_origin_is_refused_even_with_the_token():
    with tools.live(bt.World()) as bench:
        port = urlsplit(bench.url).port
        assert status_of(bench, Host=f"localhost:{port}") == 200
        for host in (f"rebound.example:{port}", "127.0.0.1", f"127.0.0.1.example:{port}", ""):
            assert status_of(bench, Host=host) == 403
        assert status_of(bench, Origin="http://other.example") == 403
        for origin in (None, "null", "http://other.example", f"http://127.0.0.1:{port + 1}"):
            with pytest.raises(InvalidStatus, match="403"), open_socket(bench.url, origin=origin):
                pass


BAD = [
    *("", "{", "[]", "null", "[" * 5000, b"\x00\xff", '{"do": ["pause"]}', '{"do": "close"}', '{"do": "__init__"}'),
    '{"do": "pause", "extra": 1}',
    '{"do": "choose", "agent": -1, "tunes": true}',
    '{"do": "within", "distance": NaN}',
    '{"do": "within", "distance": 1e999}',
    '{"do": "within", "distance": ' + "9" * 5000 + "}",
    '{"do": "set", "owner": "own", "key": "rounds", "value": {"a": 1}}',
    '{"do": "set", "owner": "own", "key": "rounds", "value": "__import__(\'os\').abort()"}',
    '{"do": "set", "owner": "own", "key": "new", "value": 1}',
    '{"do": "set", "owner": "own", "key": "home", "value": [1, 2, 3]}',
    '{"do": "set", "owner": "world", "key": "player", "value": 1}',
    '{"do": "set", "owner": "__dict__", "key": "rounds", "value": 1}',
    '{"do": "tune", "name": "post", "test": 99, "setting": "weight", "value": 1}',
    '{"do": "tune", "name": "post", "test": 2, "setting": "weight", "value": 1}',
    '{"do": "tune", "name": "other", "test": 0, "setting": "weight", "value": 1}',
    '{"do": "tune", "name": "post", "test": 0, "setting": "weight", "value": 0}',
    '{"do": "tune", "name": "post", "test": 0, "setting": "_name", "value": "x"}',
    '{"do": "tune", "name": "post", "test": 0, "setting": "curve", "value": "lambda x: x"}',
    '{"do": "tune", "name": "post", "test": 0, "setting": "curve", "value": [[0, 0], [2, 2]]}',
    '{"do": "drag", "context": 7, "member": 0, "point": [1, 2]}',
    '{"do": "drag", "context": 0, "member": 0, "point": [1, 2, 3]}',
    '{"do": "break_at_node", "node": 99, "name": "sentry", "event": "starts", "everyone": false}',
    '{"do": "break_at_node", "node": 0, "name": "sentry", "event": "explodes", "everyone": false}',
    '{"do": "apply"}',
]


def test_each_bad_message_gets_a_reason_and_changes_nothing(serve):
    game, plain = Game(), Game()
    bench, page = serve(game.world)
    game.frame(), plain.frame()
    page.study(game.agents[0], "post", "post")
    for message in BAD:
        assert page.say_raw(message), message
        game.frame(), plain.frame()
    assert page.say("choose", agent=game.agents[0].id, tunes=True) is None
    assert game.state() == plain.state()
    assert (page.news["python"]["text"], page.news["breakpoints"], bench.is_paused) == ("", [], False)


def test_a_message_over_the_limit_closes_only_that_socket(serve):
    bench, page = serve(Game().world)
    with open_socket(bench.url) as other:
        other.send("x" * (messages.MOST_BYTES + 1))
        with pytest.raises(ConnectionClosed, match="1009"):
            list(iter(lambda: other.recv(20), None))
    assert page.say("pause") is None
    assert bench.is_paused


def test_a_flood_is_read_at_the_stated_rate_and_waits_in_a_bounded_queue(serve, monkeypatch):
    rests, rest = [], server.asyncio.sleep
    monkeypatch.setattr(server.asyncio, "sleep", lambda seconds: (rests.append(seconds), rest(0))[1])
    game = Game()
    bench, page = serve(game.world)
    for _ in range(500):
        page.socket.send('{"do": "resume"}')
    until(lambda: rests.count(1 / 100) == 500)
    (inbox,) = (each.inbox for each in bench._server.pages)
    assert len(inbox) == 200
    until(lambda: len(inbox) < 200, game.frame)
    assert len(inbox) == 200 - 16
    assert "dropped" in page.wait_for(lambda: page.news.get("refusal"))["text"]


def test_a_ninth_page_is_told_to_close_one():
    with tools.live(bt.World()) as bench, contextlib.ExitStack() as stack:
        for _ in range(8):
            stack.enter_context(open_socket(bench.url)).recv(20)
        with open_socket(bench.url) as ninth, pytest.raises(ConnectionClosed, match="Close one"):
            ninth.recv(20)


def test_a_page_that_reads_nothing_holds_up_neither_the_game_nor_closing(serve, monkeypatch):
    monkeypatch.setattr(history, "_MOST_BYTES", 1 << 20)
    world = bt.World()
    for i in range(1500):
        world.add(at=(i, 0), board={"note": f"{i:>100}"})
    bench, page = serve(world)
    parts = urlsplit(bench.url)
    with socket.create_connection((parts.hostname, parts.port)) as idle, socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.connect((parts.hostname, parts.port))
        deaf.sendall(
            f"GET {parts.path}socket HTTP/1.1\r\nHost: {parts.netloc}\r\nOrigin: http://{parts.netloc}\r\n"
            "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: MDEyMzQ1Njc4OWFiY2RlZg==\r\n\r\n".encode()
        )
        idle.sendall(b"GET /")
        until(lambda: len(bench._server.pages) == 2)

        def is_backed_up():
            return any(each.transport.get_write_buffer_size() > 50_000 for each in list(bench._server._connections))

        until(is_backed_up, lambda: (world.step(5), page.say("resume")))
        for _ in range(5):
            world.step(5)
        assert bench._history._bytes < 2 << 20
        assert page.say("pause") is None
        bench.close()
    assert "outwit live" not in [each.name for each in threading.enumerate()]


def test_a_pause_outlasts_a_reload_but_not_the_last_page(serve, monkeypatch):
    game = Game()
    bench, page = serve(game.world)
    page.say("choose", agent=game.agents[1].id, tunes=False)
    page.say("break_at_key", key="rounds", everyone=False)
    page.say("pause")
    monkeypatch.setattr(workbench, "_GRACE", 1e9)
    page.socket.close()
    until(lambda: not bench._server.pages)
    game.frame()
    assert game.world.steps == 0
    with open_socket(bench.url) as again:
        assert Client(bench, again).news["state"]["pause"]
    monkeypatch.setattr(workbench, "_GRACE", 0)
    until(lambda: game.agents[1].board["rounds"] >= 2, game.frame)


def test_a_reopened_page_gets_the_last_minute_and_no_more():
    past = history.History()
    for second in range(200):
        past.add(b"%d " % second, second, is_full=second % 5 == 0)
    frames, mark = past.after(history.Bookmark())
    assert list(map(int, frames.split())) == list(range(135, 200))
    past.add(b"200", 200, False)
    assert past.after(mark) == (b"200", past.end)


def test_a_busy_port_is_named_and_the_world_is_left_free():
    world = bt.World()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(OutwitError, match=f"cannot listen on port {port}: .*give another port"):
            tools.live(world, port)
    for _ in range(2):
        with tools.live(world, port) as bench:
            assert (urlsplit(bench.url).port, status_of(bench)) == (port, 200)
    world.step(DT)
    assert list(world.systems) == list(bt.World().systems)


def test_wrong_calls_say_what_to_do(monkeypatch):
    world = bt.World()
    with tools.live(world) as bench, pytest.raises(OutwitError, match="has a workbench already"):
        tools.live(world)
    with pytest.raises(OutwitError, match="is closed"):
        bench.watch(bt.World())
    with pytest.raises(OutwitError, match=r"give game\.world"):
        tools.live(Game())
    with pytest.raises(OutwitError, match="at most 65535"):
        tools.live(world, 70_000)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(OutwitError, match=r"needs websockets.*\.\[live\]"):
        tools.live(world)


def test_every_command_is_checked_and_has_a_handler():
    from outwit.tools.live.desk import Desk

    handled = {name[3:] for name in vars(Desk) if name.startswith("do_")} | {"pause", "resume", "step"}
    assert handled == set(messages._FIELDS)
    assert messages.parse(json.dumps({"do": "wish", "point": [1, 2.5]})) == ("wish", {"point": [1, 2.5]})
