// Stored frames as whole moments. The format is described in docs/inspector.md.

/** The lists of what comes and goes in a level. A frame has only those that changed. */
const FITTINGS = ["overlays", "areas", "doors", "open", "links"];

/** The number of the floor that is nearest in height, or on a mesh that of the band. On a flat level, 0. */
function floorAt({ heights, bands }, z) {
  if (bands) return Math.max(bands.findLastIndex(([low]) => low <= z), 0);
  return heights.reduce((best, height, i) => (Math.abs(height - z) < Math.abs(heights[best] - z) ? i : best), 0);
}

/** A position with its height last. The same turns it back. */
function upright({ up }, position) {
  return up === 1 && position.length === 3 ? [position[0], position[2], position[1]] : position;
}

function floorName({ heights, bands }, floor) {
  return bands ? `heights ${digits(bands[floor][0], 3)} to ${digits(bands[floor][1], 3)}` : `floor ${digits(heights[floor], 6)}`;
}

/** The facts and the numbers of each frame in some bytes. */
function* storedFrames(data) {
  const view = new DataView(data);
  for (let at = 0; at < data.byteLength; ) {
    const text = view.getUint32(at, true), size = view.getUint32(at + 4, true);
    const facts = JSON.parse(new TextDecoder().decode(new Uint8Array(data, at + 8, text)));
    at += 8 + text + size;
    yield [facts, new Float32Array(data.slice(at - size, at))];
  }
}

/** What a frame that says everything follows. */
function blankFrame(header) {
  const none = new Map(), fittings = Object.fromEntries(FITTINGS.map((part) => [part, header[part] ?? []]));
  return { ids: [], level: header.level, heights: [], up: 2, bands: null, stances: {}, cast: none, statuses: none, boards: none, paths: none, maps: none, ...fittings };
}

function nextFrame(before, facts, numbers) {
  let at = 0;
  const take = (count) => numbers.subarray(at, (at += count));
  const updated = (map, entries) => (entries.length ? new Map([...map, ...entries]) : map);
  const byId = (changes) => Object.entries(changes).map(([id, value]) => [Number(id), value]);
  const ids = facts.ids ?? before.ids, bodies = take(3 * ids.length), paths = [];
  const heights = facts.heights ?? before.heights, axes = heights.length ? 3 : 2, zs = take(heights.length && ids.length);
  for (let i = 0; i < facts.paths.length; i += 2) paths.push([facts.paths[i], take(axes * facts.paths[i + 1])]);
  const boards = Object.entries(facts.boards).map(([owner, changes]) => {
    const values = [...updated(before.boards.get(owner) ?? new Map(), Object.entries(changes))];
    return [owner, new Map(values.filter(([, text]) => text !== null))];
  });
  return {
    time: facts.time, ids, bodies, heights, axes, zs,
    up: facts.up ?? before.up,
    bands: facts.bands === undefined ? before.bands : facts.bands,
    stances: facts.stances ?? before.stances,
    level: facts.level === undefined ? before.level : facts.level,
    ...Object.fromEntries(FITTINGS.map((part) => [part, facts[part] ?? before[part]])),
    maps: updated(before.maps, Object.entries(facts.maps ?? {})),
    cast: updated(before.cast, byId(facts.cast)),
    statuses: updated(before.statuses, byId(facts.statuses)),
    boards: updated(before.boards, boards),
    squads: facts.squads ?? [],
    awareness: facts.awareness ?? {},
    paths: updated(before.paths, paths),
    decisions: withNumbers(facts.decisions, numbers.subarray(at)).map((each) => ({ ...each, time: each.stored.first_told ?? facts.time })),
  };
}

/** The entities of a frame, moved a share of the way toward the next. */
function entitiesOf(frame, next, share) {
  const later = new Map(share && next ? next.ids.map((id, row) => [id, row]) : []);
  return frame.ids.map((id, row) => {
    const floor = floorAt(frame, frame.zs[row]);
    const stays = later.has(id) && floorAt(next, next.zs[later.get(id)]) === floor;
    const blend = (axis) => {
      const from = frame.bodies[3 * row + axis];
      return stays ? from + share * (next.bodies[3 * later.get(id) + axis] - from) : from;
    };
    const board = frame.boards.get(String(id)), health = board?.get("health") / board?.get("max_health");
    const place = { x: blend(0), y: blend(1), heading: frame.bodies[3 * row + 2], floor, stance: frame.stances[id] };
    return { ...frame.cast.get(id), id, health, ...place };
  });
}
