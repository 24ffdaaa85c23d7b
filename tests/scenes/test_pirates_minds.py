"""One scenario for each thing that a pirate or an enemy does, under the island's own rules."""

import dataclasses

import pytest
import shapely

from outwit import bt, eqs
from outwit.bt.plans import ranking
from outwit.scenes.pirates import appraisal, combat, commands, enemy, harm, pirate, supply, things

BEACH = eqs.Level((0, 0, 80, 80)).with_obstacle("water", shapely.box(0, 0, 80, 10), blocks="movement")
REACTION = 0.3
MEEK = {"aggression": 0, "wariness": 0, "greed": 1}


class Stage:
    """An empty beach with one thinking pirate, `hero`, at (40, 40). Nothing turns up by itself."""

    def __init__(self, seed=0, home=(40, 40), mind="ranked", **stats):
        self.world = bt.World(BEACH, seed)
        self.world.board["crew"] = []
        self.world.add_system(combat.Combat())
        self.world.add_system(supply.Pickups())
        self.hero = self.pirate((40, 40), mind, home=home, personality=ranking.Personality(**MEEK | stats))
        self.hero.enabled, self.board = True, self.hero.board
        self.hero.senses = dataclasses.replace(self.hero.senses, reaction=REACTION)
        self.board.update(charge_at=1e9, special_at=1e9)

    def pirate(self, at, mind="ranked", **board):
        """One that does nothing unless commanded."""
        added = pirate.spawn(self.world, f"pirate {len(self.world.agents)}", mind, "sailor", at)
        added.enabled = False
        added.board.update({"home": (75, 75), **board})
        things.crew(self.world).append(added)
        things.tell(added)
        return added

    def enemy(self, at, kind="skeleton", thinks=False):
        added = enemy.spawn(self.world, kind, at)
        added.enabled = thinks
        return added

    def coin(self, at, value=1):
        return things.add_treasure(self.world, at, value)

    def run(self, seconds):
        for _ in range(round(seconds / 0.1)):
            self.world.step(0.1)

    def until(self, happened, limit=15):
        """The seconds that it took."""
        for step in range(round(limit / 0.1)):
            if happened():
                return step / 10
            self.world.step(0.1)
        pytest.fail(f"It did not happen in {limit} s.")

    def heading_for(self, target):
        return self.until(lambda: self.board["target"] is target)

    def busy(self):
        """Give the hero a long errand, and let it get past the start of that plan."""
        errand = self.coin((78, 40), 50)
        self.run(0.7)
        assert self.board["target"] is errand
        return errand

    def beside(self, dx=1.0, dy=0.0):
        return self.hero.position[0] + dx, self.hero.position[1] + dy


def test_a_chest_is_approached_broken_and_its_contents_picked_up():
    stage = Stage()
    chest = things.add_chest(stage.world, (50, 40), 14, "curse")
    assert stage.world.level.path((48, 40), (52, 40)).length > 4
    stage.until(lambda: not chest.alive)
    assert stage.world.level.path((48, 40), (52, 40)).length == 4
    stage.until(lambda: stage.board["treasure"] == 14 and stage.board["power_ups"] == ["curse"])
    assert (stage.board["plan"], stage.board["planned_at"]) == ("chest", pytest.approx(0.1))


def test_a_chest_that_appears_in_the_way_is_walked_round():
    stage = Stage()
    errand = stage.busy()
    errand.board["value"] = 5000
    chest = things.add_chest(stage.world, (50, 40), 10)
    gaps = []
    stage.until(lambda: gaps.append(stage.hero.distance_to(chest)) or not errand.alive)
    assert chest.alive
    assert min(gaps) > 0.8


def test_leaving_the_water_overrides_any_plan():
    stage = Stage()
    stage.busy()
    harm.shove(stage.hero, (0, -1), 32)
    stage.run(0.3)
    assert (stage.board["in_water"], stage.board["plan"], stage.hero.root.tip().name) == (True, None, "swim_ashore")
    assert stage.until(lambda: not stage.board["in_water"]) < 1.2
    stage.until(lambda: stage.board["plan"] == "treasure", limit=0.5)


