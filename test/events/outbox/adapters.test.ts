import { sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/node-postgres'
import knex from 'knex'
import { CamelCasePlugin, Kysely, ParseJSONResultsPlugin, PostgresDialect } from 'kysely'
import pg from 'pg'
import postgres from 'postgres'
import { Sequelize } from 'sequelize'
import { expect, onTestFinished, test } from 'vitest'
import { fromDrizzle, fromKnex, fromKysely, fromPostgresJs, fromSequelize } from '../../../src/index.js'
import { connectClient, ORDER_PAID } from '../../support/callers.js'
import { onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { runNode } from '../../support/programs.js'
import { testAdapter } from './adapter-suite.js'

const poolFor = (connectionString) => new pg.Pool({ connectionString }).on('error', () => {})

const LIBRARIES = {
  Drizzle(url) {
    const db = drizzle(poolFor(url))
    onTestFinished(() => db.$client.end())
    return {
      database: db,
      adaptDatabase: () => fromDrizzle(db, sql),
      transact: (work) =>
        db.transaction(async (tx) => {
          await tx.execute(sql`insert into orders values (1)`)
          return work(fromDrizzle(tx, sql), tx)
        }),
    }
  },
  Kysely(url) {
    const dialect = new PostgresDialect({ pool: poolFor(url) })
    const db = new Kysely({ dialect, plugins: [new ParseJSONResultsPlugin(), new CamelCasePlugin()] })
    onTestFinished(() => db.destroy())
    return {
      database: db,
      adaptDatabase: () => fromKysely(db),
      transact: (work) =>
        db.transaction().execute(async (trx) => {
          await trx.insertInto('orders').values({ id: 1 }).execute()
          return work(fromKysely(trx), trx)
        }),
    }
  },
  Knex(url) {
    const db = knex({ client: 'pg', connection: url, postProcessResponse: (result) => result.rows ?? result })
    onTestFinished(() => db.destroy())
    return {
      database: db,
      adaptDatabase: () => fromKnex(db),
      transact: (work) =>
        db.transaction(async (trx) => {
          await trx('orders').insert({ id: 1 })
          return work(fromKnex(trx), trx)
        }),
    }
  },
  'postgres.js'(url) {
    const db = postgres(url, { transform: postgres.pascal })
    onTestFinished(() => db.end())
    return {
      database: db,
      adaptDatabase: () => fromPostgresJs(db),
      transact: (work) =>
        db.begin(async (tx) => {
          await tx`insert into orders values (1)`
          return work(fromPostgresJs(tx), tx)
        }),
    }
  },
  Sequelize(url) {
    const db = new Sequelize(url, { logging: false, query: { plain: true } })
    onTestFinished(() => db.close())
    return {
      database: db,
      adaptDatabase: () => fromSequelize(db),
      transact: (work) =>
        db.transaction(async (transaction) => {
          await db.query('insert into orders values (1)', { transaction })
          return work(fromSequelize(transaction), transaction)
        }),
    }
  },
}

for (const [name, open] of Object.entries(LIBRARIES)) testAdapter(name, open)

onPostgres('an application that rewrites its results', () => {
  test("has its events checked against the catalogue's schema through Kysely's plugins", async () => {
    const { hooks, db } = await openHarness('postgres', { catalogue: 'strict' })
    await hooks.eventTypes.put('order.paid', { schema: { type: 'object', required: ['order'] } })
    await runSql(db, 'create table orders (id integer)')
    const { transact } = LIBRARIES.Kysely(db)
    const publish = (data) => transact((tx) => hooks.publish({ ...ORDER_PAID, data }, { tx }))
    expect(await publish({ order: 1 })).toMatchObject({ duplicate: false })
    await expect(publish({})).rejects.toThrow('data.order')
  })

  test('publishes with a parser that reads any JSON in text, and with renamed columns', async () => {
    const { hooks, db } = await openHarness('postgres')
    const parse = (text) => (/^([[{]|true|false)/.test(text) ? JSON.parse(text) : text)
    const client = await connectClient({ connectionString: db, types: { getTypeParser: () => parse } })
    const rename = (row) =>
      Object.fromEntries(Object.entries(row).map(([name, value]) => [name.toUpperCase(), value]))
    const tx = { query: async (...args) => ({ rows: (await client.query(...args)).rows.map(rename) }) }
    const { id } = await hooks.publish({ ...ORDER_PAID, key: 'a' }, { tx })
    expect(await hooks.publish({ ...ORDER_PAID, key: 'a' }, { tx })).toEqual({ id, duplicate: true })
  })
})

test("the published types accept each library's real transaction", async () => {
  const flags =
    '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node'
  const compiler = runNode([
    'node_modules/typescript/bin/tsc',
    ...flags.split(' '),
    'test/events/outbox/typed-usage.ts',
  ])
  expect(await compiler.ended).toEqual({ exit: 0, stdout: '', stderr: '' })
})
