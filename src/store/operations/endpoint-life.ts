import type { DeliveryKey } from '../../values/ids.js'
import { column, currentTime, execute, firstRow, insertEvents, type Operation, rows } from '../operation.js'
import type { FailedReason } from '../records.js'
import { sql } from '../sql.js'
import { type EndpointRow, lockEndpoint } from './endpoint-rows.js'
import {
  amongDeliveries,
  finish,
  followersOf,
  type QueueRow,
  READY,
  STEP_ROWS,
  WAITING,
} from './queue-rows.js'
import { requeue } from './redelivery.js'
import { deliveryFailed, endpointDisabled } from './system-events.js'

export function* disableEndpoint(seq: number): Operation<void> {
  const now = yield* currentTime()
  const disabled = yield* firstRow<EndpointRow>(sql`
    update hookwell.endpoints set disabled_at = ${now}, disabled_reason = 'manual', version = version + 1
    where seq = ${seq} and disabled_at is null returning *`)
  if (disabled) yield* insertEvents([endpointDisabled(disabled, now)])
}

/**
 * One step of putting back what failed in a disabled endpoint's streak, each in its old place in line.
 * Returns where to go on from, or undefined when all is done.
 */
export function* requeueStreak(seq: number, after: string): Operation<string | undefined> {
  const endpoint = yield* lockEndpoint(seq)
  if (!endpoint || endpoint.disabledAt === null) return undefined
  const failed = yield* rows<DeliveryKey & { finishedAt: number; failedReason: FailedReason }>(sql`
    select event_id, endpoint, finished_at, failed_reason from hookwell.finished
    where endpoint = ${seq} and event_id > ${after} and failed_reason is not null
    order by event_id limit ${STEP_ROWS}`)
  const since = endpoint.failingSince ?? endpoint.disabledAt
  const streak = failed.filter((row) => row.finishedAt >= since && row.failedReason !== 'skipped')
  yield* requeue(streak, { keepPlace: true })
  return failed.at(-1)?.eventId
}

/** Enables an endpoint, with what it held due at once on a fresh schedule. */
export function* enableEndpoint(seq: number): Operation<void> {
  const now = yield* currentTime()
  const endpoint = yield* lockEndpoint(seq)
  if (!endpoint || endpoint.disabledAt === null) return
  for (let more = true; more; ) {
    const tried = yield* rows<DeliveryKey>(sql`
      select event_id, endpoint from hookwell.queue
      where state in (${READY}, ${WAITING}) and endpoint = ${seq} and tries > 0
      order by state, position limit ${STEP_ROWS * 10}`)
    yield* execute(
      sql`update hookwell.queue set state = ${READY}, due_at = ${now}, tries = 0 where ${amongDeliveries(tried)}`,
    )
    more = tried.length > 0
  }
  yield* execute(sql`
    update hookwell.endpoints set disabled_at = null, disabled_reason = null, enabled_at = ${now},
      failure_count = 0, failing_since = null, timing_out = 0, version = version + 1
    where seq = ${seq}`)
}

/** The row stays for the history's sake, without its secrets. */
export function* deleteEndpoint(seq: number): Operation<void> {
  const now = yield* currentTime()
  yield* execute(sql`
    update hookwell.endpoints set deleted_at = ${now}, sealed = null, version = version + 1
    where seq = ${seq} and deleted_at is null`)
}

type GiveUp = { reason: 'skipped' | 'endpoint_deleted' } | { reason: 'held_expired'; heldForMs: number }

/**
 * One step of failing what a disabled or deleted endpoint will never be sent. Attempts in flight are
 * left to finish. Returns whether the step was full, as a steady stream would never leave one empty.
 */
export function* failUnsent(seq: number, giveUp: GiveUp): Operation<boolean> {
  const now = yield* currentTime()
  const endpoint = yield* lockEndpoint(seq)
  const stoppedAt = giveUp.reason === 'endpoint_deleted' ? endpoint?.deletedAt : endpoint?.disabledAt
  const cutoff = giveUp.reason === 'held_expired' ? now - giveUp.heldForMs : Number.MAX_SAFE_INTEGER
  if (!endpoint || typeof stoppedAt !== 'number' || stoppedAt > cutoff) return false

  const leaders = yield* rows<QueueRow>(sql`
    select * from hookwell.queue
    where state in (${READY}, ${WAITING}) and endpoint = ${seq} and queued_at <= ${cutoff}
    order by state, position limit ${STEP_ROWS}`)
  const ended = [...leaders, ...(yield* followersOf(leaders))].map((row) => ({
    ...row,
    failedReason: giveUp.reason,
  }))
  yield* finish(ended)
  yield* insertEvents(ended.flatMap((row) => deliveryFailed(endpoint, row, now)))
  return leaders.length === STEP_ROWS
}

/** Endpoints that still have unsent work, and were deleted, or disabled at least `disabledForMs` ago. */
export function* stoppedEndpointsWithWork(
  disabledForMs: number,
): Operation<{ deleted: number[]; disabled: number[] }> {
  const now = yield* currentTime()
  const withWork = sql`select seq from hookwell.endpoints where (
    select 1 from hookwell.queue where state in (${READY}, ${WAITING}) and endpoint = seq
    order by state, position limit 1) is not null`
  return {
    deleted: yield* column<number>(sql`${withWork} and deleted_at is not null`),
    disabled: yield* column<number>(
      sql`${withWork} and deleted_at is null and disabled_at <= ${now - disabledForMs}`,
    ),
  }
}
