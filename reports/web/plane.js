// A cell's errors over the complex plane of its first operand.
"use strict";

/**
 * An axis is a list of ranks that stand equally far apart, from its first value to one past its last. Between two of
 * them it is linear in the rank, and so logarithmic in the value.
 * @typedef {bigint[]} Axis
 * @typedef {{ spans: Span[], style: string, text: string }} Tile
 */

/** The ranks in each band of a stored profile. A small type leaves some bands empty. @param {Cell} cell */
function bandSpans(cell) {
  const format = page.formats[cell.type];
  return page.bands[cell.operand_types.join(" ")].map((label) => {
    const ends = label.split(" × ")[0].split(":");
    if (ends[0] === "") return null;
    const [low, high] = [ends[0], ends[ends.length - 1]].map((text) => rankOf(format, text.split(",")[0]));
    return { low, high };
  });
}

/** Each band gets the same room, so that those near 1 can be seen. @param {Cell} cell @returns {Axis} */
function bandAxis(cell) {
  const starts = bandSpans(cell).flatMap((span) => (span ? [span.low] : []));
  return [...starts.sort((a, b) => (a < b ? -1 : 1)), topRank(page.formats[cell.type]) + 1n];
}

/** From 0 to 1, for a rank on the axis. @param {Axis} axis @param {bigint} rank */
function placeOn(axis, rank) {
  const last = axis.length - 1;
  if (rank <= axis[0] || rank >= axis[last]) return rank <= axis[0] ? 0 : 1;
  const knot = axis.findLastIndex((start) => start <= rank);
  return (knot + Number(rank - axis[knot]) / Number(axis[knot + 1] - axis[knot])) / last;
}

/** @param {Axis} axis @param {number} place */
function rankAt(axis, place) {
  const knots = Math.min(Math.max(place, 0), 1 - 1e-6) * (axis.length - 1);
  const knot = Math.floor(knots);
  return axis[knot] + ((axis[knot + 1] - axis[knot]) * BigInt(Math.floor((knots - knot) * 1e6))) / 1000000n;
}

/** @param {Cell} cell @param {(bin: Bin) => string} styleOf @returns {Tile[]} */
function storedTiles(cell, styleOf) {
  const spans = bandSpans(cell);
  const labels = page.bands[cell.operand_types.join(" ")].map((label) => label.split(" × ")[0]);
  return binsOf(cell).map((bin) => {
    const [x, y] = [Math.floor(bin.index / spans.length), bin.index % spans.length];
    return {
      spans: /** @type {Span[]} */ ([spans[x], spans[y]]),
      style: styleOf(bin),
      text: `re ${labels[x]}, im ${labels[y]}: ${binText(cell, bin)}${bin.special ? ", special mismatches" : ""}`,
    };
  });
}

/** With a line on what was measured. @param {Cell} cell @param {Span[]} box @returns {Promise<[Tile[], string]>} */
async function liveTiles(cell, box) {
  const format = page.formats[cell.type];
  const range = box.map((span) => `${bitsText(format, span.low)}:${bitsText(format, span.high)}`).join(" ");
  try {
    /** @type {Zoom} */
    const zoom = await ask("zoom", { ...requestFor(cell), range });
    const partOf = (/** @type {number} */ axis, /** @type {number} */ part) => {
      const { low, high } = box[axis];
      const start = (/** @type {number} */ index) =>
        low + ((high - low + 1n) * BigInt(index)) / BigInt(zoom.parts[axis]);
      return { low: start(part), high: start(part + 1) - 1n };
    };
    const tiles = zoom.points.map((at) => ({
      spans: [partOf(0, at.tile % zoom.parts[0]), partOf(1, Math.floor(at.tile / zoom.parts[0]))],
      style: `${levelOf(at.ulp)} ${at.special ? "special" : ""}`,
      text: `${at.special ?? `${figure(at.ulp)} ULP`} at ${at.operands.join(" ")}: got ${at.got}, want ${at.want}`,
    }));
    return [tiles, measuredText(zoom)];
  } catch (error) {
    return [[], String(error)];
  }
}

