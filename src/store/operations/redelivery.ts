import type { DeliveryKey } from '../../values/ids.js'
import { listTypes } from '../../values/type-patterns.js'
import { column, currentTime, execute, type Operation, rows } from '../operation.js'
import { QueueState } from '../queue-state.js'
import { allOf, among, insertRows, locking, sql } from '../sql.js'
import { lockEndpoint, lockEndpoints } from './endpoint-rows.js'
import {
  amongDeliveries,
  keyText,
  type QueueRow,
  queueRowsByKey,
  rewriteQueueRows,
  STEP_ROWS,
} from './queue-rows.js'
import { typeMatches } from './routing.js'

/**
 * Queues deliveries that are finished or were never queued, with a fresh schedule. Attempt numbers go
 * on. The caller holds the endpoints' locks. Returns how many it queued.
 */
export function* requeue(keys: readonly DeliveryKey[], { keepPlace = false } = {}): Operation<number> {
  if (keys.length === 0) return 0
  const now = yield* currentTime()
  // The share lock keeps retention from deleting an event under its new delivery.
  const existing = new Set(
    yield* column<string>(sql`
      select id from hookwell.events where id ${among(keys.map((key) => key.eventId))} ${locking('for key share')}`),
  )
  const wanted = keys.filter((key) => existing.has(key.eventId))
  const history = yield* rows<DeliveryKey & { attempts: number; position: number }>(
    sql`delete from hookwell.finished where ${amongDeliveries(wanted)} returning event_id, endpoint, attempts, position`,
  )
  const earlier = new Map(history.map((row) => [keyText(row), row]))
  const fresh = wanted.map((key) => {
    const { attempts = 0, position } = earlier.get(keyText(key)) ?? {}
    return { ...key, attempts, position, queuedAt: now, dueAt: now, manual: 1 }
  })
  const columns = {
    eventId: 'text',
    endpoint: 'bigint',
    attempts: 'bigint',
    queuedAt: 'bigint',
    dueAt: 'bigint',
    manual: 'bigint',
    ...(keepPlace && { position: 'bigint' as const }),
  } as const
  yield* execute(sql`${insertRows('queue', columns, fresh)} on conflict (event_id, endpoint) do nothing`)
  return fresh.length
}

/** Finished deliveries are queued again, and unfinished ones become due. Returns how many there were. */
export function* redeliver(keys: DeliveryKey[]): Operation<number> {
  const now = yield* currentTime()
  const endpoints = yield* lockEndpoints(keys.map((key) => key.endpoint))
  const live = keys.filter((key) => endpoints.get(key.endpoint)?.deletedAt === null)
  const unfinished = yield* rows<QueueRow>(sql`select * from hookwell.queue where ${amongDeliveries(live)}`)

  // A body that goes alone has its event's id for a batch id, which other endpoints share.
  const batchIds = unfinished.flatMap(({ batchId, eventId }) => (batchId === eventId ? [] : (batchId ?? [])))
  const travelling = yield* rows<DeliveryKey>(
    sql`select event_id, endpoint from hookwell.queue where batch_id ${among(batchIds)} and batch_id is not null`,
  )
  const affected = yield* queueRowsByKey([...unfinished, ...travelling])
  const hastened = affected
    .filter((row) => row.state !== QueueState.leased)
    .map((row) => ({
      ...row,
      state: row.state === QueueState.waiting ? QueueState.ready : row.state,
      dueAt: Math.min(row.dueAt, now),
      manual: 1,
    }))
  yield* rewriteQueueRows(hastened)

  const queued = new Set(unfinished.map(keyText))
  return unfinished.length + (yield* requeue(live.filter((key) => !queued.has(keyText(key)))))
}

export function failedDeliveriesOf(eventId: string): Operation<DeliveryKey[]> {
  return rows<DeliveryKey>(
    sql`select event_id, endpoint from hookwell.finished where event_id = ${eventId} and failed_reason is not null`,
  )
}

export interface ReplayStep {
  endpoint: number
  /** Bounds on the event id, both exclusive. */
  after: string
  before: string
  types: string[] | undefined
  include: 'failed' | 'missing' | 'all'
  dryRun: boolean
}

/** One step of a replay. `after` is where to go on from, or undefined when the range is done. */
export function* replayRange(step: ReplayStep): Operation<{ queued: number; after: string | undefined }> {
  const endpoint = yield* lockEndpoint(step.endpoint)
  if (!endpoint || endpoint.deletedAt !== null) return { queued: 0, after: undefined }
  const { seq, owner, types } = endpoint
  const scanned = yield* column<string>(
    step.include === 'failed'
      ? sql`select event_id from hookwell.finished
          where endpoint = ${seq} and failed_reason is not null and event_id > ${step.after} and event_id < ${step.before}
          order by event_id limit ${STEP_ROWS}`
      : sql`select id from hookwell.events where owner = ${owner} and id > ${step.after} and id < ${step.before}
          order by id limit ${STEP_ROWS}`,
  )

  const result = sql`(select coalesce(failed_reason, 'succeeded') from hookwell.finished
    where event_id = id and endpoint = ${seq})`
  const neverQueuedButSubscribed = sql`only_endpoint is null and ${typeMatches(listTypes(types))}`
  const conditions = allOf(
    sql`id ${among(scanned)}`,
    typeMatches(step.types),
    sql`(select 1 from hookwell.queue where event_id = id and endpoint = ${seq}) is null`,
    sql`(${result} is not null or ${neverQueuedButSubscribed})`,
    step.include !== 'all' && sql`coalesce(${result}, '') <> 'succeeded'`,
  )
  const chosen = yield* column<string>(sql`select id from hookwell.events where ${conditions} order by id`)
  const queued = step.dryRun
    ? chosen.length
    : yield* requeue(chosen.map((eventId) => ({ eventId, endpoint: seq })))
  return { queued, after: scanned.length < STEP_ROWS ? undefined : scanned.at(-1) }
}
