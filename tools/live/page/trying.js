// Trying a query on the map: its trial run, the contexts to drag, and the points where it should have gone.

const HANDLE = 13;

class Trying {
  constructor(app) {
    this.app = app;
    this.isWishing = false;
    app.stage.drawMore = () => this.draw();
    on(app, byId("wish"), "click", () => this.toggleWish());
    byId("undrag").onclick = () => app.link.send("undrag");
    byId("apply").onclick = () => app.link.send("apply");
    const within = numberField("within", () => app.news.fit?.within, (distance) => app.link.send("within", { distance }), { min: 0 });
    byId("within").replaceWith(Object.assign(within, { id: "within" }));
  }

  /** What the game has said of the query that is shown, or null. For a moment, that may be of the decision before. */
  get study() {
    const { study } = this.app.news, { subject } = this;
    return subject && ["agent", "key", "name"].every((part) => study?.[part] === subject[part]) ? study : null;
  }

  /** Tell the game which decision is shown, and return its trial if that could differ. */
  inPlaceOf(decision, key) {
    const { app } = this, tunes = app.view === "tune";
    this.subject = tunes && decision ? { agent: app.agent, key, name: decision.name, time: decision.time } : null;
    // A query must not give way to its fallback under a hand that is tuning it.
    const isHeld = byId("tests").matches(":active, :has(input:not([type=range]):focus)") && decision?.name !== app.news.study?.name;
    if (tunes && !isHeld) app.tell("study", { key: key ?? "", name: decision?.name ?? "", time: decision?.time ?? 0 });
    const { study } = this;
    if (!study?.trial || study.time !== decision.time) return decision;
    return (study.read ??= { ...loneDecision(Uint8Array.from(atob(study.trial), (c) => c.charCodeAt(0)).buffer), time: decision.time });
  }

  toggleWish() {
    this.isWishing = !this.isWishing && Boolean(this.study?.tests);
    if (this.isWishing) this.app.stay();
  }

  /** Whether it took the click. */
  click(x, y) {
    if (!this.isWishing) return false;
    this.app.link.send("wish", { point: this.app.stage.toWorld(x, y) });
    this.isWishing = false;
    return true;
  }

  grab(x, y) {
    const { app } = this, { stage } = app, gap = ({ point }) => Math.hypot(...stage.toScreen(...point).map((at, axis) => at - [x, y][axis]));
    const [handle] = this.handles.filter((each) => gap(each) <= HANDLE + 3).sort((a, b) => gap(a) - gap(b));
    if (!handle || this.isWishing) return null;
    app.stay();
    return (toX, toY) => app.link.send("drag", { context: handle.context, member: handle.member, point: stage.toWorld(toX, toY) }, "drag");
  }

  get handles() {
    return (this.study?.handles ?? []).filter(({ point }) => this.app.stage.isShown(point));
  }

  show() {
    const { app, study } = this, fit = app.news.fit ?? {}, wishes = fit.wishes ?? [];
    this.isWishing &&= app.view === "tune";
    const trial = study?.moved ? "Trial, with moved contexts" : "Trial, with the present values";
    byId("trial-note").textContent = this.isWishing ? "Click where it should have gone" : study?.trial ? trial : "";
    byId("wish").ariaPressed = this.isWishing;
    byId("undrag").hidden = !study?.moved;
    byId("fitted").textContent = wishes.length ? (fit.error ?? fit.reason ?? "Fitting\u2026") : "";
    byId("apply").hidden = !fit.changes;
    whenChanged("wishes", [JSON.stringify(wishes.map(({ point, time }) => [point, time]))], (list) => {
      list.replaceChildren(...wishes.map(({ point, agent, time }, number) => {
        const member = app.recording.index.cast[agent], place = pointText(point);
        const text = `${number + 1}. ${place}${member ? ` for ${nameOf(member, agent)}` : ""} at ${time.toFixed(1)} s`;
        return element("li", {}, text, removeButton("Remove this example", () => app.link.send("unwish", { number })));
      }));
    });
  }

  draw() {
    const { stage } = this.app, { pen } = stage, wishes = (this.study && this.app.news.fit?.wishes) ?? [];
    pen.font = "italic 12px system-ui, sans-serif";
    for (const { name, member, point } of this.handles) {
      const [x, y] = stage.toScreen(...point);
      pen.beginPath();
      pen.arc(x, y, HANDLE, 0, 2 * Math.PI);
      stage.stroke(theme.paper, 5);
      pen.setLineDash([4, 3]);
      stage.stroke(theme.ink, 2);
      pen.setLineDash([]);
      const isNamed = stage.view.entities.some((each) => each.name === name && Math.hypot(...stage.toScreen(each.x, each.y).map((at, axis) => at - [x, y][axis])) < HANDLE);
      if (!member && !isNamed) stage.write(shortened(name), x, y + HANDLE + 14);
    }
    pen.font = "bold 12px system-ui, sans-serif";
    wishes.forEach(({ point, shown: isShown }, number) => {
      if (!isShown || !stage.isShown(point)) return;
      const [x, y] = stage.toScreen(...point);
      pen.beginPath();
      for (const [dx, dy] of [[0, 0], [0, -22], [17, -22], [17, -9], [0, -9]]) pen.lineTo(x + dx, y + dy);
      stage.stroke(theme.paper, 5);
      stage.stroke(theme.ink, 2);
      pen.fillStyle = theme.ink;
      pen.fill();
      pen.fillStyle = theme.paper;
      pen.textAlign = "center";
      pen.fillText(number + 1, x + 8.5, y - 11);
    });
  }
}
