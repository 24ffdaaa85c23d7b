"""The value network. This file imports torch, so nothing that runs a game may import it."""

import torch
from torch import Tensor, nn

from ..common.checks import Floats


class ValueNetwork(nn.Module):
    """One hidden layer, and a PopArt head per prediction (van Hasselt and others, 2016).

    Each head learns its targets in standard units, so a frequent or large reward cannot drown a rare one.
    """

    centre: Tensor
    spread: Tensor
    mean: Tensor
    scale: Tensor

    def __init__(self, samples: Floats, hidden: int, heads: int) -> None:
        super().__init__()
        spread = torch.tensor(samples.std(axis=0), dtype=torch.float32)
        self.register_buffer("centre", torch.tensor(samples.mean(axis=0), dtype=torch.float32))
        self.register_buffer("spread", torch.where(spread > 1e-6 * self.centre.abs(), spread, 1.0))
        self.register_buffer("mean", torch.zeros(heads))
        self.register_buffer("scale", torch.ones(heads))
        self.hidden = nn.Linear(samples.shape[1], hidden)
        self.heads = nn.Linear(hidden, heads)
        nn.init.zeros_(self.heads.weight)
        nn.init.zeros_(self.heads.bias)

    def standardised(self, features: Tensor) -> Tensor:
        return self.heads(torch.relu(self.hidden((features - self.centre) / self.spread)))

    def forward(self, features: Tensor) -> Tensor:
        return self.standardised(features) * self.scale + self.mean

    @torch.no_grad()
    def rescale(self, targets: Tensor, weights: Tensor, rate: float) -> None:
        """Move the heads' units toward those of these targets, leaving every prediction as it was."""
        share = (weights / weights.sum())[:, None]
        mean = torch.lerp(self.mean, (share * targets).sum(0), rate)
        variance = torch.lerp(self.scale**2, (share * (targets - mean) ** 2).sum(0), rate)
        scale = torch.where(variance > 1e-20, variance.sqrt(), self.scale)
        self.heads.weight *= (self.scale / scale)[:, None]
        self.heads.bias.copy_((self.heads.bias * self.scale + self.mean - mean) / scale)
        self.mean, self.scale = mean, scale
