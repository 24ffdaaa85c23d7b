"""Learning general value functions by temporal difference: how soon will each event happen?"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..common.checks import Floats, number, positive, whole
from ..common.errors import OutwitError, unknown
from ..common.extras import require_extra
from ..common.files import FilePath
from .dataset import Dataset
from .export import export
from .info import ModelInfo
from .replay import Replay

_POPART_RATE = 0.01


@dataclass(frozen=True, kw_only=True)
class Training:
    """How to train."""

    gamma: float | Mapping[str, float] = 0.9
    """The discount per sample, for all events or for each by name."""
    hidden: int = 64
    steps: int = 4000
    batch: int = 512
    learning_rate: float = 1e-2
    """At the start; it falls to zero by the last step."""
    lookahead: int = 3
    """How many samples of real events a target holds before it falls back on the network's estimate."""
    priority: float = 0.6
    """From 0, where all samples are drawn alike, to 1, where they are drawn in proportion to their error."""
    popart: bool = True
    held_out: float = 0.1
    """The share of games that is kept back to measure the fit."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("hidden", "steps", "batch", "lookahead"):
            whole(getattr(self, name), name, 1)
        for gamma in self.gamma.values() if isinstance(self.gamma, Mapping) else [self.gamma]:
            number(gamma, "gamma", 0, 1)
        positive(self.learning_rate, "learning_rate")
        number(self.priority, "priority", 0, 1)
        number(self.held_out, "held_out", 0, 0.9)
        whole(self.seed, "seed")


@dataclass(frozen=True)
class Trained:
    """The outcome of `train`."""

    network: Any
    """A torch module from rows of features to rows of predictions."""
    info: ModelInfo
    fit: dict[str, float]
    """Each output's R² against the returns of the held-out games; NaN if that cannot be measured."""

    def predict(self, features: Any) -> Floats:
        import torch

        with torch.no_grad():
            return self.network(torch.tensor(np.asarray(features), dtype=torch.float32)).double().numpy()

    def export(self, path: FilePath) -> Path:
        return export(self.network, path, self.info)


def train(
    dataset: Dataset, settings: Training | None = None, progress: Callable[[float], object] | None = None
) -> Trained:
    """Learn one value function per event. `progress` is called with the share of the work done."""
    require_extra("train", "torch", "onnx")
    import torch

    settings = settings or Training()
    gamma = _discounts(settings.gamma, dataset.events)
    learning, held_out = dataset.split(settings.held_out)
    threads = torch.get_num_threads()
    # One thread is faster for so small a network, and gives the same weights on any number of cores.
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            network = _fit(learning, np.array(list(gamma.values())), settings, progress)
    finally:
        torch.set_num_threads(threads)
    info = ModelInfo(
        dataset.features, dataset.events, gamma, dataset.interval, dict(dataset.measures), dataset.length_unit
    )
    trained = Trained(network.eval(), info, {})
    predicted, actual = trained.predict(held_out.samples), held_out.returns(list(gamma.values()))
    trained.fit.update(zip(dataset.events, map(r_squared, predicted.T, actual.T), strict=True))
    return trained


def r_squared(predicted: Floats, actual: Floats) -> float:
    """The share of variance explained, over the samples whose outcome is known."""
    known = ~np.isnan(actual)
    if not known.any() or not actual[known].var():
        return float("nan")
    return float(1 - np.mean((predicted[known] - actual[known]) ** 2) / actual[known].var())


def _discounts(gamma: float | Mapping[str, float], events: tuple[str, ...]) -> dict[str, float]:
    if not isinstance(gamma, Mapping):
        return dict.fromkeys(events, gamma)
    for name in gamma.keys() - set(events):
        raise unknown("The dataset", "event", name, events)
    return {name: gamma.get(name, Training.gamma) for name in events}  # pyright: ignore[reportReturnType]


def _transitions(dataset: Dataset, gamma: Floats, lookahead: int) -> list[Any]:
    """Per usable sample: its row, the discounted events that followed, a later row and that row's weight."""
    parts, first = [], 0
    for episode in dataset.episodes:
        count = len(episode.features)
        # A game that was cut off has no known end, so its last sample only lends its estimate.
        last = count if episode.ended else count - 1
        rows = np.arange(max(last, 0))
        later = np.minimum(rows + lookahead, last)
        events = np.concatenate([episode.events[:last], np.zeros((lookahead, len(gamma)))])
        rewards = sum(gamma**k * events[rows + k] for k in range(lookahead))
        weight = gamma ** (later - rows)[:, None] * (later < count)[:, None]
        parts.append((first + rows, rewards, first + np.minimum(later, count - 1), weight))
        first += count
    if not sum(len(part[0]) for part in parts):
        raise OutwitError("The dataset has no samples to learn from. Record more or longer games.")
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def _fit(dataset: Dataset, gamma: Floats, settings: Training, progress: Callable[[float], object] | None) -> Any:
    import torch

    from .network import ValueNetwork

    rows, rewards, later, weight = _transitions(dataset, gamma, settings.lookahead)
    samples = dataset.samples
    now, rewards, then, weight = (
        torch.tensor(each, dtype=torch.float32) for each in (samples[rows], rewards, samples[later], weight)
    )
    network = ValueNetwork(samples, settings.hidden, len(gamma))
    if settings.popart:
        network.rescale(rewards, torch.ones(len(rows)), 1.0)
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, settings.steps)
    replay = Replay(len(rows), settings.priority, np.random.default_rng(settings.seed))
    for done in range(1, settings.steps + 1):
        drawn, importance = replay.draw(settings.batch)
        batch, importance = torch.from_numpy(drawn), torch.tensor(importance, dtype=torch.float32)
        with torch.no_grad():
            targets = rewards[batch] + weight[batch] * network(then[batch])
        if settings.popart:
            network.rescale(targets, importance, _POPART_RATE)
        errors = network.standardised(now[batch]) - (targets - network.mean) / network.scale
        optimiser.zero_grad()
        (importance[:, None] * errors**2).mean().backward()
        optimiser.step()
        schedule.step()
        replay.update(drawn, errors.detach().abs().sum(1).numpy())
        if progress and (done % 50 == 0 or done == settings.steps):
            progress(done / settings.steps)
    return network
