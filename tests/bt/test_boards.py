import numpy as np
import pytest
from playing import Count, idle

from outwit import bt
from outwit.common import OutwitError


@pytest.fixture
def world():
    return bt.World()


def test_reads_go_up_and_writes_stay(world):
    red, mate, blue = (world.spawn(idle, team=team) for team in ("red", "red", "blue"))
    world.board["target"] = "anyone"
    world.team_board("red")["target"] = "the flag"
    red.board["target"] = "the sniper"
    assert [each.board["target"] for each in (red, mate, blue)] == ["the sniper", "the flag", "anyone"]
    del red.board["target"]
    assert red.board["target"] == "the flag"
    assert "target" not in bt.World().spawn(idle).board


def test_a_misspelt_key_suggests_the_near_match(world):
    world.board["difficulty"] = "hard"
    with pytest.raises(KeyError, match='Did you mean "difficulty"'):
        world.spawn(idle).board["dificulty"]


def test_observers_hear_of_changes_to_what_their_board_sees(world):
    agent, heard = world.spawn(idle, team="red"), []
    stop = agent.board.observe("alarm", lambda *change: heard.append(change[1:]))
    world.board["alarm"] = 1
    world.board["alarm"] = 1
    world.team_board("blue")["alarm"] = 9
    agent.board.update(alarm=2)
    world.board["alarm"] = 3
    agent.board.pop("alarm")
    stop()
    world.board["alarm"] = 4
    assert heard == [(None, 1), (1, 2), (2, 3)]


def test_observers_cope_with_arrays_and_end_with_their_agent(world):
    agent, heard = world.spawn(idle), []
    agent.board.observe("map", lambda *change: heard.append(change))
    world.board["map"] = np.zeros(3)
    world.board["map"] = np.ones(3)
    world.despawn(agent)
    world.board["map"] = None
    assert len(heard) == 2


def test_a_declared_key_has_a_default_and_a_type_below_it_too(world):
    world.board.declare("health", float, default=100.0)
    agent = world.spawn(idle)
    assert agent.board["health"] == 100
    agent.board["health"] = 40
    for board in (agent.board, world.fork().agents[0].board):
        with pytest.raises(OutwitError, match='"health" is declared as float'):
            board["health"] = "plenty"
        assert board["health"] == 40


def test_a_subtree_keeps_its_writes_except_through_ports(world):
    def tree():
        return bt.Sequence("s", False, [bt.Subtree(Count()), bt.Subtree(Count(), ports={"count": "total"}), Count()])

    agent = world.spawn(tree)
    world.step(0.1)
    fork = world.fork()
    for each in (world, fork):
        each.step(0.1)
        assert dict(each.agents[0].board.items()) == {"total": 2, "count": 2}
        assert each.agents[0].root.children[0].scope["count"] == 2
    assert agent.root.children[0].scope is not fork.agents[0].root.children[0].scope
