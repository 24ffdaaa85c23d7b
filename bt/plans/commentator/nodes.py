"""The nodes that make a commentator speak, and the usual tree of them."""

from ....bt import Condition, Node, Selector, Sequence, Status
from ....common.checks import one_of, positive
from ....common.errors import OutwitError
from ....common.files import FilePath
from .lines import Lines
from .mind import Commentator, Purpose
from .temperament import TONES

KEY = "mind"


def commentate(lines: Lines | FilePath | None = None, idle: float = 10.0) -> Node:
    """A tree that reacts to feedback, advises once on each offer, and otherwise fills `idle` seconds of silence."""
    lines = _loaded(lines)
    advise = Selector("advise or remark", memory=False, children=[Advise(lines), Remark(lines)])
    return Selector(
        "commentate",
        memory=False,
        children=[
            React(lines),
            Sequence("on a new choice", memory=False, children=[NewChoice(), advise]),
            Sequence("on silence", memory=False, children=[PlayerIdle(idle), Remark(lines)]),
        ],
    )


class NewChoice(Condition):
    """Succeeds from an offer until `Advise` has considered it."""

    saved = ()

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name or "New choice")

    def holds(self) -> bool:
        turn = _mind_of(self)._turn
        return turn is not None and not turn.considered


class PlayerIdle(Condition):
    """Succeeds while an offer is open, and this many game seconds have passed since it or the last try to speak."""

    saved = ()

    def __init__(self, seconds: float, name: str | None = None) -> None:
        self.seconds = positive(seconds, "The idle time")
        super().__init__(name or f"Player idle {seconds:g} s")

    def holds(self) -> bool:
        mind = _mind_of(self)
        return mind._turn is not None and self.world.has_reached(mind._quiet_since + self.seconds)


class InMood(Condition):
    """Succeeds while the commentator is in one of these moods."""

    saved = ()

    def __init__(self, mood: str, *others: str, name: str | None = None) -> None:
        self.moods = tuple(one_of(each, "A mood", list(TONES)) for each in (mood, *others))
        super().__init__(name or f"Feels {' or '.join(self.moods)}")

    def holds(self) -> bool:
        return _mind_of(self).mood in self.moods


class _Speaker(Node):
    """Succeeds if it has something to say, and fails otherwise."""

    def __init__(self, lines: Lines | FilePath | None = None, name: str | None = None) -> None:
        super().__init__(name)
        self.lines = _loaded(lines)

    def _say(self, purpose: Purpose) -> Status:
        spoke, decisions = _mind_of(self)._speak(purpose, self.lines, self.world.time, self.world.rng)
        for decision in decisions:
            self.agent.decisions[decision.name] = decision
        return Status.SUCCESS if spoke else Status.FAILURE


class Advise(_Speaker):
    """Suggests or warns against one of the choices on offer. Fails if none is worth a word."""

    saved = ()

    def update(self) -> Status:
        return self._say("advise")


class Remark(_Speaker):
    """Says something new about the player, the place or an item. Fails when it has said it all."""

    saved = ()

    def update(self) -> Status:
        return self._say("remark")


class React(_Speaker):
    """Says, once, how it feels about the latest feedback. Fails if there is none."""

    saved = ()

    def update(self) -> Status:
        return self._say("react")


def _loaded(lines: Lines | FilePath | None) -> Lines:
    return lines if isinstance(lines, Lines) else Lines.load(lines)


def _mind_of(node: Node) -> Commentator:
    mind = node.board.get(KEY)
    if not isinstance(mind, Commentator):
        raise OutwitError(
            f'The board key "{KEY}" holds {mind!r:.80}, not a commentator. Spawn with board={{"{KEY}": Commentator()}}.'
        )
    return mind
