"""The page, in real Chromium."""

import re
import shutil

import pixel_keep as keep
import pytest
import shapely
from browsing import NASTY, assert_reads, assert_shows, cells, click, numbers, press, settled
from released_games import FOLDER

from outwit import bt, eqs, scenes, tools
from outwit.bt.recording.file import Reader
from outwit.bt.trees.children import tree_of
from outwit.scenes import hide_and_seek


def test_scrub_select_and_click_show_the_numbers_of_explain(show, tmp_path):
    game, moments = hide_and_seek.make(4, {"difficulty": "easy"}), []
    with bt.Recorder(game.world, tmp_path / "game"):
        for _ in range(150):
            game.step()
            statuses = [node.status.name[0] for node in tree_of(game.enemy.root).nodes]
            moments.append((game.enemy.results.get("goal"), statuses, game.enemy.board["goal"], game.player.position))
    page, (result, statuses, goal, player_at) = show(tmp_path / "game"), moments[129]
    page.select_option("#agent", label=f"enemy#{game.enemy.id}")
    page.fill("#scrub", "130")
    assert settled(page).inner_text("#clock").startswith("13.00")
    assert page.eval_on_selector_all("#tree li", "items => items.map(i => i.className)") == statuses
    assert numbers(dict(row for row in cells(page, "board") if len(row) == 2)["goal"]) == pytest.approx(goal, rel=1e-4)

    decision = result.explain()
    assert_reads(page.inner_text("#reason"), f"{decision.name}: {decision.reason}")
    inside = [each for each in decision.options if all(0 < axis < 40 for axis in each.position)]
    loser = min((each for each in inside if each.score is not None), key=lambda each: each.score)
    for option in (loser, next(each for each in inside if each.ruled_out), decision.choice):
        click(page, option.position)
        assert_shows(page, option)
        why = re.sub(", which prefers .*?,", "", page.inner_text("#why"))
        assert numbers(why) == pytest.approx(numbers(result.why_not(option.position)), abs=6e-3)
    scores = page.evaluate("inspector.decision.options.map(option => option.score)")
    assert scores == [pytest.approx(each.score, abs=1e-6) for each in decision.options]

    click(page, player_at)
    assert page.input_value("#agent") == str(game.player.id)


def test_the_keyboard_plays_steps_and_jumps_between_decisions(show, tmp_path):
    page = show(tools.replay("hide-and-seek", tmp_path / "game", settings={"difficulty": "easy"}))

    def time_after(*keys):
        press(page, *keys)
        return numbers(page.inner_text("#clock"))[0]

    assert (time_after("Home"), time_after("ArrowRight", "ArrowRight", "ArrowLeft")) == (0, 0.1)
    later = time_after("]", "]")
    assert later > time_after("[") == numbers(page.inner_text("#decided-at"))[0]
    press(page, "j")
    assert "was chosen." not in page.inner_text("#why")
    press(page, "Space")
    page.wait_for_function(f"() => inspector.time > {later}")
    assert time_after("Space") == time_after()


def test_fallbacks_claims_and_empty_queries_are_explained(show, tmp_path):
    spots = eqs.Query(eqs.Points([(1, 1), (8, 8)]), eqs.Distance("self").prefer_low(), name="nearest")
    walled = eqs.Query(eqs.Points([(5, 5)]), eqs.PathLength("self").prefer_low(), fallback=spots, name="walled")
    world = bt.World(eqs.Level((0, 0, 10, 10), [shapely.box(4, 4, 6, 6)]))
    for query in (walled, walled, eqs.Query(eqs.Points([]))):
        world.spawn(lambda query=query: bt.RunQuery(query, into="spot", claim=1), at=(2, 2))
    with bt.Recorder(world, tmp_path / "game"):
        world.step(0.1)
    page = show(tmp_path / "game")
    press(page, "a")
    assert cells(page, "options")[1:] == [["★ (8, 8)", "0.000", ""], ["(1, 1)", "-", "another agent's claim"]]
    assert "because walled found nothing" in page.inner_text("#reason")
    press(page, "d")
    assert cells(page, "options")[1] == ["(5, 5)", "-", "PathLength(self) is infinite: no path short enough"]
    press(page, "a")
    assert "no candidates" in page.inner_text("#reason")


