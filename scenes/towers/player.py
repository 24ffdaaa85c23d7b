"""Scripted players. They look at the field, and act only through the command that a person would use."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ... import bt
from . import pieces
from .field import Field
from .pieces import Point
from .rules import Rules
from .state import PLAYER

WHIM = 0.1
"""The chance that the next project is not the next in order."""
PURSUIT = 10.0
"""How far beyond its usual limit it follows a fight."""
ALARM = 8.0
"""An enemy this near to the left edge makes it drop its gathering."""
RESTED = 50.0
"""The health that it wants before it starts a fight."""
SWITCH_AT = 90.0
"""The second at which the switcher changes its style."""


@dataclass(frozen=True)
class Style:
    projects: tuple[str, ...]
    """What it builds, in order, over and over. It gathers until it can pay for the next."""
    fights_within: float
    """How near to the left edge an enemy must be for it to go and fight."""
    repairs_below: float
    """The share of a building's health at which it repairs."""


STYLES = {
    "builder": Style(("tower", "wall", "tower", "wall", "upgrade"), fights_within=0, repairs_below=0.6),
    "fighter": Style(("tower", "forge"), fights_within=36, repairs_below=0),
    "mixed": Style(("tower", "wall", "upgrade"), fights_within=20, repairs_below=0.4),
}


class Play(bt.Node):
    """Whenever it is free, gives the first command that the game accepts."""

    saved = ("project", "last", "line", "rng")

    def __init__(self, style: str, seed: int) -> None:
        super().__init__(f"Play the {style} style")
        self.project, self.last = 0, ""
        self.styles = ("builder", "fighter")[:: 1 if seed % 2 else -1] if style == "switcher" else (style, style)
        """Before `SWITCH_AT`, and from then on."""
        self.rng = random.Random(seed)
        self.line = self.rng.uniform(10, 22)
        """The x around which it likes to build."""

    def update(self) -> bt.Status:
        rules = Rules.of(self.world)
        self.play(rules.field, rules.command)
        return bt.Status.RUNNING

    def play(self, field: Field, command: Callable[[str, Point], bool]) -> None:
        if not field.heroes[PLAYER].action:
            for action, spot in self._wishes(field):
                if command(action, spot):
                    self.last = action
                    if action in pieces.PRICES:
                        self.project += 1 + (self.rng.random() < WHIM)
                    break

    def _wishes(self, field: Field) -> Iterator[tuple[str, Point]]:
        style, hero = STYLES[self.styles[field.time > SWITCH_AT]], field.heroes[PLAYER]
        front = min(field.enemies, key=lambda enemy: enemy.x, default=None)
        if front and self._wants_to_fight(style, front, field):
            yield "fight", (front.x, front.y)
        weakest = min(field.buildings.values(), key=lambda each: each.health / each.max_health, default=None)
        if weakest and weakest.health < style.repairs_below * weakest.max_health:
            yield "repair", (weakest.x, weakest.y)
        for skipped in range(len(style.projects)):
            project = style.projects[(self.project + skipped) % len(style.projects)]
            if spot := self._site(field, project):
                yield project, spot
                break
        yield "gather", min(pieces.MINES, key=lambda mine: math.dist(mine, (hero.x, hero.y)))

    def _wants_to_fight(self, style: Style, front: pieces.Enemy, field: Field) -> bool:
        """It sees a fight through, starts one only when rested, and saves up for a tower unless alarmed."""
        if self.last == "fight":
            return front.x < style.fights_within + PURSUIT
        if self.last == "gather" and field.gold < pieces.PRICES["tower"]:
            return front.x < min(style.fights_within, ALARM)
        return front.x < style.fights_within and field.heroes[PLAYER].health >= RESTED

    def _site(self, field: Field, project: str) -> Point | None:
        """Towers go between the lanes near its line, and walls just in front of them."""
        if project == "forge":
            return pieces.FORGE
        if project == "upgrade":
            towers = [each for each in field.buildings.values() if each.kind == "tower" and not each.work_left]
            sites = [(each.x, each.y) for each in towers if each.level < pieces.TOP_LEVEL]
        else:
            sites = [site for site in pieces.SITES[project] if site not in field.buildings]
        x, y = self.line + pieces.CELL * (project == "wall"), pieces.BASE[1]
        sideways = 0.3 if project == "wall" else 1.5
        return min(sites, key=lambda site: abs(site[0] - x) + sideways * abs(site[1] - y), default=None)
