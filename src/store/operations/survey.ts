import type { DeliveryKey } from '../../values/ids.js'
import { currentTime, execute, firstRow, type Operation, rows } from '../operation.js'
import { locking, type Sql, sql } from '../sql.js'
import { amongDeliveries, LEASED, READY, STEP_ROWS, WAITING } from './queue-rows.js'

const ENDPOINTS_PER_SURVEY = 1000

export interface Survey {
  /** Enabled endpoints with work that can go now. */
  ready: number[]
  /** Where the next survey goes on, or 0 when the lap is complete. */
  cursor: number
  retriesDue: boolean
  leasesExpired: boolean
}

/** The next endpoint with ready work: one index probe, however deep the backlog before it is. */
const nextReadyAfter = (endpoint: Sql) => sql`(
  select endpoint from hookwell.queue where state = ${READY} and endpoint > ${endpoint}
  order by endpoint limit 1)`

const firstPosition = (state: Sql) => sql`(
  select position from hookwell.queue where state = ${state} and endpoint = walk.endpoint
  order by position limit 1)`

/** The poll that guarantees progress. It writes nothing, so an idle system syncs nothing. */
export function* surveyQueue(cursor: number): Operation<Survey> {
  const now = yield* currentTime()
  const walked = yield* rows<{ endpoint: number; open: number | null }>(sql`
    with recursive walk (endpoint, step) as (
      select ${nextReadyAfter(sql`${cursor}`)}, 1
      union all
      select ${nextReadyAfter(sql`walk.endpoint`)}, step + 1 from walk
      where walk.endpoint is not null and step < ${ENDPOINTS_PER_SURVEY})
    select endpoint, (
      select 1 from hookwell.endpoints
      where seq = walk.endpoint and disabled_at is null and deleted_at is null
        and (ordered = 0 or coalesce(${firstPosition(WAITING)} > ${firstPosition(READY)}, true))) as open
    from walk where endpoint is not null order by endpoint`)
  const overdue = yield* firstRow<{ due: number | null; expired: number | null }>(sql`select
    (select due_at from ${WAITING_BY_DUE_TIME} and due_at <= ${now} order by due_at limit 1) as due,
    (select endpoint from hookwell.queue where state = ${LEASED} and lease_until <= ${now}
      order by endpoint limit 1) as expired`)
  return {
    ready: walked.filter((row) => row.open).map((row) => row.endpoint),
    cursor: walked.length < ENDPOINTS_PER_SURVEY ? 0 : (walked.at(-1)?.endpoint ?? 0),
    retriesDue: overdue?.due !== null,
    leasesExpired: overdue?.expired !== null,
  }
}

// Spelt as the partial index spells it, and so that SQLite cannot prefer the index on state.
const WAITING_BY_DUE_TIME = sql`hookwell.queue where state + 0 = ${WAITING}`

/** Makes retries whose time has come ready. Returns the endpoint of each. */
export function* readyDueRetries(): Operation<number[]> {
  const now = yield* currentTime()
  const due = yield* rows<DeliveryKey>(sql`
    select event_id, endpoint from ${WAITING_BY_DUE_TIME} and due_at <= ${now}
    order by due_at limit ${STEP_ROWS} ${locking('for update skip locked')}`)
  yield* execute(sql`update hookwell.queue set state = ${READY} where ${amongDeliveries(due)}`)
  return due.map((row) => row.endpoint)
}
