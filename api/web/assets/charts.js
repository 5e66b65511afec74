// Small SVG charts. Each is drawn in a unit square that CSS stretches and colours, so none
// needs redrawing for a new size or theme. Their labels are HTML, which is not stretched.

import { h, svg } from "./dom.js";

const size = 1000;

/** The least and greatest of the values that are numbers. */
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values.filter(Number.isFinite)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return low <= high ? [low, high] : [0, 0];
}

/** A trace's extent, but cut short where a few glitches would flatten all the rest. */
export function traceRange(values) {
  const sorted = Float64Array.from(values.filter(Number.isFinite)).sort();
  const few = Math.floor(sorted.length / 100);
  const [low, high] = [sorted[few], sorted.at(-1 - few)];
  const room = 2 * (high - low) || Infinity;
  return [Math.max(sorted[0], low - room), Math.min(sorted.at(-1), high + room)];
}

/** Where a value lies in a range, from 0 to 1. One beyond it lies at its edge. */
export function fraction(value, [low, high]) {
  return high > low ? Math.min(Math.max((value - low) / (high - low), 0), 1) : 0.5;
}

export function plot(label, ...shapes) {
  const attributes = { viewBox: `0 0 ${size} ${size}`, preserveAspectRatio: "none" };
  return svg("svg", { class: "plot", role: "img", "aria-label": label, ...attributes }, shapes);
}

/** A line through ys, which are evenly spaced unless xs are given. A missing value breaks it. */
export function line(ys, { xs = ys.map((_, i) => i), range = traceRange(ys), kind = "" } = {}) {
  const domain = [xs[0], xs.at(-1)];
  const steps = ys.map((y, i) => {
    if (!Number.isFinite(y)) return "";
    const point = `${(size * fraction(xs[i], domain)).toFixed(1)} ${(size * (1 - fraction(y, range))).toFixed(1)}`;
    return Number.isFinite(ys[i - 1]) ? `L${point}` : `M${point}h0`;
  });
  return svg("path", { class: `line ${kind}`, d: steps.join("") });
}

/** Bars from zero, side by side. Each may have a title, shown on hover. */
export function bars(values, titles) {
  const range = extent([0, ...values]);
  const top = (value) => size * (1 - fraction(value, range));
  const width = size / values.length;
  return values.map((value, i) => {
    const y = top(Math.max(value, 0));
    const box = { x: (i + 0.08) * width, width: 0.84 * width, y, height: top(Math.min(value, 0)) - y };
    return svg("rect", { class: "bar", ...box }, titles && svg("title", {}, titles[i]));
  });
}

/** Labels spread from edge to edge or, for the kind "each", one under each bar. */
export function axis(labels, kind = "") {
  const spans = labels.map((label) => h("span", {}, label));
  return h("div", { class: `axis ${kind}` }, spans);
}

export function figure(caption, chart, labels, kind) {
  return h("figure", {}, h("figcaption", {}, caption), chart, axis(labels, kind));
}

/** The class that gives a component its colour. */
export function colour(component) {
  return `colour-${component % 6}`;
}
