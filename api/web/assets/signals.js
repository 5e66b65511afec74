// Fetches a job's signals for drawing.

import { jobPath, json } from "./api.js";
import { withoutDrift } from "./drift.js";

/** Each signal comes as one array for each column, thinned to about the width of the screen. */
export function signalReader(job, signal) {
  const aside = new Set(job.input.set_aside.map(({ channel }) => channel));
  const fitted = (columns) => columns.filter((_, channel) => !aside.has(channel));
  const channelNames = fitted(job.input.channel_names);
  const points = channelNames.length > 32 ? 600 : 1600;

  async function read(part, { start, stop, hideDrift }, exclude) {
    const query = { start, stop, exclude, points, format: "json" };
    const { data } = await json(jobPath(job.id, part), { query, signal });
    const columns = data[0].map((_, column) => data.map((row) => row[column]));
    if (!hideDrift) return columns;
    const period = (job.input.sample_rate / job.params.highpass) * (data.length / (stop - start));
    return columns.map((values) => withoutDrift(values, Math.max(Math.round(period), 6)));
  }

  return {
    channelNames,
    sources: (view) => read("sources", view),
    mixtures: (view) => read("mixtures", view).then(fitted),
    cleaned: (view, exclude) => read("reconstruction", view, exclude).then(fitted),
  };
}
