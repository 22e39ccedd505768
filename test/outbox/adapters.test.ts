import { sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/node-postgres'
import knex from 'knex'
import { CamelCasePlugin, Kysely, PostgresDialect } from 'kysely'
import pg from 'pg'
import { expect, onTestFinished, test } from 'vitest'
import { fromDrizzle, fromKnex, fromKysely } from '../../src/index.js'
import { ORDER_PAID, receiveFromShop, SHOP } from '../support/callers.js'
import { onPostgres, runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { runNode } from '../support/programs.js'
import { startReceiver } from '../support/receiver.js'

const poolFor = (connectionString) => new pg.Pool({ connectionString }).on('error', () => {})

/** Each `transact` writes an order through the library itself, then runs `work` with the adapted transaction. */
const LIBRARIES = {
  Drizzle(url) {
    const db = drizzle(poolFor(url))
    onTestFinished(() => db.$client.end())
    return {
      adaptDatabase: () => fromDrizzle(db, sql),
      transact: (work) =>
        db.transaction(async (tx) => {
          await tx.execute(sql`insert into orders values (1)`)
          return work(fromDrizzle(tx, sql))
        }),
    }
  },
  Kysely(url) {
    const dialect = new PostgresDialect({ pool: poolFor(url) })
    const db = new Kysely({ dialect, plugins: [new CamelCasePlugin()] })
    onTestFinished(() => db.destroy())
    return {
      adaptDatabase: () => fromKysely(db),
      transact: (work) =>
        db.transaction().execute(async (trx) => {
          await trx.insertInto('orders').values({ id: 1 }).execute()
          return work(fromKysely(trx))
        }),
    }
  },
  Knex(url) {
    const db = knex({ client: 'pg', connection: url })
    onTestFinished(() => db.destroy())
    return {
      adaptDatabase: () => fromKnex(db),
      transact: (work) =>
        db.transaction(async (trx) => {
          await trx('orders').insert({ id: 1 })
          return work(fromKnex(trx))
        }),
    }
  },
}

for (const [name, open] of Object.entries(LIBRARIES)) {
  onPostgres(name, () => {
    async function setUp() {
      const harness = await openHarness('postgres')
      await runSql(harness.db, 'create table orders (id integer)')
      return { ...harness, ...open(harness.db), orders: () => runSql(harness.db, 'select id from orders') }
    }

    test('an event commits and rolls back with the transaction, and the database itself is refused', async () => {
      const { hooks, transact, adaptDatabase, orders, drain } = await setUp()
      const receiver = await startReceiver()
      await hooks.endpoints.create({ tenant: 'acme', url: receiver.url })
      const event = { ...ORDER_PAID, key: "it's $1 ? :name", data: { text: '$2 ?? \\ \0 é' } }
      const declined = transact(async (tx) => {
        await hooks.publish(event, { tx })
        throw new Error('declined')
      })
      await expect(declined).rejects.toThrow('declined')
      const [first, repeat] = await transact(async (tx) => [
        await hooks.publish(event, { tx }),
        await hooks.publish(event, { tx }),
      ])
      await drain()
      expect([first.duplicate, repeat]).toEqual([false, { id: first.id, duplicate: true }])
      expect(receiver.requests.map((request) => request.json().data)).toEqual([event.data])
      expect(await orders()).toHaveLength(1)
      expect(adaptDatabase).toThrow(`tx: is the ${name} database itself`)
    })

    test('a handler completes in the transaction', async () => {
      const harness = await setUp()
      const { hooks, transact, orders, drain, deliveryOf } = harness
      await hooks.sources.put('shop', SHOP)
      hooks.handle({ source: 'shop', name: 'billing' }, async (_, context) => {
        await transact((tx) => context.complete({ tx }))
        throw new Error('too late to matter')
      })
      const id = await receiveFromShop(harness, 'a')
      await drain()
      expect(await deliveryOf(id)).toMatchObject({ status: 'succeeded', attemptCount: 1 })
      expect(await orders()).toHaveLength(1)
    })
  })
}

test("the published types accept each library's real transaction", async () => {
  const flags =
    '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node'
  const compiler = runNode([
    'node_modules/typescript/bin/tsc',
    ...flags.split(' '),
    'test/outbox/typed-usage.ts',
  ])
  expect(await compiler.ended).toEqual({ exit: 0, stdout: '', stderr: '' })
})
