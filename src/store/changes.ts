import { inBackground } from '../background.js'
import type { Clock } from '../values/clock.js'

/**
 * How a cache learns of other processes' changes, each of which raises a version in `meta` as it commits.
 * `catchUp` reads that version and corrects the cache if it differs, as it also does after a restore. The cache
 * may then be used without a query for `freshMs` from when that read began. There is no timer.
 */
export class ChangeFeed {
  #last: { readAt?: number; reading?: Promise<void> | undefined } = {}

  constructor(
    private readonly freshMs: number,
    private readonly catchUp: () => Promise<void>,
    private readonly clock: Clock = { now: () => performance.now() },
  ) {}

  /** Whether the cache may be used now, and for `ms` more. */
  isFresh(ms = 0): boolean {
    const { readAt } = this.#last
    return readAt !== undefined && Math.abs(this.clock.now() - readAt) + ms < this.freshMs
  }

  /** Requests that come together share one read. */
  refresh(): Promise<void> {
    const [last, confirm] = [this.#last, this.beginRead()]
    last.reading ??= inBackground(this.catchUp)
      .then(confirm)
      .finally(() => {
        last.reading = undefined
      })
    return last.reading
  }

  /** Like `refresh`, but by a read that begins after this call, and so sees all that the caller has committed. */
  async refreshAnew(): Promise<void> {
    await this.#last.reading?.catch(() => {})
    await this.refresh()
  }

  /** Call it after a change that this process made. A read that began before it does not count. */
  expire(): void {
    this.#last = {}
  }

  /** Call it before a read, and call its result once the cache agrees with what was read. */
  beginRead(): () => void {
    const [last, readAt] = [this.#last, this.clock.now()]
    return () => Object.assign(last, { readAt })
  }
}
