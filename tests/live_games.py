"""A small game in pixels that moves its own bodies, and ways to run it beside a workbench."""

import json
import threading
import time

import shapely
from websockets.sync.client import connect

from outwit import bt, eqs, tools

TILE, DT, PATIENCE = 32, 1 / 30, 30
LEVEL = eqs.Level((0, 0, 20 * TILE, 12 * TILE), [shapely.box(288, 128, 352, 256)])


def post_query(near=1.0, far=1.0, curve="linear", name="post"):
    """Being near itself and far from the player pull against each other."""
    return eqs.Query(
        eqs.Grid(around="self", radius=3 * TILE, spacing=TILE),
        eqs.Distance("self").prefer_low(near, curve),
        eqs.Distance("player").prefer_high(far),
        eqs.Distance("player").within(eqs.Param("shyness", 2 * TILE)).named("not too near"),
        name=name,
    )


def sentry():
    """It asks once, and stays."""
    return bt.Sequence("sentry", True, [bt.RunQuery(post_query(near=4), into="post"), bt.Wait(1e6)])


STROLL = eqs.Query(
    eqs.Grid(around="self", radius=3 * TILE, spacing=TILE),
    eqs.PathLength("self").within(TILE, 5 * TILE),
    eqs.Distance("player").prefer_low(),
    pick=eqs.RandomBest(0.5),
    name="stroll",
)


def count_round(node):
    node.board["rounds"] += 1


def walker():
    pace = eqs.Param("pace", 200)
    steps = [bt.RunQuery(STROLL, "goal", claim=TILE), bt.MoveTo("goal", 4, pace), bt.Do(count_round), bt.Wait(0.1)]
    alarm = bt.Sequence("alarm", False, [bt.If(lambda node: node.board["alarm"], "Alarm?"), bt.Wait(1e6, "Freeze")])
    return bt.Selector("walker", False, [alarm, bt.Sequence("stroll", True, steps)])


class Game:
    def __init__(self, trees=(sentry, walker), player_speed=0.0):
        world = self.world = bt.World(LEVEL, seed=3)
        world.board["alarm"] = False
        self.player, self.player_speed = world.add("player", (64, 192)), player_speed
        board = {"rounds": 0, "mood": "calm", "home": (1.0, 2.0)}
        self.agents = [
            world.spawn(tree, (448, 192 - 48 * i), radius=8, speed=90, team="red", board=board, moved_by="host")
            for i, tree in enumerate(trees)
        ]

    def frame(self):
        self.player.position = self.player.position[0] + self.player_speed * DT, self.player.position[1]
        self.world.step(DT)
        self.move_bodies()

    def move_bodies(self):
        for agent in self.world.agents:
            (x, y), (vx, vy) = agent.position, agent.desired_velocity
            agent.position = x + vx * DT, y + vy * DT

    def state(self):
        agents = [(each.position, each.heading, each.board["rounds"]) for each in self.world.agents]
        return self.world.time, self.player.position, agents, self.world.rng.bit_generator.state


def until(condition, meanwhile=lambda: None):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        meanwhile()
        time.sleep(0.002)
    return found


class Running:
    """Plays frames on a thread of its own, as a game does while a person is at the page."""

    def __init__(self, world, frame):
        self.bench, self.frames, self._lock = tools.live(world), 0, threading.Lock()
        self._frame, self._is_over, self._error = frame, threading.Event(), None
        self._thread = threading.Thread(target=self._play)
        self._thread.start()

    def call(self, function):
        """Between two frames."""
        with self._lock:
            return function()

    def close(self):
        self._is_over.set()
        self._thread.join()
        self.bench.close()
        if self._error:
            raise self._error

    def _play(self):
        try:
            while not self._is_over.wait(0.02):
                self.call(self._frame)
                self.frames += 1
        except Exception as error:
            self._error = error


def open_socket(url, **options):
    origin = url[: url.index("/", len("http://"))]
    return connect(
        f"ws{url[4:]}socket", **{"origin": origin, "max_size": None, "max_queue": None, "proxy": None, **options}
    )


class Client:
    """A page without a browser. The game takes no step unless the test makes it."""

    def __init__(self, bench, socket):
        self.bench, self.socket, self.news, self.frames, self._sent = bench, socket, {}, [], 0
        self.wait_for(lambda: "state" in self.news)

    def say(self, command, **fields):
        return self.say_raw(json.dumps({"do": command, **fields}))

    def say_raw(self, message):
        """Returns why it was refused, or None."""
        self._sent += 1
        self.news.pop("refusal", None)
        self.socket.send(message)
        self.wait_for(lambda: self._sent in (self.news["state"]["done"], self.news.get("refusal", {}).get("done")))
        return self.news.get("refusal", {}).get("text")

    def study(self, agent, key, name):
        assert self.say("choose", agent=agent.id, tunes=True) is None
        assert self.say("study", key=key, name=name, time=agent.world.time) is None

    def wait_for(self, condition):
        return until(condition, self._listen)

    def _listen(self):
        self.bench.may_step()
        while True:
            try:
                message = self.socket.recv(timeout=0)
            except TimeoutError:
                return
            if isinstance(message, bytes):
                self.frames.append(message)
            else:
                self.news |= json.loads(message)
