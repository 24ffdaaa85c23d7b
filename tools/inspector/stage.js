// The map: the score map, cones, paths and bodies, and what is under the pointer.

/** For the first colours of the palette. */
const COLOUR_WORDS = [/\bblue/i, /\b(red|orange)s?\b/i, /\bgreen/i, /\bpink/i, /\b(yellow|gold)/i, /\bpurple/i];
const MOST_LABELS = 14, MOST_STARS = 10;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function shade(share) {
  const place = clamp(share || 0, 0, 0.9999) * (theme.scores.length - 1), low = Math.floor(place);
  return `rgb(${theme.scores[low].map((value, k) => value + (place - low) * (theme.scores[low + 1][k] - value))})`;
}

/** The lowest and highest score of a decision. */
function scoreRange(decision) {
  const scores = decision.options.map((option) => option.score).filter(Number.isFinite);
  return scores.length ? [scores.reduce((a, b) => Math.min(a, b)), scores.reduce((a, b) => Math.max(a, b))] : null;
}

/** Size a canvas to its box, and return a context that draws in CSS pixels. */
function prepared(canvas) {
  const ratio = devicePixelRatio, pen = canvas.getContext("2d");
  canvas.width = canvas.clientWidth * ratio;
  canvas.height = canvas.clientHeight * ratio;
  pen.scale(ratio, ratio);
  return pen;
}

/** The edges of some rings that may be within reach of an eye, as [x0, y0, x1, y1] measured from it. */
function edgesNear(rings, eye, reach) {
  const edges = [];
  for (const ring of rings) {
    for (let i = 0; i + 3 < ring.length; i += 2) {
      const x0 = ring[i] - eye.x, y0 = ring[i + 1] - eye.y, x1 = ring[i + 2] - eye.x, y1 = ring[i + 3] - eye.y;
      if (Math.min(x0, x1) < reach && Math.max(x0, x1) > -reach && Math.min(y0, y1) < reach && Math.max(y0, y1) > -reach) {
        edges.push([x0, y0, x1, y1]);
      }
    }
  }
  return edges;
}

/** How far a ray from the origin goes before it meets an edge. */
function distanceAlong(dx, dy, [x0, y0, x1, y1]) {
  const across = dx * (y1 - y0) - dy * (x1 - x0);
  const length = (x0 * y1 - y0 * x1) / across, share = (x0 * dy - y0 * dx) / across;
  return length > 0 && share >= 0 && share <= 1 ? length : Infinity;
}

class Stage {
  constructor(canvas) {
    this.canvas = canvas;
    this.ground = new Ground(this);
    /** Each group's place in the palette, which it keeps while others come and go. */
    this.slots = new Map();
    this.fit();
  }

  /** Take in who there is, or the colours of another theme. */
  recast({ cast, extent }) {
    const groups = groupsIn(cast), { slots } = this;
    for (const name of slots.keys()) if (!groups.has(name)) slots.delete(name);
    // The red team must not be the blue one.
    const own = (name) => COLOUR_WORDS.findIndex((words) => words.test(name));
    for (const name of [...groups.keys()].sort((a, b) => own(b) - own(a))) {
      slots.set(name, slots.get(name) ?? [own(name), ...theme.groups.keys()].find((i) => i >= 0 && ![...slots.values()].includes(i)));
    }
    const colourOf = (name) => theme.groups[slots.get(name)];
    this.extent = extent;
    this.groups = Array.from(groups, ([name, members]) => ({ name, colour: colourOf(name), agent: members[0].agent, count: members.length }));
    this.looks = new Map([...groups].flatMap(([name, members]) => members.map(({ id }) => [id, colourOf(name)])));
  }

  fit() {
    this.zoom = 1;
    this.pan = [0, 0];
  }

  /** Fill the view with the chosen agent and the options of its decision. */
  closeIn() {
    const { entities, decision, chosen } = this.view, size = [this.canvas.clientWidth, this.canvas.clientHeight];
    const options = (decision?.options ?? []).map(({ position }) => position).filter((position) => this.isShown(position));
    const points = [...entities.filter(({ id }) => id === chosen).map(({ x, y }) => [x, y]), ...options].map((each) => this.toScreen(...each));
    if (!points.length) return;
    const [low, high] = [Math.min, Math.max].map((pick) => size.map((_, axis) => points.reduce((best, each) => pick(best, each[axis]), points[0][axis])));
    this.pan = this.pan.map((pan, axis) => pan + (size[axis] - low[axis] - high[axis]) / 2);
    const factor = Math.min(...size.map((length, axis) => (length - 60) / (high[axis] - low[axis])));
    this.zoomBy(Number.isFinite(factor) ? factor : 3 / this.zoom);
  }

