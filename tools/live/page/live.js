// The inspector, following a game while it runs.

const VIEWS = ["watch", "tune", "break"];

class LiveInspector extends Inspector {
  constructor() {
    super(new StreamedRecording(60));
    this.view = "watch";
    /** Whether it shows the latest frame as each comes in. */
    this.follows = true;
    /** The latest message of each kind from the game, and the latest of each command that says what is looked at. */
    this.news = {};
    this.told = {};
    this.link = new Link(this);
    this.trying = new Trying(this);
    this.tuner = new Tuner(this);
    this.breaker = new Breaker(this);
    setInterval(() => this.showPulse(), 500);
  }

  onFrames(buffer) {
    // After a lost connection the old frames stay, until there are new ones.
    if (this.startsAgain) Object.assign(this, { recording: new StreamedRecording(60), startsAgain: false, castAs: null, isPlaying: false });
    const dropped = this.recording.take(buffer), { times, index } = this.recording;
    if (times.at(-1) !== this.latest) Object.assign(this, { latest: times.at(-1), movedAt: performance.now() });
    if (!this.hasBegun || !times.length) return;
    const castAs = Object.keys(index.cast).join();
    if (castAs !== this.castAs) this.recast();
    this.castAs = castAs;
    if (this.follows) this.goTo(Infinity);
    else if (this.frame - dropped < 0 || this.frame - dropped >= times.length) this.goTo(0);
    else this.frame -= dropped;
    this.renderSoon();
  }

  onNews({ game, ...news }) {
    if (game) return void Object.assign(this, { startsAgain: true, follows: true, told: {}, loss: null });
    const before = this.news.state, { pause } = news.state ?? {};
    Object.assign(this.news, news);
    if (!this.hasBegun && this.news.state && this.recording.times.length) this.begin();
    else if (pause?.reason && pause.number !== before?.pause?.number && this.hasBegun) {
      if (this.agents.includes(pause.agent)) this.choose(pause.agent);
      this.follow();
    }
    if (news.refusal) this.refuse(news.refusal.text);
    byId("trouble").textContent = this.news.state?.trouble ?? "";
    this.renderSoon();
  }

  onLoss(reason) {
    this.loss = reason || "The game has ended, or has closed its workbench";
    this.showPulse();
  }

  refuse(text) {
    byId("refusal").textContent = text;
    clearTimeout(this.refusalTimer);
    this.refusalTimer = setTimeout(() => (byId("refusal").textContent = ""), 8000);
  }

  begin() {
    this.hasBegun = true;
    this.recast();
    this.follow();
    this.obey(this.address.read());
    bindControls(this);
    on(this, byId("hold"), "click", () => this.togglePause());
    on(this, byId("one-step"), "click", () => this.command("step"));
    on(this, byId("now"), "click", () => (this.follows ? this.stay() : this.follow()));
    on(this, byId("views"), "click", ({ target }) => (this.view = target.closest("button")?.value ?? this.view));
    // The tab must not change by itself under a hand that is tuning.
    for (const kind of ["pointerdown", "focusin"]) byId("query").addEventListener(kind, () => (this.key = this.shownKey));
  }

  obey(place) {
    super.obey(place);
    if (place.time === undefined) this.follow();
    if (VIEWS.includes(place.view)) this.view = place.view;
  }

  get place() {
    const { time, ...rest } = super.place;
    return { time: this.follows ? null : time, ...rest, view: this.view === "watch" ? null : this.view };
  }

  get keys() {
    return {
      ...super.keys,
      " ": () => (this.follows ? this.togglePause() : this.togglePlay()),
      ArrowRight: () => (this.follows && this.isPaused ? this.command("step") : this.step(1)),
      End: () => this.follow(), p: () => this.togglePause(), s: () => this.command("step"),
      v: (way) => (this.view = cycled(VIEWS, this.view, way)), w: () => this.trying.toggleWish(),
      Escape: () => (this.trying.isWishing = false),
    };
  }

  get isPaused() {
    return Boolean(this.news.state?.pause);
  }

  get isMoving() {
    return this.follows ? !this.isPaused : this.isPlaying;
  }

  togglePause() {
    this.command(this.isPaused ? "resume" : "pause");
  }

  command(name) {
    this.link.send(name);
    if (name !== "pause") this.follow();
  }

