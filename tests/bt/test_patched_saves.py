"""Saves of both versions, loaded by code that has changed since."""

import dataclasses
import json
import warnings
from pathlib import Path

import py_trees
import pytest
import shapely
import small_saves
from playing import INVALID, RUNNING, run
from small_saves import LEVEL, POST, Purse, Tally, askers, claims, holding, outcome, shooting

from outwit import bt, eqs
from outwit.common import OutwitError

SAMPLES = Path(__file__).parents[1] / "samples" / "saves"


@pytest.fixture(params=[1, 2], ids="version {}".format)
def load(request, tmp_path):
    """Loads a small game with a patch, and checks that the warning and strict mode agree with its notes."""

    def load(game, level=LEVEL, systems=(), types=(Purse,), **trees):
        path = SAMPLES / f"{game}-1.json" if request.param == 1 else small_saves.GAMES[game]().save(tmp_path / "s")
        arguments = path, level, small_saves.TREES | trees, systems, types
        with warnings.catch_warnings(record=True, action="always") as caught:
            world = bt.World.load(*arguments)
        if not world.load_notes:
            assert not caught
            return bt.World.load(*arguments, strict=True)
        with pytest.raises(OutwitError, match="would not go on exactly") as refusal:
            bt.World.load(*arguments, strict=True)
        assert all(note in str(caught[0].message) and note in str(refusal.value) for note in world.load_notes)
        return world

    return load


def sentry(*duties, tally=Tally):
    """A patched sentry. Each duty is a function that builds a branch."""

    def build():
        duty = bt.Selector("duty", False, [each() for each in duties])
        return bt.Parallel("sentry", "all", [tally(), bt.Repeat(None, duty)])

    return build


def never():
    return bt.If(lambda node: False, "never")


def hold(*steps):
    return lambda: bt.Sequence("hold", True, [each() for each in steps])


def ask():
    return bt.RunQuery(POST, "post", claim=1)


def walk():
    return bt.MoveTo("post")


def shots(world):
    run(world, 12)
    return world.agents[0].board["shots"]


def notes(world):
    return [note.removeprefix('In the tree "sentry", sentry / ') for note in world.load_notes]


def is_on_its_way(world):
    return world.agents[0].order is not None and [claim.spot for claim in claims(world)] == [(5, 10)]


@pytest.mark.parametrize("game", small_saves.GAMES)
def test_an_unpatched_game_goes_on_as_it_did_on_the_first_release(load, game):
    world = load(game)
    assert (world.load_notes, outcome(world)) == ([], json.loads((SAMPLES / "later-1.json").read_text())[game])


def test_those_who_have_left_can_still_be_asked(load):
    watcher = load("bereft").agents[0]
    agent, chest = watcher.board["fallen"]
    assert (type(agent), agent.alive, agent.position, agent.team) == (bt.Agent, False, (3, 4), "red")
    assert (type(chest), chest.alive, chest.tags, agent.board["rank"]) == (bt.Entity, False, {"loot"}, 2)
    assert watcher.last_known(agent).position == (3, 4)


@pytest.mark.parametrize("seconds", [3, 0.25, 1e9])
def test_a_retuned_node_is_the_same_node(load, seconds):
    world = load("posted", sentry=sentry(lambda: shooting(seconds), hold(ask, walk, lambda: bt.Wait(seconds))))
    assert world.load_notes == []
    assert is_on_its_way(world)
    assert shots(world)[:2] == [0.1, 10.1]
    assert (len(world.agents[0].board["shots"]) > 2) == (seconds < 2)


def test_an_added_child_starts_afresh_and_the_rest_go_on(load):
    world = load("posted", sentry=sentry(never, shooting, holding))
    assert notes(world) == ["Repeat / duty / never is new, and starts afresh."]
    assert is_on_its_way(world)
    assert (shots(world), world.agents[0].board["ticks"]) == ([0.1, 10.1], 125)


def test_reordered_children_all_go_on(load):
    def turned():
        return bt.Parallel("sentry", "all", [bt.Repeat(None, bt.Selector("duty", False, duties())), Tally()])

    def duties():
        return [shooting(), holding()]

    world = load("posted", sentry=turned)
    assert world.load_notes == ['In the tree "sentry", sentry has its children in another order.']
    assert is_on_its_way(world)
    assert (shots(world), world.agents[0].board["ticks"]) == ([0.1, 10.1], 125)


