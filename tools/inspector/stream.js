// A recording that grows while a game runs, from the messages of bt/recording/feed.py.

/** The decision in a `decision_message`. */
function loneDecision(message) {
  const [[facts, numbers]] = storedFrames(message);
  return readDecision(withNumbers(facts.decisions, numbers).at(-1));
}

class StreamedRecording extends Recording {
  /** It keeps the last `seconds` of the game. */
  constructor(seconds = 60) {
    super({ times: [], cast: {}, decisions: {}, mapped: [], maps: [], extent: [0, 0, 1, 1], damaged: false });
    this.seconds = seconds;
    this.frames = [];
    /** How many frames have left the front, and so by how much the numbers of the others have fallen. */
    this.dropped = 0;
  }

  async frame(number) {
    return this.frames[number];
  }

  /** Add the frames in an ArrayBuffer. Returns how many were dropped from the front. */
  take(message) {
    const before = this.dropped;
    for (const [facts, numbers] of storedFrames(message)) {
      if (!facts.header && !this.frames.length) continue;
      Object.assign(this.index, facts.header);
      this.add(nextFrame(facts.header ? blankFrame(facts.header) : this.frames.at(-1), facts, numbers), facts);
    }
    this.drop(lastAtMost(this.times, this.times.at(-1) - this.seconds));
    return this.dropped - before;
  }

  add(frame, facts) {
    if (frame.time < this.times.at(-1)) this.clear();
    frame.decisions = frame.decisions.filter(({ stored }) => !this.hasAlready(stored));
    // A paused game may send any number of frames of one moment.
    const earlier = frame.time === this.times.at(-1) ? (this.times.pop(), this.frames.pop().decisions) : [];
    this.note(frame, facts);
    frame.decisions = latestOfEach([...earlier, ...frame.decisions]);
    this.frames.push(frame);
    this.times.push(frame.time);
  }

  /** A frame in full repeats the decisions that stand, for a page that may have missed them. */
  hasAlready({ agent, key, first_told: time }) {
    const frame = time === undefined ? null : this.frames[this.decisionFrames(agent).get(key)?.at(-1)];
    return frame?.decisions.some((each) => each.stored.agent === agent && each.stored.key === key && each.time === time);
  }

  /** Keep the index as page.py would have made it. A list that changes is a new one. */
  note(frame, facts) {
    const { index } = this, number = this.frames.length, including = (list, name) => (list.includes(name) ? list : [...list, name]);
    for (const [id, { name, team, tags, tree }] of Object.entries(facts.cast)) {
      index.cast[id] ??= { name, team, tags, group: groupOf({ name, team, tags }), agent: Boolean(tree), first: number };
    }
    index.maps = Object.keys(facts.maps ?? {}).reduce(including, index.maps);
    for (const { stored } of frame.decisions) {
      if (isMapped(stored)) index.mapped = including(index.mapped, stored.key);
      const keys = (index.decisions[stored.agent] ??= []);
      if (!keys.some(([key]) => key === stored.key)) keys.push([stored.key, [], []]);
      const [, frames, reviews] = keys.find(([key]) => key === stored.key);
      if (frames.at(-1) === number) continue;
      frames.push(number);
      if (stored.is_review) reviews.push(number);
    }
    for (let at = 0; at < frame.bodies.length; at += 3) {
      const [x, y] = frame.bodies.subarray(at), [x0, y0, x1, y1] = this.isPlaced ? index.extent : [x, y, x, y];
      if (!Number.isFinite(x + y)) continue;
      index.extent.splice(0, 4, Math.min(x, x0), Math.min(y, y0), Math.max(x, x1), Math.max(y, y1));
      this.isPlaced = true;
    }
  }

  clear() {
    this.dropped += this.frames.length;
    this.frames.length = this.times.length = 0;
    Object.assign(this.index, { cast: {}, decisions: {} });
  }

  /** Decisions that still stand move to the first frame that is left, with their own times. */
  drop(count) {
    if (count <= 0) return;
    const gone = this.frames.splice(0, count), [first] = this.frames, { index } = this, present = new Set(first.ids);
    this.times.splice(0, count);
    this.dropped += count;
    first.decisions = latestOfEach([...gone, first].flatMap((frame) => frame.decisions)).filter(({ stored }) => present.has(stored.agent));
    for (const [id, member] of Object.entries(index.cast)) {
      member.first = Math.max(member.first - count, 0);
      if (member.first > 0 || present.has(Number(id))) continue;
      delete index.cast[id];
      delete index.decisions[id];
    }
    for (const entry of Object.values(index.decisions).flat()) {
      entry[1] = [...new Set(entry[1].map((number) => Math.max(number - count, 0)))];
      entry[2] = entry[2].map((number) => number - count).filter((number) => number >= 0);
    }
  }
}

function latestOfEach(decisions) {
  return [...new Map(decisions.map((each) => [`${each.stored.agent} ${each.stored.key}`, each])).values()];
}
