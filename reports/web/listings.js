// The views that are one table: a fuzzer's findings, and the environment.
"use strict";

function findingsView() {
  const rows = page.findings.map((finding) => [
    cellLabel(finding),
    finding.kind,
    el(
      "div",
      {},
      finding.description,
      el("br", {}),
      code(finding.command),
      el("div", { className: "faint" }, finding.reproducer),
    ),
  ]);
  return [el("h1", {}, `${rows.length} findings`), table(["cell", "fault", "case, command and reproducer"], rows)];
}

function environmentView() {
  return [
    table(
      ["name", "value"],
      Object.entries(page.run.environment).map(([name, value]) => [name, value.replaceAll(",", ", ")]),
    ),
  ];
}
