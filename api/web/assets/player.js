// Buttons that play a signal. One plays at a time.

import { blob, jobPath } from "./api.js";
import { actionButton } from "./notices.js";

const lowestAudioRate = 4000;

/** Returns a maker of buttons that play the timeline's span of a part of the job. It makes none unless the job is audio. */
export function player(job, timeline, outlet, signal) {
  const audio = new Audio();
  let playing;

  function stop() {
    audio.pause();
    URL.revokeObjectURL(audio.src);
    if (playing) playing.ariaPressed = "false";
    playing = undefined;
  }
  audio.onended = stop;
  signal.addEventListener("abort", stop);

  async function toggle(button, part, query) {
    if (playing === button) return stop();
    const sound = await blob(jobPath(job.id, part), { query: { ...query, ...timeline.span, format: "wav" }, signal });
    stop();
    audio.src = URL.createObjectURL(sound);
    await audio.play();
    playing = button;
    button.ariaPressed = "true";
  }

  return (label, part, query = () => ({})) => {
    if ((job.input.sample_rate ?? 0) < lowestAudioRate) return null;
    const attributes = { class: "play", "aria-pressed": "false" };
    const button = actionButton(label, attributes, outlet, () => toggle(button, part, query()));
    return button;
  };
}
