"""The guards of the crypt example as first released, which its save in samples/games/ needs."""

import dataclasses
from pathlib import Path

from outwit import bt, eqs, models
from outwit.scenes import hide_and_seek

TILE = 32
LEVEL = eqs.Level.load(Path(__file__).with_name("samples") / "games" / "crypt-1.tmx", walls="Walls")


def as_released(path):
    """A shipped model with the levels that it had before it was calibrated. Its weights have not changed."""
    model = models.Model(path)
    model.info = dataclasses.replace(model.info, levels={"easy": 0.0, "medium": 0.12, "hard": None})
    return model


# This model was trained in metres, on another level, with a "player" and things tagged "item". Its features are all
# relative, so it carries over. examples/archer.py shows how to train one on your own game.
THREAT = eqs.ModelScore(as_released(hide_and_seek.default_model({})), output="capture", unit=TILE)

NEXT_POST = eqs.Query(
    eqs.Grid(around="self", radius=8 * TILE, spacing=TILE),
    eqs.PathLength("self").within(3 * TILE, 12 * TILE),
    THREAT.at_difficulty(eqs.Param("difficulty")),
    pick=eqs.RandomBest(),
    name="next post",
)


def raise_the_alarm(node: bt.Node) -> None:
    squad = [each for each in node.world.agents if each is not node.agent]
    node.world.notify(squad, "alarm", node.board["last_seen"])


def guard() -> bt.Node:
    chase = [
        bt.Sees("player", into="last_seen", forget_after=1.5),
        bt.Selector("shout", memory=False, children=[bt.Cooldown(4, bt.Do(raise_the_alarm)), bt.Wait(0)]),
        bt.MoveTo("last_seen", speed=3.6 * TILE),
    ]
    patrol = [bt.RunQuery(NEXT_POST, into="post", claim=3 * TILE), bt.MoveTo("post"), bt.Wait(0.8)]
    answer = bt.When(bt.Noticed("alarm", into="alarm"), bt.MoveTo("alarm"), abort="lower", name="answer the alarm")
    search = bt.Selector("search", memory=True, children=[answer, bt.Sequence("patrol", memory=True, children=patrol)])
    return bt.Selector("guard", memory=False, children=[bt.Sequence("chase", memory=False, children=chase), search])


def guarded_crypt(seed: int = 0, moved_by: str = "host") -> bt.World:
    world = bt.World(LEVEL, seed)
    world.board["difficulty"] = "medium"
    world.add("player", at=LEVEL.find_markers("start")[0], team="thieves")
    for gem in LEVEL.find_markers("gem"):
        world.add(at=gem, tags=["item"])
    eyes = bt.Senses(sight=7 * TILE, fov=1.9, reaction=(0.2, 0.4), scans=False)
    for post in LEVEL.find_markers("guard"):
        world.spawn(guard, at=post, speed=2.2 * TILE, radius=13, team="guards", senses=eyes, moved_by=moved_by)
    return world
