import itertools
import math
import random
import warnings

import pytest
from playing import RUNNING, Count, flag, idle, run
from scipy.optimize import linear_sum_assignment

from outwit import bt, eqs
from outwit.bt.squads.assignment import assign
from outwit.common import OutwitError


def squad_of(count, tree=idle, world=None, spawn=None, **options):
    """They stand ten apart along x."""
    world = world or bt.World()
    agents = [world.spawn(tree, (10 * i, 0), **({"team": "red"} | (spawn or {}))) for i in range(count)]
    world.add_system(squad := bt.Squad("squad", agents, **options))
    return world, squad, agents


def test_the_board_lies_between_a_members_own_and_its_teams():
    world, squad, (a, b) = squad_of(2)
    world.add_system(other := bt.Squad("other", [c := world.spawn(idle, team="red")]))
    squad.join(stranger := world.spawn(idle, team="blue"))
    world.team_board("red")["spot"], world.team_board("blue")["hue"] = "team", "blue"
    squad.board["spot"], b.board["spot"], other.board["plan"] = "squad", "own", 1
    assert [each.board["spot"] for each in (a, b, c, stranger)] == ["squad", "own", "team", "squad"]
    assert (stranger.board["hue"], "hue" in a.board, "plan" in a.board) == ("blue", False, False)
    with pytest.raises(KeyError, match=r'Did you mean "plan"\? It has: plan, spot.$'):
        c.board["plam"]
    squad.leave(a)
    assert (a.board["spot"], bt.Squad.of(a), bt.Squad.of(c), squad.members) == ("team", None, other, (b, stranger))


def test_queries_and_subtrees_read_the_board_by_plain_name():
    query = eqs.Query(eqs.Ring(radius=eqs.Param("reach"), count=4), eqs.Distance("rally").prefer_low())
    world, squad, (agent,) = squad_of(1, lambda: bt.Subtree(bt.RunQuery(query, "spot"), {"spot": "spot"}))
    squad.board.update(rally=(0, 9), reach=2)
    world.step(1)
    assert agent.board["spot"] == pytest.approx((0, 2))


def test_observers_see_joining_writing_and_leaving_once_each():
    world, squad, _ = squad_of(0)
    agent, seen = world.spawn(idle), []
    agent.board.observe("key", lambda *change: seen.append(change[1:]))
    squad.board["key"] = 1
    squad.join(agent)
    squad.board["key"] = 2
    world.board["key"] = 3
    with world.fork() as future:
        future.systems["squad"].board["key"] = 9
        assert future.agents[0].board["key"] == 9
    squad.leave(agent)
    squad.board["key"] = 4
    assert seen == [(None, 1), (1, 2), (2, 3)]


class Observer(Count):
    saved = ()

    def setup(self):
        self.board.observe("key", lambda *_: self.board.update(changes=self.board.get("changes", 0) + 1))


def test_a_fork_does_not_pass_for_a_change_of_the_board():
    world, squad, _ = squad_of(1, Observer)
    squad.board["key"] = 1
    with world.fork() as future:
        future.systems["squad"].board["key"] = 2
        assert (future.agents[0].board["changes"], world.agents[0].board["changes"]) == (2, 1)


class Reader(Count):
    saved = ()

    def setup(self):
        self.read = self.board["key"]


def test_in_a_fork_or_a_load_the_board_is_there_for_a_setup(tmp_path):
    world, squad, (agent,) = squad_of(1)
    world.board["key"], squad.board["key"] = "the world's", "the squad's"
    world.replace_tree(agent, Reader)
    loaded = bt.World.load(world.save(tmp_path / "s.json"), None, [Reader], [bt.Squad("squad")], strict=True)
    assert [each.agents[0].root.read for each in (world, world.fork(), loaded)] == ["the squad's"] * 3


def hunt():
    world = bt.World(eqs.Level((-10, -10, 50, 10)))
    player = world.add("player", (45, 5))
    belief = bt.Belief(world, player, speed=1, cell=2, name="whereabouts", guesses=200)
    return *squad_of(2, world=world, spawn={"senses": bt.Senses(sight=3)}, belief=belief), belief


