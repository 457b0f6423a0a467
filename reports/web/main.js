// Draws the view that the address names.
"use strict";

/** A selector for what has the focus, by which to find it again once the page is drawn anew. */
function focusSelector() {
  const { id, name } = /** @type {HTMLInputElement} */ (document.activeElement);
  if (id) return `#${CSS.escape(id)}`;
  return name ? `[name=${CSS.escape(name)}]` : "main";
}

let shownView = "";

function render() {
  // After Back, it is what had the focus when that view was left.
  const remembered = history.state?.focus;
  const focused = remembered ?? focusSelector();
  /** @type {[string, unknown, () => Child[]][]} */
  const all = [
    ["changes", page.comparison, changesView],
    ["gate", page.gate, gateView],
    ["advice", page.advice, adviceView],
    ["findings", page.run.command === "fuzz", findingsView],
    [
      "matrix",
      page.cells.some((cell) => !cell.to) || (!page.cells.length && !page.live && page.run.command !== "fuzz"),
      matrixView,
    ],
    ["conversions", page.cells.some((cell) => cell.to), conversionsView],
    ["explore", page.live, exploreView],
    ["environment", true, environmentView],
  ];
  const views = all.filter(([, present]) => present);
  const current = viewed("view", views[0][0]);
  const { run } = page;
  const tabs = views.map(([view]) =>
    el(
      "a",
      { href: linkTo({ view }), id: `tab-${view}`, ariaCurrent: view === current ? "page" : null },
      view[0].toUpperCase() + view.slice(1),
    ),
  );
  const facts = [
    run.id > 0 && runTitle(run),
    run.environment.mlir && `MLIR ${run.environment.mlir}`,
    run.environment.cpu,
    run.started.slice(0, 10),
    run.passed && "gate passed",
    run.accepted && (run.passed === false ? "failed gate, accepted" : "accepted"),
  ];
  const alarm = !run.complete ? "incomplete" : run.passed === false && !run.accepted ? "gate failed" : "";

  Object.values(Chart.instances).forEach((chart) => chart.destroy());
  document
    .getElementById("header")
    ?.replaceChildren(
      el("strong", {}, "ulpscope"),
      el("span", { className: "faint" }, facts.filter(Boolean).join(" · ")),
      el("span", { className: "alarm" }, alarm),
      el("nav", {}, tabs),
    );
  const draw = current === "cell" ? cellView : (views.find(([view]) => view === current) ?? views[0])[2];
  document.getElementById("main")?.replaceChildren(el("div", {}, draw()));
  const subject = current === "cell" && document.querySelector("h1")?.textContent;
  document.title = `${subject ? `${subject} · ` : ""}ulpscope: ${runTitle(run)}`;
  const view = current === "cell" ? `${viewed("op")} ${viewed("lowering")}` : current;
  if (view !== shownView) scrollTo(0, 0);
  if (shownView || remembered)
    /** @type {HTMLElement} */ (document.querySelector(focused) ?? document.querySelector("main")).focus({
      preventScroll: !remembered,
    });
  shownView = view;
}

addEventListener("DOMContentLoaded", () => {
  page = JSON.parse(document.getElementById("data")?.textContent ?? "");
  addEventListener("hashchange", render);
  addEventListener("focusin", () => history.replaceState({ focus: focusSelector() }, ""));
  // A page that the browser brings back as it was would lack the newer runs.
  addEventListener("pageshow", (event) => event.persisted && page.live && location.reload());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);
  render();
});
