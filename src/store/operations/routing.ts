import type { Owner } from '../../values/owner.js'
import { listTypes, prefixOf } from '../../values/type-patterns.js'
import { column, currentTime, execute, type Operation, rows } from '../operation.js'
import { among, anyOf, locking, type Sql, sql } from '../sql.js'
import type { EndpointRow } from './endpoint-rows.js'

/** `matchesType` as a condition on an event's `type` column. */
export function typeMatches(patterns: readonly string[] | null | undefined): Sql {
  if (!patterns) return sql`true`
  const prefixes = patterns.flatMap((pattern) => prefixOf(pattern) ?? [])
  const byPrefix = prefixes.map((prefix) => sql`substr(type, 1, length(${prefix})) = ${prefix}`)
  return anyOf([sql`type ${among(patterns)}`, ...byPrefix])
}

/** Serialises changes to which endpoints a source has. False if there is no such source. */
export function* lockSource(owner: Owner): Operation<boolean> {
  const found = yield* rows(
    sql`select 1 from hookwell.sources where owner = ${owner} ${locking('for update')}`,
  )
  return found.length > 0
}

const ADOPTED_PER_STATEMENT = 5000

/**
 * Gives the events that came while a source had no endpoint to its first ones, or failing those to
 * whichever it has now. It is one transaction, so that they stand in line before any later event.
 */
export function* adoptUnrouted(owner: Owner): Operation<void> {
  const now = yield* currentTime()
  const live = yield* rows<EndpointRow>(
    sql`select * from hookwell.endpoints where owner = ${owner} and deleted_at is null`,
  )
  const heirs = live.some((row) => row.founding) ? live.filter((row) => row.founding) : live
  for (let after = ''; heirs.length > 0; ) {
    const eventIds = yield* column<string>(sql`
      select event_id from hookwell.unrouted where owner = ${owner} and event_id > ${after}
      order by event_id limit ${ADOPTED_PER_STATEMENT} ${locking('for update')}`)
    if (eventIds.length === 0) return
    for (const { seq, types } of heirs) {
      yield* execute(sql`
        insert into hookwell.queue (event_id, endpoint, queued_at, due_at)
        select id, ${seq}, ${now}, ${now} from hookwell.events
        where id ${among(eventIds)} and ${typeMatches(listTypes(types))}
          and (select 1 from hookwell.finished where event_id = id and endpoint = ${seq}) is null
        order by id ${locking('for key share')} on conflict (event_id, endpoint) do nothing`)
    }
    yield* execute(sql`delete from hookwell.unrouted where owner = ${owner} and event_id ${among(eventIds)}`)
    after = eventIds.at(-1) ?? after
  }
}

/** For events that were committed just as their source got its first endpoint. */
export function* adoptStragglers(): Operation<void> {
  const owners = yield* column<Owner>(sql`
    select owner from hookwell.sources as source
    where (select 1 from hookwell.unrouted where owner = source.owner limit 1) is not null
      and (select 1 from hookwell.endpoints where owner = source.owner and deleted_at is null limit 1) is not null
    order by owner`)
  for (const owner of owners) {
    if (yield* lockSource(owner)) yield* adoptUnrouted(owner)
  }
}
