"""The live page in real browsers, against a game that runs on its own thread."""

import contextlib

import firefox
import pytest
from browsing import NASTY, click, press, settled
from live_games import LEVEL, PATIENCE, TILE, Game, Running, post_query, sentry, until
from playwright.sync_api import expect

from outwit import bt, eqs
from outwit.scenes import hide_and_seek

expect.set_options(timeout=1000 * PATIENCE)


@contextlib.contextmanager
def visits(page):
    """Gives a function that starts a game, and opens its page on an agent."""
    with contextlib.ExitStack() as stack:

        def visit(game, agent, view="watch"):
            stack.close()
            running = stack.enter_context(contextlib.closing(Running(game.world, game.frame)))
            page.goto(f"{running.bench.url}#agent={agent.id}&view={view}")
            return settled(page), running

        yield visit


@pytest.fixture
def visit(browser):
    page, trouble = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.on("pageerror", trouble.append)
    with visits(page) as visit:
        yield visit
    page.close()
    assert trouble == []


def says(page, selector, words):
    until(lambda: words in page.evaluate("selector => document.querySelector(selector)?.textContent ?? ''", selector))


def enter(page, selector, text):
    page.fill(selector, text)
    page.keyboard.press("Enter")
    settled(page)


def push(page, selector):
    page.click(selector)
    settled(page)


def on_screen(page, point):
    box = page.evaluate("byId('stage').getBoundingClientRect().toJSON()")
    x, y = page.evaluate("point => inspector.stage.toScreen(...point)", point)
    return box["x"] + x, box["y"] + y


def assert_map_is(page, result):
    scores = page.evaluate("inspector.stage.view.decision.options.map(option => option.score)")
    assert scores == [pytest.approx(each.score, abs=5e-3) for each in result.explain().options]


def posts(place=(448, 192), player=(64, 192), shyness=2 * TILE, **tuning):
    return post_query(**{"near": 4, **tuning}).run(LEVEL, {"self": place, "player": player}, {"shyness": shyness})


def test_the_main_paths_in_firefox(tmp_path):
    """It comes first, so that it has ended when Chromium starts."""
    with firefox.opened(tmp_path) as page, visits(page) as visit:
        pause_step_and_break(visit)
        tune_drag_and_wish(visit)
        assert page.errors == []


def test_scrubbing_stays_in_the_past_while_the_game_runs_and_a_reload_comes_back_to_it(visit):
    game = Game(player_speed=30)
    page, _ = visit(game, game.agents[0])
    until(lambda: int(page.get_attribute("#scrub", "max")) > 6)
    page.fill("#scrub", "3")
    click(settled(page), (448 + TILE, 192 + TILE))
    time, why = page.evaluate("inspector.time"), page.inner_text("#why")
    assert page.evaluate("inspector.stage.view.entities[0].x") == pytest.approx(64 + 30 * time, abs=1.1)
    until(lambda: "option=" in page.evaluate("location.hash") and game.world.time > time + 1)
    page.reload()
    assert (settled(page).evaluate("inspector.time"), page.inner_text("#why")) == (time, why)
    push(page, "#now")
    assert page.evaluate("inspector.time") > time + 0.8
    until(lambda: "time=" not in page.evaluate("location.hash"))


def test_the_page_keeps_one_minute_and_shows_who_came_and_went(visit):
    game = Game([sentry])
    page, running = visit(game, game.agents[0])
    late = running.call(lambda: game.world.spawn(sentry, (500, 300), name="late", team="blue"))
    says(page, "#legend", "blue")
    page.select_option("#agent", str(late.id))
    running.call(lambda: game.world.despawn(late))
    says(page, "#absent", "Gone")
    running.call(lambda: [game.world.step(1) for _ in range(70)])
    expect(page.locator("#agent option")).to_have_count(1)
    assert 59 < page.evaluate("inspector.recording.times.at(-1) - inspector.recording.times[0]") < 62
    says(page, "#reason", "post")


