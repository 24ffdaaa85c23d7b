// Fields that show a value of the running game, and leave it alone while it is being changed by hand.

/** `read` gives what to show, and `write` takes what was entered. */
function field(tag, properties, read, write, ...children) {
  const made = element(tag, properties, ...children), property = made.type === "checkbox" ? "checked" : "value";
  const isSlider = made.type === "range";
  let isEdited = false;
  made.addEventListener("input", () => (isSlider ? write(made.value) : (isEdited = true)));
  made.addEventListener("change", () => {
    isEdited = false;
    if (!isSlider) write(made[property]);
  });
  made.addEventListener("blur", () => (isEdited = false));
  made.classList.add("field");
  made.refresh = () => {
    const value = property === "value" ? String(read() ?? "") : read();
    // One who has only clicked into a field is about to type, and must not lose the selection.
    const isHeld = isEdited || made.matches(":active") || (made.matches("[type=text]:focus, [type=number]:focus") && !made.isAnswered);
    if (!isHeld && made[property] !== value) made[property] = value;
    made.isAnswered = false;
  };
  made.addEventListener("change", () => (made.isAnswered = true));
  return made;
}

/** An empty or garbled field is sent as its text, so that the game says what it needs. */
const numberOrText = (text) => (text.trim() && Number.isFinite(Number(text)) ? Number(text) : text);

function numberField(name, read, write, limits = {}) {
  const shown = () => (typeof read() === "number" && !Number.isInteger(read()) ? digits(read(), 7) : read());
  return field("input", { type: "number", step: "any", ariaLabel: name, ...limits }, shown, (text) => write(numberOrText(text)));
}

/** `other` is what it says while the value is none of the names. */
function choiceField(name, names, other, read, write) {
  const options = names.map((each) => element("option", { value: each }, each));
  const shown = () => (names.includes(read()) ? read() : "");
  return field("select", { ariaLabel: name }, shown, write, ...options, element("option", { value: "", disabled: true, hidden: true }, other));
}

/** Such as "3, 4.5". Text that is not only numbers stays text. */
function numbersIn(text) {
  const numbers = text.split(/[\s,;()[\]]+/).filter(Boolean).map(Number);
  return numbers.length && numbers.every(Number.isFinite) ? numbers : text;
}

const line = (...children) => element("div", { className: "line" }, ...children);

function removeButton(title, action) {
  return element("button", { className: "remove", title, ariaLabel: title, onclick: action }, "\u2715");
}
