// The live page's own view: any input, new runs, and the stored ones.
"use strict";

/** @param {Record<string, string>} defaults */
function flagInputs(defaults) {
  const inputs = Object.entries(defaults).map(([name, value]) => el("input", { name, value, size: 11 }));
  const device = deviceChooser("default");
  // There is a range for each operand.
  const valueOf = (/** @type {HTMLInputElement} */ input) =>
    input.name === "range" ? input.value.split(/[\s,×]+/).filter(Boolean) : input.value.trim();
  const typed = () => inputs.filter((input) => input.value.trim()).map((input) => [input.name, valueOf(input)]);
  const range = inputs.find((input) => input.name === "range");
  if (range) Object.assign(range, { placeholder: "0:1 -2:2", title: "LO:HI for each operand, with spaces between" });
  return {
    labels: [...inputs.map((input) => el("label", {}, `${input.name} `, input)), device.label],
    flags: () => ({ ...Object.fromEntries(typed()), ...device.flags() }),
  };
}

/** The user's own code that the server was started with, in words; or empty. */
function ownCode() {
  const { kernel, symbol, command, results } = page.live?.options ?? { opt_level: 0 };
  if (kernel) return `the kernel ${kernel}`;
  if (symbol || page.live?.symbols.length) return `the symbol ${symbol || page.live?.symbols.join(", ")}`;
  return command || results ? `${command ? "the command" : "the results in"} ${command ?? results}` : "";
}

/** The op is only an example, so it must not stand for what the user's own code means. @param {string} op */
function meaningFields(op) {
  const { spec, derivative, kernel } = page.live?.options ?? { opt_level: 0 };
  return {
    op: spec || ownCode() ? "" : op,
    spec: String(spec ?? ""),
    derivative: String(derivative ?? ""),
    type: kernel ? "" : "f32",
  };
}

function ownCodeNote() {
  const meaning = page.live?.options.kernel
    ? "With no op or spec, it is judged against its own formula."
    : "Say what it computes with an op or a spec.";
  return ownCode() && el("p", {}, `This measures ${ownCode()}. ${meaning}`);
}

function questionSection() {
  const answer = el("div", { id: "answer" });
  const question = flagInputs({ ...meaningFields("expm1"), to: "", rounding: "", lowering: "" });
  const input = el("input", { name: "values", value: "0x1p-30" });
  const button = action("Every lowering", answer, () => evaluation([question.flags()], wordsIn(input), {}));
  return section(
    "Try an input",
    ownCodeNote(),
    el("form", { className: "controls" }, question.labels, el("label", {}, "input ", input), button),
    answer,
  );
}

/** @param {{ done?: number, planned?: number }} run */
const cellsDone = (run) => `${run.done ?? 0} of ${run.planned ?? "?"} cells`;

/** Opens a stored run, unless the server has gone. @param {Record<string, string>} query @param {HTMLElement} trouble */
const openRun = (query, trouble) =>
  ask("runs", {}).then(
    () => location.assign(onServer("/", query)),
    (error) => trouble.replaceChildren(error.message),
  );

/** Of the run that this server started last. @param {RunState} state @param {HTMLElement} trouble @returns {Child[]} */
function runStateText(state, trouble) {
  if (state.running)
    return [
      el("progress", { max: 100, value: parseFloat(state.line ?? "0") }),
      ` ${state.id ? `Run ${state.id}: ` : ""}${cellsDone(state)}; ${state.line ?? "starting"}`,
    ];
  const query = { run: String(state.id) };
  const onclick = (/** @type {Event} */ event) => (event.preventDefault(), openRun(query, trouble));
  return [
    state.stopped && `Stopped after ${cellsDone(state)}. `,
    state.failure && el("p", { className: "alarm" }, state.failure),
    state.id !== undefined && el("a", { href: onServer("/", query), onclick }, `Open run ${state.id}`),
  ];
}

/** @param {RunState} state @param {(run: number) => void} resume */
const unfinishedRuns = (state, resume) =>
  state.unfinished.map((run) =>
    el(
      "p",
      {},
      `Run ${run.id} ${run.elsewhere ? "is being measured by another process" : "is unfinished"}: ${cellsDone(run)}. `,
      !run.elsewhere && !state.running && el("button", { onclick: () => resume(run.id) }, "Resume"),
    ),
  );

