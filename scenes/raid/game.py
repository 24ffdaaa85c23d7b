"""Setting a raid up, and how it ends."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from ... import bt
from ...bt.plans import bayes
from ...common import OutwitError
from .. import Range, read_settings
from . import druids, roles, rules
from .encounters import ENCOUNTERS, PARTY, ROLES
from .spells import DRUID

STEP = 0.2
TIME_LIMIT = 180.0
MANA = 500.0
START_SCATTER = 2.0
FOE_HEALTH_SPREAD = 0.25


@dataclass(frozen=True)
class Settings:
    druid: Literal["bayes", "learned", "seer", "heal-only", "random", "medic", "striker", "veteran", "human"] = "bayes"
    tables: str | None = None
    """A file, in place of the shipped tables of `bayes`, `learned` or `seer`."""
    sample: bool = False
    """Whether those three draw from the joint."""
    encounter: Literal["lich", "pack", "coven"] = "lich"
    might: Annotated[float, Range(0.1, 10)] = 1.0
    """What the foes' blows are multiplied by."""

    def __post_init__(self) -> None:
        if (self.tables or self.sample) and self.druid not in druids.SHIPPED:
            raise OutwitError(
                f"The {self.druid} druid has no use for tables or sample. Set druid to bayes, learned or seer."
            )


class Raid:
    def __init__(self, seed: int, settings: Settings) -> None:
        world = self.world = bt.World(seed=seed)
        world.add_system(rules.Rules(int(world.rng.integers(2**63))), before="think")
        world.add_system(bayes.Vitals(), before="think")
        file = Path(settings.tables) if settings.tables else None
        version = file.stat().st_mtime_ns if file and file.exists() else 0
        mind = functools.partial(
            druids.druid_tree, settings.druid, file and str(file.resolve()), version, settings.sample
        )
        self.druid = self._spawn("druid", mind, think_rate=None)
        self.druid.board.update(mana=MANA, max_mana=MANA, casting=None)
        for name in PARTY | ENCOUNTERS[settings.encounter]:
            if name != "druid":
                self._spawn(name, functools.partial(roles.role_tree, name), think_rate=1)
        for foe in roles.side(world, "foes"):
            foe.board["might"] = settings.might
        self._full_health = {team: self._health_of(team) for team in ("party", "foes")}
        self.is_human = settings.druid == "human"
        self.fighter = DRUID
        """The druid's skills, and what it sees and can do now."""
        self.choices: list[bayes.Choice] = []
        """Every cast so far, whoever ordered it."""
        self.druid.board.observe("casting", self._record)

    @property
    def done(self) -> bool:
        return self._outcome() != "unfinished"

    def step(self) -> None:
        self.world.step(STEP)

    def cast(self, skill: str, target: bt.Entity) -> str:
        """Have the druid use a skill. Returns why it cannot, or "" if it has begun to."""
        return rules.cast(self.druid, skill, target)

    def result(self) -> dict[str, Any]:
        outcome = self._outcome()
        on_foes = sum(choice.target.team == "foes" for choice in self.choices)
        left = {team: self._health_of(team) / full for team, full in self._full_health.items()}
        return {
            "score": int(outcome == "won"),
            "duration": round(self.world.time, 6),
            "outcome": outcome,
            "survivors": len(roles.side(self.world, "party")),
            "casts": len(self.choices),
            "attack_share": on_foes / max(len(self.choices), 1),
            "margin": left["party"] - left["foes"],
        }

    def _health_of(self, team: str) -> float:
        return sum(each.board["health"] for each in roles.side(self.world, team))

    def _spawn(self, name: str, tree: Any, think_rate: float | None) -> bt.Agent:
        role, rng = ROLES[name], self.world.rng
        health, resists = float(role.health), ()
        if role.team == "foes":
            health *= rng.uniform(1 - FOE_HEALTH_SPREAD, 1 + FOE_HEALTH_SPREAD)
            resists = role.resistances[rng.integers(len(role.resistances))]
        board = {"class": role.kind, "health": health, "max_health": health, "resists": resists}
        return self.world.spawn(
            tree,
            rng.uniform(-START_SCATTER, START_SCATTER, 2) + role.start,
            name=name,
            speed=roles.SPEED,
            radius=roles.BODY_RADIUS,
            team=role.team,
            tags=["character", *([] if name == "druid" else ["mender" if role.mends else "striker"])],
            board=board | {"effects": {}, "incoming": 0.0, "focus": None},
            think_rate=think_rate,
        )

    def _record(self, key: str, old: Any, casting: Any) -> None:
        if casting:
            skill, target, _ = casting
            self.choices.append(bayes.Choice(DRUID.situation(self.druid), target, skill))

    def _outcome(self) -> str:
        teams = {each.team for each in self.world.tagged("character")}
        if "foes" not in teams:
            return "won"
        if "party" not in teams:
            return "wiped"
        return "timeout" if self.world.steps >= round(TIME_LIMIT / STEP) else "unfinished"


def make(seed: int, settings: Mapping[str, Any] | None = None) -> Raid:
    return Raid(seed, read_settings(Settings, settings))


def choices(seed: int, settings: Mapping[str, Any] | None = None) -> list[bayes.Choice]:
    """Play one game, and return what its druid chose."""
    game = make(seed, settings)
    while not game.done:
        game.step()
    return game.choices
