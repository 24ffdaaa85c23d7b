"""The scenes and examples whose saves are kept in samples/games/, and what it takes to load each."""

import functools
import runpy
from pathlib import Path

import released_crypt

from outwit import bt
from outwit.bt.plans import bayes, commentator, ranking
from outwit.scenes.hide_and_seek import arena, fair, player
from outwit.scenes.hide_and_seek import enemy as seeker
from outwit.scenes.hide_and_seek.game import MODELS
from outwit.scenes.pirates import combat, enemy, island, pirate, supply, tally
from outwit.scenes.raid import druids, roles
from outwit.scenes.raid import rules as raid_rules
from outwit.scenes.storyteller import cast
from outwit.scenes.storyteller import rules as story_rules
from outwit.scenes.towers import game as towers

FOLDER = Path(__file__).with_name("samples") / "games"


@functools.cache
def example(name):
    return runpy.run_path(str(Path(__file__).parents[1] / "examples" / f"{name}.py"))


def hide_and_seek(path, knowledge="full", load=released_crypt.as_released):
    tree = fair.tree if knowledge == "fair" else seeker.tree
    trees = {
        "player": functools.partial(player.tree, player.SKILLS["regular"], 1.0),
        "enemy": functools.partial(tree, "model", load(MODELS[knowledge]), 1.0),
    }
    return bt.World.load(path, arena.pillar_field(0).level, trees)


def pirates(path):
    systems = [combat.Combat(), supply.Pickups(), supply.Supply(0, 0), tally.Tally()]
    trees, types = [pirate.pirate_tree, enemy.monster], [ranking.Personality, tally.Watch]
    return bt.World.load(path, island.island(0).level, trees, systems, types)


def raid(path):
    return bt.World.load(path, None, [druids.druid_tree, roles.role_tree], [raid_rules.Rules(), bayes.Vitals()])


def storyteller(path):
    return bt.World.load(path, None, [cast.traveller, cast.magpie], types=[story_rules.Tale, *commentator.SAVED_TYPES])


def archer(path):
    code = example("archer")
    trees = {
        "courier": lambda: bt.Patrol(code["ROUND"]),
        "archer": functools.partial(code["archer"], code["next_post"](None)),
    }
    return bt.World.load(path, code["YARD"], trees)


LOADERS = {
    "hide-and-seek": hide_and_seek,
    "hide-and-seek-fair": functools.partial(hide_and_seek, knowledge="fair"),
    "towers": lambda path: towers.load(path).world,
    "pirates": pirates,
    "raid": raid,
    "storyteller": storyteller,
    "archer": archer,
    "crypt": lambda path: bt.World.load(path, released_crypt.LEVEL, [released_crypt.guard]),
}


def later(world, steps=40):
    """How a world stands some steps on, to a precision that every platform shares."""
    for _ in range(steps):
        world.step(0.1)
    seen = {"next random number": round(world.rng.random(), 9)}
    for entity in world.entities.values():
        numbers = {key: round(value, 4) for key, value in entity.board.items() if type(value) in (int, float)}
        statuses = [node.status.name[0] for node in entity.root.iterate()] if isinstance(entity, bt.Agent) else []
        seen[repr(entity)] = [[round(each, 4) for each in entity.position], "".join(statuses), numbers]
    return seen
