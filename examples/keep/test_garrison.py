from castle import RAMPART
from garrison import make_world


def test_the_archers_take_the_stairs_to_separate_posts_that_overlook_the_intruder():
    world, intruder, (*archers, swordsman) = make_world()
    for _ in range(200):
        world.step(0.1)
    assert [each.position[2] for each in archers] == [RAMPART] * 3
    assert all(each.can_see(intruder) for each in archers)
    assert min(archers[0].distance_to(each) for each in archers[1:]) > 2
    assert swordsman.distance_to(intruder) < 2.5
