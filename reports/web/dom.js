// Builds elements, always from text and never from markup, and keeps the view in the address.
"use strict";

/** @type {Page} */
let page;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} properties
 * @param {(Child | Child[])[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** @param {Child[]} heading @param {Child[][]} rows */
function table(heading, rows) {
  const head = el(
    "tr",
    {},
    heading.map((text) => el("th", {}, text)),
  );
  const rowOf = (/** @type {Child[]} */ row) =>
    el(
      "tr",
      {},
      row.map((cell) => el("td", {}, cell)),
    );
  return sideways(el("table", {}, head, rows.map(rowOf)));
}

/** On a narrow screen it scrolls by itself, and the page does not. @param {Child} wide */
const sideways = (wide) => el("div", { className: "sideways" }, wide);

/** @param {string} text */
const code = (text) => el("code", {}, text);
/** @param {string} text */
const note = (text) => el("p", { className: "faint" }, text);
/** @param {string} title @param {(Child | Child[])[]} children */
const section = (title, ...children) => el("section", {}, el("h2", {}, title), ...children);

/** @param {string} key */
const viewed = (key, otherwise = "") => new URLSearchParams(location.hash.slice(1)).get(key) ?? otherwise;

/** The address of this view with some keys changed; an empty value drops its key. @param {Record<string, string>} changes */
function linkTo(changes) {
  const keys = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value) keys.set(key, value);
    else keys.delete(key);
  }
  return `#${keys}`;
}

/** Changes the address without drawing the page again. @param {Record<string, string>} changes */
function remember(changes) {
  history.replaceState(history.state, "", linkTo(changes));
  // The tabs were drawn with the old address.
  for (const tab of document.querySelectorAll("nav a"))
    tab.setAttribute("href", linkTo({ view: tab.id.slice("tab-".length) }));
}

/** @param {string} label @param {string[]} values @param {string} value @param {(value: string) => void} choose */
function chooser(label, values, value, choose) {
  const select = el(
    "select",
    { name: label, autocomplete: "off" },
    values.map((text) => el("option", { selected: text === value }, text)),
  );
  select.onchange = () => choose(select.value);
  return el("label", {}, `${label} `, select);
}

/** @param {CellName} cell */
const opLabel = (cell) =>
  [cell.op, cell.result, cell.derivative !== undefined && `d${cell.derivative}`, cell.rounding]
    .filter(Boolean)
    .join(".");
/** @param {CellName} cell */
const typeLabel = (cell) => (cell.to ? `${cell.type}→${cell.to}` : cell.type);
/** @param {CellName} cell */
const cellLabel = (cell) => `${opLabel(cell)} ${typeLabel(cell)} ${cell.lowering} on ${cell.device}`;
/** @param {CellName} cell */
const cellLink = (cell) =>
  linkTo({
    view: "cell",
    type: cell.type,
    to: cell.to ?? "",
    op: opLabel(cell),
    lowering: cell.lowering,
    device: cell.device,
    span: "",
  });
/** @param {RunInfo} run */
const runTitle = (run) => `run ${run.id}${run.label ? ` (${run.label})` : ""}`;
/** With what tells it from runs that look alike. @param {RunInfo} run */
const fullRunTitle = (run) => [runTitle(run), run.about].filter(Boolean).join(", ");

/** For a picker. @param {RunInfo} run */
const longRunTitle = (run) =>
  [runTitle(run), `${run.started.slice(0, 16).replace("T", " ")} UTC`, run.what, run.about].filter(Boolean).join(", ");

/** The flags that a run was given. @param {RunInfo} run */
const selectionText = (run) =>
  Object.entries(run.selection ?? {})
    .flatMap(([flag, values]) => values.map((value) => (value === "true" ? `--${flag}` : `--${flag} ${value}`)))
    .join(" ");

/** With its device, unless that is the first to be shown with the lowering. @param {CellName} cell */
function columnOf(cell) {
  const given = /^outside:(.+)/.exec(cell.device);
  if (given) return given[1];
  const first = page.cells.find((other) => other.lowering === cell.lowering);
  return first?.device === cell.device ? cell.lowering : `${cell.lowering}:${cell.device}`;
}