def test_a_plan_is_dropped_when_news_arrives_that_its_target_has_gone():
    stage = Stage()
    errand, other = stage.busy(), stage.coin((20, 40))
    things.remove(errand)
    assert REACTION <= stage.heading_for(other) <= REACTION + 0.2


def test_a_clearly_better_target_takes_over_after_the_reaction_time():
    stage = Stage()
    stage.busy()
    assert REACTION <= stage.heading_for(stage.coin((40, 60), 90)) <= REACTION + 0.2


def test_a_slightly_better_target_does_not():
    stage = Stage()
    errand = stage.busy()
    stage.coin((78, 41), 60)
    stage.run(3)
    decision = stage.hero.decisions["targets"].explain()
    assert stage.board["target"] is errand
    assert "was kept" in decision.reason
    assert decision.choice.score < max(option.score for option in decision.options)


@pytest.mark.parametrize(("greed", "gain"), [(1, 5001), (0, 5000)])
def test_the_greedy_pause_for_loot_on_the_way_and_go_on_with_the_same_plan(greed, gain):
    stage = Stage(greed=greed)
    errand = stage.busy()
    errand.board["value"], planned_at = 5000, stage.board["planned_at"]
    stage.coin((55, 42)), stage.coin((60, 45))
    stage.until(lambda: not errand.alive)
    assert (stage.board["treasure"], stage.board["planned_at"]) == (gain, planned_at)


def test_a_power_up_that_it_already_carries_is_not_a_target():
    stage = Stage()
    stage.board["power_ups"] = ["curse"]
    things.add_power_up(stage.world, (42, 40), "curse")
    assert stage.heading_for(things.add_power_up(stage.world, (40, 50), "health")) <= 0.1


def test_a_guarded_prize_loses_to_a_smaller_safe_one():
    stage = Stage()
    stage.board["treasure"] = 100
    guarded, safe = stage.coin((50, 40), 10), stage.coin((30, 40), 4)
    assert appraisal.ranker("ranked").rank(stage.hero).best is guarded
    for y in (39, 41):
        stage.enemy((52, y), "wraith").board.update(health=300)
    assert appraisal.ranker("ranked").rank(stage.hero).best is safe


def test_enemies_become_targets_when_there_are_too_many():
    stage, tags = Stage(), []
    stage.coin((30, 40), 3)
    for y in range(20, 70, 10):
        stage.enemy((48, y))
        tags.append(appraisal.ranker("ranked").rank(stage.hero).tag)
    assert (tags[:3], tags[-1]) == (["treasure"] * 3, "enemy")


def test_the_baselines_go_for_the_nearest_or_for_anything():
    stage = Stage()
    targets = [stage.enemy((43, 40)), stage.coin((46, 40), 50), things.add_chest(stage.world, (40, 60), 9)]
    assert [appraisal.ranker(mind).rank(stage.hero).best for mind in ("nearest", "ranked")] == targets[:2]
    assert {appraisal.ranker("random").rank(stage.hero).best for _ in range(40)} == set(targets)


@pytest.mark.parametrize(("mind", "hunters"), [("ranked", 3), ("varied", 1)])
def test_ranked_rivals_all_hunt_a_rich_leader_and_varied_ones_leave_it_to_the_first(mind, hunters):
    stage = Stage(mind=mind, aggression=1)
    leader = stage.pirate((50, 50), treasure=200)
    for at in ((60, 40), (50, 64)):
        stage.pirate(at, mind, personality=stage.board["personality"]).enabled = True
        things.add_chest(stage.world, (at[0] + 6, at[1] + 2), 10)
    stage.run(1)
    assert sum(each.board["target"] is leader for each in stage.world.agents) == hunters