/** @param {string} className @param {number[]} across @param {number[]} up The ends, from 0 to 1. */
function placed(className, across, up, title = "") {
  const element = el("div", { className, title });
  const percent = (/** @type {number} */ share) => `${100 * share}%`;
  Object.assign(element.style, {
    left: percent(across[0]),
    width: percent(across[1] - across[0]),
    bottom: percent(up[0]),
    height: percent(up[1] - up[0]),
  });
  return element;
}

/** Both axes where they are in sight, and on them the cuts and the poles. @param {Cell} cell @param {Axis[]} axes */
function landmarks(cell, axes) {
  const format = page.formats[cell.type];
  const holds = (/** @type {Axis} */ axis, /** @type {bigint} */ low, high = low) =>
    high >= axis[0] && low <= axis[axis.length - 1];
  /** @param {string} className @param {boolean} imaginary @param {bigint} low @param {bigint} high @param {string} title */
  const along = (className, imaginary, low, high, title) => {
    const [own, other] = imaginary ? axes.toReversed() : axes;
    if (!holds(other, 0n) || !holds(own, low, high)) return null;
    const ends = [placeOn(own, low), placeOn(own, high)];
    const zero = [placeOn(other, 0n), placeOn(other, 0n)];
    return imaginary ? placed(className, zero, ends, title) : placed(className, ends, zero, title);
  };
  const top = topRank(format) + 1n;
  const cuts = (cell.cuts ?? []).map(({ imaginary, low, high }) => {
    const [from, to] = [low, high].map((text) => rankOf(format, text));
    const text = (/** @type {bigint} */ rank) => valueText(format, rank) + (imaginary ? "j" : "");
    if (from === to) return along("pole", imaginary, from, to, `a pole at ${text(from)}`);
    return along("cut", imaginary, from, to, `a branch cut from ${text(from)} to ${text(to)}`);
  });
  return [along("axis", false, -top, top, ""), along("axis", true, -top, top, ""), ...cuts];
}

/** @param {Format} format @param {Axis} axis @param {"left" | "bottom"} side */
function tickLabels(format, axis, side) {
  const one = rankOf(format, "1");
  const top = topRank(format);
  const even = [0, 0.25, 0.5, 0.75, 1].map((place) => (place === 1 ? axis[axis.length - 1] - 1n : rankAt(axis, place)));
  const wholeTicks = [~top, ~axis[axis.length - 5], ~one, 0n, one, axis[axis.length - 5], top];
  return [...new Set(axis.length > 2 ? wholeTicks : even)].map((rank) => {
    const isEnd = rank === top || rank === ~top;
    const label = el(
      "span",
      { className: `tick ${side}` },
      valueText(format, rank) + (isEnd && axis.length > 2 ? ", nan" : ""),
    );
    // An infinity has a band of its own, and its label stands in the middle of that.
    label.style[side] =
      `${100 * (isEnd ? (placeOn(axis, rank) + placeOn(axis, rank + 1n)) / 2 : placeOn(axis, rank))}%`;
    return label;
  });
}

/** @param {Cell} cell @param {Axis[]} axes @param {Tile[]} tiles */
function planeOf(cell, axes, tiles) {
  const format = page.formats[cell.type];
  const squares = tiles.flatMap(({ spans, style, text }) => {
    const [across, up] = spans.map(({ low, high }, i) => [placeOn(axes[i], low), placeOn(axes[i], high + 1n)]);
    return across[0] < across[1] && up[0] < up[1] ? [placed(`tile ${style}`, across, up, text)] : [];
  });
  return el(
    "div",
    { className: "plane", role: "img", ariaLabel: "The complex plane, with the real part across" },
    squares,
    landmarks(cell, axes),
    tickLabels(format, axes[0], "left"),
    tickLabels(format, axes[1], "bottom"),
  );
}

/** @param {Cell} cell @param {(bin: Bin) => string} styleOf */
const wholePlane = (cell, styleOf) => planeOf(cell, [bandAxis(cell), bandAxis(cell)], storedTiles(cell, styleOf));

