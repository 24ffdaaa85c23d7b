"""Playing the druid yourself, and teaching it."""

from collections.abc import Iterable
from pathlib import Path

from ...bt.plans import bayes
from .. import Action, Controls
from .druids import learn
from .game import Raid

HUMAN = {"druid": "human"}
_KEYS = "1234567890qe"


def controls(game: Raid) -> Controls:
    druid, characters = game.druid, game.world.tagged("character")

    def status() -> dict[str, object]:
        lines = {
            each.name: f"{each.board['health']:.0f} {' '.join(each.board['effects'])}"
            for each in characters
            if each.alive
        }
        return {"mana": f"{druid.board['mana']:.0f}", **lines}

    def action(key: str, skill: bayes.Skill) -> Action:
        def cast(at: tuple[float, float]) -> str:
            """On the character of the right side who is nearest to the pointer."""
            side = [each for each in characters if each.alive and (each.team == druid.team) != (skill.on == "foe")]
            return game.cast(skill.name, druid if skill.on == "self" else min(side, key=lambda c: c.distance_to(at)))

        return Action(key, skill.name.replace("_", " "), cast, aims=skill.on != "self")

    def keep(path: Path) -> None:
        bayes.save_choices(path, (bayes.load_choices(path) if path.exists() else []) + game.choices)

    if not game.is_human:
        return Controls(status=status)
    actions = [action(key, skill) for key, skill in zip(_KEYS, game.fighter.skills, strict=True)]
    return Controls(avatar=druid, walk=druid.move_to, stride=2, actions=actions, status=status, keep=keep)


def train_from(files: Iterable[Path], out: Path) -> None:
    """Write tables, for the setting `tables`, that play as the kept games did."""
    learn(choice for file in files for choice in bayes.load_choices(file)).save(out)
