"""Which druids win the raid, which carry over to other encounters, and how well do tables imitate a teacher?"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import raid_teaching
from measuring import report
from raid_tuning import HOME

from outwit import tools
from outwit.bt.plans import bayes
from outwit.scenes import raid
from outwit.scenes.raid import seer

SEED = 2026
"""Used neither to tune the scene or the tables, nor to train."""
TRAINING_SEEDS = range(40)
TEACHERS = ("medic", "striker")
FIGHTS = {"lich": HOME, "pack": {"encounter": "pack"}, "coven": {"encounter": "coven"}}
RETUNED = {
    "pack": {
        "look_ahead": 1.2,
        "rescue_under": 0.087,
        "heal_under": 0.212,
        "hot_under": 0.737,
        "regen_under": 0.753,
        "reserve": 0.546,
        "first_foe": "weakest",
        "weaken": 0.57,
        "cure": 0.691,
        "shield": 0.47,
        "tend": 0.174,
        "attack": 0.071,
    },
    "coven": {
        "look_ahead": 1.51,
        "rescue_under": 0.063,
        "heal_under": 0.824,
        "hot_under": 0.381,
        "regen_under": 0.918,
        "reserve": 0.246,
        "first_foe": "most struck",
        "weaken": 0.739,
        "cure": 0.622,
        "shield": 0.887,
        "tend": 0.69,
        "attack": 0.134,
    },
}
"""The veteran's habits, as raid_tuning.py found them on each of those encounters."""


def compare_druids(games: int, jobs: int) -> None:
    druids = ("bayes", "learned", "medic", "heal-only", "random")
    runs = {druid: tools.simulate("raid", games, SEED, {"druid": druid}, jobs=jobs) for druid in druids}
    for druid, run in runs.items():
        report(f"{druid}: wins, seconds", f"{run.mean().mean:.1%}, {run.mean('duration').mean:.0f}")
    for druid in druids[:2]:
        for baseline in druids[2:]:
            lead = runs[druid].minus(runs[baseline])
            report(f"{druid} - {baseline}", f"{lead:+.1%}", "above 0", lead.low is not None and lead.low > 0)


def retuned(seed: int, settings: dict[str, Any]) -> Any:
    game = raid.make(seed, settings)
    game.druid.board.update(RETUNED[settings["encounter"]])
    return game


def carry_over(games: int, jobs: int, folder: Path) -> None:
    blind = raid_teaching.pupil(raid_teaching.lessons(raid_teaching.SEEDS), predicts=False).save(folder / "blind.json")
    druids = {druid: {"druid": druid} for druid in ("veteran", "seer", "bayes", "learned", "medic")}
    druids["seer without predictions"] = {"druid": "seer", "tables": blind}
    for name, fight in FIGHTS.items():
        runs = {who: tools.simulate("raid", games, SEED, fight | each, jobs=jobs) for who, each in druids.items()}
        if name in RETUNED:
            scene = SimpleNamespace(make=retuned)
            runs["veteran, retuned"] = tools.simulate(scene, games, SEED, fight | druids["veteran"])
        for who, run in runs.items():
            report(f"{name}, {who}: wins, over veteran", f"{run.mean().mean:.1%}, {run.minus(runs['veteran']):+.1%}")
        report(f"{name}: worth of predicting", f"{runs['seer'].minus(runs['seer without predictions']):+.1%}")
        report(f"{name}: learned - medic", f"{runs['learned'].minus(runs['medic']):+.1%}")
        predict_others(name)


def predict_others(name: str) -> None:
    for tag, moves in raid_teaching.moves_of_others(range(SEED, SEED + 5), FIGHTS[name]).items():
        found = accuracy(bayes.Tables.load(seer.file_of(tag)), moves)
        same = sum(each.target == each.situation.previous for each in moves) / len(moves)
        report(f"{name}, {len(moves):,} moves of a {tag}: predicted, same as last", f"{found:.1%}, {same:.1%}")


def accuracy(tables: bayes.Tables, choices: list[bayes.Choice]) -> float:
    """A prediction counts only if both the target and the skill are right."""
    return sum(tables.infer(each.situation).best() == (each.target, each.skill) for each in choices) / len(choices)


def commonest_choice(training: list[bayes.Choice], choices: list[bayes.Choice]) -> float:
    """The accuracy of always guessing the teacher's commonest pair among those that are available."""
    ranked = [pair for pair, _ in Counter((each.target.name, each.skill) for each in training).most_common()]

    def guess(situation: bayes.Situation) -> tuple[str, str] | None:
        barred = {who.name: situation.unavailable[who] for who in situation.characters}
        return next(((name, skill) for name, skill in ranked if name in barred and skill not in barred[name]), None)

    return sum(guess(each.situation) == (each.target.name, each.skill) for each in choices) / len(choices)


def imitate(games: int, jobs: int, folder: Path) -> None:
    pupils, held_out, runs = {}, {}, {}
    for teacher in TEACHERS:
        settings = {"druid": teacher}
        training = [choice for seed in TRAINING_SEEDS for choice in raid.choices(seed, settings)]
        pupil = pupils[teacher] = raid.learn(training)
        own = tools.simulate("raid", games, SEED, settings, jobs=jobs)
        tests = held_out[teacher] = [choice for game in own.games for choice in raid.choices(game["seed"], settings)]
        found, baseline = accuracy(pupil, tests), commonest_choice(training, tests)
        report(f"{teacher}: choices learned from, and held out", f"{len(training):,}, {len(tests):,}")
        report("  predicted by its pupil", f"{found:.1%}", "80%", found >= 0.8)
        report("  by the commonest available choice", f"{baseline:.1%}", "below the pupil", baseline < found)
        report("  by the first count alone", f"{accuracy(bayes.learn(training, pupil, rounds=0), tests):.1%}")
        runs[teacher] = tools.simulate(
            "raid", games, SEED, {"tables": pupil.save(folder / f"{teacher}.json")}, jobs=jobs
        )
        for who, run in (("teacher", own), ("pupil", runs[teacher])):
            report(f"  {who}: casts on foes, wins", f"{run.mean('attack_share').mean:.1%}, {run.mean().mean:.1%}")
    for teacher, other in (TEACHERS, TEACHERS[::-1]):
        report(f"{teacher} predicted by the pupil of {other}", f"{accuracy(pupils[other], held_out[teacher]):.1%}")
    gap = runs["striker"].minus(runs["medic"], "attack_share")
    report("casts on foes, striker's pupil - medic's", f"{gap:+.1%}", "above 0", gap.low is not None and gap.low > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--games", type=int, default=300, help="per druid; half as many to carry over, a third to imitate"
    )
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    compare_druids(options.games, options.jobs)
    with tempfile.TemporaryDirectory() as folder:
        carry_over(max(options.games // 2, 1), options.jobs, Path(folder))
        imitate(max(options.games // 3, 1), options.jobs, Path(folder))


if __name__ == "__main__":
    main()
