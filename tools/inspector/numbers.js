// Numbers as a person would write them.

/** Like Python's format(value, ".4g"), less the exponents for everyday sizes. */
function digits(value, count = 4) {
  return Number.isFinite(value) ? String(Number(value.toPrecision(count))) : String(value).replace("Infinity", "inf");
}

/** Three decimals, or three digits for a score that those would not show. */
function scoreText(score) {
  if (score === null) return "-";
  const isSmall = score !== 0 && Math.abs(score) < 0.01;
  return isSmall || !Number.isFinite(score) ? digits(score, 3) : score.toFixed(3);
}

function chanceText(chance) {
  return `${digits(100 * chance, chance > 0.99 ? 4 : 2)}%`;
}

/** Two decimals, and more if `size`, that of the point or of the pattern which it is in, is small. */
function pointText(point, size = Math.max(...point.map(Math.abs))) {
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(size || 1)) || 0, 2), 20);
  return `(${point.map((axis) => Number(axis.toFixed(decimals))).join(", ")})`;
}

/** A value of a board. bt/recording/words.py writes those inside lists and objects in the same way. */
function asText(value) {
  if (Array.isArray(value)) return pointText(value);
  if (typeof value !== "number") return value;
  return Math.abs(value) >= 1e3 && Math.abs(value) < 1e15 ? String(Number(value.toFixed(2))) : digits(value, 5);
}

function valueText({ value, unit }) {
  if (typeof value !== "number") return value;
  return unit === "x" ? `\u00d7${digits(value)}` : `${digits(value)} ${unit ?? ""}`.trimEnd();
}
