"""A fighter's predictions of the others, as evidence."""

import functools

import pytest

from outwit import bt
from outwit.bt.plans import bayes
from outwit.common import OutwitError

ZONES = (2, 10, 25)
BRUTE = bayes.Tables(["hit"], persistence=6), bayes.Fighter([bayes.Skill("hit", "foe", range=20)], ZONES)
NURSE = (
    bayes.Tables(["mend"], target={"health": {3: 0.9}}),
    bayes.Fighter([bayes.Skill("mend", "ally", mana=5)], ZONES),
)
SEER = bayes.Fighter([bayes.Skill("ward", "ally")], ZONES, predict={"brute": BRUTE, "nurse": NURSE})


def add(world, name, team, *tags, at=(0, 0), **board):
    body = {"health": 100, "max_health": 100, "class": "tank", "health_rate": 0, "mana": 5}
    return world.add(name, at, team=team, tags=["character", *tags], board=body | board)


def seen(user, variable, fighter=SEER):
    return {each.name: values[variable] for each, values in fighter.situation(user).characters.items()}


@pytest.mark.parametrize(("brutes", "on_last", "on_others"), [(1, 1, 0), (2, 2, 0), (3, 2, 0), (4, 2, 1)])
def test_attackers_are_the_rounded_sum_of_each_ones_chances(brutes, on_last, on_others):
    """Among three, a brute stays on its last target with 6/8, and takes each other with 1/8."""
    world = bt.World()
    hero, elf, _ = (add(world, name, "red") for name in ("hero", "elf", "dwarf"))
    for number in range(brutes):
        add(world, f"orc{number}", "blue", "brute", last_target=elf)
    found = seen(hero, "attackers")
    assert [found[name] for name in ("elf", "dwarf", "hero", "orc0")] == [on_last, on_others, on_others, 0]


def test_a_move_helps_or_attacks_by_the_side_of_whoever_makes_it():
    world = bt.World()
    hero, orc = add(world, "hero", "red"), add(world, "orc", "blue", health=35)
    add(world, "elf", "red", "brute", last_target=orc), add(world, "shaman", "blue", "nurse")
    assert seen(hero, "attackers") == seen(hero, "helpers") == {"hero": 0, "orc": 1, "elf": 0, "shaman": 0}
    assert seen(hero, "threatens") == {"hero": "nobody", "orc": "nobody", "elf": "weak", "shaman": "nobody"}
    orc.board["health"] = 50
    assert seen(hero, "threatens")["elf"] == "strong"


def test_nothing_is_expected_of_the_user_the_dead_or_those_who_cannot_act():
    world = bt.World()
    hero = add(world, "hero", "red", "brute")
    add(world, "far", "blue", "brute", at=(0, 15)).position = 0, 21
    add(world, "dead", "blue", "brute", health=0), add(world, "spent", "blue", "nurse", mana=4)
    assert {*seen(hero, "attackers").values(), *seen(hero, "helpers").values()} == {0}


def test_an_observer_of_the_same_name_replaces_a_prediction():
    world = bt.World()
    fighter = bayes.Fighter(SEER.skills, ZONES, observe={"helpers": lambda user, other: 2}, predict=SEER.predict)
    assert seen(add(world, "hero", "red"), "helpers", fighter) == {"hero": 2}


def test_it_learns_to_ward_whoever_is_about_to_be_struck_and_a_fork_agrees(tmp_path):
    world = bt.World()
    party = [add(world, name, "red") for name in ("elf", "dwarf", "monk")]
    orc, choices = add(world, "orc", "blue", "brute"), []
    for victim in party[:2] * 3:
        orc.board["last_target"] = victim
        choices.append(bayes.Choice(SEER.situation(party[0]), victim, "ward"))
    stored = bayes.load_choices(bayes.save_choices(tmp_path / "play.json", choices))
    tables = bayes.learn(stored, bayes.Tables(["ward"], [*bayes.VARIABLES, *bayes.PREDICTED]), rounds=10)
    world.spawn(functools.partial(bayes.Choose, tables, SEER), team="red")
    orc.board["last_target"] = party[2]
    for each in (world.fork(), world):
        each.step(0.1)
        assert each.agents[0].board["target"].name == "monk"
    assert "attackers=1" in world.agents[0].decisions["Choose target and skill"].explain().reason


@pytest.mark.parametrize(
    ("predict", "message"),
    [
        ([BRUTE], "predict must be a mapping"),
        ({"brute": BRUTE[0]}, r"map a tag to \(tables, fighter\)"),
        ({"brute": BRUTE[::-1]}, 'Predicting "brute" takes bayes.Tables and a bayes.Fighter'),
        ({"brute": (BRUTE[0], NURSE[1])}, "differ in hit, mend"),
    ],
)
def test_a_bad_model_of_another_is_refused_at_once(predict, message):
    with pytest.raises(OutwitError, match=message):
        bayes.Fighter(SEER.skills, ZONES, predict=predict)
