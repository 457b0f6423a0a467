// The views of a comparison, of a fuzzer's findings, of advice and of the environment.
"use strict";

/** @param {string} word @param {Shift[]} shifts @param {number} count @returns {Child[][]} */
function shiftRows(word, shifts, count) {
  const rows = shifts.map((shift) => [word, code(shift.binade), shift.what, ...witnessCells(shift.witness)]);
  return count > shifts.length ? [...rows, [word, `in ${count - shifts.length} more ways`]] : rows;
}

/** The two profiles, one over the other. @param {Cell} old @param {Cell} now */
function overlay(old, now) {
  const format = page.formats[now.type];
  if (now.operand_types.length > 1)
    return el(
      "div",
      { className: "columns" },
      section("Old", operandMap(old, errorStyle(old))),
      section("New", operandMap(now, errorStyle(now))),
    );
  const span = triedSpan(now);
  return (
    format.precision > 0 &&
    plot(
      (holder) => drawErrors(holder, format, span, [storedSeries(now, span, "new"), storedSeries(old, span, "old")]),
      "plot tall",
    )
  );
}

function changesView() {
  if (!page.comparison) return [];
  const { old, compared, differences, changes } = page.comparison;
  const cells = new Map(page.cells.map((cell) => [cellLabel(cell), cell]));
  const chosen = changes.find((change) => cellLabel(change) === viewed("change")) ?? changes[0];
  const headline = (/** @type {Cell | null | undefined} */ cell) => cell?.headline ?? cell?.status;
  const rows = changes.map((change) => [
    el("span", { className: change.verdict === "regressed" ? "alarm" : "" }, change.verdict),
    el("a", { href: linkTo({ change: cellLabel(change) }) }, cellLabel(change)),
    headline(change.old),
    headline(cells.get(cellLabel(change))),
    change.note ?? `${change.binades} binades changed`,
  ]);
  const now = chosen && cells.get(cellLabel(chosen));
  const shifts = chosen
    ? [
        ...shiftRows("worse", chosen.worse, chosen.worse_count),
        ...shiftRows("better", chosen.better, chosen.better_count),
      ]
    : [];
  return [
    el(
      "h1",
      {},
      `${runTitle(old)} → ${runTitle(page.run)}: ${compared} compared, ${changes.filter((change) => change.verdict === "regressed").length} regressed`,
    ),
    ...differences.map(note),
    chosen &&
      section(
        `${cellLabel(chosen)}: ${chosen.verdict}`,
        chosen.old?.status === "measured" && now?.status === "measured" && overlay(chosen.old, now),
        shifts.length > 0 && table(["", "binade", "what", "witness", "got", "want"], shifts),
        chosen.worse[0]?.witness && el("pre", {}, chosen.worse[0].witness.command),
      ),
    section("Changes", rows.length ? table(["verdict", "cell", "old", "new", ""], rows) : note("No cell changed.")),
  ];
}

function findingsView() {
  const rows = page.findings.map((finding) => [
    cellLabel(finding),
    finding.kind,
    el("div", {}, finding.description, el("br", {}), code(finding.command)),
    finding.reproducer,
  ]);
  return [el("h1", {}, `${rows.length} findings`), table(["cell", "fault", "case", "reproducer"], rows)];
}

function adviceView() {
  if (!page.advice) return [];
  const budget = page.advice.max_ulp;
  const sections = page.advice.advice.map(({ op, type, best, candidates }) => {
    const datasets = candidates.map(({ lowering, ns, max_ulp: ulp, figure: text, meets }, i) => ({
      label: lowering + (meets ? "" : " (over budget)"),
      data: [{ x: ns, y: Math.max(ulp ?? 0, errorFloor), note: `${figure(ns, 3)} ns, ${text}` }],
      pointStyle: meets ? "circle" : "crossRot",
      pointRadius: 7,
      borderWidth: 2,
      borderColor: palette[i % palette.length],
      backgroundColor: palette[i % palette.length],
    }));
    return section(
      `${op} ${type}: ${best ?? "none meets the budget"}`,
      plot(
        (holder) =>
          drawChart(holder, "scatter", { datasets }, { x: logAxis("ns an input"), y: logAxis("max ULP") }, true),
        "plot tall",
      ),
    );
  });
  const lists = Object.entries(page.advice.predicates).flatMap(([type, functions]) =>
    Object.entries(functions).map(([name, ops]) => `${name} for ${type}: ${JSON.stringify(ops)}`),
  );
  return [
    el("h1", {}, `The fastest lowering within ${budget} ULP`),
    el("pre", {}, lists.join("\n")),
    el("div", { className: "columns" }, sections),
  ];
}

function environmentView() {
  return [
    table(
      ["name", "value"],
      Object.entries(page.run.environment).map(([name, value]) => [name, value.replaceAll(",", ", ")]),
    ),
  ];
}
