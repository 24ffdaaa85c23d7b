"""Following dependencies from the top of the ranking down to something that the player can do now."""

from collections import deque
from collections.abc import Collection, Iterator

from .web import Web


def find_trail(web: Web, choices: Collection[str], fear: float, last: Collection[str] = ()) -> list[str]:
    """The names from the best objective within reach down to one of the choices; empty if there is none.

    It goes through an action that is worth `-fear` or less only for an objective that outweighs the action.
    The places in `last` are explored after the others.
    """
    # What was a dead end for one objective is one for every lesser objective, so each topic is tried once.
    led_from: dict[str, str | None] = {}
    for objective in _objectives(web, last):
        if objective in led_from:
            continue
        too_bad = -max(fear, web.importance(objective))
        led_from[objective] = None
        # Breadth first: on a map with loops, only the shortest way is sure to get shorter with each step.
        queue = deque([objective])
        while queue:
            name = queue.popleft()
            if web.topics[name].kind == "action" and web.worth(name) <= too_bad:
                continue
            if name in choices:
                return _trail_to(name, led_from)
            for dependency in _dependencies(web, name):
                if dependency not in led_from:
                    led_from[dependency] = name
                    queue.append(dependency)
    return []


def _objectives(web: Web, last: Collection[str]) -> Iterator[str]:
    """What it wants, then places to explore, then, if it has never wanted anything, whatever is untried."""
    for name in web.ranked:
        if web.importance(name) <= 0:
            break
        if name not in web.reached:
            yield name
    unvisited = [name for name in web.ranked if web.topics[name].kind == "place" and name not in web.reached]
    yield from sorted(unvisited, key=last.__contains__)
    # An untried action may end the game, so a commentator with something to lose does not gamble on one.
    if all(importance <= 0 for importance in web.importances.values()):
        yield from (
            name
            for name in web.ranked
            if web.importance(name) == 0 and name not in web.reached and web.topics[name].gives is None
        )


def _dependencies(web: Web, name: str) -> list[str]:
    """For a place or item, every way to it. For an action that is not on offer, the need to see to first."""
    topic = web.topics[name]
    if topic.kind != "action":
        return sorted(topic.ways, key=web.rank_key)
    unmet = [need for need in topic.needs if not web.is_met(need)]
    if not unmet:
        # Without this note it would lead the player back here as soon as they had left.
        web.stalled.add(name)
    if name in web.stalled:
        return []
    # The place comes last, because fetching anything else would take the player away from it again.
    return [min(unmet, key=lambda need: (web.topics[need].kind == "place", web.rank_key(need)))]


def _trail_to(step: str, led_from: dict[str, str | None]) -> list[str]:
    trail = [step]
    while (earlier := led_from[trail[-1]]) is not None:
        trail.append(earlier)
    return trail[::-1]
