// What a decision's numbers mean, in words.

/** A few words for the table. */
function fateOf({ options, picked }, index) {
  const { ruledOut, chance } = options[index], place = picked.indexOf(index);
  if (place >= 0) return picked.length > 1 ? `pick ${place + 1} of ${picked.length}` : chance ? `drawn: ${chanceText(chance)} chance` : "";
  return ruledOut || (chance ? `unlucky: ${chanceText(chance)} chance` : "");
}

function filtersText({ options, removed }) {
  if (!removed.length || !options.length) return "";
  const left = removed.reduce((count, [, taken]) => count - taken, options.length);
  return `Of ${options.length}, ${removed.map(([name, count]) => `${name} removed ${count}`).join(", ")}; ${left} left.`;
}

function whyItLost({ options, chosen, picked }, index) {
  const option = options[index], place = picked.indexOf(index), { label } = option;
  if (index === chosen) return `${label} was chosen.`;
  if (place >= 0) return `${label} was picked too, as number ${place + 1} of ${picked.length}.`;
  if (option.ruledOut || option.score === null) return `${label} was ruled out: ${option.ruledOut || "it has no score"}.`;
  const winner = options[chosen];
  if (!winner || winner.score === null) return `${label} scored ${scoreText(option.score)}; see the reason above.`;
  const outcome = `${label} scored ${scoreText(option.score)} against ${scoreText(winner.score)} for ${winner.label}`;
  if (option.chance) return `${outcome}. It was unlucky: it had a chance of ${chanceText(option.chance)} in the draw.`;
  if (option.score >= winner.score - 1e-6 * Math.abs(winner.score)) return `${outcome}, which was chosen for the reason above.`;
  const losses = option.terms.flatMap((own) => {
    const other = winner.terms.find((term) => term.name === own.name);
    return other && own.contribution !== null ? [{ own, other, loss: other.contribution - own.contribution }] : [];
  });
  const { own, other, loss } = losses.sort((a, b) => b.loss - a.loss)[0] ?? {};
  if (!(loss > 0)) return `${outcome}.`;
  const aim = own.aim ? `, which ${own.aim},` : "";
  return `${outcome}. ${own.name}${aim} cost it most: ${scoreText(loss)}, with ${valueText(own)} against ${valueText(other)}.`;
}

/** The sum or the formula that leads from an option's terms to its score. */
function workingOf({ options, scoreName }, index) {
  const { terms, score, formula } = options[index];
  if (score === null) return "";
  if (formula) {
    const signed = formula.replace(/(\{[^{}]*\})|[*/]/g, (sign, term) => term ?? (sign === "*" ? "\u00d7" : "\u00f7"));
    const termOf = (text) => {
      const [, name = text, value] = text.match(/^(.*)=([^=]*)$/) ?? [];
      return terms.find((term) => term.name === text) ?? { name, value: value ? Number(value) : text };
    };
    const filled = (write) => signed.replace(/\{([^{}]*)\}/g, (_, text) => write(termOf(text)));
    return `${scoreName} = ${filled(({ name }) => name)} = ${filled(({ value }) => valueText({ value }))} = ${scoreText(score)}`;
  }
  const shares = terms.map((term) => term.contribution).filter((share) => share !== null);
  const gap = shares.reduce((rest, share) => rest - share, score);
  if (shares.length < 2 || !(Math.abs(gap) <= 1e-6 * Math.abs(score))) return "";
  return `${scoreName} = ${shares.map(scoreText).join(" + ").replaceAll("+ -", "- ")} = ${scoreText(score)}`;
}