  zoomBy(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const zoom = clamp(this.zoom * factor, 0.2, 500);
    const from = [x - this.canvas.clientWidth / 2, y - this.canvas.clientHeight / 2];
    this.pan = this.pan.map((pan, axis) => from[axis] + ((pan - from[axis]) * zoom) / this.zoom);
    this.zoom = zoom;
  }

  /** Of a position, or of two numbers along the ground. */
  toScreen(...position) {
    const [x, y] = upright(this.view.frame, position);
    return [this.matrix.a * x + this.matrix.e, this.matrix.d * y + this.matrix.f];
  }

  /** A place on the screen as a point of the floor that is shown. */
  toWorld(x, y) {
    const { a, d, e, f } = this.matrix, { frame, floor } = this.view;
    return upright(frame, [(x - e) / a, (y - f) / d, ...frame.heights.slice(floor, floor + 1)]);
  }

  /** The agent whose body is at a place on the screen, or else the nearest option or agent, if one is close. */
  at(x, y) {
    const gap = (point) => Math.hypot(...this.toScreen(...point).map((value, axis) => value - [x, y][axis]));
    const nearest = (hits, slack) => hits.filter((hit) => hit.gap < hit.size + slack).sort((a, b) => a.gap - b.gap)[0];
    const { entities, decision } = this.view;
    const agents = entities.filter((each) => each.tree).map((each) => ({ agent: each.id, gap: gap([each.x, each.y]), size: this.size(each) }));
    const options = (decision?.options ?? []).flatMap((o, option) => (this.isShown(o.position) ? [{ option, gap: gap(o.position), size: 8 }] : []));
    return nearest(agents, 1.5) ?? nearest([...options, ...agents], 6);
  }

  /** Whether there is a position, and it is on the floor that is shown. */
  isShown(position) {
    const { frame, floor } = this.view;
    return Boolean(position) && floorAt(frame, upright(frame, position)[2]) === floor;
  }

  draw(whole) {
    const view = (this.view = { ...whole, entities: whole.entities.filter((each) => each.floor === whole.floor) });
    const pen = (this.pen = prepared(this.canvas)), { frame, entities, chosen } = view;
    this.aim(frame.level);
    this.ground.drawBelow(frame, view.floor);
    for (const map of view.maps) drawHeat(this, map, view.floor);
    const agents = entities.filter((each) => each.tree);
    for (const each of agents) {
      const isChosen = each.id === chosen;
      if (view.allCones || isChosen) this.drawCone(each, isChosen, isChosen || agents.length <= MOST_LABELS);
    }
    this.ground.drawAbove();
    if (view.decision) this.drawScores(view.decision);
    this.ground.drawLabels();
    for (const each of whole.entities) {
      if (each.id === chosen || (view.allPaths && each.floor === view.floor)) this.drawPath(each, frame.paths.get(each.id));
    }
    for (const each of agents) drawAwareness(this, each, each.id === chosen || agents.length <= MOST_LABELS);
    for (const each of [...entities.filter((each) => !each.tree), ...agents]) this.drawBody(each, each.id === chosen);
    if (view.decision) this.drawChoice(view.decision, view.option);
    this.drawMore?.();
    const named = entities.filter((each) => each.name !== "entity"), things = named.filter((each) => !each.tree);
    pen.font = "12px system-ui, sans-serif";
    for (const each of named) if ((each.tree ? named : things).length <= MOST_LABELS || each.id === chosen) this.drawLabel(each);
  }

