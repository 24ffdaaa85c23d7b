"""Fitting scikit-learn classifiers to a stretch of the trace."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....common.checks import Point
from ....common.errors import OutwitError
from ....common.extras import require_extra
from .game import Act
from .regions import Region
from .trace import Moment


def prepared(classifier: Any, seed: int) -> Any:
    """An unfitted clone, or the default tree, with every `random_state` that was left open taken from the seed."""
    require_extra("companion", "sklearn")
    from sklearn.base import BaseEstimator, clone, is_classifier
    from sklearn.tree import DecisionTreeClassifier

    if classifier is None:
        classifier = DecisionTreeClassifier(criterion="entropy", max_depth=5, min_samples_leaf=3)
    if not (isinstance(classifier, BaseEstimator) and is_classifier(classifier)):
        raise OutwitError(
            f"A classifier must be one of scikit-learn's, such as DecisionTreeClassifier(), not {classifier!r:.80}."
        )
    fresh: Any = clone(classifier)
    unseeded = [key for key, value in fresh.get_params().items() if key.endswith("random_state") and value is None]
    return fresh.set_params(**dict.fromkeys(unseeded, seed % 2**32))


class Habits:
    """What the player does next: one classifier for the action, and another for its region, given the action.

    An example is the state during one action, and its label is the action after that. A state taken as the next
    action begins would teach that players only want what is possible, and nothing would ever need unblocking.

    Args:
        regions: The region of each moment.
        columns: Which features of the state to use.
    """

    def __init__(
        self, classifier: Any, moments: Sequence[Moment], regions: Sequence[Region], columns: list[int]
    ) -> None:
        self._columns, self._actions = columns, list(dict.fromkeys(moment.action for moment in moments))
        self._spots: dict[str, list[Point]] = {}
        for action, spot in dict.fromkeys((moment.action, moment.spot) for moment in reversed(moments)):
            self._spots.setdefault(action, []).append(spot)
        examples, actions = moments[:-1], [moment.action for moment in moments[1:]]
        self._action = _Labeller(classifier, list(map(self._for_action, examples)), actions)
        self._region = _Labeller(classifier, list(map(self._for_region, examples, actions)), _without_rare(regions[1:]))

    def after(self, moments: Sequence[Moment]) -> list[Act]:
        """The act that should follow each moment, at the nearest spot where the player has done that action."""
        actions = self._action.predict(list(map(self._for_action, moments)))
        regions = self._region.predict(list(map(self._for_region, moments, actions)))
        return list(map(self._nearest, actions, regions))

    def likely_after(self, moment: Moment, chance: float) -> list[str]:
        """The actions that follow a moment with at least this chance, if the classifier can tell."""
        return [action for action, each in self._action.chances(self._for_action(moment)).items() if each >= chance]

    def _nearest(self, action: str, region: Region) -> Act:
        centre = region.centre
        return Act(action, min(self._spots[action], key=lambda at: (not region.contains(at), math.dist(at, centre))))

    def _for_action(self, moment: Moment) -> list[float]:
        return [moment.state[i] for i in self._columns] + self._one_hot(moment.action)

    def _for_region(self, moment: Moment, next_action: str) -> list[float]:
        return [*self._for_action(moment), *moment.spot, *self._one_hot(next_action)]

    def _one_hot(self, action: str) -> list[float]:
        return [float(each == action) for each in self._actions]


class _Labeller:
    """A classifier over labels of any kind. With only one label it is not fitted, since many refuse that."""

    def __init__(self, classifier: Any, inputs: list[list[float]], labels: Sequence[Any]) -> None:
        from sklearn.base import clone

        numbers = {label: i for i, label in enumerate(dict.fromkeys(labels))}
        self._labels = list(numbers)
        self._fitted: Any = None
        if len(numbers) > 1:
            self._fitted = clone(classifier)
            try:
                self._fitted.fit(np.array(inputs), np.array([numbers[label] for label in labels]))
            except Exception as error:
                raise _failure(classifier, f"learn from {len(inputs)} examples", error) from error

    def predict(self, inputs: list[list[float]]) -> list[Any]:
        if self._fitted is None:
            return self._labels * len(inputs)
        try:
            return [self._labels[number] for number in self._ask("predict", inputs)]
        except Exception as error:
            raise _failure(self._fitted, "predict", error) from error

    def chances(self, row: list[float]) -> dict[Any, float]:
        if not hasattr(self._fitted, "predict_proba"):
            return {}
        try:
            return dict(zip(self._labels, self._ask("predict_proba", [row])[0], strict=True))
        except Exception as error:
            raise _failure(self._fitted, "give probabilities", error) from error

    def _ask(self, method: str, inputs: list[list[float]]) -> Any:
        """A plain tree is spared the checks of its input, which take ten times as long as its answer."""
        from sklearn.tree import DecisionTreeClassifier

        if type(self._fitted) is DecisionTreeClassifier:
            return getattr(self._fitted, method)(np.array(inputs, np.float32), check_input=False)
        return getattr(self._fitted, method)(np.array(inputs))


def _failure(classifier: Any, verb: str, error: Exception) -> OutwitError:
    return OutwitError(
        f"{type(classifier).__name__} could not {verb} ({type(error).__name__}: {error}). "
        "Change its parameters, or give it more of the player's actions."
    )


def _without_rare(regions: Sequence[Region]) -> list[Region]:
    """Rare regions give way to the nearest common one, so that there are two examples to a class on average."""
    counts = Counter(regions)
    kept = [region for region, _ in counts.most_common(max(len(regions) // 2, 2))]
    stand_ins = {
        region: min(kept, key=lambda other: math.dist(region.centre, other.centre))
        for region in counts.keys() - set(kept)
    }
    return [stand_ins.get(region, region) for region in regions]
