import { firstRow, type Operation, rows } from '../../store/operation.js'
import type { StoredEvent } from '../../store/records.js'
import { allOf, among, literal, type Sql, sql } from '../../store/sql.js'
import { eventIdFloor } from '../../values/ids.js'
import type { Owner } from '../../values/owner.js'

export type EventRow = Omit<StoredEvent, 'body'> & { size: number }
export type EventWithBody = EventRow & { body: Uint8Array }

const COLUMNS = sql`id, owner, type, key, subject, occurred_at, content_type, headers, data_offset, test_endpoint,
  account, metadata,   length(body) as size`

export interface TimeRange {
  since?: number | undefined
  until?: number | undefined
}

/** An event's id begins with its storage time. `since` is inclusive and `until` is not. */
export function storedWithin(idColumn: string, { since, until }: TimeRange): Sql {
  return allOf(
    since !== undefined && sql`${literal(idColumn)} >= ${eventIdFloor(since)}`,
    until !== undefined && sql`${literal(idColumn)} < ${eventIdFloor(until)}`,
  )
}

export interface EventFilter extends TimeRange {
  owner?: Owner | undefined
  type?: string | undefined
  key?: string | undefined
  subject?: string | undefined
  account?: string | undefined
  cursor?: string | undefined
  limit: number
}

export function listEvents(filter: EventFilter): Operation<EventRow[]> {
  // Only the most selective filter may use its index. Concatenation hides the others from the planner.
  const matches = (['key', 'subject', 'account', 'owner', 'type'] as const)
    .flatMap((name) => (filter[name] === undefined ? [] : [{ name, value: filter[name] }]))
    .map(({ name, value }, index) =>
      // A key is stored with its account after a line break, which sorts just before a vertical tab.
      name === 'key'
        ? sql`key >= ${value} and key < ${`${value}\v`}`
        : sql`${literal(index === 0 ? name : `${name} || ''`)} = ${value}`,
    )
  const conditions = allOf(
    ...matches,
    storedWithin('id', filter),
    filter.cursor !== undefined && sql`id < ${filter.cursor}`,
  )
  const order = literal(filter.key === undefined ? 'id' : `id || ''`)
  return rows<EventRow>(
    sql`select ${COLUMNS} from hookwell.events where ${conditions} order by ${order} desc limit ${filter.limit}`,
  )
}

export function eventById(id: string): Operation<EventWithBody | undefined> {
  return firstRow<EventWithBody>(sql`select ${COLUMNS}, body from hookwell.events where id = ${id}`)
}

export function eventsById(ids: string[]): Operation<EventRow[]> {
  return rows<EventRow>(sql`select ${COLUMNS} from hookwell.events where id ${among(ids)}`)
}
