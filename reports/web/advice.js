// The view of advice: speed against error for each op and type.
"use strict";

function adviceView() {
  if (!page.advice) return [];
  const budget = page.advice.max_ulp;
  const lowerings = [...new Set(page.advice.advice.flatMap((each) => each.candidates.map((one) => one.name)))];
  const colourOf = (/** @type {string} */ lowering) => palette[lowerings.indexOf(lowering) % palette.length];
  const sections = page.advice.advice.map(({ op, type, best_name: best, candidates, not_measured: stopped }) => {
    const points = candidates.map(({ name: lowering, ns, max_ulp: ulp, figure: text, meets }) => ({
      label: lowering,
      data: [{ x: ns, y: Math.max(ulp ?? 0, errorFloor), note: `${figure(ns, 3)} ns, ${text}` }],
      pointStyle: meets ? "circle" : "crossRot",
      pointRadius: 7,
      borderWidth: 2,
      borderColor: colourOf(lowering),
      backgroundColor: colourOf(lowering),
    }));
    const decades = candidates.map(({ ns }) => Math.log10(ns));
    const [min, max] = [10 ** Math.floor(Math.min(...decades)), 10 ** Math.ceil(Math.max(...decades))];
    const limit = {
      label: "budget",
      data: [min, max].map((x) => ({ x, y: Math.max(budget ?? 0, errorFloor), note: `${budget} ULP` })),
      showLine: true,
      pointRadius: 0,
      pointStyle: "line",
      borderDash: [6, 4],
      borderWidth: 1.5,
      borderColor: "#999999",
    };
    const scales = { x: { ...logAxis("ns an input"), min, max }, y: logAxis("max ULP") };
    const rows = candidates
      .toSorted((a, b) => a.ns - b.ns)
      .map(({ name: lowering, ns, figure: text, meets }) => [
        lowering,
        figure(ns, 3),
        text,
        meets || !page.advice?.budget ? "" : "over budget",
      ]);
    const failures = stopped.map(({ name, status, reason }) =>
      el(
        "p",
        { className: "alarm" },
        `${name} is no candidate; it ${status === "failed" ? "" : "is "}${status}: ${reason}`,
      ),
    );
    return section(
      `${op} ${type}: ${best ?? (page.advice?.budget ? "none meets the budget" : "no budget was given")}`,
      candidates.length > 0 &&
        plot(
          (holder) =>
            drawChart(holder, "scatter", { datasets: budget === null ? points : [...points, limit] }, scales, true),
          "plot tall",
        ),
      table(["lowering", "ns an input", "max ULP", ""], rows),
      failures,
    );
  });
  const lists = Object.entries(page.advice.predicates).flatMap(([type, functions]) =>
    Object.entries(functions).map(([name, ops]) => `${name} for ${type}: ${JSON.stringify(ops)}`),
  );
  const title = page.advice.budget ? `The fastest lowering within ${page.advice.budget}` : "Error against time";
  const range = page.run.selection?.range?.join(" × ");
  return [
    el("h1", {}, range ? `${title}, for inputs in ${range}` : title),
    selectionNote(),
    note("≥ marks a lower bound: not every input was tried. ! marks special mismatches."),
    lists.length > 0 &&
      note("To follow this advice, let the predicate of each of these functions of MLIR's hold for just these ops:"),
    lists.length > 0 && el("pre", {}, lists.join("\n")),
    ...page.advice.conflicts.map((conflict) => el("p", { className: "alarm" }, `Conflict: ${conflict}.`)),
    el("div", { className: "columns" }, sections),
  ];
}