  aim(level) {
    const [x0, y0, x1, y1] = level?.bounds ?? this.extent, { clientWidth: width, clientHeight: height } = this.canvas;
    const margin = level ? 24 : 120;
    const scale = this.zoom * Math.min((width - margin) / (x1 - x0 || 1), (height - margin) / (y1 - y0 || 1));
    const up = (level?.y_down ?? this.view.frame.up === 1) ? scale : -scale;
    const shift = [width / 2 + this.pan[0] - (scale * (x0 + x1)) / 2, height / 2 + this.pan[1] - (up * (y0 + y1)) / 2];
    this.matrix = new DOMMatrix([scale, 0, 0, up, ...shift]);
  }

  size(entity) {
    return Math.max(entity.radius * this.matrix.a, entity.tree ? 6 : 4);
  }

  drawCone(agent, isChosen, castsShadows) {
    // One that sees everywhere has no cone to show, and other agents' full circles would only fog the map.
    const { fov, sight, near, peripheral } = agent;
    if (fov > 6.28 && !isChosen) return;
    const opacity = isChosen ? 1 : 0.4;
    if (peripheral > fov) this.drawZone(agent, peripheral, sight, 0.45 * opacity, castsShadows);
    if (fov <= 6.28 || sight < 1e30) this.drawZone(agent, fov, sight, opacity, castsShadows);
    if (near) this.drawZone(agent, 2 * Math.PI, near, opacity, castsShadows);
  }

  drawZone(agent, width, range, opacity, castsShadows) {
    const { level } = this.view.frame, pen = this.pen, [x, y] = this.toScreen(agent.x, agent.y);
    const reach = Math.min(range, 1e4 / this.matrix.a), rays = castsShadows ? 240 : 24;
    const edges = castsShadows ? edgesNear(this.ground.opaqueRings(agent.stance), agent, reach) : [];
    pen.save();
    if (level) pen.clip(this.ground.extent);
    pen.beginPath();
    if (width < 6.28) pen.moveTo(x, y);
    for (let ray = 0; ray <= rays; ray++) {
      const angle = agent.heading + width * (ray / rays - 0.5), dx = Math.cos(angle), dy = Math.sin(angle);
      const length = edges.reduce((nearest, edge) => Math.min(nearest, distanceAlong(dx, dy, edge)), reach);
      pen.lineTo(...this.toScreen(agent.x + length * dx, agent.y + length * dy));
    }
    pen.closePath();
    pen.globalAlpha = opacity;
    pen.fillStyle = this.looks.get(agent.id) + "1f";
    pen.fill();
    this.stroke(this.looks.get(agent.id) + "80", 1);
    pen.restore();
  }

  drawPath(agent, points) {
    if (!points?.length) return;
    const pen = this.pen, { axes, bands } = this.view.frame;
    pen.beginPath();
    pen.moveTo(...this.toScreen(agent.x, agent.y));
    // On a mesh one leg may cross several bands, so the whole path is drawn.
    let wasHere = agent.floor === this.view.floor;
    for (let i = 0; i < points.length; i += axes) {
      const point = points.subarray(i, i + axes), isHere = this.isShown(point);
      if (bands || (wasHere && isHere)) pen.lineTo(...this.toScreen(...point));
      else pen.moveTo(...this.toScreen(...point));
      wasHere = isHere;
    }
    pen.setLineDash([5, 4]);
    this.stroke(this.looks.get(agent.id), agent.id === this.view.chosen ? 2.5 : 1.2);
    pen.setLineDash([]);
  }

  drawScores(decision) {
    const pen = this.pen, [low, high] = scoreRange(decision) ?? [0, 1];
    const placed = decision.options.filter((o) => this.isShown(o.position)).map((o) => [o, ...this.toScreen(...o.position)]);
    const spread = (axis) => placed.reduce((most, each) => Math.max(most, Math.abs(each[axis] - placed[0][axis])), 0);
    const places = new Set(placed.map(([option]) => String(option.position))).size;
    const bodies = this.view.entities.filter((each) => each.tree).map((each) => this.size(each));
    // Options at a few places are usually entities, whose bodies would hide a small dot.
    const size = places < 30 ? Math.min(...bodies, 20) + 6 : clamp((0.33 * Math.max(spread(1), spread(2))) / Math.sqrt(places), 1.5, 9);
    placed.sort(([a], [b]) => (a.score ?? -Number.MAX_VALUE) - (b.score ?? -Number.MAX_VALUE));
    for (const [option, x, y] of placed) {
      pen.beginPath();
      if (option.score === null) {
        for (const rise of [size / 2, -size / 2]) {
          pen.moveTo(x - size / 2, y - rise);
          pen.lineTo(x + size / 2, y + rise);
        }
        this.stroke(theme.faint, 1);
      } else {
        pen.arc(x, y, size, 0, 2 * Math.PI);
        pen.fillStyle = shade(high > low ? (option.score - low) / (high - low) : 1);
        pen.fill();
      }
    }
    this.dot = size;
  }

