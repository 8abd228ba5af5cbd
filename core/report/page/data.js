/* The report's data, and the states of a trace. The page's scripts are joined into one. */
/* exported report, stateAt, clockValue, locationName, describeStep */

/**
 * Process, source, target, first and last arrow of its drawing, and the values of its selects.
 * @typedef {[number, number, number, number, number, string]} Party
 */
/**
 * Delay, time, channel or event, parties, new values by cell, and clocks whose origin moves: the
 * time at which they would have been zero. The flag tells a reset from a stopwatch's drift.
 * Times are exact, such as "7/2". A last step without parties is the final delay.
 * @typedef {[string, string, string, Party[], [number, number][],
 *            [number, string, boolean][]]} Step
 */
/**
 * @typedef {object} Trace
 * @property {number[]} start the location of each process
 * @property {Step[]} steps
 * @property {string} ending
 * @property {number} loopStart how many steps come before the loop
 * @property {string} remark
 * @property {string} explanation
 */
/**
 * @typedef {object} Result
 * @property {number} index
 * @property {string} query
 * @property {string} verdict
 * @property {string} detail
 * @property {number} explored
 * @property {number} stored
 * @property {number} seconds
 * @property {Trace | null} trace
 */
/**
 * @typedef {object} Network
 * @property {{name: string, drawing: number}[]} processes
 * @property {string[][]} locations by drawing
 * @property {[number, string, number, boolean][]} variables cell, name, first value, is it a bool
 * @property {string[]} clocks
 */
/**
 * @typedef {object} State
 * @property {string} time
 * @property {number[]} locations
 * @property {Map<number, number>} values by cell, of those that have ever changed
 * @property {string[]} origins by clock
 */

/**
 * @type {{model: string, threads: number, ranks: number, peakBytes: number, network: Network,
 *         results: Result[]}}
 */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

const SNAPSHOT_STEPS = 256;

/** @type {Map<Trace, State[]>} */
const snapshots = new Map();

/** @param {State} from @param {Step[]} steps @returns {State} */
function after(from, steps) {
  const state = {
    time: from.time,
    locations: [...from.locations],
    values: new Map(from.values),
    origins: [...from.origins],
  };
  for (const [, time, , parties, values, clocks] of steps) {
    state.time = time;
    parties.forEach((party) => (state.locations[party[0]] = party[2]));
    values.forEach(([cell, value]) => state.values.set(cell, value));
    clocks.forEach(([clock, origin]) => (state.origins[clock] = origin));
  }
  return state;
}

/** @param {Trace} trace @param {number} position how many steps are taken */
function stateAt(trace, position) {
  const origins = report.network.clocks.map(() => "0");
  const known = snapshots.get(trace) ??
    [{ time: "0", locations: trace.start, values: new Map(), origins }];
  snapshots.set(trace, known);
  const nearest = Math.floor(position / SNAPSHOT_STEPS);
  for (let i = known.length; i <= nearest; i++) {
    known[i] = after(known[i - 1], trace.steps.slice((i - 1) * SNAPSHOT_STEPS, i * SNAPSHOT_STEPS));
  }
  return after(known[nearest], trace.steps.slice(nearest * SNAPSHOT_STEPS, position));
}

/** @param {State} state @param {number} clock */
function clockValue(state, clock) {
  const [a, b = 1n] = state.time.split("/").map(BigInt);
  const [c, d = 1n] = state.origins[clock].split("/").map(BigInt);
  const [top, bottom] = [a * d - c * b, b * d];
  let [common, rest] = [top, bottom];
  while (rest) {
    [common, rest] = [rest, common % rest];
  }
  return bottom === common ? `${top / common}` : `${top / common}/${bottom / common}`;
}

/** @param {number} process @param {number} location */
function locationName(process, location) {
  return report.network.locations[report.network.processes[process].drawing][location];
}

/** @param {Step} step */
function describeStep([delay, , label, parties]) {
  const moves = parties.map(([process, source, target, , , selection]) =>
    `${report.network.processes[process].name}: ${locationName(process, source)} → ` +
    locationName(process, target) + (selection ? ` (${selection})` : ""));
  const action = moves.join(", ") + (label ? ` on ${label}` : "");
  return delay === "0" ? action : `Wait ${delay}${action ? ", then " : ""}${action}`;
}
