"""Finding out which classifier and which features predict a player best."""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from ....common.checks import whole
from ....common.errors import OutwitError
from ....eqs import Decision, Option, Term
from .learning import Habits, prepared
from .settings import Settings
from .trace import Trace, columns_of, map_of


def compare(
    trace: Trace,
    classifiers: Mapping[str, Any] | None = None,
    feature_sets: Mapping[str, Sequence[str] | None] | None = None,
    *,
    splits: int = 4,
    window: int = Settings.window,
    seed: int = 0,
) -> Decision:
    """Score each classifier with each set of features, by the share of next actions that it gets right.

    The trace is cut into `splits` + 1 parts in order of time. Each part but the first is predicted from the
    `window` actions before it. None stands for the default classifier, and for all features.
    """
    splits, window = whole(splits, "splits", 1), whole(window, "window", 2)
    if len(trace) < 2 * (splits + 1):
        raise OutwitError(
            f"A trace of {len(trace)} actions is too short for {splits} splits. Record at least {2 * (splits + 1)}."
        )
    parts = list(itertools.pairwise(len(trace) * i // (splits + 1) for i in range(1, splits + 2)))
    options = []
    for name, classifier in (classifiers or {"decision tree": None}).items():
        for label, features in (feature_sets or {"all features": None}).items():
            unfitted, columns = prepared(classifier, whole(seed, "seed")), columns_of(features, trace)
            hits = [hit for start, end in parts for hit in _hits(trace, unfitted, columns, start, end, window)]
            action, pair, commonest = map(fmean, zip(*hits, strict=True))
            terms = Term("action", action, action), Term("action and region", pair), Term("commonest", commonest)
            options.append(Option(f"{name}, {label}", action, terms))
    best = max(range(len(options)), key=lambda i: options[i].score)
    return Decision("prediction", tuple(options), best, f"{options[best].label} gets the most next actions right")


def _hits(
    trace: Trace, classifier: Any, columns: list[int], start: int, end: int, window: int
) -> list[tuple[bool, bool, bool]]:
    """For each action of a part: was it predicted, was its region too, and was it the commonest before the part."""
    known, at = trace.moments[:start][-window:], map_of(trace).at
    habits = Habits(classifier, known, [at(moment.spot, start) for moment in known], columns)
    commonest = Counter(moment.action for moment in known).most_common(1)[0][0]
    hits = []
    for i, guess in enumerate(habits.after(trace.moments[start - 1 : end - 1]), start):
        real = trace.moments[i]
        is_right = guess.action == real.action
        hits.append((is_right, is_right and at(guess.spot, i) == at(real.spot, i), real.action == commonest))
    return hits
