import { requeue } from '../../deliveries/sql/redelivery.js'
import { deliveryFailed, endpointDisabled, raise } from '../../events/sql/system-events.js'
import { beginJob, goOnFrom, type JobKind, type Progress } from '../../jobs/job.js'
import { carriedBy, withinOneStep } from '../../queue/disciplines/sql.js'
import {
  amongDeliveries,
  BLOCKED,
  LARGE_STEP_ROWS,
  type QueueRow,
  READY,
  SCHEDULED,
  STEP_ROWS,
  UNSORTED,
  WAITING,
} from '../../queue/sql/rows.js'
import { type Actor, type Done, done } from '../../store/command.js'
import {
  applyOutcomeWrites,
  column,
  currentTime,
  execute,
  firstRow,
  type Operation,
  rows,
} from '../../store/operation.js'
import { outcomeWrites } from '../../store/outcome-writes.js'
import { QueueState } from '../../store/queue-state.js'
import type { FailedReason } from '../../store/records.js'
import { among, locking, sql } from '../../store/sql.js'
import { diffFields, nextUpdateTime } from '../../values/changes.js'
import type { DeliveryKey } from '../../values/ids.js'
import { type Owner, SYSTEM_OWNER } from '../../values/owner.js'
import { type EndpointRow, lockEndpoint, lockEndpointFor } from './rows.js'

type EndpointRef = Pick<EndpointRow, 'seq' | 'id'>

/** `locked` keeps the portal from undoing it. Without it, a lock that is there stays. */
export function* disableEndpoint(
  actor: Actor,
  endpoint: EndpointRef,
  locked: boolean | undefined,
): Operation<Done<void>> {
  const now = yield* currentTime()
  const before = yield* lockEndpointFor(actor, endpoint)
  const wasEnabled = before.disabledAt === null
  const lock = +(locked ?? before.locked)
  // A bulk redelivery may enable what failures disabled, and must not undo this command.
  const reason = before.disabledReason === 'gone' ? 'gone' : 'manual'

  const after = (yield* firstRow<EndpointRow>(sql`
    update hookwell.endpoints set disabled_at = coalesce(disabled_at, ${now}),
      disabled_reason = ${reason}, locked = ${lock}, version = version + 1,
      commanded_at = ${nextUpdateTime(before.commandedAt, now)}, enabling = 0
    where seq = ${before.seq} returning *`)) as EndpointRow
  if (wasEnabled) yield* raise([endpointDisabled(after, now)])
  else if (reason === before.disabledReason && lock === before.locked && !before.enabling)
    return done(undefined)
  const shown = (row: EndpointRow) => ({ disabledReason: row.disabledReason, locked: row.locked === 1 })
  const changes = diffFields(shown(before), shown(after))
  return done(undefined, { action: 'endpoint.disabled', target: before.id, owner: before.owner, changes })
}

/**
 * Enabling goes in steps while the endpoint is still disabled, so that nothing overtakes. It either puts back what
 * failed in the streak (`replay`), fails what was held (`skip`), or does neither. Then what is left gets a fresh
 * schedule, one state after another.
 */
export type EnablingStep =
  { phase: 'replay'; after: string } | { phase: 'skip' } | { phase: 'reset'; state: number; after: number }

/** What is ready comes last, since a retry may come due in between. */
const STATES_TO_RESET: number[] = [
  QueueState.waiting,
  QueueState.following,
  QueueState.blocked,
  QueueState.unsorted,
  QueueState.ready,
]

export const RESET_SCHEDULES: EnablingStep = { phase: 'reset', state: QueueState.waiting, after: 0 }

export const enabling: JobKind<
  'enable',
  { endpoint: number; replay: boolean; askedAt: number },
  EnablingStep
> = {
  name: 'enable',
  *step({ endpoint, replay, askedAt }, cursor) {
    const first: EnablingStep = replay ? { phase: 'replay', after: '' } : { phase: 'skip' }
    const next = yield* enablingStep(endpoint, cursor ?? first, askedAt)
    return { ...goOnFrom(next), endpoints: next ? [] : [endpoint] }
  },
}

