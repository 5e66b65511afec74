// One job: its state while it runs, and its results once it has succeeded.

import { jobLink } from "./address.js";
import { events, isActive, jobPath, json, Refusal, request } from "./api.js";
import { card, facts, fill, h } from "./dom.js";
import { refreshJobList, statusBadge } from "./job-list.js";
import { actionButton, attempt, errorNotice, warningNotices, whileBusy } from "./notices.js";
import { formParams, optionFields, readingParams } from "./options.js";
import { results } from "./results.js";
import { training } from "./training.js";
import { duration, inputFacts, jobTitle } from "./words.js";

export function jobView(id, signal) {
  const header = h("header", { class: "job" });
  const status = h("span", { role: "status" });
  const outlet = h("div", {});
  const refit = h("div", {});
  const found = h("div", {});
  const history = training(id, signal);
  let shownStatus;

  function show(job) {
    history.update(job);
    if (job.status === shownStatus) return;
    shownStatus = job.status;
    const hadFocus = header.contains(document.activeElement);
    document.title = `${jobTitle(job)} · unmix`;
    fill(
      header,
      h("div", { class: "title" }, h("h1", {}, jobTitle(job)), fill(status, statusBadge(job)), actions(job)),
      facts(jobFacts(job)),
      job.error && errorNotice(job.error.message),
      warningNotices(job.warnings),
    );
    refreshJobList();
    if (hadFocus) header.querySelector("button").focus();
    if (job.status === "succeeded") attempt(found, () => showResults(job));
  }

  async function showResults(job) {
    fill(found, h("progress", { "aria-label": "Loading the results" }));
    fill(found, await results(job, signal));
  }

  function actions(job) {
    const cancel = async () => show(await json(jobPath(id, "cancel"), { method: "POST", signal }));
    const again = async () => {
      fill(refit, !refit.firstChild && refitCard(job, await json("algorithms", { signal }), signal));
      refit.querySelector("select")?.focus();
    };
    const remove = async () => {
      if (!confirm(`Delete “${jobTitle(job)}” and its results from the server?`)) return;
      await request(jobPath(id), { method: "DELETE" });
      location.hash = "#/";
    };
    return h(
      "div",
      { class: "actions" },
      isActive(job)
        ? actionButton("Cancel", { id: "cancel" }, outlet, cancel)
        : actionButton("Fit again", { id: "again" }, outlet, again),
      actionButton("Delete", { id: "delete", class: "danger" }, outlet, remove),
    );
  }

  const connection = h("div", {});
  attempt(connection, () => follow(id, signal, show, connection));
  return [header, connection, outlet, refit, found, history.element];
}

/** Calls show with the job until it ends, and waits out a restart of the server. */
async function follow(id, signal, show, outlet) {
  while (!signal.aborted) {
    try {
      for await (const job of events(id, signal)) {
        if (outlet.firstChild) refreshJobList();
        fill(outlet);
        show(job);
        if (!isActive(job)) return;
      }
    } catch (error) {
      if (signal.aborted || (error instanceof Refusal && error.status < 429)) throw error;
      fill(outlet, warningNotices([{ message: "The server is not answering. Trying again; the job is not lost." }]));
    }
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

function jobFacts(job) {
  return {
    ...inputFacts(job.input),
    Method: job.algorithm,
    Components: job.result?.n_components,
    "Fitted in": job.result && duration((new Date(job.finished_at) - new Date(job.started_at)) / 1000),
  };
}

function refitCard(job, catalogue, signal) {
  const outlet = h("div", {});
  const submit = h("button", { type: "submit", class: "primary" }, "Separate");
  const form = h("form", { onsubmit: start }, optionFields(catalogue, submit), outlet);
  for (const name of readingParams) form.elements[name].value = job.params[name] ?? "";

  function start(event) {
    event.preventDefault();
    whileBusy(submit, outlet, async () => {
      const query = { ...formParams(form), from_job: job.id };
      location.hash = jobLink((await json("jobs", { method: "POST", query, signal })).id);
    });
  }
  return card("refit", "Fit again", "Starts a new job on the same upload.", form);
}
