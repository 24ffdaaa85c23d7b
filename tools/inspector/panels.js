// The text beside the map. Whatever comes from the recording goes in as text, never as markup.

const SIGNS = { R: "\u25b6", S: "\u2713", F: "\u2715", I: "\u00b7" };
const STATUSES = { R: "running", S: "success", F: "failure", I: "not ticked" };
const MOST_ROWS = 150, MOST_BRANCHES = 3, LONGEST_INLINE_NOTE = 20;
const ABSENT = "Not in the world at this time.";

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
    const sign = (i) => element("b", { role: "img", ariaLabel: STATUSES[statuses[i]] }, SIGNS[statuses[i]]);
    byId("branch").replaceChildren(...(nodes ? activeBranches(nodes, statuses) : []).slice(0, MOST_BRANCHES).map((path) => {
      const names = path.map((i) => nodes[i][1]).join(" \u203a ");
      return element("p", { className: statuses[path.at(-1)], title: names }, sign(path.at(-1)), element("span", {}, element("bdi", {}, names)));
    }));
    if (!nodes) return list.replaceChildren(element("li", { className: "I" }, ABSENT));
    list.replaceChildren(...nodes.map(([depth, name, kind], i) => {
      const isParent = nodes[i + 1]?.[0] > depth && !name.startsWith(kind);
      const item = element("li", { className: statuses[i], title: kind }, sign(i), name, isParent ? element("small", {}, kind) : "");
      item.style.paddingLeft = `${depth * 14}px`;
      item.dataset.node = i;
      return item;
    }));
  });
}

/** The ways from the root to each node that runs deepest. In a tree that has ended, the way to the node that decided. */
function activeBranches(nodes, statuses) {
  const children = nodes.map(() => []), parents = [];
  nodes.forEach(([depth], i) => {
    parents[depth] = i;
    if (depth) children[parents[depth - 1]].push(i);
  });
  const from = (i) => {
    const alike = children[i].filter((child) => statuses[child] === statuses[i]);
    const next = statuses[i] === "R" ? alike : alike.slice(-1);
    return next.length ? next.flatMap(from).map((path) => [i, ...path]) : [[i]];
  };
  return statuses[0] === "I" ? [] : from(0);
}

function showBoards(frame, agent) {
  const squads = frame.squads.filter(([, members]) => members.includes(agent)).map(([name]) => `squad ${name}`);
  const team = frame.cast.get(agent)?.team, owners = [String(agent), ...squads, `team ${team}`, "world"];
  const isGone = agent !== undefined && !frame.ids.includes(agent), boards = owners.map((owner) => frame.boards.get(owner));
  whenChanged("board", [isGone, ...boards], (table) => {
    const heading = (text) => element("tr", {}, element("th", { colSpan: 2 }, text));
    if (isGone) return table.replaceChildren(heading(ABSENT));
    table.replaceChildren(...boards.flatMap((board, i) => {
      const rows = Array.from(board ?? [], ([key, value]) => {
        const line = row("td", key, asText(value));
        Object.assign(line.dataset, { owner: owners[i], key });
        return line;
      });
      return rows.length ? [heading(i ? owners[i] : "own"), ...rows] : [];
    }));
  });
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
    byId("filters").textContent = decision?.removed ? filtersText(decision) : "";
    showOptions(decision, looked);
    showDetail(decision, looked ?? decision?.chosen ?? null);
  });
}

function showOptions(decision, looked) {
  const order = decision ? ranking(decision) : [];
  const rows = order.filter((i, rank) => rank < MOST_ROWS || i === looked).map((i) => {
    const { label, score } = decision.options[i];
    const line = row("td", (decision.picked.includes(i) ? "\u2605 " : "") + label, scoreText(score), fateOf(decision, i));
    line.dataset.option = i;
    line.ariaSelected = i === looked;
    return line;
  });
  if (order.length > rows.length) rows.push(row("th", `and ${order.length - rows.length} more`));
  const table = byId("options");
  table.replaceChildren(...(rows.length ? [row("th", "option", decision.scoreName, ""), ...rows] : []));
  const selected = table.querySelector('[aria-selected="true"]'), box = table.parentElement;
  if (!selected) box.scrollTop = 0;
  if (selected && Math.abs(selected.offsetTop - box.scrollTop - box.clientHeight / 2) > box.clientHeight / 2 - 22) {
    box.scrollTop = selected.offsetTop - box.clientHeight / 2;
  }
}

function showDetail(decision, index) {
  byId("detail").hidden = index === null;
  if (index === null) return;
  const { options, chosen } = decision, { terms, formula } = options[index], other = index === chosen ? null : options[chosen];
  const cell = (term) => {
    const share = term?.contribution ?? null;
    return (term ? valueText(term) : "") + (share === null ? "" : ` (${share < 0 ? "" : "+"}${scoreText(share)})`);
  };
  const noteOf = ({ note }) => element("small", { className: decision.removed || note.length > LONGEST_INLINE_NOTE ? "long" : "" }, note);
  const rowOf = (term) => {
    const rival = other?.terms.find(({ name }) => name === term.name);
    const line = row("td", term.name, cell(term), ...(other ? [cell(rival)] : []));
    // A note may be about the test, or about this option's value.
    if (term.note) line.cells[0].append(noteOf(term));
    if (rival?.note && rival.note !== term.note) line.cells[2].append(element("small", {}, rival.note));
    return line;
  };
  const isUsed = (term) => !formula || formula.includes(`{${term.name}}`), rest = terms.filter((term) => !isUsed(term));
  const about = rest.some(({ unit }) => unit === "x") ? "behind these: a factor above 1 speaks for it" : "other facts";
  const divider = element("tr", {}, element("th", { colSpan: 3 }, about));
  const rows = [...terms.filter(isUsed).map(rowOf), ...(rest.length ? [divider] : []), ...rest.map(rowOf)];
  byId("why").textContent = whyItLost(decision, index);
  byId("working").textContent = workingOf(decision, index);
  const adds = [...terms, ...(other?.terms ?? [])].some((term) => term.contribution !== null);
  const heading = row("th", decision.removed ? "test" : "term", adds ? "value (adds)" : "value", ...(other ? ["\u2605 chosen"] : []));
  byId("terms").replaceChildren(...(rows.length ? [heading, ...rows] : []));
}

/** A tall mark for a decision that changed the choice, and a short one for a review. The kind that is shown stands out. */
function showMarks(recording, agent, current) {
  const canvas = byId("marks"), keys = recording.decisionFrames(agent), style = getComputedStyle(canvas), { times } = recording;
  const [own, others] = ["--orange", "--soft"].map((name) => style.getPropertyValue(name));
  whenChanged("marks", [agent, current, canvas.clientWidth, own, times.length, times[0]], () => {
    const pen = prepared(canvas), step = (canvas.clientWidth - 2) / Math.max(times.length - 1, 1);
    for (const [key, frames] of [...keys].sort(([a], [b]) => (a === current) - (b === current))) {
      const reviews = recording.reviewFrames(agent, key), [tall, short] = key === current ? [12, 4] : [6, 2];
      Object.assign(pen, key === current ? { fillStyle: own, globalAlpha: 1 } : { fillStyle: others, globalAlpha: 0.6 });
      for (const frame of frames) pen.fillRect(frame * step, 12, 2, reviews.has(frame) ? -short : -tall);
    }
  });
}