def test_the_members_that_stand_watch_for_the_belief_which_two_squads_may_share():
    world, squad, (a, b), belief = hunt()
    world.add_system(bt.Squad("other", [c := world.spawn(idle)], belief=belief))
    assert (belief.watchers, a.board["belief"], squad.belief) == ([a, b, c], belief, belief)
    a.enabled = False
    world.board["player"].position = 12, 1
    run(world, 0.3)
    assert set(belief.watchers) == {b, c}
    assert belief.chance_near((12, 1), 3) == pytest.approx(1)
    squad.leave(b)
    assert belief.watchers == [c]
    with pytest.raises(OutwitError, match="not in the world of"):
        bt.Squad("astray", [bt.World().spawn(idle)], belief=belief)


def test_a_fork_and_a_load_have_a_belief_of_their_own(tmp_path):
    world, _, agents, belief = hunt()
    run(world, 0.3)
    loaded = bt.World.load(world.save(tmp_path / "s.json"), world.level, [idle], [bt.Squad("squad")], strict=True)
    for twin in (world.fork(), loaded):
        squad, (a, b) = twin.systems["squad"], twin.agents
        assert squad.belief is a.board["belief"] is twin.systems["whereabouts"]
        squad.leave(a)
        assert (squad.belief.watchers, belief.watchers) == ([b], agents)


def watchers(**options):
    world, squad, agents = squad_of(3, spawn={"senses": bt.Senses(sight=3)}, **options)
    return world, squad, agents, world.add("player", (-2, 0))


def test_a_sighting_arrives_late_with_its_old_place_and_time_and_only_within_range():
    world, _, (a, b, c), player = watchers(delay=2, range=15)
    world.step(0.25)
    player.position = (-50, 0)
    run(world, 1.75, dt=0.25)
    assert b.last_known(player) is None
    world.step(0.25)
    assert b.last_known(player) == (player, (-2, 0), 2, 0.8, "report")
    assert b.take_events("report") == [("report", 0.25, (-2, 0), player, a)]
    run(world, 5)
    assert (c.last_known(player), b.take_events("report"), a.take_events("report")) == (None, [], [])


def test_reports_come_at_intervals_and_the_last_glimpse_is_among_them():
    world, _, (_, b, _), player = watchers(report_every=1)
    for step in range(1, 31):
        player.position = (-step / 10, 0) if step <= 14 else (-50, 0)
        world.step(0.1)
    assert [event.position[0] for event in b.take_events("report")] == [-0.1, -1.1, -1.4]


def test_old_news_does_not_overwrite_what_a_member_has_seen_since():
    world, _, (_, b, _), player = watchers(delay=1)
    world.step(0.1)
    player.position = (11, 0)
    world.step(0.1)
    player.position = (-50, 0)
    run(world, 2)
    assert (b.last_known(player).position, b.take_events("report")) == ((11, 0), [])


def test_members_and_allies_are_not_reported_and_reports_can_be_turned_off():
    world, _, (_, b) = squad_of(2, spawn={"senses": bt.Senses(sight=10, notices="all")})
    world.add("friend", (-2, 0), team="red")
    run(world, 1)
    assert b.take_events("report") == []
    world, _, (_, b, _), player = watchers(report_every=None)
    run(world, 1)
    assert b.last_known(player) is None


def test_news_outlives_its_teller_and_does_not_reach_one_who_has_left():
    world, squad, (a, b, c), player = watchers(delay=eqs.Param("lag"))
    squad.board["lag"] = 1
    world.step(0.1)
    world.despawn(a)
    squad.leave(c)
    run(world, 1)
    assert (b.last_known(player).position, c.last_known(player)) == ((-2, 0), None)


def test_tell_sends_a_kind_of_your_own_and_passes_on_an_event_as_it_was():
    def tree():
        tell = [bt.Tell("clue", "heard"), bt.Tell("help", data=lambda node: node.agent.id)]
        return bt.Sequence("s", True, [bt.Noticed("noise", into="heard"), bt.Wait(1), *tell])

    world, _, (a, b) = squad_of(2, tree, delay=1)
    player = world.add("player", (9, 9))
    world.noise((0, 1), 2, source=player)
    run(world, 3, dt=1)
    assert b.take_events("clue") == [("clue", 0, (0, 1), player, None)]
    assert (b.take_events("help"), a.take_events("help")) == ([("help", 2, (0, 0), a, a.id)], [])
    assert b.last_known(player).age == 3


