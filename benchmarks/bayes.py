"""How long does the Bayesian fighter take to choose among 40 characters and 100 skills?"""

import functools

import numpy as np
from measuring import race, report

from outwit import bt
from outwit.bt.plans import bayes

CHARACTERS, SKILLS, EFFECTS = 40, 100, 20


def random_tables(names: list[str], rng: np.random.Generator) -> bayes.Tables:
    def rows(variables: list[bayes.Variable]) -> dict[str, np.ndarray]:
        return {each.name: rng.dirichlet(np.ones(len(each.values))) for each in variables}

    target = rows([each for each in bayes.VARIABLES if not each.skill_only])
    return bayes.Tables(names, target=target, skill={name: rows(bayes.VARIABLES) for name in names}, persistence=4)


def battle(rng: np.random.Generator) -> tuple[bayes.Tables, bayes.Fighter, bt.Agent]:
    """Every kind of obstacle occurs: sides, mana, cooldowns, ranges and effects."""
    skills = [
        bayes.Skill(
            f"skill {number}",
            ("ally", "foe")[number % 2],
            mana=rng.uniform(0, 60),
            range=rng.uniform(10, 40),
            adds=f"effect {number}" if number < EFFECTS else None,
        )
        for number in range(SKILLS)
    ]
    tables, fighter = random_tables([each.name for each in skills], rng), bayes.Fighter(skills, zones=(2, 10, 30))
    world = bt.World()
    world.add_system(bayes.Vitals())
    for number in range(CHARACTERS):
        board = {"health": rng.uniform(1, 100), "max_health": 100, "class": "tank", "resists": ["fire"]}
        board["effects"] = {f"effect {each}" for each in rng.integers(EFFECTS, size=3)}
        world.add(at=rng.uniform(-25, 25, 2), team=("red", "blue")[number % 2], tags=["character"], board=board)
    board = {"mana": 50, "ready_at": {each.name: 99 for each in skills[::10]}}
    agent = world.spawn(functools.partial(bayes.Choose, tables, fighter), team="red", board=board)
    world.step(0.1)
    return tables, fighter, agent


def main() -> None:
    rng = np.random.default_rng(0)
    tables, fighter, agent = battle(rng)
    situation = fighter.situation(agent)
    times = race(
        {
            "the joint and its best available pair": lambda: tables.infer(situation).best(),
            "the joint and a draw from it": lambda: tables.infer(situation).sample(rng),
            "a tick of Choose, which also reads the boards": agent.root.tick_once,
        }
    )
    for name, seconds in times.items():
        report(f"{CHARACTERS} x {SKILLS}, {name}", f"{seconds * 1e3:.2f} ms", "1 ms", seconds < 1e-3)


if __name__ == "__main__":
    main()
