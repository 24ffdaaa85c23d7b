"""Writes the tables that the raid's seer ships with, all from watching the default encounter."""

from collections.abc import Iterable, Mapping
from typing import Any

from raid_tuning import HOME

from outwit.bt.plans import bayes
from outwit.scenes import raid
from outwit.scenes.raid import druids, seer

SEEDS = range(100, 160)
OWN = (
    bayes.Variable("ailment", ("none", "poison", "malediction")),
    bayes.Variable("drained"),
    bayes.Variable("mana", range(seer.MANA_LEVELS), given=["ally"]),
)


def moves_of_others(seeds: Iterable[int], fight: Mapping[str, Any]) -> dict[str, list[bayes.Choice]]:
    """By tag: each blow or heal, with the situation a step before it."""
    moves: dict[str, list[bayes.Choice]] = {tag: [] for tag in seer.OTHERS}
    for seed in seeds:
        game = raid.make(seed, {"druid": "veteran", **fight})
        while not game.done:
            watched = [(tag, each) for tag in seer.OTHERS for each in game.world.tagged(tag)]
            before = [(seer.OTHERS[tag].situation(each), each.board.get("last_move")) for tag, each in watched]
            game.step()
            for (tag, each), (situation, earlier) in zip(watched, before, strict=True):
                if (
                    each.board.get("last_move") != earlier
                    and (target := each.board["last_target"]) in situation.characters
                ):
                    moves[tag].append(bayes.Choice(situation, target, seer.OTHERS[tag].skills[0].name))
    return moves


def lessons(seeds: Iterable[int]) -> list[bayes.Choice]:
    """The veteran's casts and rests, as a seer would have seen them."""
    return [choice for seed in seeds for choice in _lessons_of(raid.make(seed, {"druid": "veteran", **HOME}))]


def _lessons_of(game: Any) -> list[bayes.Choice]:
    choices, druid, sight = [], game.druid, seer.fighter()

    def note(key: str, old: Any, casting: Any) -> None:
        if casting:
            choices.append(bayes.Choice(sight.situation(druid), casting[1], casting[0]))

    druid.board.observe("casting", note)
    while not game.done:
        game.step()
        if druid.alive and druid.board["health"] > 0 and not druid.board["casting"] and game.world.steps % 2:
            choices.append(bayes.Choice(sight.situation(druid), druid, seer.REST))
    return choices


def pupil(choices: list[bayes.Choice], predicts: bool = True) -> bayes.Tables:
    variables = [*bayes.VARIABLES, *OWN, *(bayes.PREDICTED if predicts else ())]
    return bayes.learn(choices, bayes.Tables([skill.name for skill in seer.fighter().skills], variables))


def main() -> None:
    for tag, moves in moves_of_others(SEEDS[:10], HOME).items():
        bayes.learn(moves, bayes.Tables([seer.OTHERS[tag].skills[0].name])).save(seer.file_of(tag))
    pupil(lessons(SEEDS)).save(druids.SHIPPED["seer"])


if __name__ == "__main__":
    main()