@pytest.mark.parametrize("seed", range(3))
def test_the_assignment_is_as_good_as_scipys(seed):
    rng = random.Random(seed)
    for _ in range(150):
        members, counts = rng.randint(1, 9), [rng.choice([0, 1, 1, 2, 3, math.inf]) for _ in range(rng.randint(1, 5))]
        draw = rng.choice([lambda: rng.uniform(-5, 5), lambda: rng.randint(0, 2)])
        scores = [[None if rng.random() < 0.3 else draw() for _ in range(members)] for _ in counts]
        # A place in an earlier role is worth more than all that later ones could add.
        worth = [[0 if s is None else s + 100 * 12 ** (len(counts) - r) for s in row] for r, row in enumerate(scores)]
        places = [row for row, count in zip(worth, counts, strict=True) for _ in range(min(count, members))] or [[0]]
        best = sum(places[i][j] for i, j in zip(*linear_sum_assignment(places, maximize=True), strict=True))
        found = assign(scores, counts)
        assert sum(worth[role][member] for member, role in found.items()) == pytest.approx(best, abs=1e-6)
        assert all(list(found.values()).count(role) <= count for role, count in enumerate(counts))
        assert all(scores[role][member] is not None for member, role in found.items())


def by_key(key):
    return lambda agent: agent.board.get(key)


def test_roles_are_best_for_the_squad_as_a_whole_and_show_as_decisions():
    world, squad, (a, b, c) = squad_of(3, roles={"sniper": by_key("aim"), "medic": by_key("care")})
    a.board.update(aim=10, care=9)
    b.board.update(aim=9, care=1)
    world.step(0.1)
    assert [squad.role_of(each) for each in (a, b, c)] == ["medic", "sniper", None]
    decision = a.decisions["Role in squad"]
    assert (decision.choice.label, [each.score for each in decision.options]) == ("medic", [10, 9])
    assert c.decisions["Role in squad"].options[0].ruled_out == "is unfit"


@pytest.mark.parametrize("unit", [1, 32])
def test_a_role_changes_hands_only_past_the_margin(unit):
    roles = {"near": lambda agent: -unit * agent.distance_to(agent.board["player"])}
    world, squad, (a, b) = squad_of(2, roles=roles)
    player, holders = world.add("player"), []
    for x in (4.9, 5.1, 4.9, 5.5, 5.6, 4.9):  # 5.5 less a fifth is still under 4.5
        player.position = x, 0
        world.step(1)
        holders += squad.with_role("near")
    assert holders == [a, a, a, a, b, b]


@pytest.mark.parametrize("fall", ["despawn", "disable", "hurt", "leave"])
def test_a_role_is_given_again_at_once_when_its_holder_falls(fall):
    def tree():
        return bt.When(bt.HasRole("boss"), Count("bossed", RUNNING))

    roles = {"boss": lambda agent: -agent.id, "rest": (lambda _: 0, math.inf)}
    world, squad, (a, b, c) = squad_of(3, tree, roles=roles, able=lambda agent: not agent.board.get("hurt"))
    run(world, 0.2)
    assert (squad.with_role("boss"), squad.with_role("rest"), squad.leader) == ([a], [b, c], a)
    a.board["hurt"], a.enabled = fall == "hurt", fall != "disable"
    {"despawn": world.despawn, "leave": squad.leave}.get(fall, id)(a)
    run(world, 0.2)
    assert (squad.role_of(a), squad.with_role("boss"), squad.leader, b.board["bossed"]) == (None, [b], b, 1)
    assert (a in squad.members) == (fall in ("disable", "hurt"))


def test_reviews_and_reports_wait_for_the_work_budget():
    world, squads = bt.World(query_budget=300), []
    player = world.add("player", (-1, 0))
    for i in range(6):
        pair = [world.spawn(idle, (x, 0), team="red", senses=bt.Senses(sight=3)) for x in (0, 10)]
        squads.append(bt.Squad(f"squad {i}", pair, roles={"one": lambda _: 1}))
        world.add_system(squads[-1])

    def served():
        return sum(bool(s.with_role("one")) for s in squads), sum(bool(s.members[1].last_known(player)) for s in squads)

    world.step(0.01)
    assert served() == (1, 1)
    run(world, 0.12, dt=0.01)
    assert served() == (6, 6)


def attack():
    return bt.TakeTurn(bt.Sequence("attack", True, [Count("attacks"), bt.Wait(1)]))


def fighter():
    return bt.Selector("fight", False, [bt.When(lambda node: not node.board.get("calm"), attack()), idle()])


def fighter_with_memory():
    return bt.Selector("fight", True, [bt.When(lambda _: True, attack()), idle()])


