"""A small game that uses every kernel. Run as a module, it fills the bundle of a frozen game."""

import tempfile
from pathlib import Path

import shapely

from ... import bt, eqs


def exercise() -> None:
    # Only a large level is triangulated by kernels.
    eqs.Level.from_tiles(["." * 81, ".#" * 40 + "."] * 40).path((0.5, 0.5), (80.5, 78.5))
    ground = eqs.Level.from_tiles(["......", ".#....", "....#.", "......"])
    ground = ground.with_area("mud", shapely.box(2, 1, 3, 3), cost=3).with_obstacle("crate", shapely.box(5, 0, 6, 1))
    # Bodies that cannot meet are moved by simpler kernels.
    bt.World().spawn(lambda: bt.Wait(1))
    query = eqs.Query(
        eqs.Grid(radius=3, spacing=1),
        eqs.PathCost("self").within(0, 9).prefer_low(),
        eqs.LineOfSight("player").prefer_low(),
        eqs.Clearance().prefer_high(),
    )

    def guard() -> bt.Node:
        return bt.Sequence("guard", True, [bt.RunQuery(query, into="goal", claim=1), bt.MoveTo("goal")])

    for level, height in [(ground, ()), (eqs.Level.stack({0: ground, 4: ground}), (0,))]:
        with bt.World(level) as world:
            player = world.add("player", at=(5.5, 3.5, *height), radius=0.3)
            agent = world.spawn(guard, (0.5, 0.5, *height), radius=0.3, senses=bt.Senses(sight=9, detection=1))
            bt.Belief(world, player, agent, speed=1, cell=1)
            bt.Influence(world, cell=1, spread=1).stamp(player, radius=2)
            world.noise(player, 9, player, muffled=True)
            with tempfile.TemporaryDirectory() as folder, bt.Recorder(world, Path(folder, "game.outwit")):
                for _ in range(5):
                    world.step(0.2)


if __name__ == "__main__":
    exercise()
