// One floor of the level: its walls, areas, obstacles, doors and links. The looks are those of tools/looks.py.

const OVERLAYS = { both: { fill: "#a6611a", isSolid: true }, sight: { fill: "#b8b8c8" }, movement: { fill: "#9fd0ee" } };
const LOOKS = {
  cheap: { name: "cheap ground", fill: "#cdeadf", line: "#009e73", hatch: "M0 4h8" },
  plain: { name: "area", fill: "#e6e6e6", line: "#8a8f99" },
  costly: { name: "costly ground", fill: "#f8e3b4", line: "#c98a00", hatch: "M3 4h2" },
  forbidden: { name: "forbidden ground", fill: "#f5cdb3", line: "#d55e00", hatch: "M0 0l8 8M8 0l-8 8" },
  water: { name: "water", fill: "#cfe8f7", line: "#56b4e9", hatch: "M3 4h2" },
  cover: { name: "low cover", fill: "#e2c6a3", line: "#a6611a", hatch: "M0 8l8-8" },
  open: { name: "open door", fill: "#ffffff", line: "#0072b2" },
  shut: { name: "shut door", fill: "#56b4e9", line: "#0072b2", isSolid: true },
  locked: { name: "locked door", fill: "#332288", line: "#7766cc", isSolid: true },
};
const MOST_THINGS_LABELLED = 40;

const areaLook = (cost) => LOOKS[cost === Infinity ? "forbidden" : cost > 1 ? "costly" : cost < 1 ? "cheap" : "plain"];

/** The areas, obstacles and doors of all floors, each with its look and the height up to which it blocks sight. */
function patchesOf({ areas, overlays, doors, open }) {
  return [
    ...areas.map(([name, rings, floor, middle, stored, speed, kind]) => {
      const cost = Number(stored), price = cost === Infinity ? "forbidden" : `cost ${digits(cost)}`;
      const label = `${shortened(name)}: ${price}${speed === 1 ? "" : `, speed ${digits(speed)}`}`;
      return { rings, floor, middle, label, look: kind === "water" && cost < Infinity ? LOOKS.water : areaLook(cost), hides: 0 };
    }),
    ...overlays.map(([blocks, rings, floor = 0, height = Infinity, name, middle]) => {
      if (blocks === "movement") return { rings, floor, look: OVERLAYS[blocks], hides: 0 };
      if (height === Infinity) return { rings, floor, look: OVERLAYS[blocks], hides: height };
      return { rings, floor, middle, label: `${shortened(name)}: ${digits(height)} high`, look: LOOKS.cover, hides: height };
    }),
    ...doors.map(([name, rings, floor, middle, key], i) => {
      const state = open.includes(i) ? "open" : key === null ? "shut" : "locked";
      const label = `${shortened(name)}: ${state === "locked" ? `key ${shortened(key)}` : state}`;
      return { rings, floor, middle, label, look: LOOKS[state], hides: state === "open" ? 0 : Infinity };
    }),
  ];
}

/** For the legend. A door may be in any of its states later, and the legend must not jump. */
function looksIn(frame) {
  const used = new Set(patchesOf(frame).map(({ look }) => look));
  if (frame.doors.length) for (const state of ["open", "shut", "locked"]) used.add(LOOKS[state]);
  return Object.values(LOOKS).filter((look) => used.has(look));
}

function paint(pen, outline, look) {
  pen.fillStyle = look.fill;
  // On a dark floor, the pale fills would glare.
  pen.globalAlpha = look.isSolid ? 1 : theme.fills;
  pen.fill(outline, "evenodd");
  pen.globalAlpha = 1;
  if (look.hatch) {
    pen.fillStyle = pen.createPattern((look.tile ??= hatchTile(look)), "repeat");
    pen.fill(outline, "evenodd");
  }
  if (!look.line) return;
  Object.assign(pen, { strokeStyle: look.line, lineWidth: 1.2 });
  pen.stroke(outline);
}

function hatchTile({ hatch, line }) {
  const tile = new OffscreenCanvas(8, 8), pen = tile.getContext("2d");
  Object.assign(pen, { strokeStyle: line, lineWidth: 0.8 });
  pen.stroke(new Path2D(hatch));
  return tile;
}

class Ground {
  constructor(stage) {
    this.stage = stage;
    this.outlines = new WeakMap();
  }

