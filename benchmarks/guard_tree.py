"""A tree more like a game's: actions that take several ticks, memory, decorators, and branches that interrupt.

It is built twice, from Outwit's nodes and from stock ones. Both use py_trees' own Inverter and FailureIsSuccess.
"""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from py_trees import composites, decorators
from py_trees.behaviour import Behaviour

from outwit import bt

STEP = 0.1
SUCCESS, FAILURE, RUNNING = bt.Status.SUCCESS, bt.Status.FAILURE, bt.Status.RUNNING
ACTIONS = ("run", "aim", "shoot", "strafe", "walk", "look")


def first_values(agent: int) -> dict[str, int]:
    """A threat is near for 20 ticks in 60, at different times for different agents. Each action is counted."""
    return {"clock": agent % 60, "threat": 0, "health": 100} | dict.fromkeys(ACTIONS, 0)


def build(kit: Any) -> Behaviour:
    def steps(*children: Behaviour) -> Behaviour:
        return kit.Sequence("steps", True, list(children))

    flee = kit.Sequence("flee", False, [kit.Hurt(), steps(kit.Work("run", 4), kit.Heal())])
    shoot = kit.Cooldown(1.0, steps(kit.Work("aim", 2), kit.Work("shoot", 1)))
    attack = kit.Selector("attack", True, [shoot, kit.Repeat(2, kit.Work("strafe", 3))])
    fight = kit.Sequence("fight", False, [kit.Threatened(), attack])
    look = steps(decorators.Inverter("unhurt", kit.Hurt()), kit.Work("look", 3))
    patrol = steps(kit.Repeat(3, kit.Work("walk", 5)), decorators.FailureIsSuccess("if it can", look))
    return kit.Sequence("guard", False, [kit.Sense(), kit.Selector("choose", False, [flee, fight, patrol])])


class Sense(bt.Node):
    def update(self) -> bt.Status:
        board = self.board
        board["clock"] += 1
        board["threat"] = board["clock"] % 60 < 20
        board["health"] -= 3 * board["threat"]
        return SUCCESS


class Hurt(bt.Condition):
    def holds(self) -> bool:
        return self.board["health"] < 30


class Threatened(bt.Condition):
    def holds(self) -> bool:
        return self.board["threat"]


class Heal(bt.Node):
    def update(self) -> bt.Status:
        self.board["health"] = 100
        return SUCCESS


class Work(bt.Node):
    def __init__(self, action: str, ticks: int) -> None:
        super().__init__(action)
        self.ticks = self.left = ticks

    def initialise(self) -> None:
        self.left = self.ticks

    def update(self) -> bt.Status:
        self.left -= 1
        if self.left:
            return RUNNING
        self.board[self.name] += 1
        return SUCCESS


def tree() -> Behaviour:
    leaves = {"Sense": Sense, "Hurt": Hurt, "Threatened": Threatened, "Heal": Heal, "Work": Work}
    return build(
        SimpleNamespace(Sequence=bt.Sequence, Selector=bt.Selector, Cooldown=bt.Cooldown, Repeat=bt.Repeat, **leaves)
    )


class StockLeaf(Behaviour):
    def __init__(self, board: Any) -> None:
        super().__init__("leaf")
        self.board = board


class StockSense(StockLeaf):
    def update(self) -> bt.Status:
        board = self.board
        board.clock += 1
        board.threat = board.clock % 60 < 20
        board.health -= 3 * board.threat
        return SUCCESS


class StockHurt(StockLeaf):
    def update(self) -> bt.Status:
        return SUCCESS if self.board.health < 30 else FAILURE


class StockThreatened(StockLeaf):
    def update(self) -> bt.Status:
        return SUCCESS if self.board.threat else FAILURE


class StockHeal(StockLeaf):
    def update(self) -> bt.Status:
        self.board.health = 100
        return SUCCESS


class StockWork(StockLeaf):
    def __init__(self, board: Any, action: str, ticks: int) -> None:
        super().__init__(board)
        self.name, self.ticks, self.left = action, ticks, ticks

    def initialise(self) -> None:
        self.left = self.ticks

    def update(self) -> bt.Status:
        self.left -= 1
        if self.left:
            return RUNNING
        setattr(self.board, self.name, getattr(self.board, self.name) + 1)
        return SUCCESS


class StockCooldown(decorators.Decorator):
    """py_trees has none."""

    def __init__(self, board: Any, seconds: float, child: Behaviour) -> None:
        super().__init__("cooldown", child)
        self.board, self.ticks, self.ready_at = board, round(seconds / STEP), 0

    def tick(self) -> Iterator[Behaviour]:
        if self.status is RUNNING or self.board.clock >= self.ready_at:
            yield from super().tick()
        else:
            self.stop(FAILURE)
            yield self

    def update(self) -> bt.Status:
        return self.decorated.status

    def terminate(self, new_status: bt.Status) -> None:
        if new_status is SUCCESS or (new_status is bt.Status.INVALID and self.status is RUNNING):
            self.ready_at = self.board.clock + self.ticks


def stock_tree(board: Any) -> Behaviour:
    kit = SimpleNamespace(
        Sequence=composites.Sequence,
        Selector=composites.Selector,
        Cooldown=lambda seconds, child: StockCooldown(board, seconds, child),
        Repeat=lambda times, child: decorators.Repeat("repeat", child, times),
        Sense=lambda: StockSense(board),
        Hurt=lambda: StockHurt(board),
        Threatened=lambda: StockThreatened(board),
        Heal=lambda: StockHeal(board),
        Work=lambda action, ticks: StockWork(board, action, ticks),
    )
    return build(kit)
