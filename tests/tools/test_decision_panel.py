"""What the inspector says of decisions, trees and boards, in real Chromium."""

import json
import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import shapely
from browsing import cells, press, settled

from outwit import bt, eqs, scenes, tools
from outwit.bt.plans import ranking
from outwit.bt.recording.file import Reader

SAMPLES = Path(__file__).parents[1] / "samples"
ROW = eqs.Points([(x, 0) for x in range(11)])


@pytest.fixture(scope="module")
def shared_page(browser):
    """Opening a tab takes longer than most of these tests."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.set_default_timeout(15_000)
    yield page
    page.close()


@pytest.fixture
def show(shared_page):
    def show(recording):
        shared_page.goto(tools.inspect(recording).as_uri())
        return settled(shared_page)

    yield show
    assert shared_page.page_errors() == []


@pytest.fixture
def after(show, tmp_path):
    def after(world, steps=1):
        with bt.Recorder(world, tmp_path / "game"):
            for _ in range(steps):
                world.step(0.1)
        page = show(tmp_path / "game")
        press(page, "End")
        return page

    return after


def asking(*queries, level=None):
    world = bt.World(level)
    for query in queries:
        world.spawn(lambda query=query: bt.Sequence("ask", True, [bt.RunQuery(query, into="spot"), bt.Wait(9)]))
    return world


def look_at(page, label):
    label = label.removeprefix("★ ")
    page.locator("#options td", has_text=re.compile(f"^(★ )?{re.escape(label)}$")).click()
    return settled(page).inner_text("#why")


def tab(page, key):
    page.locator("#tabs").get_by_role("button", name=key, exact=True).click()
    return settled(page)


def worked_out(page):
    """The result of the sum that the page shows, and the score that it gives for it."""
    *_, sum_, score = page.inner_text("#working").split(" = ")
    assert re.fullmatch("[-+\u00d7\u00f7()\\d.e ]+", sum_)
    return eval(sum_.replace("\u00d7", "*").replace("\u00f7", "/")), float(score)


def odd_query(rng, axes):
    """Any mix of sizes, filters, preferences, curves and picks, on values that are hard to store."""
    offset, unit = rng.choice([0, 1e6]), rng.choice([1e-3, 1, 1e4])
    odd = [
        lambda points, *_: 1e9 + points[:, 0],
        lambda points, *_: -1e-9 * abs(points[:, 1]),
        lambda points, *_: np.select([points[:, 0] > 5, points[:, 1] > 6], [math.inf, -math.inf], 7),
        lambda points, *_: offset + unit * np.sin(points[:, :2] @ [9, 1]),
    ]
    tests = []
    for _ in range(rng.integers(5)):
        choices = [
            eqs.Distance("self"),
            eqs.Distance((900, 1, 4)[:axes]),
            eqs.PathLength("self"),
            eqs.LineOfSight("self"),
        ]
        test = [*choices, *map(eqs.Custom, odd)][rng.integers(8)]
        test = test.within(rng.choice([-math.inf, 1]), rng.choice([3, math.inf])) if rng.random() < 0.3 else test
        how = {"curve": str(rng.choice(["linear", "linear", "square"])), "bounds": [None, (1, 4)][rng.integers(2)]}
        preferences = [test.prefer_low(**how), test.prefer_high(3, **how), test.prefer_near(2.5, **how), test.within()]
        tests.append(preferences[rng.integers(4)])
    pick = [eqs.Best(), eqs.RandomBest(0.25), eqs.WeightedRandom(2), eqs.Top(3)][rng.integers(4)]
    return eqs.Query(eqs.Grid(radius=3, all_floors=True, spacing=rng.choice([0.7, 1])), *tests, pick=pick), pick


@pytest.mark.parametrize(("axes", "count"), [(2, 80), (3, 20)])
def test_every_number_of_a_packed_query_is_right_to_the_digits_shown(axes, count, after):
    level = eqs.Level((0, 0, 9, 9), [shapely.box(4, 2, 5, 6)])
    level = level if axes == 2 else eqs.Level.stack({0: level, 4: level}).with_link("up", (1, 1, 0), (1, 1, 4))
    rng, world = np.random.default_rng(1), bt.World(level, query_budget=math.inf)
    asked = [odd_query(rng, axes) for _ in range(count)]
    for query, _ in asked:
        world.spawn(
            lambda query=query: bt.RunQuery(query, into="spot", retry_after=9), (*rng.uniform(0, 3.9, 2), 0)[:axes]
        )
    page = after(world)
    read = """async (ids) => JSON.stringify(
        await Promise.all(ids.map((id) => inspector.recording.decision(id, "spot", 1))),
        (_, value) => (Math.abs(value) === Infinity ? String(value) : value),
    )"""
    decisions = json.loads(page.evaluate(read, [agent.id for agent in world.agents]))
    for agent, (_, pick), shown in zip(world.agents, asked, decisions, strict=True):
        result = agent.results["spot"]
        options, best = result.explain().options, result.scores.max(initial=0)
        assert [options[i].position for i in shown["picked"]] == result.picks
        for option, own in zip(options, shown["options"], strict=True):
            assert np.allclose(own["position"], option.position, atol=1e-6)
            assert bool(own["ruledOut"]) == bool(option.ruled_out)
            assert option.score is own["score"] is None or abs(own["score"] - option.score) < 1e-6
            if option.score is not None and isinstance(pick, eqs.RandomBest):
                assert bool(own["chance"]) == (option.score >= best - 0.25)
            if option.score is not None and isinstance(pick, eqs.WeightedRandom) and best:
                assert own["chance"] == pytest.approx(option.score**2 / (result.scores**2).sum(), abs=1e-5)
            for term, stored in zip(option.terms, own["terms"], strict=True):
                value = float(stored["value"])
                assert stored["name"] == term.name
                assert value == float(f"{term.value:.4g}") or math.isclose(value, term.value, rel_tol=2e-6)
                assert abs((stored["contribution"] or 0) - (term.contribution or 0)) < 1e-6


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_versions_sample_shows_scores_that_lead_to_its_choice(version, show, tmp_path):
    file = shutil.copy(SAMPLES / f"recording-{version}.outwit", tmp_path)
    page = show(file)
    stored = next(each for part in Reader(file).segments() for frame in part for each in frame.facts["decisions"])
    shown = page.evaluate(
        """({agent, key}, {recording} = inspector) =>
            recording.decision(agent, key, recording.decisionFrames(agent).get(key)[0])""",
        stored,
    )
    scores = [each["score"] for each in shown["options"] if each["score"] is not None]
    assert (shown["name"], shown["chosen"]) == (stored["name"], stored["picked"][0])
    assert 0 <= min(scores) < max(scores) - 0.1 <= shown["options"][shown["chosen"]]["score"] <= 1 + 1e-6


def test_a_test_says_what_it_aims_for_and_the_shares_add_up(after):
    near = eqs.Custom(lambda points, *_: points[:, 0] / 50).named("risk").prefer_near(0.12, weight=3)
    page = after(asking(eqs.Query(ROW, near, eqs.Distance("self").within(0, 9).prefer_low())))
    assert "risk, which prefers near 0.12, cost it most: 0.500, with 0.04 against 0.12." in look_at(page, "(2, 0)")
    assert page.inner_text("#working") == "score = 0.250 + 0.194 = 0.444"
    assert page.locator("#terms small").all_text_contents() == [
        "prefers near 0.12, adds at most 0.75",
        "must be 0 to 9, prefers low, adds at most 0.25",
    ]


def test_options_in_a_draw_are_unlucky_and_further_picks_are_picked(after):
    low = eqs.Distance("self").prefer_low()
    drawn = eqs.Query(eqs.Points([]), fallback=eqs.Query(ROW, low, pick=eqs.RandomBest(0.35)))
    world = asking(drawn, eqs.Query(ROW, low, pick=eqs.Top(3)))
    page = after(world)
    fates = [fate for *_, fate in cells(page, "options")[1:6]]
    assert fates == ["drawn: 25% chance", *["unlucky: 25% chance"] * 3, ""]
    assert "It was unlucky: it had a chance of 25%" in look_at(page, cells(page, "options")[4][0])
    assert "which prefers low, cost it most" in look_at(page, "(4, 0)")
    press(page, "a")
    assert cells(page, "options")[2:5] == [
        ["★ (1, 0)", "0.900", "pick 2 of 3"],
        ["★ (2, 0)", "0.800", "pick 3 of 3"],
        ["(3, 0)", "0.700", ""],
    ]
    assert look_at(page, "(2, 0)") == "(2, 0) was picked too, as number 3 of 3."


def test_a_failed_query_has_a_tab_with_what_each_filter_removed_though_the_next_took_its_key(after):
    picky = eqs.Query(
        ROW, eqs.Distance("self").within(0, 3), eqs.Distance((10, 0)).within(0, 2).named("z"), name="picky"
    )
    world = bt.World()
    asks = [picky, eqs.Query(ROW, name="any")]
    world.spawn(lambda: bt.Selector("ask", False, [bt.RunQuery(each, into="spot") for each in asks]))
    page = after(world)
    assert page.inner_text("#reason").startswith("any: (0, 0)")
    assert tab(page, "spot: picky").inner_text("#reason") == "picky: every candidate was removed"
    assert page.inner_text("#filters") == "Of 11, Distance(self) removed 7, z removed 4; 0 left."


def test_a_utility_selector_shows_its_utilities_and_the_timeline_tells_switches_from_reviews(after):
    world = bt.World()
    options = [("sulk", bt.Status.FAILURE, lambda _: 9)]
    options += [("eat", bt.Status.RUNNING, lambda node: node.world.time), ("nap", bt.Status.RUNNING, lambda _: 0.55)]
    world.spawn(
        lambda: bt.UtilitySelector("needs", [(bt.Do(lambda _, s=s: s, name=name), u) for name, s, u in options])
    )
    page = after(world, 10)
    assert page.inner_text("#reason") == "needs: eat is next, since the better ones failed: sulk"
    assert [row[:2] for row in cells(page, "options")] == [
        ["option", "utility"],
        ["★ eat", "1.000"],
        ["sulk", "9.000"],
        ["nap", "0.550"],
    ]
    height = """frame => {
        const canvas = byId("marks"), x = frame * (canvas.width - 2) / (inspector.recording.times.length - 1) + 1;
        return canvas.getContext("2d").getImageData(x, 0, 1, 12).data.filter((alpha, i) => i % 4 === 3 && alpha).length;
    }"""
    assert [page.evaluate(height, frame) for frame in range(8)] == [0, 12, 4, 4, 4, 4, 12, 4]


def test_the_raids_numbers_are_labelled_and_lead_to_its_score(after):
    game = scenes.find_scene("raid").make(3, {})
    while not (druid := game.world.agents[0]).decisions:
        game.step()
    page, decision = after(game.world, 0), next(iter(druid.decisions.values())).explain()
    assert (cells(page, "options")[0][1], cells(page, "terms")[0][1]) == ("chance", "value")
    health = re.search(r"health=(\d+)", page.inner_text("#reason"))[1]
    assert dict(row for row in cells(page, "terms") if len(row) == 2)[f"healthis {health}"].startswith("\u00d7")
    ranked = sorted((each for each in decision.options if each.score), key=lambda each: -each.score)
    for option in (ranked[0], ranked[1], ranked[-1]):
        look_at(page, option.label)
        assert worked_out(page) == pytest.approx(
            (option.score, option.score), rel=0.01, abs=5e-4 * (option.score > 0.01)
        )
    assert 0 < ranked[-1].score < 0.0005


def test_a_pirate_lists_the_targets_that_it_dropped_and_its_numbers_lead_to_the_score(after):
    pools = [ranking.Pool("coin", reward="gold", risk=2, difficulty=1), ranking.Pool("rival", reward=99)]
    world = bt.World()
    for x, gold in ((1, 50), (4, 12), (2, 1)):
        world.add(at=(x, 0), tags=["coin"], board={"gold": gold})
    world.add(at=(0, 1), tags=["rival"])

    def pirate():
        fetch = bt.Do(lambda node: bt.Status.FAILURE if node.board["target"].id == 0 else bt.Status.RUNNING)
        plans = {"coin": fetch, "rival": bt.Wait(9)}
        return ranking.Plans(ranking.Ranker(*pools), plans, rolls={"rival": "aggression"})

    world.spawn(pirate, board={"personality": ranking.Personality(aggression=0)})
    page = tab(after(world, 8), "targets")
    assert cells(page, "options") == [
        ["option", "reward per second", ""],
        ["★ coin#1", "2.000", ""],
        ["coin#2", "-3.000", ""],
        ["coin#0", "-", "its plan failed, so it is left alone until 3.1 s"],
        ["rival#3", "-", "the roll against aggression failed"],
    ]
    assert (worked_out(page), cells(page, "terms")[3]) == ((2, 2), ["distance", "4 s"])
    look_at(page, "coin#2")
    assert worked_out(page) == (-3, -3)


def test_odd_options_terms_and_decisions_are_shown(after):
    world = asking(eqs.Query(ROW))
    terms = eqs.Term("mood", "cross"), eqs.Term("hits", np.int64(3), np.float32(0.5)), eqs.Term("seen", None)
    option = eqs.Option(7, np.float32(0.5), terms, np.array([1, 2]))
    world.agents[0].decisions |= {"plan": "flee it's", 3: eqs.Decision("odd", [option], np.int64(0), None)}
    page = tab(after(world), "3")
    assert cells(page, "terms")[1:] == [["mood", "cross"], ["hits", "3 (+0.500)"], ["seen", "None"]]
    assert page.evaluate("inspector.decision.options[0].position") == [1, 2]
    assert tab(page, "plan").inner_text("#reason") == "plan: flee it's"


def test_board_values_read_as_a_person_would_write_them(after):
    class Bag:
        def __init__(self):
            self.size, self._secret = 2.5, 1

    family = "👨‍👩‍👧"
    values = [(1234567.0, "1234567"), (1234.5678, "1234.57"), (0.1 + 0.2, "0.3"), ("it's", "it's"), (family, family)]
    values += [(Bag(), "Bag(size=2.5)"), ((12.345678, 0.1), "(12.35, 0.1)"), ([(12.345678, 0.1)], "[(12.35, 0.1)]")]
    world = bt.World()
    world.spawn(lambda: bt.Wait(9), board={f"key {i}": value for i, (value, _) in enumerate(values)})
    assert [text for _, text in cells(after(world), "board")[1:]] == [text for _, text in values]


def test_a_new_winner_and_the_running_branch_are_in_view_and_coordinates_are_short(after):
    world = bt.World()
    query = eqs.Query(eqs.Grid(radius=4, spacing=1), eqs.Distance("self").prefer_low())

    def tree():
        act = bt.Sequence("act", False, [bt.RunQuery(query, into="spot"), bt.Wait(9)])
        return bt.Selector("top", False, [*(bt.If(lambda _: False) for _ in range(60)), act])

    world.spawn(tree, (1.23456, 7.65432))
    page = after(world, 3)
    page.eval_on_selector(".scrolls", "box => box.scrollTop = 500")
    press(page, "ArrowLeft", "ArrowLeft")
    winner, box = (
        page.locator("#options tr", has_text="★ (1.23, 7.65)").bounding_box(),
        page.locator(".scrolls").bounding_box(),
    )
    assert box["y"] <= winner["y"] < box["y"] + 40
    assert page.text_content("#branch") == "▶top \u203a act \u203a Wait 9 s"
    assert page.locator("#branch").bounding_box()["y"] < 100 < 720 < page.locator("#tree .R").last.bounding_box()["y"]


def test_the_storytellers_line_is_shown_whole(after):
    game = scenes.find_scene("storyteller").make(3, {})
    while not (speech := game.world.board["tale"].advice):
        game.step()
    page = after(game.world, 0)
    page.select_option("#agent", str(game.world.board["magpie"].id))
    assert settled(page).inner_text("#reason").startswith(f'speech: "{speech.text}"')
    assert f'text="{speech.text}"' in page.text_content("#board")