@pytest.mark.parametrize(("aggression", "plan"), [(1, "pirate"), (0, "treasure")])
def test_aggression_decides_whether_a_rich_rival_is_considered(aggression, plan):
    stage = Stage(aggression=aggression)
    stage.pirate((46, 40), treasure=200), stage.coin((30, 40))
    stage.run(0.1)
    assert stage.board["plan"] == plan
    assert stage.hero.decisions["aggression"].choice.label == ("pass" if aggression else "fail")


def test_a_rival_that_it_cannot_catch_is_passed_over_for_one_that_it_can():
    stage = Stage()
    stage.pirate((46, 40), treasure=50, speed=4.1)
    slow = stage.pirate((33, 40), treasure=50, speed=3.9)
    assert appraisal.ranker("ranked").rank(stage.hero).best is slow


def test_a_blow_breeds_a_grudge_that_picks_the_next_victim_and_fades():
    stage = Stage(spite=1, forgives_in=10)
    stage.pirate((46, 40), treasure=30)
    culprit = stage.pirate((33, 40), treasure=30)
    stage.world.damage(stage.hero, 40, culprit)
    stage.until(lambda: ranking.grudge(stage.hero, culprit) == 0.4)
    stage.hero.enabled, stage.hero.position = False, (40, 40)
    stage.hero.order.cancel()
    assert appraisal.ranker("ranked").rank(stage.hero).best is culprit
    stage.run(10)
    assert ranking.grudge(stage.hero, culprit) == pytest.approx(0.2)


def test_a_feud_is_a_grudge_that_never_fades():
    stage = Stage(spite=0.8, feuds="sailor")
    assert [ranking.grudge(stage.hero, each) for each in (stage.pirate((9, 20)), stage.enemy((9, 30)))] == [0.8, 0]


def attacked(seed=0, health=100, attacker_speed=3.0, **stats):
    stage = Stage(seed, **stats)
    stage.busy()
    attacker = stage.pirate(stage.beside(0, 1), top_speed=attacker_speed)
    stage.board["health"] = health + 20
    harm.hurt(stage.hero, 20, attacker)
    return stage, attacker, stage.until(lambda: stage.board["plan"] in ("fight", "flee"))


def test_an_attack_interrupts_the_plan_after_the_reaction_time_and_the_brave_fight_it_out():
    stage, attacker, delay = attacked(courage=1)
    assert REACTION <= delay <= REACTION + 0.2
    assert stage.board["target"] is attacker
    stage.until(lambda: "ghost" in attacker.tags)
    stage.until(lambda: stage.board["plan"] == "treasure", limit=1)


def test_the_timid_flee_and_then_go_back_to_work():
    stage, attacker, _ = attacked(courage=0)
    assert stage.hero.decisions["fight or flee"].choice.label == "flee"
    stage.until(lambda: stage.board["plan"] == "treasure", limit=3)
    assert stage.hero.distance_to(attacker) >= pirate.SAFE_DISTANCE


def test_even_the_timid_fight_an_attacker_that_they_cannot_outrun():
    stage, _, _ = attacked(courage=0, attacker_speed=5)
    assert stage.board["plan"] == "fight"
    assert "cannot outrun" in stage.hero.decisions["fight or flee"].reason


def test_even_the_timid_fight_when_cornered():
    stage = Stage(courage=0)
    stage.world.level = BEACH.with_obstacle("pen", shapely.box(30, 30, 50, 50) - shapely.box(39, 39, 42, 41))
    attacker = stage.pirate((41.4, 40), top_speed=3)
    harm.hurt(stage.hero, 20, attacker)
    stage.until(lambda: stage.board.get("plan") == "fight", limit=2)
    assert stage.hero.decisions["fight or flee"].reason == "is cornered"


def test_the_same_courage_stands_more_often_in_better_health():
    def stands(health):
        return sum(attacked(seed, health, courage=0.5)[0].board["plan"] == "fight" for seed in range(30))

    assert stands(10) <= 8 < 11 <= stands(100) <= 19


