// The plots, drawn by Chart.js.
"use strict";

// Okabe and Ito's colours, which people with any colour blindness can tell apart.
const palette = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999", "#b8a900"];
/** A log axis has no place for an exact result. */
const errorFloor = 0.001;

/**
 * @param {HTMLElement} holder
 * @param {"scatter" | "bar"} type
 * @param {object} data
 * @param {object} scales
 */
function drawChart(holder, type, data, scales, legend = false) {
  const style = getComputedStyle(document.documentElement);
  Chart.defaults.color = style.getPropertyValue("--faint");
  Chart.defaults.borderColor = style.getPropertyValue("--line");
  const label = (/** @type {{ raw: Point, formattedValue: string, dataset: { label?: string } }} */ item) =>
    `${item.dataset.label ?? ""} ${item.raw.note ?? item.formattedValue}`;
  const plugins = {
    legend: { display: legend, labels: { boxWidth: 8, usePointStyle: true } },
    tooltip: { callbacks: { label } },
  };
  const canvas = el("canvas", { role: "img", ariaLabel: "A plot of the figures on this page" });
  holder.querySelectorAll("canvas").forEach((old) => Chart.getChart(old)?.destroy());
  holder.replaceChildren(canvas);
  const options = {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearest", intersect: false },
    plugins,
    scales,
  };
  return new Chart(
    canvas,
    /** @type {import("chart.js").ChartConfiguration} */ (/** @type {unknown} */ ({ type, data, options })),
  );
}

/** A holder that `draw` fills once it is on the page. @param {(holder: HTMLElement) => unknown} draw */
function plot(draw, className = "plot") {
  const holder = el("div", { className });
  queueMicrotask(() => draw(holder));
  return holder;
}

/** @param {string} text */
const logAxis = (text) => ({
  type: "logarithmic",
  title: { display: true, text },
  afterBuildTicks: (/** @type {{ min: number, max: number, ticks: { value: number }[] }} */ axis) => {
    const [low, high] = [Math.ceil(Math.log10(axis.min)), Math.floor(Math.log10(axis.max))];
    const stride = Math.ceil((high - low + 1) / 8);
    const decades = Array.from({ length: Math.floor((high - low) / stride) + 1 }, (_, i) => ({
      value: 10 ** (low + i * stride),
    }));
    if (decades.length > 1) axis.ticks = decades;
  },
  ticks: { callback: (/** @type {number} */ value) => (value >= 1e5 ? value.toExponential(0) : figure(value, 3)) },
});

/** Positions are ranks from the span's start, so the axis is logarithmic across binades. @param {Format} format @param {Span} span */
function inputAxis(format, span) {
  const width = span.high - span.low;
  const snap = width > 8n * binadeSize(format) ? binadeSize(format) : 1n;
  const ranks = Array.from({ length: 9 }, (_, i) => span.low + (width * BigInt(i)) / 8n).map((rank) => {
    const magnitude = (((rank < 0n ? ~rank : rank) + snap / 2n) / snap) * snap;
    return rank < 0n && (magnitude !== 0n || snap === 1n) ? ~magnitude : magnitude;
  });
  const shown = [...new Set(ranks)].filter((rank) => rank >= span.low && rank <= span.high);
  return {
    type: "linear",
    min: 0,
    max: Number(width) || 1,
    title: { display: true, text: "input" },
    afterBuildTicks: (/** @type {{ ticks: { value: number }[] }} */ axis) =>
      (axis.ticks = shown.map((rank) => ({ value: Number(rank - span.low) }))),
    ticks: {
      callback: (/** @type {number} */ _, /** @type {number} */ index) => valueText(format, shown[index]),
      autoSkipPadding: 16,
      maxRotation: 0,
    },
  };
}

/** @typedef {{ label: string, points: Point[], specials: Point[], dots: boolean }} Series */

/** A step for each binade. @param {Cell} cell @param {Span} span @returns {Series} */
function storedSeries(cell, span, label = columnOf(cell)) {
  const format = page.formats[cell.type];
  const bins = spannedBins(cell).filter((bin) => bin.high >= span.low && bin.low <= span.high);
  const where = (/** @type {Span} */ bin) => `from ${valueText(format, bin.low)} to ${valueText(format, bin.high)}`;
  const points = bins.flatMap((bin, i) => {
    const y = bin.ulp === null ? NaN : Math.max(bin.ulp, errorFloor);
    const ends = [bin.low, bin.high + 1n].map((rank) => ({
      x: Number(rank - span.low),
      y,
      note: `${binText(cell, bin)} ${where(bin)}`,
    }));
    return bins[i + 1]?.low === bin.high + 1n ? ends : [...ends, { x: ends[1].x, y: NaN }];
  });
  const specials = bins
    .filter((bin) => bin.special)
    .map((bin) => ({ x: Number((bin.low + bin.high) / 2n - span.low), y: 0, note: where(bin) }));
  return { label: label + (cell.modelled.length ? " ≈" : ""), points, specials, dots: false };
}

