"""A keep of two floors, in pixels, with one of everything that a level can hold."""

import math

from shapely import box

from outwit import bt, eqs

UPSTAIRS = 128
GOLD = (600.0, 160.0, 0.0)


def level():
    """The vault, on the right, is behind a locked door, and a hatch drops into it. No way leads into the attic."""
    hall = eqs.Level(
        (0, 0, 640, 320),
        [box(400, 0, 440, 128), box(400, 192, 440, 320)],
        [eqs.Marker("gate", (40, 160)), eqs.Marker("gold", GOLD[:2])],
    )
    hall = hall.with_area("mud", box(120, 80, 220, 200), cost=4, speed=0.5)
    hall = hall.with_area("road", box(0, 270, 400, 304), cost=0.5).with_area("fire", box(280, 20, 350, 70), math.inf)
    hall = hall.with_door("vault", box(412, 128, 428, 192), key="brass")
    hall = hall.with_obstacle("crate", box(280, 170, 320, 230), height=24)
    walls = [box(200, 0, 220, 128), box(200, 192, 220, 320), box(400, 0, 420, 40), box(400, 100, 420, 320)]
    loft = eqs.Level((0, 0, 640, 320), [*walls, box(420, 200, 640, 220)], [eqs.Marker("relic", (540, 270))])
    loft = loft.with_door("study", box(204, 128, 216, 192), seconds=0.5)
    loft = loft.with_door("porch", box(404, 40, 416, 100), is_open=True)
    keep = eqs.Level.stack({0: hall, UPSTAIRS: loft})
    keep = keep.with_link("up", (40, 30, 0), (40, 30, UPSTAIRS), kind="ladder", seconds=1)
    keep = keep.with_link("hatch", (580, 60, UPSTAIRS), (580, 60, 0), cost=10, both_ways=False, kind="drop")
    return keep.with_link("portal", (250, 290, UPSTAIRS), (370, 200, UPSTAIRS), 0, both_ways=False, kind="teleporter")


def hiding():
    return eqs.Query(eqs.Grid(radius=160, spacing=40, all_floors=True), eqs.Distance("self").prefer_high(), name="far")


def world():
    """A thief goes for the gold by the ladder, the study door and the hatch. A guard crouches behind the crate."""
    world, eyes = bt.World(level()), bt.Senses(sight=300, fov=1.6)

    def thief():
        return bt.Sequence("steal", True, [bt.RunQuery(hiding(), into="spot"), bt.MoveTo(GOLD), bt.Wait(99)])

    world.spawn(thief, (60, 160, 0), name="thief", speed=100, radius=12, senses=eyes)
    guard = world.spawn(lambda: bt.Wait(99), (250, 200, 0), name="guard", radius=12, senses=eyes)
    world.spawn(lambda: bt.Wait(99), (120, 160, UPSTAIRS), name="monk", radius=12, senses=eyes)
    world.set_stance(guard, 16)
    return world
