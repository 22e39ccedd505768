import type { Context } from '../context.js'
import type { Outcome } from '../store/operations/outcomes.js'
import type { Want } from '../store/records.js'
import { attemptDelivery, handedBack } from './attempt.js'
import type { Destination, Destinations } from './destinations.js'
import { Lane } from './lane.js'
import { Slices } from './slices.js'
import type { Job } from './targets/target.js'
import { type Slots, takeTurns } from './turns.js'

/** Work that was claimed ahead and has not started by then goes back, for any process to take. */
const START_WITHIN_MS = 250
const FORGET_AFTER_MS = 60_000
const PAUSE_AFTER_FAULT_MS = 1000

export interface LaneEvents {
  /** There is something to claim or to record. */
  wake(): void
  ended(job: Job, outcome: Outcome): void
  fault(doing: string, error: unknown): void
}

/** Runs claimed work within each endpoint's cap, and knows which endpoints to claim for next. */
export class Lanes {
  readonly #lanes = new Map<number, Lane>()
  /** The lanes that may have work, in the order of their turns. */
  readonly #line = new Set<Lane>()
  readonly #slots: Slots
  readonly #slices = new Slices()
  #plans = 0
  #stopped = false

  constructor(
    private readonly context: Context,
    private readonly destinations: Destinations,
    private readonly events: LaneEvents,
  ) {
    this.#slots = { total: context.settings.slots, running: 0, timingOut: 0 }
  }

  get(endpoint: number): Lane {
    let lane = this.#lanes.get(endpoint)
    if (!lane) {
      lane = new Lane(endpoint)
      this.#lanes.set(endpoint, lane)
    }
    return lane
  }

  /** Whether this process is known to deliver to the endpoint. */
  serves(endpoint: number): boolean {
    return !this.#stopped && this.#lanes.get(endpoint)?.destination !== undefined
  }

  hint(endpoints: readonly number[]): void {
    for (const endpoint of endpoints) {
      const lane = this.get(endpoint)
      lane.usedAt = performance.now()
      if (!lane.foreign && !this.#stopped) this.#line.add(lane)
    }
    if (this.#line.size > 0) this.events.wake()
  }

  hintAfter(endpoint: number, waitMs: number): void {
    const lane = this.get(endpoint)
    clearTimeout(lane.timer)
    if (!this.#stopped) lane.timer = setTimeout(() => this.hint([endpoint]), waitMs)
  }

  /** Nothing more starts on the settings that were read before. */
  invalidate(endpoint: number): void {
    const lane = this.#lanes.get(endpoint)
    if (!lane) return
    lane.destination = undefined
    lane.generation++
    this.#handBack(lane)
    this.hint([endpoint])
  }

  /** Reads the settings of the lanes in line that lack them. */
  async loadSettings(): Promise<void> {
    const unread = [...this.#line].filter((lane) => !lane.destination).slice(0, 1000)
    if (unread.length === 0) return
    const generations = unread.map((lane) => lane.generation)
    const rows = await this.context.store.endpointsBySeq(unread.map((lane) => lane.endpoint))
    const byEndpoint = new Map(rows.map((row) => [row.seq, row]))
    for (const [index, lane] of unread.entries()) {
      if (lane.generation !== generations[index]) continue
      const row = byEndpoint.get(lane.endpoint)
      lane.foreign = row !== undefined && !this.destinations.canServe(row)
      try {
        if (row?.disabledAt === null && row.deletedAt === null && !lane.foreign)
          lane.destination = this.destinations.open(row)
      } catch (error) {
        this.events.fault('read an endpoint, whose deliveries will wait', error)
      }
      if (!lane.destination) this.#line.delete(lane)
    }
    this.events.wake()
  }

  /** Called once in each round, after that round's failures have been recorded. */
  plan(): Want[] {
    this.#plans++
    return takeTurns(this.#line, this.#slots, performance.now())
  }

  /** `version` is that of the settings under which the job was claimed. */
  accept(job: Job, version: number | undefined): void {
    const lane = this.get(job.claim.endpoint)
    lane.waiting.push(job)
    const outdated = lane.destination?.row.version !== version || this.#plans < lane.trustsPlan
    if (this.#stopped || outdated) this.#handBack(lane)
    else this.#fill(lane)
  }

  tidy(): void {
    const now = performance.now()
    for (const lane of this.#lanes.values()) {
      const [oldest] = lane.waiting
      if (oldest && now - oldest.claimedAt > START_WITHIN_MS) this.#handBack(lane)
      const idle = lane.running === 0 && !this.#line.has(lane) && now - lane.usedAt > FORGET_AFTER_MS
      if (!idle) continue
      clearTimeout(lane.timer)
      this.#lanes.delete(lane.endpoint)
    }
  }

  /** Starts nothing more, and hands back what has not started. */
  stop(): void {
    this.#stopped = true
    this.#line.clear()
    for (const lane of this.#lanes.values()) {
      clearTimeout(lane.timer)
      this.#handBack(lane)
    }
  }

  #handBack(lane: Lane): void {
    if (lane.waiting.length === 0) return
    for (const job of lane.waiting.splice(0)) this.events.ended(job, handedBack(job.claim))
    this.events.wake()
  }

  #fill(lane: Lane): void {
    while (lane.destination && lane.running < lane.cap && lane.waiting.length > 0) {
      void this.#run(lane, lane.destination, lane.waiting.shift() as Job)
    }
  }

  /** The lease is checked so that a process that wakes from a freeze starts nothing that it has lost. */
  #mayStart(lane: Lane, destination: Destination, job: Job): boolean {
    const leaseIsFresh = performance.now() - job.claimedAt <= this.context.settings.lease / 2
    return leaseIsFresh && lane.destination === destination && !this.#stopped
  }

  async #run(lane: Lane, destination: Destination, job: Job): Promise<void> {
    const { timingOut } = destination.row
    lane.running++
    this.#slots.running++
    this.#slots.timingOut += timingOut
    let outcome: Outcome
    try {
      const slice = this.#slices.wait()
      if (slice) await slice
      outcome = this.#mayStart(lane, destination, job)
        ? await attemptDelivery(this.context, destination, job)
        : handedBack(job.claim)
    } catch (error) {
      this.events.fault('prepare an attempt', error)
      await new Promise((resolve) => setTimeout(resolve, PAUSE_AFTER_FAULT_MS))
      outcome = handedBack(job.claim)
    }
    lane.running--
    this.#slots.running--
    this.#slots.timingOut -= timingOut
    this.events.ended(job, outcome)

    const now = performance.now()
    lane.usedAt = now
    if (outcome.next.kind === 'succeeded') lane.noteSuccess(now)
    else lane.noteFailure()
    // These may disable or squeeze the endpoint, so nothing more starts until the store has spoken.
    const gone = outcome.disable?.reason === 'gone'
    if (gone || outcome.attempt?.error === 'timeout') this.#handBack(lane)
    // The next plan may belong to a round that is already under way, and does not record this outcome.
    if (gone) lane.trustsPlan = this.#plans + 2
    this.#fill(lane)
    if (!this.#stopped) this.#line.add(lane)
    // While it has plenty in hand, its outcomes can wait and share a commit.
    if (lane.waiting.length <= lane.ahead(now) / 2) this.events.wake()
  }
}
