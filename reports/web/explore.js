// The live page's own view: any input, new runs, and the stored ones.
"use strict";

/** @param {Record<string, string>} defaults */
function flagInputs(defaults) {
  const inputs = Object.entries(defaults).map(([name, value]) => el("input", { name, value, size: 11 }));
  const device = deviceChooser("default");
  const typed = () => inputs.filter((input) => input.value.trim()).map((input) => [input.name, input.value.trim()]);
  return {
    labels: [...inputs.map((input) => el("label", {}, `${input.name} `, input)), device.label],
    flags: () => ({ ...Object.fromEntries(typed()), ...device.flags() }),
  };
}

/** The server's own spec, or else this op. @param {string} op */
function meaningFields(op) {
  const { spec, derivative } = page.live?.options ?? { opt_level: 0 };
  return { op: spec ? "" : op, spec: String(spec ?? ""), derivative: String(derivative ?? "") };
}

function questionSection() {
  const answer = el("div", { id: "answer" });
  const question = flagInputs({ ...meaningFields("expm1"), type: "f32", to: "", rounding: "", lowering: "" });
  const input = el("input", { name: "values", value: "0x1p-30" });
  const button = action("Every lowering", answer, () => evaluation(question.flags(), wordsIn(input)));
  return section(
    "Try an input",
    el("form", { className: "controls" }, question.labels, el("label", {}, "input ", input), button),
    answer,
  );
}

/** @param {RunState} state @returns {Child[]} */
function runStateText(state) {
  const cells = `${state.done ?? 0} of ${state.planned ?? "?"} cells`;
  if (state.running)
    return [
      el("progress", { max: 100, value: parseFloat(state.line ?? "0") }),
      ` ${cells}; ${state.line ?? "starting"}`,
    ];
  return [
    state.stopped && `Stopped after ${cells}. `,
    state.failure && el("p", { className: "alarm" }, state.failure),
    state.id !== undefined && el("a", { href: onServer("/", { run: String(state.id) }) }, `Open run ${state.id}`),
  ];
}

/** @param {() => void} whenEnded */
function runSection(whenEnded) {
  const selection = flagInputs({
    ...meaningFields("tanh"),
    type: "f32",
    to: "",
    rounding: "",
    lowering: "",
    inputs: "auto",
    range: "",
    label: "",
  });
  const output = el("div", { id: "progress", role: "status" });
  const [run, pause] = [el("button", {}, "Run"), el("button", { hidden: true })];
  let latest = 0;
  /** Shows the run's state until it ends, or until another request takes over. @param {string} verb */
  const follow = async (verb) => {
    const own = ++latest;
    try {
      /** @type {RunState} */
      let state = await ask(verb, { flags: selection.flags() });
      while (own === latest) {
        output.replaceChildren(el("div", {}, runStateText(state)));
        Object.assign(pause, {
          hidden: !state.running && !state.stopped,
          textContent: state.running ? "Stop" : "Resume",
        });
        if (!state.running) return whenEnded();
        await new Promise((resolve) => setTimeout(resolve, 300));
        if (!output.isConnected) return;
        state = await ask("progress", {});
      }
    } catch (error) {
      output.replaceChildren(el("p", { className: "alarm" }, /** @type {Error} */ (error).message));
    }
  };
  run.onclick = (event) => (event.preventDefault(), follow("run"));
  pause.onclick = (event) => (event.preventDefault(), follow(String(pause.textContent).toLowerCase()));
  follow("progress");
  return section("Start a run", el("form", { className: "controls" }, selection.labels, run, pause), output);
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
        el("option", { value: String(run.id), selected: String(run.id) === wanted }, fullRunTitle(run)),
      ),
    );
    select.onchange = () => (select.dataset.chosen = select.value);
  };
  const controls = el(
    "div",
    { className: "controls" },
    el("label", {}, "old ", old),
    el("label", {}, "new ", now),
    el("button", { onclick: () => location.assign(onServer("/", { run: now.value, old: old.value })) }, "Compare"),
    el("button", { onclick: () => location.assign(onServer("/", { run: now.value })) }, "Open the new one"),
  );
  const element = section("Stored runs", controls);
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
