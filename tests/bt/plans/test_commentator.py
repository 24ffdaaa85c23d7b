"""The web, the advice, the player model, moods, lies and remarks."""

import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from outwit import bt
from outwit.bt.plans import commentator
from outwit.bt.plans.commentator import Commentator, PlayerModel, Temperament
from outwit.common import OutwitError


class Table:
    """A commentator in a world, with the game's side of the conversation."""

    def __init__(self, importances=None, tree=commentator.commentate, **temperament):
        self.world, self.mind = bt.World(), Commentator(importances, Temperament(**temperament))
        self.agent = self.world.spawn(tree, board={"mind": self.mind})

    def offer(self, *choices):
        self.mind.offer(choices, self.world.time)
        (speech,) = self.wait(0) or [None]
        return speech

    def advice(self, *choices):
        speech = self.offer(*choices)
        return (speech.kind, speech.about) if speech and speech.kind != "remark" else None

    def wait(self, seconds):
        self.world.step(seconds)
        return self.mind.take_speech()

    def choose(self, action, after=0):
        self.wait(after)
        self.mind.chose(action, self.world.time)


def house(importances, **temperament):
    """To escape from the hall takes the key, which is in the cellar."""
    table = Table(importances, **temperament)
    mind = table.mind
    mind.arrive("hall")
    mind.discover("cellar", "place")
    mind.discover("key", "item")
    mind.discover("down", "action", needs=["hall"], gives="cellar")
    mind.discover("up", "action", needs=["cellar"], gives="hall")
    mind.discover("take key", "action", needs=["cellar"], gives="key")
    mind.discover("escape", "action", needs=["hall", "key"])
    for action in ("sit", "jump"):
        mind.discover(action, "action")
    return table


def play(table, manner):
    """One decision for each letter: o obeys and d defies. Returns whether each piece of advice was a lie."""
    lies = ""
    for letter in manner:
        wanted = f"errand {table.mind.player.decisions}"
        table.mind.discover(wanted, "action", importance=0.1 + table.mind.player.decisions / 100)
        table.mind.discover("sit", "action")
        kind, about = table.advice(wanted, "sit")
        assert about == wanted
        lies += "L" if kind == "warning" else "-"
        table.choose(wanted if (kind == "suggestion") == (letter == "o") else "sit")
    return lies


def test_the_ranking_equals_a_full_sort_after_every_change():
    rng, mind, expected = np.random.default_rng(0), Commentator(temperament=Temperament(learning_rate=1)), {}
    for _ in range(400):
        name, value = f"item {rng.integers(40)}", rng.integers(-4, 5) / 4
        if name in expected:
            mind.feedback(name, value)
        else:
            mind.discover(name, "item", importance=value)
        expected[name] = value
        assert list(mind.ranking.items()) == sorted(expected.items(), key=lambda pair: -pair[1])


def test_it_fetches_what_the_goal_needs_before_going_where_it_is_needed():
    table, said = house({"escape": 1, "hall": 0.9, "key": 0.1}), []
    for choices in (["sit", "down"], ["up", "take key"], ["sit", "up"], ["down", "escape"]):
        said.append(table.advice(*choices))
        table.choose(said[-1][1])
    assert said == [("suggestion", step) for step in ("down", "take key", "up", "escape")]


def test_the_advice_explains_its_trail_and_the_choices_passed_over():
    table = house({"escape": 1, "jump": -0.7})
    table.offer("sit", "jump", "down")
    decision = table.agent.decisions["advice"].explain()
    assert decision.reason == "it wants escape <- key <- take key <- cellar <- down, and suggests it"
    assert [(option.label, option.score) for option in decision.options] == [("sit", None), ("jump", 0.7), ("down", 1)]
    assert decision.choice.label == "down"


def test_the_most_important_need_comes_first():
    table = Table({"bake": 1, "flour": 0.2, "eggs": 0.4})
    for item in ("flour", "eggs"):
        table.mind.discover(item, "item")
        table.mind.discover(f"buy {item}", "action", gives=item)
    table.mind.discover("bake", "action", needs=["flour", "eggs"])
    assert table.advice("buy flour", "buy eggs") == ("suggestion", "buy eggs")
    table.mind.gain("eggs")
    assert table.advice("buy flour", "buy eggs") == ("suggestion", "buy flour")
    table.mind.lose("eggs")
    assert table.advice("buy flour", "buy eggs") == ("suggestion", "buy eggs")