def test_equals_are_told_apart_by_what_is_under_them(load):
    world = load("posted", sentry=sentry(lambda: bt.Cooldown(10, never()), shooting, holding))
    assert notes(world) == ["Repeat / duty / Cooldown 10 s is new, and starts afresh."]
    assert shots(world) == [0.1, 10.1]


def test_a_wrapped_node_keeps_its_cooldown(load):
    world = load("posted", sentry=sentry(lambda: bt.Sequence("fight", True, [shooting()]), holding))
    assert "Repeat / duty / fight / Cooldown 10 s has moved." in notes(world)
    assert is_on_its_way(world)
    assert shots(world) == [0.1, 10.1]


def test_a_node_that_was_moved_while_it_ran_starts_again(load):
    world = load("posted", sentry=sentry(shooting, lambda: bt.TimeLimit(9, holding())))
    assert "Repeat / duty / Time limit 9 s / hold was running, and starts again." in notes(world)
    assert (world.agents[0].order, claims(world)) == (None, [])
    world.step(0.1)
    assert world.agents[0].order
    assert len(claims(world)) == 1
    assert shots(world) == [0.1, 10.1]


def test_a_finished_query_that_moves_to_a_stopped_branch_gives_up_its_claim(load):
    def spare():
        return bt.Sequence("spare", True, [never(), ask()])

    world = load("posted", sentry=sentry(shooting, hold(walk, lambda: bt.Wait(50)), spare))
    assert claims(world) == []
    assert world.agents[0].order is not None


def test_a_removed_branch_ends_its_move_and_its_claim(load):
    world = load("posted", sentry=sentry(shooting, lambda: bt.Wait(1)))
    assert 'The tree "sentry" no longer has sentry / Repeat / duty / hold, so its state is dropped.' in notes(world)
    assert "Repeat / duty was running, and starts again." in notes(world)
    assert (world.agents[0].order, claims(world)) == (None, [])
    place = world.agents[0].position
    assert (shots(world), world.agents[0].position) == ([0.1, 10.1], place)


def test_a_renamed_node_is_a_new_node(load):
    world = load("posted", sentry=sentry(lambda: bt.Cooldown(10, bt.Do(small_saves.shoot), "reload"), holding))
    assert "Repeat / duty / reload is new, and starts afresh." in notes(world)
    assert shots(world) == [0.1, 0.6, 10.6]


def test_removed_queries_leave_the_queue(load):
    world = load("queued", surveyor=lambda: bt.Sequence("survey", True, [bt.Wait(1)]))
    assert (claims(world), askers(world)) == ([], [])
    assert [agent.order for agent in world.agents] == [None] * 4


def test_waiting_queries_keep_their_places_beside_a_new_node(load):
    def surveyor():
        tree = small_saves.surveyor()
        tree.add_child(bt.Wait(0))
        return tree

    places = [
        [each[:3] for each in outcome(world)[:4]] for world in (load("queued", surveyor=surveyor), load("queued"))
    ]
    assert places[0] == places[1]


def test_a_waiting_query_that_takes_other_things_asks_again(load):
    query = eqs.Query(
        eqs.Ring("flag", radius=2, count=4), eqs.Distance((0, 10)).prefer_low(), eqs.Distance("self").within(0, 99)
    )

    def tree():
        return bt.Sequence("survey", True, [bt.RunQuery(query, "spot", name="Run survey"), bt.MoveTo("spot")])

    world = load("queued", surveyor=tree)
    assert "Run survey was waiting for a query that has changed" in world.load_notes[0]
    run(world, 1)
    assert world.agents[-1].board["spot"] == pytest.approx((3, 10))


def test_children_that_the_game_edited_stay_so_and_a_new_one_comes_last(load):
    names = ("wake", "sweep", "cook", "wash")
    root = (
        load("edited", chores=lambda: bt.Sequence("chores", True, [bt.Wait(1, each) for each in names])).agents[0].root
    )
    assert [(child.name, child.status) for child in root.children] == [
        ("wash", RUNNING),
        ("sweep", INVALID),
        ("wake", INVALID),
    ]


def test_stock_decorators_go_on_beside_a_new_node(load):
    def stock():
        tree = small_saves.stock()
        tree.prepend_child(py_trees.behaviours.Success("new"))
        return tree

    world = load("decorated", stock=stock)
    assert world.load_notes == ['In the tree "stock", stock / new is new, and starts afresh.']
    run(world, 1)
    run(unpatched := load("decorated"), 1)
    assert world.agents[0].board["shots"] == unpatched.agents[0].board["shots"]


