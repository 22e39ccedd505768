import type { Context } from '../../context.js'
import type { Lease, Outcome } from '../../store/records.js'
import { deliveryId } from '../../values/ids.js'
import type { Attempt } from '../attempts/attempt.js'

/** An outcome that the store has not yet taken. */
export interface Unrecorded {
  outcome: Outcome
  /** Whether it can share the claim's commit. */
  simple: boolean
  /** The most queue rows that recording it can touch. */
  rows: number
  afterRecording?: (() => void) | undefined
}

/** The leases that this process holds: from a claim, through its attempt, until its outcome is stored. */
export class LeaseTracker {
  readonly #open = new Set<Attempt>()
  readonly #unrecorded = new Set<Unrecorded>()
  #renewedAt = performance.now()
  /** When the dispatcher's timer last ran. Undefined without `start`. */
  #tickedAt: number | undefined

  constructor(private readonly context: Context) {}

  get isEmpty(): boolean {
    return this.#open.size === 0 && this.#unrecorded.size === 0
  }

  /** Oldest first. */
  get unrecorded(): Unrecorded[] {
    return [...this.#unrecorded]
  }

  claimed(attempt: Attempt): void {
    this.#open.add(attempt)
  }

  ended(attempt: Attempt, entry: Unrecorded): void {
    this.#open.delete(attempt)
    this.#unrecorded.add(entry)
  }

  /** Until this is called an outcome is kept, to be tried again. Recording one twice is harmless. */
  recorded(entries: readonly Unrecorded[]): void {
    for (const entry of entries) if (this.#unrecorded.delete(entry)) entry.afterRecording?.()
  }

  tick(): void {
    this.reportStall()
    this.#tickedAt = performance.now()
  }

  /** Leases are renewed on the event loop. If something has blocked it for longer than they last, this says so. */
  reportStall(): void {
    if (this.#tickedAt === undefined || this.#open.size === 0) return
    const blockedMs = Math.round(performance.now() - this.#tickedAt)
    if (blockedMs <= this.context.settings.lease) return
    this.#tickedAt = performance.now()
    const deliveries = [...this.#open].slice(0, 10).map(({ claim }) => deliveryId(claim))
    this.context.logger.error(
      { blockedMs, deliveries },
      'the event loop was blocked for longer than the lease, so another process may have run these deliveries too; move long synchronous work to a worker thread, or raise lease',
    )
  }

  interruptAll(): void {
    for (const attempt of this.#open) attempt.onInterrupt?.('shutdown')
  }

  /** Renews four times in each lease, and tells attempts whose lease is gone to stop. */
  async renew({ force }: { force: boolean }): Promise<void> {
    const { store, settings } = this.context
    const now = performance.now()
    if (!force && now - this.#renewedAt < settings.lease / 4) return
    const attempts = [...this.#open]
    const held = [...attempts.map(({ claim }) => claim), ...this.unrecorded.map(({ outcome }) => outcome)]
    if (held.length > 0) {
      const leases = held.map(({ eventId, endpoint, lease }) => ({ eventId, endpoint, lease }) as Lease)
      for (const index of await store.renewLeases(leases, settings.lease))
        attempts[index]?.onInterrupt?.('lease_lost')
    }
    this.#renewedAt = now
  }
}