def swung_at(reaction=REACTION, **stats):
    stage = Stage(**stats)
    stage.hero.senses = dataclasses.replace(stage.hero.senses, reaction=reaction)
    stage.board["top_speed"] = 0.5
    attacker = stage.pirate((41, 40), top_speed=0.1)
    stage.run(0.6)
    stage.hero.position = (40, 40)
    commands.strike(attacker, stage.hero)
    stage.run(commands.WIND_UP)
    return stage, attacker


def test_a_block_is_raised_before_the_blow_and_released_to_counter():
    stage, attacker = swung_at(wariness=1, courage=1)
    assert (stage.board["blocking"], stage.board["health"]) == (True, pytest.approx(96, abs=0.2))
    assert stage.until(lambda: not stage.board["blocking"]) <= 0.2
    assert stage.until(lambda: stage.board["striking"] is attacker) < harm.STAGGER


def test_a_block_is_released_to_flee():
    stage, attacker = swung_at(wariness=1, courage=0)
    assert stage.board["blocking"]
    stage.run(2)
    assert (stage.board["blocking"], stage.board["plan"]) == (False, "flee")
    assert stage.hero.distance_to(attacker) > 1.5


def test_it_does_not_stop_to_block_while_fleeing():
    stage, attacker, _ = attacked(courage=0, wariness=1)
    stage.world.notify([stage.hero], "swing", attacker.position, attacker, stage.world.time + 1)
    stage.run(0.6)
    assert (stage.hero.decisions["wariness"].choice.label, stage.board["blocking"]) == ("pass", False)


@pytest.mark.parametrize("handicap", [{"wariness": 0}, {"wariness": 1, "reaction": 0.6}])
def test_the_careless_and_the_slow_take_the_whole_blow(handicap):
    stage, _ = swung_at(**handicap)
    assert stage.board["health"] == pytest.approx(80, abs=0.2)
    stage.run(0.3)
    assert not stage.board["blocking"]


@pytest.mark.parametrize(("second", "charges"), [((45, 40.3), True), ((40, 45), False)])
def test_it_charges_when_targets_line_up(second, charges):
    stage = Stage()
    stage.board["charge_at"] = 0
    pair = [stage.enemy(at, "monkey") for at in ((43, 40), second)]
    stage.run(0.8)
    assert (stage.board["charge_at"] > 0, [each.alive for each in pair]) == (charges, [not charges] * 2)


@pytest.mark.parametrize(("second", "sweeps"), [((42, 41), True), ((35, 40), False)])
def test_it_uses_its_special_move_when_several_are_in_its_zone(second, sweeps):
    stage = Stage()
    stage.board["special_at"] = 0
    pair = [stage.enemy(at, "monkey") for at in ((42, 39), second)]
    stage.run(0.4)
    assert (stage.board["special_at"] > 0, [each.alive for each in pair]) == (sweeps, [not sweeps] * 2)


def test_speed_is_used_far_from_the_target_and_strength_near_it():
    stage = Stage(aggression=1)
    stage.board["power_ups"] = ["strength", "speed"]
    prey = stage.pirate((60, 40), treasure=100)
    stage.run(0.5)
    assert (stage.board["power_ups"], stage.hero.speed) == (["strength"], 6)
    stage.until(lambda: not stage.board["power_ups"])
    assert 2 < stage.hero.distance_to(prey) <= 4
    stage.until(lambda: prey.board["health"] < 100)
    assert prey.board["health"] == pytest.approx(60, abs=0.2)


def test_no_power_up_is_wasted_on_a_short_walk_in_good_health():
    stage = Stage()
    stage.board.update(power_ups=list(things.POWER_UPS), health=60)
    coin = stage.coin((45, 40))
    stage.until(lambda: not coin.alive)
    assert stage.board["power_ups"] == list(things.POWER_UPS)
    assert all(option.ruled_out for option in stage.hero.decisions["power-ups"].options)


def test_health_is_used_when_hurt():
    stage = Stage()
    stage.board.update(power_ups=["health"], health=40)
    stage.run(0.1)
    assert (stage.board["power_ups"], stage.board["health"]) == ([], pytest.approx(90, abs=0.2))


