import math
from dataclasses import dataclass

import numpy as np
import pytest
import shapely

from outwit import eqs
from outwit.common import OutwitError

ROW = eqs.Points([(1, 0), (2, 0), (3, 0), (4, 0)])


@dataclass(frozen=True)
class EastOf(eqs.Measure):
    context: object
    scale: float = 1.0
    context_fields = ("context",)

    def measure(self, candidates, situation):
        return self.scale * (candidates.points[:, 0] - situation.contexts[self.context].points[:, :1])


@dataclass(frozen=True)
class Line(eqs.Generator):
    end: object
    count: int = 3
    context_fields = ("end",)

    def generate(self, situation):
        return np.linspace((0, 0), situation.contexts[self.end].points[0], self.count)


def test_a_measure_of_your_own_takes_groups_parameters_filters_and_preferences():
    test = EastOf("foes", eqs.Param("scale")).within(0, of="all").prefer_low().combine("max")
    result = eqs.Query(ROW, test).run(None, {"foes": [(0, 0), (2, 5)]}, {"scale": 10})
    assert (result.items, result.values(0).tolist()) == ([(2, 0), (3, 0), (4, 0)], [10, 20, 30, 40])
    assert result.scores.tolist() == [1, 0.5, 0]
    assert "EastOf(foes)" in result.why_not((1, 0))


def test_a_generator_of_your_own_takes_contexts_and_parameters():
    query = eqs.Query(Line("goal", eqs.Param("count")), eqs.Distance((3, 0)).prefer_low())
    assert query.run(None, {"goal": (8, 0)}, {"count": 5}).items == [(0, 0), (2, 0), (4, 0), (6, 0), (8, 0)]


def test_a_measure_reaches_the_walker_and_whatever_else_the_games_navigator_has():
    class Hills(eqs.Navigator):
        path = can_walk = None

        def height(self, points):
            return points[:, 0] ** 2

    class Height(eqs.Measure):
        def measure(self, candidates, situation):
            return situation.navigator.height(candidates.points) + situation.walker.radius

    result = eqs.Query(ROW, Height().prefer_high()).run(None, radius=0.5, navigator=Hills())
    assert result.values(0).tolist() == [1.5, 4.5, 9.5, 16.5]


def test_a_pick_of_your_own_gets_the_survivors_scores_and_seeded_luck():
    class Lucky(eqs.Pick):
        is_random, reason = True, "was lucky"

        def choose(self, scores, luck):
            return [int(luck * len(scores))]

    query = eqs.Query(ROW, eqs.Distance((0, 0)).within(2), pick=Lucky())
    expected = [(2 + int(np.random.default_rng(seed).random() * 3), 0) for seed in range(8)]
    assert [query.run(None, rng=seed).best for seed in range(8)] == expected
    assert "was lucky" in query.run(None, rng=0).explain().reason


@pytest.mark.parametrize("values", [1.0, [1, 2], [[1, 2, 3]], [math.nan] * 4, None, np.ones((1, 1, 4))])
def test_a_measure_with_a_wrong_answer_is_named(values):
    kind = type("Mine", (eqs.Measure,), {"measure": lambda *_: values})
    with pytest.raises(OutwitError, match="Mine"):
        eqs.Query(ROW, kind().prefer_high()).run(None)


@pytest.mark.parametrize("points", [np.ones((4, 3)), np.full((2, 2), math.nan), [(0, math.inf)], 7])
def test_a_generator_with_a_wrong_answer_is_named(points):
    kind = type("Mine", (eqs.Generator,), {"generate": lambda *_: points})
    with pytest.raises(OutwitError, match="Mine"):
        eqs.Query(kind(), eqs.Distance((0, 0)).prefer_low()).run(None)


def test_indices_and_values_go_by_all_candidates_and_by_the_order_of_writing():
    dear = eqs.Custom(lambda points: points[:, 0] * 10).within(0, 35)
    result = eqs.Query(ROW, dear, eqs.Distance((0, 0)).within(2)).run(None)
    assert result.indices.tolist() == [1, 2]
    assert np.array_equal(result.values(0), [math.nan, 20, 30, 40], equal_nan=True)
    result.values(1)[:] = 0
    assert result.values(-1).tolist() == [1, 2, 3, 4]


def test_walking_distance_is_straight_with_no_level_and_ends_beside_a_wall():
    def lengths(measure, level):
        query = eqs.Query(eqs.Points([(4, 5), (5.9, 5), (7, 5), (9, 5)]), measure((1, 5)).prefer_low())
        return query.run(level, radius=0.5).values(0).tolist()

    level, none = eqs.Level((0, 0, 10, 10), [shapely.box(6, 0, 8, 10)]), math.inf
    assert lengths(eqs.WalkingDistance, None) == pytest.approx([3, 4.9, 6, 8])
    assert lengths(eqs.WalkingDistance, level) == pytest.approx([3, 4.9, none, none], abs=1e-3)
    assert lengths(eqs.PathLength, level) == pytest.approx([3, none, none, none])


@pytest.mark.parametrize("measure", [eqs.PathLength, eqs.WalkingDistance])
def test_a_limit_on_paths_does_not_cut_the_search_from_the_far_members_of_a_group(measure):
    test = measure("exits").within(0, 4, of="any").prefer_low().combine("mean")
    result = eqs.Query(eqs.Points([(2, 1), (1, 4), (10, 1)]), test).run(
        eqs.Level((0, 0, 20, 20)), {"exits": [(1, 1), (19, 1)]}
    )
    assert result.items == [(2, 1), (1, 4)]
    assert result.values(0) == pytest.approx([9, (3 + math.hypot(18, 3)) / 2, 9])
