"""Learning general value functions by temporal difference: how soon will each event happen?"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import numpy as np

from ..common.checks import (
    Count,
    Floats,
    NonNegative,
    Positive,
    PositiveCount,
    Range,
    Share,
    check_fields,
    number,
)
from ..common.errors import OutwitError, unknown
from ..common.extras import require_extra
from ..common.files import FilePath
from .dataset import Dataset
from .export import export
from .fit import Fit
from .info import ModelInfo
from .replay import Replay

Discounts: TypeAlias = float | Sequence[float] | Mapping[str, float | Sequence[float]]

_DEFAULT_GAMMA = 0.9
_POPART_RATE = 0.01
_ENOUGH_EVENTS = 30


@dataclass(frozen=True, kw_only=True)
class Training:
    """How to train."""

    gamma: Discounts = _DEFAULT_GAMMA
    """The discount per sample, for all events or for each by name. Several give outputs such as "capture@0.9"."""
    hidden: PositiveCount = 64
    steps: PositiveCount = 4000
    batch: PositiveCount = 512
    learning_rate: Positive = 1e-2
    """At the start; it falls to zero by the last step."""
    weight_decay: NonNegative = 0.0
    """Try 1 if the fit is much worse on held-out games than the data should allow: few games, or very noisy events."""
    lookahead: PositiveCount = 3
    """How many samples of real events a target holds before it falls back on the network's estimate."""
    priority: Share = 0.6
    """From 0, where all samples are drawn alike, to 1, where they are drawn in proportion to their error."""
    popart: bool = True
    held_out: Annotated[float, Range(0, 0.9)] = 0.1
    """The share of games, from the end of the dataset, that is kept back to measure the fit."""
    seed: Count = 0

    def __post_init__(self) -> None:
        check_fields(self)
        for gamma in self.gamma.values() if isinstance(self.gamma, Mapping) else [self.gamma]:
            _listed(gamma)


@dataclass(frozen=True)
class Trained:
    """The outcome of `train`."""

    network: Any
    """A torch module from rows of features to rows of predictions."""
    info: ModelInfo
    checks: dict[str, Fit]
    """By output: how it did on the held-out games."""

    def __repr__(self) -> str:
        fits = ", ".join(f"{name} {r2:.2f}" for name, r2 in self.fit.items())
        return f"Trained({len(self.info.features)} features; R2: {fits})"

    @property
    def fit(self) -> dict[str, float]:
        """Each output's R² alone."""
        return {name: check.r2 for name, check in self.checks.items()}

    def predict(self, features: Any) -> Floats:
        import torch

        with torch.no_grad():
            return self.network(torch.tensor(np.asarray(features), dtype=torch.float32)).double().numpy()

    def export(self, path: FilePath) -> Path:
        return export(self.network, path, self.info)


def train(
    dataset: Dataset, settings: Training | None = None, progress: Callable[[float], object] | None = None
) -> Trained:
    """Learn a value function per event and discount. `progress` is called with the share of the work done."""
    require_extra("train", "torch", "onnx")
    import torch

    settings = settings or Training()
    heads = _heads(settings.gamma, dataset.events)
    columns, gamma = (list(each) for each in zip(*heads.values(), strict=True))
    episodes = tuple(replace(each, events=each.events[:, columns]) for each in dataset.episodes)
    learning, held_out = replace(dataset, events=tuple(heads), episodes=episodes).split(settings.held_out)
    threads = torch.get_num_threads()
    # One thread is faster for so small a network, and gives the same weights on any number of cores.
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(settings.seed)
            network = _fit(learning, np.array(gamma), settings, progress)
    finally:
        torch.set_num_threads(threads)
    _warn_of_rare_events(dataset.split(settings.held_out)[0])
    if settings.held_out and not len(held_out):
        warnings.warn("There are too few games to hold any out, so the fit is unknown. Record more.", stacklevel=2)
    discounts = dict(zip(heads, gamma, strict=True))
    info = ModelInfo(
        dataset.features, tuple(heads), discounts, dataset.interval, dict(dataset.measures), dataset.length_unit
    )
    trained = Trained(network.eval(), info, {})
    outcomes = trained.predict(held_out.samples), held_out.returns(gamma), learning.returns(gamma)
    trained.checks.update(zip(heads, map(Fit.of, *(each.T for each in outcomes)), strict=True))
    return trained


def _heads(gamma: Discounts, events: tuple[str, ...]) -> dict[str, tuple[int, float]]:
    """Each output's name, its event's column and its discount."""
    by_event = dict(gamma) if isinstance(gamma, Mapping) else dict.fromkeys(events, gamma)
    for name in by_event.keys() - set(events):
        raise unknown("The dataset", "event", name, events)
    heads = {}
    for column, event in enumerate(events):
        discounts = _listed(by_event.get(event, _DEFAULT_GAMMA))
        heads |= {event if len(discounts) == 1 else f"{event}@{each:g}": (column, each) for each in discounts}
    if not heads:
        raise OutwitError("The dataset has no events to predict. Name at least one.")
    return heads


def _listed(gamma: Any) -> list[float]:
    return [number(each, "gamma", 0, 1) for each in (gamma if isinstance(gamma, list | tuple) else [gamma])]


def _warn_of_rare_events(dataset: Dataset) -> None:
    counts = sum(np.count_nonzero(episode.events, axis=0) for episode in dataset.episodes)
    for event, count in zip(dataset.events, np.atleast_1d(counts), strict=False):
        if count < _ENOUGH_EVENTS:
            advice = (
                f"Record more games, or make it likelier: it takes {_ENOUGH_EVENTS} at least, and hundreds to do well."
            )
            message = f'"{event}" happened {count} times in the training games, which is too rare to learn. {advice}'
            warnings.warn(message, stacklevel=3)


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
    optimiser = torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay)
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
