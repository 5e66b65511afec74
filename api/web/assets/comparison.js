// The two cards that set signals beside each other.

import { colour, line, plot, traceRange } from "./charts.js";
import { card, fill, h } from "./dom.js";
import { traces } from "./traces.js";

export function mixturesAndSources(channelNames, components, timeline, playMixtures) {
  const left = traces(channelNames, timeline);
  const right = traces(components.map(String), timeline, colour);
  const side = (id, title, content, play) => h("div", { id }, h("header", {}, h("h3", {}, title), play), content);
  const sides = [side("mixtures", "Mixtures", left.element, playMixtures), side("sources", "Sources", right.element)];

  function draw(mixtures, sources) {
    left.draw(mixtures.map((values, i) => plot(`Channel ${channelNames[i]}`, line(values))));
    right.draw(sources.map((values, i) => plot(`Source ${i}`, line(values))));
  }
  const element = card("signals", "Signals", "Drag across a trace to zoom in.", h("div", { class: "sides" }, sides));
  return { element, draw };
}

export function beforeAndAfter(channelNames, timeline, playAfter) {
  const channels = traces(channelNames, timeline);
  const legend = h("p", { class: "legend" });

  function overlay(before, after, name) {
    const range = traceRange([...before, ...after]);
    const lines = [line(before, { range, kind: "before" }), line(after, { range, kind: "after" })];
    return plot(`Channel ${name} before and after`, lines);
  }

  function draw(before, after, removed) {
    channels.element.hidden = removed.length === 0;
    if (channels.element.hidden) {
      fill(legend, "Tick “Remove” on a component to see the recording without it.");
      return;
    }
    const label = `After removing ${removed.length === 1 ? "component" : "components"} ${removed.join(", ")}`;
    fill(legend, h("span", { class: "before" }, "Before"), h("span", { class: "after" }, label), playAfter);
    channels.draw(channelNames.map((name, i) => overlay(before[i], after[i], name)));
  }
  return { element: card("cleaning", "Before and after", null, legend, channels.element), draw };
}