/** Calls `choose` with the box that is dragged over. @param {HTMLElement} plane @param {Axis[]} axes @param {(box: Span[]) => void} choose */
function onBoxDrag(plane, axes, choose) {
  plane.classList.add("zoomable");
  plane.onpointerdown = (down) => {
    const frame = plane.getBoundingClientRect();
    const within = (/** @type {number} */ share) => Math.min(Math.max(share, 0), 1);
    const ends = (/** @type {PointerEvent} */ event) =>
      [
        [down, event].map((at) => within((at.clientX - frame.left) / frame.width)),
        [down, event].map((at) => within((frame.bottom - at.clientY) / frame.height)),
      ].map((pair) => pair.sort((a, b) => a - b));
    let band = plane.appendChild(el("div", {}));
    plane.setPointerCapture(down.pointerId);
    plane.onpointermove = (move) => {
      const [across, up] = ends(move);
      band.remove();
      band = plane.appendChild(placed("dragged", across, up));
    };
    const end = () => {
      band.remove();
      plane.onpointermove = plane.onpointerup = null;
    };
    plane.onpointercancel = end;
    plane.onpointerup = (up) => {
      end();
      if (ends(up).every(([from, to]) => to - from > 0.01))
        choose(ends(up).map(([from, to], i) => ({ low: rankAt(axes[i], from), high: rankAt(axes[i], to) })));
    };
  };
}

/** The box in the address, if it has one. @param {Format} format @returns {Span[] | null} */
function viewedBox(format) {
  const ranks = /^(-?\d+):(-?\d+),(-?\d+):(-?\d+)$/.exec(viewed("span"))?.slice(1).map(BigInt);
  const box = ranks && [0, 2].map((i) => ({ low: ranks[i], high: ranks[i + 1] }));
  const top = topRank(format);
  return box?.every(({ low, high }) => ~top <= low && low <= high && high <= top) ? box : null;
}

/** @param {Cell} cell */
function planeSection(cell) {
  const format = page.formats[cell.type];
  const whole = { low: ~topRank(format), high: topRank(format) };
  const holder = el("div", { id: "plane" });
  const status = el("span", { className: "faint", id: "zoom-status", role: "status" });
  const draw = async () => {
    const asked = location.hash;
    const box = viewedBox(format);
    const axes = box ? box.map(({ low, high }) => [low, high + 1n]) : [bandAxis(cell), bandAxis(cell)];
    let tiles = storedTiles(cell, errorStyle(cell));
    let text = `Drag over the plane to ${isLive(cell) ? "measure that part afresh" : "zoom in"}.`;
    if (box && isLive(cell)) {
      status.replaceChildren(el("progress", {}), " Measuring…");
      [tiles, text] = await liveTiles(cell, box);
    }
    if (asked !== location.hash) return;
    const plane = planeOf(cell, axes, tiles);
    onBoxDrag(plane, axes, show);
    holder.replaceChildren(plane);
    status.textContent = text;
  };
  const show = (/** @type {Span[]} */ box) => {
    remember({ span: box.map(({ low, high }) => `${low}:${high}`).join(",") });
    draw();
  };
  const current = () => viewedBox(format) ?? [whole, whole];
  const buttons = ["re", "im"].map((part, i) =>
    el(
      "div",
      { className: "controls" },
      `${part}:`,
      zoomButtons(
        () => current()[i],
        whole,
        (span) => show(current().with(i, span)),
        i ? ["Lower", "Upper"] : undefined,
      ),
    ),
  );
  draw();
  const others =
    cell.operand_types.length > 1 ? " Each square has the worst of the other operands that were tried." : "";
  return section(
    "Error over the complex plane",
    el("div", { className: "controls" }, el("button", { onclick: () => show([]) }, "Whole plane"), status),
    holder,
    el("div", { className: "legend" }, levelKey(), keyItem("cut", "branch cut or pole")),
    note(
      `The real part is across, and the imaginary part up. Both axes are logarithmic on each side of zero; on the whole plane they are stretched near 1, and end in a band for infinity and NaN. A blank square has no judged input.${others}`,
    ),
    buttons,
  );
}
