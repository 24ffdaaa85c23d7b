// Stored decisions as {name, reason, chosen, options}, with the same numbers and words as eqs.Decision.

/** Like Python's format(value, ".4g"), less the exponents for everyday sizes. */
function digits(value, count = 4) {
  return Number.isFinite(value) ? String(Number(value.toPrecision(count))) : String(value).replace("Infinity", "inf");
}

/** How many of a frame's numbers belong to a stored decision. */
function numbersOf(stored) {
  if (stored.options) return 0;
  const [candidates, survivors] = stored.counts;
  const ofTest = ([, measured, kept, share]) => measured + (kept ?? 0) + (share === null ? 0 : survivors);
  return stored.tests.reduce((sum, test) => sum + ofTest(test), stored.origin.length * candidates);
}

function readDecision(stored, numbers) {
  if (!stored.options) return readQuery(stored, numbers);
  const number = (value) => (value === null ? null : Number(value));
  const options = stored.options.map(([label, score, position, ruledOut, terms]) => ({
    label, ruledOut, score: number(score), position: position && position.map(Number),
    terms: terms.map(([name, value, share]) => ({ name, value: Number(value), contribution: number(share) })),
  }));
  return { name: stored.name, reason: stored.reason, chosen: stored.chosen, options };
}

function readQuery(stored, numbers) {
  let at = 0;
  const take = (count) => numbers.subarray(at, (at += count));
  const [count, survivors] = stored.counts;
  const axes = stored.origin.length, offsets = take(axes * count);
  const options = Array.from({ length: count }, (_, i) => {
    const position = stored.origin.map((start, axis) => start + offsets[axes * i + axis]);
    const label = `${stored.labels?.[i] ?? ""} (${position.map((x) => digits(x, 6)).join(", ")})`.trimStart();
    return { label, position, score: null, ruledOut: "", terms: [] };
  });
  const tests = stored.tests.map(([name, measured, kept, share, rule]) => ({
    name, share, rule, values: take(measured), kept: kept === null ? null : take(kept),
    scores: share === null ? null : take(survivors),
  }));
  const alive = tests.find((test) => test.kept?.length === survivors)?.kept ?? [...options.keys()];
  for (const i of alive) options[i].score = tests.some((test) => test.scores) ? 0 : 1;
  tests.forEach((test, position) => applyTest(test, tests.slice(0, position), tests, options, alive));
  for (const i of stored.claimed ?? []) Object.assign(options[i], { score: null, ruledOut: "another agent's claim" });

  const chosen = stored.picked[0] ?? null;
  let reason = count ? "every candidate was removed" : "there were no candidates";
  if (chosen !== null) reason = `${options[chosen].label} ${stored.reason} (${survivors} of ${count} passed the filters)`;
  if (stored.instead_of) reason += `; asked because ${stored.instead_of.join(" and ")} found nothing`;
  return { name: stored.name, reason, chosen, options };
}

function applyTest(test, earlier, all, options, alive) {
  const repeats = earlier.filter((other) => other.name === test.name).length;
  const name = repeats ? `${test.name} #${repeats + 1}` : test.name;
  const measured = all.find((other) => other.kept?.length === test.values.length)?.kept ?? [...options.keys()];
  const kept = test.kept && new Set(test.kept);
  const shares = new Map(test.scores ? Array.from(alive, (i, k) => [i, test.scores[k] * test.share]) : []);
  measured.forEach((i, k) => {
    const option = options[i], value = test.values[k], contribution = shares.get(i) ?? null;
    option.terms.push({ name, value, contribution });
    if (contribution !== null) option.score += contribution;
    if (kept && !kept.has(i)) {
      const [bounds, infinite] = test.rule, isInfinite = !bounds || (value === Infinity && infinite);
      option.ruledOut = `${name} is ${isInfinite ? `infinite: ${infinite}` : `${digits(value)}, and must be ${bounds}`}`;
    }
  });
}

/** The places of the options, with the choice first and then from best to worst. */
function ranking({ options, chosen }) {
  const merit = (i) => options[i].score ?? -Number.MAX_VALUE;
  return [...options.keys()].sort((a, b) => (b === chosen) - (a === chosen) || merit(b) - merit(a) || a - b);
}

function whyItLost({ options, chosen }, index) {
  const option = options[index], winner = options[chosen];
  if (index === chosen) return `${option.label} was chosen.`;
  if (option.ruledOut || option.score === null) return `${option.label} was ruled out: ${option.ruledOut || "it has no score"}.`;
  if (!winner || winner.score === null) return `${option.label} scored ${option.score.toFixed(3)}; see the reason above.`;
  const outcome = `${option.label} scored ${option.score.toFixed(3)} against ${winner.score.toFixed(3)} for ${winner.label}`;
  if (option.score >= winner.score - 1e-6) return `${outcome}, which was chosen for the reason above.`;
  const losses = option.terms.flatMap((own) => {
    const other = winner.terms.find((term) => term.name === own.name);
    return other && own.contribution !== null ? [{ own, other, loss: other.contribution - own.contribution }] : [];
  });
  const worst = losses.sort((a, b) => b.loss - a.loss)[0];
  if (!(worst?.loss > 0)) return `${outcome}.`;
  const values = `${digits(worst.own.value)} against ${digits(worst.other.value)}`;
  return `${outcome}. ${worst.own.name} cost it most: ${worst.loss.toFixed(3)}, with ${values}.`;
}

/** Whether a stored decision has something to show on the map. */
function isMapped(stored) {
  return !stored.options || stored.options.some(([, , position]) => position);
}
