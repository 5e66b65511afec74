// Numbers, times and states as people read them.

const whole = new Intl.NumberFormat("en");
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const clock = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "numeric",
});

export function count(n, noun) {
  return `${whole.format(n)} ${noun}${n === 1 ? "" : "s"}`;
}

export function number(value) {
  const size = Math.abs(value);
  return size > 0 && (size < 1e-4 || size >= 1e7) ? value.toExponential(1) : rounded.format(value);
}

/** For values whose small differences matter. */
export function precise(value) {
  return Math.abs(value) < 0.01 ? number(value) : String(Number(value.toPrecision(Math.abs(value) < 1e5 ? 5 : 14)));
}

export function percent(share) {
  return `${number(100 * share)}%`;
}

export function hertz(value) {
  return `${whole.format(value)} Hz`;
}

export function duration(seconds) {
  if (seconds < 1) return `${number(1000 * seconds)} ms`;
  if (seconds < 120) return `${number(seconds)} s`;
  if (seconds < 7200) return `${number(seconds / 60)} min`;
  return `${number(seconds / 3600)} h`;
}

export function moment(timestamp) {
  return clock.format(new Date(timestamp));
}

export function sentence(text) {
  return text.replace(/^[a-z]+(?= )/, (word) => word[0].toUpperCase() + word.slice(1)).replace(/(?<![.?!])$/, ".");
}

export function jobTitle(job) {
  return job.name || `${job.input.format.toUpperCase()} upload`;
}

/** How a file was read, as labelled values. */
export function inputFacts(input) {
  return {
    Format: input.format.toUpperCase(),
    Channels: whole.format(input.channels),
    Samples: whole.format(input.samples),
    "Sample rate": input.sample_rate ? hertz(input.sample_rate) : "unknown",
    Length: input.sample_rate ? duration(input.samples / input.sample_rate) : null,
  };
}

export const stopReasons = {
  smi_plateau: "SMI levelled off",
  tolerance: "the solution stopped changing",
  max_epochs: "it reached its limit of epochs",
  time_limit: "it reached the server's time limit",
};
