"""A director's reference drives nodes and senses along with a model."""

from types import SimpleNamespace

import pytest
from onnx_files import linear_model

from outwit import bt, eqs, models, scenes, tools
from outwit.common import OutwitError

KEY = eqs.Param("difficulty")
DIAL = KEY.levels(easy=0, medium=0.5, hard=1).references()


@pytest.mark.parametrize("ends", [(0.002, 1), (5, 0.05)])
@pytest.mark.parametrize("dial", [-0.1, 0, 0.3, 1, 1.2])
def test_a_reference_is_read_back_as_the_directors_dial(dial, ends):
    board = {"difficulty": models.Director(8, *ends, dial=dial).reference}
    assert KEY.references(*ends).between(100, 200).read(board) == pytest.approx(100 + 100 * min(max(dial, 0), 1))


def test_names_and_references_past_the_ends_have_their_places():
    assert [DIAL.read({"difficulty": each}) for each in ("medium", 0, 0.002**0.5, 7)] == pytest.approx([0.5, 0, 0.5, 1])
    with pytest.raises(OutwitError, match="one of easy, medium, hard"):
        DIAL.read({"difficulty": "6 s"})
    with pytest.raises(OutwitError, match="read as a reference value"):
        KEY.references().read({"difficulty": "easy"})
    with pytest.raises(OutwitError, match="before between"):
        KEY.between(0, 1).references()


def test_one_key_turns_a_model_a_node_and_the_senses(tmp_path):
    score = eqs.ModelScore(linear_model(tmp_path / "m.onnx", [[0.001]]), [eqs.Distance("self")]).at_difficulty(KEY)
    query = eqs.Query(eqs.Points([(2, 0), (45, 0), (1000, 0)]), score)

    def tree():
        return bt.Sequence("go", True, [bt.RunQuery(query, into="goal"), bt.MoveTo((1e4, 0), speed=DIAL.between(1, 3))])

    for dial, goal, speed, sight in [(0, 2, 1, 10), (0.5, 45, 2, 20), (1, 1000, 3, 30)]:
        world = bt.World()
        world.board["difficulty"] = models.Director(8, dial=dial).reference
        agent = world.spawn(tree, senses=bt.Senses(sight=DIAL.between(10, 30)))
        for _ in range(3):
            world.step(0.1)
        found = agent.board["goal"][0], agent.desired_velocity[0], agent.senses.sight
        assert found == pytest.approx((goal, speed, sight))


class Flight:
    """The score is the seconds that a hunter, whose speed is on the dial, takes to go 10 units."""

    def __init__(self, seed, settings):
        self.world = bt.World(seed=seed)
        self.world.board["difficulty"] = settings["difficulty"]
        self.hunter = self.world.spawn(lambda: bt.MoveTo((10, 0), speed=DIAL.between(1, 9)))

    done = property(lambda self: self.hunter.position == (10, 0))

    def step(self):
        self.world.step(0.1)

    def result(self):
        return {"score": self.world.time, "duration": self.world.time, "outcome": "caught"}


def test_a_sitting_holds_its_target_through_a_param_alone():
    settings = {"difficulty": "adaptive", "target": 4}
    assert scenes.Sitting.is_asked_for(settings)
    run = tools.simulate(SimpleNamespace(make=Flight), 30, settings=settings)
    assert [game["score"] for game in run.games[-10:]] == pytest.approx([4] * 10, abs=0.2)
    assert run.director.dial == pytest.approx((2.5 - 1) / 8, abs=0.02)
