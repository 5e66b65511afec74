import { currentJob, jobLink } from "./address.js";
import { isActive, json } from "./api.js";
import { coalesce } from "./coalesce.js";
import { fill, h } from "./dom.js";
import { attempt } from "./notices.js";
import { jobTitle, moment } from "./words.js";

const pageSize = 20;
const list = h("ul", {});
const outlet = h("div", {});
const more = h("button", { type: "button", class: "quiet", hidden: true, onclick: showMore }, "Show older jobs");
let pages = 1;
let timer;

fill(document.getElementById("job-list"), list, more, outlet);

export const refreshJobList = coalesce(() => attempt(outlet, load));

function showMore() {
  pages++;
  refreshJobList();
}

async function load() {
  const jobs = [];
  let cursor;
  do {
    const page = await json("jobs", { query: { limit: pageSize, cursor } });
    jobs.push(...page.jobs);
    cursor = page.next_cursor;
  } while (cursor && jobs.length < pages * pageSize);

  const focused = list.querySelector(":focus")?.href;
  fill(list, jobs.length ? jobs.map(item) : h("li", { class: "hint" }, "None yet."));
  [...list.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  more.hidden = !cursor;

  clearTimeout(timer);
  if (jobs.some(isActive)) timer = setTimeout(refreshJobList, 2000);
}

function item(job) {
  const link = h(
    "a",
    { href: jobLink(job.id), "aria-current": job.id === currentJob() && "page" },
    h("span", { class: "name" }, jobTitle(job)),
    statusBadge(job),
    h("small", {}, `${job.algorithm} · ${moment(job.created_at)}`),
  );
  return h("li", {}, link);
}

export function statusBadge(job) {
  return h("span", { class: `status ${job.status}` }, job.status);
}
