// The span of rows that every trace shows, and the controls that zoom and move it.

import { recall } from "./address.js";
import { h } from "./dom.js";
import { count, duration } from "./words.js";

const fewestRows = 16;

/** Sends "change" when its span moves. */
export class Timeline extends EventTarget {
  constructor({ samples, sample_rate }) {
    super();
    this.samples = samples;
    this.rate = sample_rate;
    const [start = 0, stop = samples] = recall("rows");
    this.show(start, stop - start);
  }

  get length() {
    return this.stop - this.start;
  }

  get span() {
    return { start: this.start, stop: this.stop };
  }

  show(start, length) {
    length = Math.min(Math.max(Math.round(length), fewestRows), this.samples);
    this.start = Math.min(Math.max(Math.round(start), 0), this.samples - length);
    this.stop = this.start + length;
    this.dispatchEvent(new Event("change"));
  }

  /** Magnifies about a point, which is 0 at the left edge and 1 at the right. */
  zoom(factor, about = 0.5) {
    this.show(this.start + about * this.length * (1 - 1 / factor), this.length / factor);
  }

  /** Evenly spaced labels for the span: seconds, or rows where the rate is unknown. */
  ticks(n) {
    const rows = Array.from({ length: n }, (_, i) => this.start + (i * this.length) / (n - 1));
    if (!this.rate) return rows.map(Math.round);
    const digits = Math.min(Math.max(2 - Math.floor(Math.log10(this.length / this.rate)), 0), 9);
    return rows.map((row) => `${(row / this.rate).toFixed(digits)} s`);
  }
}

export function timelineControls(timeline, ...extras) {
  const button = (id, label, title, onclick) =>
    h("button", { type: "button", id, title, "aria-label": title, onclick }, label);
  const move = () => timeline.show(slider.valueAsNumber, timeline.length);
  const slider = h("input", { type: "range", min: 0, "aria-label": "Position", oninput: move, onkeydown: step });
  const label = h("output", { id: "span" });

  // By itself an arrow key would move by a single row.
  function step(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    timeline.show(timeline.start + (direction * timeline.length) / 4, timeline.length);
  }

  function update() {
    const amount = (rows) => (timeline.rate ? duration(rows / timeline.rate) : count(rows, "row"));
    const whole = timeline.length === timeline.samples;
    label.value = whole
      ? `All ${amount(timeline.samples)}`
      : `${amount(timeline.length)} of ${amount(timeline.samples)}`;
    slider.max = timeline.samples - timeline.length;
    slider.value = timeline.start;
    slider.disabled = whole;
    slider.ariaValueText = timeline.ticks(2).join(" to ");
    slider.style.setProperty("--share", `${(100 * timeline.length) / timeline.samples}%`);
  }
  timeline.addEventListener("change", update);
  update();

  return h(
    "div",
    { class: "timeline", role: "group", "aria-label": "Zoom" },
    button("zoom-in", "+", "Zoom in", () => timeline.zoom(2)),
    button("zoom-out", "−", "Zoom out", () => timeline.zoom(0.5)),
    button("zoom-all", "All", "Show all", () => timeline.show(0, timeline.samples)),
    slider,
    label,
    extras,
  );
}

/** Lets a drag across element zoom to that span, and a pinch or Ctrl and the wheel zoom about the pointer. */
export function zoomable(element, timeline) {
  const selection = h("div", { class: "selection", hidden: true });
  const position = (event) => {
    const box = element.getBoundingClientRect();
    return Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
  };
  let anchor;
  const dragged = (event) => [Math.min(anchor, position(event)), Math.abs(position(event) - anchor)];

  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    anchor = position(event);
    element.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    if (!element.hasPointerCapture(event.pointerId)) return;
    const [left, width] = dragged(event);
    selection.style.cssText = `left: ${100 * left}%; width: ${100 * width}%`;
    selection.hidden = false;
  };
  element.onpointerup = (event) => {
    const [left, width] = dragged(event);
    if (!selection.hidden && width > 0.01)
      timeline.show(timeline.start + left * timeline.length, width * timeline.length);
  };
  element.onlostpointercapture = () => {
    selection.hidden = true;
  };
  element.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    timeline.zoom(event.deltaY < 0 ? 1.2 : 1 / 1.2, position(event));
  };
  element.classList.add("zoomable");
  element.append(selection);
  return element;
}