@pytest.mark.parametrize("seed", range(8))
def test_on_a_map_full_of_loops_its_suggestions_walk_a_shortest_path(seed):
    rng, table, size = np.random.default_rng(seed), Table({"room 7": 1}), 14
    doors = rng.random((size, size)) < 0.08
    doors[np.arange(size), np.arange(size) - 1] = True
    np.fill_diagonal(doors, False)
    for room in range(size):
        table.mind.discover(f"room {room}", "place")
    for a, b in np.argwhere(doors):
        table.mind.discover(f"{a}>{b}", "action", needs=[f"room {a}"], gives=f"room {b}")
    table.mind.discover("sit", "action")
    table.mind.arrive("room 0")
    room = 0
    for _ in range(int(shortest_path(doors, unweighted=True)[0, 7])):
        _, door = table.advice("sit", *(f"{room}>{to}" for to in np.flatnonzero(doors[room])))
        table.choose(door)
        room = int(door.partition(">")[2])
    assert room == 7


def test_needs_that_go_round_in_a_circle_give_way_to_the_next_objective():
    table = Table({"hen": 1, "nap": 0.1})
    for item in ("hen", "egg"):
        table.mind.discover(item, "item")
    table.mind.discover("hatch", "action", needs=["egg"], gives="hen")
    table.mind.discover("lay", "action", needs=["hen"], gives="egg")
    table.mind.discover("nap", "action")
    table.mind.discover("sit", "action")
    assert table.advice("sit", "nap") == ("suggestion", "nap")
    table.mind.discover("hatch", "action", needs=["hatch"])
    assert table.advice("sit", "nap") == ("suggestion", "nap")


def test_a_chain_of_needs_can_be_longer_than_the_call_stack():
    table = Table({"task 3000": 1})
    table.mind.discover("sit", "action")
    for number in range(3001):
        table.mind.discover(f"task {number}", "action", needs=[f"task {number - 1}"] if number else [])
    assert table.advice("sit", "task 0") == ("suggestion", "task 0")


def test_an_action_that_was_not_on_offer_with_its_needs_met_is_left_until_something_changes():
    table = house({"escape": 1})
    table.mind.gain("key")
    table.mind.arrive("cellar")
    table.mind.arrive("hall")
    assert table.advice("down", "sit") is None
    table.choose("down")
    assert table.advice("up", "sit") is None
    table.mind.gain("oil")
    assert table.advice("up", "sit") == ("suggestion", "up")


def test_an_importance_plays_no_part_until_its_topic_is_discovered():
    table = house({"treasure": 1})
    assert (table.mind.goal, table.mind.progress, "treasure" in table.mind.ranking) == (None, 0, False)
    assert table.advice("sit", "down") == ("suggestion", "down")
    table.mind.discover("treasure", "item", importance=-1)
    assert (table.mind.goal, table.mind.ranking["treasure"]) == ("treasure", 1)


def test_it_warns_once_of_what_it_fears_more_than_it_wants_the_next_step():
    table = house({"escape": 0.5, "jump": -0.9})
    assert table.advice("down", "jump", "sit") == ("warning", "jump")
    assert table.agent.decisions["advice"].reason == "it fears jump, and warns against it"
    table.choose("sit")
    assert table.advice("down", "jump", "sit") == ("suggestion", "down")


@pytest.mark.parametrize(("prize", "kind"), [(0.5, "warning"), (1, "suggestion")])
def test_it_goes_through_a_feared_place_only_for_a_greater_prize(prize, kind):
    assert house({"escape": prize, "cellar": -0.8}).advice("down", "sit") == (kind, "down")


def test_it_tries_unknown_actions_only_while_it_has_nothing_to_lose():
    for importances, advice in (({}, ("suggestion", "sit")), ({"treasure": 1}, None)):
        table = house(importances)
        table.mind.arrive("cellar")
        table.mind.gain("key")
        table.mind.discover("escape", "action", needs=["key"])
        assert table.advice("jump", "sit") == advice