def test_the_difficulty_changes_the_map_at_once(visit):
    game = hide_and_seek.make(4, {"difficulty": "easy", "player": "idle"})
    game.step()
    game.frame = lambda: game.world.step(0)
    page, running = visit(game, game.enemy, "tune")
    easy = page.evaluate("inspector.decision.options.map(option => option.score)")
    page.select_option('#params [data-key="difficulty"] select', "hard")
    says(page, "#python", "world.board['difficulty'] = 'hard'")
    hard = hide_and_seek.make(4, {"difficulty": "hard", "player": "idle"})
    hard.step()
    assert_map_is(settled(page), hard.enemy.results["goal"])
    assert page.evaluate("inspector.decision.options.map(option => option.score)") != easy
    assert running.call(lambda: game.world.board["difficulty"]) == "hard"


def test_board_values_are_edited_in_their_own_form_and_a_bad_one_is_refused(visit):
    game = Game([sentry])
    page, running = visit(game, agent := game.agents[0], "tune")
    page.fill('#tuner [data-key="mood"] input', "so")
    page.keyboard.type(" p s v angry\n")
    enter(page, '#tuner [data-key="rounds"] input', "7")
    enter(page, '#tuner [data-key="home"] input', "3, 4.5")
    push(page, '#tuner [data-key="alarm"] input')
    assert [agent.board[key] for key in ("mood", "rounds", "home", "alarm")] == ["so p s v angry", 7, (3, 4.5), True]
    assert not running.bench.is_paused
    enter(page, '#tuner [data-key="home"] input', "there")
    says(page, "#refusal", "must be a point of 2 numbers")
    expect(page.locator('#tuner [data-key="home"] input')).to_have_value("3, 4.5")
    push(page, '#tuner [data-key="rounds"] button')
    assert agent.board["rounds"] == 0
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#copy")
    says(page, "#copy", "Copied")
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == [
        "world.entities[1].board['mood'] = 'so p s v angry'",
        "world.entities[1].board['home'] = (3.0, 4.5)",
        "world.board['alarm'] = True",
    ]


def test_saving_a_tree_swaps_it_even_while_paused_and_an_error_is_shown(visit, tmp_path):
    source = tmp_path / "guards.py"
    source.write_text('from outwit import bt\n\ndef guard():\n    return bt.Wait(1e6, "old")\n')
    exec(compile(source.read_text(), source, "exec"), names := {"__name__": "guards", "__file__": str(source)})
    game = Game([names["guard"]])
    page, running = visit(game, game.agents[0])
    source.write_text(source.read_text().replace("):", ") oops:"))
    says(page, "#reload-error", "guards.py, line 3")
    assert "old" in page.inner_text("#tree")
    push(page, "#hold")
    source.write_text('from outwit import bt\n\ndef guard():\n    return bt.Do(lambda node: 1 / 0, "new")\n')
    says(page, "#tree", "new")
    says(page, "#reloads", "Reloaded once")
    expect(page.locator("#reload-error")).to_be_hidden()
    page.click("#hold")
    says(page, "#trouble", "ZeroDivisionError")
    assert running.bench.is_paused


def test_names_stay_text_and_the_page_says_when_the_game_has_ended(visit):
    query = eqs.Query(eqs.Ring(around=NASTY, radius=40), eqs.Distance("player").prefer_low().named(NASTY), name=NASTY)
    game = Game([])
    board = {NASTY: (99.0, 99.0), "note": NASTY}
    agent = game.world.spawn(
        lambda: bt.Cooldown(1e6, bt.RunQuery(query, NASTY + "!"), NASTY), (50, 50), name=NASTY, team=NASTY, board=board
    )
    page, running = visit(game, agent, "tune")
    enter(page, '[data-test="0"] [aria-label="weight"]', "2")
    push(page, "#wish"), click(page, (139, 99))
    push(page, "#views [value=break]"), push(page, "#add-node")
    for panel in ("agent", "tests", "values", "python", "wishes", "break-node", "breakpoints"):
        assert NASTY in page.text_content(f"#{panel}")
    assert page.evaluate("[window.hacked, document.images.length]") == [None, 0]
    running.call(running.bench.close)
    says(page, "#pulse", "ended")
    expect(page.locator("#hold")).to_be_disabled()


