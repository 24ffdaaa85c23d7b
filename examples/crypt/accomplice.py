"""An accomplice whom the guards trust, and who throws a stone at a torch when forks show that it lures them off."""

from guards import THIEF_SPEED, TILE
from rules import STONE_NOISE, THROW, TORCHES, Heist, Point

from outwit import bt
from outwit.bt.plans.companion import Action, Party, Settings, WorldGame, tree

LOOK = {"horizon": 3, "stride": 0.15, "budget": 1, "candidates": 0, "sequences": 0, "may_wait": True, "pause": 180}
NO_WHIMS = {"unblock": 0, "help": 0, "parallel": 0, "untried": 0, "experiment": 0}
SETTINGS = Settings(enter_after=5, retrain_every=50, untried_share=1, **LOOK, **NO_WHIMS)
WALK = Action(lambda *_: None, lambda world: world.board["gems"], reach=TILE, when=lambda who, _: who.name == "player")


def clatter(actor: bt.Entity, torch: Point) -> None:
    actor.world.noise(torch, STONE_NOISE, source=actor.board["player"], muffled=True)


def safety(world: bt.World) -> float:
    return sum(min(guard.distance_to(world.board["player"]), 8 * TILE) for guard in world.systems["watch"].members)


class Partners(Heist):
    def __init__(self, difficulty: str = "normal", seed: int = 0) -> None:
        super().__init__(difficulty, seed)
        actions = {"walk": WALK, "throw": Action(clatter, lambda world: TORCHES, reach=THROW, seconds=0.3)}
        self.party = Party(WorldGame(self.world, actions, safety, speed=THIEF_SPEED, targets=2), settings=SETTINGS)
        self.world.add_system(self.party, before="think")
        body = {"name": "mate", "team": "guards", "speed": THIEF_SPEED, "radius": 9, "moved_by": "host"}
        self.world.spawn(lambda: tree("mate", default=bt.Follow("player", TILE, partial=True)), self.thief, **body)

    def _make_noise(self, place: Point, radius: float) -> None:
        super()._make_noise(place, radius)
        self.party.observe("throw" if radius == STONE_NOISE else "walk", place)
