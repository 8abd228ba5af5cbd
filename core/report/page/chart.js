/* The message sequence chart. Row 0 is the start and row i is step i. Only the rows and columns in
 * view are drawn, on a picture that stays put while an empty box of the full size scrolls. */
/* global report, locationName, byId, makeShape */
/* exported Chart */

const ROW = 32;
const HEADING = 26;
const GUTTER = 92;
const LETTER = 6.6;

class Chart {
  /** @param {Trace} trace @param {number[]} processes */
  constructor(trace, processes) {
    this.trace = trace;
    this.processes = processes;
    this.columns = new Map(processes.map((process, column) => [process, column]));
    this.position = 0;
    this.pane = byId("chart");
    const room = (this.pane.offsetWidth - GUTTER - 20) / processes.length;
    this.pitch = Math.floor(Math.min(Math.max(room, 76), 170));
    byId("chart-extent").style.width = `${GUTTER + processes.length * this.pitch}px`;
    byId("chart-extent").style.height = `${HEADING + (trace.steps.length + 1) * ROW + 8}px`;
  }

  /** @param {number} column */
  x(column) {
    return GUTTER + (column + 0.5) * this.pitch - this.pane.scrollLeft;
  }

  /** @param {number} row @returns {number} its top */
  y(row) {
    return HEADING + row * ROW - this.pane.scrollTop;
  }

  /** @param {number} clientY */
  rowAt(clientY) {
    const y = clientY - this.pane.getBoundingClientRect().top;
    return y < HEADING ? this.position : Math.floor((y - this.y(0)) / ROW);
  }

  /** @param {number} position */
  moveTo(position) {
    const { pane } = this;
    this.position = position;
    if (this.y(position) < HEADING || this.y(position + 1) > pane.clientHeight) {
      pane.scrollTop = position * ROW - pane.clientHeight / 2;
    }
    const column = this.columns.get(this.trace.steps[position - 1]?.[3][0]?.[0]);
    if (column !== undefined && (this.x(column) < GUTTER + this.pitch / 2 ||
                                 this.x(column) > pane.clientWidth - this.pitch / 2)) {
      pane.scrollLeft = (column + 0.5) * this.pitch - (pane.clientWidth - GUTTER) / 2;
    }
    this.draw();
  }

  /** Cut to `room`, with the whole as a tooltip.
   * @param {string} kind @param {string} text @param {number} x @param {number} y */
  text(kind, text, x, y, room = this.pitch - 12) {
    const letters = Math.floor(room / LETTER);
    const cut = text.length > letters ? `${text.slice(0, letters - 1)}…` : text;
    return makeShape("text", { class: kind, x, y }, cut, makeShape("title", {}, text));
  }

  /** @param {number} column @param {number} location @param {number} y */
  place(column, location, y) {
    const name = locationName(this.processes[column], location);
    const width = this.placeWidth(name);
    const x = this.x(column);
    return [
      makeShape("rect", { class: "place", x: x - width / 2, y: y - 9, width, height: 18, rx: 5 }),
      this.text("", name, x, y + 4),
    ];
  }

  /** @param {string} name */
  placeWidth(name) {
    return Math.min(name.length * LETTER + 12, this.pitch - 12);
  }

  /** Arrows from the first party to the others, which run off the chart if those are filtered out.
   * @param {Step} step @param {number} y */
  messages([, , label, parties], y) {
    const columns = parties.map(([process]) => this.columns.get(process));
    const anchor = columns.find((column) => column !== undefined);
    if (anchor === undefined) {
      return [];
    }
    const [from, ...ends] = columns.map((column) =>
      column === undefined ? this.x(anchor) + this.pitch * 0.7 : this.x(column));
    const shapes = ends.map((end, i) => {
      const way = Math.sign(end - from);
      const [process, , target] = parties[i + 1];
      const tip = end - way * this.placeWidth(locationName(process, target)) / 2;
      const d = `M${from} ${y}H${tip}m${-6 * way} -4l${6 * way} 4l${-6 * way} 4`;
      return makeShape("path", { class: "message", d });
    });
    if (label && ends.length) {
      const x = from + Math.sign(ends[0] - from) * this.pitch / 2;
      const inView = Math.min(Math.max(x, GUTTER + 30), this.pane.clientWidth - 30);
      const crossesView = Math.max(from, ...ends) > GUTTER &&
        Math.min(from, ...ends) < this.pane.clientWidth;
      shapes.push(this.text("label", label, crossesView ? inView : x, y - 11, 2 * this.pitch));
    }
    return shapes;
  }

  /** @param {number} row @param {number[]} columns those in view */
  row(row, columns) {
    const y = this.y(row) + ROW - 11;
    const step = this.trace.steps[row - 1];
    const shapes = step ? this.messages(step, y) : [];
    for (const column of columns) {
      const process = this.processes[column];
      const location = step ? step[3].find((party) => party[0] === process)?.[2]
        : this.trace.start[process];
      shapes.push(...(location === undefined ? [] : this.place(column, location, y)));
    }
    return makeShape("g", { class: row === this.position ? "now" : "" }, ...shapes);
  }

  /** @param {string} kind @param {number} first @param {number} last @param {number} width */
  band(kind, first, last, width) {
    const y = Math.max(this.y(first), 0);
    const bottom = Math.min(this.y(last + 1), this.pane.clientHeight);
    return makeShape("rect", { class: kind, y, width, height: Math.max(bottom - y, 0) });
  }

  /** @param {string} kind @param {number} width */
  loop(kind, width) {
    const { ending, loopStart, steps } = this.trace;
    return ending === "loop" ? [this.band(kind, loopStart + 1, steps.length, width)] : [];
  }

  /** @param {number} row */
  stamp(row) {
    const y = this.y(row) + ROW - 7;
    const step = this.trace.steps[row - 1];
    return [
      this.text("time", step?.[3].length ? `${row}` : "", 40, y, 42),
      this.text("time", !step || step[0] !== "0" ? step?.[1] ?? "0" : "", GUTTER - 6, y, 48),
    ];
  }

  draw() {
    const { clientWidth: width, clientHeight: height, scrollLeft, scrollTop } = this.pane;
    /** @type {(start: number, length: number, size: number, count: number) => number[]} */
    const inView = (start, length, size, count) =>
      Array.from({ length: Math.ceil(length / size) + 1 }, (_, i) => Math.floor(start / size) + i)
        .filter((i) => i >= 0 && i < count);
    const rows = inView(scrollTop, height, ROW, this.trace.steps.length + 1);
    const columns = inView(scrollLeft, width, this.pitch, this.processes.length);
    const view = byId("chart-view");
    view.setAttribute("width", `${width}`);
    view.setAttribute("height", `${height}`);
    view.replaceChildren(
      ...this.loop("looping", width),
      this.band("cursor", this.position, this.position, width),
      ...columns.map((column) =>
        makeShape("path", { class: "lifeline", d: `M${this.x(column)} 0V${height}` })),
      ...rows.map((row) => this.row(row, columns)),
      makeShape("rect", { class: "margin", width, height: HEADING }),
      ...columns.map((column) => this.text("heading",
        report.network.processes[this.processes[column]].name, this.x(column), 17, this.pitch)),
      makeShape("rect", { class: "margin", width: GUTTER, height }),
      ...this.loop("loop-mark", 3),
      ...rows.flatMap((row) => this.stamp(row)),
      makeShape("rect", { class: "margin", width: GUTTER, height: HEADING }),
      this.text("time", "step", 40, 17),
      this.text("time", "time", GUTTER - 6, 17));
  }
}
