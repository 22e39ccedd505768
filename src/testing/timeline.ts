import type { Hookwell } from '../hookwell.js'

/** It stands still until it is advanced, and adds no jitter, so `advance('1m')` reaches a retry due in 1m. */
export class TestClock {
  time = Date.now()
  readonly now = () => this.time
  readonly chance = () => 0
}

/**
 * Moves the clock to `end`, stopping to drain wherever something falls due, so that a retry's own retry
 * happens too. `drain` returns how soon it has more to do, retries aside.
 */
export async function runUntil(
  end: number,
  clock: TestClock,
  deliveries: Hookwell['deliveries'],
  drain: () => Promise<number>,
): Promise<void> {
  for (let waitMs = await drain(); clock.time < end; waitMs = await drain()) {
    clock.time = Math.min(end, clock.time + Math.max(1, waitMs), await nextRetry(deliveries, clock.time))
  }
}

async function nextRetry(deliveries: Hookwell['deliveries'], now: number): Promise<number> {
  let earliest = Number.POSITIVE_INFINITY
  let cursor: string | undefined
  do {
    const page = await deliveries.list({ status: 'pending', limit: 250, cursor })
    const times = page.data.map(({ nextAttemptAt }) => Date.parse(nextAttemptAt ?? ''))
    earliest = Math.min(earliest, ...times.filter((time) => time > now))
    cursor = page.next ?? undefined
  } while (cursor)
  return earliest
}
