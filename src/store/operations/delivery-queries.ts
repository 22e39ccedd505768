import type { DeliveryKey } from '../../values/ids.js'
import type { Owner } from '../../values/owner.js'
import { column, firstRow, type Operation, rows } from '../operation.js'
import type { AttemptRecord, FailedReason } from '../records.js'
import { allOf, among, literal, type Sql, sql } from '../sql.js'
import { storedWithin, type TimeRange } from './event-queries.js'
import { ANY_STATE } from './queue-rows.js'

export const DELIVERY_STATUSES = ['pending', 'held', 'succeeded', 'failed'] as const
type DeliveryStatus = (typeof DELIVERY_STATUSES)[number]

export interface DeliveryRow extends DeliveryKey {
  status: DeliveryStatus
  failedReason: FailedReason | null
  attempts: number
  dueAt: number | null
  finishedAt: number | null
  batchId: string | null
  endpointId: string
  owner: Owner
  type: string
  lastStatusCode: number | null
  lastError: AttemptRecord['error']
}

export type AttemptRow = AttemptRecord & { number: number; manual: number }

export interface DeliveryFilter extends TimeRange {
  eventId?: string | undefined
  endpoint?: number | undefined
  owner?: Owner | undefined
  status?: DeliveryStatus | undefined
  cursor?: DeliveryKey | undefined
  limit: number
}

const ofEndpoint = (field: string) =>
  sql`(select ${literal(field)} from hookwell.endpoints where seq = d.endpoint)`
const ofLastAttempt = (field: string) => sql`(select ${literal(field)} from hookwell.attempts
  where event_id = d.event_id and endpoint = d.endpoint and number = d.attempts)`

const UNFINISHED = sql`select event_id, endpoint, attempts, batch_id, due_at, null as finished_at, null as failed_reason,
  case when ${ofEndpoint('disabled_at')} is null then 'pending' else 'held' end as status from hookwell.queue as d`
const FINISHED = sql`select event_id, endpoint, attempts, batch_id, null as due_at, finished_at, failed_reason,
  case when failed_reason is null then 'succeeded' else 'failed' end as status from hookwell.finished as d`

function newest(select: Sql, conditions: Sql, limit: number, sortKey = 'event_id'): Operation<DeliveryRow[]> {
  return rows<DeliveryRow>(sql`
    select d.*, ${ofEndpoint('id')} as endpoint_id, ${ofEndpoint('owner')} as owner,
      (select type from hookwell.events where id = d.event_id) as type,
      ${ofLastAttempt('status_code')} as last_status_code, ${ofLastAttempt('error')} as last_error
    from (${select} where ${conditions} order by ${literal(sortKey)} desc, endpoint desc limit ${limit}) as d`)
}

const newestFirst = (a: DeliveryKey, b: DeliveryKey) =>
  a.eventId === b.eventId ? b.endpoint - a.endpoint : a.eventId < b.eventId ? 1 : -1

/** Merges the queue and the history, each read along an index so that a page costs the same in any log. */
export function* listDeliveries(filter: DeliveryFilter): Operation<DeliveryRow[]> {
  const { eventId, status, cursor, limit } = filter
  const range = allOf(
    eventId !== undefined && sql`event_id = ${eventId}`,
    storedWithin('event_id', filter),
    cursor &&
      sql`event_id <= ${cursor.eventId} and (event_id < ${cursor.eventId} or endpoint < ${cursor.endpoint})`,
  )
  const found: DeliveryRow[] = []

  if (status !== 'succeeded' && status !== 'failed') {
    found.push(...(yield* listUnfinished(yield* endpointsIn(filter, status), range, limit)))
  }
  if (status !== 'pending' && status !== 'held') {
    const outcome =
      status && (status === 'failed' ? sql`failed_reason is not null` : sql`failed_reason is null`)
    const scopes = (yield* endpointsIn(filter))?.map((endpoint) => sql`endpoint = ${endpoint}`) ?? [undefined]
    for (const scope of scopes) found.push(...(yield* newest(FINISHED, allOf(scope, outcome, range), limit)))
  }
  return found.sort(newestFirst).slice(0, limit)
}

/** The endpoints that a filter allows, or undefined for all. */
function* endpointsIn(
  { endpoint, owner }: DeliveryFilter,
  status?: 'pending' | 'held',
): Operation<number[] | undefined> {
  if (endpoint === undefined && owner === undefined && status === undefined) return undefined
  const conditions = allOf(
    endpoint !== undefined && sql`seq = ${endpoint}`,
    owner && sql`owner = ${owner}`,
    status && (status === 'held' ? sql`disabled_at is not null` : sql`disabled_at is null`),
  )
  return yield* column<number>(sql`select seq from hookwell.endpoints where ${conditions}`)
}

const SHALLOW_BACKLOG = 5000

/** The queue has no index for this, to keep it narrow: a shallow backlog is sorted, a deep one scanned. */
function* listUnfinished(
  endpoints: number[] | undefined,
  range: Sql,
  limit: number,
): Operation<DeliveryRow[]> {
  if (!endpoints) return yield* newest(UNFINISHED, range, limit)
  const theirs = sql`${ANY_STATE} and endpoint ${among(endpoints)}`
  const deep = yield* firstRow(
    sql`select 1 from hookwell.queue where ${theirs} limit 1 offset ${SHALLOW_BACKLOG}`,
  )
  return yield* deep
    ? newest(UNFINISHED, allOf(sql`endpoint + 0 ${among(endpoints)}`, range), limit)
    : newest(UNFINISHED, allOf(theirs, range), limit, `event_id || ''`)
}

export function* deliveryByKey(
  key: DeliveryKey,
): Operation<{ delivery: DeliveryRow; attempts: AttemptRow[] } | undefined> {
  const match = sql`event_id = ${key.eventId} and endpoint = ${key.endpoint}`
  const [delivery] = [...(yield* newest(UNFINISHED, match, 1)), ...(yield* newest(FINISHED, match, 1))]
  if (!delivery) return undefined
  return {
    delivery,
    attempts: yield* rows<AttemptRow>(sql`select * from hookwell.attempts where ${match} order by number`),
  }
}
