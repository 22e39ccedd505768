import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/better-sqlite3'
import { expect, onTestFinished, test } from 'vitest'
import { ORDER_PAID, openSqliteFile, receiveFromShop, SHOP } from '../../support/callers.js'
import { temporaryFolder } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'

async function onSharedFile() {
  const harness = await openHarness('sqlite')
  const receiver = await startReceiver()
  await harness.hooks.endpoints.create({ tenant: 'acme', url: receiver.url })
  const tx = openSqliteFile(harness.db)
  tx.exec('create table orders (id integer)')
  const orders = () => tx.prepare('select id from orders').pluck().all()
  return { ...harness, receiver, tx, orders }
}

test("publishSync commits and rolls back with the caller's writes", async () => {
  const { hooks, tx, receiver, orders, drain } = await onSharedFile()
  const pay = tx.transaction((order) => {
    tx.prepare('insert into orders values (?)').run(order)
    const published = hooks.publishSync({ ...ORDER_PAID, key: `order-${order}` }, { tx })
    if (order === 1) throw new Error('declined')
    return published
  })
  expect(() => pay.immediate(1)).toThrow('declined')
  const { id } = pay.immediate(2)
  expect(pay.immediate(2)).toEqual({ id, duplicate: true })
  await drain()
  expect(orders()).toEqual([2, 2])
  expect(receiver.ids()).toEqual([id])
  expect(receiver.requests[0].json()).toMatchObject({ id, data: ORDER_PAID.data })
})

test("Hookwell's own writes wait for the caller's lock without blocking the caller's thread", async () => {
  const { hooks, tx, receiver, publish } = await onSharedFile()
  await hooks.start()
  tx.exec('begin immediate')
  const inside = hooks.publishSync(ORDER_PAID, { tx })
  const outside = publish()
  await new Promise(setImmediate)
  await new Promise(setImmediate)
  tx.exec('commit')
  await receiver.received(2)
  expect(receiver.ids().sort()).toEqual([inside.id, await outside])
})

test('a connection that reads integers as BigInt can publish', async () => {
  const { hooks, tx, receiver, drain } = await onSharedFile()
  tx.defaultSafeIntegers(true)
  const { id } = tx.transaction(() => hooks.publishSync(ORDER_PAID, { tx })).immediate()
  await drain()
  expect(receiver.ids()).toEqual([id])
})

test('Drizzle on better-sqlite3 publishes through its client', async () => {
  const { hooks, tx, receiver, orders, drain } = await onSharedFile()
  const db = drizzle(tx)
  const pay = (order) =>
    db.transaction(
      (inner) => {
        inner.run(sql`insert into orders values (${order})`)
        const { id } = hooks.publishSync(ORDER_PAID, { tx: db.$client })
        return order === 1 ? inner.rollback() : id
      },
      { behavior: 'immediate' },
    )
  expect(() => pay(1)).toThrow('Rollback')
  const id = pay(2)
  await drain()
  expect(orders()).toEqual([2])
  expect(receiver.ids()).toEqual([id])
})

test("anything but an open transaction on Hookwell's file is refused", async () => {
  const { hooks, tx } = await onSharedFile()
  expect(() => hooks.publishSync(ORDER_PAID, { tx })).toThrow('tx: has no open transaction')
  expect(() => hooks.publishSync(ORDER_PAID)).toThrow('tx: must be a better-sqlite3 Database')
  await expect(hooks.publish(ORDER_PAID, { tx })).rejects.toThrow('use publishSync')
  for (const path of [join(temporaryFolder(), 'other.db'), ':memory:']) {
    const other = openSqliteFile(path)
    expect(other.transaction(() => hooks.publishSync(ORDER_PAID, { tx: other }))).toThrow(
      "Hookwell's own file",
    )
  }
  expect((await hooks.events.list()).data).toEqual([])
})

test('a connection that does not sync its commits is refused, with the line to add', async () => {
  const harness = await openHarness('sqlite')
  const { hooks, db, drain, deliveryOf } = harness
  const LINE = "add db.pragma('synchronous = FULL')"
  const tx = new Sqlite(db)
  onTestFinished(() => void tx.close())
  const publish = tx.transaction(() => hooks.publishSync(ORDER_PAID, { tx }))
  expect(publish).toThrow(LINE)
  for (const level of ['FULL', 'EXTRA']) {
    tx.pragma(`synchronous = ${level}`)
    publish()
  }
  for (const level of ['OFF', 'NORMAL']) {
    tx.pragma(`synchronous = ${level}`)
    expect(publish).toThrow(LINE)
  }
  expect((await hooks.events.list()).data).toHaveLength(2)

  await hooks.sources.put('shop', SHOP)
  hooks.handle({ source: 'shop', name: 'billing' }, (_, context) =>
    tx.transaction(() => context.complete({ tx }))(),
  )
  const id = await receiveFromShop(harness, 'a')
  await drain()
  expect(await deliveryOf(id)).toMatchObject({
    status: 'pending',
    attempts: [{ response: expect.stringContaining(LINE) }],
  })
})
