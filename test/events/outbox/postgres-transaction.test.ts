import pg from 'pg'
import { expect, onTestFinished, test, vi } from 'vitest'
import { connectClient, eventually, ORDER_PAID } from '../../support/callers.js'
import { onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'

async function inTransaction(options = {}, begin = 'begin') {
  const harness = await openHarness('postgres', options)
  const receiver = await startReceiver()
  const endpoint = await harness.hooks.endpoints.create({ tenant: 'acme', url: receiver.url })
  const tx = await connectClient(harness.db)
  await tx.query('create table orders (id integer)')
  await tx.query(begin)
  return { ...harness, receiver, endpoint, tx }
}

onPostgres("publishing in the caller's transaction", () => {
  test('a rolled-back publish stores nothing, sends nothing and frees its key', async () => {
    const { hooks, tx, drain, receiver } = await inTransaction()
    await hooks.publish({ ...ORDER_PAID, key: 'k' }, { tx })
    await hooks.publishBatch({ events: [ORDER_PAID, ORDER_PAID] }, { tx })
    await tx.query('rollback')
    await drain()
    expect(receiver.requests).toEqual([])
    expect((await hooks.events.list()).data).toEqual([])
    expect(await hooks.publish({ ...ORDER_PAID, key: 'k' })).toMatchObject({ duplicate: false })
  })

  test.each([false, true])(
    'a long transaction blocks nothing, and its event goes out after later ones (ordered: %s)',
    async (ordered) => {
      const { hooks, tx, receiver, endpoint, publish, engine } = await inTransaction({ clock: null })
      const early = await hooks.publish(ORDER_PAID, { tx })
      await hooks.endpoints.update(endpoint.id, { ordered })
      await hooks.start()
      const later = [await publish(), await publish()]
      await receiver.received(2)
      expect(receiver.ids().sort()).toEqual(later)
      expect(await engine.context.store.oldestSnapshotMs()).toBeGreaterThan(0)

      await tx.query('commit')
      await receiver.received(3)
      expect(receiver.ids()[2]).toBe(early.id)
    },
  )

  test('an endpoint that is enabled while the transaction is open still gets its event', async () => {
    const { hooks, tx, drain, receiver, endpoint } = await inTransaction()
    await hooks.endpoints.disable(endpoint.id)
    const { id } = await hooks.publish(ORDER_PAID, { tx })
    await hooks.endpoints.enable(endpoint.id)
    await tx.query('commit')
    await drain()
    expect(receiver.ids()).toEqual([id])
  })

  test('an endpoint that is deleted while the transaction is open leaves nothing pending', async () => {
    const { hooks, tx, drain, receiver, endpoint, deliveryOf } = await inTransaction()
    const { id } = await hooks.publish(ORDER_PAID, { tx })
    await hooks.endpoints.delete(endpoint.id)
    await tx.query('commit')
    await drain()
    expect(receiver.requests).toEqual([])
    expect(await deliveryOf(id)).toMatchObject({ status: 'failed', failedReason: 'endpoint_deleted' })
  })

  test('neither a repeated key nor a refused event aborts the transaction', async () => {
    const { hooks, tx, db, publish, drain, receiver } = await inTransaction()
    const before = await publish({ key: 'before' })
    const keyed = (key) => hooks.publish({ ...ORDER_PAID, key }, { tx })
    expect(await keyed('before')).toEqual({ id: before, duplicate: true })
    const { id } = await keyed('within')
    expect(await keyed('within')).toEqual({ id, duplicate: true })
    await expect(keyed('a\0b')).rejects.toMatchObject({ code: 'invalid_input', field: 'key' })
    await tx.query('insert into orders values (1); commit')
    await drain()
    expect(await runSql(db, 'select id from orders')).toEqual([{ id: 1 }])
    expect(receiver.ids().sort()).toEqual([before, id])
  })

  test('a key that another transaction commits meanwhile is a duplicate', async () => {
    const { hooks, tx, db } = await inTransaction()
    const other = await connectClient(db)
    await other.query('begin')
    const first = await hooks.publish({ ...ORDER_PAID, key: 'k' }, { tx })
    const second = hooks.publish({ ...ORDER_PAID, key: 'k' }, { tx: other })
    await eventually(() =>
      runSql(
        db,
        `select 1 from pg_stat_activity where pid = ${other.processID} and wait_event_type = 'Lock'`,
      ),
    ).toHaveLength(1)
    await tx.query('commit')
    expect(await second).toEqual({ id: first.id, duplicate: true })
    expect((await other.query('commit')).command).toBe('COMMIT')
  })

  test('under repeatable read, a key newer than the snapshot is an ordinary serialization failure', async () => {
    const { hooks, tx, publish } = await inTransaction({}, 'begin isolation level repeatable read; select 1')
    await publish({ key: 'k' })
    await expect(hooks.publish({ ...ORDER_PAID, key: 'k' }, { tx })).rejects.toMatchObject({ code: '40001' })
  })

  test('publishers of a held key, more than the pool has connections, hold up nobody else', async () => {
    const { hooks, tx, publish, drain, receiver } = await inTransaction()
    const first = await hooks.publish({ ...ORDER_PAID, key: 'held' }, { tx })
    // Their patience must not run out, however slow this machine is.
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
    onTestFinished(() => void vi.useRealTimers())
    const repeats = Array.from({ length: 12 }, () => hooks.publish({ ...ORDER_PAID, key: 'held' }))
    const others = await Promise.all([publish(), publish({ key: 'free' })])
    await drain()
    expect(receiver.ids().sort()).toEqual(others)
    await tx.query('commit')
    const results = []
    for (const repeat of repeats) repeat.then((result) => results.push(result))
    // Unlike other waits, this one moves the fake timers on.
    await vi.waitFor(() => expect(results).toHaveLength(12), { timeout: 45_000 })
    expect(results).toEqual(Array(12).fill({ id: first.id, duplicate: true }))
  })

  test('a key that stays held ends in an error that says so', async () => {
    const { hooks, tx, publish } = await inTransaction()
    await hooks.publish({ ...ORDER_PAID, key: 'held' }, { tx })
    await expect(publish({ key: 'held' })).rejects.toMatchObject({
      code: 'unavailable',
      message: expect.stringContaining('still open holds this key'),
    })
  })

  test("the transaction's settings are as they were", async () => {
    const { hooks, tx } = await inTransaction()
    const settings = async () => (await tx.query('select name, setting from pg_settings')).rows
    await tx.query('do $$ begin end $$')
    const before = await settings()
    await hooks.publish(ORDER_PAID, { tx })
    await tx.query(`select hookwell.publish('acme', 'order.paid', '{}')`)
    expect(await settings()).toEqual(before)
  })

  test('a pool, or anything else that is no transaction, is refused', async () => {
    const { hooks, db, tx } = await inTransaction()
    const pool = new pg.Pool({ connectionString: db })
    onTestFinished(() => pool.end())
    await expect(hooks.publish(ORDER_PAID, { tx: pool })).rejects.toThrow('tx: is a pool')
    for (const wrong of [null, {}, 'tx'])
      await expect(hooks.publish(ORDER_PAID, { tx: wrong })).rejects.toThrow('tx: needs query(text, values)')
    await expect(hooks.publish(ORDER_PAID, tx)).rejects.toThrow('pass a transaction as { tx }')
    expect(() => hooks.publishSync(ORDER_PAID, { tx })).toThrow('use await publish')
    expect((await hooks.events.list()).data).toEqual([])
  })
})
