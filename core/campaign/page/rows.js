/* The data is the document of results.json, which docs/campaigns.md describes. */
/* exported campaign, defineText, rowName, timeText, bytesText, traceText, scanTableText */

/**
 * @typedef {{process: string, from: string, to: string, select?: string}} RowEdge
 * @typedef {{delay: string, edges: RowEdge[], on?: string, sets?: object}} RowStep
 * @typedef {{start: object, steps: RowStep[], final_delay: string, ending: string,
 *   loop_start?: number, explanation?: string, remark?: string}} RowTrace
 * @typedef {{columns: {name: string, type: string}[], loop_start?: number, remark?: string,
 *   rows: {scan: number, time: number, values: unknown[], omitted?: number}[]}} RowScanTable
 * @typedef {{command: string, model: string, define: Record<string, string | number | boolean>,
 *   query: string | null, options: string, verdict: string, expect: string, passed: boolean,
 *   finished: boolean, reason?: string, value?: string, discrete_states?: number, exact?: boolean,
 *   stored?: number, seconds?: number, peak_bytes?: number, trace?: RowTrace,
 *   scan_table?: RowScanTable,
 *   command_line?: string, change?: keyof Row | "new", earlier?: any}} Row
 */

/**
 * @type {{campaign: string, passed: number, failed: number, unfinished: number, results: Row[],
 *   removed?: Row[]}}
 */
const campaign = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {Row} row @param {string} omitted */
function defineText(row, omitted = "") {
  return Object.entries(row.define).filter(([name]) => name !== omitted)
    .map(([name, value]) => `${name}=${value}`).join(" ");
}

/** @param {Row} row @param {string} omitted a constant */
function rowName(row, omitted = "") {
  return [row.model, defineText(row, omitted), row.query ?? row.command, row.options]
    .filter(Boolean).join(" · ");
}

/** @param {number} seconds */
function timeText(seconds) {
  return seconds < 1 ? `${Number((1000 * seconds).toPrecision(3))} ms` :
    `${Number(seconds.toPrecision(3))} s`;
}

/** @param {number} bytes */
function bytesText(bytes) {
  const [scale, unit] = bytes < 2 ** 30 ? [2 ** 20, "MiB"] : [2 ** 30, "GiB"];
  return `${Number((bytes / scale).toPrecision(3))} ${unit}`;
}

/** @param {RowStep} step @param {number} index */
function rowStepText(step, index) {
  const edges = step.edges.map((edge) =>
    `${edge.process}: ${edge.from} → ${edge.to}${edge.select ? ` (${edge.select})` : ""}`);
  const sets = Object.entries(step.sets ?? {}).map(([name, value]) => `${name} = ${value}`);
  return `${index + 1}. ${step.delay === "0" ? "" : `wait ${step.delay}, then `}` +
    `${edges.join(", ")}${step.on ? ` on ${step.on}` : ""}${sets.length ? "; " : ""}` +
    sets.join(", ");
}

/** @param {RowTrace} trace */
function traceText(trace) {
  const start = Object.entries(trace.start).map((place) => place.join("."));
  const ending = trace.ending === "loop" ?
    `steps ${trace.loop_start} to ${trace.steps.length} repeat for ever` :
    `ending: ${trace.ending}`;
  return [
    `start: ${start.join(", ")}`,
    ...trace.steps.map(rowStepText),
    trace.final_delay !== "0" && `wait ${trace.final_delay}`,
    trace.ending !== "state" && ending,
    trace.explanation,
    trace.remark,
  ].filter(Boolean).join("\n");
}

/**
 * Each row names what differs from the one above.
 * @param {RowScanTable} table
 */
function scanTableText(table) {
  const lines = table.rows.flatMap((row, index) => {
    const news = table.columns.flatMap(({ name, type }, i) =>
      row.values[i] === table.rows[index - 1]?.values[i] ? [] :
        [`${name} = ${type === "time" ? `${Number(row.values[i]) / 1000} ms` : row.values[i]}`]);
    return [`scan ${row.scan} at ${row.time / 1000} ms${news.length ? ": " : ""}${news.join(", ")}`,
      row.omitted && `${row.omitted} scans are left out`];
  });
  return [
    ...lines,
    table.loop_start && `the scans from ${table.loop_start} on repeat for ever`,
    table.remark,
  ].filter(Boolean).join("\n");
}
