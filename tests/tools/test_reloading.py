"""Saving the source of trees that are running."""

import functools
import importlib
import itertools
import os
import sys
import textwrap

import pytest

from outwit import bt, tools

GUARDS = """
from outwit import bt, eqs
from py_trees.decorators import FailureIsSuccess
from places import POST
import places

ENDED = []
NEAR = eqs.Query(eqs.Grid(radius=3, spacing=1), eqs.Distance(POST).prefer_low())


class Count(bt.Node):
    def __init__(self, step):
        super().__init__()
        self.step, self.total = step, 0

    def setup(self, **_):
        self.board["ammo"] = 6

    def update(self):
        self.total += self.step
        self.board["total"] = self.total
        return bt.Status.RUNNING

    def terminate(self, new_status):
        ENDED.append(self.name)


def shoot():
    return bt.Cooldown(50, bt.Do(lambda node: node.world.board["shots"].append(places.DAMAGE)))


def guard():
    walk = bt.Sequence("walk", True, [bt.RunQuery(NEAR, into="goal", claim=1), bt.Wait(2), bt.MoveTo((100, 0))])
    act = bt.Sequence("act", False, [FailureIsSuccess("go", shoot()), walk])
    return bt.Parallel("all", "all", [Count(1), act])


world = bt.World()
world.board["shots"] = []
agent = world.spawn(guard)
"""


class Game:
    def __init__(self, folder):
        self.folder, self.saves = folder, itertools.count(1)
        (folder / "places.py").write_text("POST = (9, 0)\nDAMAGE = 1\n")
        (folder / "reloaded_guards.py").write_text(textwrap.dedent(GUARDS))
        self.code = importlib.import_module("reloaded_guards")
        self.world, self.agent = self.code.world, self.code.agent
        self.reloader = tools.Reloader(self.world)

    def edit(self, old, new, file="reloaded_guards.py"):
        text = (path := self.folder / file).read_text()
        assert old in text
        path.write_text(text.replace(old, new))
        os.utime(path, (0, next(self.saves)))
        return self.reloader.check()

    def play(self, seconds):
        for _ in range(seconds):
            self.world.step(1)


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    yield Game(tmp_path)
    del sys.modules["reloaded_guards"], sys.modules["places"]


def course_of(world, seconds):
    return [(world.step(1), world.agents[0].position, dict(world.agents[0].board.items())) for _ in range(seconds)]


@pytest.mark.parametrize("moment", range(6))
def test_an_edit_that_changes_no_behaviour_changes_nothing_in_the_game(game, moment):
    game.play(moment)
    with game.world.fork() as unedited:
        expected = course_of(unedited, 6)
    root, ended = game.agent.root, list(game.code.ENDED)
    assert game.edit("self.total += self.step", "self.total = self.total + self.step")
    assert (game.agent.root is not root, game.reloader.notes, game.code.ENDED) == (True, [], ended)
    assert (course_of(game.world, 6), game.world.board["shots"]) == (expected, [1])


def test_the_rest_of_the_file_is_not_run_again_and_boards_stay(game):
    game.agent.board["ammo"] = 2
    assert game.edit("bt.Wait(2)", "bt.Wait(3)")
    assert (game.code.world, len(game.world.agents), game.agent.board["ammo"]) == (game.world, 1, 2)


def test_a_node_takes_an_edited_setting_and_keeps_its_state(game):
    game.play(3)
    game.edit("Count(1)", "Count(100)")
    game.play(1)
    assert game.agent.board["total"] == 103


def test_a_move_turns_to_its_new_target(game):
    game.play(6)
    x = game.agent.position[0]
    game.edit("(100, 0)", f"({x}, 100)")
    game.play(2)
    assert game.agent.position == (x, 2)


def test_a_removed_node_is_stopped_and_its_move_ends(game):
    game.play(6)
    game.edit("Count(1), ", "")
    assert (game.code.ENDED, game.agent.order.status) == (["Count"], "moving")
    game.edit(", bt.MoveTo((100, 0))", "")
    assert (game.agent.order, "no longer has" in game.reloader.notes[0]) == (None, True)


def test_an_edit_of_an_imported_file_reaches_queries_and_functions(game):
    assert {each.name for each in game.reloader.files} == {"places.py", "reloaded_guards.py"}
    assert game.edit("(9, 0)", "(-9, 0)", "places.py")
    assert game.edit("DAMAGE = 1", "DAMAGE = 7", "places.py")
    game.play(2)
    assert (game.agent.board["goal"], game.world.board["shots"]) == ((-3, 0), [7])


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("def guard():", "def guard(:", "reloaded_guards.py, line 32: "),
        ("places.DAMAGE", "plaecs.DAMAGE", "line 29: name 'plaecs' is not defined"),
        ("spacing=1", "spacing=-1", "line 8: OutwitError"),
        ("bt.Wait(2)", "bt.Wiat(2)", "line 33: AttributeError"),
        ('["ammo"] = 6', '["ammo"] = 6 / 0', "line 17: ZeroDivisionError"),
    ],
)
def test_a_file_with_an_error_leaves_the_old_code_running_until_it_is_mended(game, old, new, error):
    game.play(5)
    root, names = game.agent.root, dict(vars(game.code))
    assert not game.edit(old, new)
    assert (error in game.reloader.error, game.agent.root, vars(game.code)) == (True, root, names)
    game.play(1)
    assert (game.agent.board["total"], game.agent.order.status) == (6, "moving")
    game.edit(new, old)
    assert game.reloader.error is None


def test_a_comment_or_a_file_that_is_gone_for_a_moment_reloads_nothing(game):
    assert not game.edit("def guard():", "def guard():  # at the gate")
    (game.folder / "places.py").unlink()
    assert (game.reloader.check(), game.reloader.error, game.reloader.reloads) == (False, None, 0)


def test_partials_and_later_spawns_of_the_old_function_get_the_new_code(game):
    old = game.code.guard
    early = game.world.spawn(functools.partial(old))
    game.edit("Count(1)", "Count(10)")
    game.edit("Count(10)", "Count(20)")
    late = game.world.spawn(old)
    game.reloader.check()
    game.play(1)
    assert (early.board["total"], late.board["total"]) == (20, 20)


def test_an_agent_that_an_error_has_disabled_goes_on_after_the_next_reload(game):
    world = bt.World(on_error="disable")
    world.board["shots"], agent = None, world.spawn(game.code.guard)
    game.reloader = tools.Reloader(world)
    world.step(1)
    assert not agent.enabled
    game.edit('node.world.board["shots"].append(places.DAMAGE)', "True")
    world.step(1)
    assert (agent.enabled, len(world.errors)) == (True, 1)


def test_a_reloaded_world_forks_and_saves(game, tmp_path):
    game.play(4)
    game.world.fork().close()
    game.edit("self.step, self.total = step, 0", "self.step, self.total, self.more = 5 * step, 0, 1")
    copies = game.world.fork(), bt.World.load(game.world.save(tmp_path / "s.json"), None, [game.code.guard])
    expected = course_of(game.world, 3)
    assert ([course_of(each, 3) for each in copies], game.agent.board["total"]) == ([expected] * 2, 19)
