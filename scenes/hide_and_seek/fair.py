"""The enemy that does not cheat. It patrols by its guesses, and thinks again whenever an item vanishes."""

import functools

from ... import bt, eqs, models
from . import belief, enemy


@functools.lru_cache(maxsize=16)
def written_query(metre: float, toward: str = "next_item", sight: float = 0.0, trip: float = 0.2) -> eqs.Query:
    """Makes for the player's next item. The defaults are the best that `benchmarks/fair.py --tune` finds."""
    walk = enemy.walk(metre)
    tests = [walk.prefer_low(trip) if trip else walk, eqs.Distance(toward).prefer_low()]
    tests += [eqs.LineOfSight(toward).prefer_high(sight)] if sight else []
    return eqs.Query(enemy.grid(metre), *tests, fallback=enemy.anywhere(metre), name="fair sight patrol")


@functools.lru_cache(maxsize=16)
def learned_queries(model: models.Model, metre: float) -> tuple[eqs.Query, eqs.Query]:
    """For the hardest level, which holds the player's score down, and for any other."""
    denied, capture = (eqs.ModelScore(model, output=name, unit=metre) for name in ("denied", "capture"))
    make = functools.partial(eqs.Query, enemy.grid(metre), enemy.walk(metre), fallback=enemy.anywhere(metre))
    return (
        make(denied.prefer_high(), name="most items denied"),
        make(capture.at_difficulty(eqs.Param("difficulty")), pick=eqs.RandomBest(0.03), name="fair learned patrol"),
    )


def _choose_goal(patrol: str, model: models.Model | None, metre: float) -> bt.Node:
    if patrol == "sight":
        return bt.RunQuery(written_query(metre), into="goal")
    if patrol == "random" or model is None:
        return bt.RunQuery(enemy.patrol_query("random", None, metre), into="goal")

    def at_hardest(node: bt.Node) -> bool:
        reference = model.info.reference(node.board["difficulty"], "capture")
        return reference is None or reference >= 1

    hardest, dialled = (bt.RunQuery(query, into="goal") for query in learned_queries(model, metre))
    return bt.Selector("by the model", memory=True, children=[bt.When(at_hardest, hardest, abort="none"), dialled])


def tree(patrol: str, model: models.Model | None, metre: float) -> bt.Node:
    def guess(node: bt.Node) -> None:
        belief.forecast(node.agent)

    def new_clue(node: bt.Node) -> bool:
        item_has_gone, memory = belief.take_in_clues(node), node.agent.last_known(node.board["player"])
        return item_has_gone and (memory is None or memory.age > enemy.GIVE_UP_AFTER)

    def is_lost(node: bt.Node) -> bool:
        return node.board["clue_age"] >= belief.STALE

    roam = bt.When(is_lost, _choose_goal("random", None, metre), abort="none")
    choose = bt.Selector("choose a goal", memory=True, children=[roam, _choose_goal(patrol, model, metre)])
    walk = [bt.Do(enemy.remember_visit), bt.Do(guess), choose, bt.MoveTo("goal")]
    look = [bt.Do(guess), bt.Face("guess 0"), bt.Wait(enemy.PAUSE)]
    # When an item has gone, the first branch succeeds for one tick, which restarts the patrol.
    branches = [bt.If(new_clue), enemy.chase(metre), bt.Sequence("patrol", memory=True, children=walk + look)]
    return bt.Selector("enemy", memory=False, children=branches)
