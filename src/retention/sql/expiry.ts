import { handlerTopic } from '../../destinations/handler/sql.js'
import {
  deleteEventsAndHistory,
  deleteSome,
  isUnfinished,
  lastFinishedInStep,
} from '../../events/sql/deletion.js'
import { ANY_STATE, LARGE_STEP_ROWS, STEP_ROWS } from '../../queue/sql/rows.js'
import { column, currentTime, execute, type Operation, rows } from '../../store/operation.js'
import { metadataOf } from '../../store/records.js'
import { allOf, among, locking, sql } from '../../store/sql.js'
import { DAY } from '../../values/duration.js'
import { eventIdFloor } from '../../values/ids.js'
import { SYSTEM_OWNER } from '../../values/owner.js'

/**
 * One step of retention. Returns the id to go on from, since old events with recent or unfinished
 * deliveries stay, or undefined when all is done. The step is a large one because on PostgreSQL it is a
 * dozen round trips, and with smaller ones a busy process would publish faster than it deletes.
 */
export function* deleteExpiredEvents(retentionMs: number, from: string): Operation<string | undefined> {
  const cutoff = (yield* currentTime()) - retentionMs
  const page = yield* column<string>(sql`
    select id from hookwell.events where id >= ${from} and id < ${eventIdFloor(cutoff)} order by id limit ${LARGE_STEP_ROWS}`)
  const last = yield* lastFinishedInStep(page)
  const old = page.filter((id) => !last || id <= last.eventId)

  const expiredAmong = (ids: string[]) => sql`
    select id, metadata from hookwell.events where id ${among(ids)} and not ${isUnfinished(sql`id`)}
      and (select 1 from hookwell.finished where event_id = id and finished_at >= ${cutoff} limit 1) is null`
  const locked = yield* column<string>(sql`${expiredAmong(old)} ${locking('for update skip locked')}`)
  // Asked again once the events are locked, because a redelivery may have committed in between.
  const expired = (yield* rows<{ id: string; metadata: string | null }>(expiredAmong(locked)))
    .filter((event) => (metadataOf(event).deliverAt ?? 0) < cutoff)
    .map((event) => event.id)
  yield* deleteEventsAndHistory(expired, last)

  const justAfter = (id: string) => `${id}0`
  if (last) return expired.includes(last.eventId) ? last.eventId : justAfter(last.eventId)
  return page.length < LARGE_STEP_ROWS ? undefined : justAfter(page.at(-1) as string)
}

const FINISHED_TASKS_KEPT_MS = 7 * DAY
/** A publish that began before an endpoint was deleted may commit a delivery for it a while afterwards. */
const DELETED_ENDPOINTS_KEPT_MS = DAY

/** One step of deleting what has expired besides events. Returns whether there may be more. */
export function* deleteExpiredRecords(statsKeptMs: number): Operation<boolean> {
  const now = yield* currentTime()
  const more = [
    yield* deleteSome('portal_tokens', 'hash', sql`expires_at <= ${now}`),
    yield* deleteSome('stored_replies', 'id', sql`expires_at <= ${now}`),
    yield* deleteSome('tasks', 'id', sql`finished_at < ${now - FINISHED_TASKS_KEPT_MS}`),
    yield* deleteSome('counters', 'owner, bucket, endpoint, name', sql`bucket < ${now - statsKeptMs}`),
  ]
  return more.includes(true)
}

/** One step of removing the rows of deleted endpoints whose history has gone. Returns where to go on from. */
export function* deleteForgottenEndpoints(after: number): Operation<number | undefined> {
  const now = yield* currentTime()
  const page = yield* column<number>(sql`
    select seq from hookwell.endpoints where deleted_at < ${now - DELETED_ENDPOINTS_KEPT_MS} and seq + 0 > ${after}
    order by seq + 0 limit ${STEP_ROWS}`)
  const unused = allOf(
    sql`(select 1 from hookwell.finished where endpoint = seq limit 1) is null`,
    sql`(select 1 from hookwell.queue where ${ANY_STATE} and endpoint = seq order by state, position limit 1) is null`,
    // Erasing a tenant finds the system events that name it through its endpoints.
    sql`(select 1 from hookwell.events as event where subject = hookwell.endpoints.id and subject is not null
      and event.owner || '' = ${SYSTEM_OWNER} limit 1) is null`,
  )
  const removed = yield* column<number>(
    sql`delete from hookwell.endpoints where seq ${among(page)} and ${unused} returning seq`,
  )
  yield* execute(sql`delete from hookwell.declarations where topic ${among(removed.map(handlerTopic))}`)
  return page[STEP_ROWS - 1]
}
