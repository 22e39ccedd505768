import type { Context } from '../context.js'
import type { Outcome } from '../store/operations/outcomes.js'
import type { Success } from '../store/records.js'
import type { Job } from './targets/target.js'

type Ended = { job: Job; outcome: Outcome }

/** The leases that this process holds, and the outcomes that the store has not yet taken. */
export class Ledger {
  readonly #running = new Set<Job>()
  #ended: Ended[] = []
  #renewedAt = performance.now()

  constructor(private readonly context: Context) {}

  get isEmpty(): boolean {
    return this.#running.size === 0 && this.#ended.length === 0
  }

  open(job: Job): void {
    this.#running.add(job)
  }

  close(job: Job, outcome: Outcome): void {
    this.#running.delete(job)
    this.#ended.push({ job, outcome })
  }

  interruptAll(reason: Error): void {
    for (const job of this.#running) job.interrupt?.(reason)
  }

  /**
   * Hands `record` the outcomes so far: plain successes for the fast path, and the rest. An endpoint with
   * any of the rest has all of its outcomes there, so that its streak is counted in order. If `record`
   * fails they are kept, and recording one twice is harmless.
   */
  async settle(record: (successes: Success[], others: Outcome[]) => Promise<void>): Promise<void> {
    const ended = this.#ended
    this.#ended = []
    const mixed = new Set<number>()
    for (const { job, outcome } of ended) {
      const plain = outcome.next.kind === 'succeeded' && job.claim.batchId === null && !job.completing
      if (!plain) mixed.add(outcome.endpoint)
    }
    const successes: Success[] = []
    const others: Outcome[] = []
    for (const { outcome } of ended) {
      const { eventId, endpoint, lease, attempt } = outcome
      if (mixed.has(endpoint) || !attempt) others.push(outcome)
      else {
        const { startedAt, durationMs, url, statusCode, response } = attempt
        successes.push({ eventId, endpoint, lease, startedAt, durationMs, url, statusCode, response })
      }
    }
    try {
      await record(successes, others)
    } catch (error) {
      this.#ended = ended.concat(this.#ended)
      throw error
    }
  }

  /** Renews four times in each lease, and tells handlers whose lease is gone to stop. */
  async renew({ force }: { force: boolean }): Promise<void> {
    const { store, settings } = this.context
    const now = performance.now()
    if (!force && now - this.#renewedAt < settings.lease / 4) return
    const jobs = [...this.#running, ...this.#ended.map(({ job }) => job)]
    if (jobs.length > 0) {
      const leases = jobs.map(({ claim: { eventId, endpoint, lease } }) => ({ eventId, endpoint, lease }))
      for (const index of await store.renewLeases(leases, settings.lease)) {
        const job = jobs[index]
        if (!job?.completing)
          job?.interrupt?.(new Error('The lease was lost, so another attempt may have begun.'))
      }
    }
    this.#renewedAt = now
  }
}
