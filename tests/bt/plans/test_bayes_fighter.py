"""Reading a fight from a world, and the nodes."""

import functools
import math

import pytest
from playing import FAILURE, SUCCESS, idle, run

from outwit import bt
from outwit.bt.plans import bayes
from outwit.common import OutwitError


def fighter(metre=1, **more):
    skills = [
        bayes.Skill("heal", "ally", mana=10, cooldown=2),
        bayes.Skill("jab", "foe", range=8 * metre),
        bayes.Skill("hex", "foe", adds="hexed"),
        bayes.Skill("cure", "self", removes="poison"),
    ]
    return bayes.Fighter(skills, zones=(2 * metre, 10 * metre, 25 * metre), **more)


FIGHTER = fighter()
TABLES = bayes.Tables(
    ["heal", "jab", "hex", "cure"], target={"dying": {True: 0.9}}, prior=[0.3, 0.4, 0.2, 0.1], persistence=2
)


def arena(tree=idle, metre=1):
    world = bt.World(seed=4)
    world.add_system(bayes.Vitals(), before="think")
    board = {"health": 100, "max_health": 100, "class": "tank"}
    hero = world.spawn(tree, name="hero", team="red", tags=["character"], board=board | {"mana": 25})
    elf = world.add("elf", (2 * metre, 0), team="red", tags=["character"], board=board)
    orc = world.add("orc", (0, 8 * metre), team="blue", tags=["character"], board=board)
    return world, hero, elf, orc


@pytest.mark.parametrize("metre", [1, 32])
def test_a_character_is_read_from_its_board_in_any_unit(metre):
    _, hero, elf, orc = arena(metre=metre)
    orc.board.update(health=39.9, resists={"nature", "fire"})
    seen = fighter(metre, observe={"name": lambda user, other: other.name}).situation(hero).characters
    assert seen[orc] == {
        **{"ally": False, "class": "tank", "health": 3, "distance": "close", "trend": "steady", "dying": False},
        **{"resists": "fire+nature", "name": "orc"},
    }
    assert [seen[elf][name] for name in ("ally", "health", "distance", "resists")] == [True, 9, "contact", "none"]


@pytest.mark.parametrize("dt", [0.02, 0.5])
def test_the_health_rate_does_not_depend_on_the_frame_rate(dt):
    world, _, elf, _ = arena()
    world.step(dt)
    for _ in range(round(3 / dt)):
        elf.board["health"] -= 10 * dt
        world.step(dt)
    world.step(0)
    assert elf.board["health_rate"] == pytest.approx(-10 * (1 - math.exp(-1)))


@pytest.mark.parametrize(
    ("rate", "incoming", "trend", "dying"),
    [(-9, 0, "falling", False), (-10, 0, "falling", True), (-1, 0, "steady", False), (30, 40, "rising", True)],
)
def test_dying_means_that_losses_and_announced_blows_kill_within_the_horizon(rate, incoming, trend, dying):
    _, hero, elf, _ = arena()
    elf.board.update(health=40, health_rate=rate, incoming=incoming)
    seen = FIGHTER.situation(hero).characters[elf]
    assert (seen["trend"], seen["dying"]) == (trend, dying)


def test_each_obstacle_has_its_reason():
    _, hero, elf, orc = arena()
    assert FIGHTER.why_not(hero, "jab", orc) == FIGHTER.why_not(hero, "heal", hero) == ""
    hero.board["mana"], orc.board["effects"], orc.position = 9, {"hexed"}, (0, 8.1)
    unavailable = FIGHTER.situation(hero).unavailable
    assert unavailable[orc] == {
        "heal": "only for allies",
        "jab": "out of range",
        "hex": "hexed is already present",
        "cure": "only for oneself",
    }
    assert (unavailable[elf]["heal"], unavailable[elf]["jab"]) == ("short of mana", "only for foes")
    assert unavailable[hero]["cure"] == FIGHTER.why_not(hero, "cure", hero) == "there is no poison to remove"


def test_using_a_skill_costs_mana_starts_its_cooldown_and_sets_the_previous_target():
    world, hero, elf, _ = arena()
    FIGHTER.use(hero, "heal", elf)
    assert (hero.board["mana"], FIGHTER.situation(hero).previous) == (15, elf)
    run(world, 1.9)
    with pytest.raises(OutwitError, match="cooling down"):
        FIGHTER.use(hero, "heal", elf)
    run(world, 0.1)
    assert FIGHTER.why_not(hero, "heal", elf) == ""


