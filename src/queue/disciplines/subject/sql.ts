import type { EndpointRow } from '../../../endpoints/sql/rows.js'
import { lockEndpoint } from '../../../endpoints/sql/rows.js'
import { orderKeyOf } from '../../../store/fan-out-rules.js'
import { execute, firstRow, type Operation, rows } from '../../../store/operation.js'
import { QueueState } from '../../../store/queue-state.js'
import { locking, type Sql, selectRows, sql } from '../../../store/sql.js'
import {
  amongDeliveries,
  BLOCKED,
  LARGE_STEP_ROWS,
  type QueueRow,
  STEP_ROWS,
  UNSORTED,
  unblockedState,
  updateQueueRows,
  WAITING,
} from '../../sql/rows.js'

type KeyedRow = Pick<QueueRow, 'eventId' | 'endpoint' | 'position' | 'state'> & { orderKey: string }

const KEYED_COLUMNS = sql`event_id, endpoint, position, state, order_key`

function* setState(state: Sql, changed: KeyedRow[]): Operation<void> {
  if (changed.length > 0)
    yield* execute(sql`update hookwell.queue set state = ${state} where ${amongDeliveries(changed)}`)
}

/**
 * Sorts an endpoint's oldest unsorted deliveries into ready and blocked. `recheck` names further subjects
 * whose first delivery may have ended. Returns whether there may be more to sort.
 */
export function* sortBySubject(seq: number, recheck: string[]): Operation<boolean> {
  const endpoint = yield* lockEndpoint(seq)
  if (endpoint?.reorderFrom) return false
  if (!endpoint?.orderBySubject) return yield* stopOrdering(seq)
  const unsorted = yield* rows<KeyedRow>(sql`
    select ${KEYED_COLUMNS} from hookwell.queue where state = ${UNSORTED} and endpoint = ${seq}
    order by position limit ${LARGE_STEP_ROWS} ${locking('for update skip locked')}`)
  const keys = [...new Set([...unsorted.map((row) => row.orderKey), ...recheck])]
  if (keys.length === 0) return false

  // One statement, so that a handler's own transaction cannot end a delivery between the two halves.
  const subjects = selectRows(
    { orderKey: 'text' },
    keys.map((orderKey) => ({ orderKey })),
  )
  const ofSubject = sql`hookwell.queue where endpoint = ${seq} and order_key = subject.order_key`
  const rowAsText = sql`select event_id || ' ' || position || ' ' || state`
  const known = yield* rows<{ orderKey: string; active: string | null; blocked: string | null }>(sql`
    select order_key,
      (${rowAsText} from ${ofSubject} and state + 0 <= ${WAITING} order by state + 0 desc limit 1) as active,
      (${rowAsText} from ${ofSubject} and state + 0 = ${BLOCKED} order by position limit 1) as blocked
    from (${subjects}) as subject`)
  const sorted = known.flatMap(({ orderKey, active, blocked }) =>
    [active, blocked].flatMap((text) => {
      const [eventId = '', position, state] = text?.split(' ') ?? []
      return text
        ? { eventId, endpoint: seq, orderKey, position: Number(position), state: Number(state) }
        : []
    }),
  )

  // A delivery that is under way or waiting for its retry stays first. Otherwise the oldest is.
  const isUnderWay = (row: KeyedRow) => row.state === QueueState.leased || row.state === QueueState.waiting
  const all = [...sorted, ...unsorted].sort(
    (a, b) => +isUnderWay(b) - +isUnderWay(a) || a.position - b.position,
  )
  const firsts = new Map<string, KeyedRow>()
  for (const row of all) if (!firsts.has(row.orderKey)) firsts.set(row.orderKey, row)
  const movable = all.filter((row) => !isUnderWay(row))
  const isFirst = (row: KeyedRow) => firsts.get(row.orderKey) === row
  yield* setState(
    yield* unblockedState(),
    movable.filter((row) => isFirst(row) && row.state !== QueueState.ready),
  )
  yield* setState(
    BLOCKED,
    movable.filter((row) => !isFirst(row) && row.state !== QueueState.blocked),
  )
  return unsorted.length === LARGE_STEP_ROWS
}

