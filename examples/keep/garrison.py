"""The guards of the keep. Archers take high ground from which they see the intruder, and a swordsman gives chase."""

from castle import make_level

from outwit import bt, eqs

ROUND = [(23, 4, 0), (29, 7, 0), (22, 16, 0), (8, 17, 0), (10, 5, 0)]

HIGH_GROUND = eqs.Query(
    eqs.Grid(around="last_seen", radius=14, spacing=1),
    eqs.PathLength("self").within(0, 50).prefer_low(),
    eqs.Clearance().within(0.6, 99),
    eqs.LineOfSight("last_seen").require(True),
    eqs.Height("last_seen").prefer_high(weight=4),
    eqs.Distance("last_seen").prefer_near(8),
)


def archer() -> bt.Node:
    post = bt.Sequence("Take a post", True, [bt.RunQuery(HIGH_GROUND, "post", claim=3), bt.MoveTo("post"), bt.Wait(2)])
    alarm = bt.Sequence("Alarm", False, [bt.Sees("intruder", into="last_seen", forget_after=20), post])
    return bt.Selector("Archer", False, [alarm, bt.Patrol(ROUND, pause=1)])


def swordsman() -> bt.Node:
    steps = [bt.Sees("intruder", into="last_seen", forget_after=4), bt.MoveTo("last_seen", within=2)]
    return bt.Selector("Swordsman", False, [bt.Sequence("Chase", False, steps), bt.Patrol(ROUND[::-1], pause=1)])


def make_world() -> tuple[bt.World, bt.Entity, list[bt.Agent]]:
    """The world, the intruder, whom the game moves, and the guards."""
    world = bt.World(make_level(), seed=1)
    intruder = world.add("intruder", at=(23, 14.5, 0), radius=0.4)
    posts = [(archer, (8, 17, 0)), (archer, (12, 16, 0)), (archer, (28, 10, 0)), (swordsman, (3, 3, 0))]
    guards = [world.spawn(tree, at, speed=3, radius=0.4, senses=bt.Senses(sight=25)) for tree, at in posts]
    return world, intruder, guards