def test_the_dead_and_the_departed_are_not_targets():
    world, hero, elf, orc = arena()
    FIGHTER.use(hero, "jab", orc)
    elf.board["health"] = 0
    world.despawn(orc)
    situation = FIGHTER.situation(hero)
    assert (list(situation.characters), situation.previous) == ([hero], None)
    assert FIGHTER.why_not(hero, "heal", elf) == FIGHTER.why_not(hero, "jab", orc) == "not a living character"


def test_choose_writes_the_pair_explains_it_and_fails_when_there_is_none():
    world, hero, elf, orc = arena(functools.partial(bayes.Choose, TABLES, FIGHTER, name="fight"))
    world.step(0.1)
    assert (hero.root.status, hero.board["target"], hero.board["skill"]) == (SUCCESS, orc, "jab")
    elf.board["incoming"] = 100
    world.step(0.1)
    choice = hero.decisions["fight"].explain().choice
    assert (hero.board["target"], choice.label, choice.position) == (elf, "heal on elf#1", (2, 0))
    hero.board["mana"] = orc.board["health"] = 0
    world.step(0.1)
    assert (hero.root.status, hero.board["target"], hero.board["skill"]) == (FAILURE, None, None)


def test_predict_sees_the_fight_from_the_other_side_until_that_player_is_gone():
    world, hero, elf, orc = arena(functools.partial(bayes.Predict, "orc", TABLES, FIGHTER))
    orc.board.update(mana=0, last_target=elf)
    elf.position = (0, 1)
    world.step(0.1)
    assert (hero.board["predicted_target"], hero.board["predicted_skill"]) == (elf, "jab")
    assert hero.decisions["Predict orc"].explain().choice.label == "jab on elf#1"
    world.despawn(orc)
    world.step(0.1)
    assert (hero.root.status, hero.board["predicted_target"], hero.decisions) == (FAILURE, None, {})


def brawler():
    def act(node):
        FIGHTER.use(node.agent, node.board["skill"], node.board["target"])
        node.board["target"].board["health"] -= 1
        node.board["moves"] = [*node.board.get("moves", ()), (node.board["skill"], node.board["target"].name)]

    return bt.Sequence("brawl", memory=False, children=[bayes.Choose(TABLES, FIGHTER, sample=True), bt.Do(act)])


def test_a_sampling_fighter_continues_exactly_in_a_fork_and_a_save(tmp_path):
    world, *_ = arena(brawler)
    run(world, 0.5)
    loaded = bt.World.load(world.save(tmp_path / "save.json"), None, [brawler], [bayes.Vitals()])
    ends = []
    for each in (world.fork(), loaded, world):
        run(each, 3)
        ends.append((each.board["hero"].board["moves"], each.board["orc"].board["health_rate"]))
    assert ends[0] == ends[1] == ends[2]
    assert {skill for skill, _ in ends[0][0]} == {"heal", "jab", "hex"}


def test_a_world_without_vitals_says_how_to_get_a_trend():
    hero = bt.World().add(tags=["character"], board={"health": 1, "max_health": 1, "mana": 0})
    with pytest.raises(OutwitError, match=r"add_system\(bayes.Vitals"):
        FIGHTER.situation(hero)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: bayes.Skill("jab", "enemy"), "one of ally, foe"),
        (lambda: bayes.Skill("jab", mana=-1), "mana of jab"),
        (lambda: bayes.Fighter(FIGHTER.skills, zones=(9, 5, 1)), "three rising distances"),
        (lambda: bayes.Fighter(["jab"], zones=(1, 2, 3)), "list of bayes.Skill"),
        (lambda: bayes.Choose(bayes.Tables(["heal", "jab", "hex"]), FIGHTER), "differ in cure"),
        (lambda: FIGHTER.why_not(arena()[1], "jab", arena()[3]), "not of this world"),
        (lambda: FIGHTER.why_not(arena()[1], "jba", None), 'Did you mean "jab"'),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(OutwitError, match=message):
        mistake()


def test_the_dead_cannot_act_and_the_worlds_keys_are_no_ones_wounds():
    world, hero, elf, orc = arena()
    world.board["incoming"], orc.board["effects"] = 500, "unhexed"
    assert (FIGHTER.situation(hero).characters[elf]["dying"], FIGHTER.why_not(hero, "hex", orc)) == (False, "")
    hero.board["health"] = 0
    assert FIGHTER.why_not(hero, "hex", orc) == "the user is dead"


def test_vitals_that_watch_another_tag_are_reported():
    _, hero, _, _ = arena()
    hero.tags = ["unit"]
    with pytest.raises(OutwitError, match="Vitals"):
        fighter(tag="unit").situation(hero)
