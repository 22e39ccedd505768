/**
 * Makes calls with the same key share one run of `work` while it is under way. Nothing is kept afterwards.
 * `fetch` of lru-cache would give each run a place in the cache, so made-up keys could push real ones out.
 */
export function singleFlight<Rest extends unknown[], Value>(
  work: (key: string, ...rest: Rest) => Promise<Value>,
): typeof work {
  const running = new Map<string, Promise<Value>>()
  return (key, ...rest) => {
    const run = running.get(key) ?? work(key, ...rest).finally(() => running.delete(key))
    running.set(key, run)
    return run
  }
}
