import pytest
from onnx_files import linear_model

from outwit import bt, eqs, models
from outwit.common import OutwitError


def walker(**board):
    world = bt.World()
    return world, world.spawn(lambda: bt.MoveTo("goal"), at=(0, 0), speed=1, board={"goal": (9.0, 0.0), **board})


def sampled(world, agent, features, steps=2, **options):
    world.add_system(sampler := bt.Sampler(agent, features, ["win"], interval=1, **options))
    for _ in range(steps):
        world.step(1)
    return sampler.dataset(ended=True)


def test_a_feature_is_a_measure_a_board_key_or_a_function():
    world, agent = walker(health=7)
    world.board["wind"] = 0.5
    features = {"left": eqs.Distance("goal"), "health": "health", "wind": "wind", "x": lambda each: each.position[0]}
    dataset = sampled(world, agent, features)
    assert dataset.samples.tolist() == [[8, 7, 0.5, 1], [7, 7, 0.5, 2]]
    assert list(dataset.measures) == ["left", "health", "wind"]


def test_a_query_reads_the_same_keys_and_functions_when_it_is_asked(tmp_path):
    info = models.ModelInfo(("wind", "x"), ("y",), measures={"wind": {"measure": "Value", "source": "wind"}})
    model = linear_model(tmp_path / "m.onnx", [[10], [1]], info)
    query = eqs.Query(eqs.Points([(0, 0)]), eqs.ModelScore(model, {"x": lambda each: each.position[0]}).prefer_high())
    world = bt.World()
    agent = world.spawn(lambda: bt.RunQuery(query, into="spot"), at=(3, 0))
    for wind in (1, 2):
        world.board["wind"] = wind
        world.step(1)
        assert agent.results["spot"].explain().choice.terms[0].value == 10 * wind + 3
    with pytest.raises(OutwitError, match="reads a board"):
        query.run(None, {"self": (0, 0)})


def test_sampling_at_the_goal_describes_the_trip():
    world, agent = walker()
    dataset = sampled(world, agent, {"trip": eqs.Distance("self"), "goal_x": eqs.Distance((0, 0))}, at="goal")
    assert dataset.samples.tolist() == [[8, 9], [7, 9]]
    assert len(sampled(*walker(goal=None), {"trip": eqs.Distance("self")}, at="goal")) == 0


def test_a_value_that_is_no_number_is_named():
    with pytest.raises(OutwitError, match=r"Value\(mood\) must be a number"):
        sampled(*walker(mood="angry"), {"mood": "mood"})


def test_each_agent_may_have_its_own_difficulty_and_a_change_applies_at_the_next_query(tmp_path):
    measures = {"gap": {"measure": "Distance", "context": "self"}}
    info = models.ModelInfo(("gap",), ("other", "capture"), {"other": 0.1, "capture": 0.5}, 2, measures)
    score = eqs.ModelScore(linear_model(tmp_path / "m.onnx", [[1, 1]], info), output="capture")
    query = eqs.Query(eqs.Points([(x / 8, 0) for x in range(9)]), score.at_difficulty(eqs.Param("difficulty")))
    world = bt.World()
    common, own = (world.spawn(lambda: bt.RunQuery(query, into="spot")) for _ in range(2))
    own.board["difficulty"] = "2 s"
    for difficulty, x in [("easy", 0), ("hard", 1), (0.75, 0.75), ("4s", 0.25), ("6.0 seconds", 0.125)]:
        world.board["difficulty"] = difficulty
        world.step(1)
        assert (common.board["spot"][0], own.board["spot"][0]) == (x, 0.5)
    with pytest.raises(OutwitError, match="states its interval"):
        models.ModelInfo().reference("6 s")


def test_steps_longer_than_the_interval_do_not_shrink_time():
    world, agent = walker()
    world.add_system(sampler := bt.Sampler(agent, {"left": eqs.Distance("goal")}, ["win"], interval=0.25))
    for _ in range(3):
        world.step(1)
    assert sampler.dataset(ended=True).samples[:, 0].tolist() == [8] * 4 + [7] * 4 + [6] * 4


