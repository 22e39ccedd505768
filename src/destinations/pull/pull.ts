import { z } from 'zod'
import type { Context } from '../../context.js'
import type { EndpointRow } from '../../endpoints/sql/rows.js'
import { effectiveSettings, rateGapMs } from '../../endpoints/stored-endpoint.js'
import { HookwellError } from '../../errors.js'
import { contentOf } from '../../queue/attempts/event-content.js'
import { acceptsFor } from '../../queue/attempts/filter.js'
import { chooseVersions, versionFor } from '../../queue/attempts/version.js'
import { claimRequest, claimRules, prepareToPull } from '../../queue/disciplines/index.js'
import { applyNewOrder } from '../../queue/disciplines/reorder.js'
import { recoverLeases } from '../../queue/loop/outcome.js'
import type { Claim, Lease, Outcome } from '../../store/records.js'
import { HOUR, MINUTE, SECOND } from '../../values/duration.js'
import { newToken } from '../../values/ids.js'
import { duration, line, parseInput, versionName, wholeNumber } from '../../values/input.js'
import { asBuffer } from '../../values/text.js'
import { MAX_PULLED } from './sql.js'
import { turnsOf } from './turns.js'
import type { PullWaiters } from './waiters.js'

const MAX_ITEMS = 100
/** One answer stops growing at this size, apart from its first event. */
const MAX_ANSWER_BYTES = 4 * 1024 * 1024
/** A receipt's attempt number goes into the stats, and the caller could have changed it. */
const MAX_COUNTED_ATTEMPT = 100
/** How long a pull that does not wait may spend on looking, as when it passes over filtered events. */
const SKIPPING_MS = SECOND

const LONGEST_LEASE_MS = 12 * HOUR
const leaseField = duration({ min: SECOND, max: LONGEST_LEASE_MS })

export const pullInput = z.strictObject({
  max: wholeNumber(1, MAX_ITEMS).default(10),
  wait: duration({ max: 30 * SECOND })
    .default(0)
    .describe('How long to wait if there is nothing yet.'),
  lease: leaseField.default(MINUTE).describe('What is not acknowledged by then is offered again.'),
})
export const pullView = z.object({
  data: z.array(
    z.object({
      receipt: z.string(),
      id: z.string(),
      type: z.string(),
      attempt: z.number(),
      body: z.string(),
    }),
  ),
})
export type Pulled = z.infer<typeof pullView>

const receipts = z.array(line(500)).max(1000)
const stale = z.number().describe('Receipts that were used before, or whose events have been offered again.')

export const ackInput = z.strictObject({ receipts })
export const ackView = z.object({ acked: z.number(), stale })

export const nackInput = z.strictObject({
  receipts,
  delay: duration({ max: LONGEST_LEASE_MS }).default(0).describe('How long until they are offered again.'),
})
export const nackView = z.object({ nacked: z.number(), stale })

export const extendInput = z.strictObject({ receipts, lease: leaseField.describe('Counted from now.') })
export const extendView = z.object({ extended: z.number(), stale })

/** A receipt carries what acknowledging needs. Its lease token cannot be guessed, and works for one endpoint only. */
const RECEIPT = /^rcp_([0-9a-f]{32})\.([1-9]\d{0,14})\.(\d{1,15})\.(\d{1,6})(?:\.([\w-]+))?$/
function receiptOf({ eventId, lease, attempts }: Claim, now: number, version: string | null): string {
  const receipt = `rcp_${eventId.slice(4)}.${lease}.${now}.${attempts + 1}`
  return version === null ? receipt : `${receipt}.${Buffer.from(version).toString('base64url')}`
}

type Receipt = Lease & { pulledAt: number; number: number; apiVersion: string | undefined }

function readReceipt(receipt: string, endpoint: number): Receipt | [] {
  const [, id, lease, pulledAt, number, version] = RECEIPT.exec(receipt) ?? []
  if (id === undefined) return []
  return {
    eventId: `evt_${id}`,
    endpoint,
    lease: Number(lease),
    pulledAt: Number(pulledAt),
    number: Number(number),
    apiVersion: version && versionName.safeParse(Buffer.from(version, 'base64url').toString()).data,
  }
}

