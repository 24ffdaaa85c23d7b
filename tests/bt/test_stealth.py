"""Awareness, muffled noise, a belief, an influence map, a squad and a state machine in one game."""

import functools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from playing import idle, run
from shapely import box

from outwit import bt, eqs
from outwit.common import OutwitError

SAMPLE = Path(__file__).parents[1] / "samples" / "senses-2.json"
WALLS = [box(7, 0, 8, 3), box(7, 5, 8, 8)]
LEVEL = eqs.Level((0, 0, 16, 8), WALLS)
SEARCH = eqs.Query(eqs.LikelyPlaces(count=8), eqs.Reveals(range=4).prefer_high(), eqs.Heat("danger").prefer_low(0.1))


def in_light(agent, target):
    return target.board.get("light", 1.0)


def guard():
    look = bt.Sequence("look", True, [bt.RunQuery(SEARCH, into="place"), bt.TimeLimit(2, bt.MoveTo("place"))])
    states = {
        "post": bt.Selector("post", False, [bt.InFormation("column"), bt.Wait(math.inf)]),
        "search": bt.Selector("search", False, [bt.When(bt.HasRole("scout"), bt.MoveTo("belief")), look]),
        "chase": bt.TakeTurn(bt.MoveTo("spot", within=1)),
    }
    transitions = [
        ("*", bt.Aware("alert", into="spot"), "chase"),
        ("post", bt.Aware("suspicious"), "search"),
        ("chase", 3, "search"),
        ("search", 30, "post"),
    ]
    return bt.StateMachine("guard", states, transitions)


def watch(members=(), belief=None):
    return bt.Squad("watch", members, belief=belief, roles={"scout": lambda agent: -agent.id}, delay=0.5)


def game(level=LEVEL, floor=(), query_budget=100_000, **spawn):
    world = bt.World(level, seed=3, query_budget=query_budget)
    player = world.add("player", (13, 1, *floor), radius=0.3, board={"light": 0.8})
    sight = eqs.Param("difficulty", default=0.5).between(4, 10)
    senses = bt.Senses(
        sight=sight, fov=1.6, peripheral=3, near=1, detection=1, visibility=in_light, reaction=(0.1, 0.3)
    )
    spawn |= {"speed": 2, "radius": 0.3, "team": "guards", "senses": senses}
    guards = [world.spawn(guard, (4 - i, 2 + i, *floor), **spawn) for i in range(3)]
    belief = bt.Belief(world, player, speed=3, cell=1, guesses=60)
    belief.set_goals([(15, 7, *floor), (15, 1, *floor)])
    bt.Influence(world, "danger", cell=1, spread=1).stamp((12, 4, *floor), radius=3)
    world.add_system(watch(guards, belief))
    world.noise(player, 20, player, muffled=True)
    return world


def load(path, level=LEVEL, systems=None):
    return bt.World.load(path, level, [guard, in_light], [watch()] if systems is None else systems, strict=True)


def account(world):
    player, squad = world.entities.get(0), world.systems["watch"]
    guards = [(each.position, each.root.state, each.stage(), squad.role_of(each)) for each in world.agents]
    awareness = [player and each.awareness(player) for each in world.agents]
    return guards, awareness, *(world.board[name].snapshot().values.tolist() for name in ("belief", "danger"))


def play(world, seed, steps):
    """Steps of any length, with a player who sneaks about, and guards who fall."""
    rng = np.random.default_rng(seed)
    for _ in range(steps):
        dt, luck, place = rng.choice([0, 0.02, 0.1, 0.1, 0.1, 0.7]), rng.random(), rng.uniform((9, 1), (15, 7))
        if player := world.board["player"]:
            if luck < 0.2:
                player.position = *place, *player.position[2:]
                world.noise(player, 14, player, muffled=True)
            elif luck > 0.995:
                world.despawn(player)
        if 0.2 < luck < 0.22 and world.agents:
            world.agents[-1].enabled ^= True
        elif 0.22 < luck < 0.23 and world.agents:
            world.despawn(world.agents[0])
        world.step(dt)
    return account(world)


FLOORS = eqs.Level.stack({0: eqs.Level((0, 0, 16, 8)), 3: LEVEL}).with_link("stairs", (1, 1, 0), (14, 7, 3))
GAMES = [{}, {"query_budget": 4000, "think_rate": 5}, {"level": FLOORS, "floor": (3,)}]


@pytest.mark.parametrize("options", GAMES)
def test_forks_and_saves_go_on_exactly_at_any_moment(options, tmp_path):
    world = game(**options)
    for part in range(4):
        loaded = load(world.save(tmp_path / "s.json"), options.get("level", LEVEL))
        with world.fork() as fork:
            assert play(fork, part, 20) == play(loaded, part, 20) == play(world, part, 20)


def test_the_stored_search_opens_and_ends_with_the_player_found():
    world = load(SAMPLE)
    player, squad = world.board["player"], world.systems["watch"]
    assert [(each.root.state, each.stage()) for each in world.agents] == [("search", "suspicious")] * 3
    assert (squad.with_role("scout"), squad.belief) == ([world.agents[0]], world.board["belief"])
    assert world.board["danger"].at((12, 4)) > 0
    run(world, 1)
    assert all("waiting" in [noise.data for noise in each.take_events("noise")] for each in world.agents)
    run(world, 12)
    assert world.board["belief"].chance_near(player, 1) > 0.9
    assert any(each.look_for(player) for each in world.agents)


