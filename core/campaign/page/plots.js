/* Time and memory against each constant that takes several values. */
/* global make, makeShape, rowName, timeText, bytesText */
/* exported sweepPlots */

const PLOT = { width: 420, height: 240, left: 62, right: 24, top: 12, bottom: 24, ticks: 10 };
const COLOURS = ["#1d4ed8", "#c2410c", "#15803d", "#a21caf", "#06b6d4", "#ca8a04", "#f472b6",
  "#1f2937"];

/**
 * The scale is logarithmic, with a line at each power of `base`.
 * @typedef {{member: "seconds" | "peak_bytes", title: string, base: number, least: number,
 *   text: (figure: number) => string}} Measure
 */

/** @type {Measure[]} */
const MEASURES = [
  { member: "seconds", title: "Time", base: 10, least: 1e-5, text: timeText },
  { member: "peak_bytes", title: "Memory", base: 4, least: 2 ** 20, text: bytesText },
];

/**
 * The rows that differ only in the constant.
 * @param {Row[]} rows @param {string} constant
 */
function seriesOf(rows, constant) {
  /** @type {Map<string, Row[]>} */
  const series = new Map();
  for (const row of rows) {
    if (Object.keys(row.define).includes(constant) && row.seconds !== undefined) {
      const name = rowName(row, constant);
      series.set(name, series.get(name) ?? []);
      series.get(name)?.push(row);
    }
  }
  return [...series].filter(([, members]) => members.length > 1);
}

/**
 * Numbers stand to scale, and other values evenly.
 * @param {Row["define"][string][]} values
 */
function horizontalAxis(values) {
  const distinct = [...new Set(values)];
  const numeric = distinct.every((value) => typeof value === "number");
  const rank = (/** @type {typeof values[0]} */ value) =>
    numeric ? Number(value) : distinct.indexOf(value);
  distinct.sort((a, b) => numeric ? rank(a) - rank(b) : 0);
  const [low, high] = [rank(distinct[0]), rank(distinct[distinct.length - 1])];
  const place = (/** @type {typeof values[0]} */ value) =>
    PLOT.left + (PLOT.width - PLOT.left - PLOT.right) * (rank(value) - low) / (high - low || 1);
  let free = 0;
  const labels = distinct.filter((value) =>
    place(value) >= free && (free = place(value) + PLOT.width / PLOT.ticks / 1.5));
  return {
    place,
    marks: labels.map((value) => makeShape(
      "text", { x: place(value), y: PLOT.height - 6, "text-anchor": "middle" }, `${value}`)),
  };
}

/** @param {number[]} figures @param {Measure} measure */
function verticalAxis(figures, measure) {
  const power = (/** @type {number} */ figure) =>
    Math.log(Math.max(figure, measure.least)) / Math.log(measure.base);
  const low = Math.floor(power(figures.reduce((a, b) => Math.min(a, b))));
  const high = Math.floor(power(figures.reduce((a, b) => Math.max(a, b)))) + 1;
  const place = (/** @type {number} */ figure) =>
    PLOT.top + (PLOT.height - PLOT.top - PLOT.bottom) * (high - power(figure)) / (high - low);
  const lines = Array.from({ length: high - low + 1 }, (_, i) => measure.base ** (low + i));
  return {
    place,
    marks: lines.flatMap((figure) => [
      makeShape("path", { class: "grid", d: `M${PLOT.left} ${place(figure)}H${PLOT.width - 8}` }),
      makeShape("text", { x: PLOT.left - 8, y: place(figure) + 4, "text-anchor": "end" },
        measure.text(figure)),
    ]),
  };
}

/** @param {Row[][]} series @param {string} constant @param {Measure} measure */
function plot(series, constant, measure) {
  const figureOf = (/** @type {Row} */ row) => row[measure.member] ?? 0;
  const across = horizontalAxis(series.flat().map((row) => row.define[constant]));
  const up = verticalAxis(series.flat().map(figureOf), measure);
  const curves = series.map((rows, index) => {
    const points = rows
      .map((row) => ({ row, x: across.place(row.define[constant]), y: up.place(figureOf(row)) }))
      .sort((a, b) => a.x - b.x);
    return makeShape("g", { color: COLOURS[index] },
      makeShape("polyline", { points: points.map(({ x, y }) => `${x},${y}`).join(" ") }),
      ...points.map(({ row, x, y }) => makeShape("circle",
        { cx: x, cy: y, r: 3, class: /satisfied|violated/.test(row.verdict) ? "" : "unanswered" },
        makeShape("title", {}, `${rowName(row)}: ${measure.text(figureOf(row))}`))));
  });
  return make("figure", "", make("figcaption", "", `${measure.title} against ${constant}`),
    makeShape("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}` },
      ...up.marks, ...across.marks, ...curves));
}

/** @param {[string, Row[]][]} all @param {string} constant */
function sweepPanel(all, constant) {
  const shown = all.slice(0, COLOURS.length);
  const legend = make("ul", "legend", ...shown.map(([name], index) => {
    const item = make("li", "", make("span", "code", name));
    item.style.color = COLOURS[index];
    return item;
  }));
  if (all.length > shown.length) {
    legend.append(make("p", "note", `and ${all.length - shown.length} more: use the filter`));
  }
  const series = shown.map(([, rows]) => rows);
  const plots = MEASURES.map((measure) => plot(series, constant, measure));
  return make("div", "sweep", ...plots, legend);
}

/** @param {Row[]} rows */
function sweepPlots(rows) {
  return [...new Set(rows.flatMap((row) => Object.keys(row.define)))].flatMap((constant) => {
    const series = seriesOf(rows, constant);
    return series.length ? [sweepPanel(series, constant)] : [];
  });
}
