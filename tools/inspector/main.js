// What is being looked at, and the controls that change it.

class Inspector {
  constructor(recording) {
    this.recording = recording;
    this.stage = new Stage(byId("stage"), recording.index);
    this.agents = Object.keys(recording.index.cast).map(Number).filter((id) => recording.index.cast[id].agent);
    const decided = (id) => [...recording.decisionFrames(id).values()].flat().length;
    this.agent = this.agents.reduce((best, id) => (decided(id) > decided(best) ? id : best), this.agents[0]);
    /** The kind of decision that was asked for. Without one, the latest that has a map is shown, or else the latest. */
    this.key = null;
    this.option = null;
    /** The floor that was asked for. Without one, that of the option that is looked at is shown, or else the agent's. */
    this.floor = null;
    this.isPlaying = false;
    this.renders = 0;
    this.goTo(this.decisionFrames()[0] ?? 0);
  }

  decisionFrames() {
    const byKey = this.recording.decisionFrames(this.agent);
    const mapped = [...byKey].filter(([key]) => this.recording.index.mapped.includes(key));
    const usual = (mapped.length ? mapped : [...byKey]).flatMap(([, frames]) => frames);
    return [...(byKey.get(this.key) ?? usual)].sort((a, b) => a - b);
  }

  goTo(frame) {
    this.frame = clamp(frame, 0, this.recording.times.length - 1);
    this.time = this.recording.times[this.frame];
  }

  step(frames) {
    this.isPlaying = false;
    this.goTo(this.frame + frames);
  }

  toDecision(direction) {
    const frames = this.decisionFrames();
    const found = direction > 0 ? frames.find((f) => f > this.frame) : frames.findLast((f) => f < this.frame);
    this.step((found ?? this.frame) - this.frame);
  }

  choose(agent) {
    Object.assign(this, { agent, key: null, option: null });
    const first = this.recording.index.cast[agent]?.first;
    if (this.frame < first) this.goTo(first);
  }

  toOption(direction) {
    if (!this.decision) return;
    const order = ranking(this.decision);
    this.option = cycled(order, this.option ?? order[0], direction) ?? null;
  }

  toFloor(direction) {
    this.floor = cycled([null, ...this.stage.view.frame.heights.keys()], this.floor, direction);
  }

  toMap(direction) {
    byId("maps").value = cycled([...byId("maps").options].map(({ value }) => value), byId("maps").value, direction);
  }

  showsMap(name) {
    const chosen = byId("maps").value || "all";
    return chosen === "all" || this.recording.index.maps[chosen] === name;
  }

  floorToShow({ heights }, entities) {
    const looked = this.decision?.options[this.option]?.position, own = entities.find((each) => each.id === this.agent);
    const followed = looked?.length === 3 ? floorAt(heights, looked[2]) : own?.floor;
    return clamp(this.floor ?? followed ?? this.stage.view?.floor ?? 0, 0, Math.max(heights.length - 1, 0));
  }

