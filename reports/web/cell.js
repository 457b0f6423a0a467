// The page of one cell.
"use strict";

/** @param {Cell} cell @param {Witness} witness */
const commandFor = (cell, witness) => cell.command.replace("VALUES", witness.operands.join(" "));

/** The input, got and want; and on a live page, the way on from them. @param {Cell} cell @param {Witness | null} witness @returns {Child[]} */
function witnessCells(cell, witness) {
  if (!witness) return ["", "", "", ""];
  const operands = witness.operands.map((text, i) => withDecimal(text, cell.operand_types[i]));
  return [
    code(operands.join(", ")),
    code(witness.got),
    code(witness.want),
    isLive(cell) && inquiryLinks(cell, witness, page.run.environment),
  ];
}

/** @param {Cell} cell */
function figuresTable(cell) {
  if (isDiscrete(cell))
    return (
      cell.worst &&
      table(["wrong", "a wrong input", "got", "want", ""], [[counted(cell.wrong), ...witnessCells(cell, cell.worst)]])
    );
  const shown = (/** @type {number | null} */ value) => (value === null ? "" : boundedFigure(cell, value));
  const row = (/** @type {string} */ name, /** @type {Figures} */ figures) => [
    name,
    shown(figures.max_ulp),
    shown(figures.max_steps),
    shown(figures.max_abs),
    counted(figures.wrong),
    ...witnessCells(cell, figures.worst),
  ];
  return table(
    ["region", "max ULP", "max steps", "max absolute", "wrong", "worst input", "got", "want", ""],
    [row("normal", cell.normal), row("subnormal", cell.subnormal)],
  );
}

/** The inputs that the largest error in ULP need not show. @param {Cell} cell */
function examplesTable(cell) {
  const rows = Object.entries(cell.special_examples).map(([kind, witness]) => [
    el("span", { className: "alarm" }, `${counted(cell.special[kind])} ${kind}`),
    ...witnessCells(cell, witness),
  ]);
  if (cell.wrong_example) rows.push(["a wrong result", ...witnessCells(cell, cell.wrong_example)]);
  if (cell.worst_abs && cell.max_abs) rows.push(["largest absolute error", ...witnessCells(cell, cell.worst_abs)]);
  return rows.length > 0 && table(["", "input", "got", "want", ""], rows);
}

/** One that fails, if there is any. @param {Cell} cell */
function leadingWitness(cell) {
  const all = [cell.normal.worst, cell.wrong_example, ...Object.values(cell.special_examples), cell.worst];
  return all.find((witness) => witness && witness.got !== witness.want) ?? cell.worst;
}

/** One for each kind of fault that the cell has; or if it has none, for its worst input. @param {Cell} cell */
function commandsSection(cell) {
  /** @type {[string, Witness | null | undefined][]} */
  const all = [
    [isDiscrete(cell) ? "a wrong result" : "the largest error", cell.normal.worst],
    ...Object.entries(cell.special_examples),
    ["the largest error on subnormals", cell.subnormal.worst],
    ["a wrong result", cell.wrong_example],
  ];
  const faults = all.filter(([, witness]) => witness && witness.got !== witness.want);
  const shown = faults.length ? faults : [/** @type {const} */ (["the worst input", cell.worst])];
  const lines = shown.flatMap(([kind, witness]) => (witness ? [`${commandFor(cell, witness)}  # ${kind}`] : []));
  return lines.length > 0 && el("pre", {}, lines.join("\n"));
}

/** @param {Cell} cell */
const optionsText = (cell) =>
  Object.entries(cell.options)
    .map(([name, value]) =>
      value === true ? name : `${name} ${value instanceof Object ? JSON.stringify(value) : value}`,
    )
    .join(", ");

/** @param {Cell} cell */
function coverageNote(cell) {
  const parts = [
    `${counted(cell.inputs)} inputs, ${cell.coverage}${cell.range ? ` within ${cell.range.join(" × ")}` : ""}`,
  ];
  if (!cell.exhaustive) parts.push("so each maximum is a lower bound");
  if (cell.skipped) parts.push(`${counted(cell.skipped)} skipped (${cell.skipped_kinds.join(", ")})`);
  if (cell.modelled.length) parts.push(`a host model stood in for ${cell.modelled.join(", ")}`);
  if (cell.calls.length) parts.push(`calls ${cell.calls.join(", ")}`);
  if (cell.options.reference) parts.push(`judged by the reference ${cell.options.reference}`);
  if (cell.added_passes) parts.push(`passes added to run it: ${cell.added_passes.join(", ")}`);
  if (cell.input_note) parts.push(cell.input_note);
  if (cell.reused) parts.push(`reused from run ${cell.reused_from}`);
  parts.push(`options: ${optionsText(cell)}`);
  return note(`${parts.join("; ")}.`);
}

