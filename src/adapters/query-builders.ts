import { invalidInput } from '../errors.js'
import type { PostgresTransaction } from '../store/contract.js'

// Described by shape, so that none of these libraries is a dependency. Hookwell's statements use each
// placeholder once and in order, which is all that these translations need.
const PLACEHOLDER = /\$\d+/g

const notATransaction = (library: string) =>
  invalidInput('tx', `is the ${library} database itself, which would commit at once; pass the transaction`)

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
  return {
    query(sql, parameters) {
      const query = { kind: 'RawNode', sqlFragments: [sql], parameters: [] }
      return trx.executeQuery({ sql, parameters, query, queryId: { queryId: 'hookwell' } } as never)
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
  return { query: (text, values) => trx.raw(text.replace(PLACEHOLDER, '?'), values as never) }
}
