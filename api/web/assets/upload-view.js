// The first view: choose a file, see how it will be read, and start.

import { jobLink } from "./address.js";
import { blob, json, upload } from "./api.js";
import { card, facts, fill, h } from "./dom.js";
import { actionButton, attempt, errorNotice, warningNotices, whileBusy } from "./notices.js";
import { formParams, optionFields, readingParams } from "./options.js";
import { inputFacts, precise } from "./words.js";

const examples = [
  { label: "Try an EEG with blinks", name: "eeg", format: "edf" },
  { label: "Try mixed voices", name: "voices", format: "wav" },
];

export function uploadView(signal) {
  const chosen = h("div", {});
  const outlet = h("div", {});

  async function choose(files) {
    if (!files.length) return;
    fill(chosen, fileCard(files, await json("algorithms", { signal }), signal));
    zone.classList.add("compact");
    chosen.querySelector("[type=submit]").focus({ preventScroll: true });
  }

  async function chooseExample({ name, format }) {
    const data = await blob("example", { query: { name, format }, signal });
    await choose([new File([data], `${name}.${format}`)]);
  }

  const picker = h("input", { type: "file", multiple: true, hidden: true });
  const zone = h(
    "section",
    { class: "drop" },
    h("img", { src: "assets/icon.svg", alt: "", width: 56, height: 56 }),
    h("h1", {}, "Drop a recording to separate its sources"),
    h("p", { class: "hint" }, "CSV, JSON, NPY, WAV, FLAC, EDF or BDF. For separate microphones, one file each."),
    h(
      "div",
      { class: "actions" },
      h("button", { type: "button", class: "primary", onclick: () => picker.click() }, "Choose files"),
      examples.map((example) =>
        actionButton(example.label, { id: `example-${example.name}` }, outlet, () => chooseExample(example)),
      ),
    ),
    picker,
  );

  const take = (files) => attempt(outlet, () => choose([...files]));
  picker.addEventListener("change", () => {
    take(picker.files);
    picker.value = ""; // so that the same file, once mended, can be chosen again
  });
  addEventListener("drop", (event) => take(event.dataTransfer.files), { signal });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, () => zone.classList.toggle("over", type === "dragover"), { signal });
  }
  return [zone, outlet, chosen];
}

function fileCard(files, catalogue, signal) {
  const reading = h("div", { id: "reading" });
  const outlet = h("div", {});
  const submit = h("button", { type: "submit", class: "primary" }, "Separate");
  const form = h("form", { onsubmit: start, onchange: changed }, optionFields(catalogue, submit), outlet);
  let inspection = new AbortController();

  function inspect() {
    inspection.abort();
    inspection = new AbortController();
    const params = formParams(form);
    const query = Object.fromEntries(readingParams.map((name) => [name, params[name]]));
    attempt(reading, async () => {
      fill(reading, h("progress", { "aria-label": "Reading the file" }));
      fill(reading, describe(await upload("inspect", files, query, AbortSignal.any([signal, inspection.signal]))));
    });
  }

  function changed(event) {
    if (readingParams.includes(event.target.name)) inspect();
  }

  function start(event) {
    event.preventDefault();
    whileBusy(submit, outlet, async () => {
      location.hash = jobLink((await upload("jobs", files, formParams(form), signal)).id);
    });
  }

  inspect();
  return card("file", files.map((file) => file.name).join(", "), "How it will be read.", reading, form);
}

function describe(input) {
  const aside = new Map(input.set_aside.map(({ channel, reason }) => [channel, reason]));
  const cell = (tag, column, ...content) => h(tag, { class: aside.has(column) && "aside" }, content);
  const heading = (name, i) => cell("th", i, name, aside.has(i) && h("small", {}, "set aside"));
  const row = (values) => values.map((value, i) => cell("td", i, value === null ? "" : precise(value)));
  const table = h(
    "table",
    {},
    h("thead", {}, h("tr", {}, input.channel_names.map(heading))),
    h(
      "tbody",
      {},
      input.preview.map((values) => h("tr", {}, row(values))),
    ),
  );
  return [
    facts(inputFacts(input)),
    h("div", { class: "preview", tabindex: 0, role: "region", "aria-label": "The first rows" }, table),
    warningNotices(input.warnings),
    input.refusal && errorNotice(input.refusal),
  ];
}
