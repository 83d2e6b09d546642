/**
 * Wraps an async job so that calls made while it runs lead to one more run, after it.
 * The wrapper resolves when no run is left.
 */
export function latest(job, onFailure) {
  let running = null;
  let again = false;
  const drain = async () => {
    while (again) {
      again = false;
      await job().catch(onFailure);
    }
    running = null;
  };
  return () => {
    again = true;
    return (running ??= drain());
  };
}
