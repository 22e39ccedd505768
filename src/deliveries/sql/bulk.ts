import { type EnablingStep, enablingStep, RESET_SCHEDULES } from '../../endpoints/sql/life.js'
import { type EndpointRow, lockEndpoints } from '../../endpoints/sql/rows.js'
import { HookwellError } from '../../errors.js'
import { storedWithin } from '../../events/sql/queries.js'
import { ANY_STATE, amongDeliveries, type QueueRow, SCHEDULED, STEP_ROWS } from '../../queue/sql/rows.js'
import { mayStep } from '../../queue/sql/survey.js'
import { type Actor, type Change, type Done, done, writeAuditEntries } from '../../store/command.js'
import {
  anyRow,
  column,
  currentTime,
  execute,
  firstRow,
  lockName,
  type Operation,
  rows,
} from '../../store/operation.js'
import { allOf, among, literal, locking, type Sql, sql } from '../../store/sql.js'
import { diffFields } from '../../values/changes.js'
import { type DeliveryKey, newId, timeOfId } from '../../values/ids.js'
import type { Owner } from '../../values/owner.js'
import { storableText } from '../../values/text.js'
import { type DeliverySelection, eventConditions, failureConditions, ofEndpoint, ofEvent } from './queries.js'
import { hasten, type ReplayStep, replayRange, requeue } from './redelivery.js'

// A task is bulk work that goes on in steps. Each step saves its progress in the transaction that does its
// work, so any worker can take the next one, and after a crash nothing is done twice.

const MAX_RUNNING_FOR_TENANT = 5
const RETRY_WAITS_MS = [250, 500, 1000, 2000, 4000]
/** For a fault that can clear by itself, such as a lock that is held: about ten minutes. */
const TRIES_IN_AN_OUTAGE = 150

export interface BulkInput extends DeliverySelection {
  kind: 'redeliver' | 'dismiss'
  status: 'failed' | 'pending'
  /** In place of the filters. */
  keys?: DeliveryKey[] | undefined
  /** Also enable the endpoints of these deliveries, where failures disabled them. */
  enable?: boolean | undefined
}

export type TaskInput = BulkInput | ({ kind: 'replay' } & Omit<ReplayStep, 'dryRun'>)

type Progress =
  | { phase: 'deliveries'; after: DeliveryKey }
  | { phase: 'endpoints'; endpoint: number; step?: EnablingStep | undefined }
  | { phase: 'replay'; after: string }

export interface TaskRow {
  id: string
  owner: Owner | null
  /** JSON: the `TaskInput`, and the `actor` who asked. */
  input: string
  progress: string | null
  done: number
  /** Why its latest step failed. Null again once a step succeeds. */
  error: string | null
  /** Steps that have failed in a row. */
  failures: number
  finishedAt: number | null
}

/** `change` is the task's one entry in the audit log. Its target is the task, unless it names another. */
export function* createTask(
  actor: Actor,
  input: TaskInput,
  change: Omit<Change, 'target'> & { target?: string },
): Operation<Done<TaskRow>> {
  const now = yield* currentTime()
  const { owner } = change
  if (actor.owner) {
    yield* lockName(`tasks ${owner}`)
    const running = sql`select 1 from hookwell.tasks where finished_at is null and owner = ${owner}`
    if (yield* anyRow(sql`${running} limit 1 offset ${MAX_RUNNING_FOR_TENANT - 1}`)) {
      throw new HookwellError(
        'rate_limited',
        `${MAX_RUNNING_FOR_TENANT} tasks are running already. Try again when one has finished.`,
      )
    }
  }
  const id = newId('task', now)
  const stored = JSON.stringify({ ...input, actor: { kind: actor.kind, name: actor.name } })
  const row = yield* firstRow<TaskRow>(sql`
    insert into hookwell.tasks (id, owner, input, stepped_at) values (${id}, ${owner}, ${stored}, 0) returning *`)
  return done(row as TaskRow, { target: id, ...change })
}

export function taskById(id: string): Operation<TaskRow | undefined> {
  return firstRow<TaskRow>(sql`select * from hookwell.tasks where id = ${id}`)
}

const tableOf = ({ status }: BulkInput) => (status === 'failed' ? 'finished' : 'queue')

/** What an index can narrow down. A step reads a window of these rows, and then applies `matches`. */
function candidates(input: BulkInput): Sql {
  return allOf(
    input.keys && amongDeliveries(input.keys, tableOf(input)),
    input.status === 'failed' && sql`failed_reason is not null`,
    input.eventId !== undefined && sql`event_id = ${input.eventId}`,
    input.status === 'failed' && input.endpoint !== undefined && sql`endpoint = ${input.endpoint}`,
    storedWithin('event_id', input),
  )
}