def tally_with(**members):
    def start(self):
        Tally.__init__(self)
        self.bonus = 3

    return type("Tally", (Tally,), {"__init__": start} | members)


def test_a_new_attribute_has_its_default(load):
    world = load("posted", sentry=sentry(shooting, holding, tally=tally_with()))
    node = world.agents[0].root.children[0]
    assert (notes(world), node.ticks, node.bonus) == (['tally has no saved "bonus", which starts afresh.'], 5, 3)


def test_an_attribute_that_is_no_longer_listed_is_dropped(load):
    world = load("posted", sentry=sentry(shooting, holding, tally=tally_with(saved=())))
    assert notes(world) == ['tally no longer keeps "ticks", so that value is dropped.']
    assert world.agents[0].root.children[0].ticks == 0


def test_an_attribute_may_be_renamed_if_it_keeps_its_name_in_saves(load):
    world = load("posted", sentry=sentry(shooting, holding, tally=tally_with(saved={"ticks": "bonus"})))
    assert (world.load_notes, world.agents[0].root.children[0].bonus) == ([], 5)


def test_a_dataclass_may_gain_and_lose_fields(load):
    world = load("posted", types=[dataclasses.make_dataclass("Purse", ["coins", ("gems", int, 2)])])
    assert world.load_notes == ['The field "gems" of Purse is new, and starts at its default.']
    assert vars(world.agents[0].board["purse"]) == {"coins": 7, "gems": 2}
    world = load("posted", types=[dataclasses.make_dataclass("Purse", [], slots=True)])
    assert world.load_notes == ['The class Purse has no field "coins", so that value is dropped.']
    assert load("posted", types=[dataclasses.make_dataclass("Purse", [])]).agents[0].board["purse"].coins == 7
    with pytest.raises(OutwitError, match=r'"gems" of Purse\. Give that field a default'):
        load("posted", types=[dataclasses.make_dataclass("Purse", ["coins", "gems"])])


class Weather:
    name, rain = "weather", 0

    def step(self, world, dt):
        self.rain += 1

    def get_state(self):
        return self.rain

    def set_state(self, state):
        self.rain = state


def test_a_new_system_starts_afresh(load):
    world = load("posted", systems=[Weather()])
    world.step(0.1)
    assert world.load_notes == ['The system "weather" has no state in the save, and starts afresh.']
    assert world.systems["weather"].rain == 1


def test_agents_go_round_a_new_wall(load):
    world = load("posted", eqs.Level(LEVEL.bounds, [shapely.box(3, 9, 4, 11)]))
    assert world.load_notes == ["The level's walls have changed, so agents find their ways again."]
    places = [small_saves.stepped(world, 1).agents[0].position for _ in range(60)]
    assert places[-1] == (5, 10)
    assert all(abs(y - 10) > 0.999 for x, y in places if 3 < x < 4)


def test_a_missing_type_and_other_bounds_are_always_refused(load):
    with pytest.raises(OutwitError, match="holds a Purse"):
        load("posted", types=[])
    with pytest.raises(OutwitError, match="saved with a level with bounds"):
        load("posted", eqs.Level((0, 0, 9, 9)))


def test_a_missing_type_is_refused_only_if_something_that_is_left_holds_it(tmp_path):
    world = bt.World()
    world.spawn(sentry(never)).root.children[0].ticks = purses = [Purse(1)]
    trees = {"build": lambda: bt.Parallel("sentry", "all", [never()])}
    with pytest.warns(match="no longer has sentry / tally"):
        bt.World.load(world.save(tmp_path / "s"), None, trees)
    world.board["purses"] = purses
    with pytest.raises(OutwitError, match="holds a Purse"):
        bt.World.load(world.save(tmp_path / "s"), None, trees)


def test_a_node_that_the_game_put_under_a_removed_one_stops(tmp_path):
    def tree(*names):
        branches = [bt.Sequence(name, True, [bt.MoveTo((9, 0))] if name == "a" else []) for name in names]
        return bt.Parallel("root", "all", branches)

    world, trees = bt.World(), {"tree": lambda: tree("a", "b")}
    a, b = world.spawn(trees["tree"]).root.children
    a.remove_child(mover := a.children[0])
    b.add_child(mover)
    world.step(1)
    with pytest.warns(match="no longer has root / b"):
        loaded = bt.World.load(world.save(tmp_path / "s", trees), None, {"tree": lambda: tree("a")})
    assert world.agents[0].order
    assert not loaded.agents[0].order
