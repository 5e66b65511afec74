// Shows the view that the address names.

import { currentJob } from "./address.js";
import { fill } from "./dom.js";
import { refreshJobList } from "./job-list.js";
import { jobView } from "./job-view.js";
import { askForKey } from "./key.js";
import { uploadView } from "./upload-view.js";

const main = document.querySelector("main");
let view = new AbortController();

function show() {
  view.abort();
  view = new AbortController();
  document.title = "unmix";
  const id = currentJob();
  fill(main, id ? jobView(id, view.signal) : uploadView(view.signal));
  refreshJobList();
}

addEventListener("hashchange", () => {
  show();
  main.focus();
  scrollTo(0, 0);
});

document.getElementById("change-key").addEventListener("click", async () => {
  if (await askForKey("Whoever runs the server can give you a key, if it needs one.")) show();
});

// A file that is dropped where nothing takes it would otherwise replace the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => event.preventDefault());

show();
