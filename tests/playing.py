"""Small helpers for running trees in tests."""

from outwit import bt

SUCCESS, FAILURE, RUNNING, INVALID = (
    bt.Status.SUCCESS,
    bt.Status.FAILURE,
    bt.Status.RUNNING,
    bt.Status.INVALID,
)


def run(world, seconds, dt=0.1):
    for _ in range(round(seconds / dt)):
        world.step(dt)


def statuses(factory, steps, dt=1.0, seed=0):
    """The root's status after each step, as a string of first letters."""
    world = bt.World(seed=seed)
    root, letters = world.spawn(factory).root, ""
    for _ in range(steps):
        world.step(dt)
        letters += root.status.name[0]
    return letters


def idle():
    return bt.Wait(1e9)


def flag(key):
    return bt.If(lambda node: node.board.get(key), name=key)


class Count(bt.Node):
    """Counts its starts on the board, and returns a fixed status."""

    def __init__(self, key="count", outcome=SUCCESS):
        super().__init__(key)
        self.outcome = outcome

    def initialise(self):
        self.board[self.name] = self.board.get(self.name, 0) + 1

    def update(self):
        return self.outcome
