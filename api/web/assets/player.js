// Buttons that play a signal. One plays at a time.

import { blob } from "./api.js";
import { actionButton } from "./notices.js";

export function isAudio(input) {
  return input.sample_rate >= 4000;
}

/** Returns a maker of play buttons for one view. Each plays the timeline's span of what source() names. */
export function player(timeline, outlet, signal) {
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

  async function toggle(button, { path, query }) {
    if (playing === button) return stop();
    const sound = await blob(path, { query: { ...query, ...timeline.span, format: "wav" }, signal });
    stop();
    audio.src = URL.createObjectURL(sound);
    await audio.play();
    playing = button;
    button.ariaPressed = "true";
  }

  return (label, source) => {
    const attributes = { class: "play", "aria-pressed": "false" };
    const button = actionButton(label, attributes, outlet, () => toggle(button, source()));
    return button;
  };
}
