// The views that are one table: a fuzzer's findings, and the environment.
"use strict";

/** The lit test itself, so that the page can be passed on alone. @param {Finding} finding */
function reproducerOf({ reproducer, reproducer_text: text }) {
  if (!reproducer || !text) return el("div", { className: "faint" }, reproducer);
  const name = reproducer.slice(reproducer.lastIndexOf("/") + 1);
  const href = `data:text/plain;charset=utf-8,${encodeURIComponent(text)}`;
  return el(
    "details",
    { className: "reproducer" },
    el("summary", {}, reproducer),
    el("a", { href, download: name }, "Save it"),
    el("pre", {}, text),
  );
}

function findingsView() {
  const rows = page.findings.map((finding) => [
    cellLabel(finding),
    finding.kind,
    el("div", {}, finding.description, el("br", {}), code(finding.command), reproducerOf(finding)),
  ]);
  const counts = Object.entries(page.fuzz?.cells ?? {}).filter(([, count]) => count > 0);
  return [
    el("h1", {}, `${rows.length} finding${rows.length === 1 ? "" : "s"}`),
    note(`Tried: ${selectionText(page.run).replaceAll(",", ", ")}`),
    counts.length > 0 &&
      note(`Cells: ${counts.map(([state, count]) => `${count} ${state.replace("_", " ")}`).join(", ")}.`),
    rows.length > 0 && table(["cell", "fault", "case, command and reproducer"], rows),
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