/** An event whose body was erased is not sent again, so it is not counted either. */
const HAS_BODY = sql`coalesce(${ofEvent('metadata')}, '') not like '%"erased":true%'`

function matches(input: BulkInput, createdAt: number): Sql {
  const willBeEnabled = input.enable ? ofEndpoint(`disabled_reason = 'failures' and locked = 0`) : sql`false`
  return allOf(
    eventConditions(input),
    input.endpoint !== undefined && sql`endpoint + 0 = ${input.endpoint}`,
    input.owner && sql`${ofEndpoint('owner')} = ${input.owner}`,
    sql`${ofEndpoint('deleted_at')} is null`,
    input.status === 'failed'
      ? // What fails again while the task runs is not sent a second time.
        allOf(
          sql`finished_at <= ${createdAt}`,
          failureConditions(input),
          input.kind === 'redeliver' && HAS_BODY,
        )
      : sql`state + 0 <> ${SCHEDULED} and queued_at <= ${createdAt} and (${ofEndpoint('disabled_at')} is null or ${willBeEnabled})`,
  )
}

/** How many deliveries the task would change if it began now. */
export function* countForTask(input: BulkInput): Operation<number> {
  const { owner, endpoint, status } = input
  // Naming the endpoints lets an index pass over everyone else's deliveries.
  const endpoints =
    endpoint === undefined
      ? owner && (yield* column<number>(sql`select seq from hookwell.endpoints where owner = ${owner}`))
      : [endpoint]
  const conditions = allOf(
    endpoints && allOf(status === 'pending' && ANY_STATE, sql`endpoint ${among(endpoints)}`),
    candidates(input),
    matches(input, yield* currentTime()),
  )
  return (
    (yield* column<number>(
      sql`select count(*) from hookwell.${literal(tableOf(input))} as d where ${conditions}`,
    ))[0] ?? 0
  )
}

interface Stepped {
  progress: Progress | undefined
  done: number
  /** The endpoints that got work, or were enabled. */
  endpoints: number[]
}

const runningTask = (id: string, now: number) =>
  firstRow<TaskRow>(
    sql`select * from hookwell.tasks where id = ${id} and ${mayStep(now)} ${locking('for update skip locked')}`,
  )

/** Takes one step of a task. Returns undefined if it has ended, or if another worker is at it. */
export function* runTaskStep(id: string): Operation<{ endpoints: number[] } | undefined> {
  const now = yield* currentTime()
  const task = yield* runningTask(id, now)
  if (!task) return undefined
  const input: TaskInput & { actor: Actor } = JSON.parse(task.input)
  const progress: Progress | null = JSON.parse(task.progress ?? 'null')

  let step: Stepped
  if (input.kind === 'replay')
    step = yield* replayStep(input, progress?.phase === 'replay' ? progress.after : input.after)
  else if (progress?.phase === 'endpoints') step = yield* endpointsStep(input, timeOfId(id), progress)
  else
    step = yield* deliveriesStep(
      input,
      timeOfId(task.id),
      progress?.phase === 'deliveries' ? progress.after : undefined,
    )

  yield* execute(sql`
    update hookwell.tasks set progress = ${JSON.stringify(step.progress ?? null)}, done = done + ${step.done},
      error = null, failures = 0, stepped_at = ${now}, finished_at = ${step.progress ? null : now}
    where id = ${task.id}`)
  return { endpoints: step.endpoints }
}

/** Shows why a step failed. The task waits before it tries again, and fails for good when the waits run out. */
export function* noteTaskFailure(id: string, error: string, mayPass: boolean): Operation<void> {
  const now = yield* currentTime()
  const task = yield* runningTask(id, now)
  if (!task) return
  const waitMs =
    RETRY_WAITS_MS[task.failures] ??
    (mayPass && task.failures < TRIES_IN_AN_OUTAGE ? RETRY_WAITS_MS.at(-1) : undefined)
  yield* execute(sql`
    update hookwell.tasks set error = ${storableText(error, 1000)}, failures = failures + 1,
      stepped_at = ${now + (waitMs ?? 0)}, finished_at = ${waitMs === undefined ? now : null}
    where id = ${id}`)
}

export const taskStatus = ({ finishedAt, error }: TaskRow) =>
  finishedAt === null ? 'running' : error === null ? 'finished' : 'failed'

