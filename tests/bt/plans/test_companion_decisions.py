import math
from collections import Counter

import py_trees
import pytest
from companion_games import HERE, JOBS, Job, Yard, choice, decide, keep_working, party_for
from sklearn.dummy import DummyClassifier

from outwit import bt, eqs
from outwit.bt.plans import companion
from outwit.common import OutwitError


def options(record):
    return {" ".join(word for word in each.label.split() if word in JOBS): each for each in record.explain().options}


def test_guideline_1_clearing_the_players_way_comes_before_the_score():
    game = Yard(wood=0, jobs=JOBS | {"sweep": Job(points=50)})
    record = decide(party_for(game, "sweep chop", help=1, parallel=1))
    assert choice(record) == ("unblock", "chop")
    assert options(record)["sweep"].score > options(record)["chop"].score
    game.advance(1)
    assert game.is_possible("player", "build", HERE)


def test_the_quickest_way_to_unblock_wins_even_if_the_player_never_tried_it():
    jobs = JOBS | {"chop": Job(wood=10, points=50, seconds=3), "buy": Job(wood=10)}
    assert choice(decide(party_for(Yard(jobs=jobs), "chop"))) == ("unblock", "buy")


def test_a_player_who_is_about_to_unblock_themselves_is_left_to_it():
    party = party_for(game := Yard(), "sweep chop")
    game.perform("player", "chop", HERE)
    record = decide(party)
    assert choice(record) == ("best", "sweep")
    assert "sooner than waiting" in record.declined["unblock"]


@pytest.mark.parametrize(("wood", "banned"), [(99, []), (99, ["build"])])
def test_guideline_2_the_best_score_wins_when_nothing_is_or_can_be_unblocked(wood, banned):
    party = party_for(game := Yard(wood), "sing paint sweep")
    game.banned = banned
    record = decide(party)
    assert choice(record) == ("best", "paint")
    assert {name: options(record)[name].score for name in ("paint", "sweep", "sing")} == {
        "paint": 9,
        "sweep": 2,
        "sing": 1,
    }


@pytest.mark.parametrize("settings", [{}, {"parallel": 1}, {"horizon": 0}])
def test_guideline_3_a_higher_score_is_refused_if_it_would_block_the_player(settings):
    record = decide(party_for(game := Yard(wood=12), "paint sweep", **settings))
    assert choice(record) == ("best", "sweep")
    assert options(record)["paint"].ruled_out == options(record)["build"].ruled_out == "it blocks the player"
    assert game.wood == 12


def test_wood_that_the_player_is_saving_up_is_not_spent():
    party = party_for(game := Yard(wood=5, jobs=JOBS | {"chop": Job(wood=5)}), "paint sweep chop")
    game.perform("player", "chop", HERE)
    record = decide(party)
    assert choice(record) == ("best", "sweep")
    assert options(record)["paint"].ruled_out == "it blocks the player"


def test_the_predicted_action_is_protected_when_only_its_region_is_wrong():
    class FullCorner(Yard):
        def is_possible(self, actor, action, spot):
            return super().is_possible(actor, action, spot) and (action != "build" or spot[0] > 4)

    assert choice(decide(party_for(FullCorner(wood=12), "paint sweep"))) == ("best", "sweep")


@pytest.mark.parametrize(("protect_above", "expected"), [(0.2, "sweep"), (0.3, "paint")])
def test_an_action_that_is_likely_but_not_predicted_is_protected_too(protect_above, expected):
    # Of the 12 actions that followed another, 3 were building.
    settings = {"classifier": DummyClassifier(), "protect_above": protect_above}
    party = party_for(Yard(wood=12), "paint build build build sweep", expects="sing", **settings)
    assert choice(decide(party)) == ("best", expected)


@pytest.mark.parametrize("share", [0, 0.1, 0.3])
def test_guideline_4_untried_actions_are_tried_but_never_pass_their_share(share):
    party = party_for(Yard(wood=9999), "sweep", experiment=1, untried_share=share)
    untried = [record.plan[0].action not in ("sweep", "build") for record in keep_working(party, 30)]
    assert sum(untried) == round(30 * share)
    assert all(sum(untried[:n]) <= math.ceil(share * n) for n in range(31))


def test_guideline_4_the_mix_of_actions_stays_near_the_players():
    def painting(drift):
        party = party_for(Yard(wood=9999), "paint sweep", drift=drift)
        return sum(record.plan[0].action == "paint" for record in keep_working(party, 40)) / 40

    # The player paints one time in ten, and painting pays best.
    assert painting(drift=1) == 1
    assert painting(drift=0.2) == pytest.approx(0.3, abs=0.03)


