import { failUnsent } from '../../endpoints/sql/life.js'
import { type EndpointRow, isPaused, lockEndpoints, updateEndpointRows } from '../../endpoints/sql/rows.js'
import { type Copies, noteCopies } from '../../events/sql/response-copies.js'
import { deliveryFailed, endpointDisabled, raise } from '../../events/sql/system-events.js'
import { SYSTEM, writeAuditEntries } from '../../store/command.js'
import { applyOutcomeWrites, currentTime, type Operation } from '../../store/operation.js'
import { outcomeWrites } from '../../store/outcome-writes.js'
import type { DisableRule, Outcome } from '../../store/records.js'
import type { Owner } from '../../values/owner.js'
import { afterOutcomes, type Ended, prepareToShare } from '../disciplines/sql.js'
import { keyText, queueRowsByKey } from './rows.js'

export interface Recorded {
  /** The outcomes whose leases still held. The others changed no delivery. */
  held: Outcome[]
  /** The endpoints that these outcomes disabled. */
  disabled: EndpointRow[]
  /** How many deliveries failed for good, which only the store can say. */
  failed: { owner: Owner; endpoint: number; deliveries: number }[]
}

/**
 * Records any outcome, in a transaction of its own. It adds three things to what a round can record: the
 * deliveries that one carries share its outcome, failures raise system events, and endpoints are disabled.
 */
export function* recordOutcomes(outcomes: Outcome[]): Operation<Recorded> {
  const before = yield* lockEndpoints(outcomes.map((outcome) => outcome.endpoint))
  const found = new Map((yield* queueRowsByKey(outcomes)).map((row) => [keyText(row), row]))
  const sharing = yield* prepareToShare([...found.values()])

  const now = yield* currentTime()
  const held: Outcome[] = []
  const ended: Ended[] = []
  const failed: Recorded['failed'] = []
  const forEachRow: (Outcome & { attempts: number })[] = []
  const copies: Copies[] = []
  for (const given of outcomes) {
    const queued = found.get(keyText(given))
    const endpoint = before.get(given.endpoint)
    if (!queued || queued.lease !== given.lease) {
      // A handler that completed in its own transaction has no row left, but its endpoint did recover. A pull's stale
      // receipt proves no such thing. No lease has the token 0, so this changes only the endpoint's health.
      if (given.next.kind === 'succeeded' && !queued && endpoint?.kind !== 'pull')
        forEachRow.push({ ...given, lease: 0, attempts: 0 })
      continue
    }
    found.delete(keyText(given))
    const outcome =
      endpoint?.deletedAt === null ? obeyReceiver(endpoint, given, now) : forDeletedEndpoint(given)
    held.push(outcome)

    const members = sharing.share(outcome, queued, endpoint)
    forEachRow.push(...members)
    ended.push(...members)
    const deliveries = members.filter(({ next }) => next.kind === 'failed').length
    if (endpoint?.deletedAt === null && deliveries > 0)
      failed.push({ owner: endpoint.owner, endpoint: endpoint.seq, deliveries })
    if (members.length > 1 && outcome.attempt?.response)
      copies.push({
        ...outcome.attempt,
        endpoint: queued.endpoint,
        holders: members.map(({ eventId }) => eventId),
      })
  }
  const paused = held.flatMap(({ endpoint, pauseMs }) => (pauseMs ? (before.get(endpoint) ?? []) : []))
  yield* updateEndpointRows({ pausedUntil: 'bigint', version: 'bigint' }, paused)
  yield* sharing.begin()
  yield* applyOutcomeWrites(outcomeWrites(forEachRow))
  yield* sharing.finish()
  yield* afterOutcomes(ended, before)
  yield* noteCopies(copies)

  const failures = held.filter(
    ({ attempt, next, disable }) => attempt?.error || next.kind === 'failed' || disable,
  )
  if (failures.length === 0) return { held, failed, disabled: [] }
  const endpoints = yield* lockEndpoints(failures.map((outcome) => outcome.endpoint))
  yield* raise(
    forEachRow.flatMap(({ next, ...row }) => {
      const endpoint = endpoints.get(row.endpoint)
      return endpoint && next.kind === 'failed' ? deliveryFailed(endpoint, row, next.reason) : []
    }),
  )
  return { held, failed, disabled: yield* disableWhereDue(endpoints, failures) }
}

/** Notes in `endpoint` an answer that asks the whole of it to wait. */
function obeyReceiver(endpoint: EndpointRow, outcome: Outcome, now: number): Outcome {
  if (!outcome.pauseMs) return outcome
  const wasPaused = isPaused(endpoint, now)
  endpoint.pausedUntil = Math.max(now + outcome.pauseMs, wasPaused ? endpoint.pausedUntil : 0)
  endpoint.version++
  // The others that were under way beside the first to be turned away spend no retry.
  const isAborted = outcome.next.kind === 'failed' && outcome.next.reason === 'rejected'
  return wasPaused && !isAborted ? { ...outcome, next: { kind: 'released', interruptions: null } } : outcome
}

/** A deleted endpoint gets no further attempt. */
const forDeletedEndpoint = (outcome: Outcome): Outcome =>
  outcome.next.kind === 'retry' || outcome.next.kind === 'released'
    ? { ...outcome, next: { kind: 'failed', reason: 'endpoint_deleted' } }
    : outcome

type Suspicion = { endpoint: number; disable?: DisableRule | undefined }

function* disableWhereDue(
  endpoints: Map<number, EndpointRow>,
  suspicions: Suspicion[],
): Operation<EndpointRow[]> {
  const now = yield* currentTime()
  const disabled = new Map<number, EndpointRow>()
  for (const { endpoint, disable } of suspicions) {
    const row = endpoints.get(endpoint)
    if (!disable || !row || row.disabledAt !== null || row.deletedAt !== null || disabled.has(endpoint))
      continue
    if (row.failureCount < disable.failures || now - (row.failingSince ?? now) < disable.failingForMs)
      continue
    disabled.set(endpoint, {
      ...row,
      disabledAt: now,
      disabledReason: disable.reason,
      version: row.version + 1,
    })
  }
  const all = [...disabled.values()]
  yield* updateEndpointRows({ disabledAt: 'bigint', disabledReason: 'text', version: 'bigint' }, all)
  yield* raise(all.map((endpoint) => endpointDisabled(endpoint, now)))
  yield* writeAuditEntries(
    SYSTEM,
    all.map(({ id, owner, disabledReason }) => ({
      action: 'endpoint.disabled',
      target: id,
      owner,
      changes: { disabledReason: { old: null, new: disabledReason } },
    })),
  )
  return all
}

/** Follows up on the endpoints that a round named in `toReview`. Returns those that it disabled. */
export function* reviewEndpoints(suspicions: Suspicion[]): Operation<EndpointRow[]> {
  const endpoints = yield* lockEndpoints(suspicions.map(({ endpoint }) => endpoint))
  const deleted = [...endpoints.values()].find((row) => row.deletedAt !== null)
  // One step for one endpoint, to keep this short. Maintenance fails whatever else is left.
  if (deleted) yield* failUnsent(deleted.seq, { reason: 'endpoint_deleted' })
  return yield* disableWhereDue(endpoints, suspicions)
}