/** @param {HTMLElement} holder @param {Format} format @param {Span} span @param {Series[]} series */
function drawErrors(holder, format, span, series) {
  const most = series.flatMap((each) => each.points).reduce((high, point) => (point.y > high ? point.y : high), 1);
  // Single inputs with errors of one size would crowd the top of a logarithmic axis.
  const isLinear = series.some((each) => each.dots) && most < 100;
  const top = isLinear ? most * 1.1 : Math.min(1e300, most * 3);
  const linear = { title: { display: true, text: "error (ULP)" }, min: 0, suggestedMax: top };
  const y = isLinear ? linear : { ...logAxis("error (ULP)"), min: errorFloor / 2, max: top * 2 };
  const datasets = series.flatMap(({ label, points, specials, dots }, i) => {
    const colours = { borderColor: palette[i % palette.length], backgroundColor: palette[i % palette.length] };
    const errors = {
      ...colours,
      label,
      data: points,
      showLine: !dots,
      pointRadius: dots ? (points.length < 100 ? 4 : 2) : 0,
      clip: dots ? 6 : undefined,
      borderWidth: dots ? 0 : i ? 1.2 : 2.2,
    };
    const marks = {
      ...colours,
      label: `${label}: special mismatch`,
      data: specials.map((point) => ({ ...point, y: top })),
      pointStyle: "triangle",
      pointRadius: 5,
    };
    return specials.length ? [errors, marks] : [errors];
  });
  return drawChart(holder, "scatter", { datasets }, { x: inputAxis(format, span), y }, true);
}

/** What a drag does, for the keyboard. @param {() => Span} current @param {Span} whole @param {(span: Span) => void} choose */
function zoomButtons(current, whole, choose, sides = ["Left", "Right"]) {
  /** The new ends are this many quarters of the width from the old low end. @param {string} label @param {bigint} from @param {bigint} to */
  const button = (label, from, to) => {
    const onclick = () => {
      const { low, high } = current();
      const at = (/** @type {bigint} */ quarters) => low + ((high - low + 1n) * quarters) / 4n;
      const span = {
        low: at(from) > whole.low ? at(from) : whole.low,
        high: at(to) < whole.high ? at(to) : whole.high,
      };
      if (span.low < span.high) choose(span);
    };
    return el("button", { onclick }, label);
  };
  return [
    button(`${sides[0]} half`, 0n, 2n),
    button("Middle half", 1n, 3n),
    button(`${sides[1]} half`, 2n, 4n),
    button("Zoom out", -2n, 6n),
  ];
}

/** Calls `choose` with the part of the span that is dragged across. @param {HTMLElement} holder @param {() => Span} current @param {(span: Span) => void} choose */
function onDrag(holder, current, choose) {
  holder.classList.add("zoomable");
  holder.onpointerdown = (down) => {
    const axis = Chart.getChart(holder.querySelector("canvas") ?? "")?.scales.x;
    if (!axis) return;
    const place = (/** @type {PointerEvent} */ event) =>
      Math.min(Math.max(event.clientX - holder.getBoundingClientRect().left, axis.left), axis.right);
    const ends = (/** @type {PointerEvent} */ event) => [place(down), place(event)].sort((a, b) => a - b);
    const band = holder.appendChild(el("div", { className: "selection" }));
    holder.setPointerCapture(down.pointerId);
    holder.onpointermove = (move) =>
      Object.assign(band.style, { left: `${ends(move)[0]}px`, width: `${ends(move)[1] - ends(move)[0]}px` });
    const end = () => {
      band.remove();
      holder.onpointermove = holder.onpointerup = null;
    };
    // A finger that scrolls the page cancels the drag.
    holder.onpointercancel = end;
    holder.onpointerup = (up) => {
      end();
      const { low, high } = current();
      const [from, to] = ends(up).map(
        (x) => low + ((high - low) * BigInt(Math.round(((x - axis.left) / axis.width) * 1e6))) / 1000000n,
      );
      if (ends(up)[1] - ends(up)[0] > 4) choose({ low: from, high: to < high ? to + 1n : high });
    };
  };
}

/** @param {Cell} cell */
function histogramPlot(cell) {
  const labels = [...page.edges.map((edge) => `≤ ${edge}`), "more"];
  const datasets = [{ data: cell.histogram.map((count) => count || null), backgroundColor: palette[0] }];
  return plot((holder) =>
    drawChart(
      holder,
      "bar",
      { labels, datasets },
      { x: { title: { display: true, text: "error (ULP)" } }, y: { ...logAxis("inputs"), min: 0.5 } },
    ),
  );
}

/** @param {NonNullable<Cell["history"]>} changes */
function historyPlot(changes) {
  const data = changes.map(([run, , specials, same, ulp]) => ({
    x: run,
    y: ulp === null ? NaN : Math.max(ulp, errorFloor),
    note: `from run ${run}: ${ulp} ULP, ${specials} special mismatches${same ? "" : ", on other inputs"}`,
  }));
  const datasets = [
    {
      data: [...data, { ...data[data.length - 1], x: page.run.id }],
      showLine: true,
      stepped: "before",
      borderColor: palette[0],
      backgroundColor: palette[0],
    },
  ];
  const x = { title: { display: true, text: "run" }, ticks: { precision: 0 } };
  return plot((holder) => drawChart(holder, "scatter", { datasets }, { x, y: logAxis("normal ULP") }));
}
