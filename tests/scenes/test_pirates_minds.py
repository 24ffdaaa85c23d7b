"""One scenario for each thing that a pirate or an enemy does, under the island's own rules."""

import dataclasses

import pytest
import shapely

from outwit import bt, eqs
from outwit.bt.plans import ranking
from outwit.scenes.pirates import appraisal, boss, combat, commands, enemy, harm, island, pirate, shrewd, supply, things

BEACH = eqs.Level((0, 0, 80, 80)).with_obstacle("water", shapely.box(0, 0, 80, 10), blocks="movement")
STRAIT = eqs.Level((0, 0, 80, 80)).with_area(
    island.SEA, shapely.box(44, 0, 48, 80), cost=island.SEA_COST, speed=island.SWIMMING_PACE
)
REACTION = 0.3
MEEK = {"aggression": 0, "wariness": 0, "greed": 1}


class Stage:
    """An empty beach with one thinking pirate, `hero`, at (40, 40). Nothing turns up by itself."""

    def __init__(self, seed=0, home=(40, 40), mind="ranked", level=BEACH, **stats):
        self.world = bt.World(level, seed)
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


@pytest.mark.parametrize("aside", [0, 0.1, -0.3])
def test_a_swimmer_lands_beside_an_attacker_who_stands_on_the_shore(aside):
    stage = Stage()
    attacker = stage.pirate((40 + aside, 10.4))
    harm.shove(stage.hero, (0, -1), 31)
    assert stage.until(lambda: commands.strike(attacker, stage.hero) or not stage.board["in_water"]) < 1.5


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


def test_the_looter_takes_the_nearest_loot_unless_it_is_given_likings_and_never_a_fight():
    stage, looter = Stage(), appraisal.ranker("looter")
    stage.enemy((41, 40)), stage.pirate((39, 40), treasure=500)
    coin, pile, chest = stage.coin((40, 45)), stage.coin((40, 30), 10), things.add_chest(stage.world, (46, 46), 8)
    assert looter.rank(stage.hero).best is coin
    stage.board["value_liking"] = 0.6
    assert looter.rank(stage.hero).best is pile
    stage.board["chest_liking"] = 4
    assert looter.rank(stage.hero).best is chest


def test_the_shrewd_leave_a_prize_to_a_rival_who_will_be_there_first():
    stage = Stage()
    prize, crumb = stage.coin((55, 40), 10), stage.coin((25, 40), 2)
    assert shrewd.RANKER.rank(stage.hero).best is prize
    stage.pirate((60, 40), target=prize)
    assert shrewd.RANKER.rank(stage.hero).best is crumb


@pytest.mark.parametrize(("carried", "plan"), [(0, "chest"), (100, "treasure")])
def test_the_shrewd_stop_for_a_chest_with_a_hunter_behind_them_only_if_they_have_little_to_lose(carried, plan):
    stage = Stage()
    stage.board["treasure"] = carried
    things.add_chest(stage.world, (44, 40), 12), stage.coin((55, 45)), stage.pirate((32, 40), target=stage.hero)
    result = shrewd.RANKER.rank(stage.hero)
    assert (result.tag, result.top_score > 0) == (plan, True)


@pytest.mark.parametrize(("health", "plan"), [(100, "treasure"), (20, "pirate")])
def test_the_shrewd_hunt_a_rich_rival_only_when_it_is_nearly_beaten(health, plan):
    stage = Stage()
    stage.board["treasure"] = 50
    stage.pirate((46, 40), treasure=100, health=health, speed=3.5), stage.coin((30, 40))
    assert shrewd.RANKER.rank(stage.hero).tag == plan


def test_the_shrewd_begin_nothing_that_the_game_leaves_no_time_for():
    stage = Stage()
    things.add_chest(stage.world, (44, 40), 12), stage.coin((34, 40))
    assert shrewd.RANKER.rank(stage.hero).tag == "chest"
    stage.world.board["ends_at"] = 2
    assert shrewd.RANKER.rank(stage.hero).tag == "treasure"


