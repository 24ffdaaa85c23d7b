// The Tune panel: a query's tests, Params, board values, and all of it as Python.

const CURVES = ["linear", "square", "sqrt", "logistic", "points"];
const FIRST_CURVES = { logistic: [10, 0.5], points: [[0, 0], [0.5, 0.8], [1, 1]] };

class Tuner {
  constructor(app) {
    this.app = app;
    byId("untune").onclick = () => app.link.send("untune");
    byId("copy").onclick = async () => {
      getSelection().selectAllChildren(byId("python"));
      await navigator.clipboard.writeText(byId("python").textContent);
      byId("copy").textContent = "Copied";
    };
  }

  show() {
    const { study, values, python } = this.app.news, rows = values?.rows ?? [];
    byId("query").hidden = !study?.tests;
    byId("no-query").textContent = study?.error ?? (study?.tests ? "" : "Only the decisions of a RunQuery have tests to tune.");
    if (study?.tests) this.showTests(study);
    this.showValues("params", rows.filter(({ param }) => param));
    this.showValues("values", rows.filter(({ param }) => !param));
    whenChanged("python", [python?.text], (block) => {
      block.textContent = python?.text ?? "";
      Object.assign(byId("copy"), { textContent: "Copy", disabled: !python?.text });
    });
    // Until the game has answered, its values are older than those in the fields.
    if (!this.app.link.isBusy) for (const each of byId("tuner").querySelectorAll(".field")) each.refresh();
  }

  showTests({ name, tests }) {
    this.tests = tests;
    const shape = tests.map((test) => [test.name, "difficulty" in test || test.aim]);
    whenChanged("tests", [JSON.stringify([name, shape])], (box) => {
      box.replaceChildren(...tests.flatMap((test, place) => (test.aim ? [this.testRow(name, place)] : [])));
    });
    for (const each of byId("tests").children) each.show();
    const filters = tests.filter((test) => !test.aim).map((test) => test.name);
    byId("unscored").textContent = filters.length ? `Filters: ${filters.join(", ")}` : "";
    byId("untune").disabled = !tests.some((test) => test.changed?.length);
  }

  testRow(name, place) {
    const test = () => this.tests[place], title = element("b", {}, test().name), picture = element("canvas", { role: "img", ariaLabel: "Its curve" });
    const tune = (setting) => (value) => this.app.link.send("tune", { name, test: place, setting, value }, `${place} ${setting}`);
    const unlessParam = (setting, make) => (test()[setting]?.param ? [element("small", {}, `[${test()[setting].param}]`)] : make());
    const first = line(), second = line(), third = line();
    const made = element("div", { className: "test" }, first, picture, second, third);
    const aim = () => {
      if ("difficulty" in test()) {
        const choice = () => [choiceField("difficulty", test().levels, "as written", () => test().difficulty, tune("difficulty"))];
        return [element("small", {}, "at"), ...unlessParam("difficulty", choice)];
      }
      const near = () => [numberField("near", () => test().near, tune("near"))];
      return [element("small", {}, `prefers ${test().aim}`), ...("near" in test() ? unlessParam("near", near) : [])];
    };
    // The slider runs from 0.01 to 100, with each tenfold as long as the next.
    const slide = (text) => tune("weight")(Number((10 ** text).toPrecision(2)));
    const weight = () => [
      field("input", { type: "range", min: -2, max: 2, step: 0.02, ariaLabel: "weight slider" }, () => Math.log10(test().weight), slide),
      numberField("weight", () => test().weight, tune("weight")),
    ];
    const curve = choiceField("curve", CURVES, "as written", () => curveKind(test().curve), (kind) => tune("curve")(FIRST_CURVES[kind] ?? kind));
    let before = {};
    made.show = () => {
      const now = { params: JSON.stringify(["weight", "near", "difficulty"].map((each) => test()[each]?.param)), form: curveForm(test().curve) };
      if (now.params !== before.params) {
        first.replaceChildren(title, ...aim());
        second.replaceChildren(element("small", {}, "weight"), ...unlessParam("weight", weight), curve);
      }
      if (now.form !== before.form) third.replaceChildren(...curveFields(now.form, () => test().curve, tune("curve")));
      third.hidden = !third.children.length;
      title.className = test().changed.length ? "changed" : "";
      drawCurve(picture, test().outline);
      before = now;
    };
    made.dataset.test = place;
    return made;
  }

