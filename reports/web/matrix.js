// The heat map of op × lowering.
"use strict";

/** @param {Cell} cell */
const specialCount = (cell) => Object.values(cell.special).reduce((sum, count) => sum + count, 0);

/** A lower bound is marked, and rounded down. @param {{ exhaustive?: boolean }} cell @param {number} value */
function boundedFigure(cell, value, digits = 6) {
  if (cell.exhaustive) return figure(value, digits);
  if (value >= 10 ** digits && value < 1e7) return `≥ ${Math.floor(value)}`;
  const kept = value >= 1e7 ? 3 : digits;
  const nearest = Number(value.toPrecision(kept));
  return `≥ ${figure(nearest > value ? value - 0.5 * 10 ** (Math.floor(Math.log10(value)) + 1 - kept) : value, kept)}`;
}

/** What the map is coloured and sorted by; -1 where there is no figure. @param {Cell | undefined} cell */
function errorOf(cell) {
  if (cell?.status !== "measured") return -1;
  if (isDiscrete(cell)) return cell.wrong ? Infinity : 0;
  if (isOfRows(cell)) return cell.max_scaled ?? -1;
  const figures = viewed("region") === "all" || cell.normal.max_ulp === null ? cell : cell.normal;
  // A tie that goes the wrong way is no further off than one that goes right.
  return Math.max(figures.max_ulp ?? -1, cell.counts_wrong && figures.wrong ? 1 : -1);
}

/** @param {Cell | undefined} cell */
function swatch(cell) {
  if (!cell) return "";
  const link = el("a", {
    href: cellLink(cell),
    id: `cell-${cellLabel(cell)}`,
    className: `swatch ${cell.status}`,
    title: cell.reason ?? cellLabel(cell),
  });
  if (cell.status !== "measured") {
    link.append({ failed: "✕ failed", unsupported: "–" }[cell.status] ?? cell.status);
    return link;
  }
  const error = errorOf(cell);

  const [, main, trouble] = /^(.*?),? ?((?:subnormal|!).*)?$/.exec(cell.headline) ?? [];
  const unbroken = (/** @type {string} */ text) => text.replace(/([≥!]) /g, "$1\u00a0");
  link.append(unbroken(main), main && trouble ? " " : "");
  if (trouble) link.append(el("span", { className: "trouble" }, unbroken(trouble)));
  link.classList.toggle(levelOf(error), error >= 0);
  link.classList.toggle("modelled", cell.modelled.length > 0);
  link.classList.toggle("special", specialCount(cell) > 0);
  return link;
}

/** @param {string} style @param {string} text */
const keyItem = (style, text) => el("span", { className: `swatch ${style}` }, text);

function levelKey() {
  const levels = [...levelEdges.map((edge) => `≤ ${edge}`), "more"].map((text, level) =>
    keyItem(`level${level}`, text),
  );
  return ["ULP", ...levels, keyItem("level0 special", "! wrong NaN, inf or sign of zero\u2002")];
}

function legend() {
  return el(
    "div",
    { className: "legend" },
    levelKey(),
    keyItem("level0 modelled", "≈ host model"),
    keyItem("", "≥ lower bound: not every input was tried"),
    keyItem("", "– unsupported"),
    keyItem("unavailable", "unavailable"),
    keyItem("failed", "✕ failed"),
    keyItem("", "arrow keys move between cells"),
  );
}

/** The browser takes a link for visible while the sticky op name lies over it. @param {HTMLElement} link */
function uncover(link) {
  const name = link.closest("td")?.closest("tr")?.cells[0];
  const covered = name ? name.getBoundingClientRect().right - link.getBoundingClientRect().left : 0;
  if (covered > 0 && link.matches(":focus-visible")) link.closest(".sideways")?.scrollBy(-covered, 0);
}

/** Makes a table one stop of Tab, in which the arrow keys move. @param {HTMLTableElement} matrix */
function withArrowKeys(matrix) {
  const links = [...matrix.querySelectorAll("a")];
  const choose = (/** @type {EventTarget | null} */ chosen) =>
    links.forEach((link) => (link.tabIndex = link === chosen ? 0 : -1));
  choose(matrix.querySelector("td a"));
  matrix.addEventListener("focusin", (event) => {
    choose(event.target);
    uncover(/** @type {HTMLElement} */ (event.target));
  });
  /** @type {Record<string, number[]>} */
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  matrix.onkeydown = (event) => {
    const from = /** @type {HTMLElement} */ (event.target).closest("td, th");
    if (!(from instanceof HTMLTableCellElement) || !steps[event.key] || event.altKey) return;
    event.preventDefault();
    const [down, across] = steps[event.key];
    const row = /** @type {HTMLTableRowElement} */ (from.parentElement).rowIndex;
    for (let far = 1; ; ++far) {
      const next = matrix.rows[row + far * down]?.cells[from.cellIndex + far * across];
      const link = next?.querySelector("a");
      if (!next || link) return link?.focus();
    }
  };
  return matrix;
}