def test_helping_joins_the_player_at_the_exact_spot():
    party = party_for(game := Yard(wood=99), "paint sweep", help=1, parallel=1)
    game.perform("player", "sweep", (6.3, 2.2))
    assert choice(decide(party)) == ("help", "sweep")
    assert game.doing("ally") == ("sweep", (6.3, 2.2))


def test_with_no_one_to_help_the_predicted_action_is_done_in_parallel():
    record = decide(party_for(Yard(wood=20), "paint", help=1, parallel=1))
    assert choice(record) == ("parallel", "build")
    assert record.prediction.region.contains(record.spot)


def test_when_all_seen_actions_block_an_untried_one_is_the_last_resort():
    party = party_for(game := Yard(wood=10), "paint")
    game.banned = ["chop", "sweep"]
    assert choice(decide(party)) == ("untried", "sing")


def test_an_experiment_replaces_the_choice_unless_it_would_block_the_player():
    for wood, expected in ((14, ("experiment", "paint")), (13, ("best", "sweep"))):
        assert choice(decide(party_for(Yard(wood), "chop sing sweep", experiment=1))) == expected


def test_an_experiment_does_not_replace_an_action_that_unblocks():
    assert choice(decide(party_for(Yard(), "chop", experiment=1))) == ("unblock", "chop")


def test_each_chance_comes_up_as_often_as_it_is_set_to():
    party = party_for(game := Yard(wood=1e9), "sweep", help=0.5, parallel=0.4, experiment=0.2, horizon=0)
    branches = Counter()
    for _ in range(400):
        game.jobs = {"player": ["sweep", HERE, 1]}
        branches[decide(party).branch] += 1 / 400
    assert branches == pytest.approx({"experiment": 0.2, "help": 0.4, "parallel": 0.16, "best": 0.24}, abs=0.06)


def test_unblocking_and_the_last_resort_can_be_turned_off():
    assert choice(decide(party_for(Yard(), "sweep chop", unblock=0))) == ("best", "chop")
    assert choice(decide(party_for(Yard(wood=10), untried=0))) == ("default", "")


def test_two_actions_in_a_row_find_what_neither_does_alone():
    jobs = {"sing": Job(), "sweep": Job(points=2), "chop": Job(wood=10, points=1), "paint": Job(cost=20, points=9)}

    class Workshop(Yard):
        def score(self):
            return self.points + 30 * (self.wood >= 20)

    def first_two(sequences):
        party = party_for(Workshop(jobs=jobs), "sweep chop", expects="sing", sequences=sequences, untried_share=0)
        return choice(keep_working(party, 1)[0]), choice(decide(party))

    assert first_two(0) == (("best", "sweep"), ("best", "sweep"))
    assert first_two(2) == (("best", "chop chop"), ("follow", "chop"))


def test_the_second_action_is_given_up_if_it_would_now_block_the_player():
    party = party_for(game := Yard(wood=99), "paint sweep", sequences=1)
    assert choice(keep_working(party, 1)[0]) == ("best", "paint paint")
    game.wood = 12
    assert choice(decide(party)) == ("best", "sweep sweep")


def test_companions_that_think_at_once_do_not_do_the_same_thing():
    party = party_for(game := Yard(wood=999), "paint sweep sing", budget=4)
    roots = [companion.tree(name, party) for name in "abc"]
    for _ in range(200):
        party.step()
        for root in roots:
            root.tick_once()
        assert party.work <= 4
    assert sorted(action for _, action, _ in game.log) == ["build", "paint", "sweep"]


def test_the_reserve_is_never_spent_and_can_be_changed():
    party = party_for(game := Yard(wood=23), "paint sweep", expects="sing", reserve={"wood": 16}, sequences=2)
    keep_working(party, 5)
    assert game.wood == 19
    game.wood = 3
    assert choice(decide(party))[1].startswith("sweep")
    game.wood, game.jobs, party.reserve = 19, {}, {}
    keep_working(party, 6)
    assert game.wood == 3


def test_feedback_multiplies_the_odds_of_the_last_branch_and_action():
    party = party_for(Yard(wood=99), parallel=0.9, help=0.5, feedback_rate=math.log(3), seed=1)
    assert choice(decide(party)) == ("parallel", "build")
    party.feedback(-1)
    assert party.chance("parallel") == pytest.approx(3 / 4)
    assert party.chance("parallel", "build") == pytest.approx(1 / 2)
    assert (party.chance("help"), party.chance("unblock", "build"), party.chance("experiment")) == (0.5, 1, 0)
    party.feedback(1, branch="best")
    assert party.chance("help") == pytest.approx(1 / 4)


