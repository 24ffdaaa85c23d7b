"""Does guarding an item keep it from the player for longer than hunting would? About two minutes."""

import argparse
from typing import Any

from measuring import report

from outwit import tools
from outwit.scenes import hide_and_seek
from outwit.tools.batch import game_seeds

HORIZON = 15.0
SETTINGS = {"patrol": "defend", "difficulty": "hard"}


def guard_duties(seed: int) -> list[tuple[int, int, bool]]:
    """The step at which the enemy turned to each item, its id, and whether it was among the player's next three."""
    game, duties, wanted = hide_and_seek.make(seed, SETTINGS), [], []
    game.enemy.board.observe("guarded", lambda key, old, new: duties.append((game.world.steps, new, len(wanted))))
    game.player.board.observe("item", lambda key, old, new: wanted.append(new))
    while not game.done:
        game.step()
    return [(step, item.id, item in wanted[max(then - 1, 0) : then + 2]) for step, item, then in duties]


def wait_for(item: int, seed: int, step: int, defends: bool) -> float | None:
    """Seconds from that step until the item is picked up; None if it is not, within the horizon."""
    game: Any = hide_and_seek.make(seed, SETTINGS)
    for _ in range(step - 1):
        game.step()
    game.enemy.board["defends"], start = defends, game.world.time
    while item in game.world.entities and not game.done and game.world.time < start + HORIZON:
        game.step()
    return None if item in game.world.entities else game.world.time - start


def main(games: int, seed: int) -> None:
    pairs, guesses = [], []
    for game_seed in game_seeds(seed, games):
        # One duty from each game, so that the pairs are independent.
        if duties := guard_duties(game_seed):
            step, item, was_wanted = duties[game_seed % len(duties)]
            guesses.append(was_wanted)
            pairs.append([wait_for(item, game_seed, step, defends) for defends in (True, False)])
    gap = tools.Interval.of((guarded or HORIZON) - (hunted or HORIZON) for guarded, hunted in pairs)
    report(f"seconds to the pickup, defend - hard, {len(pairs)} duties", f"{gap:+.2f}", "clear of zero", gap.low > 0)
    both = [guarded - hunted for guarded, hunted in pairs if guarded and hunted]
    report(f"  in the {len(both)} where both lost the item", f"{tools.Interval.of(both):+.2f}")
    kept = (f"{sum(pair[side] is None for pair in pairs) / len(pairs):.0%}" for side in (0, 1))
    report("  item still there after 15 s or the capture, defend / hard", " / ".join(kept))
    report("  the player made for it, among its next three", f"{sum(guesses) / len(guesses):.0%}")
    for player in ("novice", "regular", "expert"):
        run = tools.simulate("hide-and-seek", games, seed, SETTINGS | {"player": player})
        share = run.summary["outcomes"].get("timeout", 0) / games
        report(f"{player}: items, and games timed out", f"{run.mean():.2f}, {share:.1%}", "at most 2%", share <= 0.02)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=2026)
    main(**vars(parser.parse_args()))
