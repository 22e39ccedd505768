import { expect, test, vi } from 'vitest'
import { connectClient, deferred, eventually, receiveFromShop, SHOP } from '../../support/callers.js'
import { onPostgres, runSql } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'

onPostgres("a handler's own transaction", () => {
  async function openWith(handler) {
    const harness = await openHarness('postgres')
    const tx = await connectClient(harness.db)
    await harness.hooks.sources.put('shop', SHOP)
    harness.hooks.handle({ source: 'shop', name: 'billing' }, (_, context) => handler(tx, context, harness))
    return harness
  }

  test('completes its delivery although the lease is being renewed at that moment', async () => {
    const harness = await openWith(async (tx, { complete }, { db }) => {
      const renewal = await connectClient(db)
      await renewal.query('begin; update hookwell.queue set lease_until = lease_until + 1')
      await tx.query('begin')
      const completed = complete({ tx })
      const waiting = `select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`
      await eventually(() => runSql(db, waiting)).toHaveLength(1)
      await renewal.query('commit')
      await completed
      await tx.query('commit')
    })
    const id = await receiveFromShop(harness, 'a')
    await harness.drain()
    expect(await harness.deliveryOf(id)).toMatchObject({ status: 'succeeded', attemptCount: 1 })
    expect(await runSql(harness.db, 'select from hookwell.queue')).toEqual([])
  })

  test('holds up neither the loop nor other tenants while someone deletes its event', async () => {
    const [completed, mayCommit] = [deferred(), deferred()]
    const harness = await openWith(async (tx, { complete }) => {
      await tx.query('begin')
      await complete({ tx })
      completed.resolve()
      await mayCommit.promise
      await tx.query('commit')
    })
    const { hooks, engine, db, publish } = harness
    const receiver = await startReceiver()
    await hooks.endpoints.create({ tenant: 'acme', url: receiver.url })
    await hooks.start()
    const id = await receiveFromShop(harness, 'a')
    await completed.promise

    const steps = vi.spyOn(engine.context.store, 'stepJob')
    const began = performance.now()
    const deleted = hooks.events.delete(id, { force: true })
    await publish()
    await receiver.received(1)
    await vi.waitUntil(() => steps.mock.settledResults.some(({ value }) => value?.left === 'blocked'), 30_000)
    mayCommit.resolve()
    await deleted
    // It pauses for 100 ms before each further try.
    const tries = steps.mock.calls.filter(([, by]) => by === 'caller')
    expect(tries.length).toBeLessThanOrEqual((performance.now() - began) / 90)
    expect(await runSql(db, `select from hookwell.finished where event_id = '${id}'`)).toEqual([])
  })
})
