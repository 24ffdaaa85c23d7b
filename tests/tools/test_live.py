"""The game's side of the workbench, with a client in place of the page."""

import base64
import functools

import py_trees
import pygame
import pytest
from live_games import DT, LEVEL, STROLL, TILE, Client, Game, open_socket, post_query, sentry, until, walker

from outwit import bt, eqs, scenes, tools
from outwit.bt.recording.feed import decision_message
from outwit.common import OutwitError
from outwit.scenes import hide_and_seek
from outwit.tools.window.session import SIZE, Session
from outwit.tools.window.table import Table


def trial_on(page):
    return base64.b64decode(page.news["study"]["trial"])


def rows_on(page):
    return {row["key"]: row for row in page.news["values"]["rows"]}


def play(frame, count):
    for _ in range(count):
        frame()


def asks_first(game, bench):
    if bench.may_step():
        game.frame()


def moves_first(game, bench):
    game.move_bodies()
    game.world.step(DT)


@pytest.mark.parametrize(
    ("loop", "player_speed"), [(asks_first, 20), (lambda game, _: game.frame(), 0), (moves_first, 0)]
)
def test_a_game_that_is_watched_paused_stepped_and_tried_plays_exactly_as_an_unwatched_one(serve, loop, player_speed):
    game, plain = (Game([walker] * 3, player_speed) for _ in range(2))
    bench, page = serve(game.world)
    frame, agent = functools.partial(loop, game, bench), game.agents[0]
    play(frame, 5)
    page.study(agent, "goal", "stroll")
    page.say("drag", context=1, member=0, point=[500, 50])
    assert trial_on(page)
    page.say("break_at_key", key="rounds", everyone=True)
    page.say("break_at_node", node=5, name="Run stroll", event="succeeds", everyone=True)
    for _ in range(8):
        until(lambda: bench.is_paused, frame)
        steps = game.world.steps
        play(frame, 3)
        assert game.world.steps == steps
        page.say("step")
        play(frame, 3)
        assert game.world.steps == steps + 1
        page.say("resume")
    bench.close()
    frame()
    play(functools.partial(loop, plain, bench), game.world.steps)
    assert game.state() == plain.state()
    assert sum(each.board["rounds"] for each in game.agents) >= 3


def test_a_save_or_fork_of_a_paused_game_goes_on_by_itself(serve, tmp_path):
    game, plain = Game([walker]), Game([walker])
    _, page = serve(game.world)
    tools.Reloader(plain.world)
    play(game.frame, 4), play(plain.frame, 4)
    page.say("choose", agent=game.agents[0].id, tunes=False)
    page.say("break_at_node", node=0, name="walker", event="fails", everyone=False)
    page.say("pause")
    game.world.step(DT)
    assert game.agents[0].desired_velocity == (0, 0) != plain.agents[0].desired_velocity
    assert game.world.save(tmp_path / "a").read_bytes() == plain.world.save(tmp_path / "b").read_bytes()
    fork = game.world.fork()
    fork.step(DT)
    assert (fork.steps, game.world.steps) == (5, 4)


def scripted(stock):
    """Its leaf runs in steps 1 and 2, succeeds in 3, runs in 4, and fails in 5 and 6."""
    outcomes = dict(enumerate(["RUNNING", "RUNNING", "SUCCESS", "RUNNING", "FAILURE", "FAILURE"], 1))
    leaf = bt.Do(lambda node: bt.Status[outcomes.get(node.world.steps, "RUNNING")], "leaf")
    parent = py_trees.decorators.EternalGuard("guard", leaf, lambda: True) if stock else bt.Sequence("s", True, [leaf])
    return bt.Sequence("root", False, [bt.Do(lambda node: True, "leaf"), parent])


