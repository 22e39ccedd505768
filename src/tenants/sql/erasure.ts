import { markDeleted } from '../../endpoints/sql/life.js'
import { lockEndpoints } from '../../endpoints/sql/rows.js'
import { deleteSome, purgeEvents } from '../../events/sql/deletion.js'
import { STEP_ROWS } from '../../queue/sql/rows.js'
import { type Actor, type Done, done } from '../../store/command.js'
import type { Remainder } from '../../store/deletion-steps.js'
import { bumpMeta } from '../../store/meta.js'
import { column, execute, type Operation } from '../../store/operation.js'
import { among, literal, sql } from '../../store/sql.js'
import { ERASED_OWNER, nameOf, type Owner, SYSTEM_OWNER } from '../../values/owner.js'
import { LIMITS_VERSION } from './tenants.js'

// Erasing a tenant is one command and then steps, in the order of this file. Each is safe to repeat.

const ERASED = 'tenant.erased'

/** Ends the tenant's credentials first, so that nobody can add to it while the rest is erased. */
export function* closeTenant(_actor: Actor, owner: Owner): Operation<Done<void>> {
  for (const table of ['portal_tokens', 'api_keys', 'tasks', 'tenants']) {
    yield* execute(sql`delete from hookwell.${literal(table)} where owner = ${owner}`)
  }
  yield* execute(sql`delete from hookwell.audit where target = ${nameOf(owner)} and action = ${ERASED}`)
  yield* bumpMeta(LIMITS_VERSION)
  return done(undefined, { action: ERASED, target: nameOf(owner), owner })
}

/** Deletes some of the tenant's endpoints, so that nothing more is sent. Returns those that it deleted. */
export function* closeEndpoints(owner: Owner): Operation<number[]> {
  const endpoints = yield* column<number>(
    sql`select seq from hookwell.endpoints where owner = ${owner} and deleted_at is null order by seq limit ${STEP_ROWS}`,
  )
  yield* lockEndpoints(endpoints)
  yield* markDeleted(endpoints)
  return endpoints
}

/** There is more only if the step was full, since under a steady stream no step would be empty. */
export function* eraseEvents(owner: Owner): Operation<Remainder> {
  const ids = yield* column<string>(
    sql`select id from hookwell.events where owner = ${owner} order by id limit ${STEP_ROWS}`,
  )
  const left = ids.length > 0 ? yield* purgeEvents(ids, { copies: false }) : 'none'
  return left === 'none' && ids.length === STEP_ROWS ? 'more' : left
}

/**
 * Erases the system events about some of the tenant's endpoints, which quote its name and its servers'
 * answers, and then those endpoints' settings. Their rows stay for a while with no name, so that a publish
 * that is still uncommitted fails its deliveries cleanly.
 */
export function* eraseEndpoints(owner: Owner): Operation<Remainder> {
  const ids = yield* column<string>(sql`
    select id from hookwell.endpoints where owner = ${owner} and deleted_at + 0 is not null order by id limit ${STEP_ROWS}`)
  // The audit log knows the endpoints whose rows have already gone.
  const forgotten = sql`select target from hookwell.audit where owner = ${owner} and action = 'endpoint.deleted'`
  const subjects = ids.length === STEP_ROWS ? ids : [...ids, ...(yield* column<string>(forgotten))]
  const events = yield* column<string>(sql`
    select id from hookwell.events where subject ${among(subjects)} and subject is not null and owner || '' = ${SYSTEM_OWNER}
    limit ${STEP_ROWS}`)
  if (events.length > 0) return (yield* purgeEvents(events)) === 'blocked' ? 'blocked' : 'more'
  yield* execute(sql`
    update hookwell.endpoints set owner = ${ERASED_OWNER}, key = null, types = null, channels = null, settings = '{}', last_error = null
    where id ${among(ids)}`)
  return ids.length === STEP_ROWS ? 'more' : 'none'
}

/** Returns whether there may be more. */
export function* eraseRecords(owner: Owner): Operation<boolean> {
  const more = [
    yield* deleteSome('counters', 'owner, bucket, endpoint, name', sql`owner = ${owner}`),
    yield* deleteSome('aliases', 'scope, alias', sql`owner = ${owner}`),
    yield* deleteSome('stored_replies', 'id', sql`owner = ${owner}`),
    yield* deleteSome('audit', 'id', sql`owner = ${owner} and action <> ${ERASED}`),
  ]
  return more.includes(true)
}
