/* The drawings, with the current locations and the taken edges lit. */
/* global report, locationName, byId, inputById, make */
/* exported showAutomata */

const MAX_CARDS = 120;

/** @type {Map<number, HTMLElement>} */
const cards = new Map();

/** @param {number} process */
function cardOf(process) {
  let card = cards.get(process);
  if (!card) {
    const { name, drawing } = report.network.processes[process];
    const template = /** @type {HTMLTemplateElement} */ (byId(`drawing-${drawing}`));
    card = make("figure", "", make("figcaption", "", make("b", "", name), make("span", "note")),
      template.content.cloneNode(true));
    card.style.setProperty("--width", `${card.querySelector("svg")?.getAttribute("width")}px`);
    cards.set(process, card);
  }
  return card;
}

/** @param {number} process @param {number} location @param {Party | undefined} party */
function light(process, location, party) {
  const card = cardOf(process);
  const lights = `${location} ${party}`;
  if (card.dataset.lights === lights) {
    return;
  }
  card.dataset.lights = lights;
  card.querySelectorAll(".current, .taken").forEach((lit) => lit.removeAttribute("class"));
  card.querySelector(`[data-location="${location}"]`)?.classList.add("current");
  for (const arrow of party ? [party[3], party[4]] : []) {
    card.querySelector(`[data-arrow="${arrow}"]`)?.classList.add("taken");
  }
  card.classList.toggle("moving", Boolean(party));
  card.querySelector(".note")?.replaceChildren(locationName(process, location));
}

/**
 * Shows the whole card if it fits, or else its current location.
 * @param {HTMLElement} card
 */
function bringIntoView(card) {
  const pane = byId("automata");
  const fits = card.offsetHeight <= pane.clientHeight && card.offsetWidth <= pane.clientWidth;
  const wanted = (fits ? card : card.querySelector(".current") ?? card).getBoundingClientRect();
  const view = pane.getBoundingClientRect();
  if (wanted.top < view.top || wanted.bottom > view.bottom) {
    pane.scrollTop += wanted.top - view.top - (fits ? 8 : view.height / 2);
  }
  if (wanted.left < view.left || wanted.right > view.right) {
    pane.scrollLeft += wanted.left - view.left - (fits ? 8 : view.width / 2);
  }
}

/**
 * @param {number[]} processes those that pass the filter
 * @param {State | null} state
 * @param {Party[]} parties of the last step
 */
function showAutomata(processes, state, parties) {
  const pane = byId("automata");
  const moves = new Map(parties.map((party) => [party[0], party]));
  const wanted = inputById("only-moving").checked && moves.size
    ? processes.filter((process) => moves.has(process)) : processes;
  const shown = wanted.filter((process, rank) => rank < MAX_CARDS || moves.has(process));
  const children = shown.map(cardOf);
  if (shown.length < wanted.length || !shown.length) {
    children.push(make("p", "note", shown.length
      ? `${wanted.length - shown.length} more; use the filter.` : "No process matches."));
  }
  if (children.length !== pane.children.length ||
      children.some((child, i) => child !== pane.children[i])) {
    pane.replaceChildren(...children);
  }
  if (state) {
    shown.forEach((process) => light(process, state.locations[process], moves.get(process)));
  }
  const mover = parties.find(([process]) => shown.includes(process));
  if (mover) {
    bringIntoView(cardOf(mover[0]));
  }
}
