import { invalidInput } from '../errors.js'
import type { PostgresTransaction } from '../store/contract.js'
import { notATransaction } from './not-a-transaction.js'

// Each library is described by its shape, so that none of them is a dependency. Hookwell's statements
// use each placeholder once and in order, which is all that these translations need.
const PLACEHOLDER = /\$\d+/g

/**
 * @example
 * import { sql } from 'drizzle-orm'
 * await db.transaction((tx) => hooks.publish(event, { tx: fromDrizzle(tx, sql) }))
 */
export function fromDrizzle<Query>(
  tx: { execute(query: NoInfer<Query>): PromiseLike<unknown>; rollback(): unknown },
  sql: (strings: TemplateStringsArray, ...values: unknown[]) => Query,
): PostgresTransaction {
  if (typeof tx.rollback !== 'function') throw notATransaction('Drizzle')
  if (typeof sql !== 'function') throw invalidInput('sql', "is required: pass the sql tag from 'drizzle-orm'")
  return {
    async query(text, values) {
      const strings = text.split(PLACEHOLDER)
      const result = await tx.execute(sql(Object.assign(strings, { raw: strings }), ...values))
      // Drizzle passes on its driver's result: the rows themselves from postgres.js, an object from pg.
      return Array.isArray(result) ? { rows: result } : (result as { rows: unknown[] })
    },
  }
}

/**
 * @example
 * await db.transaction().execute((trx) => hooks.publish(event, { tx: fromKysely(trx) }))
 */
export function fromKysely(trx: {
  isTransaction: boolean
  executeQuery(query: never): PromiseLike<{ rows: unknown[] }>
}): PostgresTransaction {
  if (!trx.isTransaction) throw notATransaction('Kysely')
  // Plugins would rewrite the rows. This is the same transaction without them.
  const plain = (trx as { withoutPlugins?(): typeof trx }).withoutPlugins?.() ?? trx
  return {
    query(sql, parameters) {
      const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] }
      return plain.executeQuery({ sql, parameters, query, queryId: { queryId: 'hookwell' } } as never)
    },
  }
}

/**
 * @example
 * await knex.transaction((trx) => hooks.publish(event, { tx: fromKnex(trx) }))
 */
export function fromKnex(trx: {
  isTransaction?: boolean
  raw(sql: string, bindings: never): PromiseLike<{ rows: unknown[] }>
}): PostgresTransaction {
  if (!trx.isTransaction) throw notATransaction('Knex')
  return {
    async query(text, values) {
      const result = await trx.raw(text.replace(PLACEHOLDER, '?'), values as never)
      // An application's `postProcessResponse` may have taken the rows out of the result.
      return Array.isArray(result) ? { rows: result } : result
    },
  }
}

/**
 * @example
 * await sql.begin((tx) => hooks.publish(event, { tx: fromPostgresJs(tx) }))
 */
export function fromPostgresJs(tx: {
  savepoint: unknown
  unsafe(query: string, parameters: never[]): PromiseLike<readonly object[]>
}): PostgresTransaction {
  if (typeof tx.savepoint !== 'function') throw notATransaction('postgres.js')
  // Hookwell's columns are single words in lower case, which `transform: postgres.pascal` would change.
  const restoreNames = (row: object) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [name.toLowerCase(), value]))
  return {
    query: async (text, values) => ({
      rows: Array.from(await tx.unsafe(text, values as never[]), restoreNames),
    }),
  }
}
