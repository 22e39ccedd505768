import { isOpenToClaims } from '../../endpoints/sql/rows.js'
import { OWNERS_TO_FAN_OUT } from '../../events/sql/fan-out.js'
import { type JobRef, mayStep } from '../../jobs/job.js'
import { column, currentTime, execute, type Operation, rows, timeInSql } from '../../store/operation.js'
import { firstRetryPosition, QueueState } from '../../store/queue-state.js'
import { byDialect, join, literal, locking, type Sql, sql } from '../../store/sql.js'
import { LIMITS_VERSION } from '../../tenants/sql/tenants.js'
import { DAY } from '../../values/duration.js'
import type { DeliveryKey } from '../../values/ids.js'
import type { Owner } from '../../values/owner.js'
import {
  amongDeliveries,
  expiredLeases,
  type QueueRow,
  READY,
  SCHEDULED,
  STEP_ROWS,
  UNSORTED,
  updateQueueRows,
  WAITING,
} from './rows.js'

const ENDPOINTS_PER_SURVEY = 1000
const JOBS_PER_SURVEY = 20

export interface Survey {
  /** Enabled endpoints with work that a worker can send now. */
  ready: number[]
  /** Those of them that have deliveries to sort by subject. */
  unsorted: number[]
  /** Where the next survey goes on, or 0 when it has seen every endpoint. */
  cursor: number
  retriesDue: boolean
  scheduledDue: boolean
  leasesExpired: boolean
  ownersToFanOut: Owner[]
  /** Some of the jobs that may take a step, those that have waited longest first. */
  jobs: JobRef[]
  limitsVersion: string | null
}

const SERVED = byDialect({
  postgres: sql`hookwell.endpoints`,
  sqlite: sql`hookwell.endpoints indexed by hookwell_endpoints_served`,
})

/**
 * The next endpoint with work, in a few index probes however deep the backlog before it is. It first leaps to the
 * next endpoint that a worker serves and that is not `known`, so a run of others is one step.
 */
function nextWithWorkAfter(endpoint: Sql): Sql {
  const next = (state: Sql) => sql`(
    select endpoint from hookwell.queue where state = ${state} and endpoint >= (
      select seq from ${SERVED} where seq > ${endpoint} and disabled_at is null and deleted_at is null and kind <> 'pull'
        and seq + 0 not in (select endpoint from known)
      order by seq limit 1)
    order by endpoint limit 1)`
  return sql`(select min(endpoint) from (select ${next(READY)} as endpoint union all select ${next(UNSORTED)}) as heads)`
}

const firstPosition = (state: Sql) => sql`(
  select position from hookwell.queue where state = ${state} and endpoint = seq order by position limit 1)`

/** A condition on an endpoint's row: it has a delivery that can be claimed or sorted. */
export const HAS_WORK = sql`(${firstPosition(UNSORTED)} is not null or coalesce(
  ${firstPosition(READY)} < coalesce(case when ordered = 1 then ${literal(firstRetryPosition('seq'))} end, ${literal(Number.MAX_SAFE_INTEGER)}), false))`

// Spelt as the partial indexes spell it, and so that SQLite cannot prefer the index on state.
const dueIn = (state: Sql, now: number | Sql) =>
  sql`hookwell.queue where state + 0 = ${state} and due_at <= ${now}`

export const ownRetriesDue = (endpoint: Sql, now: number) =>
  sql`hookwell.queue where state = ${WAITING} and endpoint = ${endpoint} and due_at + 0 <= ${now}`

/**
 * A condition on an endpoint's row: one of its scheduled deliveries may be due. No index says that exactly, so it
 * holds when the endpoint has any, and anyone's is due.
 */
export const mayHaveScheduledDue = (now: number) => sql`(${firstPosition(SCHEDULED)} is not null
  and (select due_at from ${dueIn(SCHEDULED, now)} order by due_at limit 1) is not null)`

type Finding = { kind: string; number: number; text: string | null }

/**
 * The poll that guarantees progress. It writes nothing. `skipPulls` is as for `recoverExpiredLeases`. It leaves out
 * the endpoints in `known`, for which the caller will claim in any case.
 */