@pytest.mark.parametrize(("event", "steps"), [("starts", [1, 4, 6]), ("succeeds", [3]), ("fails", [5])])
@pytest.mark.parametrize("way", ["direct", "stock", "visitor"])
def test_a_breakpoint_pauses_after_the_first_step_of_each_run_of_its_event(serve, event, steps, way):
    world = bt.World()
    agent, other = (world.spawn(functools.partial(scripted, way == "stock")) for _ in range(2))
    agent.visitors += [py_trees.visitors.SnapshotVisitor()] * (way == "visitor")
    bench, page = serve(world)
    page.say("choose", agent=agent.id, tunes=False)
    assert page.say("break_at_node", node=3, name="leaf", event=event, everyone=False) is None
    stops = []
    for _ in range(9):
        world.step(DT)
        if bench.is_paused:
            stops.append(world.steps)
            pause = page.wait_for(lambda: page.news["state"]["pause"])
            assert (pause["reason"], pause["agent"]) == (f"leaf {event}", agent.id)
            page.say("resume")
    assert stops == steps
    page.say("unbreak", number=1)
    hooks = [[{"tick", "_bt_run"} & set(vars(node)) for node in each.root.iterate()] for each in (agent, other)]
    assert hooks[0] == hooks[1]


def test_a_breakpoint_for_any_agent_reaches_newcomers_and_new_trees(serve):
    game = Game([walker])
    bench, page = serve(game.world)
    page.say("choose", agent=game.agents[0].id, tunes=False)
    page.say("break_at_node", node=3, name="Freeze", event="starts", everyone=True)
    late = game.world.spawn(sentry, (500, 300), board={"alarm": True})
    play(game.frame, 2)
    assert not bench.is_paused
    game.world.replace_tree(late, walker)
    play(game.frame, 2)
    assert game.world.steps == 3
    assert page.wait_for(lambda: page.news["state"]["pause"])["agent"] == late.id


def test_a_key_stops_the_game_when_the_game_changes_it_and_not_when_the_page_does(serve):
    game = Game()
    bench, page = serve(game.world)
    page.say("choose", agent=game.agents[0].id, tunes=True)
    page.say("break_at_key", key="alarm", everyone=False)
    page.say("set", owner="world", key="alarm", value=True)
    game.frame()
    game.world.board["alarm"] = True
    game.frame()
    assert not bench.is_paused
    game.world.team_board("red")["alarm"] = False
    game.frame()
    assert (bench.is_paused, game.world.steps) == (True, 2)


def test_a_tuned_query_is_tried_at_once_and_asked_by_every_copy_fork_and_later_game(serve, tmp_path):
    game = Game([sentry, sentry])
    bench, page = serve(game.world)
    game.frame()
    first, second = game.agents
    page.study(first, "post", "post")
    assert "trial" not in page.news["study"]
    page.say("tune", name="post", test=0, setting="weight", value=0.25)
    page.say("tune", name="post", test=0, setting="curve", value=[8, 0.25])
    tuned = post_query(near=0.25, curve=eqs.Logistic(8, 0.25))

    def expected(agent):
        return tuned.run(LEVEL, {"self": agent.position, "player": (64, 192)})

    assert trial_on(page) == decision_message(expected(first))
    assert first.board["post"] == first.position != expected(first).best
    game.world.replace_tree(second, sentry)
    fork = game.world.fork()
    game.frame(), fork.step(DT)
    assert second.board["post"] == fork.entities[second.id].board["post"] == expected(second).best
    bt.World.load(game.world.save(tmp_path / "save"), LEVEL, [sentry])

    page.say("set", owner="world", key="shyness", value=70)
    page.say("set", owner="world", key="alarm", value=True)
    later = Game([sentry])
    bench.watch(later.world)
    later.frame()
    assert later.agents[0].board["post"] == expected(later.agents[0]).best
    assert (later.world.board["shyness"], later.world.board["alarm"]) == (70, False)
    game.world.replace_tree(second, sentry)
    game.frame()
    assert second.board["post"] == second.position


def test_a_past_decision_is_tried_with_the_contexts_that_it_had(serve):
    game = Game([sentry])
    _, page = serve(game.world)
    play(game.frame, 6)
    then, agent = game.world.time, game.agents[0]
    game.player.position = 600, 50
    game.world.replace_tree(agent, sentry)
    play(game.frame, 6)
    page.study(agent, "post", "post")
    assert [each["point"] for each in page.news["study"]["handles"]] == [[448, 192], [600, 50]]
    page.say("study", key="post", name="post", time=then)
    page.say("drag", context=0, member=0, point=[160, 96])
    assert trial_on(page) == decision_message(post_query(near=4).run(LEVEL, {"self": (160, 96), "player": (64, 192)}))
    page.say("undrag")
    assert [each["point"] for each in page.news["study"]["handles"]] == [[448, 192], [64, 192]]


