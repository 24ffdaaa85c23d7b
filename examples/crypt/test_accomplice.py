from accomplice import Partners
from rules import state_of


def test_the_accomplice_lures_off_a_guard_who_would_have_walked_into_the_thief():
    """The sexton walks east along the nave, and has a torch behind him and one ahead."""
    heist = Partners(seed=1)
    heist.thief.position, heist.world.board["mate"].position = (720, 152, 128), (440, 90, 128)
    for _ in range(5):
        heist.party.observe("walk", heist.thief)
    for _ in range(160):
        heist.step(0.025, crouches=True)
    assert heist.party.decisions["mate"].spot == (424, 40)
    assert state_of(heist.world.board["sexton"]) == "suspicious"
