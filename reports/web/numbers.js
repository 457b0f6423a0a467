// Values of a format by rank, as in core/format.h: -0 is -1, +0 is 0, and each next value is one more.
"use strict";

/** @param {number} value */
function figure(value, digits = 6) {
  if (Math.abs(value) >= 1e7) return value.toExponential(2);
  // Written out with fewer digits, it would end in zeros that it does not have.
  return Math.abs(value) >= 10 ** digits ? value.toFixed(0) : String(Number(value.toPrecision(digits)));
}
/** @param {number} count */
const counted = (count) => count.toLocaleString("en");

/** How many values a binade has. @param {Format} format */
const binadeSize = (format) => 1n << BigInt(format.precision - 1);

/** The rank of infinity, or of the largest value where there is none. @param {Format} format */
function topRank(format) {
  if (!format.precision) return (1n << BigInt(format.width - (format.hasSign ? 1 : 0))) - 1n;
  return BigInt(format.largest) + (format.hasInfinity ? 1n : 0n);
}

/** @param {Format} format @param {bigint} rank */
function valueAt(format, rank) {
  if (!format.precision) return Number(rank);
  const size = binadeSize(format);
  // With no zero, the patterns begin at the smallest normal value.
  const magnitude = (rank < 0n ? ~rank : rank) + (format.hasZero ? 0n : size);
  const binade = magnitude < size ? 0n : magnitude / size - 1n;
  const exponent = Number(binade) + format.minExponent;
  const value =
    format.hasInfinity && magnitude >= topRank(format)
      ? Infinity
      : (Number(magnitude - binade * size) / Number(size)) * 2 ** exponent;
  return rank < 0n ? -value : value;
}

/** The shortest decimal that reads back as the same f64, or for a narrower type the same f32. @param {Format} type @param {number} value */
function decimalText(type, value) {
  const format = type.width < 32 ? page.formats.f32 : type;
  const magnitude = Math.abs(value);
  const sign = value < 0 || Object.is(value, -0) ? "-" : "";
  let exponent = Math.floor(Math.log2(magnitude));
  if (2 ** exponent > magnitude) --exponent;
  // Below a power of two the values are twice as close.
  const binade = Math.max(magnitude === 2 ** exponent ? exponent - 1 : exponent, format.minExponent);
  const halfGap = 2 ** (binade - format.precision);
  let shown = magnitude;
  for (let digits = 17; digits > 0 && format.width < 64; --digits) {
    const rounded = Number(magnitude.toPrecision(digits));
    // Written out, a whole number would end in zeros that it does not have.
    const losesUnits = Number.isInteger(magnitude) && magnitude < 1e7 && rounded !== magnitude;
    if (Math.abs(rounded - magnitude) < halfGap && !losesUnits) shown = rounded;
  }
  return sign + (shown >= 1e7 || (shown < 1e-4 && shown > 0) ? shown.toExponential() : shown);
}

/** A power of two as such, if that is shorter. @param {Format} format @param {bigint} rank */
function valueText(format, rank) {
  if (!format.precision) return String(rank);
  const value = valueAt(format, rank);
  const sign = rank < 0n ? "-" : "";
  const exponent = Math.round(Math.log2(Math.abs(value)));
  if (!Number.isFinite(value)) return `${sign}inf`;
  if (value !== 0 && 2 ** exponent === Math.abs(value) && (exponent > 10 || exponent < -2))
    return `${sign}2^${exponent}`;
  return decimalText(format, value);
}

/** As a flag takes it. @param {Format} format @param {bigint} rank */
function bitsText(format, rank) {
  return `bits:${(rank < 0n ? ~rank | (1n << BigInt(format.width - 1)) : rank).toString(16)}`;
}

/** The value of a hex float, an integer or an infinity, as a report writes them. @param {string} text */
function parsed(text) {
  const match = /^(-?)0x([0-9a-f])\.?([0-9a-f]*)p(.+)$/.exec(text);
  if (!match) return Number(text.replace("inf", "Infinity"));
  const [, sign, whole, fraction, exponent] = match;
  return (sign ? -1 : 1) * (parseInt(whole + fraction, 16) / 16 ** fraction.length) * 2 ** Number(exponent);
}

/** @param {Format} format @param {string} text */
function rankOf(format, text) {
  if (!format.precision) return BigInt(text);
  const magnitude = Math.abs(parsed(text));
  let [low, high] = [0n, topRank(format)];
  while (low < high) {
    const middle = (low + high) / 2n;
    if (valueAt(format, middle) >= magnitude) high = middle;
    else low = middle + 1n;
  }
  return text.startsWith("-") ? ~low : low;
}

/** "0x1.8p-1 (0.75)". @param {string} text @param {string} type */
function withDecimal(text, type) {
  const decimal = (/** @type {string} */ hex) => decimalText(page.formats[type], parsed(hex));
  return text.includes("0x") ? `${text} (${text.replace(/0x[0-9a-f.]+p[+-]\d+/g, decimal)})` : text;
}
