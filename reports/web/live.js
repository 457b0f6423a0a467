// What the page can do when `ulpscope serve` is behind it.
"use strict";

/** An address on the server, with the token that it asks for. @param {string} path @param {Record<string, string>} query */
function onServer(path, query = {}) {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return `${path}?${new URLSearchParams({ token, ...query })}`;
}

const serverIsDown =
  "The server does not answer. Start `ulpscope serve` again, and open the new address that it prints.";

/** @template Answer @param {string} verb @param {object} request @returns {Promise<Answer>} */
async function ask(verb, request) {
  const response = await fetch(onServer(`/api/${verb}`), {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => Promise.reject(new Error(serverIsDown)));
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  if (answer.status && answer.status !== "measured") throw new Error(`${answer.status}: ${answer.reason}`);
  return answer;
}

/** Whether a name, a pair or a pattern of the server's gives the cell's own symbol. @param {Cell} cell */
const hasSymbolOf = (cell) =>
  page.live?.symbols.some((text) => {
    const parts = text.replace(`${cell.op}=`, "").split(/\{\w+\}/);
    const pattern = parts.map((part) => part.replace(/\W/g, "\\$&")).join("\\w*");
    return new RegExp(`^${pattern}$`).test(String(cell.options.symbol));
  });

/** The options whose files the server knows by their content, each with its key in a run's environment. @type {Record<string, string>} */
const hashKeys = {
  kernel: "kernel_hash",
  libraries: "library_hash",
  mlir_opt: "mlir_opt_hash",
  libdevice: "libdevice_hash",
};

/** The options in which the server differs from a stored cell. The page cannot send files or programs. @param {Cell} cell */
const optionsUnlikeServer = (cell) =>
  (page.live?.fixed ?? []).filter((key) => {
    const [own, served] = [cell.options[key], page.live?.options[key]];
    if (key === "symbol" && own) return !hasSymbolOf(cell);
    const isKnownByContent = own && served && hashKeys[key] in page.run.environment;
    return !isKnownByContent && String(own) !== String(served);
  });

/** @param {Cell} cell */
const isLive = (cell) => page.live !== undefined && optionsUnlikeServer(cell).length === 0;

/** @param {Cell} cell */
function whyNotLive(cell) {
  const changes = optionsUnlikeServer(cell).map((key) => {
    const flag = `--${page.live?.names[key]}`;
    const values = [cell.options[key] ?? []].flat();
    return values.length ? `with ${values.map((value) => `${flag} ${value}`).join(" ")}` : `without ${flag}`;
  });
  return note(`To ask why, or to try an input on this cell, start \`ulpscope serve\` ${changes.join(" and ")}.`);
}

/** With the environment of its run, the server refuses a file that has changed since. @param {Outcome} cell @param {Record<string, string>} environment */
function requestFor(cell, environment = page.run.environment) {
  /** @type {Flags} */
  const flags = { op: cell.op, type: cell.type, lowering: cell.lowering, device: cell.device };
  for (const [key, flag] of Object.entries(page.live?.flags ?? {})) {
    const value = cell.options[key];
    if (value instanceof Object) flags[flag] = Object.entries(value).map((pair) => pair.join("="));
    else if (value !== undefined) flags[flag] = String(value);
  }
  const hashes = Object.entries(environment).filter(([key]) => key.endsWith("_hash"));
  return { flags, result: cell.result ?? "", environment: Object.fromEntries(hashes) };
}

/** @param {Zoom} zoom */
const measuredText = (zoom) =>
  zoom.exhaustive
    ? `Measured all ${counted(zoom.inputs)} inputs of this range.`
    : `Measured ${counted(zoom.inputs)} samples of this range: lower bounds.`;

/** The first cell's own, then the others', and a line on what was measured. @param {Cell[]} cells @param {Span} span @returns {Promise<[Series[], string]>} */
async function liveSeries(cells, span) {
  const format = page.formats[cells[0].type];
  const range = `${bitsText(format, span.low)}:${bitsText(format, span.high)}`;
  try {
    /** @type {Zoom[]} */
    const zooms = await Promise.all(cells.map((cell) => ask("zoom", { ...requestFor(cell), range })));
    const series = zooms.map((zoom) => {
      const points = zoom.points.map((at) => ({
        x: Number(BigInt(at.rank) - span.low),
        y: Math.max(at.ulp, errorFloor),
        special: at.special,
        note: `${at.special ?? `${figure(at.ulp)} ULP`} at ${withDecimal(at.operands[0], zoom.type)}: got ${at.got}, want ${at.want}`,
      }));
      return {
        label: columnOf(zoom) + (zoom.modelled.length ? " ≈" : ""),
        points: points.filter((at) => !at.special),
        specials: points.filter((at) => at.special),
        dots: true,
      };
    });
    return [series, measuredText(zooms[0])];
  } catch (error) {
    return [[], /** @type {Error} */ (error).message];
  }
}

/** A button that shows what `work` gives, or its error. @param {string} label @param {HTMLElement} output @param {() => Promise<Child[]>} work */
function action(label, output, work) {
  const button = el("button", {}, label);
  button.onclick = async (event) => {
    event.preventDefault();
    output.replaceChildren(note("Working…"));
    output.replaceChildren(
      el("div", {}, await work().catch((error) => [el("p", { className: "alarm" }, error.message)])),
    );
  };
  return button;
}

/** @param {Evaluation} answer */
function errorText(answer) {
  if (answer.status !== "measured") return `${answer.status}: ${answer.reason}`;
  if (answer.skipped) return "skipped";
  const standing = answer.wrong ? "wrong" : "right";
  // Under a directed rounding, or at a tie, the figure alone does not tell.
  const needsWord = answer.rounding || (answer.wrong && Number(answer.ulp) <= 0.5 && answer.result !== "norm");
  const error = answer.ulp === null ? standing : `${figure(answer.ulp)} ULP${needsWord ? `, ${standing}` : ""}`;
  return (
    (answer.special ?? error) +
    (typeof answer.scaled === "number" ? `, ${figure(answer.scaled)} scaled` : "") +
    (answer.modelled.length ? " ≈" : "")
  );
}

/** The answers for all the cells that these select. @param {Flags[]} selections @param {string[]} values @param {Record<string, string>} environment */
async function evaluation(selections, values, environment) {
  /** @type {{ results: Evaluation[] }[]} */
  const replies = await Promise.all(selections.map((flags) => ask("eval", { flags, values, environment })));
  const answers = [
    ...new Map(replies.flatMap(({ results }) => results).map((each) => [cellLabel(each), each])).values(),
  ];
  const unsupported = answers.filter((answer) => answer.status === "unsupported");
  const shown = unsupported.length < answers.length ? answers.filter((each) => !unsupported.includes(each)) : answers;
  const rows = shown.map((answer) => [
    cellLabel(answer),
    errorText(answer),
    code(withDecimal(answer.got ?? "", answer.result_type)),
    code(withDecimal(answer.want ?? "", answer.result_type)),
    answer.status === "measured" && inquiryLinks(answer, answer, environment),
  ]);
  const others = unsupported.filter((answer) => !shown.includes(answer));
  const names = others.map((answer) => `${answer.lowering} on ${answer.device}`);
  return [
    table(["cell", "error", "got", "want", ""], rows),
    names.length > 0 && note(`Unsupported: ${[...new Set(names)].join(", ")}.`),
  ];
}

/** @param {object} request @param {string[]} values */
async function explanation(request, values) {
  /** @type {Explanation} */
  const answer = await ask("explain", { ...request, values });
  const rows = answer.trace.map((step, i) => [
    el("code", { className: i === answer.cause.step ? "blamed" : step.matters ? "" : "faint" }, step.instruction),
    step.source,
    code(step.value),
    code(step.shadow),
    step.ulp,
  ]);
  return [
    el("p", { className: "alarm" }, `${errorText(answer)}. Cause (${answer.cause.kind}): ${answer.cause.text}.`),
    answer.disagreement && note(`These steps give ${answer.traced}, not ${answer.got}: ${answer.disagreement}.`),
    table(["step", "", "computed", "shadow", "ULP apart"], rows),
  ];
}

/** @param {HTMLInputElement} input */
const wordsIn = (input) => input.value.split(/\s+/).filter(Boolean);

/** @param {string} device */
const canExplain = (device) => page.live?.explained.includes(device);

/** @param {object} request */
const listing = async (request) => [el("pre", {}, /** @type {{ ir: string }} */ (await ask("ir", request)).ir)];

/** From an input of a table to its explanation and its IR, which open in a dialog. @param {Outcome & { operand_types: string[] }} cell @param {Witness} witness @param {Record<string, string>} environment */
function inquiryLinks(cell, witness, environment) {
  const request = requestFor(cell, environment);
  const opening = (/** @type {string} */ label, /** @type {() => Promise<Child[]>} */ work) => {
    const output = el("div", {});
    const button = action(label, output, work);
    button.addEventListener("click", () => {
      const title = el("h2", {}, `${cellLabel(cell)}, at ${witness.operands.join(", ")}`);
      const dialog = el(
        "dialog",
        { onclose: () => dialog.remove() },
        el("form", { method: "dialog" }, el("button", {}, "Close")),
        title,
        output,
      );
      document.body.appendChild(dialog).showModal();
    });
    return button;
  };
  return el(
    "span",
    { className: "inquiries" },
    canExplain(cell.device) && !isOfRows(cell) && opening("Why", () => explanation(request, witness.operands)),
    cell.lowering !== "external" && opening("IR", () => listing(request)),
  );
}

/** Its `flags` are none until a device is chosen. @param {string} otherwise */
function deviceChooser(otherwise) {
  const label = chooser("device", [otherwise, ...(page.live?.devices ?? []), "all"], otherwise, () => {});
  const select = /** @type {HTMLSelectElement} */ (label.lastChild);
  return { label, flags: () => /** @type {Flags} */ (select.selectedIndex ? { device: select.value } : {}) };
}

/** @param {Cell} cell @param {string[]} operands */
function probeSection(cell, operands) {
  if (!isLive(cell)) return page.live && section("Try an input", whyNotLive(cell));
  const input = el("input", { name: "values", value: operands.join(" "), size: 30 });
  const output = el("div", { id: "answer" });
  const device = deviceChooser("default");
  const own = requestFor(cell);
  const request = () => ({ ...own, flags: { ...own.flags, ...device.flags() } });
  const everyLowering = Object.fromEntries(
    Object.entries(own.flags).filter(([key]) => key !== "lowering" && key !== "device"),
  );
  // A lowering's default device need not be the cell's own.
  const selections = () =>
    device.flags().device ? [{ ...everyLowering, ...device.flags() }] : [everyLowering, own.flags];
  const form = el(
    "form",
    { className: "controls" },
    el("label", {}, "input ", input),
    device.label,
    action("Every lowering", output, () => evaluation(selections(), wordsIn(input), own.environment)),
    canExplain(cell.device) &&
      !isOfRows(cell) &&
      action("Explain", output, () => explanation(request(), wordsIn(input))),
    cell.lowering !== "external" && action("Lowered IR", output, () => listing(request())),
  );
  return section("Try an input", form, output);
}
