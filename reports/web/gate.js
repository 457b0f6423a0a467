// The view of a gate's verdict.
"use strict";

/** @param {GateCell} cell */
function gateCellLink(cell) {
  const label = cellLabel(cell);
  return page.cells.some((each) => cellLabel(each) === label) ? el("a", { href: cellLink(cell) }, label) : label;
}

/** @param {GateCell} cell */
function failedCell(cell) {
  const failures = cell.failures.map((failure) =>
    el(
      "div",
      {},
      el("p", {}, failure.what),
      failure.description && note(failure.description),
      failure.command && el("pre", {}, failure.command),
    ),
  );
  return el("section", {}, el("h2", {}, el("span", { className: "alarm" }, "FAILED "), gateCellLink(cell)), failures);
}

/** @param {Gate} gate */
function sinceBaseline(gate) {
  const changes = gate.differences.length ? gate.differences : ["The environment and the selection are unchanged."];
  return section(
    `Since the baseline, ${gate.baseline}`,
    changes.map(note),
    gate.compare && el("p", {}, "To see each binade that changed:"),
    gate.compare && el("pre", {}, gate.compare),
    gate.accept && el("p", {}, "If the regressions are intended:"),
    gate.accept && el("pre", {}, gate.accept),
  );
}

/** @param {Gate} gate @param {string} state */
function cellsInState(gate, state) {
  const fewCells = 24;
  const rows = gate.cells
    .filter((cell) => cell.state === state)
    .map((cell) => [gateCellLink(cell), cell.figure, cell.note]);
  return (
    rows.length > 0 &&
    el(
      "details",
      { open: rows.length <= fewCells },
      el("summary", {}, `${rows.length} ${state.replace("_", " ")}`),
      table(["cell", "max ULP", "note"], rows),
    )
  );
}

function gateView() {
  const { gate } = page;
  if (!gate) return [];
  return [
    el("h1", { className: gate.passed ? "" : "alarm" }, gate.conclusion),
    ...gate.faults.map((fault) => el("p", { className: "alarm" }, `FAILED ${fault}`)),
    ...gate.cells.filter((cell) => cell.state === "failed").map(failedCell),
    gate.baseline && sinceBaseline(gate),
    ...["now_passes", "known_failure", "not_covered", "passed", "unsupported"].map((state) =>
      cellsInState(gate, state),
    ),
  ];
}