  togglePlay() {
    const { times } = this.recording, run = (this.run = {});
    this.isPlaying = !this.isPlaying;
    if (this.isPlaying && this.frame === times.length - 1) this.goTo(0);
    let before = null;
    const tick = async (now) => {
      if (!this.isPlaying || this.run !== run) return;
      this.time = Math.min(this.time + (Math.min(now - (before ?? now), 200) / 1000) * byId("speed").value, times.at(-1));
      before = now;
      this.frame = lastAtMost(times, this.time);
      this.isPlaying = this.time < times.at(-1);
      await this.render();
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  async render() {
    const { recording, agent, frame: number, time } = this, { times } = recording, turn = ++this.renders;
    document.body.ariaBusy = true;
    const latest = [...recording.decisionFrames(agent)].map(([key, frames]) => [key, frames[lastAtMost(frames, number)] ?? -1]);
    const mapped = latest.filter(([key, frame]) => frame >= 0 && recording.index.mapped.includes(key));
    const newest = (mapped.length ? mapped : latest).reduce((best, each) => (each[1] >= best[1] ? each : best), [null, -1]);
    const [key, madeIn] = latest.find(([key]) => key === this.key) ?? newest;
    const frame = await recording.frame(number), next = time > frame.time ? await recording.frame(number + 1) : null;
    const decision = madeIn < 0 ? null : await recording.decision(agent, key, madeIn);
    const maps = await Promise.all([...frame.maps].filter(([name, map]) => map && this.showsMap(name)).map(unpackedMap));
    if (turn !== this.renders) return;

    if (this.shownAs !== `${agent} ${madeIn} ${key}`) this.option = null;
    Object.assign(this, { decision, shownKey: key, shownAs: `${agent} ${madeIn} ${key}` });
    showTabs(latest.map(([key]) => key), key);
    showDecision(decision, this.option, latest.length > 0);
    showAwareness(frame, agent);
    showTree(frame, agent);
    showBoards(frame, agent);
    showMarks(recording, agent, key);
    const entities = entitiesOf(frame, next, next && (time - frame.time) / (next.time - frame.time));
    const layers = { allCones: byId("all-cones").checked, allPaths: byId("all-paths").checked };
    const floor = this.floorToShow(frame, entities);
    showFloors(frame.heights, entities, agent, this.floor, floor);
    showLegend(this.stage.groups, decision, looksIn(frame));
    showMaps(recording.index.maps, maps);
    this.stage.draw({ frame, floor, entities, maps, decision, option: this.option, chosen: agent, ...layers });
    byId("clock").textContent = `${time.toFixed(2)} / ${times.at(-1).toFixed(1)} s`;
    Object.assign(byId("scrub"), { value: number, ariaValueText: `${time.toFixed(1)} seconds` });
    byId("play").textContent = this.isPlaying ? "Pause" : "Play";
    byId("agent").value = agent;
    document.body.ariaBusy = false;
  }
}

function cycled(values, current, direction) {
  return values[(values.indexOf(current) + direction + values.length) % values.length];
}

function bindControls(app, on) {
  const { stage, recording } = app;
  const nextKey = (direction) => (app.key = cycled([...recording.decisionFrames(app.agent).keys()], app.shownKey, direction));
  const keys = {
    " ": () => app.togglePlay(), ArrowLeft: () => app.step(-1), ArrowRight: () => app.step(1),
    Home: () => app.step(-Infinity), End: () => app.step(Infinity),
    "[": () => app.toDecision(-1), "]": () => app.toDecision(1), j: () => app.toOption(1), k: () => app.toOption(-1),
    a: (way) => app.choose(cycled(app.agents, app.agent, way)), d: nextKey, f: (way) => app.toFloor(way),
    h: (way) => app.toMap(way),
    "+": () => stage.zoomBy(1.4), "=": () => stage.zoomBy(1.4), "-": () => stage.zoomBy(1 / 1.4), 0: () => stage.fit(),
  };
  const buttons = { play: " ", back: "ArrowLeft", forward: "ArrowRight", "previous-decision": "[", "next-decision": "]", fit: "0" };
  for (const [id, key] of Object.entries(buttons)) on(byId(id), "click", keys[key]);
  on(document, "keydown", (event) => {
    const action = keys[event.key.length > 1 ? event.key : event.key.toLowerCase()];
    const isOwn = event.key === " " && event.target.matches("button, select, [type=checkbox]");
    // AltGr, which many keyboards need for a bracket, arrives as Ctrl and Alt together.
    if (!action || isOwn || event.metaKey || (event.ctrlKey !== event.altKey && !"[]".includes(event.key))) return;
    event.preventDefault();
    action(event.shiftKey ? -1 : 1);
  });
  on(byId("scrub"), "input", ({ target }) => app.step(target.value - app.frame));
  on(byId("agent"), "change", ({ target }) => app.choose(Number(target.value)));
  on(byId("floor"), "change", ({ target }) => (app.floor = target.value === "" ? null : Number(target.value)));
  on(byId("tabs"), "click", ({ target }) => (app.key = target.value ?? app.key));
  on(byId("options"), "click", ({ target }) => {
    const line = target.closest("[data-option]");
    if (line) app.option = Number(line.dataset.option);
  });
  for (const id of ["all-cones", "all-paths", "maps"]) on(byId(id), "change", () => {});
  on(window, "resize", () => {});
}

function bindPointer(app, on) {
  const { stage } = app, { canvas } = stage;
  let dragged = null;
  const drag = (event) => {
    dragged += Math.hypot(event.movementX, event.movementY);
    stage.pan = [stage.pan[0] + event.movementX, stage.pan[1] + event.movementY];
    app.render();
  };
  canvas.addEventListener("pointerdown", (event) => {
    dragged = 0;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => dragged !== null && event.buttons && drag(event));
  on(canvas, "pointerup", (event) => {
    const hit = dragged < 4 && stage.at(event.offsetX, event.offsetY);
    dragged = null;
    if (hit?.agent !== undefined) app.choose(hit.agent);
    else if (hit) Object.assign(app, { option: hit.option, isPlaying: false });
  });
  on(canvas, "wheel", (event) => {
    event.preventDefault();
    stage.zoomBy(Math.exp(-Math.sign(event.deltaY) / 6), event.offsetX, event.offsetY);
  });
}

async function start() {
  const recording = await Recording.open(), app = (window.inspector = new Inspector(recording));
  const { cast, damaged } = recording.index;
  for (const id of app.agents) byId("agent").append(element("option", { value: id }, `${cast[id].name} #${id}`));
  byId("scrub").max = recording.times.length - 1;
  if (damaged) byId("notice").textContent = "The file was cut short. This is all that was whole.";
  const on = (target, kind, action) => target.addEventListener(kind, (event) => (action(event), app.render()), { passive: false });
  bindControls(app, on);
  bindPointer(app, on);
  await app.render();
}

start().catch((error) => (byId("notice").textContent = `This page could not open its recording: ${error}`));
