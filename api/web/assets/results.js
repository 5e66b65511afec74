// What a job found: mixtures beside sources, each component, and the recording before and after cleaning.

import { recall, remember } from "./address.js";
import { jobPath, json } from "./api.js";
import { colour, extent, line, plot } from "./charts.js";
import { coalesce } from "./coalesce.js";
import { componentRow } from "./component.js";
import { card, fill, h } from "./dom.js";
import { downloads } from "./downloads.js";
import { attempt } from "./notices.js";
import { isAudio, player } from "./player.js";
import { Timeline, timelineControls } from "./timeline.js";
import { traces } from "./traces.js";

export async function results(job, signal) {
  const summary = await json(jobPath(job.id, "components"), { signal });
  const indices = [...summary.components.keys()];
  const aside = new Set(job.input.set_aside.map(({ channel }) => channel));
  const fitted = (columns) => columns.filter((_, channel) => !aside.has(channel));
  const channelNames = fitted(job.input.channel_names);
  const timeline = new Timeline(job.input);
  const outlet = h("div", {});

  const makePlayButton = player(timeline, outlet, signal);
  const playButton = (label, part, query = () => ({})) =>
    isAudio(job.input) && makePlayButton(label, () => ({ path: jobPath(job.id, part), query: query() }));

  const boxes = indices.map((i) => h("input", { type: "checkbox", checked: recall("remove").includes(i) }));
  const removed = () => indices.filter((i) => boxes[i].checked);
  const rows = summary.components.map((component, i) =>
    componentRow(component, timeline, [
      playButton("Play", "sources", () => ({ components: i })),
      h("label", { class: "button remove" }, boxes[i], "Remove"),
    ]),
  );
  const mixtures = traces(channelNames, timeline);
  const sources = traces(indices.map(String), timeline, colour);
  const cleaning = traces(channelNames, timeline);
  const legend = h("p", { class: "legend" });
  let shown = { span: "" };

  /** Fetches a span of signals, thinned for drawing, as one array for each column. */
  async function columns(part, query) {
    const points = channelNames.length > 32 ? 600 : 1600;
    const { data } = await json(jobPath(job.id, part), { query: { ...query, points, format: "json" }, signal });
    return data[0].map((_, column) => data.map((row) => row[column]));
  }

  async function draw() {
    const { span } = timeline;
    const [ticks, ends, exclude] = [timeline.ticks(5), timeline.ticks(2), removed()];
    const moved = shown.span.start !== span.start || shown.span.stop !== span.stop;
    const [before, separated, after] = await Promise.all([
      moved ? columns("mixtures", span).then(fitted) : shown.before,
      moved && columns("sources", span),
      exclude.length > 0 && columns("reconstruction", { ...span, exclude }).then(fitted),
    ]);
    signal.throwIfAborted();
    shown = { span, before };
    timeline.save();
    remember("remove", exclude);

    if (moved) {
      mixtures.draw(
        before.map((values, i) => plot(`Channel ${channelNames[i]}`, line(values))),
        ticks,
      );
      sources.draw(
        separated.map((values, i) => plot(`Source ${i}`, line(values))),
        ticks,
      );
      for (const [i, row] of rows.entries()) row.draw(separated[i], ends);
    }
    cleaning.element.hidden = !after;
    fill(legend, after ? key(exclude) : "Tick “Remove” on a component to see the recording without it.");
    if (after) {
      cleaning.draw(
        before.map((values, i) => overlay(channelNames[i], values, after[i])),
        ticks,
      );
    }
  }

  function key(exclude) {
    return [
      h("span", { class: "before" }, "Before"),
      h("span", { class: "after" }, `After removing ${exclude.join(", ")}`),
      playAfter,
    ];
  }
  const playAfter = playButton("Play after", "reconstruction", () => ({ exclude: removed() }));

  const redraw = coalesce(() => attempt(outlet, draw));
  timeline.addEventListener("change", redraw);
  for (const box of boxes) box.addEventListener("change", redraw);
  await redraw();

  const side = (id, title, content, play) => h("div", { id }, h("header", {}, h("h3", {}, title), play), content);
  return [
    h("div", { class: "toolbar" }, timelineControls(timeline), outlet),
    card(
      "signals",
      "Signals",
      "Drag across a trace to zoom in.",
      h(
        "div",
        { class: "sides" },
        side("mixtures", "Mixtures", mixtures.element, playButton("Play", "mixtures")),
        side("sources", "Sources", sources.element),
      ),
    ),
    card(
      "components",
      "Components",
      "Tick those that are noise or artefacts.",
      rows.map((row) => row.element),
    ),
    card("cleaning", "Before and after", null, legend, cleaning.element),
    downloads(job, removed, signal),
  ];
}

function overlay(name, before, after) {
  const range = extent([...before, ...after]);
  const lines = [line(before, { range, kind: "before" }), line(after, { range, kind: "after" })];
  return plot(`Channel ${name} before and after`, lines);
}
