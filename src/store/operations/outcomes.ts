import { isoTime } from '../../values/duration.js'
import { storableText } from '../../values/text.js'
import { currentTime, execute, insertEvents, type Operation } from '../operation.js'
import { QueueState } from '../queue-state.js'
import type { AttemptRecord, DisabledReason, FailedReason, Lease, NewEvent } from '../records.js'
import { insertRows, sql } from '../sql.js'
import { type EndpointRow, lockEndpoints } from './endpoint-rows.js'
import {
  type EndedRow,
  finish,
  followersOf,
  keyText,
  type QueueRow,
  queueRowsByKey,
  rewriteQueueRows,
} from './queue-rows.js'
import { deliveryFailed, endpointDisabled } from './system-events.js'

export type NextStep =
  | { kind: 'succeeded' }
  | { kind: 'retry'; waitMs: number }
  | { kind: 'failed'; reason: FailedReason }
  /** Ready again at once, with none of its schedule used. */
  | { kind: 'released'; crashes: number | null }

/** Disable the endpoint if, with this outcome counted, its streak has reached both marks. */
export interface DisableWhen {
  reason: DisabledReason
  failures: number
  failingForMs: number
}

export interface Outcome extends Lease {
  /** Null if nothing was tried. */
  attempt: AttemptRecord | null
  next: NextStep
  disable?: DisableWhen | undefined
}

const ATTEMPT_COLUMNS = {
  eventId: 'text',
  endpoint: 'bigint',
  number: 'bigint',
  startedAt: 'bigint',
  durationMs: 'bigint',
  url: 'text',
  statusCode: 'bigint',
  error: 'text',
  response: 'text',
  manual: 'bigint',
} as const

/**
 * Records anything that an attempt can lead to, in the order given. An outcome whose lease has passed
 * to someone else changes no delivery. Returns the endpoints that it disabled.
 */
export function* recordOutcomes(outcomes: Outcome[]): Operation<EndpointRow[]> {
  const now = yield* currentTime()
  const before = yield* lockEndpoints(outcomes.map((outcome) => outcome.endpoint))
  const endpoints = new Map(before)
  const leaders = new Map((yield* queueRowsByKey(outcomes)).map((row) => [keyText(row), row]))
  const followers = yield* followersOf([...leaders.values()])

  const logged: (QueueRow & AttemptRecord & { number: number })[] = []
  const continuing: QueueRow[] = []
  const ended: EndedRow[] = []
  const announcements: NewEvent[] = []

  for (const outcome of outcomes) {
    const leader = leaders.get(keyText(outcome))
    const known = endpoints.get(outcome.endpoint)
    const holdsLease = leader?.lease === outcome.lease
    // A handler that completed in its own transaction has no row left, but its endpoint did recover.
    if (!known || !(holdsLease || outcome.next.kind === 'succeeded')) continue
    const endpoint = afterOutcome(known, outcome, now)
    endpoints.set(endpoint.seq, endpoint)
    if (!holdsLease) continue
    leaders.delete(keyText(outcome))

    for (const row of [leader, ...followers.filter(({ batchId }) => batchId === leader.batchId)]) {
      if (outcome.attempt) logged.push({ ...row, ...outcome.attempt, number: row.attempts + 1 })
      const moved = advance(row, outcome, endpoint, now)
      if ('failedReason' in moved) {
        ended.push(moved)
        announcements.push(...deliveryFailed(endpoint, moved, now))
      } else continuing.push(moved)
    }
  }

  if (logged.length > 0) yield* execute(insertRows('attempts', ATTEMPT_COLUMNS, logged))
  yield* rewriteQueueRows(continuing)
  yield* finish(ended)
  const changed = [...endpoints.values()].filter((endpoint) => endpoint !== before.get(endpoint.seq))
  for (const endpoint of changed) yield* saveHealth(endpoint)
  const disabled = changed.filter((endpoint) => endpoint.disabledAt !== before.get(endpoint.seq)?.disabledAt)
  yield* insertEvents([...announcements, ...disabled.map((endpoint) => endpointDisabled(endpoint, now))])
  return disabled
}

function advance(
  row: QueueRow,
  { attempt, next }: Outcome,
  endpoint: EndpointRow,
  now: number,
): QueueRow | EndedRow {
  const tried = attempt ? { ...row, attempts: row.attempts + 1, manual: 0 } : row
  if (next.kind === 'succeeded') return { ...tried, failedReason: null }
  if (next.kind === 'failed') return { ...tried, failedReason: next.reason }
  if (endpoint.deletedAt !== null) return { ...tried, failedReason: 'endpoint_deleted' }
  const orFollowing = (state: number) => (row.state === QueueState.following ? row.state : state)
  if (next.kind === 'released')
    return { ...tried, state: orFollowing(QueueState.ready), crashes: next.crashes }
  const state = orFollowing(QueueState.waiting)
  return { ...tried, state, dueAt: now + next.waitMs, tries: row.tries + 1, crashes: null }
}

/** A disabled endpoint's streak stays as it was, since enabling replays from its start. */
function afterOutcome(endpoint: EndpointRow, { attempt, next, disable }: Outcome, now: number): EndpointRow {
  if (next.kind === 'released' || endpoint.disabledAt !== null || endpoint.deletedAt !== null) return endpoint
  const timingOut = attempt?.error === 'timeout' ? 1 : 0
  const version = endpoint.version + (timingOut === endpoint.timingOut ? 0 : 1)
  if (next.kind === 'succeeded') {
    if (endpoint.failingSince === null) return endpoint
    return { ...endpoint, failureCount: 0, failingSince: null, timingOut, version }
  }

  const failureCount = endpoint.failureCount + (next.kind === 'failed' ? 1 : 0)
  const failingSince = endpoint.failingSince ?? now
  const lastError = attempt ? summarise(attempt) : endpoint.lastError
  const failing = { ...endpoint, failureCount, failingSince, timingOut, version, lastError }
  if (!disable || failureCount < disable.failures || now - failingSince < disable.failingForMs) return failing
  return { ...failing, disabledAt: now, disabledReason: disable.reason, version: version + 1 }
}

function summarise({ startedAt, error, statusCode, response }: AttemptRecord): string {
  return JSON.stringify({ at: isoTime(startedAt), error, statusCode, response: storableText(response, 500) })
}

function saveHealth(endpoint: EndpointRow): Operation<void> {
  return execute(sql`
    update hookwell.endpoints set
      failure_count = ${endpoint.failureCount}, failing_since = ${endpoint.failingSince},
      timing_out = ${endpoint.timingOut}, last_error = ${endpoint.lastError}, version = ${endpoint.version},
      disabled_at = ${endpoint.disabledAt}, disabled_reason = ${endpoint.disabledReason}
    where seq = ${endpoint.seq}`)
}