def test_a_blamed_action_becomes_rare_and_can_be_forgiven():
    party = party_for(Yard(wood=9999), "paint sweep")

    def paintings():
        return sum(record.plan[0].action == "paint" for record in keep_working(party, 20))

    party.feedback(-1000, action="paint")
    assert paintings() <= 4
    party.feedback(6, action="paint")
    assert paintings() == 20


def test_a_query_picks_the_spot_among_those_that_are_possible_in_the_region():
    class Muddy(Yard):
        def is_possible(self, actor, action, spot):
            return super().is_possible(actor, action, spot) and spot[1] < 3

        def contexts(self, actor):
            return {"gate": (8, 4)}

    by_the_gate = eqs.Query(eqs.Points("spots"), eqs.Distance("gate").prefer_low())
    assert decide(party_for(Muddy(99), "paint", queries={"paint": by_the_gate})).spot == pytest.approx((10 / 3, 2))
    assert decide(party_for(Muddy(99), "paint")).spot == (2, 2)
    outside = eqs.Query(eqs.Points((7, 1)))
    assert choice(decide(party_for(Muddy(99), "paint", queries={"paint": outside}))) == ("best", "build")


def test_a_decision_shows_its_branch_prediction_and_scores():
    decision = decide(party_for(Yard(wood=12), "paint sweep")).explain()
    assert decision.reason.startswith("best, expecting the player to build in (0..4, 0..4)")
    assert (decision.choice.label, decision.choice.position) == ("sweep in (0..4, 0..4)", (2, 2))
    # The player's predicted building is worth 5, and sweeping 2.
    assert decision.choice.terms[:2] == (eqs.Term("simulated score", 7, 2), eqs.Term("player ready in", 0))


def test_py_trees_shows_the_branch_that_is_thinking():
    party = party_for(Yard(), "chop", budget=2)
    root = companion.tree("ally", party)
    for _ in range(2):
        party.step()
        root.tick_once()
    assert root.tip().name == "Unblock the predicted action"
    assert "Chance of unblock [o] -- 100%" in py_trees.display.ascii_tree(root, show_status=True)


@pytest.mark.parametrize("actions", [0, 1])
def test_too_short_a_trace_ends_in_the_default(actions):
    party = companion.Party(game := Yard(99), settings=companion.Settings(enter_after=2, adopt_after=1))
    for _ in range(actions):
        party.observe("build", HERE)
    root = companion.tree("ally", party, default=py_trees.behaviours.Running("loiter"))
    for _ in range(10):
        party.step()
        root.tick_once()
    assert (root.tip().name, party.is_ready, party.predict(), game.log) == ("loiter", False, None, [])


def test_no_possible_action_ends_in_the_default_until_the_pause_is_over():
    party = party_for(game := Yard(99), "sweep", pause=5)
    game.banned = list(JOBS)
    root = companion.tree("ally", party, default=py_trees.behaviours.Running("loiter"))
    tips = []
    for _ in range(6):
        party.step()
        root.tick_once()
        tips.append(root.tip().name)
        game.banned = []
    assert tips == ["loiter"] * 5 + ["Check again and act"]
    assert root.status is bt.Status.RUNNING


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: companion.Settings(help=1.5), "help must be a number from 0 to 1"),
        (lambda: companion.Settings(budget=0), "budget"),
        (lambda: companion.Settings(stride=0), "stride"),
        (lambda: companion.Party(object()), "needs a companion.Game"),
        (lambda: companion.Party(Yard(), settings={"help": 1}), "must be a companion.Settings"),
        (lambda: companion.Party(Yard(), reserve={"wod": 1}), 'Did you mean "wood"'),
        (lambda: companion.Party(Yard(), reserve=5), "names its resources"),
        (lambda: companion.Party(Yard(), queries={"biuld": eqs.Query(eqs.Points("spots"))}), 'Did you mean "build"'),
        (lambda: companion.Party(Yard(), queries={"build": print}), "must be an eqs.Query"),
        (lambda: companion.Party(Yard()).feedback(1, branch="hlep"), "branch must be one of"),
        (lambda: companion.Party(Yard()).set_state({"version": 99}), "Upgrade"),
        (lambda: companion.Party(Yard()).set_state({"version": 1}), "damaged"),
        (lambda: companion.tree("player", companion.Party(Yard())).tick_once(), "name of its own"),
        (lambda: companion.tree("ally").tick_once(), "pass the party"),
        (lambda: companion.tree(companion.Party(Yard())), "name and then its party"),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises(OutwitError, match=words):
        mistake()