  showValues(id, rows) {
    const now = new Map(rows.map((each) => [JSON.stringify([each.owner, each.key, each.kind, each.names, each.dial]), each]));
    const table = byId(id), old = (table.lines ??= new Map());
    byId(`has-${id}`).hidden = !rows.length;
    // Rows stay as others come and go, so that none loses the focus.
    for (const [key, tr] of old) if (!now.has(key)) old.delete(key) && tr.remove();
    [...now].forEach(([key, entry], i) => {
      if (!old.has(key)) old.set(key, table.insertBefore(this.valueRow(entry), table.children[i] ?? null));
      old.get(key).show(entry);
    });
  }

  valueRow(entry) {
    const { owner, key, kind, names = [], dial } = entry, read = () => entry.value;
    const write = (value) => this.app.link.send("set", { owner, key, value }, `${owner} ${key}`);
    const text = (shown, parse) => field("input", { type: "text", ariaLabel: key }, shown, (typed) => write(parse(typed)));
    const fields = names.length ? [choiceField(`${key} by name`, names, "\u2026", read, write)] : [];
    if (dial) {
      const number = () => (typeof read() === "number" ? read() : new Map(dial).get(read()));
      fields.push(field("input", { type: "range", min: 0, max: 1, step: 0.01, ariaLabel: `${key} slider` }, number, (typed) => write(Number(typed))));
      fields.push(numberField(key, number, write, { min: 0, max: 1 }));
    } else if (kind === "flag") fields.push(field("input", { type: "checkbox", ariaLabel: key }, read, write));
    else if (kind === "number") fields.push(numberField(key, read, write));
    else if (kind === "point") fields.push(text(() => read().map((each) => (each === null ? "" : digits(each, 6))).join(", "), numbersIn));
    else if (kind === "text") fields.push(text(read, String));
    else if (kind === "either") fields.push(Object.assign(text(() => (names.includes(read()) ? "" : read()), numberOrText), { placeholder: "or type" }));
    const undo = element("button", { onclick: () => write(entry.written) }, "Undo"), title = element("span", {}, key);
    const made = row("td", element("span", {}, title, " ", element("small", {}, owner)), line(...fields, undo));
    made.show = (latest) => {
      entry = latest;
      Object.assign(undo, { hidden: (entry.written ?? null) === null, title: `Back to ${entry.written}` });
      title.className = "written" in entry ? "changed" : "";
    };
    Object.assign(made.dataset, { owner, key });
    return made;
  }
}

/** "points", "logistic" if it has numbers, or "" for a name or a function. */
const curveForm = (curve) => (!Array.isArray(curve) ? "" : Array.isArray(curve[0]) ? "points" : "logistic");
const curveKind = (curve) => curveForm(curve) || curve;

function curveFields(form, read, write) {
  const label = (text) => element("small", {}, text);
  if (form === "logistic") {
    const part = (name, i) => [label(name), numberField(name, () => read()[i], (value) => write(read().with(i, value)))];
    return [...part("steepness", 0), ...part("middle", 1)];
  }
  const pairs = (text) => text.split(/[,;]/).map(numbersIn), shown = () => read().map((point) => point.join(" ")).join(", ");
  return form ? [label("x y, \u2026"), field("input", { type: "text", ariaLabel: "points" }, shown, (text) => write(pairs(text)))] : [];
}

function drawCurve(canvas, outline) {
  const pen = prepared(canvas), { clientWidth: width, clientHeight: height } = canvas;
  outline.forEach((value, i) => pen.lineTo(4 + ((width - 8) * i) / (outline.length - 1), height - 4 - (height - 8) * value));
  Object.assign(pen, { strokeStyle: theme.groups[0], lineWidth: 2, lineJoin: "round" });
  pen.stroke();
}