def slow_fighter():
    return bt.Selector("fight", True, [attack(), bt.Wait(0.9)])


@pytest.mark.parametrize("think_rate", [None, 2])
@pytest.mark.parametrize("tree", [fighter, fighter_with_memory, slow_fighter])
def test_no_more_than_the_limit_attack_and_all_get_their_share(tree, think_rate):
    world, squad, agents = squad_of(5, tree, spawn={"think_rate": think_rate}, turns={"attack": 2})
    at_once = set()
    for _ in range(400):
        world.step(0.1)
        attackers = [each for each in agents if each.root.status is RUNNING and each.root.tip().name == "Wait 1 s"]
        assert set(attackers) == set(squad.with_turn())
        at_once.add(len(attackers))
    counts = [each.board["attacks"] for each in agents]
    assert max(at_once) == 2
    assert min(counts) >= 8
    # Where a turn would stand idle for a slow one, a quicker one may have the other turn meanwhile.
    assert max(counts) - min(counts) <= (5 if tree is slow_fighter and think_rate else 1)


@pytest.mark.parametrize("end", ["abort", "despawn", "replace", "disable", "leave"])
def test_a_turn_is_released_when_its_holder_stops(end):
    world, squad, (a, b) = squad_of(2, fighter)
    world.step(0.1)
    assert squad.with_turn() == [a]
    assert b.decisions["Turn to attack"].reason == "waits behind 0, while 1 of 1 turns are taken"
    a.board["calm"], a.enabled = end == "abort", end != "disable"
    {"despawn": world.despawn, "leave": squad.leave, "replace": lambda a: world.replace_tree(a, idle)}.get(end, id)(a)
    run(world, 0.2)
    assert (squad.with_turn(), b.decisions["Turn to attack"].choice.label) == ([b], repr(b))


def test_one_who_has_lost_interest_does_not_hold_up_the_line():
    world, squad, (_, b, c) = squad_of(3, fighter)
    run(world, 0.5)
    b.board["calm"] = True
    run(world, 0.6)
    assert squad.with_turn() == [c]


def test_the_limit_may_be_a_dial_and_each_squad_and_kind_has_its_own():
    def tree():
        return bt.Selector("s", False, [bt.TakeTurn(idle()), bt.TakeTurn(idle(), "throw"), idle()])

    turns = {"attack": eqs.Param("difficulty").between(1, 3), "throw": 1}
    world, squad, agents = squad_of(5, tree, turns=turns)
    world.add_system(other := bt.Squad("other", [world.spawn(tree, team="red") for _ in range(2)], turns=turns))
    world.board["difficulty"] = 0
    run(world, 0.2)
    assert (squad.with_turn(), squad.with_turn("throw"), len(other.with_turn())) == (agents[:1], agents[1:2], 1)
    world.board["difficulty"] = 1
    run(world, 0.5)
    assert (squad.with_turn(), squad.with_turn("throw")) == (agents[:3], agents[3:4])


def test_without_a_squad_only_a_turn_succeeds():
    world = bt.World()
    nodes = [lambda: bt.TakeTurn(Count()), lambda: bt.HasRole("any"), lambda: bt.Tell("help"), bt.InFormation]
    agents = list(map(world.spawn, nodes))
    world.step(1)
    assert "".join(each.root.status.name[0] for each in agents) == "SFFF"


def soldier():
    shoot = bt.When(bt.HasRole("gunner"), bt.When(flag("armed"), attack()))
    call = bt.Cooldown(0.7, bt.Sequence("call", True, [bt.Noticed("report", into="clue"), bt.Tell("ack", "clue")]))
    return bt.Selector("s", False, [call, shoot, bt.InFormation(), bt.Patrol([(0, 0), (9, 3)])])


def new_squad(name, members=()):
    roles = {"gunner": (lambda agent: -agent.distance_to(agent.board["player"]), 2)}
    return bt.Squad(name, members, roles=roles, delay=0.6, range=8, review_every=0.4)


def battle(budget):
    world = bt.World(seed=1, query_budget=budget)
    world.add("player", (6, 2))
    for name in ("first", "second"):
        senses = bt.Senses(sight=3, reaction=(0.1, 0.3))
        members = [
            world.spawn(soldier, (i, len(name)), speed=3, radius=0.3, team="red", senses=senses) for i in range(4)
        ]
        world.add_system(squad := new_squad(name, members), before="think" if name == "first" else None)
        squad.board.update(armed=True, notes=[members[1]])
    return world


