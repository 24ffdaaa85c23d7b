"""The inspector as a designer handles it: the address, clicks, keys, the legend and the theme."""

import functools

import pytest
from browsing import click, press, settled
from live_games import TILE, Game, post_query, sentry, until

from outwit import bt, eqs, scenes

FAMILY = "\U0001f468\u200d\U0001f469\u200d\U0001f467"


def two_minds():
    steps = [bt.RunQuery(post_query(), "post"), bt.RunQuery(post_query(far=9, name="far"), "retreat"), bt.Wait(0.5)]
    return bt.Sequence("two minds", True, steps)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Anna has a score grid, with "bo b" on one of its points. He is despawned after one second of two."""
    game, path = Game([]), tmp_path_factory.mktemp("controls") / "game"
    spawn = functools.partial(game.world.spawn, radius=8)
    game.world.add(at=(100, 100), tags=["chest"])
    spawn(two_minds, (448, 192), name="anna")
    bob = spawn(sentry, (448 + TILE + 6, 192), name="bo b", board={"ammo": 3})
    spawn(two_minds, (100, 300), name="bo a")
    spawn(sentry, (200, 300), name="x" * 22 + FAMILY * 5)
    with bt.Recorder(game.world, path):
        for step in range(20):
            game.world.step(0.1)
            if step == 9:
                game.world.despawn(bob)
    return path


def chosen(page):
    return page.evaluate("byId('agent').selectedOptions[0].text")


def drawn_words(page):
    return page.evaluate("""async () => {
      const words = [], pen = inspector.stage.pen;
      pen.fillText = (text) => words.push(text);
      await inspector.render();
      return words;
    }""")


def test_a_reload_comes_back_to_the_moment_agent_tab_and_option(show, recording):
    page = show(recording)
    page.select_option("#agent", label="bo a#4")
    page.fill("#scrub", "13")
    page.click("#tabs [value=post]")
    press(page, "j", "j")

    def view():
        return chosen(page), *(page.inner_text(each) for each in ("#clock", "#tabs [aria-pressed=true]", "#why"))

    before = view()
    until(lambda: page.evaluate("location.hash === `#time=1.3&agent=4&tab=post&option=${inspector.option}`"))
    page.reload(), settled(page)
    assert view() == before
    page.goto("about:blank")
    page.goto(recording.with_suffix(".html").as_uri() + "#time=soon&agent=99&tab=%FF&option=1e9&floor=0.5")
    assert "was chosen" in settled(page).inner_text("#why")


def test_a_click_on_a_body_picks_the_agent_and_one_beside_it_the_option(show, recording, tmp_path):
    page = show(recording)
    click(page, (448 + 2 * TILE, 192))
    assert (chosen(page), page.inner_text("#why")[:10]) == ("anna#2", "(512, 192)")
    click(page, (448 + TILE + 1, 192))
    assert chosen(page) == "bo b#3"

    raid = scenes.find_scene("raid").make(1, {})
    with bt.Recorder(raid.world, tmp_path / "raid"):
        for _ in range(10):
            raid.step()
    page = show(tmp_path / "raid")
    press(page, "End")
    page.select_option("#agent", str(raid.druid.id))
    other = next(each for each in raid.world.agents if each is not raid.druid)
    assert settled(page).evaluate("inspector.decision.options.some(option => option.position)")
    click(page, other.position)
    assert chosen(page) == repr(other)


def test_space_plays_after_a_click_and_typing_finds_an_agent(show, recording):
    page = show(recording)
    page.select_option("#speed", "0.25")
    for clicked in ("#forward", "#all-cones"):
        page.click(clicked)
        press(page, " ")
        assert page.inner_text("#play") == "Pause"
        press(page, " ")
    assert not page.is_checked("#all-cones")
    page.focus("#agent")
    page.keyboard.type("bo a")
    assert (chosen(settled(page)), page.evaluate("inspector.agent"), page.inner_text("#play")) == ("bo a#4", 4, "Play")


def test_a_despawned_agent_is_gone_from_that_moment(show, recording):
    page = show(recording)
    page.select_option("#agent", "3")
    page.fill("#scrub", "10")
    assert "ammo" in settled(page).inner_text("aside")
    assert page.evaluate("inspector.stage.view.decision.picked.length") == 1
    press(page, "ArrowRight")
    assert chosen(page) == "bo b#3 (gone)"
    assert page.evaluate("inspector.stage.view.decision") is None
    assert "Gone" in page.inner_text("aside")
    assert not any(word in page.inner_text("aside") for word in ("ammo", "score"))


def test_a_long_label_is_cut_between_whole_emoji(show, recording):
    assert "x" * 22 + FAMILY * 2 in drawn_words(show(recording))


def test_an_entity_has_one_name_in_every_panel(show, tmp_path):
    world = bt.World()
    chest, rival = world.add(at=(3, 0), tags=["chest"]), world.spawn(lambda: bt.Wait(9), (0, 3), name="rival")
    query = eqs.Query(eqs.Points("things"), eqs.Distance("self").prefer_low())
    senses = bt.Senses(detection=0.1)
    world.spawn(lambda: bt.RunQuery(query, "goal"), board={"things": [chest, rival]}, senses=senses, name="me")
    with bt.Recorder(world, tmp_path / "game"):
        world.step(0.5), world.step(0.5)
    page = show(tmp_path / "game")
    press(page, "End")
    for panel in ("agent", "awareness", "board"):
        assert "rival#1" in page.text_content(f"#{panel}")
    for panel in ("options", "board", "legend"):
        assert "chest" in page.text_content(f"#{panel}")
    assert "entity" not in page.inner_text("body")


@pytest.mark.parametrize(
    ("name", "team", "legend"),
    [
        ("guard {i}", ["red", "blue"], ["red \u00d725", "blue \u00d725", "player"]),
        ("guard {i}", [None], ["guard \u00d750", "player"]),
        ("{i}th", [None], ["other agents \u00d750", "player"]),
    ],
)
def test_a_crowd_has_a_short_legend_with_a_colour_for_each_entry(show, tmp_path, name, team, legend):
    world = bt.World()
    for i in range(50):
        world.spawn(lambda: bt.Wait(1), (i, i % 7), name=name.format(i=i), team=team[i % len(team)])
    world.add("player", (3, 9))
    bt.Recorder(world, tmp_path / "game").close()
    page = show(tmp_path / "game")
    entries = page.eval_on_selector_all(
        ".group", "all => all.map(e => [e.textContent.slice(1), e.firstChild.style.color])"
    )
    assert [text for text, _ in entries] == legend
    assert len({colour for _, colour in entries}) == len(legend)
    assert "player" in drawn_words(page)


BRIGHTNESS = """() => {
  const mean = (rgb) => (Number(rgb[0]) + Number(rgb[1]) + Number(rgb[2])) / 3, { stage } = inspector;
  const style = getComputedStyle(document.body), floor = stage.pen.getImageData(...stage.toScreen(250, 40), 1, 1).data;
  return [style.backgroundColor, style.color].map((text) => mean(text.match(/\\d+/g))).concat(mean(floor));
}"""


def test_the_page_and_its_map_follow_a_dark_theme(show, recording):
    page = show(recording)
    paper, ink, floor = page.evaluate(BRIGHTNESS)
    assert ink < 60 < 200 < min(paper, floor)
    page.emulate_media(color_scheme="dark")
    until(lambda: page.evaluate(BRIGHTNESS)[2] < 60)
    paper, ink, floor = page.evaluate(BRIGHTNESS)
    assert max(paper, floor) < 60 < 200 < ink
