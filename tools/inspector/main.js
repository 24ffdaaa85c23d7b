// What is being looked at.

class Inspector {
  constructor(recording) {
    this.recording = recording;
    this.stage = new Stage(byId("stage"));
    this.address = new Address();
    /** The kind of decision that was asked for. Without one, the latest that has a map is shown, or else the latest. */
    this.key = null;
    this.option = null;
    /** The floor that was asked for. Without one, that of the option that is looked at is shown, or else the agent's. */
    this.floor = null;
    this.isPlaying = false;
    this.renders = 0;
  }

  /** At the first decision of whoever decides most, unless the address says otherwise. */
  begin() {
    this.recast();
    this.goTo(this.decisionFrames()[0] ?? 0);
    this.obey(this.address.read());
  }

  /** Take in who there is. */
  recast() {
    const { recording } = this, { cast } = recording.index;
    this.stage.recast(recording.index);
    this.agents = Object.keys(cast).map(Number).filter((id) => cast[id].agent);
    if (this.agents.includes(this.agent)) return;
    const decided = (id) => [...recording.decisionFrames(id).values()].flat().length;
    this.agent = this.agents.reduce((best, id) => (decided(id) > decided(best) ? id : best), this.agents[0]);
  }

  /** Go to what an address holds, as far as it fits this recording. */
  obey({ time, agent, tab, option, floor }) {
    if (this.agents.includes(agent)) this.choose(agent);
    if (time !== undefined) this.step(lastAtMost(this.recording.times, time + 1e-4) - this.frame);
    Object.assign(this, { key: tab ?? null, option: option ?? null, floor: Number.isInteger(floor) ? floor : null, shownAs: null });
  }

  get isMoving() {
    return this.isPlaying;
  }

  /** What the address is to hold. */
  get place() {
    const tab = this.option === null ? this.key : this.shownKey;
    return { time: Number(this.recording.times[this.frame].toFixed(4)), agent: this.agent, tab, option: this.option, floor: this.floor };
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
    if (agent !== this.agent) Object.assign(this, { agent, key: null, option: null });
    const first = this.recording.index.cast[agent]?.first;
    if (this.frame < first) this.goTo(first);
  }

  toOption(direction) {
    if (!this.decision) return;
    const order = ranking(this.decision);
    this.look(cycled(order, this.option ?? order[0], direction) ?? null);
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

  floorToShow(frame, entities) {
    const looked = this.decision?.options[this.option]?.position, own = entities.find((each) => each.id === this.agent);
    const followed = looked?.length === 3 ? floorAt(frame, upright(frame, looked)[2]) : own?.floor;
    return clamp(this.floor ?? followed ?? this.stage.view?.floor ?? 0, 0, Math.max(frame.heights.length - 1, 0));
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
    const made = madeIn < 0 || !frame.ids.includes(agent) ? null : await recording.decision(agent, key, madeIn);
    const maps = await Promise.all([...frame.maps].filter(([name, map]) => map && this.showsMap(name)).map(unpackedMap));
    if (turn !== this.renders) return;

    const decision = this.inPlaceOf(made, key), shownAs = `${agent} ${made?.time} ${key}`;
    if ((this.shownAs ?? shownAs) !== shownAs || !decision?.options[this.option]) this.option = null;
    Object.assign(this, { decision, shownKey: key, shownAs });
    showAgents(recording.index.cast, this.agents, frame, number, agent);
    showTabs(latest.map(([key]) => key), key);
    showDecision(decision, this.option, latest.length > 0);
    showAwareness(frame, agent);
    showTree(frame, agent);
    showBoards(frame, agent);
    showMarks(recording, agent, key);
    const entities = entitiesOf(frame, next, next && (time - frame.time) / (next.time - frame.time));
    const layers = { allCones: byId("all-cones").checked, allPaths: byId("all-paths").checked };
    const floor = this.floorToShow(frame, entities);
    showFloors(frame, entities, agent, this.floor, floor);
    showLegend(this.stage.groups, decision, looksIn(frame));
    showMaps(recording.index.maps, maps);
    this.stage.draw({ frame, floor, entities, maps, decision, option: this.option, chosen: agent, ...layers });
    byId("clock").textContent = `${time.toFixed(2)} / ${times.at(-1).toFixed(2)} s`;
    Object.assign(byId("scrub"), { max: times.length - 1, value: number, ariaValueText: `${time.toFixed(1)} seconds` });
    // Replacing the text between a press and its release would lose the click.
    whenChanged("play", [this.isMoving], (button) => (button.textContent = this.isMoving ? "Pause" : "Play"));
    this.address.write(this.place, this.isPlaying);
    this.finish();
  }

  /** The decision to show. The live page may try another in place of the one that was made. */
  inPlaceOf(decision) {
    return decision;
  }

  finish() {
    document.body.ariaBusy = false;
  }

  /** What a drag that starts at a place on the map does, with each further place. Null if it pans. */
  grab() {
    return null;
  }

  click(x, y) {
    const hit = this.stage.at(x, y);
    if (hit?.agent !== undefined) this.choose(hit.agent);
    else if (hit) this.look(hit.option);
  }

  /** Stay at this moment, so that the option lasts. */
  look(option) {
    this.isPlaying = false;
    this.option = option;
  }

  /** What each key does. It gets -1 with Shift, and otherwise 1. */
  get keys() {
    const { stage } = this, tabs = () => [...this.recording.decisionFrames(this.agent).keys()];
    return {
      " ": () => this.togglePlay(), ArrowLeft: () => this.step(-1), ArrowRight: () => this.step(1),
      Home: () => this.step(-Infinity), End: () => this.step(Infinity),
      "[": () => this.toDecision(-1), "]": () => this.toDecision(1), j: () => this.toOption(1), k: () => this.toOption(-1),
      a: (way) => this.choose(cycled(this.agents, this.agent, way)), d: (way) => (this.key = cycled(tabs(), this.shownKey, way)),
      f: (way) => this.toFloor(way), h: (way) => this.toMap(way),
      "+": () => stage.zoomBy(1.4), "=": () => stage.zoomBy(1.4), "-": () => stage.zoomBy(1 / 1.4), 0: () => stage.fit(),
      z: () => stage.closeIn(),
    };
  }
}

function cycled(values, current, direction) {
  return values[(values.indexOf(current) + direction + values.length) % values.length];
}

async function start() {
  const recording = await Recording.open(), app = (window.inspector = new Inspector(recording));
  if (recording.index.damaged) byId("notice").textContent = "The file was cut short. This is all that was whole.";
  app.begin();
  bindControls(app);
  await app.render();
}

// The live page has no recording of its own, and starts itself.
addEventListener("DOMContentLoaded", () => {
  if (!document.querySelector("script.index")) return;
  start().catch((error) => (byId("notice").textContent = `This page could not open its recording: ${error}`));
});
