import { eventIdFloor } from '../../values/ids.js'
import { ERASED_OWNER, isSource, type Owner, SYSTEM_OWNER } from '../../values/owner.js'
import { anyRow, column, currentTime, execute, type Operation, rows } from '../operation.js'
import { QueueState } from '../queue-state.js'
import { among, literal, locking, type Sql, sql } from '../sql.js'
import { lockEndpoints } from './endpoint-rows.js'
import { type QueueRow, rewriteQueueRows, STEP_ROWS } from './queue-rows.js'

function* deleteEventsAndHistory(ids: string[]): Operation<void> {
  if (ids.length === 0) return
  const owners = yield* column<Owner>(sql`delete from hookwell.events where id ${among(ids)} returning owner`)
  const sources = [...new Set(owners)].filter(isSource)
  for (const owner of sources) {
    yield* execute(sql`delete from hookwell.unrouted where owner = ${owner} and event_id ${among(ids)}`)
  }
  for (const table of ['finished', 'attempts']) {
    yield* execute(sql`delete from hookwell.${literal(table)} where event_id ${among(ids)}`)
  }
}

/** Deletes events whatever state their deliveries are in. */
function* purge(ids: string[]): Operation<void> {
  yield* lockEndpoints(
    yield* column<number>(sql`select endpoint from hookwell.queue where event_id ${among(ids)}`),
  )
  yield* execute(sql`select 1 from hookwell.events where id ${among(ids)} ${locking('for update')}`)
  const batchIds = yield* column<string | null>(
    sql`delete from hookwell.queue where event_id ${among(ids)} returning batch_id`,
  )
  // A batch that has lost a member is no longer the same batch, so the rest form a new one.
  const others = yield* rows<QueueRow>(sql`
    select * from hookwell.queue where batch_id ${among(batchIds.filter((id) => id !== null))} and batch_id is not null`)
  yield* rewriteQueueRows(others.map((row) => ({ ...row, batchId: null, state: QueueState.ready })))
  yield* deleteEventsAndHistory(ids)
}

/** False if the event has unfinished work and `force` was not given. */
export function* deleteEvent(id: string, force: boolean): Operation<boolean> {
  if (!force && (yield* anyRow(sql`select 1 from hookwell.queue where event_id = ${id} limit 1`)))
    return false
  yield* purge([id])
  return true
}

/**
 * One step of retention. Returns the id to go on from, since old events with recent or unfinished
 * deliveries stay, or undefined when all is done.
 */
export function* deleteExpiredEvents(retentionMs: number, after: string): Operation<string | undefined> {
  const cutoff = (yield* currentTime()) - retentionMs
  const old = yield* column<string>(sql`
    select id from hookwell.events where id > ${after} and id < ${eventIdFloor(cutoff)}
    order by id limit ${STEP_ROWS}`)
  const expiredAmong = (ids: string[]) => sql`
    select id from hookwell.events where id ${among(ids)}
      and (select 1 from hookwell.queue where event_id = id limit 1) is null
      and (select 1 from hookwell.finished where event_id = id and finished_at >= ${cutoff} limit 1) is null`
  // Asked again once the events are locked, because a redelivery may have committed in between.
  const locked = yield* column<string>(sql`${expiredAmong(old)} ${locking('for update skip locked')}`)
  yield* deleteEventsAndHistory(yield* column<string>(expiredAmong(locked)))
  return old.length < STEP_ROWS ? undefined : old.at(-1)
}

export function* deleteExpiredRecords(retentionMs: number): Operation<boolean> {
  const now = yield* currentTime()
  yield* execute(sql`delete from hookwell.portal_tokens where expires_at <= ${now}`)
  return yield* anyRow(sql`
    delete from hookwell.counters
    where bucket = (select min(bucket) from hookwell.counters) and bucket < ${now - retentionMs} returning 1`)
}

/** Ends a tenant's tokens and endpoints, so that nothing more is sent while its events are erased. */
export function* closeTenant(owner: Owner): Operation<{ seq: number; id: string }[]> {
  const now = yield* currentTime()
  yield* execute(sql`delete from hookwell.portal_tokens where owner = ${owner}`)
  const endpoints = yield* column<number>(sql`select seq from hookwell.endpoints where owner = ${owner}`)
  yield* lockEndpoints(endpoints)
  return yield* rows(sql`
    update hookwell.endpoints
    set key = null, types = null, settings = '{}', sealed = null, last_error = null, deleted_at = ${now}, version = version + 1
    where seq ${among(endpoints)} returning seq, id`)
}

function* eraseSome(condition: Sql): Operation<boolean> {
  const ids = yield* column<string>(
    sql`select id from hookwell.events where ${condition} order by id limit ${STEP_ROWS}`,
  )
  if (ids.length > 0) yield* purge(ids)
  return ids.length === STEP_ROWS
}

/** One step of erasing a tenant's events. Returns whether the step was full. */
export const eraseEvents = (owner: Owner) => eraseSome(sql`owner = ${owner}`)

export const eraseSystemEventsAbout = (endpointId: string) =>
  eraseSome(sql`subject = ${endpointId} and owner || '' = ${SYSTEM_OWNER}`)

/** Nameless endpoint rows remain, so that a publish that is still uncommitted fails its deliveries cleanly. */
export function* forgetTenant(owner: Owner): Operation<void> {
  yield* execute(sql`delete from hookwell.counters where owner = ${owner}`)
  yield* execute(
    sql`update hookwell.endpoints set owner = ${ERASED_OWNER} where owner = ${owner} and deleted_at is not null`,
  )
}