/** Returns undefined if the endpoint is not disabled. */
export function* acceptEnabling(
  actor: Actor,
  endpoint: EndpointRef,
  replay: boolean,
): Operation<Done<Progress | undefined>> {
  const { seq, id, owner, disabledAt, disabledReason, commandedAt } = yield* lockEndpointFor(actor, endpoint)
  if (disabledAt === null) return done(undefined)
  const askedAt = nextUpdateTime(commandedAt, yield* currentTime())
  yield* execute(
    sql`update hookwell.endpoints set commanded_at = ${askedAt}, enabling = 1 where seq = ${seq}`,
  )
  const changes = diffFields({ disabledReason }, { replay })
  const job = yield* beginJob(enabling, { endpoint: seq, replay, askedAt })
  return done(job, { action: 'endpoint.enabled', target: id, owner, changes })
}

/** Returns the next step, or undefined when it has ended or a command later than `askedAt` has overruled it. */
export function* enablingStep(
  seq: number,
  step: EnablingStep,
  askedAt: number,
): Operation<EnablingStep | undefined> {
  const now = yield* currentTime()
  const endpoint = yield* lockEndpoint(seq)
  if (endpoint?.deletedAt !== null || endpoint.disabledAt === null || endpoint.commandedAt > askedAt)
    return undefined
  if (step.phase === 'skip')
    return (yield* failUnsent(seq, { reason: 'skipped' })).more ? step : RESET_SCHEDULES
  if (step.phase === 'replay') {
    const after = yield* requeueStreak(endpoint, step.after)
    return after === undefined ? RESET_SCHEDULES : { ...step, after }
  }

  const page = yield* rows<QueueRow>(sql`
    select event_id, endpoint, position, retry_step from hookwell.queue
    where state = ${step.state} and state >= 0 and endpoint = ${seq} and position > ${step.after}
    order by position limit ${LARGE_STEP_ROWS}`)
  const tried = page.filter((row) => row.retryStep > 0)
  const state = step.state === QueueState.waiting ? READY : sql`state`
  yield* execute(
    sql`update hookwell.queue set state = ${state}, due_at = ${now}, retry_step = 0 where ${amongDeliveries(tried)}`,
  )
  const last = page[LARGE_STEP_ROWS - 1]
  if (last) return { ...step, after: last.position }
  const next = STATES_TO_RESET[STATES_TO_RESET.indexOf(step.state) + 1]
  if (next !== undefined) return { ...step, state: next, after: 0 }

  yield* execute(sql`
    update hookwell.endpoints set disabled_at = null, disabled_reason = null, locked = 0, enabled_at = ${now},
      failure_count = 0, failing_since = null, timing_out = 0, enabling = 0, paused_until = 0,
      version = version + 1
    where seq = ${seq}`)
  return undefined
}

/** Puts back some of what failed in the streak, each in its old place in line. Returns where to go on from. */
function* requeueStreak(endpoint: EndpointRow, after: string): Operation<string | undefined> {
  const failed = yield* rows<
    DeliveryKey & { finishedAt: number; failedReason: FailedReason; dismissedAt: number | null }
  >(sql`
    select event_id, endpoint, finished_at, failed_reason, dismissed_at from hookwell.finished
    where endpoint = ${endpoint.seq} and event_id > ${after} and failed_reason is not null
    order by event_id limit ${STEP_ROWS}`)
  const since = endpoint.failingSince ?? endpoint.disabledAt ?? 0
  const streak = failed.filter(
    (row) => row.finishedAt >= since && row.failedReason !== 'skipped' && row.dismissedAt === null,
  )
  yield* requeue(streak, new Map([[endpoint.seq, endpoint]]), { keepPlace: true })
  return failed[STEP_ROWS - 1]?.eventId
}

/** The rows stay for the history's sake, without their secrets. The caller holds their locks. */
export function* markDeleted(endpoints: number[]): Operation<void> {
  yield* execute(sql`
    update hookwell.endpoints set deleted_at = ${yield* currentTime()}, encrypted = null, version = version + 1
    where seq ${among(endpoints)} and deleted_at + 0 is null`)
}

/** Fails what deleted endpoints had left, one endpoint after another. The cursor is an index into them. */
export const retiring: JobKind<'retire', { endpoints: number[] }, number> = {
  name: 'retire',
  *step({ endpoints }, cursor) {
    const index = cursor ?? 0
    const seq = endpoints[index]
    const isFull = seq !== undefined && (yield* failUnsent(seq, { reason: 'endpoint_deleted' })).more
    const next = isFull ? index : index + 1
    return {
      left: next < endpoints.length ? 'more' : 'none',
      cursor: next,
      stopped: cursor === undefined ? endpoints : [],
    }
  },
}

