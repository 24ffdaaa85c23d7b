import os
import subprocess
import sys
from collections import Counter

import pytest
from playing import run

from outwit import bt, tools
from outwit.bt.plans import bayes
from outwit.common import OutwitError
from outwit.scenes import raid
from outwit.scenes.raid import druids, roles, rules, seer

AUTHORED = bayes.Tables.load(druids.SHIPPED["bayes"])
WEIGHTS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.99)


def character(ally, kind, health, distance="close", trend="steady", dying=False):
    rest = {"resists": "none", "ailment": "none", "drained": False}
    return {"ally": ally, "class": kind, "health": health, "distance": distance, "trend": trend, "dying": dying} | rest


def crisis(weight, add_is_dying, unavailable=None):
    """The tank is dying, the druid was attacking the Lich, and `weight` is P(dying | target)."""
    cast = {
        "druid": character(True, "healer", 9, "contact"),
        "tank": character(True, "tank", 1, trend="falling", dying=True),
        "rogue": character(True, "contact", 8),
        "hunter": character(True, "ranged", 9),
        "priest": character(True, "healer", 9),
        "lich": character(False, "tank", 7, "far", "falling"),
        "add": character(False, "contact", 1 if add_is_dying else 6, trend="falling", dying=add_is_dying),
    }
    return AUTHORED.revised(target={"dying": {True: weight}}).infer(bayes.Situation(cast, "lich", unavailable or {}))


def likeliest(probabilities):
    return max(probabilities, key=probabilities.get)


def test_the_authored_druid_keeps_its_target_at_four_to_one_and_prefers_foes_at_six_to_four():
    same = dict.fromkeys("abcdefg", character(True, "tank", 5))
    assert list(AUTHORED.infer(bayes.Situation(same, "a")).targets.values()) == pytest.approx([0.4] + [0.1] * 6)
    even = {"class": [0.25] * 4, "health": [0.1] * 10, "distance": [0.25] * 4}
    sides = {"foe": character(False, "tank", 5), "ally": character(True, "tank", 5)}
    assert AUTHORED.revised(target=even).infer(bayes.Situation(sides)).targets["foe"] == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("add_is_dying", "target", "skills"),
    [(False, "tank", {"small_heal", "big_heal"}), (True, "add", {"small_dd", "big_dd"})],
)
def test_weighing_death_more_turns_the_druid_from_the_lich_to_the_dying(add_is_dying, target, skills):
    low, *_, high = beliefs = [crisis(weight, add_is_dying) for weight in WEIGHTS]
    assert low.best() == (likeliest(low.targets), likeliest(low.skills)) == ("lich", "debuff_armor")
    assert high.best() == (likeliest(high.targets), likeliest(high.skills))
    assert high.best().target == target
    assert high.best().skill in skills
    rising = [belief.targets[target] for belief in beliefs]
    assert rising == sorted(rising)


def test_the_druid_damages_the_lich_when_the_debuff_is_already_there():
    assert crisis(0.1, False, {"lich": {"debuff_armor": "already present"}}).best() == ("lich", "dot")


def test_the_bayesian_druids_win_more_than_the_baselines():
    wins = {
        druid: tools.simulate("raid", 8, 7, {"druid": druid}).mean().mean
        for druid in ("bayes", "learned", "heal-only", "random")
    }
    assert min(wins["bayes"], wins["learned"]) > wins["heal-only"] > wins["random"]


def accuracy(tables, choices):
    return sum(tables.infer(each.situation).best() == (each.target, each.skill) for each in choices) / len(choices)