/** Error against input, with the op's other lowerings to overlay. @param {Cell} cell */
function profileSection(cell) {
  const format = page.formats[cell.type];
  const others = page.cells.filter(
    (other) =>
      other !== cell &&
      other.status === "measured" &&
      opLabel(other) === opLabel(cell) &&
      typeLabel(other) === typeLabel(cell),
  );
  const overlaid = () => viewed("overlay", others.slice(0, 2).map(columnOf).join(",")).split(",");
  const span = () => {
    const [, low, high] = /^(-?\d+):(-?\d+)$/.exec(viewed("span")) ?? [];
    return low && BigInt(low) <= BigInt(high) ? { low: BigInt(low), high: BigInt(high) } : triedSpan(cell);
  };
  const status = el("span", { className: "faint", id: "zoom-status", role: "status" });
  const draw = async () => {
    const asked = location.hash;
    const cells = [cell, ...others.filter((other) => overlaid().includes(columnOf(other)))];
    let series = cells.map((each) => storedSeries(each, span()));
    let text = `Drag across the plot to ${isLive(cell) ? "measure that range afresh" : "zoom in"}.`;
    if (isLive(cell) && viewed("span")) {
      status.replaceChildren(el("progress", {}), " Measuring…");
      [series, text] = await liveSeries(cells, span());
    }
    if (asked !== location.hash) return;
    drawErrors(holder, format, span(), series);
    status.textContent = text;
  };
  const change = (/** @type {Record<string, string>} */ keys) => (remember(keys), draw());
  const holder = plot(draw, "plot tall");
  onDrag(holder, span, ({ low, high }) => change({ span: `${low}:${high}` }));
  const boxes = others.map((other) =>
    el("input", { type: "checkbox", value: columnOf(other), checked: overlaid().includes(columnOf(other)) }),
  );
  for (const box of boxes)
    box.onchange = () =>
      change({
        overlay:
          boxes
            .filter((each) => each.checked)
            .map((each) => each.value)
            .join(",") || "none",
      });
  const controls = el(
    "div",
    { className: "controls" },
    boxes.map((box) => el("label", {}, box, box.value)),
    zoomButtons(span, triedSpan(cell), ({ low, high }) => change({ span: `${low}:${high}` })),
    el("button", { onclick: () => change({ span: "" }) }, "Whole range"),
    status,
  );
  return section(isDiscrete(cell) ? "Wrong results against input" : "Error against input", controls, holder);
}

/** @param {Cell} cell @param {Bin | undefined} bin */
function binText(cell, bin) {
  if (!bin) return "not tried";
  if (isDiscrete(cell)) return bin.ulp === null ? "all right" : "some wrong";
  return bin.ulp === null ? "no finite result" : `${figure(bin.ulp)} ULP`;
}

/** The worst error over a grid of the first two operands. @param {Cell} cell @param {(bin: Bin) => string} styleOf */
function operandMap(cell, styleOf) {
  const bands = page.bands[cell.operand_types.join(" ")].map((label) => label.split(" × "));
  const bins = new Map(binsOf(cell).map((bin) => [bin.index, bin]));
  const side = bands.length;
  const ascending = Array.from({ length: side }, (_, i) => (i < side / 2 ? side - 1 - i : i - side / 2));
  const tick = (/** @type {number} */ band, /** @type {number} */ operand) => {
    const format = page.formats[cell.operand_types[operand]];
    const nearZero = bands[band][operand].split(":")[band < side / 2 ? 0 : 1];
    if (band % 4 !== 0 || band === side / 2 || nearZero.includes("nan")) return "";
    if (format.precision) return valueText(format, rankOf(format, nearZero));
    if (!format.hasSign && band >= side / 2) return nearZero.length > 4 ? "" : nearZero;
    // A negative band of integers ends one short of a power of two.
    const magnitude = Math.abs(Number(nearZero));
    return magnitude > 1024 ? `${band < side / 2 ? "" : "-"}2^${Math.round(Math.log2(magnitude))}` : nearZero;
  };
  const square = (/** @type {number} */ x, /** @type {number} */ y) => {
    const bin = bins.get(x * side + y);
    return el("div", {
      className: bin ? styleOf(bin) : "empty",
      title: `${bands[x][0]} × ${bands[y][1]}: ${binText(cell, bin)}${bin?.special ? ", special mismatches" : ""}`,
    });
  };
  // A small type has no values in some bands.
  const across = ascending.filter((band) => bands[band][0] !== "");
  const down = ascending.filter((band) => bands[band][1] !== "").reverse();
  const rows = down.flatMap((y) => [el("div", { className: "side" }, tick(y, 1)), ...across.map((x) => square(x, y))]);
  const foot = across.map((x) => el("div", { className: "foot" }, tick(x, 0)));
  const map = el("div", { className: "map" }, rows, el("div", {}), foot);
  map.style.setProperty("--columns", String(across.length));
  map.style.setProperty("--rows", String(down.length));
  return map;
}