def test_the_copied_python_rebuilds_all_that_was_tuned(serve):
    threat = eqs.ModelScore(hide_and_seek.default_model({}), output="capture", unit=TILE)
    dial = eqs.Param("mix", "low").levels(low=0, high=1).between(1, 3)
    written = eqs.Query(
        eqs.Grid(around="self", radius=3 * TILE, spacing=TILE),
        eqs.Distance("player").prefer_near(300, dial, bounds=(0, 600)).named("odd\nname"),
        threat.at_difficulty("easy"),
        threat.at_difficulty(eqs.Param("difficulty", "hard")),
        name="go on",
    )
    game, fresh = (Game([lambda: bt.RunQuery(written, "goal")]) for _ in range(2))
    for each in (game, fresh):
        each.world.add(at=(500, 300), tags=["item"])
    _, page = serve(game.world)
    game.frame()
    page.study(game.agents[0], "goal", "go on")
    assert page.news["study"]["tests"][1]["difficulty"] == "easy"
    assert rows_on(page)["difficulty"]["names"] == list(threat.path.info.levels)
    tunings = [
        (0, "near", 420),
        (0, "curve", [[0, 0], [0.2, 0.9], [1, 1]]),
        (1, "difficulty", "medium"),
        (2, "weight", 3),
    ]
    for test, setting, value in tunings:
        assert page.say("tune", name="go on", test=test, setting=setting, value=value) is None
    values = [
        ("world", "mix", 0.5),
        ("world", "difficulty", "easy"),
        ("own", "mood", 'it\'s\n"x"'),
        ("own", "home", [3, 4]),
    ]
    for owner, key, value in values:
        assert page.say("set", owner=owner, key=key, value=value) is None
    exec(page.news["python"]["text"], names := {"world": fresh.world, "eqs": eqs, "go_on": written})
    copied = fresh.world.freeze_query(names["go_on"], fresh.agents[0])(None)
    game.frame()
    assert copied.explain() == game.agents[0].results["goal"].explain()
    assert copied.explain() != fresh.world.freeze_query(written, fresh.agents[0])(None).explain()
    assert (fresh.agents[0].board["mood"], fresh.agents[0].board["home"]) == ('it\'s\n"x"', (3.0, 4.0))
    assert "no difficulty" in page.say("set", owner="world", key="difficulty", value="banana")
    assert "dial" in page.say("set", owner="world", key="mix", value=2)


def test_tuning_outlasts_a_reload_until_it_is_pasted_into_the_source(serve, tmp_path):
    query = 'post = eqs.Query(eqs.Ring(radius=40), eqs.Distance("player").prefer_low(), name="post")\n'
    source, tree = tmp_path / "guards.py", 'def guard():\n    return bt.RunQuery(post, "post", name="old")\n'
    source.write_text(f"from outwit import bt, eqs\n{query}{tree}")
    exec(compile(source.read_text(), source, "exec"), names := {"__name__": "guards", "__file__": str(source)})
    game = Game([names["guard"]])
    bench, page = serve(game.world)
    game.frame()
    page.study(agent := game.agents[0], "post", "post")
    page.say("tune", name="post", test=0, setting="curve", value="square")
    copied = page.news["python"]["text"]
    game.frame()
    tuned = agent.results["post"].explain()
    for count, code in enumerate([query + tree.replace("old", "newer"), f"{query}{copied}\n{tree}"], 1):
        source.write_text(f"from outwit import bt, eqs\n{code}")
        assert game.world.systems["reload"].check()
        play(game.frame, 4)
        page.wait_for(lambda count=count: page.news["state"]["reload"]["count"] == count)
        assert agent.results["post"].explain() == tuned
        assert page.news["python"]["text"] == (copied if count == 1 else "")
    bench.close()
    game.frame()
    assert agent.results["post"].explain() == tuned


def test_a_fallback_and_the_query_before_it_are_tuned_apart(serve):
    nowhere = eqs.Distance("player").within(1e6).prefer_low()
    query = eqs.Query(STROLL.generator, nowhere, fallback=post_query(near=4), name="first")
    game = Game([lambda: bt.RunQuery(query, "goal")])
    _, page = serve(game.world)
    game.frame()
    page.study(game.agents[0], "goal: first", "first")
    assert len(page.news["study"]["tests"]) == 1
    page.study(game.agents[0], "goal", "post")
    page.say("tune", name="post", test=1, setting="weight", value=50)
    game.frame()
    assert game.agents[0].board["goal"][0] == 448 + 3 * TILE
    page.say("untune")
    game.frame()
    assert game.agents[0].board["goal"] == (448, 192)


