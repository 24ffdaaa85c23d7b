"""Checking guards without a window: set the scene, let game time pass, and assert. Run `pytest examples/crypt`."""

import math
from pathlib import Path

import guards
import learning
import pytest
import thief
from guards import TILE
from rules import CAUGHT, LEVEL, WON, Heist, state_of, step_guards

from outwit import bt

DT, CHAPEL = 0.1, 128
FAR_CORNER = (48, 560, CHAPEL)


@pytest.fixture
def heist():
    """The sexton walks east along the nave from (416, 152). The verger is in the east aisle, and the warden below."""
    return Heist(seed=1)


def let_pass(heist, seconds, **keys):
    for _ in range(round(seconds / DT)):
        heist.step(DT, **keys)


def wait_for(heist, guard, state, seconds=5):
    began = heist.world.time
    while state_of(guard) != state:
        assert heist.world.time < began + seconds, f"{guard.name} is still in {state_of(guard)}"
        heist.step(DT)
    return heist.world.time - began


def states(heist):
    return [state_of(guard) for guard in heist.world.agents]


def raise_the_alarm(heist):
    heist.thief.position = (560, 152, CHAPEL)
    wait_for(heist, heist.world.board["sexton"], "call")


def start_a_search(heist):
    raise_the_alarm(heist)
    heist.thief.position = FAR_CORNER
    wait_for(heist, heist.world.board["sexton"], "search")


def test_three_guards_walk_to_the_first_stops_of_their_rounds(heist):
    stops = {guard: list(guard.board["round"].shape.coords[:2]) for guard in heist.world.agents}
    for _ in range(160):
        heist.step(DT)
        for guard, left in stops.items():
            if left and math.dist(left[0], guard.position[:2]) < 8:
                del left[0]
    assert (list(stops.values()), states(heist)) == ([[]] * 3, ["patrol"] * 3)


def test_a_guard_grows_suspicious_before_he_calls_and_the_others_come_when_the_call_arrives(heist):
    sexton = heist.world.board["sexton"]
    heist.thief.position = (600, 152, CHAPEL)
    wait_for(heist, sexton, "suspicious")
    assert 0.3 <= sexton.awareness(heist.thief) < 1
    wait_for(heist, sexton, "call")
    let_pass(heist, 0.2)
    assert states(heist) == ["patrol", "call", "patrol"]
    let_pass(heist, 0.6)
    assert states(heist) == ["hunt"] * 3


def test_darkness_crouching_and_an_easy_game_each_buy_time():
    def awareness_after_a_moment(difficulty="normal", place=(416, 60), crouches=False):
        heist = Heist(difficulty)
        sexton = heist.world.board["sexton"]
        sexton.position, heist.thief.position = (place[0] - 4 * TILE, place[1], CHAPEL), (*place, CHAPEL)
        let_pass(heist, DT, crouches=crouches)
        return sexton.awareness(heist.thief)

    lit = awareness_after_a_moment()
    assert awareness_after_a_moment(place=(416, 360)) == pytest.approx(0.7 * lit)
    assert awareness_after_a_moment(crouches=True) == pytest.approx(0.7 * lit)
    assert 0 < awareness_after_a_moment("easy") < lit < awareness_after_a_moment("hard")


@pytest.mark.parametrize(("crouches", "state"), [(True, "patrol"), (False, "suspicious")])
def test_a_pew_hides_only_a_thief_who_crouches(heist, crouches, state):
    heist.thief.position = (500, 222, CHAPEL)
    let_pass(heist, 0.7, crouches=crouches)
    assert state_of(heist.world.board["sexton"]) == state


def test_a_stone_draws_the_guard_who_hears_it_and_then_he_goes_back(heist):
    sexton = heist.world.board["sexton"]
    heist.thief.position = (280, 60, CHAPEL)
    heist.throw((400, 60))
    landing, heist.thief.position = heist.stones[0].end, FAR_CORNER
    let_pass(heist, 3.5)
    assert (states(heist), sexton.distance_to(landing) < TILE) == (["patrol", "suspicious", "patrol"], True)
    wait_for(heist, sexton, "patrol")


