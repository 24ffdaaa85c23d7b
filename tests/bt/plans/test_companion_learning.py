import json

import pytest
from companion_games import Job, Yard, choice, decide, keep_working, party_for

from outwit.bt.plans import companion

CHORES = {"build": Job(), "sweep": Job(points=3), "sing": Job(points=2)}


def done(records):
    return [record.plan[0].action for record in records]


class Misleading(Yard):
    """Its copies give no points for a building. The real game gives `truth`."""

    truth = 0

    def advance(self, dt):
        self.points += self.truth * sum(job[0] == "build" for job in self.jobs.values())
        super().advance(dt)

    def copy(self, seed):
        twin = super().copy(seed)
        twin.truth = 0
        return twin


def learning_party(truth, **settings):
    game = Misleading(jobs=CHORES)
    game.truth = truth
    return party_for(game, "sweep", **{"parallel": 0.5, "learning_rate": 0.5, **settings})


@pytest.mark.parametrize(("truth", "low", "high"), [(0, 0, 0.15), (9, 0.85, 1)])
def test_a_branch_gains_or_loses_chance_by_what_really_came_of_it(truth, low, high):
    keep_working(party := learning_party(truth), 25)
    assert low < party.chance("parallel") < high


def test_a_chance_moves_by_the_merit_of_an_outcome():
    party = learning_party(0, parallel=0)
    keep_working(party, 1)
    party.settings = companion.Settings(**vars(party.settings) | {"parallel": 1})
    keep_working(party, 2)
    party.settings = companion.Settings(**vars(party.settings) | {"parallel": 0.5})
    # Sweeping brought 3 and building 0, which is one deviation worse: the odds fall by e to the 0.5.
    assert party.chance("parallel") == pytest.approx(1 / (1 + 1.64872), abs=1e-5)


def test_by_default_nothing_is_learnt():
    keep_working(party := learning_party(0, learning_rate=0), 12)
    assert (party.chance("parallel"), party.routines) == (0.5, [])


def taught(**settings):
    """It has had to chop, paint and sweep in turn, three times over."""
    jobs = {"build": Job(points=-1), "chop": Job(wood=4), "paint": Job(cost=4, points=9), "sweep": Job(points=1)}
    party = party_for(Yard(jobs=jobs), "chop paint sweep", **{"routines": 2, "longest_routine": 2, **settings})
    for allowed in ["sweep", "sweep", "chop", "paint"] * 3 + ["sweep"]:
        party.game.banned = [action for action in ("chop", "paint", "sweep") if action != allowed]
        keep_working(party, 1)
    party.game.banned = []
    return party


def test_a_run_that_turned_out_well_becomes_an_action_though_its_first_step_looks_poor():
    party = taught()
    assert ("chop", "paint") in party.routines
    assert ("sweep", "sweep") not in party.routines
    assert list(map(choice, keep_working(party, 2))) == [("best", "chop paint"), ("follow", "paint")]


@pytest.mark.parametrize("settings", [{"routines": 0}, {"merge_after": 4}])
def test_without_a_routine_it_keeps_to_what_pays_at_once(settings):
    assert done(keep_working(taught(**settings), 2)) == ["sweep", "sweep"]


def test_a_companion_that_does_not_follow_decides_afresh():
    records = keep_working(taught(follow=False), 2)
    assert (done(records), [record.branch for record in records]) == (["chop", "paint"], ["best", "best"])


def test_what_was_learnt_survives_json_even_in_the_middle_of_a_long_routine():
    settings = {"longest_routine": 3, "routines": 9, "learning_rate": 1, "likeness": 0.1, "horizon": 6}
    party, other = taught(**settings), party_for(Yard(jobs=taught().game.table), **{**settings, "routines": 9})
    assert len(keep_working(party, 1)[0].plan) == 3
    other.game.set_state(party.game.get_state())
    other.set_state(json.loads(json.dumps(party.get_state())))
    assert list(map(choice, keep_working(other, 4))) == list(map(choice, keep_working(party, 4)))
    assert json.dumps(other.get_state()) == json.dumps(party.get_state())


@pytest.mark.parametrize(("likeness", "sweeps"), [(0, 20), (2, 11), (100, 6)])
def test_likeness_trades_score_for_the_players_mix(likeness, sweeps):
    # A quarter of the player's mix is sweeping. It is a point better, so it grows until 2 x excess x likeness is 1.
    party = party_for(Yard(jobs=CHORES), "sweep sweep sweep sing", expects="sing", untried_share=0, likeness=likeness)
    records = keep_working(party, 20)
    assert done(records).count("sweep") == pytest.approx(sweeps, abs=1)
    for option in records[-1].explain().options:
        assert option.score == pytest.approx(sum(term.contribution or 0 for term in option.terms))


@pytest.mark.parametrize(("may_wait", "expected"), [(False, "smash"), (True, "")])
def test_it_may_wait_when_every_action_does_harm(may_wait, expected):
    party = party_for(Yard(jobs={"smash": Job(points=-1)}), expects="smash", may_wait=may_wait)
    assert choice(decide(party)) == ("best", expected)


@pytest.mark.parametrize(("untried_share", "expected"), [(1, "sweep"), (0, "sing")])
def test_a_game_can_suggest_places_and_untried_actions_within_their_cap(untried_share, expected):
    game = Yard(jobs=CHORES)
    game.regions_to_try = lambda actor, action: [(6, 2, 8, 4)] if action == "sweep" else []
    record = decide(party_for(game, expects="sing", untried_share=untried_share))
    assert choice(record) == ("best", expected)
    assert (record.spot == (7, 3)) == (expected == "sweep")
