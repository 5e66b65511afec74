// SMI and the losses by epoch, redrawn as the job runs.

import { isActive, jobPath, json } from "./api.js";
import { extent, figure, fraction, line, plot } from "./charts.js";
import { coalesce } from "./coalesce.js";
import { card, fill, h } from "./dom.js";
import { attempt } from "./notices.js";
import { count, precise, stopReasons } from "./words.js";

export function training(id, signal) {
  const state = h("p", {});
  const bar = h("progress", { "aria-label": "Training" });
  const charts = h("div", { class: "curves" });
  const outlet = h("div", {});
  const hint = "SMI measures how much the sources still depend on each other. Lower is better.";
  const element = card("training", "Training", hint, state, bar, charts, outlet);
  element.hidden = true;
  let job;

  async function draw() {
    const { epochs } = await json(jobPath(id, "history"), { query: { points: 400 }, signal });
    const names = new Set(["smi", ...epochs.flatMap(Object.keys)]);
    names.delete("epoch");
    const best = (job.result ?? job.progress).best_epoch;
    fill(charts, epochs.length > 1 && [...names].map((name) => curve(epochs, name, best)));
  }
  const redraw = coalesce(() => attempt(outlet, draw));

  function update(latest) {
    job = latest;
    element.hidden = false;
    bar.hidden = !isActive(job);
    state.textContent = describe(job);
    if (job.progress.epoch > 0 || job.result) redraw();
  }
  return { element, update };
}

function describe({ status, progress, result }) {
  if (result) {
    const stopped = `Stopped after ${count(result.epochs, "epoch")}, because ${stopReasons[result.stop_reason]}.`;
    return `${stopped} The model is that of epoch ${result.best_epoch}, with SMI ${precise(result.smi)}.`;
  }
  if (status === "queued") return "Waiting for a worker.";
  if (status !== "running") return `Ended after ${count(progress.epoch, "epoch")}, with no model.`;
  if (progress.epoch === 0) return "Preparing the data.";
  return `${count(progress.epoch, "epoch")} so far, of at most ${count(progress.max_epochs, "epoch")}.`;
}

function curve(epochs, name, best) {
  const xs = epochs.map((row) => row.epoch);
  const ys = epochs.map((row) => row[name]);
  const range = extent(ys);
  const title = name === "smi" ? "SMI" : name.replaceAll("_", " ");
  const at = fraction(best, [xs[0], xs.at(-1)]);
  const marker = h(
    "div",
    { class: at > 0.5 ? "best late" : "best", style: `left: ${100 * at}%` },
    name === "smi" && h("span", {}, `best: epoch ${best}`),
  );
  const chart = h(
    "div",
    { class: name === "smi" ? "curve colour-0" : "curve colour-1" },
    h("div", { class: "scale" }, h("span", {}, precise(range[1])), h("span", {}, precise(range[0]))),
    h("div", { class: "area" }, plot(`${title} by epoch`, line(ys, { xs, range })), best > 0 && marker),
  );
  return figure(title, chart, [xs[0], "epoch", xs.at(-1)]);
}
