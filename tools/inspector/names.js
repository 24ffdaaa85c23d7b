// What entities are called, and which of them look alike.

const MOST_GROUPS = 10, LONGEST_LABEL = 24;
const LETTERS = new Intl.Segmenter();

/** As in Python's messages, and in the options of decisions. One without a name goes by its tag. */
function nameOf({ name, tags }, id) {
  return `${name === "entity" ? (tags?.[0] ?? name) : name}#${id}`;
}

/** Cut between letters as a reader counts them, so never inside an emoji. */
function shortened(text) {
  if (text.length <= LONGEST_LABEL) return text;
  return Array.from(LETTERS.segment(text), ({ segment }) => segment).slice(0, LONGEST_LABEL).join("");
}

/** The members' ids by group: a team, or else tags, or else a name. They are merged until each can have its own colour. */
function groupsIn(cast) {
  const members = Object.entries(cast).map(([id, member]) => ({ ...member, id: Number(id) })).sort((a, b) => b.agent - a.agent);
  const isPlayer = ({ name }) => name.toLowerCase() === "player";
  let groups = Map.groupBy(members, ({ group }) => group);
  if (groups.size > MOST_GROUPS) groups = Map.groupBy(members, ({ team, group }) => team || group.replace(/[\s_#-]*\d+$/, "") || group);
  if (groups.size > MOST_GROUPS) {
    const merit = (some) => (some.some(isPlayer) ? Infinity : some[0].team ? members.length + some.length : some.length);
    const kept = [...groups].filter(([, some]) => merit(some) > 1).sort(([, a], [, b]) => merit(b) - merit(a)).slice(0, MOST_GROUPS - 2);
    const names = new Map(kept.flatMap(([name, some]) => some.map((each) => [each, name])));
    groups = Map.groupBy(members, (each) => names.get(each) ?? (each.agent ? "other agents" : "other things"));
  }
  return groups;
}
