import type { Operation } from '../../../store/operation.js'
import { column, execute, rows } from '../../../store/operation.js'
import { QueueState } from '../../../store/queue-state.js'
import { among, sql } from '../../../store/sql.js'
import type { QueueRow } from '../../sql/rows.js'
import { FOLLOWING, STEP_ROWS, unblockedState } from '../../sql/rows.js'

/** The members of these rows' batches, apart from their leaders, in order. */
export function* followersOf(leaders: readonly Pick<QueueRow, 'batchId'>[]): Operation<QueueRow[]> {
  const batchIds = leaders.flatMap((row) => row.batchId ?? [])
  if (batchIds.length === 0) return []
  const members = yield* rows<QueueRow>(
    sql`select * from hookwell.queue where batch_id ${among(batchIds)} and batch_id is not null`,
  )
  return members.filter((row) => row.state === QueueState.following).sort((a, b) => a.position - b.position)
}

const BATCHES_PER_STEP = 10

/** Cuts rows off after a few batch leaders, since each brings up to a thousand followers into the step. */
export function withinOneStep<Row extends Pick<QueueRow, 'batchId'>>(leaders: Row[]): Row[] {
  let batches = 0
  const end = leaders.findIndex((row) => row.batchId !== null && ++batches > BATCHES_PER_STEP)
  return end === -1 ? leaders : leaders.slice(0, end)
}

/** Splits batches into single deliveries that nobody holds. */
export function* dissolveBatches(batchIds: readonly string[]): Operation<void> {
  if (batchIds.length === 0) return
  yield* execute(sql`
    update hookwell.queue set batch_id = null, state = ${yield* unblockedState()}, worker = null, lease = null, leased_at = null,
      lease_until = null, bytes = coalesce((select length(body) from hookwell.events where id = event_id), 0)
    where batch_id ${among(batchIds)} and batch_id is not null`)
}

export function* dissolveSome(seq: number): Operation<boolean> {
  const found = yield* column<string>(sql`
    select batch_id from hookwell.queue where state = ${FOLLOWING} and endpoint = ${seq} order by position limit ${STEP_ROWS}`)
  yield* dissolveBatches([...new Set(found)].slice(0, BATCHES_PER_STEP))
  return found.length > 0
}