/** Frees some of what was queued while the endpoint was ordered by subject. Returns whether there may be more. */
export function* stopOrdering(seq: number): Operation<boolean> {
  const held = yield* rows<KeyedRow>(sql`
    select ${KEYED_COLUMNS} from hookwell.queue where state in (${BLOCKED}, ${UNSORTED}) and endpoint = ${seq}
    order by state, position limit ${LARGE_STEP_ROWS}`)
  if (held.length === 0) return false
  yield* execute(
    sql`update hookwell.queue set state = ${yield* unblockedState()}, order_key = null where ${amongDeliveries(held)}`,
  )
  return held.length === LARGE_STEP_ROWS
}

export interface SubjectCursor {
  endpoint: number
  orderKey: string
}

/**
 * One step of looking over the subjects that have blocked deliveries. A process that died just after a
 * handler's own transaction, or just after `orderBy` was removed, may have left one with nothing ahead of it.
 */
export function* repairSubjects(after: SubjectCursor): Operation<SubjectCursor | undefined> {
  const next = yield* firstRow<{ endpoint: number }>(sql`
    select endpoint from hookwell.queue where state = ${BLOCKED} and endpoint >= ${after.endpoint} order by endpoint limit 1`)
  if (!next) return undefined
  const { endpoint } = next
  const keyAfter = (key: Sql) => sql`(
    select order_key from hookwell.queue where endpoint = ${endpoint} and order_key > ${key} order by order_key limit 1)`
  const subjects = yield* rows<{ orderKey: string; firstState: number }>(sql`
    with recursive walk (order_key, step) as (
      select ${keyAfter(sql`${endpoint === after.endpoint ? after.orderKey : ''}`)}, 1
      union all
      select ${keyAfter(sql`walk.order_key`)}, step + 1 from walk where walk.order_key is not null and step < ${STEP_ROWS})
    select order_key, (
      select state from hookwell.queue where endpoint = ${endpoint} and order_key = walk.order_key
      order by state + 0 limit 1) as first_state
    from walk where order_key is not null order by step`)
  const stranded = subjects
    .filter(({ firstState }) => firstState > QueueState.waiting)
    .map(({ orderKey }) => orderKey)
  yield* sortBySubject(endpoint, stranded)
  const last = subjects[STEP_ROWS - 1]
  return last ? { endpoint, orderKey: last.orderKey } : { endpoint: endpoint + 1, orderKey: '' }
}

/** For deliveries that were deleted rather than ended: lets the next of each subject go. */
export function* wakeSubjects(removed: Pick<QueueRow, 'endpoint' | 'orderKey'>[]): Operation<void> {
  const keyed = removed.filter((row) => row.orderKey !== null)
  if (keyed.length === 0) return
  const next = yield* rows<KeyedRow>(sql`
    select endpoint, (
      select event_id from hookwell.queue where endpoint = subject.endpoint and order_key = subject.order_key
        and state + 0 = ${BLOCKED} order by position limit 1) as event_id
    from (${selectRows({ endpoint: 'bigint', orderKey: 'text' }, keyed)}) as subject`)
  yield* setState(
    UNSORTED,
    next.filter((row) => row.eventId !== null),
  )
}

/** In the order in which they are walked. A row that comes due meanwhile moves to a later one, and is not missed. */
const STATES = [QueueState.scheduled, QueueState.waiting, QueueState.ready]

/** Gives some deliveries their subject's key, and leaves them to be sorted. Returns where to go on from. */
export function* keyBySubject({ seq, reorderFrom }: EndpointRow): Operation<string | null> {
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

export const subjectOperations = {
  write: { sortBySubject, repairSubjects },
}
