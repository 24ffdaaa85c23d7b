import copy
import functools
import json
from pathlib import Path

import pytest
from companion_games import HERE, Yard, choice, decide, party_for

from outwit import bt
from outwit.bt.plans import companion
from outwit.common import OutwitError

LIVELY = {"help": 0.3, "parallel": 0.3, "experiment": 0.2, "sequences": 2, "budget": 7, "retrain_every": 2}
SAMPLE = Path(__file__).parents[2] / "samples" / "companion-1.json"


def scores(record):
    return [(option.label, option.score) for option in record.explain().options]


def begin_thinking(party):
    root = companion.tree("ally", party)
    for _ in range(2):
        party.step()
        root.tick_once()
    assert not party.decisions
    return root


def finish_thinking(party, root):
    while not party.decisions:
        party.step()
        root.tick_once()
    return party.decisions["ally"]


def play(party, steps, first=0):
    """Let the player and a companion work, and return all that they began."""
    game, root, before = party.game, companion.tree("ally", party), len(party.game.log)
    for step in range(first, first + steps):
        action = ("chop", "build", "chop", "paint", "sweep")[step // 4 % 5]
        if not game.doing("player") and game.is_possible("player", action, HERE):
            game.perform("player", action, (step % 8, 1))
            party.observe(action, (step % 8, 1))
        party.step()
        root.tick_once()
        game.advance(0.25)
    return game.log[before:]


def test_every_candidate_meets_the_same_luck():
    record = decide(party_for(Yard(wood=99, luck=1000), "sing paint sweep"))
    assert record.explain().choice.terms[0].value > 100
    assert sorted(score for _, score in scores(record)) == pytest.approx([0, 1, 2, 5, 9])


def test_thinking_leaves_the_live_game_as_it_was():
    party = party_for(game := Yard(wood=99, luck=1), "sing paint sweep", budget=3, sequences=2)
    game.perform("player", "chop", HERE)
    root, before = companion.tree("ally", party), (game.get_state(), game.rng.getstate())
    while not party.decisions:
        assert (game.get_state(), game.rng.getstate()) == before
        party.step()
        root.tick_once()
    assert [entry[:2] for entry in game.log] == [("player", "chop"), ("ally", "paint")]


@pytest.mark.parametrize("budget", [1, 3, 7])
def test_the_budget_spreads_the_work_and_does_not_change_the_answer(budget):
    advanced = []

    class Counted(Yard):
        def advance(self, dt):
            advanced.append(dt)
            super().advance(dt)

    party = party_for(Counted(wood=99, luck=1), "sing paint", budget=budget)
    root, works = companion.tree("ally", party), []
    while not party.decisions:
        before = len(advanced)
        party.step()
        root.tick_once()
        works.append(party.work)
        assert len(advanced) - before <= party.work <= budget
    # Waiting and three candidates, each one start and four steps.
    assert sum(works) == 4 * 5
    assert scores(party.decisions["ally"]) == scores(decide(party_for(Yard(wood=99, luck=1), "sing paint")))


def test_candidates_are_capped_without_leaving_out_a_rare_action():
    party = party_for(Yard(wood=99), "paint", candidates=3, smallest_region=1)
    for x in range(8):
        party.observe("build", (x, 3))
    labels = [label.split()[0] for label, _ in scores(decide(party))]
    assert sorted(labels) == ["build", "build", "paint", "wait"]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda party: party.game.banned.append("paint"), "it is no longer possible"),
        (lambda party: setattr(party, "reserve", {"wood": 98}), "it is no longer possible"),
        (lambda party: setattr(party.game, "wood", 12), "it would now block the player"),
    ],
)
def test_a_decision_is_checked_again_before_it_is_acted_on(change, why):
    party = party_for(game := Yard(wood=99), "paint sweep", budget=2)
    root = begin_thinking(party)
    change(party)
    record = finish_thinking(party, root)
    assert (choice(record), record.dropped, record.explain().choice, game.log) == (("best", "paint"), why, None, [])
    assert choice(decide(party)) in [("best", "sweep"), ("best", "build")]


def test_an_interrupted_decision_starts_afresh():
    party = party_for(game := Yard(wood=99), "paint sweep", budget=2)
    root = begin_thinking(party)
    root.stop(bt.Status.INVALID)
    game.wood = 12
    assert choice(finish_thinking(party, root)) == ("best", "sweep")


