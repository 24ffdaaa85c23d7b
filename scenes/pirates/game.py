"""The settings, and a game from its start to its result."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from ... import bt
from ...common import OutwitError
from .. import Range, read_settings
from . import boss, pirate, things
from .cast import CHARACTERS
from .combat import Combat
from .island import MOST_ISLANDS, SEATS, island
from .supply import Pickups, Supply
from .tally import Tally

STEP = 0.1

Mind = Literal["ranked", "varied", "nearest", "random", "looter", "shrewd"]


@dataclass(frozen=True)
class Settings:
    captain: Literal[Mind, "human"] = "shrewd"
    """How the first pirate chooses targets."""
    rivals: Mind = "ranked"
    personality: str = "sailor"
    """The first pirate's character."""
    personalities: str = "brute,miser,coward"
    """The rivals' characters: three names with commas between, or one for all."""
    head_start: Annotated[int, Range(0)] = 0
    """The coins that the first pirate starts with."""
    duration: Annotated[float, Range(above_zero=True)] = 60.0
    """Seconds."""
    layout: Annotated[int, Range(0)] = 0
    """The seed of the coast and the rocks."""
    islands: Annotated[int, Range(1, MOST_ISLANDS)] = 1
    """Between several, pirates may swim."""
    boss: bool = False

    def __post_init__(self) -> None:
        if len(self.characters) != SEATS:
            raise OutwitError(f'The setting personalities cannot be "{self.personalities}". Give one name or three.')
        for name in self.characters:
            if name not in CHARACTERS:
                raise OutwitError(f'There is no personality "{name}". Choose from: {", ".join(CHARACTERS)}.')

    @property
    def characters(self) -> list[str]:
        """The first pirate's, and then the rivals'."""
        rivals = self.personalities.split(",")
        names = [self.personality, *rivals * (SEATS - 1 if len(rivals) == 1 else 1)]
        return [name.strip().casefold() for name in names]


class Pirates:
    """All of a game is in its world, so `Pirates(game.world.fork())` goes on from the same moment."""

    def __init__(self, world: bt.World) -> None:
        self.world = world
        self.captain: bt.Agent = world.board["captain"]

    @property
    def done(self) -> bool:
        return self.world.time >= self.world.board["ends_at"] - STEP / 2

    def step(self) -> None:
        self.world.step(STEP)

    def result(self) -> dict[str, Any]:
        tally, board = self.world.systems["tally"], self.captain.board
        assert isinstance(tally, Tally)
        rivals = [each.board for each in things.crew(self.world) if each is not self.captain]
        richest = max(rival["treasure"] for rival in rivals)
        standing = "won" if board["treasure"] > richest else "tied" if board["treasure"] == richest else "lost"
        watch = tally.watches.get(self.captain.id)
        return {
            "score": board["treasure"],
            "duration": round(self.world.time, 6),
            "outcome": standing if self.done else "unfinished",
            "seat": things.crew(self.world).index(self.captain),
            **{key: board[key] for key in ("loot", "fights", "kills", "deaths", "power_ups_used")},
            "flights": watch.flights if watch else 0,
            "rival_treasure": sum(rival["treasure"] for rival in rivals) / len(rivals),
            "rival_fights": sum(rival["fights"] for rival in rivals),
            **{name: round(value, 6) for name, value in tally.figures.items()},
        }


def make(seed: int, settings: Mapping[str, Any] | None = None) -> Pirates:
    chosen = read_settings(Settings, settings)
    ground = island(chosen.layout, chosen.islands)
    world = bt.World(ground.level, seed)
    world.board.update(ends_at=chosen.duration, crew=[])
    # The seed turns the table. A seat is a home, and also a place in the order of thinking and striking.
    for seat, home in enumerate(ground.homes):
        rank = (seat - seed) % SEATS
        name, mind = (f"rival {rank}", chosen.rivals) if rank else ("captain", chosen.captain)
        things.crew(world).append(pirate.spawn(world, name, mind, chosen.characters[rank], home))
    world.board["captain"].board["treasure"] = chosen.head_start
    if chosen.boss:
        boss.spawn(world, ground.lair)
    supply = Supply(seed, chosen.layout, chosen.islands)
    supply.step(world, 0.0)
    for system in (Combat(), Pickups(), supply, Tally()):
        world.add_system(system)
    return Pirates(world)