def test_feedback_averages_and_shares_credit_with_needs():
    mind = house({"key": 0.2}).mind
    seen = []
    for effect in (1, 0, -1):
        mind.feedback("escape", effect)
        seen.append([mind.ranking[name] for name in ("escape", "hall", "key", "take key")])
    expected = [[1, 0.5, 0.35, 0], [0.5, 0.25, 0.7 / 3, 0], [0, 0, 0.05, 0]]
    assert np.array(seen) == pytest.approx(np.array(expected))


def test_old_feedback_fades_at_the_learning_rate():
    mind = house({}).mind
    for effect in [1] * 20 + [-1]:
        mind.feedback("escape", effect)
    assert mind.ranking["escape"] == pytest.approx(0.6)


def test_the_player_model_matches_worked_numbers():
    table = house({"escape": 0.8, "jump": -0.5})

    def decide(choices, choice, seconds):
        table.offer(*choices)
        table.choose(choice, after=seconds)
        player = table.mind.player
        return player.decision_time, player.decisions, player.cooperation, player.impact, player.share_followed

    assert decide(["down", "jump"], "down", 4) == pytest.approx((0.4, 1, 0.1, 0.08, 1))
    assert decide(["take key", "jump"], "jump", 10) == pytest.approx((1.36, 2, -0.01, 0.022, 1 / 2))
    assert decide(["take key", "up"], "take key", 2) == pytest.approx((1.424, 3, 0.091, 0.0998, 2 / 3))
    # With one choice there is no advice, so cooperation and the share stay as they were.
    assert decide(["up"], "up", 1) == pytest.approx((1.3816, 4, 0.091, 0.16982, 2 / 3))


def test_progress_counts_the_goal_its_needs_and_its_end():
    table = house({"escape": 1})
    seen = [table.mind.progress]
    for action in ("down", "take key", "up", "escape"):
        table.offer(action)
        table.choose(action)
        seen.append(table.mind.progress)
    assert seen == [0.5, 0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("figures", "close", "mood", "tone"),
    [
        ({"decisions": 1, "cooperation": -1}, False, "neutral", "plain"),
        ({}, False, "neutral", "plain"),
        ({"cooperation": -0.4}, False, "angry", "harsh"),
        ({"cooperation": -0.4}, True, "frustrated", "sour"),
        ({"cooperation": -0.39}, False, "frustrated", "sour"),
        ({"cooperation": 0.9, "impact": -0.15}, False, "frustrated", "sour"),
        ({"decision_time": 8, "cooperation": 0.9}, False, "impatient", "brisk"),
        ({"advised": 4, "followed": 3, "impact": 0.15}, False, "thankful", "warm"),
        ({"advised": 4, "followed": 2, "impact": 0.15}, False, "neutral", "plain"),
        ({"cooperation": 0.15}, False, "happy", "bright"),
        ({}, True, "happy", "bright"),
    ],
)
def test_mood_and_tone_follow_from_thresholds(figures, close, mood, tone):
    table = house({"escape": 1})
    table.mind.arrive("hall" if close else "cellar")
    table.mind.player = PlayerModel(**{"decisions": 5, **figures})
    assert (table.mind.mood, table.offer("down", "up").tone) == (mood, tone)
    assert table.agent.decisions["mood"].choice.label == mood


def test_a_tree_can_branch_on_the_mood():
    table = Table(tree=lambda: commentator.InMood("angry", "frustrated"))
    table.wait(0)
    assert table.agent.root.status is bt.Status.FAILURE
    table.mind.player = PlayerModel(decisions=9, cooperation=-0.9)
    table.wait(0)
    assert table.agent.root.status is bt.Status.SUCCESS


@pytest.mark.parametrize(
    ("manner", "lies"),
    [
        ("oooooooo", "--------"),
        ("odododod", "--------"),
        ("dddddddd", "---LLLLL"),
        ("ddddodod", "---LLLLL"),
        ("ddddddddoooo", "---LLLLLLL--"),
        ("ddddddddoodddd", "---LLLLLLL--LL"),
    ],
)
def test_it_lies_to_a_contrary_player_for_as_long_as_that_works(manner, lies):
    assert play(Table(), manner) == lies


