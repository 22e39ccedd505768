import type { Destination } from './destinations.js'
import type { Job } from './targets/target.js'

const PACE_WINDOW_MS = 50
const MAX_AHEAD = 256

/** What this process is doing for one endpoint. */
export class Lane {
  /** Undefined until its settings have been read, and again when they are known to have changed. */
  destination: Destination | undefined
  /** Rises with each change made in this process, so that a read or claim that it overtook is not used. */
  generation = 0
  /** A handler that only other processes have. */
  foreign = false
  /** After a 410, the first plan that is sure to know of it. Claims from earlier ones are not started. */
  trustsPlan = 0
  running = 0
  /** Claimed ahead, and not yet started. */
  waiting: Job[] = []
  /** For a rate limit or a batch that is still filling. */
  timer: NodeJS.Timeout | undefined
  usedAt = performance.now()

  #windowStart = 0
  #inWindow = 0
  #inLastWindow = 0

  constructor(readonly endpoint: number) {}

  get timingOut(): boolean {
    return this.destination?.row.timingOut === 1
  }

  /** The most attempts at once. */
  get cap(): number {
    if (!this.destination) return 0
    return this.timingOut || this.destination.row.ordered ? 1 : this.destination.settings.concurrency
  }

  /**
   * How much to claim beyond the cap: what it finished in the last 50 ms. That keeps a fast endpoint busy
   * during the round trip to the database, and is nothing for a slow one.
   */
  ahead(now: number): number {
    const { row, settings } = this.destination ?? {}
    if (!row || !settings || row.ordered || row.timingOut || settings.rateLimit || settings.batch) return 0
    this.#slide(now)
    return Math.min(MAX_AHEAD, Math.max(this.#inWindow, this.#inLastWindow))
  }

  noteSuccess(now: number): void {
    this.#slide(now)
    this.#inWindow++
  }

  noteFailure(): void {
    this.#inWindow = 0
    this.#inLastWindow = 0
  }

  #slide(now: number): void {
    const age = now - this.#windowStart
    if (age < PACE_WINDOW_MS) return
    this.#inLastWindow = age < 2 * PACE_WINDOW_MS ? this.#inWindow : 0
    this.#inWindow = 0
    this.#windowStart = now
  }
}