def test_a_pupil_predicts_and_plays_like_its_own_teacher(tmp_path):
    held_out, pupils, attack_shares = {}, {}, {}
    for teacher in ("medic", "striker"):
        games = [raid.choices(seed, {"druid": teacher}) for seed in range(50, 64)]
        held_out[teacher] = [choice for game in games[10:] for choice in game]
        pupils[teacher] = raid.learn(choice for game in games[:10] for choice in game)
        settings = {"tables": pupils[teacher].save(tmp_path / f"{teacher}.json")}
        attack_shares[teacher] = tools.simulate("raid", 3, 7, settings).mean("attack_share").mean
    for teacher, other in (("medic", "striker"), ("striker", "medic")):
        choices = held_out[teacher]
        commonest = max(Counter((each.target.name, each.skill) for each in choices).values()) / len(choices)
        assert accuracy(pupils[teacher], choices) >= 0.8 > max(commonest, accuracy(pupils[other], choices))
    assert attack_shares["striker"] > attack_shares["medic"] + 0.1
    assert accuracy(bayes.Tables.load(druids.SHIPPED["learned"]), held_out["medic"]) > 0.95


def test_the_seer_casts_as_the_veteran_would_have():
    game, agreed = raid.make(7, {"druid": "veteran", "might": 1.4}), []
    tables = bayes.Tables.load(druids.SHIPPED["seer"])

    def compare(key, old, casting):
        if casting:
            agreed.append(tables.infer(seer.fighter().situation(game.druid)).best() == (casting[1], casting[0]))

    game.druid.board.observe("casting", compare)
    run(game.world, 40, 0.2)
    assert len(agreed) > 20
    assert sum(agreed) > 0.6 * len(agreed)


def test_the_seer_expects_the_lich_on_the_tank_and_the_party_on_the_lich():
    game = raid.make(7, {"druid": "human"})
    run(game.world, 10, 0.2)
    seen = {each.name: values for each, values in seer.fighter().situation(game.druid).characters.items()}
    assert seen["tank"]["attackers"] >= 1
    assert (seen["lich"]["attackers"], seen["lich"]["helpers"], seen["priest"]["threatens"]) == (2, 0, "nobody")
    assert sum(values["helpers"] for values in seen.values()) == 1


def test_the_acolyte_heals_its_own_side():
    game = raid.make(1, {"druid": "human", "encounter": "coven"})
    witch = game.world.board["witch"]
    for agent in game.world.agents:
        agent.enabled = agent.name == "acolyte"
    witch.board["health"] = 100.0
    run(game.world, 3, 0.2)
    assert witch.board["health"] == 250


def test_might_multiplies_the_blows_of_the_foes_alone():
    board = raid.make(1, {"encounter": "pack", "might": 2}).world.board
    assert [roles.blow_of(board[name]) for name in ("wolf3", "rogue")] == [140, 60]


@pytest.mark.parametrize("victim", ["tank", "hunter"])
def test_of_equally_hurt_allies_the_veteran_rescues_the_one_under_attack(victim):
    game, _, _ = standstill()
    board = game.world.board
    board["lich"].board["focus"] = board[victim]
    assert next(druids.SCRIPTS["veteran"](game.druid)) == ("big_heal", board[victim])


def test_heal_only_uses_every_supporting_skill_and_no_other():
    used = {choice.skill for choice in raid.choices(3, {"druid": "heal-only"})}
    assert used == {skill.name for skill in raid.make(3).fighter.skills if skill.on != "foe"}


def test_a_person_casts_by_the_same_rules_and_is_recorded(tmp_path):
    game = raid.make(1, {"druid": "human"})
    lich, tank = game.world.board["lich"], game.world.board["tank"]
    assert game.cast("small_heal", lich) == "only for allies"
    assert game.cast("small_dd", lich) == "out of range"
    assert game.cast("big_heal", tank) == ""
    assert game.cast("hot", tank) == "already casting"
    (choice,) = bayes.load_choices(bayes.save_choices(tmp_path / "me.json", game.choices))
    assert (choice.target, choice.skill, choice.situation.previous) == (str(tank), "big_heal", None)
    assert raid.learn([choice]).infer(choice.situation).best() == (str(tank), "big_heal")


def standstill():
    """A person's game in which nobody else acts, with the foes close by."""
    game = raid.make(1, {"druid": "human"})
    for place, agent in enumerate(game.world.agents):
        agent.enabled, agent.position = False, (1.5 * place, 0)
        agent.board.update(health=500.0, max_health=2000.0, resists=())
    return game, game.world.board["add"], game.world.board["tank"]


