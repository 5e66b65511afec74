// Signals drawn one above another, on the timeline's span.

import { fill, h } from "./dom.js";
import { zoomable } from "./timeline.js";

/** A named row for each signal, with a time axis below. draw takes a plot for each row. */
export function traces(names, timeline, rowClass = () => "") {
  const lanes = names.map((_, i) => h("div", { class: `lane ${rowClass(i)}` }));
  const labels = names.map((name, i) => h("span", { class: rowClass(i), title: name }, h("bdi", {}, name)));
  const axis = h("div", { class: "axis" });
  const element = h(
    "div",
    { class: names.length > 12 ? "traces many" : "traces" },
    h("div", { class: "names" }, labels),
    zoomable(h("div", {}, lanes), timeline),
    axis,
  );

  function draw(plots, ticks) {
    for (const [i, lane] of lanes.entries()) fill(lane, plots[i]);
    fill(
      axis,
      ticks.map((tick) => h("span", {}, tick)),
    );
  }
  return { element, draw };
}