function* replayStep(input: Omit<ReplayStep, 'dryRun'>, from: string): Operation<Stepped> {
  const { queued, after } = yield* replayRange({ ...input, after: from, dryRun: false })
  return {
    progress: after === undefined ? undefined : { phase: 'replay', after },
    done: queued,
    endpoints: [input.endpoint],
  }
}

/** Oldest event first, so that an ordered endpoint gets its failures back in order. */
function* deliveriesStep(
  input: BulkInput,
  createdAt: number,
  after: DeliveryKey | undefined,
): Operation<Stepped> {
  const table = tableOf(input)
  const from = sql`hookwell.${literal(table)} as d`
  const rest =
    after &&
    sql`event_id >= ${after.eventId} and (event_id > ${after.eventId} or endpoint > ${after.endpoint})`
  const window = yield* rows<DeliveryKey>(sql`
    select event_id, endpoint from ${from} where ${allOf(candidates(input), rest)} order by event_id, endpoint limit ${STEP_ROWS}`)
  const matching = () =>
    rows<QueueRow>(sql`
      select event_id, endpoint, batch_id from ${from} where ${amongDeliveries(window, table)}
        and ${allOf(input.status === 'failed' && sql`failed_reason || '' is not null`, matches(input, createdAt))}
      order by event_id || '', endpoint`)
  const endpoints = yield* lockEndpoints((yield* matching()).map((row) => row.endpoint))
  // Read again under the locks, since someone else may have redelivered some of them.
  const chosen = (yield* matching()).filter((row) => endpoints.has(row.endpoint))

  let affected = chosen.length
  if (input.kind === 'dismiss') {
    yield* execute(
      sql`update hookwell.finished set dismissed_at = ${yield* currentTime()} where ${amongDeliveries(chosen, table)}`,
    )
  } else if (input.status === 'pending') yield* hasten(chosen)
  else {
    // As when one endpoint is enabled, a disabled endpoint's failures go back ahead of what it has held.
    const isHeld = (key: DeliveryKey) => endpoints.get(key.endpoint)?.disabledAt !== null
    affected = yield* requeue(chosen.filter(isHeld), endpoints, { keepPlace: true })
    affected += yield* requeue(
      chosen.filter((key) => !isHeld(key)),
      endpoints,
    )
  }

  const last = window[STEP_ROWS - 1]
  const afterwards: Progress | undefined = input.enable ? { phase: 'endpoints', endpoint: 0 } : undefined
  return {
    progress: last ? { phase: 'deliveries', after: last } : afterwards,
    done: affected,
    endpoints: input.kind === 'dismiss' ? [] : [...endpoints.keys()],
  }
}

/**
 * Enables, one at a time, the endpoints that failures disabled and that now hold a matching delivery. One that
 * someone has enabled or disabled since the task began is left as they chose.
 */
function* endpointsStep(
  input: BulkInput & { actor: Actor },
  createdAt: number,
  progress: Extract<Progress, { phase: 'endpoints' }>,
): Operation<Stepped> {
  let { endpoint, step } = progress
  if (!step) {
    const holdsOne = allOf(sql`${ANY_STATE} and endpoint = disabled.seq`, eventConditions(input))
    const next = yield* firstRow<EndpointRow>(sql`
      select * from hookwell.endpoints as disabled
      where ${allOf(
        sql`seq > ${endpoint} and disabled_reason = 'failures' and locked = 0 and deleted_at + 0 is null`,
        sql`commanded_at < ${createdAt}`,
        input.failedSince !== undefined && sql`disabled_at >= ${input.failedSince}`,
        input.failedUntil !== undefined && sql`failing_since < ${input.failedUntil}`,
        input.endpoint !== undefined && sql`seq = ${input.endpoint}`,
        input.owner && sql`owner = ${input.owner}`,
        input.keys && sql`seq ${among(input.keys.map((key) => key.endpoint))}`,
      )} and (select 1 from hookwell.queue as d where ${holdsOne} limit 1) is not null
      order by seq limit 1`)
    if (!next) return { progress: undefined, done: 0, endpoints: [] }
    const changes = diffFields({ disabledReason: next.disabledReason }, {})
    yield* writeAuditEntries(input.actor, [
      { action: 'endpoint.enabled', target: next.id, owner: next.owner, changes },
    ])
    endpoint = next.seq
    step = RESET_SCHEDULES
    yield* execute(
      sql`update hookwell.endpoints set enabling = 1 where seq = ${endpoint} and commanded_at < ${createdAt}`,
    )
  }
  step = yield* enablingStep(endpoint, step, createdAt - 1)
  return { progress: { phase: 'endpoints', endpoint, step }, done: 0, endpoints: step ? [] : [endpoint] }
}
