import numpy as np
from depot import idle

from outwit import bt, eqs


def test_a_step_owes_nothing_to_what_was_left_in_its_scratch_memory():
    """A fork and a load start with other memory, and must go on alike."""

    def story(junk):
        world, rng = bt.World(eqs.Level((0, 0, 12, 1.3))), np.random.default_rng(1)
        for k in range(8):
            agent = world.spawn(idle, (1 + 1.4 * k, rng.uniform(0.3, 1)), speed=3, radius=0.3)
            agent.move_to(rng.uniform(0.3, (11.7, 1)))
        for _ in range(40):
            work = world._engine.movement._walking._work
            for name in (each for each in work.dtype.names if work[each].dtype.kind == "f"):
                work[name] = junk
            world.step(0.1)
        return [each.position for each in world.agents]

    assert story(9) == story(-9)
