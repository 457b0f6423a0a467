// A cell's profile: its bins, the inputs that each stands for, and the trusted range.
"use strict";

/** The digits are those of a float, where one holds it. @param {number} value */
const keptFigure = (value) => (value < 1e38 ? Math.fround(value) : value);

/** Reads what `packedProfile` in html_report.cpp writes. @param {Cell} cell @returns {Bin[]} */
function binsOf(cell) {
  const words = page.profiles[cell.profile].split(" ").flatMap((run) => {
    const [word, count] = run.split("*");
    return Array(Number(count ?? 1)).fill(word);
  });
  return words.flatMap((word, index) => {
    if (word === "-" || word === "") return [];
    const ulp = word.startsWith("n") ? null : keptFigure(parseFloat(word));
    return [{ index, ulp, special: word.endsWith("!"), skipped: word.includes("?") }];
  });
}

/** The inputs that a cell of one operand was asked to cover. @param {Cell} cell @returns {Span} */
function triedSpan(cell) {
  const format = page.formats[cell.operand_types[0]];
  const ends = cell.range?.[0].split(":") ?? [];
  if (ends.length === 2 && !ends.includes("nan"))
    return { low: rankOf(format, ends[0]), high: rankOf(format, ends[1]) };
  return { low: format.hasSign ? ~topRank(format) : 0n, high: topRank(format) };
}

/** @param {Format} format @param {number} index @param {Span} within @returns {Span} */
function spanOfBin(format, index, within) {
  const half = format.precision ? 2 ** (format.width - format.precision + (format.hasSign ? 0 : 1)) : format.width;
  const start = (/** @type {number} */ binade) =>
    format.precision ? BigInt(binade) * binadeSize(format) : (1n << BigInt(binade)) >> 1n;
  const [least, most] = [start(index % half), start((index % half) + 1) - 1n];
  const [low, high] = index < half ? [least, most] : [~most, ~least];
  // An unsigned integer has the bins of the signed one, and a negative number stands for the value with its bits.
  const wrap = !format.precision && !format.hasSign && index >= half ? 1n << BigInt(format.width) : 0n;
  const shift = within.low < 0n ? wrap : 0n;
  const [from, to] = [within.low + shift, within.high + shift];
  return { low: low + wrap > from ? low + wrap : from, high: high + wrap < to ? high + wrap : to };
}

/** In ascending order of input. @param {Cell} cell */
function spannedBins(cell) {
  const tried = triedSpan(cell);
  const format = page.formats[cell.operand_types[0]];
  const bins = binsOf(cell).map((bin) => ({ ...bin, ...spanOfBin(format, bin.index, tried) }));
  return bins.filter((bin) => bin.low <= bin.high).sort((a, b) => (a.low < b.low ? -1 : 1));
}

/** Whether its bins lie over two operands, or over the parts of a complex one. @param {Cell} cell */
const hasGrid = (cell) => cell.operand_types.length > 1 || cell.cuts !== undefined;

/** @param {Cell} cell */
const isDiscrete = (cell) => !page.formats[cell.result_type]?.precision;

/** A special mismatch or a skipped input breaks every bound. @param {Cell} cell @param {Bin} bin @param {number} bound */
const isTrusted = (cell, bin, bound) =>
  !bin.special && !bin.skipped && (bin.ulp === null || (!isDiscrete(cell) && bin.ulp <= bound));

/** Intervals such as "[0.5, 2^12)". @param {Cell} cell @param {number} bound */
function trustedIntervals(cell, bound) {
  const format = page.formats[cell.type];
  /** @type {Span[]} */
  const spans = [];
  for (const bin of spannedBins(cell).filter((each) => isTrusted(cell, each, bound))) {
    const last = spans.at(-1);
    if (last?.high === bin.low - 1n) last.high = bin.high;
    else spans.push({ low: bin.low, high: bin.high });
  }
  const endsBinade = (/** @type {bigint} */ magnitude) =>
    format.precision > 1 &&
    magnitude >= 0n &&
    magnitude !== topRank(format) &&
    (magnitude + 1n) % binadeSize(format) === 0n;
  return spans.map(({ low, high }) => {
    const from = endsBinade(~low) ? `(${valueText(format, low - 1n)}` : `[${valueText(format, low)}`;
    return `${from}, ${endsBinade(high) ? `${valueText(format, high + 1n)})` : `${valueText(format, high)}]`}`;
  });
}

const levelEdges = [0.5, 1, 4, 64, 65536];

/** The class that colours an error. @param {number} ulp */
const levelOf = (ulp) => `level${levelEdges.filter((edge) => ulp > edge).length}`;