@pytest.mark.parametrize("scene", ["raid", "storyteller", "pirates", "towers"])
def test_each_minds_decisions_appear_in_the_same_panel(scene, show, tmp_path):
    game = scenes.find_scene(scene).make(3, {})
    while not any(agent.decisions for agent in game.world.agents):
        game.step()
    bt.Recorder(game.world, tmp_path / "game").close()
    agent = next(agent for agent in game.world.agents if agent.decisions)
    page = show(tmp_path / "game")
    page.select_option("#agent", str(agent.id))
    for key, choice in agent.decisions.items():
        if settled(page).is_visible("#tabs"):
            page.get_by_role("button", name=key, exact=True).click()
        decision = choice.explain()
        assert_reads(settled(page).text_content("#reason"), f"{decision.name}: {decision.reason}")
        if key != "speech":  # It has words, and no options.
            assert_shows(page, decision.choice)


def test_names_stay_text(show, tmp_path):
    query = eqs.Query(eqs.Entities(NASTY), eqs.Distance("self").named(NASTY).prefer_low(), name=NASTY)
    world = bt.World()
    world.add(NASTY, at=(3, 3), tags=[NASTY])
    board = {NASTY: NASTY, "__proto__": 1}
    agent = world.spawn(lambda: bt.RunQuery(query, into=NASTY + "!", name=NASTY), name=NASTY, team=NASTY, board=board)
    agent.decisions[NASTY] = eqs.Decision(NASTY, (eqs.Option(NASTY, None, ruled_out=NASTY),), None, NASTY)
    with bt.Recorder(world, file := tmp_path / "<img src=x onerror=window.hacked=1>"):
        world.step(0.1)
    page = show(file)
    for _ in agent.results | agent.decisions:
        press(page, "End", "d", "j")
        for panel in ("agent", "tabs", "reason", "options", "why", "tree", "board", "branch"):
            assert NASTY in page.text_content(f"#{panel}")
        assert NASTY[:20] in page.text_content("#legend")
    assert (page.evaluate("window.hacked"), page.locator("img").count(), page.inner_text("h1")) == (None, 0, file.name)


def test_the_map_follows_the_agent_from_floor_to_floor_and_shows_only_who_is_there(show, tmp_path):
    world, moments = keep.world(), []
    thief = world.agents[0]
    with bt.Recorder(world, tmp_path / "game"):
        for _ in range(110):
            world.step(0.1)
            way = [axis for point in (thief.order.waypoints if thief.order else ()) for axis in point]
            moments.append((thief.position[2] > 64, way, world.level.doors["study"].is_open))
    page = show(tmp_path / "game")
    names = "inspector.stage.view.entities.map(each => [each.name, each.stance ?? null])"
    for frame in range(5, 110, 6):
        is_upstairs, way, is_open = moments[frame - 1]
        page.fill("#scrub", str(frame))
        assert settled(page).evaluate(names) == [["thief", None], ["monk", None] if is_upstairs else ["guard", 16]]
        assert page.evaluate("[...inspector.stage.view.frame.paths.get(0)]") == pytest.approx(way, abs=1e-3)
        labels = page.evaluate("inspector.stage.ground.labels.map(([text]) => text)")
        assert (f"study: {'open' if is_open else 'shut'}" if is_upstairs else "vault: key brass") in labels
    press(page, "f", "f")
    assert (page.evaluate(names), page.inner_text("#elsewhere")) == (
        [["monk", None]],
        "The chosen agent is on floor 0.",
    )

    # Each floor has a candidate here.
    for floor, height in enumerate((0, keep.UPSTAIRS)):
        page.select_option("#floor", str(floor))
        click(settled(page), (180, 40))
        assert page.inner_text("#why").startswith(f"(180, 40, {height})")
    positions = page.evaluate("inspector.decision.options.map(option => option.position)")
    assert positions == [list(each.position) for each in thief.results["spot"].explain().options]


