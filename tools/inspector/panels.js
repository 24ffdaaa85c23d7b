// The text beside the map. Whatever comes from the recording goes in as text, never as markup.

const SIGNS = { R: "\u25b6", S: "\u2713", F: "\u2715", I: "\u00b7" };
const STATUSES = { R: "running", S: "success", F: "failure", I: "not ticked" };
const MOST_ROWS = 150;

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function row(tag, ...cells) {
  return element("tr", {}, ...cells.map((text) => element(tag, {}, text)));
}

const shown = new Map();

/** Rebuild a panel only if what it shows has changed, so that its focus, selection and scrolling last. */
function whenChanged(panel, inputs, build) {
  if (shown.get(panel)?.every((input, i) => input === inputs[i])) return;
  shown.set(panel, inputs);
  build(byId(panel));
}

function showTree(frame, agent) {
  const isPresent = frame.ids.includes(agent), nodes = isPresent && frame.cast.get(agent).tree;
  const statuses = frame.statuses.get(agent);
  whenChanged("tree", [nodes, statuses], (list) => {
    if (!nodes) return list.replaceChildren(element("li", { className: "I" }, "Not in the world at this time."));
    list.replaceChildren(...nodes.map(([depth, name, kind], i) => {
      const sign = element("b", { role: "img", ariaLabel: STATUSES[statuses[i]] }, SIGNS[statuses[i]]);
      const isParent = nodes[i + 1]?.[0] > depth && !name.startsWith(kind);
      const item = element("li", { className: statuses[i], title: kind }, sign, name, isParent ? element("small", {}, kind) : "");
      item.style.paddingLeft = `${depth * 14}px`;
      return item;
    }));
  });
}

function asText(value) {
  if (Array.isArray(value)) return `(${value.map(asText).join(", ")})`;
  return typeof value === "number" ? digits(value, 5) : value;
}

function showBoards(frame, agent) {
  const squads = frame.squads.filter(([, members]) => members.includes(agent)).map(([name]) => `squad ${name}`);
  const team = frame.cast.get(agent)?.team, owners = [String(agent), ...squads, `team ${team}`, "world"];
  const boards = owners.map((owner) => frame.boards.get(owner));
  whenChanged("board", boards, (table) => table.replaceChildren(...boards.flatMap((board, i) => {
    if (!board?.size) return [];
    const heading = element("tr", {}, element("th", { colSpan: 2 }, i ? owners[i] : "own"));
    return [heading, ...Array.from(board, ([key, value]) => row("td", key, asText(value)))];
  })));
}

function showTabs(keys, current) {
  whenChanged("tabs", [keys.join("\n")], (tabs) => {
    tabs.replaceChildren(...keys.map((key) => element("button", { value: key }, key)));
    tabs.hidden = keys.length < 2;
  });
  for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === current;
}

function showDecision(decision, looked, hasAny) {
  whenChanged("decision", [decision, looked, hasAny], () => {
    const none = hasAny ? "None yet. Press ] for the first." : "This agent has no recorded queries or decisions.";
    byId("reason").replaceChildren(...(decision ? [element("b", {}, decision.name), `: ${decision.reason}`] : [none]));
    byId("decided-at").textContent = decision ? `made at ${decision.time.toFixed(1)} s` : "";
    showOptions(decision, looked);
    showDetail(decision, looked ?? decision?.chosen ?? null);
  });
}

function showOptions(decision, looked) {
  const order = decision ? ranking(decision) : [];
  const rows = order.filter((i, rank) => rank < MOST_ROWS || i === looked).map((i) => {
    const { label, score, ruledOut } = decision.options[i];
    const line = row("td", (i === decision.chosen ? "\u2605 " : "") + label, score?.toFixed(3) ?? "-", ruledOut);
    line.dataset.option = i;
    line.ariaSelected = i === looked;
    return line;
  });
  if (order.length > rows.length) rows.push(row("th", `and ${order.length - rows.length} more`));
  const table = byId("options");
  table.replaceChildren(...(rows.length ? [row("th", "option", "score", ""), ...rows] : []));
  const selected = table.querySelector('[aria-selected="true"]'), box = table.parentElement;
  if (selected && Math.abs(selected.offsetTop - box.scrollTop - box.clientHeight / 2) > box.clientHeight / 2 - 22) {
    box.scrollTop = selected.offsetTop - box.clientHeight / 2;
  }
}

function showDetail(decision, index) {
  byId("detail").hidden = index === null;
  if (index === null) return;
  const { options, chosen } = decision, other = index === chosen ? null : options[chosen];
  const cell = (term) => {
    if (!term) return "";
    const share = term.contribution;
    return digits(term.value) + (share === null ? "" : ` (${share < 0 ? "" : "+"}${share.toFixed(3)})`);
  };
  const rival = (term) => (other ? [cell(other.terms.find(({ name }) => name === term.name))] : []);
  const rows = options[index].terms.map((term) => row("td", term.name, cell(term), ...rival(term)));
  byId("why").textContent = whyItLost(decision, index);
  const heading = row("th", "test", "value (adds)", ...(other ? ["\u2605 chosen"] : []));
  byId("terms").replaceChildren(...(rows.length ? [heading, ...rows] : []));
}

function showMarks(recording, agent, current) {
  const canvas = byId("marks");
  whenChanged("marks", [agent, current, canvas.clientWidth], () => {
    const pen = prepared(canvas), step = (canvas.clientWidth - 2) / Math.max(recording.times.length - 1, 1);
    for (const [key, frames] of recording.decisionFrames(agent)) {
      const isCurrent = key === current;
      pen.fillStyle = isCurrent ? theme.groups[1] : "#7d838d";
      for (const frame of frames) pen.fillRect(frame * step, isCurrent ? 0 : 7, 2, 12);
    }
  });
}