def test_one_guard_gives_chase_and_the_others_make_for_places_of_their_own_around_the_thief(heist):
    raise_the_alarm(heist)
    let_pass(heist, 1.2)
    squad = heist.world.systems["watch"]
    assert squad.with_role("chaser") == [heist.world.board["sexton"]]
    first, second = (guard.order.goal for guard in squad.with_role("flanker"))
    assert math.dist(first, second) >= 4 * TILE
    assert all(2 * TILE < heist.thief.distance_to(post) < 9 * TILE for post in (first, second))
    let_pass(heist, 2)
    assert heist.ending == CAUGHT


def test_guards_who_lose_the_thief_search_apart_and_give_up_in_the_end(heist):
    heist.world.board["difficulty"] = "easy"
    start_a_search(heist)
    let_pass(heist, 3)
    assert states(heist) == ["search"] * 3
    first, second, third = (guard.board["post"] for guard in heist.world.agents)
    assert min(math.dist(first, second), math.dist(first, third), math.dist(second, third)) >= 4 * TILE
    let_pass(heist, 6)
    assert states(heist) == ["patrol"] * 3


def test_a_noise_in_mid_search_starts_the_hunt_again(heist):
    sexton = heist.world.board["sexton"]
    start_a_search(heist)
    heist.world.noise(sexton, TILE, source=heist.thief)
    let_pass(heist, 1)
    assert state_of(sexton) == "hunt"


def test_a_gem_is_a_goal_of_the_belief_until_a_guard_sees_that_it_is_gone(heist):
    on_the_altar = (680, 264, CHAPEL)
    heist.gems.remove(on_the_altar)
    let_pass(heist, 1)
    assert len(heist.world.board["belief"].goal_chances()) == 6
    let_pass(heist, 5)
    assert (heist.world.board["guarded"], len(heist.world.board["belief"].goal_chances())) == (heist.gems, 5)


def course_of(world, seconds):
    course = []
    for _ in range(round(seconds / DT)):
        step_guards(world, DT)
        course.append([(each.position, each.heading, each.root.tip().name) for each in world.agents])
    return course


def test_moving_the_unseen_thief_changes_no_guards_choice():
    def course_with_the_thief_at(place):
        heist = Heist(seed=1)
        raise_the_alarm(heist)
        heist.thief.position = place
        return course_of(heist.world, 8)

    course = course_with_the_thief_at(FAR_CORNER)
    assert course == course_with_the_thief_at((48, 560, 0))
    assert course != course_with_the_thief_at((560, 60, CHAPEL))


def test_a_save_in_mid_search_resumes_exactly(heist, tmp_path):
    start_a_search(heist)
    let_pass(heist, 1)
    path = heist.world.save(tmp_path / "search.json")
    loaded = bt.World.load(path, LEVEL, trees=[guards.guard, guards.visibility], systems=[guards.squad()], strict=True)
    assert [state_of(guard) for guard in loaded.agents] == ["search"] * 3
    assert course_of(loaded, 5) == course_of(heist.world, 5)


def test_a_scripted_thief_wins_an_easy_game():
    assert thief.play("easy", seed=0).ending == WON


def test_guards_who_have_learned_the_thiefs_first_gem_catch_it_there():
    habits, route = learning.blank_habits(), thief.Thief(Heist(), seed=1, habit=3).route
    for _ in range(5):
        habits.learn(route, learning.START)
    let_pass(heist := learning.expect(Heist(seed=1), habits), 0.5)
    assert route[0] in [guard.board["post"] for guard in heist.world.agents]
    thief.rob(heist, seed=1, habit=3)
    assert (heist.ending, heist.taken) == (CAUGHT, [])


def test_the_ai_is_short():
    assert len(Path(learning.__file__).read_text().splitlines()) < 40
    assert len(Path(guards.__file__).read_text().splitlines()) < 120
