// The recording, unpacked a segment at a time.

const SEGMENTS_KEPT = 12;

async function unpack(element) {
  const text = atob(element.textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/** The place of the last of some rising values that is at most `limit`, or -1. */
function lastAtMost(values, limit) {
  let low = 0, high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] <= limit) low = middle + 1; else high = middle;
  }
  return low - 1;
}

/** Entities of one group look alike. */
function groupOf({ name, team, tags }) {
  return team || tags.join(" ") || name;
}

class Recording {
  static async open() {
    return new Recording(JSON.parse(new TextDecoder().decode(await unpack(document.querySelector("script.index")))));
  }

  constructor(index) {
    this.index = index;
    for (const member of Object.values(index.cast)) member.group = groupOf(member);
    this.times = index.times.flat();
    let count = 0;
    this.starts = index.times.map((times) => (count += times.length) - times.length);
    this.blocks = document.querySelectorAll("script.segment");
    this.unpacked = new Map();
  }

  /** Everything about one moment. Its maps are shared with other frames, so they must not be changed. */
  async frame(number) {
    const segment = lastAtMost(this.starts, number);
    const frames = this.unpacked.get(segment) ?? unpack(this.blocks[segment]).then((data) => this.read(data));
    this.unpacked.delete(segment);
    this.unpacked.set(segment, frames);
    if (this.unpacked.size > SEGMENTS_KEPT) this.unpacked.delete(this.unpacked.keys().next().value);
    return (await frames)[number - this.starts[segment]];
  }

  /** For each of an agent's keys, the frames in which it decided. Queries that found nothing precede the one that did. */
  decisionFrames(agent) {
    const entries = this.index.decisions[agent] ?? [];
    const isFailure = ([key]) => entries.some(([other]) => key.startsWith(`${other}: `));
    return new Map([...entries].sort((a, b) => isFailure(b) - isFailure(a)));
  }

  /** Those of its frames in which the choice stayed as it was. */
  reviewFrames(agent, key) {
    return new Set(this.index.decisions[agent].find(([other]) => other === key)[2]);
  }

  async decision(agent, key, number) {
    const found = (await this.frame(number)).decisions.findLast((d) => d.stored.agent === agent && d.stored.key === key);
    return (found.read ??= { ...readDecision(found), time: found.time });
  }

  read(data) {
    let frame = blankFrame(this.index);
    return Array.from(storedFrames(data), (stored) => (frame = nextFrame(frame, ...stored)));
  }
}