def pause_step_and_break(visit):
    game, plain = Game(), Game()
    page, running = visit(game, agent := game.agents[1])
    push(page, "#hold")
    steps, frames = game.world.steps, running.frames
    until(lambda: running.frames > frames + 3)
    assert (game.world.steps, page.inner_text("#hold")) == (steps, "Resume game")
    push(page, "#one-step"), press(page, "s")
    assert (game.world.steps, page.evaluate("inspector.time")) == (steps + 2, game.world.time)

    page.select_option("#agent", str(game.agents[0].id))
    push(page, "#views [value=break]")
    page.click("#everyone")
    enter(page, "#break-key", "rounds")
    rounds = agent.board["rounds"]
    page.click("#hold")
    says(page, "#pulse", f"Paused: rounds changes, in {agent!r}")
    assert (agent.board["rounds"], settled(page).input_value("#agent")) == (rounds + 1, str(agent.id))
    push(page, "#breakpoints button")
    page.click('#tree [data-node="6"]')
    page.select_option("#break-event", "succeeds")
    push(page, "#add-node")
    says(page, "#tree .stops", "Move to goal")
    page.keyboard.press(" ")
    says(page, "#pulse", "Move to goal succeeds")
    assert agent.board["rounds"] == rounds + 2
    while plain.world.steps < game.world.steps:
        plain.frame()
    assert running.call(game.state) == plain.state()


def tune_drag_and_wish(visit):
    game = Game([sentry])
    page, running = visit(game, agent := game.agents[0], "tune")
    assert_map_is(page, posts())
    enter(page, '[data-test="0"] [aria-label="weight"]', "2")
    assert_map_is(page, posts(near=2))
    page.select_option('[data-test="0"] select', "sqrt")
    page.focus('[data-test="1"] [type=range]')
    press(page, "End")
    enter(page, '#tuner [data-key="shyness"] input', "380")
    assert_map_is(page, posts(near=2, curve="sqrt", far=100, shyness=380))
    assert "prefer_low(weight=2.0, curve='sqrt')" in page.inner_text("#python")
    push(page, "#untune"), push(page, '#tuner [data-key="shyness"] button')

    start, end = on_screen(page, [64, 192]), on_screen(page, [560, 64])
    page.mouse.move(*start), page.mouse.down(), page.mouse.move(*end, steps=3), page.mouse.up()
    dragged = settled(page).evaluate("inspector.trying.handles[1].point")
    assert dragged == pytest.approx([560, 64], abs=2)
    assert_map_is(page, posts(player=dragged))
    assert (game.player.position, agent.board["post"]) == ((64, 192), (448, 192))

    push(page, "#wish"), click(page, (544, 96))
    says(page, "#fitted", "not too near")
    push(page, "#wishes button"), push(page, "#undrag")
    push(page, "#wish"), click(page, (544, 96))
    says(page, "#fitted", eqs.fit_weights([(posts(), (544, 96))]).reason)
    push(page, "#apply")
    assert page.evaluate("inspector.decision.options[inspector.decision.chosen].position") == [544, 96]
    running.call(lambda: game.world.replace_tree(agent, sentry))
    until(lambda: agent.board["post"] == (544, 96))


def test_pausing_stepping_and_breakpoints_leave_the_game_as_it_would_have_been(visit):
    pause_step_and_break(visit)


def test_the_map_follows_weights_curves_params_dragged_contexts_and_a_fit(visit):
    tune_drag_and_wish(visit)
