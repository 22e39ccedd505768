import { anyRow, column, currentTime, execute, type Operation, rows } from '../operation.js'
import { literal, sql } from '../sql.js'
import { STEP_ROWS } from './queue-rows.js'

export function* readMeta(name: string): Operation<string | undefined> {
  return (yield* column<string>(sql`select value from hookwell.meta where name = ${name}`))[0]
}

export function writeMeta(name: string, value: string): Operation<void> {
  return execute(sql`
    insert into hookwell.meta (name, value) values (${name}, ${value})
    on conflict (name) do update set value = excluded.value where hookwell.meta.value <> excluded.value`)
}

/** Stores the value unless one is there, and returns whichever stands. */
export function* initMeta(name: string, value: string): Operation<string> {
  yield* execute(
    sql`insert into hookwell.meta (name, value) values (${name}, ${value}) on conflict (name) do nothing`,
  )
  return (yield* readMeta(name)) ?? value
}

/** Shares periodic work out without a leader: true for one caller in each period. */
export function* takeTurn(task: string, everyMs: number): Operation<boolean> {
  const now = yield* currentTime()
  return yield* anyRow(sql`
    insert into hookwell.meta (name, value) values (${`last_${task}`}, ${String(now)})
    on conflict (name) do update set value = excluded.value
    where abs(${now} - cast(hookwell.meta.value as bigint)) >= ${everyMs} returning 1`)
}

const SEALED_TABLES = { endpoints: 'id', sources: 'owner' } as const

export interface SealedValue {
  table: keyof typeof SEALED_TABLES
  id: string
  sealed: string
}

/** Some of the encrypted values that do not begin with `keyId`. */
export function* sealedUnderOtherKeys(keyId: string): Operation<SealedValue[]> {
  const found: SealedValue[] = []
  for (const table of ['endpoints', 'sources'] as const) {
    const values = yield* rows<{ id: string; sealed: string }>(sql`
      select ${literal(SEALED_TABLES[table])} as id, sealed from hookwell.${literal(table)}
      where sealed not like ${`${keyId}%`} limit ${STEP_ROWS}`)
    found.push(...values.map((value) => ({ ...value, table })))
  }
  return found
}

/** Skips any value that was changed after it was read. */
export function* reseal(values: (SealedValue & { resealed: string })[]): Operation<void> {
  for (const { table, id, sealed, resealed } of values) {
    yield* execute(sql`
      update hookwell.${literal(table)} set sealed = ${resealed}
      where ${literal(SEALED_TABLES[table])} = ${id} and sealed = ${sealed}`)
  }
}
