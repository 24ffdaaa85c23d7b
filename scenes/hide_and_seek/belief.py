"""What an enemy that does not cheat can work out about the player, from sightings and from items that vanish."""

import math
from collections.abc import Iterator

from ... import bt
from . import player
from .arena import Point

LEADS = (0, 1, 2, 3, 4, 6)
"""Seconds from now. The key "guess 2" holds where the player should be in 2 s."""
STALE = 8.0
"""After this many seconds, a clue says nothing any more."""


def begin(enemy: bt.Agent, metre: float) -> None:
    """With no clue yet, the best guess is among the items that are far off, since the two start apart."""
    items = [item.position for item in enemy.world.tagged("item")]
    far = sorted(items, key=enemy.distance_to)[len(items) // 3 :]
    enemy.board.update({"items": items, "clue": _middle(far), "clue_time": 0.0, "has_clue": False})
    enemy.board.update({"player_speed": player.SPEED * metre, "middle": _middle(items)})


def _middle(points: list[Point]) -> Point:
    return sum(x for x, _ in points) / len(points), sum(y for _, y in points) / len(points)


def take_in_clues(node: bt.Node) -> bool:
    """Note the latest place where the player is known to have been. Says whether an item has just gone."""
    board, now = node.board, node.world.time
    if (memory := node.agent.last_known(board["player"])) and now - memory.age > board["clue_time"]:
        board.update({"clue": memory.position, "clue_time": now - memory.age, "has_clue": True})
    items = node.world.tagged("item")
    if len(items) == len(board["items"]):
        return False
    left = [item.position for item in items]
    gone = next(at for at in board["items"] if at not in left)
    board.update({"clue": gone, "clue_time": now, "has_clue": True, "items": left})
    return True


def forecast(agent: bt.Agent) -> None:
    """Write the guesses, taking the player to have walked from the clue to the nearest item, and so on."""
    board = agent.board
    age = min(agent.world.time - board["clue_time"], STALE)
    board.update({"clue_age": age, "items_left": len(board["items"])})
    here, walked, route = board["clue"], 0.0, _route(board["clue"], board["items"])
    stop = board["next_item"] = next(route, here)
    for lead in LEADS:
        wanted = board["player_speed"] * (age + lead) * board["has_clue"]
        while (leg := math.dist(here, stop)) and walked + leg <= wanted:
            here, walked, stop = stop, walked + leg, next(route, stop)
        share = (wanted - walked) / leg if leg else 0.0
        board[f"guess {lead}"] = here[0] + share * (stop[0] - here[0]), here[1] + share * (stop[1] - here[1])


def _route(here: Point, items: list[Point]) -> Iterator[Point]:
    left = list(items)
    while left:
        here = left.pop(min(range(len(left)), key=lambda index: math.dist(left[index], here)))
        yield here
