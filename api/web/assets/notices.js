import { fill, h } from "./dom.js";
import { sentence } from "./words.js";

export function errorNotice(message) {
  return h("p", { class: "notice error", role: "alert" }, sentence(message));
}

/** A long list shows its first few and folds the rest. */
export function warningNotices(warnings) {
  const notices = (warnings ?? []).map((warning) => h("p", { class: "notice warning" }, sentence(warning.message)));
  if (notices.length <= 4) return notices;
  const rest = notices.splice(3);
  return [notices, h("details", {}, h("summary", {}, `${rest.length} more warnings`), rest)];
}

/** Runs work, and shows in outlet why it failed, if it does. */
export async function attempt(outlet, work) {
  try {
    fill(outlet);
    await work();
  } catch (error) {
    if (error.name !== "AbortError") fill(outlet, errorNotice(error.message));
  }
}

/** Runs work for a button, which looks busy meanwhile but keeps the keyboard's focus. */
export async function whileBusy(button, outlet, work) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  await attempt(outlet, work);
  button.ariaBusy = "false";
}

export function actionButton(label, attributes, outlet, work) {
  const button = h("button", { type: "button", ...attributes, onclick: () => whileBusy(button, outlet, work) }, label);
  return button;
}
