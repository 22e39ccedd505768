import { anyRow, column, currentTime, execute, type Operation, rows } from '../operation.js'
import type { Lease } from '../records.js'
import { among, locking, sql } from '../sql.js'
import { lockEndpoint, lockEndpoints } from './endpoint-rows.js'
import { type Outcome, recordOutcomes } from './outcomes.js'
import { amongDeliveries, keyText, LEASED, type QueueRow, STEP_ROWS } from './queue-rows.js'

/** Extends leases, and returns the indexes of those that are no longer the caller's. */
export function* renewLeases(leases: Lease[], leaseMs: number): Operation<number[]> {
  const now = yield* currentTime()
  yield* lockEndpoints(leases.map((lease) => lease.endpoint))
  const read = (clause: string) =>
    rows<Lease>(
      sql`select event_id, endpoint, lease from hookwell.queue where ${amongDeliveries(leases)} ${locking(clause)}`,
    )
  const heldAmong = (found: Lease[]) => {
    const tokens = new Map(found.map((row) => [keyText(row), row.lease]))
    return new Set(leases.filter((lease) => tokens.get(keyText(lease)) === lease.lease))
  }
  // A row that its handler's open transaction has locked is still held, but must not be waited for.
  const held = heldAmong(yield* read(''))
  const renewable = [...heldAmong(yield* read('for update skip locked'))]
  yield* execute(
    sql`update hookwell.queue set lease_until = ${now + leaseMs} where ${amongDeliveries(renewable)}`,
  )
  return leases.flatMap((lease, index) => (held.has(lease) ? [] : index))
}

/** Takes back the work of processes that died or froze. Returns the endpoint of each delivery. */
export function* recoverExpiredLeases(): Operation<number[]> {
  const now = yield* currentTime()
  const expired = sql`state = ${LEASED} and lease_until <= ${now}`
  const affected = yield* column<number>(
    sql`select distinct endpoint from hookwell.queue where ${expired} order by endpoint limit ${STEP_ROWS}`,
  )
  const endpoints = yield* lockEndpoints(affected, { skipLocked: true })
  const abandoned = yield* rows<QueueRow & Lease>(sql`
    select * from hookwell.queue where ${expired} and endpoint ${among([...endpoints.keys()])}
    order by endpoint, position limit ${STEP_ROWS} ${locking('for update skip locked')}`)

  const interrupted = abandoned.map(({ eventId, endpoint, lease, leasedAt, crashes }): Outcome => {
    const isHandler = endpoints.get(endpoint)?.kind === 'handler'
    const response = 'The process that held this delivery stopped before it could record a result.'
    return {
      eventId,
      endpoint,
      lease,
      attempt: {
        startedAt: leasedAt ?? now,
        durationMs: 0,
        url: null,
        statusCode: null,
        error: 'interrupted',
        response,
      },
      next: { kind: 'released', crashes: isHandler ? (crashes ?? 0) : null },
    }
  })
  if (interrupted.length > 0) yield* recordOutcomes(interrupted)
  return interrupted.map((outcome) => outcome.endpoint)
}

/** Counts a crash in advance, since a process that dies cannot. Any recorded outcome takes it back. */
export function* markRunningAlone({ eventId, endpoint, lease }: Lease): Operation<boolean> {
  yield* lockEndpoint(endpoint)
  return yield* anyRow(sql`
    update hookwell.queue set crashes = crashes + 1
    where event_id = ${eventId} and endpoint = ${endpoint} and lease = ${lease} returning 1`)
}
