import { beforeEach, expect, test } from 'vitest'
import { copyDatabase } from '../../../src/store/copy/copy.js'
import { connectClient, eventually, ORDER_PAID, receiveFromShop, SHOP } from '../../support/callers.js'
import { freshDatabase, onPostgres, runSql, sqliteDriver } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { pgbouncer, throughPgBouncer } from '../../support/pgbouncer.js'
import { startReceiver } from '../../support/receiver.js'

onPostgres('PgBouncer in transaction mode', () => {
  beforeEach(({ skip }) => {
    if (pgbouncer) return
    if (process.env.CI) throw new Error('CI must not skip the PgBouncer tests, and pgbouncer was not found.')
    console.warn('Skipped: the PgBouncer test. To run it, install it (on Debian: apt-get install pgbouncer).')
    skip()
  })

  test('a SQLite file is copied through it, and its backlog is then delivered', async () => {
    const old = await openHarness('sqlite')
    const receiver = await startReceiver()
    await old.hooks.endpoints.create({ tenant: 'acme', url: receiver.url })
    const { id } = await old.hooks.publish(ORDER_PAID)
    await old.hooks.close()

    const db = await throughPgBouncer(await freshDatabase('postgres'), 3)
    await copyDatabase({ from: old.db, to: db, sqliteDriver })
    await (await openHarness('postgres', { db, clock: old.clock })).drain()
    expect(receiver.requests.map((request) => request.json().id)).toEqual([id])
  })

  test('everything works through it, and no session is left with any state', async () => {
    const db = await throughPgBouncer(await freshDatabase('postgres'), 3)
    const [api, ...workers] = await Promise.all(
      [1, 2, 3].map(() => openHarness('postgres', { db, clock: null })),
    )
    const receiver = await startReceiver(() => (receiver.requests.length === 1 ? 503 : 200))
    await api.hooks.endpoints.create({ tenant: 'acme', url: receiver.url, retry: { schedule: ['1ms'] } })
    await api.hooks.sources.put('shop', SHOP)
    const handled = []
    for (const { hooks } of workers) {
      hooks.handle({ source: 'shop', name: 'billing' }, ({ id }) => handled.push(id))
      await hooks.start()
    }

    const tx = await connectClient(db)
    await tx.query('begin')
    const ids = [(await api.hooks.publish(ORDER_PAID, { tx })).id]
    await tx.query('commit')
    ids.push(...(await Promise.all(Array.from({ length: 40 }, () => api.publish()))))
    const received = await receiveFromShop(api, 'a')
    await eventually(
      async () => (await api.hooks.deliveries.list({ status: 'succeeded' })).data,
    ).toHaveLength(42)
    expect(receiver.ids().slice(1).sort()).toEqual(ids.sort())
    expect(handled).toEqual([received])
    for (const { hooks, logs } of [api, ...workers]) {
      await hooks.close()
      expect(logs.filter(({ level }) => level === 'error')).toEqual([])
    }

    // PgBouncer itself sets application_name for each client.
    const state = `begin; select pg_listening_channels() union all select name from pg_prepared_statements
      union all select name from pg_settings where source = 'session' and name <> 'application_name'
      union all select locktype from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()`
    // Three open transactions occupy all three of the server's sessions.
    for (const client of [tx, await connectClient(db), await connectClient(db)])
      expect((await client.query(state))[1].rows).toEqual([])
    await tx.query('rollback')
    expect(await runSql(db, 'select from hookwell.queue')).toEqual([])
  })
})
