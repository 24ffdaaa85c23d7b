"""Habits in torch. Nothing that runs a game may import this file."""

from typing import Any

import torch
from torch import Tensor, nn

from ...common.checks import Floats

# The penalties on the square of each learned weight, and of the pull's distance from its usual value.
_SHRINK, _USUAL_PULL, _PULL_SHRINK = 0.03, 3.0, 0.5
_CLOSED = -1e9


def fitted(gaps: Floats, rows: Any, chosen: Floats, was_open: Floats, worth: Floats) -> Floats:
    """A conditional logit: the logarithm of a weight is a learned number, less a learned pull times the distance.

    Args:
        gaps: The distance of each goal from the place of each row, in usual gaps between goals.
        rows: For each choice, the row that it was made from. The other arguments are by choice too.
    """
    distances, wins, is_open, counts = map(torch.tensor, (gaps, chosen, was_open, worth))
    table, pull = nn.Parameter(torch.zeros_like(distances)), nn.Parameter(distances.new_tensor(_USUAL_PULL))
    optimiser = torch.optim.LBFGS([table, pull], max_iter=300, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        odds = (table - pull * distances)[torch.tensor(rows)].masked_fill(is_open == 0, _CLOSED)
        total = -(counts * (odds.log_softmax(1) * wins).sum(1)).sum()
        total = total + _SHRINK * table.square().sum() + _PULL_SHRINK * (pull - _USUAL_PULL) ** 2
        total.backward()
        return total

    optimiser.step(loss)
    return (table - pull * distances).detach().numpy()


class NextGoal(nn.Module):
    """From the start's coordinates, a flag for the last goal and a flag for each open one, to each goal's chance."""

    places: Tensor
    odds: Tensor

    def __init__(self, places: Floats, odds: Floats, first_pull: float) -> None:
        super().__init__()
        self.register_buffer("places", torch.tensor(places))
        self.register_buffer("odds", torch.tensor(odds))
        self.first_pull = nn.Parameter(torch.tensor(first_pull, dtype=torch.float64))

    def forward(self, features: Tensor) -> Tensor:
        count, axes = self.places.shape
        start, last, is_open = features[:, :axes], features[:, axes : axes + count], features[:, axes + count :]
        first = self.odds[count] - self.first_pull * (start[:, None] - self.places).square().sum(2).sqrt()
        odds = last @ self.odds[:count] + (1 - last.sum(1, keepdim=True)) * first
        return (odds + (1 - is_open) * _CLOSED).softmax(1) * is_open