export function* deleteEndpoint(actor: Actor, endpoint: EndpointRef): Operation<Done<Progress>> {
  const { seq, id, owner } = yield* lockEndpointFor(actor, endpoint)
  yield* markDeleted([seq])
  yield* execute(sql`delete from hookwell.aliases where owner = ${owner} and target = ${id} and scope <> ''`)
  const job = yield* beginJob(retiring, { endpoints: [seq] })
  return done(job, { action: 'endpoint.deleted', target: id, owner })
}

type GiveUp = { reason: 'skipped' | 'endpoint_deleted' } | { reason: 'held_expired'; heldForMs: number }

/** Hookwell's own handler, which mails a tenant whose endpoint was disabled. */
export const MAIL_HANDLER_NAME = 'hookwell-email'

/** Nobody may ever come for this work: a customer who pulls can leave, and mail can be turned off. */
const expiresWhileEnabled = ({ kind, owner, key }: EndpointRow) =>
  kind === 'pull' || (owner === SYSTEM_OWNER && kind === 'handler' && key === MAIL_HANDLER_NAME)

/** Attempts in flight are left to finish, and a batch's followers go with their leader. */
const UNSENT = [READY, WAITING, BLOCKED, UNSORTED]

interface GivenUp {
  /** Whether the step was full, since under a steady stream no step would be empty. */
  more: boolean
  failed?: { owner: Owner; endpoint: number; deliveries: number }
}

/** One step of failing what a stopped endpoint will never be sent, or what nobody has come for in time. */
export function* failUnsent(seq: number, giveUp: GiveUp): Operation<GivenUp> {
  const now = yield* currentTime()
  const endpoint = yield* lockEndpoint(seq)
  if (!endpoint) return { more: false }
  const { reason } = giveUp
  const cutoff = reason === 'held_expired' ? now - giveUp.heldForMs : Number.MAX_SAFE_INTEGER
  const heldSince = expiresWhileEnabled(endpoint) && reason === 'held_expired' ? 0 : endpoint.disabledAt
  const stoppedAt = reason === 'endpoint_deleted' ? endpoint.deletedAt : heldSince
  if (stoppedAt === null || stoppedAt > cutoff) return { more: false }

  // Only the head of each state's line is read, or a backlog that has not expired would be scanned whole.
  const found: QueueRow[] = []
  for (const state of reason === 'endpoint_deleted' ? [...UNSENT, SCHEDULED] : UNSENT) {
    const oldest = yield* rows<QueueRow>(sql`
      select * from hookwell.queue where state = ${state} and endpoint = ${seq}
      order by position limit ${STEP_ROWS - found.length} ${locking('for update skip locked')}`)
    found.push(...oldest.filter((row) => row.queuedAt <= cutoff))
  }
  const leaders = withinOneStep(found)
  const ended = [...leaders, ...(yield* carriedBy(leaders))]
  const next = { kind: 'failed', reason } as const
  yield* applyOutcomeWrites(
    outcomeWrites(ended.map(({ eventId }) => ({ eventId, endpoint: seq, lease: null, attempt: null, next }))),
  )
  yield* raise(ended.flatMap((row) => deliveryFailed(endpoint, row, reason)))
  const more = found.length === STEP_ROWS || leaders.length < found.length
  return { more, failed: { owner: endpoint.owner, endpoint: seq, deliveries: ended.length } }
}

/** Endpoints with unsent work that were deleted, and those whose work may have been held for `heldForMs`. */
export function* stoppedEndpointsWithWork(
  heldForMs: number,
): Operation<{ deleted: number[]; holding: number[] }> {
  const now = yield* currentTime()
  const hasWork = sql`(
    select 1 from hookwell.queue where state in (${READY}, ${WAITING}, ${SCHEDULED}, ${BLOCKED}, ${UNSORTED})
    and endpoint = seq order by state, position limit 1) is not null`
  return {
    deleted: yield* column<number>(
      sql`select seq from hookwell.endpoints where deleted_at is not null and ${hasWork}`,
    ),
    holding: yield* column<number>(sql`
      select seq from hookwell.endpoints
      where deleted_at is null and case when disabled_at <= ${now - heldForMs} or kind = 'pull'
        or (owner = ${SYSTEM_OWNER} and kind = 'handler' and key = ${MAIL_HANDLER_NAME}) then ${hasWork} end`),
  }
}
