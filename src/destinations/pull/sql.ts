import { lockEndpoints } from '../../endpoints/sql/rows.js'
import { CAN_REORDER } from '../../queue/disciplines/reordering.js'
import { afterOutcomes, NEEDS_PREPARING, ONE_AT_A_TIME } from '../../queue/disciplines/sql.js'
import {
  amongDeliveries,
  keyText,
  LEASED,
  leaseHasEnded,
  queueRowsByKey,
  READY,
  WAITING,
} from '../../queue/sql/rows.js'
import { HAS_WORK, mayHaveScheduledDue, ownRetriesDue } from '../../queue/sql/survey.js'
import type { Operation } from '../../store/operation.js'
import { currentTime, execute, rows } from '../../store/operation.js'
import type { Lease } from '../../store/records.js'
import { among, sql } from '../../store/sql.js'

/** Ends leases with nothing logged and no retry spent. Returns how many of them still held. */
export function* handBack(leases: Lease[], delayMs: number): Operation<number> {
  const now = yield* currentTime()
  const endpoints = yield* lockEndpoints(leases.map((lease) => lease.endpoint))
  const tokens = new Set(leases.map((lease) => `${keyText(lease)}:${lease.lease}`))
  const held = (yield* queueRowsByKey(leases)).filter((row) => tokens.has(`${keyText(row)}:${row.lease}`))
  yield* execute(sql`
    update hookwell.queue set state = ${delayMs > 0 ? WAITING : READY}, due_at = ${now + delayMs},
      worker = null, lease = null, leased_at = null, lease_until = null
    where ${amongDeliveries(held)}`)
  const next = { kind: 'retry', waitMs: delayMs } as const
  yield* afterOutcomes(
    held.map((row) => ({ row, attempt: null, next })),
    endpoints,
  )
  return held.length
}

/** The most that an endpoint may have pulled and not acknowledged. Each pull counts its endpoint's leases. */
export const MAX_PULLED = 1000

/** What a pull must do for its endpoint before it claims, since no worker may be running. */
export interface PullNeeds {
  seq: number
  retriesDue: number
  scheduledDue: number
  leasesEnded: number
  unprepared: number
}

/** Those of these endpoints for which a pull has something to do: claim, prepare, make ready, take back a lease or refuse. */
export function* endpointsToPull(endpoints: number[]): Operation<PullNeeds[]> {
  const now = yield* currentTime()
  const hasLeases = (count: number) => sql`(
    select 1 from hookwell.queue where state = ${LEASED} and endpoint = seq
    order by position limit 1 offset ${count - 1}) is not null`
  const isFull = sql`case when ${ONE_AT_A_TIME} then ${hasLeases(1)} else ${hasLeases(MAX_PULLED)} end`
  const retryDue = sql`(select 1 from ${ownRetriesDue(sql`seq`, now)} limit 1)`
  const leaseEnded = sql`(
    select 1 from hookwell.queue where state = ${LEASED} and endpoint = seq and ${leaseHasEnded(now)} limit 1)`
  return yield* rows<PullNeeds>(sql`
    select seq, coalesce(${retryDue}, 0) as retries_due, coalesce(${leaseEnded}, 0) as leases_ended,
      case when ${mayHaveScheduledDue(now)} then 1 else 0 end as scheduled_due,
      case when ${NEEDS_PREPARING} then 1 else 0 end as unprepared
    from hookwell.endpoints where seq ${among(endpoints)} and (coalesce(disabled_at, deleted_at) is not null
      or (reorder_from is null and ${HAS_WORK} and not ${isFull}) or ${CAN_REORDER}
      or ${retryDue} is not null or ${mayHaveScheduledDue(now)} or ${leaseEnded} is not null)`)
}

export const pullOperations = {
  write: { handBack },
  lookup: { endpointsToPull },
}
