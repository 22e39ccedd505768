import type { Context } from '../context.js'
import { messageOf } from '../errors.js'
import { isContentFault } from '../store/contract.js'
import type { Outcome } from '../store/operations/outcomes.js'
import type { AttemptRecord, Success } from '../store/records.js'
import { deliveryId } from '../values/ids.js'
import type { Job } from './targets/target.js'

type Ended = { job: Job; outcome: Outcome }

interface Recorder {
  outcomes(outcomes: Outcome[]): Promise<void>
  /** Called even with none, since the same commit claims more work. */
  successes(successes: Success[]): Promise<void>
}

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
   * any of the rest has all of its outcomes there, so that its streak is counted in order. What the store
   * does not take is kept, and recording one twice is harmless.
   */
  async settle(record: Recorder): Promise<void> {
    const unrecorded = new Set(this.#ended)
    this.#ended = []
    const done = (entries: Ended[]) => {
      for (const entry of entries) if (unrecorded.delete(entry)) entry.job.onRecorded?.()
    }
    const mixed = new Set<number>()
    for (const { job, outcome } of unrecorded) {
      const plain = outcome.next.kind === 'succeeded' && job.claim.batchId === null && !job.completing
      if (!plain) mixed.add(outcome.endpoint)
    }
    try {
      const others = [...unrecorded].filter(({ outcome }) => mixed.has(outcome.endpoint))
      if (others.length > 0) await record.outcomes(others.map(({ outcome }) => outcome))
      done(others)
      const successes = [...unrecorded]
      await record.successes(successes.map(successOf))
      done(successes)
    } catch (error) {
      if (!isContentFault(error) || unrecorded.size === 0) throw error
      for (const entry of [...unrecorded]) {
        await this.#recordAlone(record, entry.outcome)
        done([entry])
      }
    } finally {
      this.#ended = [...unrecorded, ...this.#ended]
    }
  }

  /** An outcome that the store will never take must not stop the rest. Its lease is left to expire. */
  async #recordAlone(record: Recorder, outcome: Outcome): Promise<void> {
    try {
      await record.outcomes([outcome])
    } catch (error) {
      if (!isContentFault(error)) throw error
      const fields = { delivery: deliveryId(outcome), cause: messageOf(error) }
      this.context.logger.error(fields, 'could not record an attempt, which will be made again')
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

function successOf({ outcome: { eventId, endpoint, lease, attempt } }: Ended): Success {
  const { startedAt, durationMs, url, statusCode, response } = attempt as AttemptRecord
  return { eventId, endpoint, lease, startedAt, durationMs, url, statusCode, response }
}
