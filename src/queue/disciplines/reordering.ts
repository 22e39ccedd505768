import { type EndpointRow, lockEndpoint } from '../../endpoints/sql/rows.js'
import { orderKeyOf } from '../../store/fan-out-rules.js'
import { anyRow, column, execute, type Operation, rows } from '../../store/operation.js'
import { QueueState } from '../../store/queue-state.js'
import { among, locking, sql } from '../../store/sql.js'
import { dissolveBatches, FOLLOWING, LEASED, type QueueRow, STEP_ROWS, updateQueueRows } from '../sql/rows.js'
import { stopOrdering } from './subject/sql.js'

// When an endpoint's order changes, or failures go back to their old places in it, its backlog is brought into
// line in steps. The request is stored in the same commit as the change, and nothing is claimed until the last
// step. So no delivery overtakes meanwhile, and any worker finishes the job if its caller dies.

/** In the order in which they are walked. A row that comes due meanwhile moves to a later one, and is not missed. */
const STATES = [QueueState.scheduled, QueueState.waiting, QueueState.ready]

const BATCHES_PER_STEP = 10

/** The caller holds the endpoints' locks. */
export function* requestReordering(endpoints: number[]): Operation<void> {
  if (endpoints.length === 0) return
  yield* execute(
    sql`update hookwell.endpoints set reorder_from = '0 0', version = version + 1 where seq ${among(endpoints)}`,
  )
}

/**
 * A condition on an endpoint's row. Attempts under way must end first, since a later event's may yet fail. So must
 * an enabling, which walks the same rows.
 */
export const CAN_REORDER = sql`(reorder_from is not null and enabling = 0 and (ordered + order_by_subject = 0
  or (select 1 from hookwell.queue where state = ${LEASED} and endpoint = seq limit 1) is null))`

/** Takes one step. Returns false if there was none to take, or if it must wait for attempts to end. */
export function* reorderStep(seq: number): Operation<boolean> {
  const endpoint = yield* lockEndpoint(seq)
  if (!endpoint?.reorderFrom) return false
  if (!(yield* anyRow(sql`select 1 from hookwell.endpoints where seq = ${seq} and ${CAN_REORDER}`)))
    return false
  // A batch may have been formed around a delivery that now belongs between its members.
  if ((endpoint.ordered || endpoint.orderBySubject) && (yield* dissolveSome(seq))) return true
  if (!endpoint.orderBySubject && (yield* stopOrdering(seq))) return true
  const next = endpoint.orderBySubject ? yield* keyBySubject(endpoint) : null
  yield* execute(
    sql`update hookwell.endpoints set reorder_from = ${next}, version = version + ${next ? 0 : 1} where seq = ${seq}`,
  )
  return true
}

function* dissolveSome(seq: number): Operation<boolean> {
  const found = yield* column<string>(sql`
    select batch_id from hookwell.queue where state = ${FOLLOWING} and endpoint = ${seq} order by position limit ${STEP_ROWS}`)
  yield* dissolveBatches([...new Set(found)].slice(0, BATCHES_PER_STEP))
  return found.length > 0
}

/** Gives some deliveries their subject's key, and leaves them to be sorted. Returns where to go on from. */
function* keyBySubject({ seq, reorderFrom }: EndpointRow): Operation<string | null> {
  const [stage = 0, after = 0] = String(reorderFrom).split(' ').map(Number)
  for (let index = stage; index < STATES.length; index++) {
    const state = STATES[index] as number
    const page = yield* rows<QueueRow & { subject: string | null; account: string | null }>(sql`
      select *, (select subject from hookwell.events where id = event_id) as subject,
        (select account from hookwell.events where id = event_id) as account
      from hookwell.queue where state = ${state} and state >= 0 and endpoint = ${seq} and position > ${index === stage ? after : 0}
      order by position limit ${STEP_ROWS} ${locking('for update')}`)
    const keyed = page
      .filter((row) => row.subject !== null)
      .map((row) => ({
        ...row,
        orderKey: orderKeyOf(row),
        state: state === QueueState.scheduled ? state : QueueState.unsorted,
      }))
    yield* updateQueueRows({ orderKey: 'text', state: 'bigint' }, keyed)
    if (page.length === STEP_ROWS) return `${index} ${page.at(-1)?.position}`
  }
  return null
}