def test_a_lie_is_smug_and_explained_but_only_if_allowed():
    table = Table()
    play(table, "dddd")
    assert table.agent.decisions["advice"].reason.endswith("but lies and warns against it, since cooperation is -0.27")
    assert table.agent.decisions["mood"].choice.label == "smug"
    assert play(Table(may_lie=False), "dddddd") == "------"


def test_with_no_step_a_liar_urges_what_it_fears_and_an_honest_one_keeps_quiet():
    for may_lie, advice in ((True, ("suggestion", "jump")), (False, None)):
        table = Table({"jump": -1}, may_lie=may_lie)
        play(table, "ddd")
        table.mind.discover("jump", "action")
        assert table.advice("jump", "sit") == advice


def test_it_remarks_at_each_spell_of_idleness_but_not_between_offers():
    table = house({"escape": 1})
    table.offer("down", "sit")
    assert [second for second in range(1, 36) if table.wait(1)] == [10, 20, 30]
    table.choose("sit")
    assert table.wait(60) == []


def test_it_remarks_at_once_when_it_has_no_suggestion():
    table = house({"escape": 1})
    assert table.offer("sit", "jump").kind == "remark"
    assert table.agent.decisions["advice"].choice is None
    assert table.agent.decisions["remark"].choice.label in ("the player", "hall")


def test_it_falls_silent_rather_than_repeat_a_remark():
    table = house({"key": 1})
    for item in ("spoon", "fork"):
        table.mind.gain(item)
    table.offer("take key", "sit")
    remarks = list(itertools.chain.from_iterable(table.wait(10) for _ in range(30)))
    assert len({remark.text for remark in remarks}) == len(remarks) == 10
    assert {remark.about for remark in remarks} == {None, "hall", "key", "spoon", "fork"}
    assert table.agent.decisions["remark"].reason == "it has said all that it can about these"


def test_the_same_advice_is_worded_differently_each_time_in_turn():
    table = house({"escape": 1})
    texts = [table.offer("down", "sit").text for _ in range(12)]
    assert len(set(texts[:3])) == 3
    assert all(a != b for a, b in itertools.pairwise(texts))


def test_it_reacts_once_to_feedback():
    table = house({})
    table.mind.feedback("jump", -1)
    assert [(speech.kind, speech.about) for speech in table.wait(0) + table.wait(0)] == [("reaction", "jump")]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda mind: mind.discover("x", "human"), "one of place, item, action"),
        (lambda mind: mind.discover("", "item"), "must be some text"),
        (lambda mind: mind.discover("key", "place"), "among the items, not the places"),
        (lambda mind: mind.discover("x", "item", needs=["key"]), "cannot need or give"),
        (lambda mind: mind.discover("x", "action", needs=["kye"]), 'Did you mean "key"'),
        (lambda mind: mind.discover("x", "action", gives="sit"), "must give a place or an item"),
        (lambda mind: mind.discover("x", "item", importance=2), "from -1 to 1"),
        (lambda mind: mind.feedback("key", float("nan")), "from -1 to 1"),
        (lambda mind: mind.offer(["key"], 0), "not the actions"),
        (lambda mind: mind.chose("sit", 0), "Call offer"),
        (lambda mind: (mind.offer(["sit"], 0), mind.chose("jump", 0)), 'no choice "jump"'),
        (lambda mind: (mind.offer(["sit"], 5), mind.chose("sit", 4)), "at least 5"),
        (lambda mind: Commentator(["key"]), "map names to numbers"),
        (lambda mind: Temperament(patience=0), "patience"),
        (lambda mind: commentator.InMood("sad"), "one of neutral"),
        (lambda mind: commentator.PlayerIdle(0), "above zero"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, message):
    mind = house({"key": 1}).mind
    before = mind.ranking
    with pytest.raises(OutwitError, match=message):
        mistake(mind)
    assert mind.ranking == before


def test_a_tree_without_a_commentator_says_how_to_give_it_one():
    world = bt.World()
    world.spawn(commentator.commentate)
    with pytest.raises(bt.NodeError, match="Spawn with board="):
        world.step(0)
