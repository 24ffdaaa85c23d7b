"""A page that is fed a running game's frames."""

import pytest

from outwit import bt, eqs
from outwit.bt.recording.feed import Feed, decision_message
from outwit.tools.inspector.page import page_html

NEAR = eqs.Query(eqs.Points([(1, 1), (8, 8)]), eqs.Distance("self").prefer_low(), name="near")


@pytest.fixture
def page(browser):
    page = browser.new_page()
    page.set_content(page_html("live").decode())
    page.evaluate("() => { window.fed = new StreamedRecording(2) }")
    yield page
    page.close()


def send(page, *messages):
    return page.evaluate("bytes => fed.take(new Uint8Array(bytes).buffer)", list(b"".join(messages)))


def walker():
    return bt.Sequence("walk", True, [bt.RunQuery(NEAR, into="spot"), bt.MoveTo((99, 0))])


def test_a_page_begins_at_any_full_frame_and_keeps_the_last_seconds_with_the_decisions_that_stand(page):
    world = bt.World()
    first, second, brief = (world.spawn(walker, name=name, board={"mood": name}) for name in "abc")
    feed = Feed(world, first)
    for _ in range(3):
        world.step(0.5)
        missed = feed.frame()
    assert (send(page, missed), page.evaluate("fed.times")) == (0, [])
    send(page, feed.frame(in_full=True))
    world.despawn(brief)
    feed.keep_decisions_of([second])
    dropped = 0
    for step in range(8):
        world.step(0.5)
        dropped += send(page, feed.frame(in_full=step == 5), feed.frame())
    assert (dropped, page.evaluate("fed.times")) == (4, [3.5, 4, 4.5, 5, 5.5])
    assert page.evaluate("Object.values(fed.index.cast).map(each => each.name)") == ["a", "b"]
    assert page.evaluate("fed.frame(4).then(frame => frame.bodies[0])") == pytest.approx(first.position[0])
    for agent in (first, second):
        assert page.evaluate("id => [...fed.decisionFrames(id)]", agent.id) == [["spot", [0]]]
        shown = page.evaluate("id => fed.decision(id, 'spot', 0)", agent.id)
        assert shown["reason"] == agent.results["spot"].explain().reason


def test_a_decision_can_be_sent_by_itself(page):
    result = NEAR.run(None, {"self": (7, 7)})
    shown = page.evaluate("bytes => loneDecision(new Uint8Array(bytes).buffer)", list(decision_message(result)))
    assert ([each["score"] for each in shown["options"]], shown["chosen"]) == ([0, 1], 1)


def test_a_frame_in_full_makes_up_for_a_message_that_was_lost(page):
    world = bt.World()
    agent = world.spawn(lambda: bt.Wait(9))
    feed, agent.decisions["plan"] = Feed(world, agent), "wait"
    send(page, feed.frame())
    world.step(0.5)
    agent.decisions["plan"] = "flee"
    feed.frame()
    world.step(0.5)
    send(page, feed.frame(in_full=True))
    shown = page.evaluate("fed.decision(0, 'plan', 1)")
    assert (shown["reason"], shown["time"]) == ("flee", 0.5)
