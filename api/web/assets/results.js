// What a job found. All its traces follow one timeline and one set of removed components.

import { recall, remember } from "./address.js";
import { jobPath, json } from "./api.js";
import { coalesce } from "./coalesce.js";
import { beforeAndAfter, mixturesAndSources } from "./comparison.js";
import { componentRow } from "./component.js";
import { card, h } from "./dom.js";
import { downloads } from "./downloads.js";
import { attempt } from "./notices.js";
import { player } from "./player.js";
import { signalReader } from "./signals.js";
import { Timeline, timelineControls } from "./timeline.js";

export async function results(job, signal) {
  const { components } = await json(jobPath(job.id, "components"), { signal });
  const indices = components.map(({ index }) => index);
  const reader = signalReader(job, signal);
  const timeline = new Timeline(job.input);
  const outlet = h("div", {});
  const playButton = player(job, timeline, outlet, signal);

  const drifts = job.params.highpass > 0;
  const hideDrift = h("input", { type: "checkbox", id: "hide-drift", checked: drifts });
  const boxes = indices.map((i) => h("input", { type: "checkbox", checked: recall("remove").includes(i) }));
  const removed = () => indices.filter((i) => boxes[i].checked);

  const overview = mixturesAndSources(reader.channelNames, indices, timeline, playButton("Play", "mixtures"));
  const rows = components.map((component, i) =>
    componentRow(component, timeline, [
      playButton("Play", "sources", () => ({ components: i })),
      h("label", { class: "button remove" }, boxes[i], "Remove"),
    ]),
  );
  const playAfter = playButton("Play after", "reconstruction", () => ({ exclude: removed() }));
  const cleaning = beforeAndAfter(reader.channelNames, timeline, playAfter);
  let drawn = {};

  async function draw() {
    const view = { ...timeline.span, hideDrift: hideDrift.checked };
    const exclude = removed();
    const moved = JSON.stringify(view) !== JSON.stringify(drawn.view);
    const [mixtures, sources, cleaned] = await Promise.all([
      moved ? reader.mixtures(view) : drawn.mixtures,
      moved && reader.sources(view),
      exclude.length > 0 && reader.cleaned(view, exclude),
    ]);
    signal.throwIfAborted();

    if (moved) {
      overview.draw(mixtures, sources);
      for (const [i, row] of rows.entries()) row.draw(sources[i]);
    }
    cleaning.draw(mixtures, cleaned, exclude);
    drawn = { view, mixtures };
    remember("rows", view.stop - view.start < timeline.samples ? [view.start, view.stop] : []);
    remember("remove", exclude);
  }
  const redraw = coalesce(() => attempt(outlet, draw));
  for (const control of [timeline, hideDrift, ...boxes]) control.addEventListener("change", redraw);
  await redraw();

  const driftSwitch = h("label", { class: "button", title: "In the traces only" }, hideDrift, "Hide drift");
  const list = rows.map((row) => row.element);
  return [
    h("div", { class: "toolbar" }, timelineControls(timeline, drifts && driftSwitch), outlet),
    overview.element,
    card("components", "Components", "Tick those that are noise or artefacts.", list),
    cleaning.element,
    downloads(job, removed, signal),
  ];
}
