// What explains the map: its legend, and the lists of agents and floors.

/** The list of agents. Those who are not in the frame say so. */
function showAgents(cast, agents, frame, number, chosen) {
  whenChanged("agent", [agents.join()], (list) => list.replaceChildren(...agents.map((id) => element("option", { value: id }))));
  const list = byId("agent"), present = new Set(frame.ids);
  agents.forEach((id, i) => {
    const text = nameOf(cast[id], id) + (present.has(id) || number < cast[id].first ? "" : " (gone)");
    if (list.options[i].textContent !== text) list.options[i].textContent = text;
  });
  // Setting it anew would close a list that is open, in Firefox.
  if (list.value !== String(chosen)) list.value = chosen;
  const isAbsent = chosen !== undefined && !present.has(chosen);
  byId("absent").textContent = !isAbsent ? "" : number < cast[chosen].first ? "Not in the world yet." : "Gone from the world by this time.";
  byId("decision").hidden = isAbsent;
}

/** `asked` is null while the map follows the agent, or the option that is looked at. */
function showFloors(frame, entities, agent, asked, current) {
  const { heights } = frame, own = entities.find((each) => each.id === agent)?.floor;
  const texts = heights.map((_, floor) => {
    const count = entities.filter((each) => each.floor === floor && each.tree).length;
    return `${floorName(frame, floor).replace(/^./, (first) => first.toUpperCase())}: ${count} agent${count === 1 ? "" : "s"}`;
  });
  byId("floor").hidden = byId("floor-key").hidden = !heights.length;
  whenChanged("floor", [heights.length], (list) => {
    list.replaceChildren(element("option", { value: "" }), ...heights.map((_, floor) => element("option", { value: floor })));
  });
  if (!heights.length) return;
  [`Follow: ${floorName(frame, current)}`, ...texts].forEach((text, i) => {
    const words = i === 0 && asked !== null ? "Follow the agent" : text, option = byId("floor").options[i];
    if (option.text !== words) option.text = words;
  });
  whenChanged("floor-key", [asked], () => (byId("floor").value = asked ?? ""));
  byId("elsewhere").textContent = own === undefined || own === current ? "" : `The chosen agent is ${frame.bands ? "at" : "on"} ${floorName(frame, own)}.`;
}

function showLegend(groups, decision, looks) {
  whenChanged("legend", [groups, decision, looks.map(({ name }) => name).join()], (legend) => {
    const keys = groups.map(({ name, colour, agent, count }) => {
      const sign = element("b", {}, agent ? "\u25cf" : "\u25c6");
      sign.style.color = colour;
      return element("span", { className: "group" }, sign, name, count > 1 ? ` \u00d7${count}` : "");
    });
    for (const look of looks) {
      const swatch = element("canvas", { width: 18, height: 12 }), box = new Path2D("M1 1h16v10h-16z");
      paint(swatch.getContext("2d"), box, look);
      keys.push(element("span", {}, swatch, look.name));
    }
    const range = decision?.options.some((option) => option.position) && scoreRange(decision);
    if (range) {
      const ramp = element("span", { className: "ramp" });
      ramp.style.background = `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(shade)})`;
      keys.push(element("span", {}, `${decision.scoreName} ${scoreText(range[0])}`, ramp, scoreText(range[1])));
      keys.push(element("span", {}, "\u2606 chosen"), element("span", {}, "\u00d7 ruled out"));
    }
    legend.replaceChildren(...keys);
  });
}
