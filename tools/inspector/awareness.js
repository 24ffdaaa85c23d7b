// What agents are aware of: meters and places of interest on the map, and the chosen agent's table.

/** For the lowest stage, those between, and the highest. */
const STAGE_COLOURS = ["#7d838d", "#e69f00", "#d7301f"];

/** An agent's readings in a frame, the highest first. */
function readingsOf(frame, agent) {
  const { stages } = frame.cast.get(agent) ?? {};
  return (frame.awareness[agent] ?? []).map(([target, value, rank, place]) => {
    const colour = STAGE_COLOURS[rank === 0 ? 0 : rank === stages.length - 1 ? 2 : 1];
    return { target, value, rank, place, colour, stage: stages[rank] };
  });
}

/** A ring that fills with the highest reading. With `showsPlaces`, also where each target was last seen or heard. */
function drawAwareness(stage, agent, showsPlaces) {
  const { pen } = stage, readings = readingsOf(stage.view.frame, agent.id), [x, y] = stage.toScreen(agent.x, agent.y);
  for (const { rank, place, colour } of showsPlaces ? readings : []) {
    if (!rank || !stage.isShown(place)) continue;
    const there = stage.toScreen(...place);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(...there);
    stage.stroke(colour, 1);
    pen.beginPath();
    pen.arc(...there, 7, 0, 2 * Math.PI);
    stage.stroke(theme.paper, 4);
    stage.stroke(colour, 2);
  }
  if (!readings.length) return;
  pen.beginPath();
  pen.arc(x, y, stage.size(agent) + 6, -Math.PI / 2, (2 * readings[0].value - 0.5) * Math.PI);
  stage.stroke(theme.paper, 5);
  stage.stroke(readings[0].colour, 3);
}

function showAwareness(frame, agent) {
  const stages = frame.ids.includes(agent) && frame.cast.get(agent).stages;
  byId("aware").hidden = !stages;
  whenChanged("awareness", [stages, frame.awareness[agent]], (table) => {
    const rows = readingsOf(frame, agent).map(({ target, value, place, colour, stage }) => {
      const bar = element("span", { className: "meter" });
      bar.style.background = `linear-gradient(to right, ${colour} ${100 * value}%, var(--line) 0)`;
      const name = target === null ? "no source" : nameOf(frame.cast.get(target), target);
      return row("td", name, element("span", {}, bar, value.toFixed(2)), stage, asText(place));
    });
    const heading = row("th", ...(rows.length ? ["of", "value", "stage", "last seen or heard"] : ["Aware of no one."]));
    table.replaceChildren(heading, ...rows);
  });
}