/** Draws only what has changed, so that a button keeps the focus. @param {HTMLElement} holder @param {Child[]} children */
function update(holder, children) {
  const fresh = el("div", {}, children);
  if (!fresh.isEqualNode(holder.firstChild)) holder.replaceChildren(fresh);
}

/** The server and the store have the state, and this only shows it. @param {() => void} whenEnded */
function runSection(whenEnded) {
  const selection = flagInputs({
    ...meaningFields("tanh"),
    to: "",
    rounding: "",
    lowering: "",
    inputs: "auto",
    range: "",
    label: "",
  });
  const output = el("div", { id: "progress", role: "status" });
  const unfinished = el("div", {});
  const [trouble, connection] = [el("p", { className: "alarm" }), el("p", { className: "alarm" })];
  const [run, stop] = [el("button", {}, "Run"), el("button", { hidden: true }, "Stop")];
  let known = "";
  let isSending = false;
  /** @param {RunState} state */
  const show = (state) => {
    const hadFocusedResume = unfinished.contains(document.activeElement);
    update(output, runStateText(state, trouble));
    update(
      unfinished,
      unfinishedRuns(state, (id) => send("resume", { run: id })),
    );
    const focused = document.activeElement;
    run.disabled = state.running;
    stop.hidden = !state.running;
    // A button that is disabled or hidden would drop the focus.
    if (state.running && (focused === run || hadFocusedResume)) stop.focus();
    if (!state.running && focused === stop) run.focus();
    const stored = `${state.finished} ${state.unfinished.length}`;
    if (stored !== known) whenEnded();
    known = stored;
  };
  /** @param {string} verb @param {object} request */
  const send = async (verb, request) => {
    if (isSending) return;
    isSending = true;
    trouble.replaceChildren();
    await ask(verb, request).then(show, (error) => trouble.replaceChildren(error.message));
    isSending = false;
  };
  const watch = async () => {
    do {
      await ask("progress", {}).then(
        (state) => (connection.replaceChildren(), show(state)),
        (error) => connection.replaceChildren(error.message),
      );
      await new Promise((resolve) => setTimeout(resolve, stop.hidden ? 1000 : 300));
    } while (output.isConnected);
  };
  run.onclick = (event) => (event.preventDefault(), event.detail < 2 && send("run", { flags: selection.flags() }));
  stop.onclick = (event) => (event.preventDefault(), send("stop", {}));
  watch();
  const form = el("form", { className: "controls" }, selection.labels, run, stop);
  return section("Start a run", ownCodeNote(), form, trouble, connection, output, unfinished);
}

/** The pickers begin at the runs that the address names, or else at the newest two. */
function storedRunsSection() {
  const query = new URLSearchParams(location.search);
  const [old, now] = ["old", "new"].map((name) => el("select", { name, autocomplete: "off" }));
  /** @param {HTMLSelectElement} select @param {string | null} named @param {number} place */
  const fill = (select, named, place) => {
    const runs = page.runs.toReversed();
    const wanted = select.dataset.chosen ?? named ?? String((runs[place] ?? runs[0])?.id);
    select.replaceChildren(
      ...runs.map((run) =>
        el("option", { value: String(run.id), selected: String(run.id) === wanted }, longRunTitle(run)),
      ),
    );
    select.onchange = () => (select.dataset.chosen = select.value);
  };
  const trouble = el("p", { className: "alarm" });
  const controls = el(
    "div",
    { className: "controls" },
    el("label", {}, "old ", old),
    el("label", {}, "new ", now),
    el("button", { onclick: () => openRun({ run: now.value, old: old.value }, trouble) }, "Compare"),
    el("button", { onclick: () => openRun({ run: now.value }, trouble) }, "Open the new one"),
  );
  const element = section("Stored runs", controls, trouble);
  const draw = () => {
    fill(old, query.get("old"), 1);
    fill(now, query.has("old") ? query.get("run") : null, 0);
    element.hidden = !page.runs.length;
  };
  const refresh = async () => {
    page.runs = /** @type {{ runs: RunInfo[] }} */ (await ask("runs", {})).runs;
    draw();
  };
  draw();
  return { element, refresh };
}

function exploreView() {
  const stored = storedRunsSection();
  return [questionSection(), runSection(stored.refresh), stored.element];
}
