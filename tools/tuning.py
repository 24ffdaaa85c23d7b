"""Searching a scene's settings, or the `Param`s of its trees, for the best score."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal

from ..common.checks import finite, one_of, whole
from ..common.errors import OutwitError
from ..common.extras import require_extra
from ..common.files import FilePath
from ..scenes import Game, Scene
from .batch import Simulation, game_seeds, play_games, play_out
from .intervals import Interval
from .runner import Progress, Runner, running
from .workers import Jobs

Goal = Literal["highest", "lowest"] | float
Values = dict[str, Any]

MAX_TRIALS = 10_000
# The best of many noisy means owes much to luck, so this many meet again on other seeds.
_FINALISTS = 4
_DIGITS = 3


@dataclass(frozen=True)
class Tuning:
    settings: Values
    """The best values of the settings that were varied. It is empty if nothing beat the scene as it was."""
    params: Values
    """The same for the parameters."""
    score: Interval
    """With those values, on seeds that had no part in choosing them."""
    before: Interval
    """Without them, on the same seeds."""
    change: Interval
    """Game by game."""
    trials: list[tuple[Values, float]] = field(repr=False)
    """What was tried, in order, with its mean on the seeds of the search."""


def tune(
    scene: str | Scene,
    vary: Mapping[str, Any] | None = None,
    games: int = 100,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    *,
    params: Mapping[str, Any] | None = None,
    goal: Goal = "highest",
    trials: int = 40,
    jobs: Jobs = 1,
    progress: Progress | None = None,
    keep: FilePath | None = None,
) -> Tuning:
    """Find the values with the best mean score, and check them on fresh seeds. Other arguments are as for `simulate`.

    Args:
        vary: For each setting to search: a pair (low, high), of whole numbers if both are; or a list of choices.
        games: For each trial. The final check plays three times as many.
        params: The same for board keys, which is where a `Param` gets its value.
        goal: "highest", "lowest", or a score to come near.
    """
    require_extra("tune", "optuna")
    vary, params, settings = dict(vary or {}), dict(params or {}), dict(settings or {})
    ranges = _ranges(vary, params)
    goal = one_of(goal, "goal", ("highest", "lowest")) if isinstance(goal, str) else finite(goal, "goal")
    if whole(trials, "The number of trials", 1) > MAX_TRIALS:
        raise OutwitError(f"A search may have {MAX_TRIALS:,} trials, not {trials:,}. Vary fewer things at a time.")
    search_seed, final_seed, check_seed = game_seeds(seed, 3)
    with running(jobs, progress, keep) as runner, _study(search_seed) as study:
        arena = _Arena(runner, scene, settings, set(params), games, trials + _FINALISTS + 1 + 6)
        tried: list[tuple[Values, float]] = []
        for _ in range(trials):
            trial = study.ask()
            values = {name: _suggested(trial, name, each) for name, each in ranges.items()}
            known = [mean for earlier, mean in tried if earlier == values]
            tried.append((values, known[0] if known else arena.play(values, search_seed).mean().mean))
            study.tell(trial, _loss(tried[-1][1], goal))
        _warn_if_flat(tried)
        ranked = [values for values, mean in sorted(tried, key=lambda each: _loss(each[1], goal))]
        finalists = [{}, *[each for i, each in enumerate(ranked) if each not in ranked[:i]][:_FINALISTS]]
        best = min(finalists, key=lambda values: _loss(arena.play(values, final_seed).mean().mean, goal))
        before = arena.play({}, check_seed, rounds=3)
        after = arena.play(best, check_seed, rounds=3) if best else before
        runner.progress(1.0)
    return Tuning(*arena.split(best), after.mean(), before.mean(), after.minus(before), tried)


@dataclass(frozen=True)
class _WithParams:
    """Plays a game after writing values to the world's board, and to any board that would hide them."""

    params: Values

    @property
    def __name__(self) -> str:
        return f"tune {sorted(self.params.items())}"

    def __call__(self, game: Game) -> dict[str, Any]:
        for key, value in self.params.items():
            if (world := getattr(game, "world", None)) is None:
                raise OutwitError("Parameters go to a game's `world`, and this one has none. Vary its settings.")
            world.board[key] = value
            for agent in world.agents:
                if agent.board[key] is not value:
                    agent.board[key] = value
        return play_out(game)


@dataclass
class _Arena:
    runner: Runner
    scene: str | Scene
    settings: Values
    param_names: set[str]
    games: int
    stages: int
    stage: int = 0

    def split(self, values: Values) -> tuple[Values, Values]:
        params = {name: value for name, value in values.items() if name in self.param_names}
        return {name: value for name, value in values.items() if name not in params}, params

    def play(self, values: Values, seed: int, rounds: int = 1) -> Simulation:
        settings, params = self.split(values)
        runner = self.runner.stage(self.stage, self.stages, rounds)
        self.stage += rounds
        watcher, changed = _WithParams(params), self.settings | settings
        return play_games(runner, self.scene, rounds * self.games, seed, changed, watcher, saves_director=False)


def _ranges(vary: Values, params: Values) -> Values:
    if not (ranges := vary | params):
        raise OutwitError('There is nothing to tune. Give a setting or a parameter a range, such as {"speed": (1, 5)}.')
    for name in vary.keys() & params.keys():
        raise OutwitError(f'"{name}" is given both as a setting and as a parameter. Leave one out.')
    for name, each in ranges.items():
        if isinstance(each, tuple) and len(each) == 2:
            if finite(each[0], f'The low end of "{name}"') >= finite(each[1], f'The high end of "{name}"'):
                raise OutwitError(f'The range of "{name}", {each}, spans nothing. Put the lower end first.')
        elif not (isinstance(each, list) and len(each) > 1):
            raise OutwitError(f'"{name}" takes a pair (low, high) or a list of several choices, not {each!r:.80}.')
    return ranges


def _suggested(trial: Any, name: str, span: Any) -> Any:
    if isinstance(span, list):
        return span[trial.suggest_categorical(name, range(len(span)))]
    low, high = span
    # Weights and rates act by their ratios, so a wide range above zero is searched evenly on a log scale.
    is_wide = 0 < 20 * low <= high
    if isinstance(low, Integral) and isinstance(high, Integral):
        return trial.suggest_int(name, int(low), int(high), log=is_wide)
    value = trial.suggest_float(name, low, high, log=is_wide)
    places = _DIGITS - math.ceil(math.log10(min(value, high - low) if is_wide else high - low))
    return float(min(max(round(value, places), low), high))


def _loss(mean: float, goal: Goal) -> float:
    return -mean if goal == "highest" else mean if goal == "lowest" else abs(mean - goal)


def _warn_if_flat(tried: list[tuple[Values, float]]) -> None:
    if len({mean for _, mean in tried}) == 1 and any(values != tried[0][0] for values, _ in tried):
        names = ", ".join(tried[0][0])
        warnings.warn(f"Every trial had the same score. Check that the game reads: {names}.", stacklevel=3)


@contextmanager
def _study(seed: int) -> Iterator[Any]:
    """It is seeded and games are repeatable, so a search that is run again asks for the games that it has kept."""
    import optuna

    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**32))
    finally:
        optuna.logging.set_verbosity(verbosity)
