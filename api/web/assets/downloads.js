import { blob, jobPath } from "./api.js";
import { card, h } from "./dom.js";
import { actionButton } from "./notices.js";

/** removed() gives the components that the cleaned recording is to be without. */
export function downloads(job, removed, signal) {
  const outlet = h("div", {});
  const formats = ["csv", "json", "npy", ...(job.input.sample_rate ? ["wav", "edf", "bdf"] : [])];
  const own = job.input.format === "flac" ? "wav" : job.input.format;
  const format = h(
    "select",
    { id: "format" },
    formats.map((name) => h("option", { value: name, selected: name === own }, name.toUpperCase())),
  );
  const stem = (job.name || "recording").replace(/\.\w+(\.gz)?$/, "");

  // A plain link could not carry the API key, nor show a refusal.
  async function save(part, query, name) {
    const href = URL.createObjectURL(await blob(jobPath(job.id, part), { query, signal }));
    h("a", { href, download: `${stem}-${name}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  const cleaned = () => save("reconstruction", { format: format.value, exclude: removed() }, `cleaned.${format.value}`);
  const sources = () => save("sources", { format: format.value }, `sources.${format.value}`);
  const model = () => save("model", {}, "model.json");

  return card(
    "downloads",
    "Download",
    "The whole recording, whatever the zoom. The model is JSON.",
    h(
      "div",
      { class: "actions" },
      h("label", { class: "inline" }, "Format", format),
      actionButton("Cleaned recording", { id: "save-cleaned", class: "primary" }, outlet, cleaned),
      actionButton("Sources", { id: "save-sources" }, outlet, sources),
      actionButton("Model", { id: "save-model" }, outlet, model),
    ),
    outlet,
  );
}
