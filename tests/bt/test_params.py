"""A `Param` in place of a node's number, and dials that are mapped to one."""

import pytest

from outwit import bt, eqs
from outwit.common import OutwitError

DIAL = eqs.Param("dial")
NAMED = DIAL.levels(easy=0, normal=0.25, hard=1)


def test_a_dial_runs_between_two_ends():
    assert [DIAL.between(400, 200).read({"dial": each}) for each in (0, 0.25, 1)] == [400, 350, 200]
    assert [NAMED.between(100, 300).read({"dial": each}) for each in ("easy", "normal", 0.5)] == [100, 150, 200]
    assert DIAL.levels(easy=3, hard=7).read({"dial": "hard"}) == 7
    assert eqs.Param("dial", 0.5).between(2, 4).read({}) == 3


@pytest.mark.parametrize(
    ("param", "value"),
    [(DIAL.between(1, 2), each) for each in (1.5, -0.1, float("nan"), "hard", None, [1])]
    + [(NAMED, each) for each in ("brutal", 0.5, [1])]
    + [(DIAL, each) for each in (-1, "hard", None)],
)
def test_a_bad_value_on_the_board_is_refused_by_its_key(param, value):
    world = bt.World()
    world.spawn(lambda: bt.Wait(param), board={"dial": value})
    with pytest.raises(bt.NodeError, match=r'OutwitError: .*key "dial"'):
        world.step(0.1)


@pytest.mark.parametrize(
    "build",
    [
        lambda: bt.Wait(DIAL.between(-1, 1)),
        lambda: bt.Wait(eqs.Param("dial", -1)),
        lambda: bt.Probability(DIAL.levels(easy=2), bt.Wait(1)),
        lambda: DIAL.levels(easy=2).between(0, 1),
        lambda: DIAL.between(0, 1).between(0, 1),
        lambda: DIAL.between(0, 1).levels(easy=0),
        lambda: DIAL.between(0, float("inf")),
        lambda: DIAL.levels(),
    ],
)
def test_a_mapping_that_cannot_work_is_refused_at_once(build):
    with pytest.raises(OutwitError):
        build()


def count(node):
    node.agent.board["count"] += 1


def step_of(seconds):
    return bt.Sequence("step", True, [bt.Wait(seconds), bt.Do(count)])


def ask(number):
    query = eqs.Query(eqs.Grid(radius=2, spacing=1), eqs.Distance("self").prefer_near(number(1)))
    return bt.Sequence("ask", True, [bt.RunQuery(query, "to", number(0.5), number(1), number(2)), bt.Do(count)])


TREES = {
    "Wait": lambda n: step_of(n(0.5)),
    "RandomWait": lambda n: bt.Sequence("s", True, [bt.RandomWait(n(0.25), n(1)), bt.Do(count)]),
    "Cooldown": lambda n: bt.Cooldown(n(0.5), bt.Do(count)),
    "RunLimit": lambda n: bt.RunLimit(n(3), bt.Do(count)),
    "Probability": lambda n: bt.Probability(n(0.25), bt.Do(count)),
    "TimeLimit": lambda n: bt.Selector("s", True, [bt.TimeLimit(n(0.5), bt.Wait(9)), bt.Do(count)]),
    "Delay": lambda n: bt.Delay(n(0.5), bt.Do(count)),
    "Repeat": lambda n: bt.RunLimit(1, bt.Repeat(n(4), bt.Do(count))),
    "Service": lambda n: bt.Service(count, n(0.5), bt.Wait(9)),
    "WeightedSelector": lambda n: bt.WeightedSelector("s", [(bt.Do(count), n(1)), (bt.Wait(0), n(3))]),
    "UtilitySelector": lambda n: bt.UtilitySelector(
        "s", [(bt.Wait(9), lambda node: 1), (bt.Do(count), lambda node: node.world.time)], margin=n(1)
    ),
    "Sees": lambda n: bt.Sequence(
        "s", False, [bt.Sees(lambda me: me if me.world.time < 1 else None, forget_after=n(0.5)), bt.Do(count)]
    ),
    "RunQuery": ask,
}


def counts(world, steps=30):
    found = []
    for _ in range(steps):
        world.step(0.1)
        found.append(world.agents[0].board["count"])
    return found


@pytest.mark.parametrize("node", TREES)
def test_a_node_plays_by_a_dial_as_by_the_plain_number_and_saves(node, tmp_path):
    def dialled():
        return TREES[node](lambda number: DIAL.between(2 * number, number))

    plain, world = bt.World(), bt.World()
    plain.spawn(lambda: TREES[node](lambda number: number), board={"count": 0})
    world.board["dial"] = 1
    world.spawn(dialled, board={"count": 0})
    assert counts(world, 7) == counts(plain, 7)
    expected, loaded = counts(plain), bt.World.load(world.save(tmp_path / "s"), None, [dialled], strict=True)
    assert counts(world.fork()) == counts(loaded) == counts(world) == expected
    assert expected[-1] > 0


def test_a_run_limit_that_rises_allows_the_difference():
    world = bt.World()
    agent = world.spawn(lambda: bt.RunLimit(DIAL.between(1, 4), bt.Do(count)), board={"count": 0, "dial": 0})
    assert counts(world)[-1] == 1
    agent.board["dial"] = 0.6
    assert counts(world)[-1] == 3


def test_a_node_of_the_game_reads_a_setting_and_may_have_an_attribute_called_number():
    class Numbered(bt.Wait):
        def __init__(self):
            super().__init__(DIAL.between(1, 3))
            self.number = 7

    world = bt.World()
    world.board["dial"] = 0.5
    numbered, node = world.spawn(Numbered).root, world.spawn(lambda: bt.Wait(1)).root
    world.step(0)
    world.step(2)
    assert (numbered.status, numbered.name) == (bt.Status.SUCCESS, "Wait [dial] s")
    assert (node.number(4), node.number(DIAL.between(0, 10))) == (4, 5)
    with pytest.raises(OutwitError, match=r'"dial".* at least 1'):
        node.number(DIAL, low=1)
