"""The keep in Panda3D (`pip install panda3d`). The arrow keys move the intruder.

python examples/keep/show.py
python examples/keep/show.py keep.png    # no window: a picture of the game after some seconds
"""

import sys

import numpy as np
from castle import BLOCKS, Block, Colour, block
from direct.showbase.ShowBase import ShowBase
from garrison import make_world
from panda3d import core

from outwit import eqs

ARCHER, SWORDSMAN, INTRUDER, SKIN = (0.0, 0.45, 0.7), (0.2, 0.13, 0.53), (0.84, 0.37, 0.0), (0.95, 0.8, 0.65)
SUN, EYES = np.array([-0.3, -0.5, 0.81]), np.array([0, 0, 1.45])
KEYS = {"arrow_left": (-1, 0, 0), "arrow_right": (1, 0, 0), "arrow_up": (0, 1, 0), "arrow_down": (0, -1, 0)}
SPEED = 4.0


def model(blocks: list[Block]) -> core.GeomNode:
    """Each face is shaded by how it is turned to the sun."""
    data = core.GeomVertexData("blocks", core.GeomVertexFormat.get_v3c4(), core.Geom.UH_static)
    vertices, colours = core.GeomVertexWriter(data, "vertex"), core.GeomVertexWriter(data, "color")
    for colour, triangles in blocks:
        for a, b, c in triangles:
            normal = np.cross(b - a, c - a)
            light = 0.6 + 0.5 * normal @ SUN / np.linalg.norm(normal)
            for corner in (a, b, c):
                vertices.add_data3(*corner)
                colours.add_data4(*np.multiply(colour, light).clip(0, 1), 1)
    faces, geom, node = core.GeomTriangles(core.Geom.UH_static), core.Geom(data), core.GeomNode("blocks")
    faces.add_next_vertices(data.get_num_rows())
    geom.add_primitive(faces)
    node.add_geom(geom)
    return node


def figure(colour: Colour) -> core.GeomNode:
    return model(
        [block(colour, (-0.25, 0.25), (-0.35, 0.35), (0, 1.3)), block(SKIN, (-0.2, 0.2), (-0.2, 0.2), (1.3, 1.7))]
    )


class Keep(ShowBase):
    def __init__(self) -> None:
        super().__init__()
        self.world, self.intruder, self.guards = make_world()
        self.set_background_color(0.8, 0.87, 0.93, 1)
        self.disable_mouse()
        self.camera.set_pos(9, -25, 28)
        self.camera.look_at(15, 10, 0)
        self.camLens.set_fov(48)
        self.render.attach_new_node(model(BLOCKS)).set_color_off()
        colours = zip([self.intruder, *self.guards], [INTRUDER, ARCHER, ARCHER, ARCHER, SWORDSMAN], strict=True)
        self.figures = {body: self.render.attach_new_node(figure(colour)) for body, colour in colours}
        self.lines = self.render.attach_new_node("sight")

    def frame(self, task: core.PythonTask) -> int:
        seconds = min(self.clock.dt, 0.1)
        way = sum(
            (np.array(way) for key, way in KEYS.items() if self.mouseWatcherNode.is_button_down(key)), np.zeros(3)
        )
        self.advance(way, seconds)
        return task.cont

    def advance(self, way: np.ndarray, seconds: float) -> None:
        here = np.array([self.intruder.position])
        there = here + way / max(np.linalg.norm(way), 1) * SPEED * seconds
        self.intruder.position = self.world.navigator.slide(here, there, eqs.Walker(0.4))[0]
        self.world.step(seconds)
        for body, shown in self.figures.items():
            shown.set_pos(*body.position)
            shown.set_h(np.degrees(body.heading))
        lines = core.LineSegs()
        lines.set_color(1, 0.9, 0.2)
        for guard in self.guards:
            if guard.can_see(self.intruder):
                lines.move_to(*(guard.position + EYES))
                lines.draw_to(*(self.intruder.position + EYES))
        self.lines.remove_node()
        self.lines = self.render.attach_new_node(lines.create())


def photograph(file: str, seconds: float = 7.0) -> None:
    core.load_prc_file_data("", "window-type offscreen\nload-display p3tinydisplay\naudio-library-name null")
    keep = Keep()
    for _ in range(round(seconds * 30)):
        keep.advance(np.zeros(3), 1 / 30)
    keep.graphicsEngine.render_frame()
    keep.win.save_screenshot(core.Filename.from_os_specific(file))


if __name__ == "__main__":
    core.load_prc_file_data("", "window-title The keep\nwin-size 1100 680")
    if len(sys.argv) > 1:
        photograph(sys.argv[1])
    else:
        keep = Keep()
        keep.task_mgr.add(keep.frame, "frame")
        keep.run()
