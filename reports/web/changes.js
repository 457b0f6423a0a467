// The view of a comparison.
"use strict";

/** What got worse is shown by the new run, and what got better by the old. @param {Cell} cell @param {string} word @param {Witness | null} witness @returns {Child[]} */
function labelledWitness(cell, word, witness) {
  const [input, got, want, inquiries] = witnessCells(cell, witness);
  return word === "worse" ? [witness && "new", input, got, want, inquiries] : [witness && "old", input, got, want, ""];
}

/** A sentence, an input and a command for each kind of fault. @param {Cell} cell @param {Change} change */
const summaries = (cell, change) =>
  change.summary.map(({ direction, what, witness }) => {
    const [run, input, got, want, inquiries] = labelledWitness(cell, direction, witness);
    return el(
      "div",
      {},
      el("p", { className: direction === "worse" ? "alarm" : "" }, `${direction}: ${what}`),
      witness && el("p", {}, "In the ", run, " run, at ", input, ": got ", got, ", want ", want, inquiries),
      witness && el("pre", {}, witness.command),
    );
  });

/** @param {Cell} cell @param {string} word @param {Shift[]} shifts @param {number} count @returns {Child[][]} */
function shiftRows(cell, word, shifts, count) {
  const rows = shifts.map((shift) => [
    word,
    code(shift.binade),
    shift.what,
    ...labelledWitness(cell, word, shift.witness),
  ]);
  const rest = [word, `in ${count - shifts.length} more ways`, "`ulpscope compare --all` lists them"];
  return count > shifts.length ? [...rows, rest] : rows;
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
    change.lead,
    headline(change.old),
    headline(cells.get(cellLabel(change))),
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
      ? el(
          "div",
          { className: "scrolls" },
          table(["verdict", "cell", "what changed", "old max ULP", "new max ULP"], rows),
        )
      : note(isSound ? "No cell changed." : "This comparison does not show that nothing changed."),
    chosen &&
      section(
        `${cellLabel(chosen)}: ${chosen.verdict}`,
        now ? summaries(now, chosen) : [],
        chosen.old?.status === "measured" && now?.status === "measured" && overlay(chosen.old, now),
        shifts.length > 0 &&
          el(
            "details",
            {},
            el("summary", {}, "Each binade that changed"),
            table(["", "binade", "old → new", "run", "input", "got", "want", ""], shifts),
          ),
      ),
  ];
}
