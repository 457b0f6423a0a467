// The view of a comparison.
"use strict";

/** @param {Cell} cell @param {string} word @param {Shift[]} shifts @param {number} count @returns {Child[][]} */
function shiftRows(cell, word, shifts, count) {
  const rows = shifts.map((shift) => [word, code(shift.binade), shift.what, ...witnessCells(cell, shift.witness)]);
  return count > shifts.length ? [...rows, [word, `in ${count - shifts.length} more ways`]] : rows;
}

/** The two profiles, one over the other. @param {Cell} old @param {Cell} now */
function overlay(old, now) {
  if (isOfRows(now)) return el("div", {}, section("Old", rowMap(old)), section("New", rowMap(now)));
  const format = page.formats[now.type];
  const map = now.cuts ? wholePlane : operandMap;
  const directions = now.cuts
    ? "the real part is across, the imaginary part up"
    : "· not tried; the first operand is across, the second up";
  if (hasGrid(now))
    return el(
      "div",
      {},
      el("div", { className: "legend" }, levelKey(), directions),
      el(
        "div",
        { className: "columns" },
        section("Old", map(old, errorStyle(old))),
        section("New", map(now, errorStyle(now))),
      ),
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
  const { old, compared, conclusion, differences, changes } = page.comparison;
  const isSound = compared > 0 && old.complete && page.run.complete;
  const cells = new Map(page.cells.map((cell) => [cellLabel(cell), cell]));
  const chosen = changes.find((change) => cellLabel(change) === viewed("change")) ?? changes[0];
  const headline = (/** @type {Cell | null | undefined} */ cell) => cell?.headline ?? cell?.status;
  const rows = changes.map((change) => [
    el("span", { className: change.verdict === "regressed" ? "alarm" : "" }, change.verdict),
    el("a", { href: linkTo({ change: cellLabel(change) }), id: `change-${cellLabel(change)}` }, cellLabel(change)),
    headline(change.old),
    headline(cells.get(cellLabel(change))),
    change.note ?? `${change.binades} binades changed`,
  ]);
  const now = chosen && cells.get(cellLabel(chosen));
  const shifts = now
    ? [
        ...shiftRows(now, "worse", chosen.worse, chosen.worse_count),
        ...shiftRows(now, "better", chosen.better, chosen.better_count),
      ]
    : [];
  return [
    el("h1", { className: isSound ? "" : "alarm" }, conclusion),
    ...differences.map(note),
    rows.length
      ? el("div", { className: "scrolls" }, table(["verdict", "cell", "old", "new", ""], rows))
      : note(isSound ? "No cell changed." : "This comparison does not show that nothing changed."),
    chosen &&
      section(
        `${cellLabel(chosen)}: ${chosen.verdict}`,
        chosen.old?.status === "measured" && now?.status === "measured" && overlay(chosen.old, now),
        shifts.length > 0 && table(["", "binade", "what", "witness", "got", "want", ""], shifts),
        chosen.worse[0]?.witness && el("pre", {}, chosen.worse[0].witness.command),
      ),
  ];
}
