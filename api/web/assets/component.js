// One component: its trace, spectrum, histogram and weights.

import { axis, bars, colour, extent, figure, line, plot } from "./charts.js";
import { fill, h } from "./dom.js";
import { zoomable } from "./timeline.js";
import { number, percent } from "./words.js";

/** controls go in the row's header. draw takes the trace's values. */
export function componentRow(summary, timeline, controls) {
  const name = `Component ${summary.index}`;
  const unit = timeline.rate ? "Hz" : "per sample";
  const figures = [
    `${percent(summary.variance_share)} of variance`,
    `kurtosis ${number(summary.kurtosis)}`,
    `skewness ${number(summary.skewness)}`,
    `peak at ${number(summary.peak_frequency)} ${unit}`,
  ];
  const lane = h("div", {});
  const trace = figure("Trace", zoomable(h("div", {}, lane), timeline), []);
  const element = h(
    "article",
    { class: `component ${colour(summary.index)}`, "aria-label": name },
    h(
      "header",
      {},
      h("h3", {}, name),
      h("p", { class: "hint" }, figures.map((text) => text.replaceAll(" ", "\u00a0")).join(" · ")),
      controls,
    ),
    trace,
    spectrum(name, summary.spectrum, unit),
    histogram(name, summary.histogram),
    weights(name, summary.weights),
  );

  function draw(values) {
    fill(lane, plot(`Trace of ${name}`, line(values)));
    trace.lastChild.replaceWith(axis(timeline.ticks(2)));
  }
  return { element, draw };
}

function spectrum(name, { frequencies, power }, unit) {
  const peak = Math.max(...power);
  const decibels = power.map((value) => Math.max(10 * Math.log10(value / peak), -80));
  const chart = plot(`Spectrum of ${name}`, line(decibels, { xs: frequencies, range: extent(decibels) }));
  return figure("Spectrum, dB", chart, [number(frequencies[0]), `${number(frequencies.at(-1))} ${unit}`]);
}

function histogram(name, { edges, counts }) {
  return figure("Histogram", plot(`Histogram of ${name}`, bars(counts)), [number(edges[0]), number(edges.at(-1))]);
}

function weights(name, entries) {
  const channelNames = entries.map((entry) => entry.channel);
  const values = entries.map((entry) => entry.weight);
  const titles = values.map((value, i) => `${channelNames[i]}: ${number(value)}`);
  const chart = plot(`Weights of ${name}. ${titles.join(", ")}`, bars(values, titles));
  const namesFit = values.length * Math.max(...channelNames.map((text) => text.length + 1)) <= 36;
  if (namesFit) return figure("Weights", chart, channelNames, "each");

  const strongest = [...values.keys()].sort((a, b) => Math.abs(values[b]) - Math.abs(values[a])).slice(0, 3);
  return figure("Weights", chart, [`strongest: ${strongest.map((i) => channelNames[i]).join(", ")}`]);
}
