"""Where an unseen target may be."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, final

import numpy as np

from ...common.axes import upright
from ...common.checks import Floats, Point, finite, number, positive, whole
from ...common.errors import OutwitError
from ...eqs import HeatMap
from ...models import Habits
from ...models.habits.learner import outlook
from ..core.clock import TOLERANCE
from ..core.entity import Entity
from ..systems.senses import Memory
from ..world import Agent, World, engine_of
from .base import Map, made_by_loads
from .course import Clue, Manner, Targets
from .goals import Goals
from .picturing import compile_kernels, likeliest, picture
from .surveying import Ground
from .tracking import Tracker
from .watching import Watchers, checked_watchers, present, view_of

MAX_GUESSES = 100_000

# The senses that give the target's very place. A report is a squad member's sighting.
_SIGHTS = ("sighting", "glimpse", "report")
# An unlikely goal must not be rounded to one that is ruled out.
_LEAST_LOG = -600.0


@final
@made_by_loads
class Belief(Map):
    """The chance that a target is in each cell of the level, by what its watchers have sensed and nothing else.

    It adds itself to the world as a system, and to the world's board, under its name.

    Args:
        target: With None, it has only the clues that you give it.
        watchers: A team's name, an agent, or agents. Their sightings and noises count, and their looks clear it.
        speed: The target's, as far as the watchers know it.
        cell: The width of a cell.
        stay: The mean seconds that it stays in a place other than a goal. With `math.inf` it hides for good.
        trip: The mean seconds of a walk to such a place. By default any place is as likely as another.
        notice: The chance that a watcher notices it in one second of having it in view. By default, that
            follows from each watcher's senses.
        height: Its stance, if it may be crouching behind low cover.
        trust: The share of the belief that moves to a noise.
        doubt: The chance, each second, that it does something else than all of this.
        costs, keys: The target's own, as for `World.spawn`.
        bounds: The rectangle to cover. By default, the level's.
        foresight: How many seconds ahead queries may ask about.
        guesses: How many of the target's possible ways are followed.
        rate: Updates per second.
        shy: It runs, for about `trip` seconds, from a watcher that it has in sight ahead within this distance.
    """

    def __init__(
        self,
        world: World,
        target: Entity | None,
        watchers: str | Agent | Iterable[Agent] = (),
        *,
        speed: float,
        cell: float,
        name: str = "belief",
        stay: float = 10.0,
        trip: float = math.inf,
        notice: float | None = None,
        height: float | None = None,
        trust: float = 0.8,
        doubt: float = 0.003,
        costs: Mapping[str, float] | None = None,
        keys: Iterable[str] = (),
        bounds: Sequence[float] | None = None,
        foresight: float = 10.0,
        guesses: int = 2000,
        rate: float = 10.0,
        shy: float = 0.0,
    ) -> None:
        super().__init__(world, name)
        self._lay_out(cell, bounds, rate, costs, keys)
        if not (target is None or (isinstance(target, Entity) and target.world is world)):
            raise OutwitError(f"The target of a belief is an entity of its world, or None, not {target!r:.80}.")
        self._target, self.watchers = target, watchers
        self._configure(speed, stay, trip, notice, height, trust, doubt, foresight, shy)
        self._count = whole(number(guesses, "guesses", 1, MAX_GUESSES), "guesses", 1)
        self._goals, self._looked_at, self._news_at = Goals(), world.time, -math.inf
        compile_kernels()
        self._footprint.ground(engine_of(world).roster.space)
        self._rng = np.random.default_rng(world.rng.integers(2**63))
        self._enter()

    def _configure(
        self,
        speed: float,
        stay: float,
        trip: float,
        notice: float | None,
        height: float | None,
        trust: float,
        doubt: float,
        foresight: float,
        shy: float = 0.0,
    ) -> None:
        self._shy = finite(shy, "shy", 0)
        trip = math.inf if number(trip, "trip") == math.inf else positive(trip, "trip")
        self._manner = Manner(positive(speed, "speed"), number(stay, "stay", 0), trip)
        self.notice, self._height = notice, None if height is None else positive(height, "height")
        self._trust, self._doubt = number(trust, "trust", 0, 1), number(doubt, "doubt", 0, 1)
        self._foresight = number(positive(foresight, "foresight"), "foresight", 0, 600)

    @property
    def target(self) -> Entity | None:
        return self._target

    @property
    def watchers(self) -> list[Agent]:
        """Those who are alive. Assign a team's name, an agent or agents. A list is kept, so you may change it too."""
        return present(self._watchers, self._world)

    @watchers.setter
    def watchers(self, watchers: str | Agent | Iterable[Agent]) -> None:
        self._watchers: Watchers = checked_watchers(watchers, self._world)

    @property
    def speed(self) -> float:
        return self._manner.speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._manner, self._snapshot = self._manner._replace(speed=positive(speed, "speed")), None

    @property
    def notice(self) -> float | None:
        return self._notice

    @notice.setter
    def notice(self, chance: float | None) -> None:
        self._notice = None if chance is None else number(chance, "notice", 0, 1)

    @property
    def age(self) -> float:
        """Seconds since the last clue, or `math.inf` before the first."""
        clue = self._tracking().clue
        return self._world.time - clue.time if clue else math.inf

    @property
    def position(self) -> Point:
        """The likeliest place. So the belief's name also serves as a context, or as a target for `MoveTo`."""
        return likeliest(self.snapshot())

    def chance_near(self, points: Any, radius: float) -> Any:
        """That the target is within a straight distance of a point or entity, or of each of an array of points."""
        return self.snapshot().within(points, radius)

    def saw(self, position: Any, time: float | None = None) -> None:
        """The target was here, now or at an earlier time. What is older than the last clue changes nothing."""
        position, time = self._position(position), self._past(time)
        self._changing().saw(position, time, self._world.time)

    def heard(
        self, position: Any, time: float | None = None, radius: float | None = None, trust: float | None = None
    ) -> None:
        """The target may have been within a walk of `radius` from here: by default, what it covers in half a second."""
        position, time = self._position(position), self._past(time)
        radius = self.speed / 2 if radius is None else finite(radius, "radius", 0)
        trust = self._trust if trust is None else number(trust, "trust", 0, 1)
        self._changing().heard(Clue(position, time, radius), trust, self._world.time)

    def reset(self) -> None:
        """Forget all clues and looks, so that the target may be anywhere. The goals stay."""
        self._start_afresh(self._ground())
        self._news_at = self._world.time

    def set_goals(
        self,
        places: Iterable[Any],
        weights: Any = None,
        *,
        after: Any = None,
        near: float = math.inf,
        wander: float = 0.1,
        once: bool = False,
        pause: float = 0.0,
    ) -> None:
        """Say where the target may be making for. From each goal it goes on to another. Call it whenever that changes.

        Args:
            places: Points, or anything with a position, which is read now. A goal is known by its place.
            weights: How likely each is. Zero rules one out.
            after: `after[i][j]` multiplies the weight of goal j for one who comes from goal i. A further, last row is
                for one who has reached none yet.
            near: Each so many seconds of walking halve a goal's weight.
            wander: The chance, at each choice, that it goes anywhere instead.
            once: It never goes back to a goal, as for things that it picks up.
            pause: The mean seconds that it stays at a goal.
        """
        if isinstance(places, str) or not isinstance(places, Iterable):
            raise OutwitError(f"The goals of a belief are a list of points, entities or markers, not {places!r:.80}.")
        goals = Goals.of(list(map(self._position, places)), weights, after, near, wander, once, pause)
        self._changing().set_goals(goals)
        self._goals = goals

    def expect(self, habits: Habits, weights: Any = None, *, wander: float = 0.03, pause: float = 0.0) -> None:
        """Set the goals from a player's habits as they are now. The other arguments are those of `set_goals`."""
        if not isinstance(habits, Habits):
            raise OutwitError(f"A belief expects a models.Habits, not {habits!r:.80}. See models.Habits.load.")
        odds, pull, start = outlook(habits)
        places = list(map(self._position, habits.places))
        walks = Targets(self._ground(), tuple(places)).costs_from([*places, start and self._position(start)])
        # The guesses take the pull of their walk off again. So from a goal they choose just as the habits say, and
        # from anywhere else they lean to the goals that have come nearer.
        odds += pull * np.where(np.isfinite(walks), walks, 0.0)
        after = np.exp((odds - odds.max(axis=1, keepdims=True)).clip(_LEAST_LOG))
        near = math.log(2) / (pull * self.speed) if pull > 1e-100 else math.inf
        self.set_goals(habits.places, weights, after=after, near=near, wander=wander, once=habits.once, pause=pause)

    def checked(self, goal: Any, visited: bool) -> None:
        """A watcher can tell whether the target has been to this goal, as by an item that is gone or still there."""
        if (place := self._position(goal)) not in self._goals.places:
            up = self._ground().graph.up
            raise OutwitError(f"{self!r} has no goal at {upright(place, up)}. Give it one of the places of set_goals.")
        if self._tracking().checked(place, bool(visited)):
            self._snapshot = None

    def goal_chances(self) -> Floats:
        """For each goal, the chance that the target is on its way there."""
        return self._tracking().goal_chances()

    def get_state(self) -> dict[str, Any]:
        state = super().get_state() | {
            "target": self._target,
            "watchers": self._watchers,
            "goals": self._goals._asdict(),
        }
        settings = self._manner._asdict() | {"notice": self._notice, "height": self._height, "trust": self._trust}
        settings |= {"doubt": self._doubt, "foresight": self._foresight, "shy": self._shy}
        return state | {
            "settings": settings,
            "looked_at": self._looked_at,
            "news_at": self._news_at,
            "tracker": self._tracker.get_state(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self._configure(**state["settings"])
        self._target, self.watchers, self._looked_at = state["target"], state["watchers"], state["looked_at"]
        guesses = state["tracker"]["guesses"]
        self._goals, self._count = Goals.from_state(state["goals"]), len(guesses["weights"])
        if not hasattr(self, "_tracker"):
            compile_kernels()
            self._rng = np.random.default_rng(0)
            self._start_afresh(self._footprint.ground(engine_of(self._world).roster.space))
        self._news_at, self._rng = state["news_at"], guesses["random"]
        self._tracker.set_state(state["tracker"])

    def _past(self, time: float | None) -> float:
        now = self._world.time
        if time is not None and finite(time, "The time of a clue") > now + TOLERANCE:
            raise OutwitError(f"The time of a clue is a world.time that has passed, not {time:g}. It is now {now:g}.")
        return now if time is None else min(float(time), now)

    def _tracking(self) -> Tracker:
        ground = self._ground()
        self._tracker.ground, self._tracker.manner = ground, self._manner
        return self._tracker

    def _changing(self) -> Tracker:
        self._snapshot = None
        return self._tracking()

    def _start_afresh(self, ground: Ground) -> None:
        self._tracker = Tracker(ground, self._manner, self._goals, self._count, self._rng, self._world.time)
        self._snapshot = None

    def _work(self, ground: Ground) -> float:
        return 2 * self._count + ground.graph.grid.size / 3 + 1500 * len(self.watchers)

    def _update(self, ground: Ground) -> None:
        tracker, now = self._tracking(), self._world.time
        watchers = [each for each in self.watchers if each.enabled]
        seconds, self._looked_at = max(now - self._looked_at, 0.0), now
        news_at = self._news_at
        self._take_news(watchers)
        if self.age <= TOLERANCE:
            # The target is being sensed right now, so what is in view is no evidence against it.
            return
        if self._news_at != news_at or self.age <= seconds + TOLERANCE:
            # For the search that finds all ways from a new clue.
            engine_of(self._world).queue.charge(2 * ground.graph.grid.size)
        views = [view_of(ground.graph, each, self._height, self._notice) for each in watchers]
        tracker.update(now, views, seconds, min(self._doubt * seconds, 1.0))
        for each in watchers if self._shy else ():
            tracker.shy_from(self._position(each), self._shy, engine_of(self._world).roster.space.sight, seconds)

    def _take_news(self, watchers: list[Agent]) -> None:
        """All that is known of the target comes through the watchers' senses."""
        if (target := self._target) is None:
            return
        for each in watchers:
            each.look_for(target)
        news = [(memory, each) for each in watchers if (memory := each.last_known(target))]
        # Of those who have sensed one thing, only the one who can place it best counts.
        for memory, watcher in sorted(news, key=lambda each: (-each[0].age, _vagueness(*each))):
            if (time := self._world.time - memory.age) <= self._news_at + TOLERANCE:
                continue
            self._news_at = time
            if memory.sense in _SIGHTS:
                self.saw(memory.position, time)
            elif beyond := _vagueness(memory, watcher):
                clue = Clue(self._position(memory.position), time, max(beyond, self.speed / 2))
                self._changing().heard(clue, self._trust, self._world.time, self._position(watcher))
            else:
                self.heard(memory.position, time)

    def _draw(self, ground: Ground) -> HeatMap:
        return picture(self._tracking(), self._foresight)


def _vagueness(memory: Memory, watcher: Agent) -> float:
    """How far beyond its place a muffled noise may have been made. A sight is surer than any noise."""
    if memory.sense in _SIGHTS:
        return -1.0
    perception = engine_of(watcher.world).sensing.perceptions[watcher.id]
    return perception.beyond.get(memory.entity, 0.0) if memory.sense == "noise" else 0.0
