// The numbers of a stored query, as {origin, offsets, survivors, tests, drawn}. bt/recording/packing.py writes them.

const [PREFERS_HIGH, PREFERS_LOW, PREFERS_NEAR] = [0, 1, 2];

/** How many of a frame's numbers belong to a stored decision. */
function numbersOf(stored) {
  if (!stored.tests) return stored.size ?? 0;
  const [candidates, survivors] = stored.counts;
  const ofTest = ([, measured, kept, share]) => measured + (kept ?? 0) + (share === null ? 0 : survivors);
  return stored.tests.reduce((sum, test) => sum + ofTest(test), stored.origin.length * candidates);
}

/** A frame's decisions, each with its numbers. A query may share the `pattern` of its points with the one before. */
function withNumbers(decisions, numbers) {
  let at = 0, pattern = null;
  return decisions.map((stored) => {
    const own = numbers.subarray(at, (at += numbersOf(stored))), [count, axes] = own;
    if (stored.query && axes > 0) pattern = own.subarray(4 + 3 * stored.query.length).subarray(0, axes * count);
    return { stored, numbers: own, pattern };
  });
}

function arraysOf({ stored, numbers, pattern }) {
  return stored.tests ? plainArrays(stored, numbers) : unpackedArrays(stored, pattern, new ColumnReader(numbers));
}

/** Each filter that drops any leaves fewer, so a number of candidates says who they are. */
function groupOfSize(size, tests) {
  return tests.find((test) => test.kept?.length === size)?.kept ?? [...Array(size).keys()];
}

/** Versions 1 and 2 store every number. */
function plainArrays({ counts: [count, survivors], origin, tests }, numbers) {
  let at = 0;
  const take = (size) => numbers.subarray(at, (at += size)), offsets = take(origin.length * count);
  const read = ([name, measured, kept, share, rule]) => ({
    name, share, rule, values: take(measured), kept: kept === null ? null : take(kept), scores: share === null ? null : take(survivors),
  });
  return { origin, offsets, survivors, tests: tests.map(read) };
}

function unpackedArrays({ query, draw }, offsets, reader) {
  const [count, signed, survivors] = reader.floats(4), axes = Math.abs(signed), sizes = query.map(() => reader.floats(3));
  if (signed > 0) reader.at += offsets.byteLength;
  const origin = Array.from({ length: axes }, () => count && reader.float() + reader.float());
  const flagged = (among) => reader.column(among.length).flatMap((flag, k) => (flag ? [among[k]] : []));
  const tests = query.map(([name, share, rule, aim], position) => ({
    name, share, rule, aim, scores: null, kept: sizes[position][1] < 0 ? null : flagged([...Array(count).keys()]),
  }));
  const alive = groupOfSize(survivors, tests);
  sizes.forEach(([size, , hasStart], position) => {
    const test = tests[position], measured = groupOfSize(size, tests), start = hasStart && size ? reader.floats(axes) : null;
    const straight = (i) => Math.sqrt(start.reduce((sum, place, axis) => sum + (offsets[axes * i + axis] - place) ** 2, 0));
    test.values = reader.column(size, start && measured.map(straight));
    if (!test.aim) return;
    const values = new Map(measured.map((i, k) => [i, test.values[k]]));
    test.scores = reader.column(survivors, scaled(alive.map((i) => values.get(i)), test.aim));
  });
  return { origin, offsets, survivors, tests, drawn: draw === "even" ? flagged(alive) : null };
}

/** The twin of `scale` in eqs/parts/arithmetic.py. */
function scaled(values, [mode, target, bounds]) {
  const merit = (value) => (mode === PREFERS_NEAR ? -Math.abs(value - target) : mode === PREFERS_LOW ? -value : value);
  const merits = values.map(merit), ends = bounds ? bounds.map(merit) : merits.filter(Number.isFinite);
  const worst = ends.reduce((a, b) => Math.min(a, b), Infinity);
  const best = bounds && mode === PREFERS_NEAR ? 0 : ends.reduce((a, b) => Math.max(a, b), -Infinity);
  const size = bounds ? 0 : Math.max(Math.abs(worst), Math.abs(best)) + Math.abs(target);
  if (best - worst > 1e-12 * size) return merits.map((each) => Math.min(Math.max((each - worst) / (best - worst), 0), 1));
  const tied = merits.includes(Infinity) ? 0.5 : 1;
  return merits.map((each) => (each === -Infinity ? 0 : each === Infinity ? 1 : tied));
}

class ColumnReader {
  constructor(numbers) {
    this.view = new DataView(numbers.buffer, numbers.byteOffset, numbers.byteLength);
    this.at = 0;
  }

  float() {
    return this.view.getFloat32((this.at += 4) - 4, true);
  }

  floats(count) {
    return Array.from({ length: count }, () => this.float());
  }

  short() {
    const code = this.view.getUint16((this.at += 2) - 2, true);
    return (1000 + (code % 9000)) / 10 ** (6 - Math.floor(code / 9000));
  }

  column(count, guesses) {
    const values = [], kinds = [() => guesses[values.length], () => 0, () => 1, () => Infinity, () => this.short(), () => this.float()];
    while (values.length < count) {
      const run = this.view.getUint8(this.at++);
      for (let left = run % 32; left >= 0; left--) values.push(kinds[run >> 5]());
    }
    return values;
  }
}