def test_the_names_of_a_levels_things_stay_text(show, tmp_path):
    level = eqs.Level((0, 0, 9, 9)).with_door(NASTY, shapely.box(4, 4, 5, 5), key=NASTY)
    level = level.with_link(NASTY, (1, 1), (8, 8), kind=NASTY).with_area(NASTY, shapely.box(1, 5, 2, 6), 2)
    bt.Recorder(bt.World(level.with_obstacle(NASTY, shapely.box(6, 1, 7, 2), height=1)), tmp_path / "game").close()
    page = show(tmp_path / "game")
    labels = page.evaluate("inspector.stage.ground.labels.map(([text]) => text)")
    assert [label[:24] for label in labels] == [NASTY[:24]] * 4
    assert (page.locator("img").count(), page.is_visible("#floor")) == (0, False)


def test_a_released_recording_is_drawn_with_its_overlays(show, tmp_path):
    page = show(shutil.copy(FOLDER / "towers-1.outwit", tmp_path))
    press(page, "End")
    stored = [
        each.facts["overlays"]
        for part in Reader(FOLDER / "towers-1.outwit").segments()
        for each in part
        if "overlays" in each.facts
    ]
    assert page.evaluate("inspector.stage.ground.patches.map(each => each.rings)") == [rings for _, rings in stored[-1]]
    assert page.evaluate("inspector.stage.view.entities.length") > 0


def test_a_member_shows_its_squads_board_its_role_and_its_state(show, tmp_path):
    world = bt.World()
    agent = world.spawn(lambda: bt.StateMachine("mood", {"calm": bt.TakeTurn(bt.Wait(9))}))
    world.add_system(squad := bt.Squad("watch", [agent], roles={"scout": lambda _: 1}))
    squad.board["alarm"] = 3
    with bt.Recorder(world, tmp_path / "a"):
        for _ in range(3):
            world.step(0.1)
    page = show(tmp_path / "a")
    press(page, "ArrowRight", "ArrowRight")
    assert cells(page, "board") == [["squad watch"], ["alarm", "3"]]
    assert set(page.locator("#tabs button").all_text_contents()) == {"mood", "Turn to attack", "Role in watch"}


def test_heat_maps_show_on_their_own_floor_and_can_be_chosen(show, tmp_path):
    flat = eqs.Level((0, 0, 10, 10))
    world = bt.World(eqs.Level.stack({0: flat, 4: flat}))
    world.spawn(lambda: bt.Wait(9), (9, 9, 0))
    bt.Belief(world, None, speed=1, cell=1, name=NASTY).saw((2.5, 7.5, 4))
    bt.Influence(world, "danger", cell=1).stamp((6.5, 1.5, 0))
    with bt.Recorder(world, tmp_path / "maps.outwit") as recorder:
        page = show(recorder.path)

    def tinted():
        green = "point => inspector.stage.pen.getImageData(...inspector.stage.toScreen(...point), 1, 1).data[1]"
        return [page.evaluate(green, point) < 150 for point in ([2.5, 7.5], [6.5, 1.5])]

    assert tinted() == [False, True]
    assert page.text_content("#scales") == f"{NASTY[:24]}: 0100% in a celldanger: 01"
    press(page, "f", "f")
    assert tinted() == [True, False]
    press(page, "h")
    assert tinted() == [False, False]


def test_awareness_and_zones_show_for_those_who_have_them(show, tmp_path):
    world = bt.World(eqs.Level((0, 0, 20, 20)))
    thief = world.add(NASTY, at=(11, 10))
    senses = bt.Senses(sight=8, fov=1, peripheral=3, near=3, detection=2, stages={"calm": 0, NASTY: 0.3, "sure": 1})
    world.spawn(lambda: bt.Wait(9), (10, 10), team="red", senses=senses)
    world.spawn(lambda: bt.Wait(9), (1, 1), team="red")
    with bt.Recorder(world, tmp_path / "a"):
        world.step(1)
    page = show(tmp_path / "a")
    assert cells(page, "awareness") == [["Aware of no one."]]
    press(page, "End")
    assert cells(page, "awareness")[1:] == [[f"{NASTY}#{thief.id}", "0.50", NASTY, "(11, 10)"]]

    red_at = "point => inspector.stage.pen.getImageData(...inspector.stage.toScreen(...point), 1, 1).data[0]"
    ahead, behind, aside, bare = (page.evaluate(red_at, each) for each in [[15, 10], [8, 9], [12, 15], [4, 10]])
    assert ahead < behind < aside < bare
    press(page, "a")
    assert page.is_hidden("#aware")
