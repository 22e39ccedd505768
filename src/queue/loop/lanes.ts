import type { Context } from '../../context.js'
import { rateGapMs } from '../../endpoints/stored-endpoint.js'
import type { Claim, ClaimRequest, Outcome } from '../../store/records.js'
import { groupBy } from '../../values/group-by.js'
import type { Owner } from '../../values/owner.js'
import { claimRequest, type EndpointClaims, mayHaveMore, PREPARATIONS } from '../disciplines/index.js'
import { Lane } from './lane.js'
import { allocateSlots, type Demand } from './scheduler.js'
import type { EndpointSender, Senders } from './senders.js'

const MIB = 1024 * 1024
/** The bodies that one round may claim, which bounds its transaction and its reply. */
const ROUND_BYTES = 8 * MIB
/** A body's size is only a guess until it is claimed, so no round may take much of the budget on a wrong one. */
const ROUND_SHARE = 1 / 16
/** Rounds are kept short, since a quiet tenant's every delivery waits for the one under way and then for its own. */
const ROUND_ENDPOINTS = 200
/** A new endpoint costs its settings and a connection. Beside a quick one, a round takes on only this many. */
const NEW_BESIDE_QUICK = 50
/** The bodies that one endpoint may claim ahead. */
const AHEAD_BYTES = MIB / 2
/** In each window, one newcomer for every 250 slots may try the reserve. Ten seconds of them do not fill it. */
const NEWCOMER_WINDOW_MS = 250
const SLOTS_PER_NEWCOMER = 250
const FORGET_AFTER_MS = 60_000

/** What one round will claim. */
export interface ClaimPlan {
  /** The lanes whose turn it is. One that has no room for more has no request. */
  lanes: Lane[]
  requests: ClaimRequest[]
  maxBytes: number
  /** Each asking lane's `generation`, by endpoint. */
  generations: Map<number, number>
}

/** The endpoints that this process knows: their settings, which of them may have work, and what to claim for them. */
export class Lanes {
  readonly #lanes = new Map<number, Lane>()
  /** The lanes that may have work, in the order in which they began to wait. */
  readonly #waiting = new Set<Lane>()
  /** The lanes that may hold slots. */
  readonly #busy = new Set<Lane>()
  readonly #owners = new Map<string, { limit: number | null; lastBytes: number }>()
  #newcomers = { since: 0, count: 0 }

  constructor(
    private readonly context: Context,
    private readonly senders: Senders,
  ) {}

  get all(): Iterable<Lane> {
    return this.#lanes.values()
  }

  get someAreWaiting(): boolean {
    return this.#waiting.size > 0
  }

  find(endpoint: number): Lane | undefined {
    return this.#lanes.get(endpoint)
  }

  get(endpoint: number): Lane {
    const lane = this.#lanes.get(endpoint) ?? new Lane(endpoint)
    this.#lanes.set(endpoint, lane)
    return lane
  }

  /** Notes that the endpoint may have work. */
  hint(lane: Lane): void {
    lane.usedAt = performance.now()
    if (!lane.foreign) this.#waiting.add(lane)
  }

