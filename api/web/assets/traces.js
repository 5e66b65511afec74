// Signals drawn one above another, on the timeline's span.

import { axis } from "./charts.js";
import { fill, h } from "./dom.js";
import { zoomable } from "./timeline.js";

/** A named row for each signal, with a time axis below. draw takes a plot for each row. */
export function traces(names, timeline, rowClass = () => "") {
  const lanes = names.map((_, i) => h("div", { class: `lane ${rowClass(i)}` }));
  const labels = names.map((name, i) => h("span", { class: rowClass(i), title: name }, h("bdi", {}, name)));
  const element = h(
    "div",
    { class: names.length > 12 ? "traces many" : "traces" },
    h("div", { class: "names" }, labels),
    zoomable(h("div", {}, lanes), timeline),
    axis([]),
  );

  function draw(plots) {
    for (const [i, lane] of lanes.entries()) fill(lane, plots[i]);
    element.lastChild.replaceWith(axis(timeline.ticks(5)));
  }
  return { element, draw };
}
