"""The enemy that hunts by a belief. The written one and the learner differ only in what they know of the player."""

import copy
import functools
import math
from dataclasses import dataclass
from pathlib import Path

from ... import bt, eqs, models
from ...common import OutwitError
from . import enemy
from .arena import Arena

DIAL = models.ModelInfo(outputs=("capture",), gamma={"capture": 0.9}, interval=0.3)
"""The same difficulties as the value functions have, for an enemy whose file names none."""
_EASIEST = 0.002
# With this, medium gives up about as many more items than hard as it does fewer than easy.
_DIAL_CURVE = 0.7
_PLACES_PER_RING = 10


@dataclass(frozen=True)
class Tactics:
    """In metres and seconds. The defaults are those with which `benchmarks/habits_tuning.py` found `intercept` best."""

    near: float = 0.8
    """The plain guess: each so many metres halve an item's chance of being next."""
    speed: float = 4.5
    """The player's, as it seems on the belief's grid."""
    shy: float = 12.0
    flight: float = 3.5
    """How far off the player is taken to notice the enemy, and how long it then runs."""
    wander: float = 0.05
    foresight: float = 10.0
    guesses: int = 300
    look_every: float = 0.4
    reach: float = 3.5
    """How near the player must pass to count as cut off."""
    shortest_trip: float = 3.0
    longest_trip: float = 12.0
    """Other than to an item."""
    rethink: float = 1.5
    """The longest walk before it chooses again."""
    pause: float = 0.3


def blank_habits(ground: Arena, tactics: Tactics) -> models.Habits:
    return models.Habits(ground.items, near=tactics.near * ground.metre, once=True)


def load_habits(path: str, ground: Arena) -> models.Habits:
    file = Path(path)
    habits = _habits_in(file.resolve(), file.exists() and (file.stat().st_mtime_ns, file.stat().st_ino))
    if habits.places != ground.items:
        raise OutwitError(f"{path} is about other items. Set the ground, layout and level that it was learned on.")
    return copy.deepcopy(habits)


@functools.lru_cache(maxsize=8)
def _habits_in(file: Path, version: object) -> models.Habits:
    return models.Habits.load(file)


def begin(hunter: bt.Agent, habits: models.Habits, tactics: Tactics, metre: float) -> None:
    """All that it is told is where the player comes in."""
    player = hunter.board["player"]
    belief = bt.Belief(
        hunter.world,
        player,
        hunter,
        speed=tactics.speed * metre,
        cell=metre,
        stay=0.1,
        trip=tactics.flight,
        foresight=tactics.foresight,
        guesses=tactics.guesses,
        rate=1 / tactics.look_every,
        shy=tactics.shy * metre,
    )
    habits.begin(player)
    belief.expect(habits, wander=tactics.wander)
    belief.saw(player)
    hunter.board["items"] = list(habits.places)


def take_in_clues(knowledge: str, node: bt.Node) -> None:
    """The key "items" holds those that it does not know to be gone. When blind, it has to see an item's place."""
    agent, belief, items = node.agent, node.board["belief"], node.board["items"]
    if knowledge == "blind":
        here, sight = agent.position, agent.senses.sight
        items = [at for at in items if math.dist(at, here) <= sight and agent.can_see(at)]
    left = {item.position for item in node.world.tagged("item")} if items else set()
    for at in list(items):
        belief.checked(at, visited=at not in left)
        if at not in left:
            node.board["items"] = [each for each in node.board["items"] if each != at]
            if knowledge != "blind":
                belief.saw(at)
    if knowledge == "full":
        belief.saw(node.board["player"])


def turn_dial(info: models.ModelInfo, node: bt.Node) -> None:
    """The key "slack" is how far a trip's score may fall short of the best: 0 at the hardest, and 1 at the easiest."""
    reference = info.reference(node.board["difficulty"], "capture")
    eased = 0.0 if reference is None else math.log(min(max(reference, _EASIEST), 1)) / math.log(_EASIEST)
    node.board["slack"] = abs(eased) ** _DIAL_CURVE


@functools.lru_cache(maxsize=16)
def patrol_query(patrol: str, tactics: Tactics, metre: float) -> eqs.Query:
    if patrol == "random":
        return enemy.patrol_query("random", None, metre)
    shortest = tactics.shortest_trip * metre
    around = eqs.Donut(inner=shortest + metre, outer=tactics.longest_trip * metre, rings=3, count=_PLACES_PER_RING)
    query = functools.partial(eqs.Query, fallback=enemy.anywhere(metre))
    if patrol == "sight":
        near = eqs.ChanceNear(radius=tactics.reach * metre).prefer_high()
        return query(eqs.LikelyPlaces(), eqs.PathLength("self").within(shortest), near, name="likeliest place")
    return query(
        eqs.Union(around, eqs.Points("items")),
        eqs.Distance("self").within(shortest),
        eqs.TimeToCutOff(speed=enemy.PATROL_SPEED * metre, reach=tactics.reach * metre).prefer_low(),
        pick=eqs.RandomBest(eqs.Param("slack")),
        name="intercept",
    )


def tree(query: eqs.Query, knowledge: str, info: models.ModelInfo, tactics: Tactics, metre: float) -> bt.Node:
    steps = [
        bt.Do(enemy.remember_visit),
        bt.Do(functools.partial(turn_dial, info), name="turn_dial"),
        bt.RunQuery(query, into="goal"),
        bt.TimeLimit(tactics.rethink, bt.MoveTo("goal")),
        bt.Face("belief"),
        bt.Wait(tactics.pause),
    ]
    branches = [enemy.chase(metre), bt.Sequence("patrol", memory=True, children=steps)]
    hunt = bt.Selector("enemy", memory=False, children=branches)
    return bt.Service(functools.partial(take_in_clues, knowledge), tactics.look_every, hunt, name="take in clues")
