import { anyRow, execute, firstRow, type Operation, rows } from '../operation.js'
import { sql } from '../sql.js'

export interface EventTypeRow {
  name: string
  description: string | null
  /** JSON text. */
  example: string | null
}

export function putEventType({ name, description, example }: EventTypeRow): Operation<void> {
  return execute(sql`
    insert into hookwell.event_types (name, description, example) values (${name}, ${description}, ${example})
    on conflict (name) do update set description = excluded.description, example = excluded.example`)
}

export function deleteEventType(name: string): Operation<boolean> {
  return anyRow(sql`delete from hookwell.event_types where name = ${name} returning 1`)
}

export function eventTypeByName(name: string): Operation<EventTypeRow | undefined> {
  return firstRow<EventTypeRow>(sql`select * from hookwell.event_types where name = ${name}`)
}

export function listEventTypes(after: string, limit: number): Operation<EventTypeRow[]> {
  return rows<EventTypeRow>(
    sql`select * from hookwell.event_types where name > ${after} order by name limit ${limit}`,
  )
}
