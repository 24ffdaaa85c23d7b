"""The trees of the magpie and of the scripted players."""

from ... import bt
from ...bt.plans import commentator
from . import rules
from .story import AREAS

THINKING_TIME = 2.0, 12.0
"""The least and the most seconds that a scripted player takes over a choice."""


def magpie(lines: str | None, idle: float) -> bt.Node:
    return bt.Sequence("magpie", memory=False, children=[commentator.commentate(lines, idle), bt.Do(speak_up)])


def speak_up(node: bt.Node) -> None:
    tale, mind = node.board["tale"], node.board["mind"]
    for speech in mind.take_speech():
        rules.hear(tale, speech, mind.lying)


def traveller(manner: str, whim: float, wits: float = 0.0, sulk: int = 0) -> bt.Node:
    """A player who goes by the choices on the screen, the magpie's words and their own wish.

    They see through a lie with the chance `wits`, and then pay no heed until `sulk` choices have passed without that.
    """

    def decide(node: bt.Node) -> None:
        tale, rng = node.board["tale"], node.world.rng
        choices, board = tale.choices, node.board
        if wits and tale.lies > board.get("lies_heard", 0):
            board["lies_heard"] = tale.lies
            if rng.random() < wits:
                board.update(deaf_until=tale.turns + sulk, caught=board.get("caught", 0) + 1)
        advice = tale.advice if tale.turns >= board.get("deaf_until", 0) else None
        if manner != "random" and rng.random() >= whim:
            choices = _acceptable(choices, advice, obeys=manner == "obedient")
            if AREAS[tale.wish].ending in choices:
                choices = [AREAS[tale.wish].ending]
        rules.choose(node.world, choices[rng.integers(len(choices))])

    def can_choose(node: bt.Node) -> bool:
        return bool(node.board["tale"].choices)

    turn = [bt.If(can_choose), bt.RandomWait(*THINKING_TIME), bt.Do(decide)]
    return bt.Sequence("traveller", memory=True, children=turn)


def _acceptable(choices: list[str], advice: commentator.Speech | None, obeys: bool) -> list[str]:
    if advice is None:
        return choices
    does_it = (advice.kind == "suggestion") == obeys
    return [choice for choice in choices if (choice == advice.about) == does_it]