def names_in(state, path=""):
    for name, value in state.items():
        yield path + name
        if type(value) is dict and all(type(each) is str and not each.startswith("$") for each in value):
            yield from names_in(value, f"{path}{name}.") if name != "board" else ()


# Players' saves hold these. A name may be added here; changing or removing one needs an upgrade of old files.
STATES = {
    "belief": "cell bounds walker grid period due target watchers goals goals.places goals.weights goals.near "
    "goals.wander goals.once goals.pause settings settings.speed settings.stay settings.trip "
    "settings.notice settings.height settings.trust settings.doubt settings.foresight looked_at news_at "
    "tracker tracker.time tracker.clue tracker.clue.place tracker.clue.time tracker.clue.radius "
    "tracker.clue.came_from tracker.sightings tracker.unseen tracker.guesses tracker.guesses.wholes "
    "tracker.guesses.numbers tracker.guesses.visited tracker.guesses.weights tracker.guesses.stray "
    "tracker.guesses.random",
    "danger": "cell bounds walker grid period due half_life spread values largest time",
    "watch": "members standing leader belief board roles roles.held roles.due roles.ticket news news.under_way "
    "news.reported news.ticket turns turns.attack turns.attack.holders turns.attack.line "
    "turns.attack.holds march march.followers march.trail march.heading march.speed march.walked",
}


def test_the_names_in_the_states_of_maps_and_squads_stay(tmp_path):
    newer = STATES | {"belief": STATES["belief"].replace("settings.foresight", "settings.foresight settings.shy")}
    for path, pinned in ((SAMPLE, STATES), (load(SAMPLE).save(tmp_path / "s.json"), newer)):
        states = {each["name"]: each.get("state") for each in json.loads(path.read_text())["systems"]}
        assert {name: " ".join(names_in(states[name])) for name in STATES} == pinned


def stalker(belief, query):
    return bt.Sequence("stalk", True, [bt.RunQuery(query, into="place"), bt.MoveTo(belief), idle()])


def test_a_belief_that_a_tree_was_given_means_the_forks_own(tmp_path):
    world = bt.World(LEVEL)
    belief = bt.Belief(world, None, speed=0.01, cell=1, guesses=60, doubt=0)
    belief.saw((1.5, 1.5))
    query = eqs.Query(eqs.Points([(1, 1), (14, 6)]), eqs.Distance(belief).prefer_low())
    trees = {"closure": lambda: stalker(belief, query)}
    for factory in (trees["closure"], functools.partial(stalker, belief, query)):
        world.spawn(factory, (4, 4), speed=10)
    loaded = bt.World.load(world.save(tmp_path / "s.json", trees), LEVEL, trees | {"stalker": stalker})
    for twin in (world.fork(), loaded):
        twin.board["belief"].saw((14.5, 6.5))
        run(twin, 2)
        assert [(each.board["place"], each.position) for each in twin.agents] == [((14, 6), (14.5, 6.5))] * 2


def test_a_squad_on_a_board_is_saved_as_the_loaded_one(tmp_path):
    world = game()
    world.board["squad"] = world.systems["watch"]
    for twin in (world.fork(), load(world.save(tmp_path / "s.json"))):
        assert twin.board["squad"] is twin.systems["watch"]
    world.remove_system("watch")
    with pytest.raises(OutwitError, match=r'Squad in the key "squad" of the world\. It is not among'):
        world.save(tmp_path / "s.json")


def test_a_load_refuses_the_systems_of_a_running_world_and_leaves_them_whole(tmp_path):
    world = game()
    path = world.save(tmp_path / "s.json")
    for systems, message in [
        ([], "Pass a new one in systems="),
        ([watch(), world.board["belief"]], "a load makes its own"),
        ([world.systems["watch"]], "has members in another world"),
    ]:
        with pytest.raises(OutwitError, match=message):
            load(path, systems=systems)
    assert play(world, 0, 10) == play(game(), 0, 10)


def test_mixing_up_how_beliefs_and_squads_are_added_is_explained():
    world, other = game(), bt.World(LEVEL)
    other.add_system(world.board["belief"])
    unadded = watch([world.spawn(idle, (1, 1))])
    for mistake, message in [
        (lambda: world.add_system(world.board["belief"]), "adds itself"),
        (lambda: world.step(0.1), r"Call world.add_system\(squad\)"),
        (lambda: other.step(0.1), "is of another world"),
        (lambda: bt.Belief(world.board["player"], "guards", speed=1, cell=1), "takes the world first"),
        (lambda: bt.Squad(world, "watch"), r"as in world.add_system\(bt.Squad"),
        (lambda: watch(belief=world.board["danger"]), "must be a bt.Belief"),
        (lambda: unadded.with_role("scout"), r"Call world.add_system\(squad\)"),
    ]:
        with pytest.raises(OutwitError, match=message):
            mistake()


def test_work_that_cannot_wait_slows_waiting_queries_and_does_not_starve_them():
    def answers(stamps):
        world, query = (
            bt.World(LEVEL, query_budget=4000),
            eqs.Query(eqs.Grid(radius=3, spacing=0.5), eqs.Distance("self").prefer_low()),
        )
        danger, served = bt.Influence(world, cell=1), []
        for _ in range(40):
            world.spawn(lambda: bt.Sequence("ask", True, [bt.RunQuery(query, "place"), bt.Do(served.append)]), (4, 4))
        for _ in range(40):
            world.step(0.001)
            for _ in range(stamps):
                danger.stamp((1, 1))
        return len(served)

    assert 0.4 < answers(stamps=2) / answers(stamps=0) < 0.8
