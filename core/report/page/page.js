/* The verdicts, and the controls that step through a trace. */
/* global report, stateAt, describeStep, byId, inputById, make, matcher */
/* global showAutomata, showValues, Chart */

const PLAY_MILLISECONDS = 500;
const PAGE_STEPS = 20;

/** @type {Trace | null} */
let trace = null;
/** @type {Chart | null} */
let chart = null;
/** @type {number[]} */
let processes = [];
let position = 0;
let timer = 0;

/** @param {number} count @param {string} one @param {string} many */
function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** @param {Trace} trace @returns {number} without the final delay */
function stepCount({ steps }) {
  return steps.length - (steps[steps.length - 1]?.[3].length === 0 ? 1 : 0);
}

/** @param {Trace} trace */
function describeEnding({ ending, loopStart, steps, remark }) {
  /** @type {Record<string, string>} */
  const sentences = {
    "deadlock": "Ends in a deadlock: no action is possible, now or later.",
    "time-lock": "Ends in a time-lock: neither an action nor a delay is possible.",
    "idle": "At the end, time passes for ever.",
    "loop": `A lasso: steps ${loopStart + 1} to ${steps.length} repeat for ever.`,
    "error": "At the end, the run-time error arises.",
  };
  return [sentences[ending], remark && `(${remark})`].filter(Boolean).join(" ");
}

/** @param {number} wanted */
function goTo(wanted) {
  if (!trace) {
    showAutomata(processes, null, []);
    return;
  }
  const { steps } = trace;
  position = Math.min(Math.max(wanted, 0), steps.length);
  const state = stateAt(trace, position);
  const step = steps[position - 1];
  const isAtEnd = position === steps.length;
  inputById("slider").value = `${position}`;
  inputById("first").disabled = inputById("back").disabled = position === 0;
  inputById("last").disabled = isAtEnd;
  inputById("next").disabled = isAtEnd && trace.ending !== "loop";
  const count = stepCount(trace);
  byId("position").textContent =
    `Step ${Math.min(position, count)} of ${count}, at time ${state.time}`;
  byId("step").textContent = step ? describeStep(step) : "The initial state.";
  byId("ending").classList.toggle("reached", isAtEnd);
  if (isAtEnd && trace.explanation) {
    byId("ending").toggleAttribute("open", true);
  }
  showAutomata(processes, state, step?.[3] ?? []);
  showValues(state, stateAt(trace, Math.max(position - 1, 0)), step);
  chart?.moveTo(position);
}

/** @param {boolean} shouldPlay */
function setPlaying(shouldPlay) {
  window.clearInterval(timer);
  timer = shouldPlay ? window.setInterval(stepForward, PLAY_MILLISECONDS) : 0;
  byId("play").textContent = shouldPlay ? "Pause" : "Play";
}

/** At the end of a lasso, it goes round again. */
function stepForward() {
  if (position !== trace?.steps.length) {
    goTo(position + 1);
  } else if (trace.ending === "loop") {
    goTo(trace.loopStart + 1);
  } else {
    setPlaying(false);
  }
}

function refresh() {
  const matches = matcher("process-filter");
  processes = report.network.processes.flatMap(({ name }, i) => (matches(name) ? [i] : []));
  byId("automata").style.setProperty("--zoom", inputById("zoom").value);
  chart = trace && new Chart(trace, processes);
  goTo(position);
}

/** @param {number} chosen a place in the results, or -1 */
function choose(chosen) {
  trace = report.results[chosen]?.trace ?? null;
  position = 0;
  setPlaying(false);
  document.body.classList.toggle("without-trace", !trace);
  [...byId("results").children].forEach((row, i) => row.classList.toggle("chosen", i === chosen));
  if (trace) {
    inputById("slider").max = `${trace.steps.length}`;
    byId("ending").hidden = !describeEnding(trace);
    byId("ending").className = trace.explanation ? "" : "plain";
    byId("ending").toggleAttribute("open", false);
    byId("ending-title").textContent = describeEnding(trace);
    byId("explanation").textContent = trace.explanation;
  }
  refresh();
}

/** @param {Result} result @param {number} place */
function resultRow(result, place) {
  const figures = [result.explored.toLocaleString("en"), result.stored.toLocaleString("en"),
    result.seconds.toFixed(3)];
  const button = result.trace && make("button", "", counted(stepCount(result.trace), "step"));
  button?.addEventListener("click", () => choose(place));
  return make("tr", "", make("td", "", `${result.index}`), make("td", "code", result.query),
    make("td", "", make("span", `verdict ${result.verdict}`, result.verdict), result.detail),
    ...figures.map((figure) => make("td", "number", figure)), make("td", "", button ?? ""));
}

function showSummary() {
  const { network, threads, ranks, peakBytes } = report;
  byId("model").textContent = report.model;
  byId("facts").textContent = [
    counted(network.processes.length, "process", "processes"),
    counted(network.clocks.length, "clock"),
    counted(network.variables.length, "variable"),
    `${counted(threads, "thread")} on ${counted(ranks, "rank")}`,
    `${(peakBytes / 2 ** 20).toFixed(1)} MiB at peak`,
  ].join(" · ");
  report.results.forEach((result, place) => byId("results").append(resultRow(result, place)));
}

function listen() {
  /** @type {[string, string[], () => void][]} a button, its keys, and what they do */
  const commands = [
    ["first", ["Home"], () => goTo(0)],
    ["back", ["ArrowLeft"], () => goTo(position - 1)],
    ["play", ["p", "P"], () => setPlaying(!timer)],
    ["next", ["ArrowRight"], stepForward],
    ["last", ["End"], () => goTo(Infinity)],
    ["", ["PageUp"], () => goTo(position - PAGE_STEPS)],
    ["", ["PageDown"], () => goTo(position + PAGE_STEPS)],
  ];
  commands.forEach(([id, , act]) => id && byId(id).addEventListener("click", act));
  document.addEventListener("keydown", (event) => {
    const command = commands.find(([, keys]) => keys.includes(event.key));
    const isTaken = event.altKey || event.ctrlKey || event.metaKey ||
      (event.target instanceof Element && event.target.matches("[type=search], #zoom"));
    if (command && trace && !isTaken) {
      event.preventDefault();
      command[2]();
    }
  });
  byId("slider").addEventListener("input", () => goTo(inputById("slider").valueAsNumber));
  for (const id of ["process-filter", "value-filter", "only-moving", "zoom"]) {
    byId(id).addEventListener("input", refresh);
  }
  byId("chart").addEventListener("scroll", () => chart?.draw());
  byId("chart-view").addEventListener("click", (event) => goTo(chart?.rowAt(event.clientY) ?? 0));
  window.addEventListener("resize", refresh);
  new ResizeObserver(() => chart?.moveTo(position)).observe(byId("chart"));
}

showSummary();
listen();
const firstFailure = report.results.findIndex((one) => one.trace && one.verdict !== "satisfied");
choose(firstFailure >= 0 ? firstFailure : report.results.findIndex((one) => one.trace));