/** @param {Cell} cell @returns {(bin: Bin) => string} */
const errorStyle = (cell) => (bin) =>
  `${levelOf(bin.ulp !== null && isDiscrete(cell) ? Infinity : (bin.ulp ?? 0))} ${bin.special ? "special" : ""}`;

/** @param {Cell} cell */
function trustedSection(cell) {
  const input = el("input", { type: "number", name: "bound", min: "0", step: "any", value: viewed("bound", "4") });
  const holder = el("div", { id: "trusted" });
  const draw = () => {
    const bound = Number(input.value);
    if (hasGrid(cell))
      holder.replaceChildren(
        (cell.cuts ? wholePlane : operandMap)(cell, (bin) => (isTrusted(cell, bin, bound) ? "level0" : "level5")),
      );
    else holder.replaceChildren(code(trustedIntervals(cell, bound).join("  ") || "none"));
  };
  input.oninput = () => (remember({ bound: input.value }), draw());
  draw();
  const how = cell.exhaustive
    ? "Exact to the binade: every input was tried."
    : "Not every input was tried, so the true range may be smaller.";
  const title = hasGrid(cell) ? "Trusted range (light)" : "Trusted range";
  return section(
    title,
    isDiscrete(cell)
      ? note("Where every result is right.")
      : el("p", {}, el("label", {}, "Within ", input, " ULP, with no special mismatch")),
    holder,
    note(how),
  );
}

/** @param {Cell} cell */
function historySection(cell) {
  if (!cell.history?.length) return null;
  const newest = 6;
  const rows = cell.history.toReversed().map(([id, ulp, specials, same, normal, wrong, exhaustive]) => {
    const run = page.runs.find((each) => each.id === id);
    const shown = (/** @type {number | null} */ value) => (value === null ? "" : boundedFigure({ exhaustive }, value));
    const since = [run ? fullRunTitle(run) : "", run?.started.slice(0, 10)];
    if (typeof ulp === "string") return [...since, el("span", { className: ulp === "failed" ? "alarm" : "" }, ulp)];
    return [
      ...since,
      ...(isDiscrete(cell) ? [] : [shown(normal), shown(ulp)]),
      counted(wrong),
      counted(specials),
      same ? "" : "other inputs",
    ];
  });
  const heading = ["since", "date", ...(isDiscrete(cell) ? [] : ["normal ULP", "max ULP"]), "wrong", "special", ""];
  const older = rows.slice(newest);
  return section(
    "History",
    note("Each row is a run in which some result changed."),
    cell.history.length > 1 && !isDiscrete(cell) && historyPlot(cell.history),
    table(heading, rows.slice(0, newest)),
    older.length > 0 && el("details", {}, el("summary", {}, `${older.length} earlier`), table(heading, older)),
  );
}

function cellView() {
  const named = {
    op: viewed("op"),
    type: viewed("type"),
    to: viewed("to"),
    lowering: viewed("lowering"),
    device: viewed("device"),
  };
  const cell = page.cells.find((each) => cellLabel(each) === cellLabel(named));
  if (!cell) return [note("This run has no such cell.")];
  if (cell.status !== "measured")
    return [el("h1", {}, `${cellLabel(cell)}: ${cell.status}`), el("pre", {}, cell.reason), historySection(cell)];
  if (isOfRows(cell)) return rowsView(cell);
  const witness = leadingWitness(cell);
  const several = hasGrid(cell);
  return [
    el("h1", {}, `${cellLabel(cell)}: ${cell.full_headline}`),
    coverageNote(cell),
    figuresTable(cell),
    examplesTable(cell),
    commandsSection(cell),
    !several && page.formats[cell.type].precision > 0 && (!isDiscrete(cell) || cell.wrong > 0) && profileSection(cell),
    cell.cuts && planeSection(cell),
    el(
      "div",
      { className: "columns" },
      several &&
        !cell.cuts &&
        section(
          `${isDiscrete(cell) ? "Wrong results" : "Error"} over the first operand (across) and the second (up)`,
          operandMap(cell, errorStyle(cell)),
          el(
            "div",
            { className: "legend" },
            isDiscrete(cell) ? [keyItem("level0", "all right"), keyItem("level5", "some wrong")] : levelKey(),
            "· not tried",
          ),
        ),
      !(several && isDiscrete(cell)) && trustedSection(cell),
      !isDiscrete(cell) && section("Histogram", histogramPlot(cell)),
      historySection(cell),
    ),
    probeSection(cell, witness?.operands ?? []),
  ];
}
