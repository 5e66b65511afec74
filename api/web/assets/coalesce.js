/**
 * Wraps work so that one run goes at a time. Calls that come meanwhile lead to a single further
 * run, so answers never overtake each other and a dragged slider does not flood the server.
 */
export function coalesce(work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    try {
      while (wanted) {
        wanted = false;
        await work();
      }
    } finally {
      running = false;
    }
  };
}
