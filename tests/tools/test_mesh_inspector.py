"""A mesh level in the inspector, and in the tools that cannot show one."""

import pytest
from browsing import press, settled
from depot import GALLERY, depot, idle, step

from outwit import bt, eqs, tools
from outwit.common.errors import OutwitError

HIGH = eqs.Query(eqs.Ring(radius=4, count=2), eqs.Height().prefer_high())


def lookout():
    return bt.Sequence("Look out", True, [bt.RunQuery(HIGH, "post"), bt.Wait(9)])


def test_the_page_shows_a_mesh_from_above_one_band_at_a_time(show, tmp_path):
    world = bt.World(depot(1))
    world.spawn(lookout, (20, GALLERY, 9))
    world.spawn(idle, (20, 0, 15))
    bt.Influence(world, cell=1).stamp((20.5, GALLERY, 9.5))
    with bt.Recorder(world, tmp_path / "game.rec") as recorder:
        step(world, 0.2)
    page = show(recorder.path)
    press(page, "End")

    def shown():
        return page.evaluate("""() => {
            const { stage } = inspector, { entities, decision, maps, floor } = stage.view;
            const [{ shades, shape: [, rows, columns] }] = maps;
            return {
              bodies: entities.map(({ x, y }) => [x, y]),
              options: decision.options.map((each) => each.position).filter((each) => stage.isShown(each)),
              doors: stage.ground.patches.filter(({ label }) => label.startsWith("gate")).length,
              heat: shades[(floor * rows + 9) * columns + 20],
            };
        }""")

    assert shown() == {"bodies": [[20, 9]], "options": [[24, GALLERY, 9], [16, GALLERY, 9]], "doors": 0, "heat": 15}
    page.select_option("#floor", "0")
    settled(page)
    assert shown() == {"bodies": [[20, 15]], "options": [[24, 0, 9], [16, 0, 9]], "doors": 1, "heat": 0}
    assert page.inner_text("#elsewhere").startswith("The chosen agent is at heights")
    x, _, z = page.evaluate("inspector.stage.toWorld(...inspector.stage.toScreen(24, 3, 9))")
    assert (x, z) == pytest.approx((24, 9))


def test_the_overlay_refuses_a_mesh():
    pygame = pytest.importorskip("pygame")
    with pytest.raises(OutwitError, match="cannot show a mesh"):
        tools.draw_debug(pygame.Surface((9, 9)), bt.World(depot(1)))