def story(world, steps):
    seen, squads = [], [world.systems["first"], world.systems["second"]]
    for _ in range(steps):
        if world.steps == 30:
            world.despawn(squads[0].leader)
        world.step(0.1)
        seen += [(a.position, a.board.get("attacks"), repr(a.memories), repr(a.board["notes"])) for a in world.agents]
        seen += [repr((s.leader, s.with_turn(), s.with_role("gunner"))) for s in squads]
    return seen


@pytest.mark.parametrize(("steps", "budget"), [(0, 1e5), (14, 1e5), (23, 2500), (31, 1e5), (42, 2500)])
def test_forks_and_saves_go_on_exactly(steps, budget, tmp_path):
    world = battle(budget)
    story(world, steps)
    path = world.save(tmp_path / "save.json")
    loaded = bt.World.load(path, None, [soldier], [new_squad("first"), new_squad("second")], strict=True)
    with world.fork() as first:
        story(first, 7)
        first.systems["first"].board["notes"].append(1)
        assert bt.Squad.of(first.agents[-1]) is first.systems["second"]
    assert story(world.fork(), 30) == story(loaded, 30) == story(world, 30)
    assert any(each.board.get("attacks") for each in world.agents)


def test_a_patch_that_removes_a_node_or_a_role_frees_its_turn(tmp_path):
    world, _, _ = squad_of(1, attack, roles={"old": lambda _: 1})
    squad = world.systems["squad"]
    squad.join(world.spawn(fighter))
    run(world, 0.2)
    patched = bt.Squad("squad", roles={"new": lambda _: 1})
    with warnings.catch_warnings(action="ignore"):
        loaded = bt.World.load(world.save(tmp_path / "s.json"), None, {"attack": idle, "fighter": fighter}, [patched])
    assert patched.role_of(loaded.agents[0]) is None
    run(loaded, 1)
    assert (patched.with_turn(), len(patched.with_role("new"))) == ([loaded.agents[1]], 1)


@pytest.mark.parametrize(
    ("node", "message"),
    [
        (lambda: bt.HasRole("flankr"), 'no role "flankr". Did you mean "flanker"'),
        (lambda: bt.TakeTurn(idle(), "atack"), 'no turn "atack". Did you mean "attack"'),
    ],
)
def test_an_unknown_role_or_turn_is_named(node, message):
    world, _, _ = squad_of(1, node, roles={"flanker": lambda _: 1})
    with pytest.raises(bt.NodeError, match=message):
        world.step(1)


@pytest.mark.parametrize("score", [math.nan, math.inf, "high"])
def test_a_score_that_is_no_number_is_named(score):
    world, _, _ = squad_of(1, roles={"scout": lambda _: score})
    with pytest.raises(OutwitError, match='idle#0 for the role "scout"'):
        world.step(1)


def test_a_squad_that_was_never_added_says_so():
    world = bt.World()
    bt.Squad("squad", [world.spawn(attack)])
    # The step says so once, for a squad whose members have none of its nodes.
    for error in (OutwitError, bt.NodeError):
        with pytest.raises(error, match="add_system"):
            world.step(1)


def test_a_join_that_is_refused_changes_nothing():
    world, squad, (a,) = squad_of(1)
    taken = world.spawn(idle)
    bt.Squad("other", [taken])
    crowd = [world.add() for _ in range(100)]
    for newcomers, message in [
        ([taken], 'already in the squad "other"'),
        ([bt.World().spawn(idle)], "another world"),
        (["guard"], "agents or entities"),
        (crowd, "may have 100"),
    ]:
        with pytest.raises(OutwitError, match=message):
            squad.join(crowd[0], *newcomers)
        assert (squad.members, bt.Squad.of(crowd[0])) == ((a,), None)
    with pytest.raises(OutwitError, match="not in the squad"):
        squad.leader = taken


@pytest.mark.parametrize(
    "options",
    [
        *({"roles": each} for each in (["scout"], {"scout": 3}, {"scout": (len, 1.5)})),
        *({"turns": each} for each in (2, {"attack": -1})),
        *({key: value} for key, value in itertools.product(("delay", "range", "margin"), (-1, math.nan))),
        {"able": "health"},
        {"belief": "player"},
        {"review_every": 0},
    ],
)
def test_wrong_settings_are_refused(options):
    with pytest.raises(OutwitError):
        bt.Squad("squad", **options)
