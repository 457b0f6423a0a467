// What the page of a cell of rows has of its own.
"use strict";

/** @param {{ operand_types: string[] }} cell */
const isOfRows = (cell) => cell.operand_types.some((type) => type.startsWith("row<"));

/** The largest scaled error, by family and length. @param {Cell} cell */
function rowMap(cell) {
  const { families, lengths } = page.rows;
  const bins = new Map(binsOf(cell).map((bin) => [bin.index, bin]));
  const used = (/** @type {(index: number) => number} */ part) =>
    [...new Set([...bins.keys()].map(part))].sort((a, b) => a - b);
  const bands = used((index) => index % lengths.length);
  const entry = (/** @type {number} */ family, /** @type {number} */ band) => {
    const bin = bins.get(family * lengths.length + band);
    if (!bin) return el("td", {});
    const text = bin.ulp === null ? "–" : figure(bin.ulp, 2);
    const title = `${families[family]} rows of ${lengths[band]}${bin.special ? ": special mismatches" : ""}`;
    return el(
      "td",
      {},
      el("span", { className: `swatch ${errorStyle(cell)(bin)}`, title }, text + (bin.special ? " !" : "")),
    );
  };
  const heading = el(
    "tr",
    {},
    el("th", {}, "length"),
    bands.map((band) => el("th", {}, lengths[band])),
  );
  const rows = used((index) => Math.floor(index / lengths.length)).map((family) =>
    el(
      "tr",
      {},
      el("th", {}, families[family]),
      bands.map((band) => entry(family, band)),
    ),
  );
  return sideways(el("table", { className: "matrix rows" }, el("thead", {}, heading), el("tbody", {}, rows)));
}

/** @param {Cell} cell */
function rowFiguresTable(cell) {
  const row = (
    /** @type {string} */ name,
    /** @type {number | null | undefined} */ value,
    /** @type {Witness | null | undefined} */ witness,
  ) => [name, typeof value === "number" ? boundedFigure(cell, value) : "", ...witnessCells(cell, witness ?? null)];
  return table(
    ["error", "largest", "row", "got", "want", ""],
    [row("scaled", cell.max_scaled, cell.worst_scaled), row("ULP", cell.max_ulp, cell.worst)],
  );
}

/** @param {Cell} cell */
function rowsView(cell) {
  const witness = Object.values(cell.special_examples)[0] ?? cell.worst_scaled ?? cell.worst;
  return [
    el("h1", {}, `${cellLabel(cell)}: ${cell.full_headline}`),
    coverageNote(cell),
    rowFiguresTable(cell),
    examplesTable(cell),
    witness && el("pre", {}, commandFor(cell, witness)),
    section(
      "Scaled error by family and length",
      note("In ulps of the result's scale, which is the sum of |x · ∂f/∂x| where that is above the result itself."),
      rowMap(cell),
    ),
    el(
      "div",
      { className: "columns" },
      section("Rows by their largest error in ULP", histogramPlot(cell)),
      historySection(cell),
    ),
    probeSection(cell, witness?.operands ?? []),
  ];
}
