import type { DeliveryKey } from '../../values/ids.js'
import { currentTime, execute, type Operation, rows } from '../operation.js'
import { QueueState } from '../queue-state.js'
import type { FailedReason } from '../records.js'
import { among, insertRows, literal, locking, type Sql, sql } from '../sql.js'

// Spelt into the statement, since a partial index does not serve a bound value.
export const READY = literal(QueueState.ready)
export const LEASED = literal(QueueState.leased)
export const WAITING = literal(QueueState.waiting)
export const ANY_STATE = literal(`state in (${Object.values(QueueState).join(', ')})`)

/** The most rows that one step of bulk work takes, so that no delivery waits long behind it. */
export const STEP_ROWS = 500

export interface QueueRow extends DeliveryKey {
  position: number
  state: number
  queuedAt: number
  dueAt: number
  attempts: number
  tries: number
  manual: number
  crashes: number | null
  batchId: string | null
  lease: number | null
  leasedAt: number | null
}

export const keyText = (key: DeliveryKey) => `${key.eventId}:${key.endpoint}`

/** Written without a join, which PostgreSQL would turn inside out when it believes the queue is empty. */
export function amongDeliveries(keys: readonly DeliveryKey[]): Sql {
  const eventIds = [...new Set(keys.map((key) => key.eventId))]
  return sql`event_id ${among(eventIds)} and event_id || ':' || endpoint ${among(keys.map(keyText))}`
}

/** Leaves out a row that a handler's own open transaction is completing. */
export function queueRowsByKey(keys: readonly DeliveryKey[]): Operation<QueueRow[]> {
  return rows<QueueRow>(
    sql`select * from hookwell.queue where ${amongDeliveries(keys)} ${locking('for update skip locked')}`,
  )
}

export function* followersOf(leaders: readonly QueueRow[]): Operation<QueueRow[]> {
  const batchIds = leaders.flatMap((row) => row.batchId ?? [])
  if (batchIds.length === 0) return []
  const members = yield* rows<QueueRow>(
    sql`select * from hookwell.queue where batch_id ${among(batchIds)} and batch_id is not null`,
  )
  return members.filter((row) => row.state === QueueState.following)
}

function* removeFromQueue(keys: readonly DeliveryKey[]): Operation<void> {
  if (keys.length > 0) yield* execute(sql`delete from hookwell.queue where ${amongDeliveries(keys)}`)
}

/** Replaces rows with new versions that hold no lease and keep their place in line. */
export function* rewriteQueueRows(changed: readonly QueueRow[]): Operation<void> {
  if (changed.length === 0) return
  yield* removeFromQueue(changed)
  const columns = {
    position: 'bigint',
    eventId: 'text',
    endpoint: 'bigint',
    state: 'bigint',
    queuedAt: 'bigint',
    dueAt: 'bigint',
    attempts: 'bigint',
    tries: 'bigint',
    manual: 'bigint',
    crashes: 'bigint',
    batchId: 'text',
  } as const
  yield* execute(insertRows('queue', columns, changed))
}

export type EndedRow = QueueRow & { failedReason: FailedReason | null }

/** Moves deliveries from the queue to history. */
export function* finish(ended: readonly EndedRow[]): Operation<void> {
  if (ended.length === 0) return
  const finishedAt = yield* currentTime()
  yield* removeFromQueue(ended)
  const columns = {
    eventId: 'text',
    endpoint: 'bigint',
    position: 'bigint',
    attempts: 'bigint',
    failedReason: 'text',
    batchId: 'text',
    finishedAt: 'bigint',
  } as const
  yield* execute(
    insertRows(
      'finished',
      columns,
      ended.map((row) => ({ ...row, finishedAt })),
    ),
  )
}