/** @param {Cell[]} cells */
function heatMap(cells) {
  const matching = (/** @type {string} */ key, /** @type {string} */ name) =>
    viewed(key)
      .split(/[ ,]+/)
      .filter(Boolean)
      .some((part) => name.includes(part)) || !viewed(key).trim();
  const named = cells
    .map((cell) => ({ cell, op: opLabel(cell), column: columnOf(cell) }))
    .filter(({ op, column }) => matching("ops", op) && matching("lowerings", column));
  const supported = named.filter(({ cell }) => cell.status !== "unsupported");
  const columns = [...new Set(named.map((each) => each.column))].filter((column) =>
    supported.some((each) => each.column === column),
  );
  const rows = [...new Set(supported.map((each) => each.op))].map((op) => ({
    op,
    row: columns.map((column) => named.find((each) => each.op === op && each.column === column)?.cell),
  }));
  const sorted = columns.indexOf(viewed("sort"));
  if (sorted >= 0) rows.sort((a, b) => Math.sign(errorOf(b.row[sorted]) - errorOf(a.row[sorted])) || 0);
  if (!rows.length) return note("No cell of this type that matches is supported.");
  const heading = (/** @type {string} */ text, /** @type {string} */ sort) =>
    el(
      "th",
      {},
      el(
        "a",
        { href: linkTo({ sort }), title: "Sort", id: `sort-${sort}` },
        text + (sort && sort === viewed("sort") ? " ▾" : ""),
      ),
    );
  const matrix = el(
    "table",
    { className: "matrix" },
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        heading("op", ""),
        columns.map((column) => heading(column, column)),
      ),
    ),
    el(
      "tbody",
      {},
      rows.map(({ op, row }) =>
        el(
          "tr",
          {},
          el("th", {}, op),
          row.map((cell) => el("td", {}, swatch(cell))),
        ),
      ),
    ),
  );
  return withArrowKeys(matrix);
}

/** Source against destination, for one op and lowering. @param {Cell[]} cells */
function conversionMap(cells) {
  const among = (/** @type {"type" | "to"} */ key) =>
    Object.keys(page.formats).filter((type) => cells.some((cell) => cell[key] === type));
  const results = among("to");
  const heading = el(
    "tr",
    {},
    el("th", {}, "from, to"),
    results.map((type) => el("th", {}, type)),
  );
  const rowFor = (/** @type {string} */ source) =>
    el(
      "tr",
      {},
      el("th", {}, source),
      results.map((to) => el("td", {}, swatch(cells.find((cell) => cell.type === source && cell.to === to)))),
    );
  const body = el("tbody", {}, among("type").map(rowFor));
  return withArrowKeys(el("table", { className: "matrix" }, el("thead", {}, heading), body));
}

function selectionNote() {
  const flags = selectionText(page.run);
  const reused = page.cells.filter((cell) => cell.reused).length;
  const reuse = reused ? ` ${reused} cells were reused from earlier runs.` : "";
  // A whole library has a flag for each function, and these would push the matrix off the screen.
  const mostCharacters = 300;
  if (flags.length <= mostCharacters) return note(`Measured with ${flags || "the default selection"}.${reuse}`);
  const summary = el("summary", { className: "faint" }, `Measured with many flags: click to see them.${reuse}`);
  return el("details", {}, summary, note(flags));
}

function conversionsView() {
  const conversions = page.cells.filter((cell) => cell.to);
  const ops = [...new Set(conversions.map(opLabel))];
  const op = viewed("conversion", ops[0]);
  const own = conversions.filter((cell) => opLabel(cell) === op && cell.status !== "unsupported");
  const sections = [...new Set(own.map(columnOf))].map((column) =>
    section(column, sideways(conversionMap(own.filter((cell) => columnOf(cell) === column)))),
  );
  const controls = el(
    "div",
    { className: "controls" },
    chooser("conversion", ops, op, (conversion) => (location.hash = linkTo({ conversion }))),
  );
  return [
    selectionNote(),
    controls,
    legend(),
    ...(sections.length ? sections : [note("No selected lowering supports it.")]),
  ];
}

function matrixView() {
  const types = Object.keys(page.formats).filter((type) => page.cells.some((cell) => cell.type === type && !cell.to));
  if (!types.length) return [note("This run has no measured cells.")];
  const type = viewed("type", types.includes("f32") ? "f32" : types[0]);
  const holder = sideways("");
  const draw = () => holder.replaceChildren(heatMap(page.cells.filter((cell) => cell.type === type && !cell.to)));
  const filter = (/** @type {string} */ key) => {
    const input = el("input", { type: "search", name: key, value: viewed(key), placeholder: "all" });
    input.oninput = () => (remember({ [key]: input.value }), draw());
    return el("label", {}, `${key} `, input);
  };
  draw();
  const controls = el(
    "div",
    { className: "controls" },
    chooser("type", types, type, (value) => (location.hash = linkTo({ type: value }))),
    chooser("region", ["normal", "all"], viewed("region"), (region) => (location.hash = linkTo({ region }))),
    filter("ops"),
    filter("lowerings"),
  );
  return [selectionNote(), controls, legend(), holder];
}
