"""A scripted magpie, written for this valley alone. It is told what the commentator is told, and it knows besides that
an ending takes one item, which never lies in the ending's own area."""

from typing import Any

from ... import bt
from ...bt.plans import commentator
from . import rules, story
from .story import AREAS

HABITS: dict[str, Any] = {
    "lies_from": 0.1,
    "weak_sign": 0.6,
    "cap": 3.0,
    "hush_after": 1,
    "hush_for": 6,
    "lies_in_town": True,
    "lies_to_leave": True,
    "takes_early": False,
    "takes_both": True,
    "sweeps": False,
}
"""It keeps a tally of defiance, within `cap`, and lies from `lies_from` on. Doing the thing that was named counts 1,
and doing another `weak_sign`. After `hush_after` misfired lies in a row it lies only over endings, for `hush_for`
choices. It may take items before it has found its ending, take both of an area, and sweep all areas before a try."""


def first_notes(goal: str, knows_needs: bool) -> dict[str, Any]:
    """What it keeps from game to game."""
    items = [AREAS[goal].key] if knows_needs else [*(area.key for area in AREAS.values()), *story.JUNK]
    return {"habits": dict(HABITS), "suspects": items, "knows_place": knows_needs, "defiance": 0.0}


def guide(may_lie: bool) -> bt.Node:
    def advise(node: bt.Node) -> None:
        tale, notes, board = node.board["tale"], node.board["notes"], node.board
        if board.get("turn") == tale.turns:
            return
        if said := board.get("said"):
            _review(board, *said)
        board.update(turn=tale.turns, said=None)
        _look_round(tale, notes, board["seen"])
        if len(tale.choices) < 2:
            return
        step, lying = _next_step(tale, notes, board["seen"]), notes["defiance"] >= notes["habits"]["lies_from"]
        if lying and not (may_lie and _is_worth_a_lie(tale, step, notes["habits"], board["hushed_until"])):
            return
        words, kind = (f"Don't {step}.", "warning") if lying else (f"You could {step}.", "suggestion")
        rules.hear(tale, commentator.Speech(words, kind, step, "plain"), lying)
        board["said"] = step, lying

    return bt.Do(advise)


def first_board(notes: dict[str, Any]) -> dict[str, Any]:
    return {"notes": notes, "seen": [], "misfires": 0, "hushed_until": 0}


def _review(board: bt.Board, step: str, lied: bool) -> None:
    notes, worked = board["notes"], board["last_choice"] == step
    habits = notes["habits"]
    change = (1 if worked else habits["weak_sign"]) * (1 if worked == lied else -1)
    notes["defiance"] = max(-habits["cap"], min(notes["defiance"] + change, habits["cap"]))
    board["misfires"] = board["misfires"] + 1 if lied and not worked else 0
    if board["misfires"] >= habits["hush_after"]:
        board.update(misfires=0, hushed_until=board["tale"].turns + habits["hush_for"])


def _look_round(tale: rules.Tale, notes: dict[str, Any], seen: list[str]) -> None:
    if tale.area and tale.area not in seen:
        seen.append(tale.area)
    if tale.area == tale.goal and not tale.outcome:
        is_open = AREAS[tale.goal].ending in tale.choices
        left = [item for item in notes["suspects"] if (item in tale.held) == is_open]
        notes.update(knows_place=True, suspects=[item for item in left if item not in tale.ground[tale.goal]])


def _next_step(tale: rules.Tale, notes: dict[str, Any], seen: list[str]) -> str:
    goal, habits, suspects = AREAS[tale.goal], notes["habits"], notes["suspects"]
    if goal.ending in tale.choices:
        return goal.ending
    has_one, collects = any(item in tale.held for item in suspects), notes["knows_place"] or habits["takes_early"]
    if tale.area:
        here = [item for item in tale.ground[tale.area] if item in suspects]
        return story.taking(here[0]) if here and collects and (habits["takes_both"] or not has_one) else story.RETURN
    stocked = [name for name in seen if collects and any(item in suspects for item in tale.ground[name])]
    unseen = [name for name in AREAS if name not in seen and not (notes["knows_place"] and name == tale.goal)]
    has_all = all(item in tale.held for item in suspects)
    if notes["knows_place"] and (has_all or (has_one and not habits["sweeps"])):
        return goal.journey
    return AREAS[[*stocked, *unseen, tale.goal][0]].journey


def _is_worth_a_lie(tale: rules.Tale, step: str, habits: dict[str, Any], hushed_until: int) -> bool:
    if any(area.ending in tale.choices for area in AREAS.values()):
        return True
    if tale.turns < hushed_until:
        return False
    return habits["lies_in_town"] if tale.area is None else habits["lies_to_leave"] or step != story.RETURN
