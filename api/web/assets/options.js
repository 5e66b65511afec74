// The form for a job's parameters, built from the server's catalogue.

import { fill, h } from "./dom.js";
import { sentence } from "./words.js";

const layout = {
  name: "layout",
  type: "string",
  choices: ["samples_by_channels", "channels_by_samples"],
  help: "Whether the file's rows are samples or channels",
};

/** The parameters that change how a file is read. */
export const readingParams = ["layout", "channels", "sample_rate", "highpass"];

/** The values that were filled in. Empty ones are left to the server. */
export function formParams(form) {
  return Object.fromEntries(new FormData(form));
}

/** A form's controls: the method, a submit button, and every other parameter folded away. */
export function optionFields(catalogue, submit) {
  const common = catalogue.params.filter((param) => param.name !== "algorithm");
  const preferred = catalogue.params.find((param) => param.name === "algorithm")?.default;
  const method = h(
    "select",
    { name: "algorithm", onchange: showMethod },
    catalogue.algorithms.map(({ name }) => h("option", { selected: name === preferred }, name)),
  );
  const summary = h("p", { class: "hint" });
  const own = h("div", { class: "fields" });

  function showMethod() {
    const algorithm = catalogue.algorithms[method.selectedIndex];
    const params = (algorithm.params ?? []).filter((param) => !common.some(({ name }) => name === param.name));
    summary.textContent = sentence(algorithm.summary);
    fill(own, params.map(field));
  }
  showMethod();

  return [
    h("div", { class: "method" }, h("label", { class: "field" }, "Method", method), submit, summary),
    h(
      "details",
      {},
      h("summary", {}, "More options"),
      h("div", { class: "fields" }, [...common, layout].map(field)),
      own,
    ),
  ];
}

function field(param) {
  return h(
    "label",
    { class: "field" },
    h("code", {}, param.name),
    control(param),
    h("small", {}, sentence(param.help)),
  );
}

function control({ name, type, choices, min, max, default: preset }) {
  const options = type === "boolean" ? ["true", "false"] : choices;
  if (options?.length) {
    return h(
      "select",
      { name },
      h("option", { value: "" }, "default"),
      options.map((option) => h("option", {}, option)),
    );
  }
  const step = { integer: 1, number: "any" }[type];
  return h("input", { name, type: step ? "number" : "text", step, min, max, placeholder: preset ?? "default" });
}
