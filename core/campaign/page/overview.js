/* The lists of the page, which all follow the filter. */
/* global byId, inputById, make, campaign, defineText, rowName, timeText, bytesText, traceText,
   scanTableText, sweepPlots */

const PORTIONS = { failures: 25, changes: 25, rows: 500 };
const OPEN_FAILURES = 3;

/** @param {Row} row */
function hasFailed(row) {
  return row.finished && !row.passed;
}

/** @param {Row} row */
function verdictBadge(row) {
  return make("span", `verdict ${row.verdict}`, row.verdict);
}

/** @param {Row} row */
function detailText(row) {
  const exactness = row.exact === undefined ? "" : row.exact ? "exact" : "not exact";
  return row.reason ?? row.value ??
    (row.discrete_states === undefined ? exactness : `${row.discrete_states} discrete states`);
}

/**
 * @typedef {{title: string, style: string, key: (row: Row) => string | number | undefined,
 *   text?: (figure: number) => string}} Column
 * @type {Column[]}
 */
const COLUMNS = [
  { title: "Model", style: "", key: (row) => row.model },
  { title: "Constants", style: "code", key: (row) => defineText(row) },
  { title: "Query", style: "code", key: (row) => `${row.query ?? row.command} ${row.options}` },
  { title: "Verdict", style: "answer", key: (row) => row.verdict },
  { title: "Stored", style: "number", key: (row) => row.stored },
  { title: "Time", style: "number", key: (row) => row.seconds, text: timeText },
  { title: "Memory", style: "number", key: (row) => row.peak_bytes, text: bytesText },
];

/** @type {{column?: Column, direction: number}} */
const sorting = { direction: 1 };
const collator = new Intl.Collator("en", { numeric: true });

/** @param {Row} first @param {Row} second */
function compareRows(first, second) {
  if (!sorting.column) {
    return Number(hasFailed(second)) - Number(hasFailed(first));
  }
  const [a, b] = [sorting.column.key(first) ?? -1, sorting.column.key(second) ?? -1];
  return sorting.direction *
    (typeof a === "number" ? a - Number(b) : collator.compare(a, `${b}`));
}

/** @param {Row} row @param {Column} column */
function tableCell(row, column) {
  const key = column.key(row);
  if (column.style === "answer") {
    return make("td", "", verdictBadge(row), make("span", "note", detailText(row)));
  }
  return make("td", column.style,
    key === undefined ? "" : column.text ? column.text(Number(key)) : key.toLocaleString("en"));
}

/** @param {Row} row */
function tableRow(row) {
  return make("tr", hasFailed(row) ? "failed" : "",
    ...COLUMNS.map((column) => tableCell(row, column)));
}

/** @param {Row} row @param {number} index */
function failureItem(row, index) {
  const item = make("details", "failure",
    make("summary", "", verdictBadge(row), make("span", "code", rowName(row)),
      make("span", "note", `expected ${row.expect}`)),
    make("pre", "", [detailText(row), row.trace && traceText(row.trace),
      row.scan_table && scanTableText(row.scan_table), `$ ${row.command_line}`]
      .filter(Boolean).join("\n")));
  item.toggleAttribute("open", index < OPEN_FAILURES);
  return item;
}

/** @param {Row} row */
function changeItem(row) {
  /** @param {any} figure */
  const text = (figure) => row.change === "seconds" ? timeText(figure) :
    row.change === "peak_bytes" ? bytesText(figure) : `${figure ?? "none"}`;
  const what = !row.change ? "removed" : row.change === "new" ? "new" :
    `${row.change.replace("_", " ")}: ${text(row.earlier)} → ${text(row[row.change])}`;
  return make("tr", "", make("td", "code", rowName(row)), make("td", "", what));
}

/**
 * Shows the first rows, and a button for as many again.
 * @param {string} id @param {Row[]} rows @param {number} count
 * @param {(row: Row, index: number) => HTMLElement} render
 */
function fillList(id, rows, count, render) {
  const list = byId(id);
  const pane = /** @type {HTMLElement} */ (list.closest("section"));
  list.replaceChildren();
  rows.slice(0, count).forEach((row, index) => list.append(render(row, index)));
  pane.querySelector(".more")?.remove();
  if (rows.length > count) {
    const button = make("button", "more", `Show more (${rows.length - count} left)`);
    button.onclick = () => fillList(id, rows, 2 * count, render);
    pane.append(button);
  }
}

/** @param {Row[]} rows */
function filtered(rows) {
  const words = inputById("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter((row) => {
    const text = ` ${rowName(row)} ${row.verdict} ${hasFailed(row) ? "failed" : ""} `.toLowerCase();
    /* N=1 does not match N=10. */
    return words.every((word) => text.includes(/^\w+=-?\w+$/.test(word) ? `${word} ` : word));
  });
}

function showTable() {
  fillList("rows", filtered(campaign.results).sort(compareRows), PORTIONS.rows, tableRow);
}

function showAll() {
  const rows = filtered(campaign.results);
  const failures = rows.filter(hasFailed);
  const changes = [...rows.filter((row) => row.change && row.change !== "new"),
    ...rows.filter((row) => row.change === "new"), ...filtered(campaign.removed ?? [])];
  const plots = sweepPlots(rows);
  fillList("failure-list", failures, PORTIONS.failures, failureItem);
  fillList("change-list", changes, PORTIONS.changes, changeItem);
  if (!changes.length) {
    byId("change-list").append(make("tr", "", make("td", "note", "None.")));
  }
  byId("plot-list").replaceChildren(...plots);
  byId("failures").hidden = !failures.length;
  byId("changes").hidden = !campaign.removed;
  byId("plots").hidden = !plots.length;
  showTable();
}

/** @param {Column} column */
function heading(column) {
  const button = make("button", "", column.title);
  const cell = make("th", column.style === "number" ? "number" : "", button);
  button.onclick = () => {
    sorting.direction = sorting.column === column ? -sorting.direction : 1;
    sorting.column = column;
    byId("headings").querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    cell.setAttribute("aria-sort", sorting.direction > 0 ? "ascending" : "descending");
    showTable();
  };
  return cell;
}

byId("title").textContent = campaign.campaign;
byId("facts").textContent =
  `${campaign.passed} passed, ${campaign.failed} failed, ${campaign.unfinished} unfinished`;
byId("headings").append(...COLUMNS.map(heading));
byId("filter").oninput = showAll;
showAll();