def test_the_curse_is_kept_until_it_is_mobbed():
    stage = Stage()
    stage.board.update(power_ups=["curse"], top_speed=0.1)
    first = stage.enemy((43, 40))
    stage.run(1)
    assert stage.board["power_ups"] == ["curse"]
    second = stage.enemy((37, 40))
    assert stage.until(lambda: not stage.board["power_ups"]) >= REACTION
    assert [first.board["health"], second.board["health"]] == [10, 10]


def dying(home, treasure, foes):
    stage = Stage(home=home)
    stage.board.update(power_ups=["resurrection"], health=10, treasure=treasure)
    mob = [stage.pirate((42, 38.5 + y)) for y in range(foes)]
    stage.run(0.1)
    return stage, mob, stage.hero.decisions["resurrection"]


def test_the_resurrection_is_drunk_at_once_to_save_a_fortune():
    stage, _, decision = dying(home=(40, 60), treasure=80, foes=1)
    assert [option.score for option in decision.options] == pytest.approx([0, (40 + 5) / 2 - 2, 5 - 1 - 2])
    assert (stage.board["power_ups"], stage.board["health"], stage.board["deaths"]) == ([], 100, 0)


def test_when_mobbed_far_from_home_it_dies_gets_clear_as_a_ghost_and_rises():
    stage, mob, decision = dying(home=(5, 40), treasure=4, foes=3)
    assert decision.choice.label == "rises once clear of its foes"
    harm.hurt(stage.hero, 20, mob[0])
    stage.until(lambda: "pirate" in stage.hero.tags)
    assert stage.board["power_ups"] == []
    assert 4 < stage.hero.distance_to(mob[1]) < 6


def test_near_home_it_walks_back_as_a_ghost_and_keeps_the_resurrection():
    stage, mob, decision = dying(home=(35, 40), treasure=4, foes=3)
    assert decision.choice.label == "walks home"
    harm.hurt(stage.hero, 20, mob[0])
    assert ("ghost" in stage.hero.tags, stage.board["treasure"]) == (True, 2)
    stage.until(lambda: "pirate" in stage.hero.tags)
    assert (stage.board["power_ups"], stage.board["health"]) == (["resurrection"], 100)
    assert stage.hero.distance_to((35, 40)) <= combat.HOME_RADIUS


@pytest.mark.parametrize(("kind", "victim"), [("skeleton", 0), ("wraith", 1), ("monkey", 2)])
def test_each_kind_of_enemy_has_its_own_taste_in_victims(kind, victim):
    stage = Stage()
    stage.hero.enabled = False
    victims = [stage.hero, stage.pirate((60, 40), kills=3), stage.pirate((45, 25), treasure=50)]
    monster = stage.enemy((45, 40), kind, thinks=True)
    stage.until(lambda: victims[victim].board["health"] < 100)
    assert monster.board["target"] is victims[victim]


def test_an_enemy_turns_to_another_victim_after_a_kill():
    stage = Stage(home=(75, 20))
    stage.hero.enabled, stage.board["health"] = False, 1
    other, monster = stage.pirate((60, 40)), stage.enemy((42, 40), thinks=True)
    stage.until(lambda: "ghost" in stage.hero.tags)
    assert stage.until(lambda: monster.board["target"] is other) >= 0.3


@pytest.mark.parametrize(("kind", "friends", "runs"), [("monkey", 0, True), ("monkey", 1, False), ("wraith", 0, False)])
def test_only_a_timid_enemy_runs_and_only_when_outnumbered(kind, friends, runs):
    stage = Stage()
    stage.hero.enabled = False
    stage.pirate((40, 42))
    for _ in range(friends):
        stage.enemy((41, 43))
    monster = stage.enemy((42, 41), kind, thinks=True)
    stage.run(1.5)
    assert (monster.distance_to(stage.hero) > 5) == runs
