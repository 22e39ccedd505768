import { expect, test } from 'vitest'
import { receiveFromShop, SHOP } from '../../support/callers.js'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'

onEachDatabase('a type that a handler drops', (kind) => {
  async function open(options) {
    const shop = await openHarness(kind)
    await shop.hooks.sources.put('shop', SHOP)
    const seen = []
    async function deploy(types) {
      const app = await openHarness(kind, { db: shop.db, clock: shop.clock })
      app.hooks.handle({ source: 'shop', name: 'orders', types, ...options }, (event) => seen.push(event.key))
      await app.drain()
      return app
    }
    return { ...shop, seen, deploy, receive: (key, type) => receiveFromShop(shop, key, type) }
  }

  test.each([{}, { ordered: true }])(
    'fails as unhandled, holds up nothing, and can be redelivered, with %j',
    async (options) => {
      const { hooks, seen, deploy, receive, deliveryOf } = await open(options)
      await (await deploy(['a', 'b'])).hooks.close()
      const dropped = await receive('b1', 'b')
      await receive('a1', 'a')
      expect(await deliveryOf(dropped)).toMatchObject({ waitingFor: 'handler' })
      await (await deploy(['a'])).hooks.close()
      expect(seen).toEqual(['a1'])
      const delivery = await deliveryOf(dropped)
      expect(delivery).toMatchObject({ status: 'failed', failedReason: 'unhandled', attemptCount: 0 })
      expect((await hooks.events.list({ source: 'system' })).data).toMatchObject([
        { type: 'delivery.failed' },
      ])

      await hooks.deliveries.redeliver(delivery.id)
      await deploy(['a', 'b'])
      expect(seen).toEqual(['a1', 'b1'])
    },
  )

  test('waits, and says so, while a version that could be rolled back to takes it', async () => {
    const { seen, deploy, receive, deliveryOf } = await open({ ordered: true })
    const [old, next] = [await deploy(['a', 'b']), await deploy(['a'])]
    await old.hooks.close()
    const ids = [await receive('b1', 'b'), await receive('a1', 'a')]
    await next.advance('23h')
    expect(await Promise.all(ids.map((id) => deliveryOf(id)))).toMatchObject([
      { waitingFor: 'handler' },
      { waitingFor: 'order' },
    ])
    await next.advance('1h')
    expect([seen, (await deliveryOf(ids[0])).failedReason]).toEqual([['a1'], 'unhandled'])
  })
})

test('the log names the cause when a handler blocks the event loop for longer than the lease', async () => {
  const harness = await openHarness('sqlite', { clock: null, lease: '1s' })
  const { hooks, logs } = harness
  hooks.source('shop', SHOP)
  hooks.handle({ source: 'shop', name: 'orders' }, () =>
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100),
  )
  await hooks.start()
  const id = await receiveFromShop({ ...harness, clock: Date }, 'a1', 'a')
  await harness.drain()
  expect(logs.find(({ message }) => message.includes('event loop was blocked'))).toMatchObject({
    level: 'error',
    deliveries: [(await harness.deliveryOf(id)).id],
  })
})
