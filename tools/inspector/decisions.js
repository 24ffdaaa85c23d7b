// Stored decisions as {name, reason, scoreName, chosen, picked, options}, with the numbers of eqs.Decision.
// A query also has `removed`: the name of each filter, and how many it took out.

const CLAIMED = "another agent's claim";

function readDecision(found) {
  const { stored } = found;
  if (!stored.options) return readQuery(stored, arraysOf(found));
  const number = (value) => (value === null ? null : Number(value));
  const term = ([name, value, share, unit, note]) => ({
    name, unit, note, value: Array.isArray(value) ? value[0] : Number(value), contribution: number(share),
  });
  const options = stored.options.map(([label, score, position, ruledOut, terms, formula, chance = null]) => ({
    label, ruledOut, formula, score: number(score), chance: number(chance), position: position && position.map(Number), terms: terms.map(term),
  }));
  const { name, reason, chosen, score_name: scoreName = "score" } = stored;
  return { name, reason, scoreName, chosen, picked: chosen === null ? [] : [chosen], options };
}

/** Whether a stored decision has something to show on the map. */
function isMapped(stored) {
  return !stored.options || stored.options.some(([, , position]) => position);
}

function readQuery(stored, { origin, offsets, survivors, tests, drawn }) {
  const axes = origin.length, count = offsets.length / axes, { picked, claimed = [] } = stored;
  const size = offsets.reduce((most, each) => Math.max(most, Math.abs(each)), 0) || undefined;
  const options = Array.from({ length: count }, (_, i) => {
    const position = origin.map((start, axis) => start + offsets[axes * i + axis]);
    const label = `${stored.labels?.[i] ?? ""} ${pointText(position, size)}`.trimStart();
    return { label, position, score: null, chance: null, ruledOut: "", terms: [] };
  });
  const seen = new Map();
  for (const test of tests) {
    const place = seen.set(test.name, (seen.get(test.name) ?? 0) + 1).get(test.name);
    if (place > 1) test.name += ` #${place}`;
  }
  const alive = groupOfSize(survivors, tests);
  for (const i of alive) options[i].score = tests.some((test) => test.scores) ? 0 : 1;
  for (const test of tests) applyTest(test, groupOfSize(test.values.length, tests), alive, options);
  for (const i of claimed) Object.assign(options[i], { score: null, ruledOut: CLAIMED });
  if (stored.draw) setChances(options, stored.draw, drawn);

  const filters = tests.filter(({ kept, rule }) => kept || rule?.[0]).sort((a, b) => b.values.length - a.values.length);
  const removed = filters.map(({ name, values, kept }) => [name, values.length - (kept ?? values).length]);
  if (claimed.length) removed.push([CLAIMED, claimed.length]);
  const chosen = picked[0] ?? null;
  let reason = count ? "every candidate was removed" : "there were no candidates";
  if (chosen !== null) reason = `${options[chosen].label} ${stored.reason} (${survivors} of ${count} passed the filters)`;
  if (stored.instead_of) reason += `; asked because ${stored.instead_of.join(" and ")} found nothing`;
  return { name: stored.name, reason, scoreName: "score", chosen, picked, options, removed };
}

function applyTest(test, measured, alive, options) {
  const { name, aim } = test, kept = test.kept && new Set(test.kept), [bounds, infinite] = test.rule ?? [];
  const shares = new Map(test.scores ? Array.from(alive, (i, k) => [i, test.scores[k] * test.share]) : []);
  const note = [bounds && `must be ${bounds}`, aim && aimText(aim), aim && scalingText(aim, test.share)].filter(Boolean).join(", ");
  measured.forEach((i, k) => {
    const option = options[i], value = test.values[k], contribution = shares.get(i) ?? null;
    option.terms.push({ name, value, contribution, note, aim: aim && aimText(aim) });
    if (contribution !== null) option.score += contribution;
    if (kept && !kept.has(i)) {
      const isInfinite = !bounds || (value === Infinity && infinite);
      option.ruledOut = `${name} is ${isInfinite ? `infinite: ${infinite}` : `${digits(value)}, and must be ${bounds}`}`;
    }
  });
}

function aimText([mode, target]) {
  return mode === PREFERS_NEAR ? `prefers near ${digits(target, 6)}` : `prefers ${mode === PREFERS_LOW ? "low" : "high"}`;
}

function scalingText([, , bounds, curve], share) {
  const parts = [bounds && `between ${bounds.map((each) => digits(each, 6)).join(" and ")}`, curve && `${curve} curve`];
  return [...parts.filter(Boolean), `adds at most ${digits(share, 3)}`].join(", ");
}

/** As eqs.RandomBest and eqs.WeightedRandom draw. */
function setChances(options, power, drawn) {
  const scored = options.filter(({ score }) => score !== null), top = scored.reduce((most, { score }) => Math.max(most, score), 0);
  const weights = drawn ? drawn.map((i) => [options[i], 1]) : scored.map((each) => [each, top ? (each.score / top) ** power : 1]);
  const sum = weights.reduce((total, [, weight]) => total + weight, 0);
  for (const [option, weight] of weights) if (option.score !== null) option.chance = weight / sum;
}

/** The places of the options, with the picks first and then from best to worst. */
function ranking({ options, picked }) {
  const merit = (i) => options[i].score ?? -Number.MAX_VALUE, picks = new Set(picked);
  return [...picked, ...[...options.keys()].filter((i) => !picks.has(i)).sort((a, b) => merit(b) - merit(a) || a - b)];
}