def test_a_pirate_swims_a_strait_for_a_prize_at_half_speed_and_pays_in_health():
    stage = Stage(level=STRAIT)
    stage.coin((30, 40))
    prize = stage.coin((52, 40), 10)
    stage.until(lambda: stage.board["in_water"])
    assert stage.until(lambda: not stage.board["in_water"]) == pytest.approx(1.9, abs=0.15)
    assert stage.board["health"] == pytest.approx(100 - 1.9 * (combat.DROWNING - combat.HEALING), abs=1)
    stage.until(lambda: not prize.alive, limit=1.5)
    assert stage.board["planned_at"] == pytest.approx(0.1)


@pytest.mark.parametrize(("health", "swims"), [(100, True), (50, False)])
def test_the_wounded_walk_round_by_a_sandbar_where_the_healthy_swim(health, swims):
    sea = STRAIT.areas[island.SEA].shape - shapely.box(0, 51, 80, 54)
    stage, wet = Stage(level=STRAIT.with_area(island.SEA, sea, cost=island.SEA_COST)), []
    stage.board["health"] = health
    prize = stage.coin((52, 40))
    stage.until(lambda: wet.append(stage.board["in_water"]) or not prize.alive)
    assert any(wet) == swims


def test_the_weak_stay_on_their_island_and_so_do_enemies():
    stage = Stage(level=STRAIT)
    stage.board["health"] = 20
    stage.coin((52, 40), 50)
    crumb, monster = stage.coin((30, 40)), stage.enemy((50, 40), thinks=True)
    stage.until(lambda: not crumb.alive)
    assert (monster.position, stage.board["treasure"]) == ((50, 40), 1)


def test_a_swimmer_whose_prize_has_gone_makes_for_the_nearest_shore():
    stage = Stage(level=STRAIT)
    prize = stage.coin((60, 40), 10)
    stage.until(lambda: stage.board["in_water"])
    things.remove(prize)
    stage.until(lambda: not stage.board["in_water"], limit=2.5)


def lair():
    stage = Stage()
    stage.hero.enabled = False
    god = boss.spawn(stage.world, (50, 40))
    stage.run(1)
    return stage, god, god.root.children[-1]


def test_the_boss_sleeps_until_disturbed_warns_slams_and_is_spent():
    stage, god, machine = lair()
    assert (machine.state, god.position) == ("sleep", (50, 40))
    stage.hero.position = (45.5, 40)
    stage.until(lambda: machine.state == "slam")
    assert stage.until(lambda: stage.board["health"] < 100) == pytest.approx(boss.WARNING, abs=0.15)
    assert stage.board["health"] == pytest.approx(100 - combat.SPECIAL_BLOWS * boss.BLOW, abs=0.2)
    assert stage.until(lambda: machine.state == "hunt") == pytest.approx(boss.SPENT, abs=0.25)


def test_a_wary_pirate_blocks_the_slam():
    stage, _, machine = lair()
    stage.board.update(personality=ranking.Personality(wariness=1), top_speed=0.01)
    stage.hero.position, stage.hero.enabled = (45.5, 40), True
    stage.until(lambda: machine.state == "spent")
    assert 90 < stage.board["health"] < 95


def test_the_boss_gives_up_far_from_its_lair_and_goes_back_to_sleep():
    stage, god, machine = lair()
    stage.hero.position = (45.5, 40)
    stage.until(lambda: machine.state == "hunt")
    stage.hero.position = (10, 40)
    stage.until(lambda: machine.state == "go home")
    stage.until(lambda: machine.state == "sleep")
    assert god.distance_to((50, 40)) <= 1.01


def test_the_boss_stands_firm_rages_once_at_half_health_and_drops_its_hoard():
    stage, god, machine = lair()
    harm.hurt(god, boss.HEALTH / 2, stage.hero, knock=2)
    stage.until(lambda: machine.state == "rage")
    assert god.position == (50, 40)
    stage.run(3)
    assert god.board["blow"] == pytest.approx(boss.RAGE * boss.BLOW)
    harm.hurt(god, boss.HEALTH, stage.hero)
    assert sum(each.board["value"] for each in stage.world.tagged("treasure")) == boss.HOARD