  /**
   * The endpoints that very likely have more work. A poll need not ask about them, which saves a busy database. It
   * still asks about those with lines, to learn what is unsorted.
   */
  withBacklog(): number[] {
    const active = [...new Set([...this.#busy, ...this.#waiting])]
    return active.flatMap(({ hasBacklog, claims, endpoint }) =>
      hasBacklog && !claims?.flags.keyed ? endpoint : [],
    )
  }

  /** Reads the settings of the waiting lanes that lack them. Returns whether more are left to read. */
  async loadSettings(): Promise<boolean> {
    const unread = [...this.#waiting].filter((lane) => !lane.sender)
    const lanes = this.#toReadNow(unread)
    if (lanes.length === 0) return false
    const generations = lanes.map((lane) => lane.generation)
    const rows = await this.context.store.endpointsBySeq(lanes.map((lane) => lane.endpoint))
    const byEndpoint = new Map(rows.map((row) => [row.seq, row]))
    let overtaken = false

    for (const [index, lane] of lanes.entries()) {
      // A change was made while the row was being read, so it is read again.
      if (lane.generation !== generations[index]) {
        overtaken = true
        continue
      }
      const row = byEndpoint.get(lane.endpoint)
      lane.foreign = row !== undefined && !this.senders.serves(row)
      try {
        if (row?.disabledAt === null && row.deletedAt === null && row.isOpen && !lane.foreign) {
          lane.sender = this.senders.open(row)
          lane.owner = row.owner
          this.#owners.set(row.owner, {
            lastBytes: 0,
            ...this.#owners.get(row.owner),
            limit: row.tenantConcurrency,
          })
        }
      } catch (error) {
        this.context.errors.report(error, 'read an endpoint, whose deliveries will wait')
      }
      if (!lane.sender) this.#waiting.delete(lane)
    }
    return overtaken || unread.length > lanes.length
  }

  /** The first to wait and the latest, since one that comes after a flood is probably not a part of it. */
  #toReadNow(unread: Lane[]): Lane[] {
    if (unread.length <= NEW_BESIDE_QUICK) return unread
    const now = performance.now()
    const isBesideQuick = [...this.#busy, ...this.#waiting].some((lane) => lane.pace(now) === 'quick')
    const half = (isBesideQuick ? NEW_BESIDE_QUICK : ROUND_ENDPOINTS) / 2
    return [...new Set([...unread.slice(0, half), ...unread.slice(-half)])]
  }

  async reloadLimits(): Promise<void> {
    const owners = [...this.#owners.keys()] as Owner[]
    if (owners.length === 0) return
    const limits = new Map(
      (await this.context.store.concurrencyLimits(owners)).map((row) => [row.owner, row.concurrency]),
    )
    for (const owner of owners) {
      const known = this.#owners.get(owner)
      if (known) known.limit = limits.get(owner) ?? null
    }
  }

  /**
   * Shares out the free slots. A lane that is served, or can use nothing, stops waiting. The end of one of
   * its attempts, a hint or the next poll brings it back.
   */
  plan(): ClaimPlan {
    const { slots, memoryBudget } = this.context.settings
    const now = performance.now()
    const slotBytes = memoryBudget / slots
    for (const lane of this.#busy)
      if (lane.running.size + lane.unstarted.length === 0) this.#busy.delete(lane)
    const heldBytes = [...this.#busy].reduce((sum, lane) => sum + lane.bytes, 0)
    const plan: ClaimPlan = {
      lanes: [],
      requests: [],
      maxBytes: Math.min(ROUND_BYTES, Math.floor(memoryBudget * ROUND_SHARE), memoryBudget - heldBytes),
      generations: new Map(),
    }
    if (this.#waiting.size === 0 || plan.maxBytes <= 0) return plan

    const demands = new Map<Lane, Demand>()
    for (const lane of this.#waiting) {
      if (lane.blockingOutcomes > 0 || this.#isPaused(lane)) this.#waiting.delete(lane)
      else demands.set(lane, this.#demandOf(lane, lane.cap - lane.running.size, slotBytes, now))
    }
    for (const lane of this.#busy)
      if (!demands.has(lane)) demands.set(lane, this.#demandOf(lane, 0, slotBytes, now))

    if (now - this.#newcomers.since >= NEWCOMER_WINDOW_MS) this.#newcomers = { since: now, count: 0 }
    const allowance = Math.ceil(slots / SLOTS_PER_NEWCOMER) - this.#newcomers.count
    const { grants, newcomers, withinShare } = allocateSlots([...demands.values()], slots, allowance)
    this.#newcomers.count += newcomers

    const full = [...this.#waiting].filter((lane) => lane.sender && lane.running.size >= lane.cap)
    const served = [...grants.keys()].map((endpoint) => this.get(endpoint))
    // A flood of new or slow endpoints fills several rounds, and must not keep a quick one out of them.
    const quick = served.filter((lane) => demands.get(lane)?.pace === 'quick').slice(0, ROUND_ENDPOINTS / 2)
    for (const lane of new Set([...quick, ...served, ...full])) {
      if (plan.lanes.length === ROUND_ENDPOINTS) break
      this.#waiting.delete(lane)
      plan.lanes.push(lane)
      const demand = demands.get(lane) as Demand
      const granted = grants.get(lane.endpoint) ?? 0
      // Work that is claimed ahead starts without asking, so it is only for a lane that takes nothing from others.
      const mayClaimAhead =
        withinShare.has(lane.owner) &&
        granted >= demand.wanted &&
        demand.pace === 'quick' &&
        demand.ownerLimit === null
      const aheadBytes = mayClaimAhead ? Math.max(0, AHEAD_BYTES - lane.bytes) : 0
      const ahead = Math.min(
        lane.ahead(now),
        lane.unstarted.length + Math.floor(aheadBytes / (lane.lastBytes || 1)),
      )
      const limit = granted + ahead - lane.unstarted.length
      if (limit <= 0) continue
      const maxBytes = Math.ceil(granted * demand.cost * slotBytes + aheadBytes)
      plan.requests.push(requestFor(lane, ahead, limit, maxBytes))
      plan.generations.set(lane.endpoint, lane.generation)
    }
    return plan
  }

  /** A pause longer than any that we set means that the clock has stepped back. */
  #isPaused({ pausedUntil }: Lane): boolean {
    const left = pausedUntil === 0 ? 0 : pausedUntil - this.context.clock.now()
    return left > 0 && left < FORGET_AFTER_MS
  }

  #demandOf(lane: Lane, wanted: number, slotBytes: number, now: number): Demand {
    const owner = this.#owners.get(lane.owner)
    return {
      endpoint: lane.endpoint,
      owner: lane.owner,
      ownerLimit: owner?.limit ?? null,
      pace: lane.pace(now),
      timingOut: lane.timingOut,
      running: lane.running.size,
      held: Math.max(lane.running.size, Math.ceil(lane.bytes / slotBytes)),
      wanted: Math.max(0, wanted),
      cost: Math.max(1, Math.ceil((lane.lastBytes ?? owner?.lastBytes ?? 0) / slotBytes)),
    }
  }

  /** Learns from what a round claimed. Returns each lane that got work, with its claims. */
  noteClaims(
    { requests, maxBytes }: ClaimPlan,
    claims: Claim[],
    recorded: readonly Outcome[],
  ): Map<Lane, Claim[]> {
    const byLane = groupBy(claims, (claim) => this.get(claim.endpoint))
    for (const [lane, own] of byLane) lane.lastBytes = own.at(-1)?.bytes
    const bytesOf = (some: Claim[]) => some.reduce((sum, claim) => sum + claim.bytes, 0)
    const roundWasFull = bytesOf(claims) >= maxBytes

    for (const request of requests) {
      const lane = this.get(request.endpoint)
      const own = byLane.get(lane) ?? []
      const owner = this.#owners.get(lane.owner)
      if (own.length > 0) this.#busy.add(lane)
      if (own.length > 0 && owner) owner.lastBytes = lane.lastBytes ?? 0
      lane.hasBacklog = own.length === request.limit && lane.sender !== undefined
      if (own.length === request.limit) continue
      if (roundWasFull || bytesOf(own) >= request.maxBytes || mayHaveMore(request, own)) this.hint(lane)
      else
        for (const each of PREPARATIONS) if (each.afterShortClaim?.(lane, request, recorded)) this.hint(lane)
    }
    return byLane
  }

  /** Forgets the endpoints that have been idle for a minute. */
  forgetIdle(): void {
    const now = performance.now()
    const before = this.#lanes.size
    for (const lane of this.#lanes.values()) {
      if (lane.running.size > 0 || this.#waiting.has(lane) || now - lane.usedAt < FORGET_AFTER_MS) continue
      clearTimeout(lane.timer)
      this.#lanes.delete(lane.endpoint)
    }
    if (this.#lanes.size === before) return
    const inUse = new Set([...this.#lanes.values()].map((lane) => lane.owner))
    for (const owner of this.#owners.keys()) if (!inUse.has(owner)) this.#owners.delete(owner)
  }
}

function requestFor(
  { sender, claims, cap }: Lane,
  ahead: number,
  limit: number,
  maxBytes: number,
): ClaimRequest {
  const { row, settings, declaration } = sender as EndpointSender
  const gapMs = rateGapMs(settings)
  return claimRequest(row, claims as EndpointClaims, { cap, ahead, limit, maxBytes, gapMs, declaration })
}
