// Calls to the public API. Paths are relative, so the page also works behind a proxy's prefix.

import { apiKey, askForKey } from "./key.js";

/** An answer from the server that says no. Its message names the cause and the cure. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Sends a request and returns its successful response. Where a key is needed, it asks for one. */
export async function request(path, { query = {}, ...options } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => String(value ?? "") !== ""));
  const key = apiKey();
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const response = await fetch(`${path}?${search}`, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server cannot be reached. Check that it is running.");
  });
  if (response.ok) return response;

  const problem = await response.json().catch(() => ({}));
  if (response.status !== 401) {
    throw new Refusal(response.status, problem.detail ?? `The server answered with status ${response.status}.`);
  }
  const reason = key ? "The server did not accept this key." : "This server needs an API key.";
  if (apiKey() !== key || (await askForKey(reason))) return request(path, { query, ...options });
  throw new Refusal(401, `${reason} Enter one with the “API key” button.`);
}

export async function json(path, options) {
  return (await request(path, options)).json();
}

export async function blob(path, options) {
  return (await request(path, options)).blob();
}

export function jobPath(id, part) {
  return `jobs/${encodeURIComponent(id)}${part ? `/${part}` : ""}`;
}

export function upload(path, files, query, signal) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  return json(path, { method: "POST", body, query, signal });
}

export function isActive(job) {
  return job.status === "queued" || job.status === "running";
}

/** Yields the job at each change, until it ends or the stream breaks. */
export async function* events(id, signal) {
  // EventSource cannot send a key.
  const response = await request(jobPath(id, "events"), { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice("data:".length)));
  }
}