def test_a_feature_of_a_target_not_yet_seen_has_its_other_value_in_samples_and_in_queries(tmp_path):
    world = bt.World()
    player = world.add("player", at=(960, 0))
    guard = world.spawn(lambda: bt.Wait(99), senses=bt.Senses(sight=100))
    feature = eqs.Distance(bt.LastKnown("player")).otherwise(640)
    sampler = bt.Sampler(
        guard, {"gap": feature, "wall": eqs.Distance("self").at(eqs.Tagged("x")).otherwise(32)}, "win", unit=32
    )
    sampler.sample()
    player.position = (64, 0)
    guard.look_for(player)
    sampler.sample()
    dataset = sampler.dataset(ended=True)
    assert dataset.samples.tolist() == [[20, 1], [2, 1]]

    info = models.ModelInfo(dataset.features, ("y",), measures=dataset.measures)
    score = eqs.ModelScore(linear_model(tmp_path / "m.onnx", [[1], [100]], info), unit=10).prefer_high()
    other = world.spawn(lambda: bt.RunQuery(eqs.Query(eqs.Points([(34, 0)]), score), into="spot"), at=(0, 500))
    world.step(0.1)
    assert other.results["spot"].explain().choice.terms[0].value == 120
    assert (
        world.freeze_query(eqs.Query(eqs.Points([(34, 0)]), score), guard)(None).explain().choice.terms[0].value == 103
    )


def test_without_such_a_value_a_query_falls_back_and_an_episode_is_cut_off(tmp_path):
    _, agent = walker(clue=None)
    sampler = bt.Sampler(agent, {"gap": eqs.Distance("clue")}, "win")
    for clue in (None, (1, 0), (2, 0), None, (3, 0)):
        agent.board["clue"] = clue
        sampler.sample()
        sampler.count("win")
    dataset = sampler.dataset(ended=True)
    found = [(each.features.tolist(), each.events.tolist(), each.ended) for each in dataset.episodes]
    assert found == [([[1], [2]], [[1], [1]], False), ([[3]], [[1]], True)]

    info = models.ModelInfo(dataset.features, ("y",), measures=dataset.measures)
    score = eqs.ModelScore(linear_model(tmp_path / "m.onnx", [[1]], info)).prefer_high()
    query = eqs.Query(eqs.Points([(1, 1), (2, 2)]), score, fallback=eqs.Query(eqs.Points([(7, 7)])))
    assert [query.run(None, {"clue": clue}).best for clue in ((0, 0), None)] == [(2, 2), (7, 7)]


def test_one_sampler_gives_an_episode_for_each_member_of_a_squad():
    world = bt.World()
    stays, falls, leaves, joins = (world.spawn(lambda: bt.Wait(99), at=(x, 0)) for x in (1, 2, 3, 4))
    world.add_system(squad := bt.Squad("guards", [stays, falls, leaves]))
    world.add_system(sampler := bt.Sampler(squad, {"x": eqs.Distance((0, 0))}, ["win", "hurt"], interval=1))
    world.step(1)
    world.despawn(falls)
    sampler.count("hurt", 5, who=falls)
    squad.leave(leaves)
    squad.join(joins)
    world.step(1)
    sampler.count("win")
    for ended in (True, False):
        found = [(each.features.tolist(), each.events.tolist(), each.ended) for each in sampler.dataset(ended).episodes]
        assert found == [
            ([[1], [1]], [[0, 0], [1, 0]], ended),
            ([[2]], [[0, 5]], True),
            ([[3]], [[0, 0]], False),
            ([[4]], [[1, 0]], ended),
        ]
    with pytest.raises(OutwitError, match="is not among those"):
        sampler.count("win", who=leaves)
    with pytest.raises(OutwitError, match="follows an entity, several"):
        bt.Sampler("guards", {}, "win")
