// Compiled by adapters.test.ts against the built declarations, and never run.
import type Sqlite from 'better-sqlite3'
import { sql } from 'drizzle-orm'
import { drizzle as drizzleOnSqlite } from 'drizzle-orm/better-sqlite3'
import { drizzle } from 'drizzle-orm/node-postgres'
import { createHookwell, fromDrizzle, fromKnex, fromKysely, fromPostgresJs, fromSequelize } from 'hookwell'
import type { Knex } from 'knex'
import type { Kysely } from 'kysely'
import type pg from 'pg'
import type { Sql } from 'postgres'
import type { Sequelize } from 'sequelize'

declare const pool: pg.Pool
declare const sqlite: Sqlite.Database
declare const kysely: Kysely<{ orders: { id: number } }>
declare const knex: Knex
declare const postgresJs: Sql
declare const sequelize: Sequelize

const hooks = await createHookwell({ db: pool })
const event = { tenant: 'acme', type: 'order.paid', data: {} }

await hooks.publish(event, { tx: await pool.connect() })
await drizzle(pool).transaction((tx) => hooks.publish(event, { tx: fromDrizzle(tx, sql) }))
await kysely.transaction().execute((trx) => hooks.publish(event, { tx: fromKysely(trx) }))
await hooks.publish(event, { tx: fromKysely(await kysely.startTransaction().execute()) })
await knex.transaction((trx) => hooks.publish(event, { tx: fromKnex(trx) }))
await postgresJs.begin((tx) => hooks.publish(event, { tx: fromPostgresJs(tx) }))
await sequelize.transaction((transaction) => hooks.publish(event, { tx: fromSequelize(transaction) }))
hooks.publishSync(event, { tx: sqlite })
hooks.publishSync(event, { tx: drizzleOnSqlite(sqlite).$client })

hooks.handle({ source: 'shop', name: 'billing' }, async (_, context) => {
  context.complete({ tx: sqlite })
  await (context.complete({ tx: await pool.connect() }) satisfies Promise<void>)
})

// @ts-expect-error: the database is not a transaction
fromDrizzle(drizzle(pool), sql)
// @ts-expect-error: the database is not a transaction
fromPostgresJs(postgresJs)
// @ts-expect-error: the database is not a transaction
fromSequelize(sequelize)
// @ts-expect-error: better-sqlite3 goes through publishSync
await hooks.publish(event, { tx: sqlite })