  /** What sight passes over, which goes under the cones. */
  drawBelow(frame, floor) {
    const { pen, canvas, matrix } = this.stage, terrain = frame.level?.floors?.[floor] ?? frame.level;
    Object.assign(this, { frame, terrain, patches: patchesOf(frame).filter((each) => each.floor === floor) });
    pen.fillStyle = theme.floor;
    if (!terrain) return pen.fillRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    const [x0, y0, x1, y1] = terrain.bounds;
    this.extent = new Path2D();
    this.extent.rect(...this.stage.toScreen(x0, y0), (x1 - x0) * matrix.a, (y1 - y0) * matrix.d);
    if (terrain.ground) this.drawBand(frame.level.floors, floor);
    else pen.fill(this.extent);
    for (const [, rings] of terrain.areas) this.fill(rings, { fill: "#c9b98a55" });
    for (const { rings, look, hides } of this.patches) if (!hides) this.fill(rings, look);
  }

  /** On a mesh, the walkable ground of one band. That of the lower ones shows faintly where it is not covered. */
  drawBand(floors, floor) {
    const { pen } = this.stage;
    pen.fillStyle = theme.wall;
    pen.fill(this.extent);
    const below = { fill: `color-mix(in srgb, ${theme.floor} 45%, ${theme.wall})`, isSolid: true };
    for (const { ground } of floors.slice(0, floor)) this.fill(ground, below);
    this.fill(floors[floor].ground, { fill: theme.floor, line: theme.wall, isSolid: true });
  }

  drawAbove() {
    if (this.terrain) this.fill(this.terrain.walls, { fill: theme.wall, isSolid: true });
    for (const { rings, look, hides } of this.patches) if (hides) this.fill(rings, look);
    this.labels = this.patches.filter(({ label }) => label).map(({ label, middle }) => [label, middle, 4, theme.ink]);
    for (const link of this.frame.links) this.drawLink(link);
  }

  drawLabels() {
    const { stage } = this;
    stage.pen.font = "11px system-ui, sans-serif";
    for (const [label, place, below, colour] of this.labels.length <= MOST_THINGS_LABELLED ? this.labels : []) {
      const [x, y] = stage.toScreen(...place);
      stage.write(label, x, y + below, colour);
    }
  }

  /** What stops the sight of one with this stance, or of one who stands. */
  opaqueRings(stance = Number.MAX_VALUE) {
    return [this.terrain?.walls ?? [], ...this.patches.filter(({ hides }) => hides > stance).map(({ rings }) => rings)].flat();
  }

  drawLink([name, kind, start, end, bothWays]) {
    const { stage } = this, { pen } = stage, title = shortened(name) + (kind === "link" || kind === name ? "" : ` (${shortened(kind)})`);
    const [here, there] = stage.isShown(start) ? [start, end] : [end, start], [x, y] = stage.toScreen(...here);
    if (!stage.isShown(here)) return;
    if (stage.isShown(there)) {
      const [toX, toY] = stage.toScreen(...there), angle = Math.atan2(toY - y, toX - x);
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(toX, toY);
      stage.stroke(theme.link, 2);
      this.drawHead(toX, toY, angle, theme.link);
      if (bothWays) this.drawHead(x, y, angle + Math.PI, theme.link);
      return this.labels.push([title, here, 21, theme.link]);
    }
    const [from, to] = [here, there].map((end) => upright(this.frame, end)[2]);
    const leaves = bothWays || here === start, rises = leaves ? to > from : from > to;
    this.drawHead(x, y, rises ? -Math.PI / 2 : Math.PI / 2, leaves ? theme.link : theme.paper);
    this.labels.push([`${title} ${bothWays ? "to and from" : leaves ? "to" : "from"} ${this.frame.bands ? "height" : "floor"} ${digits(to, 6)}`, here, 21, theme.link]);
  }

  drawHead(x, y, angle, colour) {
    const { pen } = this.stage;
    pen.beginPath();
    for (const turn of [0, 2.2, -2.2]) pen.lineTo(x + 8 * Math.cos(angle + turn), y + 8 * Math.sin(angle + turn));
    pen.closePath();
    pen.fillStyle = colour;
    pen.fill();
    this.stage.stroke(theme.link, 1.5);
  }

  fill(rings, look) {
    if (!this.outlines.has(rings)) {
      const outline = new Path2D();
      for (const ring of rings) {
        outline.moveTo(ring[0], ring[1]);
        for (let i = 2; i < ring.length; i += 2) outline.lineTo(ring[i], ring[i + 1]);
      }
      this.outlines.set(rings, outline);
    }
    const placed = new Path2D();
    placed.addPath(this.outlines.get(rings), this.stage.matrix);
    paint(this.stage.pen, placed, look);
  }
}
