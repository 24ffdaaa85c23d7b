import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from onnx_files import linear_model
from slow_geometry import pillar_field

from outwit import bt, eqs, models
from outwit.common import OutwitError
from outwit.eqs.parts.measures import features
from outwit.eqs.parts.part import settings_of
from outwit.scenes import hide_and_seek

LINE = eqs.Points([(0, 0), (1, 0), (2, 0), (4, 0)])
DISTANCE = {"measure": "Distance", "context": "player"}


def raw(score, **contexts):
    result = eqs.Query(LINE, score.prefer_high()).run(None, {"player": (0, 0), **contexts})
    return [option.terms[0].value for option in result.explain().options]


def test_a_file_without_metadata_takes_its_features_in_order(tmp_path):
    path = linear_model(tmp_path / "m.onnx", [[1], [10]])
    assert raw(eqs.ModelScore(path, [eqs.Distance("player"), eqs.Distance((4, 0))])) == [40, 31, 22, 4]
    with pytest.raises(OutwitError, match="takes 2 features"):
        eqs.ModelScore(path, [eqs.Distance("player")])


def test_only_what_the_file_does_not_describe_is_passed_in(tmp_path):
    info = models.ModelInfo(("noise", "distance"), ("a", "b"), measures={"distance": DISTANCE})
    path, noise = (
        linear_model(tmp_path / "m.onnx", [[0, 100], [0, 1]], info),
        eqs.Custom(lambda p: np.ones(len(p))),
    )
    for passed in ([noise], {"noise": noise}, [noise, eqs.Distance("player")]):
        assert raw(eqs.ModelScore(path, passed, output="b")) == [100, 101, 102, 104]
    for arguments, message in [
        ({"output": "b"}, "cannot compute noise"),
        ({"features": {"nois": noise}, "output": "b"}, 'Did you mean "noise"'),
        ({"features": [noise]}, "several outputs"),
        ({"features": [noise], "output": "c"}, 'no output "c"'),
    ]:
        with pytest.raises(OutwitError, match=message):
            eqs.ModelScore(path, **arguments)


@pytest.mark.parametrize(("difficulty", "x"), [("easy", 0), ("medium", 1), ("hard", 4), (0.21, 2), ("0.21", 2)])
def test_a_difficulty_is_a_reference_value_that_can_change_between_runs(difficulty, x, tmp_path):
    path = linear_model(tmp_path / "m.onnx", [[0.1]], models.ModelInfo(("d",), ("capture",), measures={"d": DISTANCE}))
    dial = eqs.Query(LINE, eqs.ModelScore(path).at_difficulty(eqs.Param("difficulty")))
    assert dial.run(None, {"player": (0, 0)}, {"difficulty": "hard"}).best == (4, 0)
    assert dial.run(None, {"player": (0, 0)}, {"difficulty": difficulty}).best == (x, 0)
    assert eqs.Query(LINE, eqs.ModelScore(path).at_difficulty(difficulty)).run(None, {"player": (0, 0)}).best == (x, 0)
    with pytest.raises(OutwitError, match='Did you mean "medium"'):
        dial.run(None, {"player": (0, 0)}, {"difficulty": "meduim"})


def test_a_candidate_with_no_path_for_a_feature_is_dropped(tmp_path):
    level = eqs.Level((0, 0, 5, 5), [shapely.box(1.5, -1, 2.5, 1)])
    score = eqs.ModelScore(linear_model(tmp_path / "m.onnx", [[1]]), [eqs.PathLength((0, 0))])
    assert eqs.Query(LINE, score.prefer_low()).run(level).items == [(0, 0), (1, 0), (4, 0)]


@pytest.mark.parametrize(
    "measure",
    [
        eqs.Distance(eqs.Tagged("item")).at("player").combine("mean"),
        eqs.ViewCone("player", angle=1, range=5),
        eqs.ViewCone("player"),
        eqs.Facing("player", toward="self"),
        eqs.Property("health", default=0),
        eqs.Inside("yard"),
    ],
)
def test_a_measure_comes_back_from_a_file_as_it_was(measure):
    back = features.from_json(features.to_json(measure, unit=32), unit=32)
    assert (type(back), back.name, settings_of(back)) == (
        type(measure),
        measure.name,
        settings_of(measure),
    )


METRES = pillar_field()
PIXELS = eqs.Level([32 * edge for edge in METRES.bounds], shapely.transform(METRES.obstacles, lambda xy: 32 * xy))
places = st.tuples(st.floats(1, 39), st.floats(1, 39)).map(lambda point: np.array(METRES.nearest_open(point, 0.5)))


@given(places, places, places, st.sampled_from(["easy", "medium", "hard"]))
def test_a_level_in_pixels_picks_the_same_point_as_in_metres(me, player, item, difficulty):
    def best(level, unit):
        query = eqs.Query(
            eqs.Grid(radius=10 * unit, spacing=unit),
            eqs.PathLength("self").within(2 * unit, 15 * unit).prefer_low(0.2),
            eqs.ModelScore(hide_and_seek.default_model({}), output="capture", unit=unit).at_difficulty(difficulty),
        )
        world = bt.World(level)
        world.add("player", player * unit, heading=1), world.add(at=item * unit, tags=["item"])
        agent = world.spawn(lambda: bt.RunQuery(query, "goal"), me * unit, radius=0.4 * unit)
        world.step(0.1)
        return agent.board["goal"]

    assert best(PIXELS, 32) == tuple(32 * np.array(best(METRES, 1)))