export function createPulling(context: Context, waiters: PullWaiters) {
  const { store, settings: server, clock, stats, signals } = context
  const inTurn = turnsOf(context)

  /** One claim for the caller. What the filter rejects is recorded at once. `more` says that another claim may find more. */
  async function claim(
    row: EndpointRow,
    limit: number,
    leaseMs: number,
  ): Promise<{ endpoint: number; data: Pulled['data']; more: boolean }> {
    if (row.disabledAt !== null) throw new HookwellError('conflict', 'This endpoint is disabled')
    const endpoint = row.seq
    const settings = effectiveSettings(row, server)
    const gapMs = rateGapMs(settings)
    // One read spares an idle endpoint the writes below.
    const [needs] = await store.endpointsToPull([endpoint])
    if (!needs) return { endpoint, data: [], more: false }
    // No worker may be running, so a pull does for its own endpoint what a worker would.
    if (needs.leasesEnded) await recoverLeases(context, endpoint)
    if (needs.leasesEnded || needs.retriesDue) await store.readyDueRetries(endpoint)
    // This step cannot be kept to one endpoint, so whoever it gave work to is told.
    if (needs.scheduledDue) signals.emit('work', await store.readyDueScheduled())
    if (row.reorderFrom) return { endpoint, data: [], more: await applyNewOrder(context, row) }
    const moreToPrepare = needs.unprepared === 1 && (await prepareToPull(context, row, settings))

    const maxBytes = MAX_ANSWER_BYTES
    const rules = claimRules(row, settings)
    const cap = Math.min(rules.most, MAX_PULLED)
    const request = claimRequest(row, rules, { cap, ahead: 0, limit, maxBytes, gapMs })
    const round = { worker: 0, lease: newToken(), leaseMs, outcomes: [], requests: [request], maxBytes }
    const { claims: claimed, paced, unkeyed } = await store.completeAndClaim(round)
    const claims = await chooseVersions(store, claimed, settings.apiVersion)
    if (unkeyed.length > 0) await store.reorderAgain(unkeyed)
    const accepted = settings.filter ? claims.filter(acceptsFor(settings.filter)) : claims
    const filtered = claims
      .filter((each) => !accepted.includes(each))
      .map(({ eventId, lease }): Outcome => {
        return { eventId, endpoint, lease, attempt: null, next: { kind: 'filtered' }, refundMs: gapMs }
      })
    if (filtered.length > 0) await store.recordOutcomes(filtered)

    const data = accepted.map((each) => ({
      receipt: receiptOf(each, clock.now(), versionFor(each, settings.apiVersion)),
      id: each.eventId,
      type: each.type,
      attempt: each.attempts + 1,
      body: asBuffer(contentOf(each, settings.envelope)).toString(),
    }))
    // There was work, so the endpoint has just changed, or the claim passed it over because another call had it locked.
    const missed = claims.length === 0 && paced.length === 0
    return { endpoint, data, more: moreToPrepare || filtered.length > 0 || missed }
  }

  /** Gives `work` its turn, with the leases that the receipts claim to hold on the secret's endpoint. */
  function withReceipts<Result>(
    secret: string,
    given: string[],
    work: (held: { row: EndpointRow; count: number; leases: Receipt[] }) => Promise<Result>,
  ): Promise<Result> {
    const distinct = [...new Set(given)]
    return inTurn(secret, (row) =>
      work({ row, count: distinct.length, leases: distinct.flatMap((text) => readReceipt(text, row.seq)) }),
    )
  }

  const handBack = (secret: string, given: string[], delayMs: number) =>
    withReceipts(secret, given, async ({ row, count, leases }) => {
      const nacked = leases.length > 0 ? await store.handBack(leases, delayMs) : 0
      if (nacked > 0) signals.emit('work', [row.seq])
      return { nacked, stale: count - nacked }
    })

  return {
    /**
     * Takes a pull endpoint's oldest events. Each must be acknowledged within `lease`.
     *
     * @example
     * const { data } = await hooks.pull(secret, { max: 50, wait: '20s' })
     */
    async pull(
      secret: string,
      input: z.input<typeof pullInput> = {},
      { signal }: { signal?: AbortSignal } = {},
    ): Promise<Pulled> {
      const { max, wait, lease } = parseInput(pullInput, input)
      const began = performance.now()
      const data: Pulled['data'] = []
      while (!signal?.aborted) {
        // The endpoint is read afresh each time, since it may be disabled or its secret rotated during a wait.
        const found = await inTurn(secret, async (row) =>
          signal?.aborted ? undefined : claim(row, max - data.length, lease),
        ).catch((error) => {
          if (data.length === 0) throw error
        })
        // What is already leased must reach the caller, or it would spend a retry unseen.
        if (!found) break
        data.push(...found.data)
        const elapsed = performance.now() - began
        const hasRoom =
          data.length < max && data.reduce((sum, { body }) => sum + body.length, 0) < MAX_ANSWER_BYTES
        const hasTime = elapsed < (data.length > 0 ? SKIPPING_MS : Math.max(wait, SKIPPING_MS))
        if (found.more && hasRoom && hasTime) continue
        if (data.length > 0 || !(await waiters.wait(found.endpoint, wait - elapsed, signal))) break
      }
      if (!signal?.aborted || data.length === 0) return { data }
      // The caller left during the claim, and will never see these.
      await handBack(
        secret,
        data.map(({ receipt }) => receipt),
        0,
      )
      return { data: [] }
    },

    /** Makes the deliveries of these receipts succeed. */
    async ack(secret: string, input: z.input<typeof ackInput>): Promise<z.infer<typeof ackView>> {
      return withReceipts(secret, parseInput(ackInput, input).receipts, async ({ row, count, leases }) => {
        const { seq: endpoint, owner } = row
        const now = clock.now()
        const numbers = new Map(
          leases.map(({ eventId, number }) => [eventId, Math.min(number, MAX_COUNTED_ATTEMPT)]),
        )
        const outcomes = leases.map(({ eventId, lease, pulledAt, apiVersion }): Outcome => {
          // The caller could have changed the time, so it is kept within what a lease can last.
          const startedAt = Math.min(now, Math.max(now - LONGEST_LEASE_MS, pulledAt))
          const attempt = {
            startedAt,
            durationMs: now - startedAt,
            url: null,
            statusCode: null,
            error: null,
            response: '',
            apiVersion,
          }
          return { eventId, endpoint, lease, attempt, next: { kind: 'succeeded' } }
        })
        const held = outcomes.length > 0 ? (await store.recordOutcomes(outcomes)).held : []
        for (const { eventId, attempt } of held) {
          const number = numbers.get(eventId) || 1
          stats.attempt({
            owner,
            endpoint,
            deliveries: 1,
            number,
            durationMs: attempt?.durationMs ?? 0,
            error: null,
          })
        }
        // An ordered endpoint's next event can go now.
        if (held.length > 0) signals.emit('work', [endpoint])
        return { acked: held.length, stale: count - held.length }
      })
    },

    /** Hands events back, to be offered again after `delay`. That spends no retry. */
    async nack(secret: string, input: z.input<typeof nackInput>): Promise<z.infer<typeof nackView>> {
      const given = parseInput(nackInput, input)
      return handBack(secret, given.receipts, given.delay)
    },

    /** Keeps events for `lease` from now. Their receipts stay good. */
    async extend(secret: string, input: z.input<typeof extendInput>): Promise<z.infer<typeof extendView>> {
      const given = parseInput(extendInput, input)
      return withReceipts(secret, given.receipts, async ({ count, leases }) => {
        const lost = leases.length > 0 ? await store.renewLeases(leases, given.lease) : []
        const extended = leases.length - lost.length
        return { extended, stale: count - extended }
      })
    },
  }
}