  /** Send it unless the game knows already. */
  tell(command, fields) {
    const text = JSON.stringify(fields);
    if (this.told[command] === text || !this.link.isOpen) return;
    this.told = command === "choose" ? { choose: text } : { ...this.told, [command]: text };
    this.link.send(command, fields, command);
  }

  follow() {
    Object.assign(this, { follows: true, isPlaying: false });
    this.goTo(Infinity);
  }

  /** Keep showing this moment while the game goes on. A paused game stays by itself. */
  stay() {
    this.isPlaying = false;
    this.follows &&= this.isPaused;
  }

  step(frames) {
    super.step(frames);
    this.follows = frames > 0 && this.frame === this.recording.times.length - 1;
  }

  look(option) {
    this.stay();
    super.look(option);
  }

  togglePlay() {
    if (!this.isPlaying && this.frame === this.recording.times.length - 1) this.command("resume");
    else super.togglePlay();
  }

  grab(x, y) {
    return this.trying.grab(x, y);
  }

  click(x, y) {
    if (!this.trying.click(x, y)) super.click(x, y);
  }

  renderSoon() {
    if (this.isDue || !this.hasBegun) return;
    this.isDue = document.body.ariaBusy = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      this.render();
    });
  }

  async render() {
    if (!this.recording.times.length) return;
    // A replay that has caught up goes on with the game.
    if (this.wasPlaying && !this.isPlaying && this.time >= this.recording.times.at(-1)) this.follow();
    this.wasPlaying = this.isPlaying;
    document.body.dataset.view = this.view;
    if (this.agent !== undefined) this.tell("choose", { agent: this.agent, tunes: this.view === "tune" });
    await super.render();
  }

  inPlaceOf(decision, key) {
    return this.trying.inPlaceOf(decision, key);
  }

  finish() {
    const { reload } = this.news.state;
    for (const tab of byId("views").children) tab.ariaPressed = tab.value === this.view;
    document.body.toggleAttribute("data-looks", this.option !== null);
    byId("now").ariaPressed = this.follows;
    byId("reload-error").textContent = reload?.error ? `${reload.error}. The old trees go on.` : "";
    const reloads = reload?.count ? [`Reloaded ${reload.count === 1 ? "once" : `${reload.count} times`}.`, ...reload.notes].join(" ") : "";
    Object.assign(byId("reloads"), { textContent: reloads, title: reloads });
    this.showPulse();
    this.trying.show();
    this.breaker.show(this.stage.view.frame);
    if (this.view === "tune") this.tuner.show();
    document.body.ariaBusy = this.link.isBusy || Boolean(this.isDue) || Boolean(this.news.state.stepping);
  }

  showPulse() {
    const { pause } = this.news.state ?? {}, member = this.recording.index.cast[pause?.agent];
    const cause = pause?.reason ? `: ${pause.reason}${member ? `, in ${nameOf(member, pause.agent)}` : ""}` : "";
    let [state, text] = pause ? ["paused", `\u275a\u275a Paused${cause}`] : ["running", "\u25cf Running"];
    if (pause) this.movedAt = performance.now();
    const isStill = performance.now() - this.movedAt > PATIENCE;
    if (!this.hasBegun || this.link.isIgnored || isStill) [state, text] = ["waiting", "Waiting for the game's next step"];
    if (this.loss) [state, text] = ["lost", this.loss];
    const pulse = byId("pulse"), label = pause ? "Resume game" : "Pause game";
    if (pulse.textContent !== text) Object.assign(pulse, { textContent: text, title: text });
    if (byId("hold").textContent !== label) byId("hold").textContent = label;
    pulse.dataset.state = state;
    byId("hold").disabled = byId("one-step").disabled = !this.hasBegun || Boolean(this.loss);
  }
}

addEventListener("DOMContentLoaded", () => {
  for (const part of document.querySelectorAll("[data-before]")) document.querySelector(part.dataset.before).before(part);
  for (const part of document.querySelectorAll("[data-after]")) document.querySelector(part.dataset.after).after(part);
  const hints = [["P", "pause the game"], ["S", "step"], ["V", "panel"]];
  document.querySelector("footer").prepend(...hints.flatMap(([key, text]) => [element("kbd", {}, key), ` ${text} `]));
  document.body.dataset.view = "watch";
  window.inspector = new LiveInspector();
});