def test_a_value_that_a_node_cannot_use_is_taken_back_and_other_errors_are_raised(serve, caplog):
    game = Game([walker])
    bench, page = serve(game.world)
    page.say("choose", agent=game.agents[0].id, tunes=True)
    assert rows_on(page)["pace"] | {"owner": "world", "value": 200, "param": True} == rows_on(page)["pace"]
    assert page.say("set", owner="world", key="pace", value=-5) is None
    until(lambda: bench.is_paused, game.frame)
    assert "pace = -5 is taken back" in page.wait_for(lambda: page.news["state"]["trouble"]) in caplog.text
    page.say("resume")
    until(lambda: game.agents[0].board["rounds"] == 2, game.frame)
    game.world.spawn(lambda: bt.Do(lambda node: 1 / 0), (50, 50))
    with pytest.raises(bt.NodeError, match="ZeroDivisionError"):
        game.frame()


def test_examples_of_two_agents_are_fitted_together(serve):
    game = Game([sentry, sentry])
    _, page = serve(game.world)
    game.frame()
    wanted = [(448 + 3 * TILE, 192 - 3 * TILE), (448 + 3 * TILE, 144 - 3 * TILE)]
    for agent, point in zip(game.agents, wanted, strict=True):
        page.study(agent, "post", "post")
        page.say("wish", point=point)
    fit = eqs.fit_weights([(agent.results["post"], point) for agent, point in zip(game.agents, wanted, strict=True)])
    assert page.wait_for(lambda: len(page.news["fit"]["wishes"]) == 2 and page.news["fit"].get("reason")) == fit.reason
    assert page.say("apply") is None
    page.wait_for(lambda: "no change" in page.news["fit"].get("reason", ""))
    for agent in game.agents:
        game.world.replace_tree(agent, sentry)
    game.frame()
    assert [agent.board["post"] for agent in game.agents] == wanted


def test_in_a_crowd_the_chosen_agent_still_has_its_decisions(serve):
    game = Game([])
    crowd = [game.world.spawn(sentry, (400 + i, 300)) for i in range(70)]
    _, page = serve(game.world)
    play(game.frame, 6)
    page.say("pause")
    assert b"not too near" not in b"".join(page.frames)
    page.study(crowd[40], "post", "post")
    assert b"not too near" in b"".join(page.frames)
    assert page.news["study"]["handles"][0]["point"] == [440, 300]


def test_the_window_goes_on_drawing_while_paused_and_the_page_follows_to_the_next_game(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    pygame.display.init()
    with Table("hide-and-seek", 1, {}) as table, open_socket((bench := table.open_workbench()).url) as socket:
        session, page, screen = Session(table), Client(bench, socket), pygame.Surface(SIZE)
        frame = functools.partial(session.advance, 0.05)
        play(frame, 10)
        page.say("pause")
        steps = table.world.steps
        play(frame, 50), session.draw(screen)
        assert table.world.steps == steps > 0
        page.say("step")
        play(frame, 50)
        assert table.world.steps == steps + 1
        page.say("resume")
        play(frame, 10)
        assert table.world.time == pytest.approx(1.1, abs=0.21)
        plain = scenes.find_scene("hide-and-seek").make(table._game_seed, {})
        play(plain.step, table.world.steps)
        assert table.game.positions() == plain.positions()
        session.handle(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_n))
        page.say("pause")
        play(frame, 5)
        assert table.world.steps == 0
    pygame.quit()


def test_play_live_prints_the_address_but_not_in_a_blind_test(monkeypatch, capsys, tmp_path):
    from outwit.tools.cli import app
    from outwit.tools.window import session

    monkeypatch.setattr(session, "run", lambda table, floor: print(table.workbench.url))
    app(["play", "hide-and-seek", "--live"], standalone_mode=False)
    said, url = capsys.readouterr().out.splitlines()
    assert said == f"Workbench: {url}"
    with pytest.raises(OutwitError, match="playtest"):
        tools.play("hide-and-seek", playtest=tmp_path / "a.json", live=True)