export function* surveyQueue(cursor: number, skipPulls = false, known: number[] = []): Operation<Survey> {
  const now = yield* timeInSql()
  const knownRows = byDialect({
    postgres: sql`select value::bigint from json_array_elements_text(${JSON.stringify(known)}::json)`,
    sqlite: sql`select value from json_each(${JSON.stringify(known)})`,
  })
  const workAt = (endpoint: Sql) => sql`(
    select case when ${firstPosition(UNSORTED)} is null then 'ready' else 'unsorted' end from hookwell.endpoints
    where seq = ${endpoint} and coalesce(disabled_at, deleted_at) is null and kind || '' <> 'pull'
      and ${isOpenToClaims(now)} and ${HAS_WORK})`
  // When a lap takes several polls, a new event should not wait for it.
  const newest = sql`select distinct endpoint from (
    select endpoint from hookwell.queue order by event_id desc limit ${cursor === 0 ? 0 : ENDPOINTS_PER_SURVEY}) as latest
    where endpoint not in (select endpoint from known)`
  const parts: Record<string, Sql> = {
    walked: sql`select endpoint, ${workAt(sql`walk.endpoint`)} from walk where endpoint is not null`,
    newest: sql`select endpoint, ${workAt(sql`newest.endpoint`)} from (${newest}) as newest`,
    retry: sql`select due_at, '' from ${dueIn(WAITING, now)} order by due_at limit 1`,
    scheduled: sql`select due_at, '' from ${dueIn(SCHEDULED, now)} order by due_at limit 1`,
    expired: sql`select endpoint, '' from hookwell.queue where ${expiredLeases(now, skipPulls)} order by endpoint limit 1`,
    job: sql`select erases, id from hookwell.tasks where ${mayStep(now)} order by stepped_at limit ${JOBS_PER_SURVEY}`,
    owner: sql`select 0, owner from (${OWNERS_TO_FAN_OUT}) as owners`,
    limits: sql`select 0, value from hookwell.meta where key = ${LIMITS_VERSION}`,
  }
  const kinds = Object.keys(parts).map((kind) => ({
    name: literal(`of_${kind}`),
    kind,
    part: parts[kind] as Sql,
  }))
  const found = yield* rows<Finding>(sql`
    with recursive known (endpoint) as materialized (${knownRows}), walk (endpoint, step) as (
      select ${nextWithWorkAfter(sql`${cursor}`)}, 1
      union all
      select ${nextWithWorkAfter(sql`walk.endpoint`)}, step + 1 from walk
      where walk.endpoint is not null and step < ${ENDPOINTS_PER_SURVEY}),
    ${join(
      kinds.map(({ name, part }) => sql`${name} (number, text) as (${part})`),
      ', ',
    )}
    ${join(
      kinds.map(({ name, kind }) => sql`select '${literal(kind)}' as kind, number, text from ${name}`),
      ' union all ',
    )}`)

  const of = (kind: string) => found.filter((finding) => finding.kind === kind)
  const walked = of('walked')
  const withWork = [...walked, ...of('newest')].filter(({ text }) => text !== null)
  const endpointsOf = (findings: Finding[]) => [...new Set(findings.map(({ number }) => number))]
  return {
    ready: endpointsOf(withWork),
    unsorted: endpointsOf(withWork.filter(({ text }) => text === 'unsorted')),
    cursor: walked.length < ENDPOINTS_PER_SURVEY ? 0 : Math.max(...endpointsOf(walked)),
    retriesDue: of('retry').length > 0,
    scheduledDue: of('scheduled').length > 0,
    leasesExpired: of('expired').length > 0,
    ownersToFanOut: of('owner').map(({ text }) => text as Owner),
    jobs: of('job').map(({ number, text }) => ({ id: text as string, erases: number })),
    limitsVersion: of('limits')[0]?.text ?? null,
  }
}

// The next two do not lock endpoints. No claim touches a row that waits, and they skip any that is locked.

/** Makes retries whose time has come ready, in their old place in line. Returns the endpoint of each. */
export function* readyDueRetries(only?: number): Operation<number[]> {
  const now = yield* currentTime()
  const oldestFirst =
    only === undefined
      ? sql`${dueIn(WAITING, now)} order by due_at`
      : sql`${ownRetriesDue(sql`${only}`, now)} order by position`
  const due = yield* rows<DeliveryKey>(sql`
    select event_id, endpoint from ${oldestFirst} limit ${STEP_ROWS} ${locking('for update skip locked')}`)
  // One whose line has an unsorted delivery is sorted with it, since that may supersede it.
  yield* execute(sql`
    update hookwell.queue as due set state = case when order_key is not null and (
      select 1 from hookwell.queue where endpoint = due.endpoint and order_key = due.order_key and state + 0 = ${UNSORTED}
      order by position limit 1) is not null then ${UNSORTED} else ${READY} end
    where ${amongDeliveries(due)}`)
  return due.map((row) => row.endpoint)
}

/** A schedule's longest wait, with its jitter. */
const LONGEST_WAIT_MS = 34 * DAY

/** A retry that is further off than any wait was set by a clock that has since been put back. Makes some of them due. */
export function* recallFarRetries(): Operation<boolean> {
  const now = yield* currentTime()
  const far = yield* rows<DeliveryKey>(sql`
    select event_id, endpoint from hookwell.queue where state + 0 = ${WAITING} and due_at > ${now + LONGEST_WAIT_MS}
    order by due_at limit ${STEP_ROWS} ${locking('for update skip locked')}`)
  if (far.length > 0)
    yield* execute(sql`update hookwell.queue set due_at = ${now} where ${amongDeliveries(far)}`)
  return far.length === STEP_ROWS
}

/** Puts scheduled deliveries whose time has come at the back of the line. Returns the endpoint of each. */
export function* readyDueScheduled(): Operation<number[]> {
  const due = yield* rows<QueueRow>(sql`
    select * from ${dueIn(SCHEDULED, yield* currentTime())}
    order by due_at, position limit ${STEP_ROWS} ${locking('for update skip locked')}`)
  yield* joinLine(due)
  return due.map((row) => row.endpoint)
}

/** Makes scheduled deliveries due now, behind everything that is already queued. */
export function* joinLine(scheduled: QueueRow[]): Operation<void> {
  if (scheduled.length === 0) return
  const now = yield* currentTime()
  const positions = yield* newPositions(scheduled.length)
  yield* updateQueueRows(
    { position: 'bigint', state: 'bigint', queuedAt: 'bigint', dueAt: 'bigint' },
    scheduled.map((row, index) => ({
      ...row,
      position: positions[index],
      state: row.orderKey === null ? QueueState.ready : QueueState.unsorted,
      queuedAt: Math.min(row.queuedAt, now),
      dueAt: Math.min(row.dueAt, now),
    })),
  )
}

function* newPositions(count: number): Operation<number[]> {
  const taken = yield* column<number>(
    byDialect({
      postgres: sql`select nextval('hookwell.queue_position_seq') from generate_series(1, ${count}) order by 1`,
      sqlite: sql`update sqlite_sequence set seq = seq + ${count} where name = 'hookwell_queue' returning seq`,
    }),
  )
  // SQLite gives only the last of them, and they are consecutive.
  return taken.length === count
    ? taken
    : Array.from({ length: count }, (_, index) => (taken[0] as number) - count + 1 + index)
}