@pytest.mark.parametrize(
    ("method", "broken", "words"),
    [
        ("advance", lambda self, dt: 1 / 0, 'Simulating "wait" .* raised ZeroDivisionError'),
        ("score", lambda self: float("nan"), "score must be a number"),
        ("copy", lambda self, seed: self, "must return a new, independent game"),
        ("copy", lambda self, seed: [][0], "Copying the game .* raised IndexError"),
    ],
)
def test_a_simulation_that_fails_is_a_clear_error_and_the_companion_recovers(method, broken, words, monkeypatch):
    party = party_for(game := Yard(wood=99), "paint")
    with monkeypatch.context() as patch:
        patch.setattr(Yard, method, broken)
        with pytest.raises(OutwitError, match=words):
            decide(party)
    assert (game.wood, game.log) == (99, [])
    assert choice(decide(party)) == ("best", "paint")


def test_a_seed_replays_exactly_and_another_does_not():
    first, again, other = (play(party_for(Yard(), seed=seed, **LIVELY), 100) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("saved_at", [21, 34, 47, 58])
def test_a_party_goes_on_exactly_from_json_or_a_deep_copy(saved_at):
    party = party_for(game := Yard(), seed=3, adopt_after=6, **LIVELY)
    party.feedback(-2, action="chop")
    play(party, saved_at)
    state, twin = json.loads(json.dumps(party.get_state())), copy.deepcopy(party)
    loaded = companion.Party(Yard(), settings=party.settings, seed=99)
    loaded.game.set_state(game.get_state())
    loaded.set_state(state)
    assert play(loaded, 50, saved_at) == play(twin, 50, saved_at) == play(party, 50, saved_at)


def test_the_first_format_still_loads_in_the_middle_of_a_decision():
    party = companion.Party(Yard(wood=99), settings=party_for(Yard(), budget=2).settings)
    party.set_state(json.loads(SAMPLE.read_text()))
    assert party.trace.counts == {"paint": 1, "sweep": 1, "build": 8}
    assert choice(decide(party)) == ("best", "paint")


class Errands(companion.Game):
    """A game that lives in a `bt.World`, and looks ahead on forks of it. Points go to whoever is by the well."""

    bounds, actions = (0, 0, 8, 4), ("go",)

    def __init__(self, world):
        self.world = world

    def features(self):
        return {}

    def is_possible(self, actor, action, spot):
        return True

    def perform(self, actor, action, spot):
        self.world.board[actor].move_to(spot)

    def doing(self, actor):
        order = self.world.board[actor].order
        return order and companion.Act("go", order.goal)

    def advance(self, dt):
        self.world.step(dt)

    def score(self):
        return -self.world.board["ally"].distance_to((7, 2))

    def copy(self, seed):
        fork = self.world.fork()
        for agent in fork.agents:
            agent.enabled = False
        return Errands(fork)

    def close(self):
        self.world.close()


def test_a_game_in_a_world_looks_ahead_on_forks_and_the_agent_shows_its_decision():
    world = bt.World()
    world.spawn(functools.partial(bt.Wait, 99), name="player")
    party = companion.Party(Errands(world), settings=party_for(Yard(), budget=4).settings)
    world.add_system(party, before="think")
    ally = world.spawn(functools.partial(companion.tree, "ally"), at=(4, 2), name="ally")
    for spot in [(7, 1), (1, 1), (1, 1)]:
        party.observe("go", spot)
    while not ally.decisions:
        assert ally.position == (4, 2)
        world.step(0.1)
    assert ally.decisions["companion"].explain().choice.position == ally.order.goal == (6, 2)
    world.despawn(ally)
    assert party.get_state()["minds"] == {}


def test_a_fork_never_touches_a_party_that_the_factory_was_given():
    world, party = bt.World(), party_for(Yard(), seen="chop")
    world.add_system(party, before="think")
    world.spawn(functools.partial(companion.tree, "ally", party), name="ally")
    before, fork = (party.get_state(), party.game.get_state()), world.fork()
    for _ in range(20):
        fork.step(0.1)
    assert "ally" in fork.systems["party"].decisions
    assert (party.get_state(), party.game.get_state()) == before


def test_every_copy_of_the_game_is_closed(monkeypatch):
    open_copies, make_copy = [], Yard.copy
    monkeypatch.setattr(Yard, "copy", lambda game, seed: open_copies.append(make_copy(game, seed)) or open_copies[-1])
    monkeypatch.setattr(Yard, "close", lambda game: open_copies.remove(game))
    assert decide(party_for(Yard(), seen="chop")).plan
    assert open_copies == []