  drawChoice({ options, picked }, looked) {
    const pen = this.pen;
    if (this.isShown(options[looked]?.position)) {
      const [x, y] = this.toScreen(...options[looked].position), half = this.dot + 5;
      pen.beginPath();
      pen.rect(x - half, y - half, 2 * half, 2 * half);
      this.stroke(theme.paper, 5);
      this.stroke(theme.ink, 2);
    }
    // A query that picks everything would be nothing but stars.
    for (const [rank, i] of [...picked.slice(0, MOST_STARS).entries()].reverse()) {
      if (this.isShown(options[i].position)) this.drawStar(...this.toScreen(...options[i].position), rank ? 0.7 : 1);
    }
  }

  drawStar(x, y, size) {
    const pen = this.pen, covers = (each) => Math.hypot(...this.toScreen(each.x, each.y).map((at, axis) => at - [x, y][axis])) < 6;
    // It must not hide one who has arrived there.
    if (this.view.entities.some((each) => each.tree && covers(each))) size = 0.55;
    pen.beginPath();
    for (let k = 0; k < 10; k++) {
      const reach = size * (k % 2 ? 4.5 : 11), angle = (k * Math.PI) / 5;
      pen.lineTo(x + reach * Math.sin(angle), y - reach * Math.cos(angle));
    }
    pen.closePath();
    pen.fillStyle = "#fff";
    pen.fill();
    this.stroke("#1b1d22", 1.5 * size);
  }

  drawBody(entity, isChosen) {
    const pen = this.pen, [x, y] = this.toScreen(entity.x, entity.y), size = this.size(entity);
    pen.beginPath();
    if (entity.tree) pen.arc(x, y, size, 0, 2 * Math.PI);
    else for (const [dx, dy] of [[1, 0], [0, 1], [-1, 0], [0, -1]]) pen.lineTo(x + 1.3 * size * dx, y + 1.3 * size * dy);
    pen.closePath();
    if (isChosen) this.stroke(theme.ink, 7);
    pen.fillStyle = this.looks.get(entity.id);
    pen.fill();
    this.stroke(theme.paper, 1.5);
    if (entity.tree) {
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x + size * Math.cos(entity.heading), y + size * Math.sin(entity.heading) * Math.sign(this.matrix.d));
      this.stroke(theme.paper, 2);
    }
    if (entity.stance) {
      pen.beginPath();
      pen.arc(x, y, size + 6, 0, 2 * Math.PI);
      pen.setLineDash([2, 3]);
      this.stroke(theme.ink, 1.5);
      pen.setLineDash([]);
    }
    if (entity.health >= 0 && entity.health < 1) {
      pen.fillStyle = theme.faint;
      pen.fillRect(x - 11, y + size + 5, 22, 3);
      pen.fillStyle = theme.ink;
      pen.fillRect(x - 11, y + size + 5, 22 * entity.health, 3);
    }
  }

  drawLabel({ name, stance, ...entity }) {
    const [x, y] = this.toScreen(entity.x, entity.y), above = this.size(entity) + (stance || entity.stages ? 11 : 7);
    this.write(shortened(name) + (stance ? ` (stance ${digits(stance)})` : ""), x, y - above);
  }

  write(words, x, y, colour = theme.ink) {
    const pen = this.pen, half = pen.measureText(words).width / 2 + 2, { clientWidth: width } = this.canvas;
    const text = [words, x > 0 && x < width ? clamp(x, half, width - half) : x, y];
    Object.assign(pen, { textAlign: "center", lineJoin: "round", lineWidth: 3.5, strokeStyle: theme.paper, fillStyle: colour });
    pen.strokeText(...text);
    pen.fillText(...text);
  }

  stroke(colour, width) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
    this.pen.stroke();
  }
}
