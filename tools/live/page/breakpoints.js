// The Breakpoints panel, and the marks in the tree.

class Breaker {
  constructor(app) {
    this.app = app;
    const everyone = () => byId("everyone").checked;
    byId("add-node").onclick = () => {
      const node = Number(byId("break-node").value), name = this.nodes[node]?.[1];
      if (name !== undefined) app.link.send("break_at_node", { node, name, event: byId("break-event").value, everyone: everyone() });
    };
    byId("add-key").onclick = () => {
      const key = byId("break-key").value;
      if (key) app.link.send("break_at_key", { key, everyone: everyone() });
      else byId("break-key").focus();
    };
    byId("break-key").addEventListener("keydown", ({ key }) => key === "Enter" && byId("add-key").click());
    // The rows may be replaced between a press and its release.
    byId("tree").addEventListener("pointerdown", ({ target }) => {
      const node = target.closest("[data-node]")?.dataset.node;
      if (node !== undefined) byId("break-node").value = node;
    });
  }

  show(frame) {
    const { app } = this, listed = app.news.breakpoints ?? [], member = frame.cast.get(app.agent);
    this.nodes = member?.tree ?? [];
    byId("break-count").textContent = listed.length ? `(${listed.length})` : "";
    const stops = new Set(listed.map(({ node }) => String(node)));
    for (const item of byId("tree").children) item.classList.toggle("stops", stops.has(item.dataset.node));
    if (app.view !== "break") return;
    whenChanged("break-node", [JSON.stringify(this.nodes)], (list) => {
      list.replaceChildren(...this.nodes.map(([depth, name], value) => element("option", { value }, "\u00a0\u00a0".repeat(depth) + name)));
    });
    const keys = [String(app.agent), `team ${member?.team}`, "world"].flatMap((owner) => [...(frame.boards.get(owner)?.keys() ?? [])]);
    whenChanged("keys", [keys.join("\n")], (list) => list.replaceChildren(...[...new Set(keys)].map((value) => element("option", { value }))));
    whenChanged("breakpoints", [listed], (list) => list.replaceChildren(...listed.map(({ number, text, agent }) => {
      const owner = app.recording.index.cast[agent], whose = agent === null ? "any agent" : owner ? nameOf(owner, agent) : `#${agent}`;
      return element("li", {}, `${text}, in ${whose}`, removeButton("Remove this breakpoint", () => app.link.send("unbreak", { number })));
    })));
  }
}
