// The keyboard, the buttons and the pointer.

const TYPING_PAUSE = 1000;

/** Listen, and show the outcome. */
function on(app, target, kind, action) {
  target.addEventListener(kind, (event) => (action(event), app.render()), { passive: false });
}

function bindControls(app) {
  const { keys } = app;
  const buttons = { play: " ", back: "ArrowLeft", forward: "ArrowRight", "previous-decision": "[", "next-decision": "]", fit: "0", "close-in": "z" };
  for (const [id, key] of Object.entries(buttons)) on(app, byId(id), "click", keys[key]);
  on(app, byId("scrub"), "input", ({ target }) => app.step(target.value - app.frame));
  on(app, byId("agent"), "change", ({ target }) => app.choose(Number(target.value)));
  on(app, byId("floor"), "change", ({ target }) => (app.floor = target.value === "" ? null : Number(target.value)));
  on(app, byId("tabs"), "click", ({ target }) => (app.key = target.closest("button")?.value ?? app.key));
  on(app, byId("options"), "click", ({ target }) => {
    const line = target.closest("[data-option]");
    if (line) app.look(Number(line.dataset.option));
  });
  for (const id of ["all-cones", "all-paths", "maps"]) on(app, byId(id), "change", () => {});
  on(app, window, "resize", () => {});
  on(app, window, "hashchange", () => app.obey(app.address.read()));
  on(app, DARK, "change", () => {
    takeTheme();
    shown.clear();
    app.recast();
  });
  bindKeys(app, keys);
  bindPointer(app);
}

function bindKeys(app, keys) {
  let typedAt = -Infinity;

  /** Whether a key is meant for the field that has the focus. */
  const isOwn = ({ key, target, timeStamp }) => {
    if (target.matches("textarea, input:is([type=text], [type=number])")) return true;
    if (target.matches("aside [type=range]")) return key !== " ";
    if (!target.matches("aside select")) return key === " " && target.matches("button, summary, [type=checkbox]");
    // A list is searched by typing, and a name may go on with a space or a sign.
    const isTyping = key.length === 1 && (timeStamp - typedAt < TYPING_PAUSE || /[\p{L}\p{N}]/u.test(key));
    if (isTyping) typedAt = timeStamp;
    return isTyping;
  };

  on(app, document, "keydown", (event) => {
    const action = keys[event.key.length > 1 ? event.key : event.key.toLowerCase()];
    // AltGr, which many keyboards need for a bracket, arrives as Ctrl and Alt together.
    if (isOwn(event) || !action || event.metaKey || (event.ctrlKey !== event.altKey && !"[]".includes(event.key))) return;
    event.preventDefault();
    action(event.shiftKey ? -1 : 1);
  });
  // What was clicked gives up the focus, so that Space plays. One who came by Tab can still press it with Space.
  document.addEventListener("click", ({ target, detail }) => {
    if (detail) (target.closest("label")?.querySelector("[type=checkbox]") ?? target.closest("button, summary, [type=checkbox]"))?.blur();
  });
}

function bindPointer(app) {
  const { stage } = app, { canvas } = stage;
  let drag = null;
  canvas.addEventListener("pointerdown", ({ pointerId, offsetX: x, offsetY: y, button }) => {
    if (button !== 0 || !stage.view) return;
    drag = { x, y, length: 0, carry: app.grab(x, y) };
    canvas.setPointerCapture(pointerId);
  });
  canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y, buttons }) => {
    if (!drag || !buttons) return;
    drag.length += Math.hypot(x - drag.x, y - drag.y);
    if (!drag.carry) stage.pan = [stage.pan[0] + x - drag.x, stage.pan[1] + y - drag.y];
    else if (drag.length >= 4) drag.carry(x, y);
    Object.assign(drag, { x, y });
    app.render();
  });
  on(app, canvas, "pointerup", ({ offsetX, offsetY }) => {
    if (drag?.length < 4) app.click(offsetX, offsetY);
    drag = null;
  });
  on(app, canvas, "wheel", (event) => {
    event.preventDefault();
    stage.zoomBy(Math.exp(-Math.sign(event.deltaY) / 6), event.offsetX, event.offsetY);
  });
}
