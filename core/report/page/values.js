/* The table of variables and clocks, with the last step's changes marked. */
/* global report, clockValue, byId, make, matcher */
/* exported showValues */

const MAX_VALUES = 200;

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {boolean} isChanged
 * @property {(state: State) => string} read
 */

/** @param {string} title @param {Entry[]} entries @param {State} state @param {State} before */
function valueRows(title, entries, state, before) {
  const matches = matcher("value-filter");
  const wanted = entries.filter(({ name }) => matches(name));
  const shown = wanted.filter(({ isChanged }, rank) => isChanged || rank < MAX_VALUES);
  const rows = shown.map(({ name, isChanged, read }) =>
    make("tr", isChanged ? "changed" : "", make("td", "code", name),
      make("td", "code number", isChanged ? make("s", "", read(before)) : "", read(state))));
  if (shown.length < wanted.length) {
    const note = `${wanted.length - shown.length} more; use the filter.`;
    rows.push(make("tr", "", make("td", "note", note), make("td", "")));
  }
  return rows.length ? [make("tr", "", make("th", "", title)), ...rows] : [];
}

/**
 * @param {State} state
 * @param {State} before the state before the step's delay
 * @param {Step | undefined} step
 */
function showValues(state, before, step) {
  const changed = new Set(step?.[4].map(([cell]) => cell));
  const reset = new Set(step?.[5].filter(([, , isSet]) => isSet).map(([clock]) => clock));
  /** @type {Entry[]} */
  const variables = report.network.variables.map(([cell, name, initial, isBoolean]) => ({
    name,
    isChanged: changed.has(cell),
    read: ({ values }) => `${(isBoolean ? Boolean : Number)(values.get(cell) ?? initial)}`,
  }));
  /** @type {Entry[]} */
  const clocks = report.network.clocks.map((name, clock) =>
    ({ name, isChanged: reset.has(clock), read: (when) => clockValue(when, clock) }));
  const waited = { ...before, time: state.time };
  byId("values").replaceChildren(...valueRows("Variables", variables, state, waited),
    ...valueRows("Clocks", clocks, state, waited));
}