@pytest.mark.parametrize(
    ("skill", "resists", "change"),
    [
        ("small_heal", (), 130),
        ("big_heal", (), 400),
        ("hot", (), 250),
        ("small_dd", (), -55),
        ("big_dd", ("nature",), -170),
        ("big_dd", ("fire",), -51),
        ("dot", (), -168),
        ("dot", ("nature",), -50.4),
    ],
)
def test_a_spell_changes_health_by_its_listed_amount(skill, resists, change):
    game, add, tank = standstill()
    target = tank if change > 0 else add
    target.board["resists"] = resists
    game.cast(skill, target)
    run(game.world, 0.8, 0.2)
    assert target.board["health"] == 500
    run(game.world, 14, 0.2)
    assert target.board["health"] == pytest.approx(500 + change)


@pytest.mark.parametrize(("skill", "ailment"), [("poison_abol", "poison"), ("malediction_abol", "malediction")])
def test_a_cure_needs_its_ailment_and_ends_it(skill, ailment):
    game, _, tank = standstill()
    assert game.cast(skill, tank) == f"there is no {ailment} to remove"
    rules.afflict(tank, ailment, 99)
    game.cast(skill, tank)
    run(game.world, 1, 0.2)
    assert tank.board["effects"] == {}


@pytest.mark.parametrize(("effect", "share"), [("buff_armor", 0.8), ("debuff_armor", 1.2)])
def test_armour_scales_blows(effect, share):
    losses = []
    for effects in ({}, {effect: 99}):
        _, add, tank = standstill()
        tank.board["effects"] = effects
        rules.strike(add, tank, 100)
        losses.append(500 - tank.board["health"])
    assert losses[1] == pytest.approx(share * losses[0])


@pytest.mark.parametrize(("resists", "held"), [((), True), (("ice",), False)])
def test_root_holds_a_foe_that_does_not_resist_ice(resists, held):
    game, add, _ = standstill()
    add.board["resists"] = resists
    game.cast("root", add)
    run(game.world, 1, 0.2)
    add.enabled, add.position = True, (0, 30)
    run(game.world, 3, 0.2)
    assert (add.position == (0, 30)) == held


def ending(world):
    run(world, 25, 0.2)
    return [(each.name, each.position, each.board["health"], each.board["effects"]) for each in world.agents]


@pytest.mark.parametrize(
    "settings", [{"sample": True}, {"druid": "random"}, {"druid": "learned"}, {"druid": "seer", "encounter": "coven"}]
)
def test_a_raid_continues_exactly_in_a_fork_and_a_save(settings, tmp_path):
    game = raid.make(5, settings)
    run(game.world, 27.4, 0.2)
    path, casts = game.world.save(tmp_path / "raid.json"), len(game.choices)
    loaded = bt.World.load(path, None, [druids.druid_tree, roles.role_tree], [rules.Rules(), bayes.Vitals()])
    forked = ending(game.world.fork())
    assert len(game.choices) == casts
    assert forked == ending(loaded) == ending(game.world)


def test_a_game_does_not_depend_on_the_hash_seed():
    code = "from outwit import tools; print(tools.simulate('raid', 1, 3, {'sample': True}).games)"
    environment = os.environ | {"PYTHONHASHSEED": "1234"}
    printed = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True)
    assert printed.stdout.strip() == str(tools.simulate("raid", 1, 3, {"sample": True}).games)


def test_tables_that_do_not_fit_are_refused_at_the_start(tmp_path):
    path = bayes.Tables(["fireball"]).save(tmp_path / "mage.json")
    with pytest.raises(OutwitError, match="fireball"):
        raid.make(0, {"tables": path})
    with pytest.raises(OutwitError, match="no use for tables"):
        raid.make(0, {"druid": "random", "tables": path})
    with pytest.raises(FileNotFoundError, match=r"lost\.json"):
        raid.make(0, {"tables": tmp_path / "lost.json"})
