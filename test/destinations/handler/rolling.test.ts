import { expect, test } from 'vitest'
import { receiveFromShop, SHOP } from '../../support/callers.js'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'
import { openWithEndpoint } from '../../support/sending.js'

onEachDatabase('a rolling deploy', (kind) => {
  /** A database with the source `shop`, and a way to start a version of an app on it. */
  async function openShop() {
    const shop = await openHarness(kind)
    await shop.hooks.sources.put('shop', SHOP)
    const { db, clock } = shop
    async function deploy(subscription, options) {
      const app = await openHarness(kind, { db, clock, ...options })
      const seen = []
      app.hooks.handle({ source: 'shop', name: 'billing', ...subscription }, (event) => seen.push(event.key))
      await app.drain()
      return { ...app, seen }
    }
    return {
      ...shop,
      deploy,
      receive: (key, type) => receiveFromShop(shop, key, type),
      types: async () => (await shop.hooks.endpoints.list({ source: 'shop' })).data[0].types,
    }
  }
  const [V1, V2] = [{ types: ['invoice.*'] }, { types: ['invoice.*', 'refund.created'] }]

  test('an old version neither takes a new type nor, by restarting, makes anyone miss it', async () => {
    const { hooks, clock, deploy, receive, types, deliveryOf } = await openShop()
    const old = await deploy(V1)
    const next = await deploy(V2)
    const refund = await receive('refund-1', 'refund.created')
    await receive('invoice-1', 'invoice.paid')
    await old.drain()
    expect(old.seen).toEqual(['invoice-1'])
    expect(await deliveryOf(refund)).toMatchObject({ status: 'pending', attemptCount: 0 })

    await Promise.all([old.hooks.close(), next.hooks.close()])
    const restarted = await deploy(V1)
    await receive('refund-2', 'refund.created')
    await restarted.drain()
    expect([restarted.seen, await types()]).toEqual([[], V2.types])
    clock.advance('5s')
    expect(await hooks.stats()).toMatchObject({ backlog: 2, oldestOverdueMs: 5000 })
    expect((await deploy(V2)).seen.sort()).toEqual(['refund-1', 'refund-2'])
  })

  test('a declaration that overlapped another lasts a day after its process, and one that did not is replaced', async () => {
    const { deploy, types } = await openShop()
    await (await deploy(V2)).hooks.close()
    const narrow = await deploy(V1)
    expect(await types()).toEqual(V1.types)

    await (await deploy(V2)).hooks.close()
    await narrow.advance('23h')
    expect(await types()).toEqual(V2.types)
    await narrow.advance('1h')
    expect(await types()).toEqual(V1.types)
  })

  test('an ordered handler waits at an event that only another version takes', async () => {
    const { deploy, receive } = await openShop()
    const [old, next] = [await deploy({ ...V1, ordered: true }), await deploy({ ...V2, ordered: true })]
    for (const [key, type] of Object.entries({ a: 'invoice.paid', b: 'refund.created', c: 'invoice.paid' }))
      await receive(key, type)
    await old.drain()
    await next.drain()
    expect([old.seen, next.seen]).toEqual([['a'], ['b', 'c']])
  })

  test("a filter drops an event only if every version's would, and looks again when a version has gone", async () => {
    const { deploy, receive, deliveryOf } = await openShop()
    const old = await deploy({ filter: { 'data.id': 'eu' } })
    const next = await deploy({ filter: { 'data.id': { $in: ['eu', 'us', 'uk'] } } })
    const [, us, asia] = [await receive('eu'), await receive('us'), await receive('asia')]
    await old.drain()
    expect([old.seen, (await deliveryOf(us)).status, (await deliveryOf(asia)).status]).toEqual([
      ['eu'],
      'pending',
      'filtered',
    ])
    await next.drain()
    expect(next.seen).toEqual(['us'])

    await next.hooks.close()
    const uk = await receive('uk')
    await old.drain()
    expect((await deliveryOf(uk)).status).toBe('pending')
    await old.advance('1d')
    expect((await deliveryOf(uk)).status).toBe('filtered')
  })

  test('types that are given to a handler through the API are handled, until its next start', async () => {
    const { hooks, deploy, receive, types } = await openShop()
    const app = await deploy(V1)
    await hooks.endpoints.update((await hooks.endpoints.list()).data[0].id, V2)
    await receive('refund-1', 'refund.created')
    await app.drain()
    expect(app.seen).toEqual(['refund-1'])
    await deploy(V1)
    expect(await types()).toEqual(V1.types)
  })

  test('the role handlers runs only handlers, and sender only sends', async () => {
    const { hooks, deploy, receive } = await openShop()
    const receiver = await startReceiver()
    const [handlers, sender] = [
      await deploy({}, { roles: ['handlers'] }),
      await deploy({}, { roles: 'sender' }),
    ]
    await hooks.endpoints.create({ source: 'shop', url: receiver.url })
    await receive('a')
    await handlers.drain()
    expect([handlers.seen, receiver.requests.length]).toEqual([['a'], 0])
    await receive('b')
    await sender.drain()
    expect([sender.seen, receiver.requests.length]).toEqual([[], 2])
  })

  test('a process that does not set retention follows the stored one, and of two the longest wins', async () => {
    const server = await openWithEndpoint(kind, { options: { retention: '365d' } })
    const { db, clock, hooks } = server
    const id = await server.send()
    const library = await openHarness(kind, { db, clock })
    await library.advance('40d')
    expect(await hooks.events.get(id)).toMatchObject({ id })
    expect((await (await library.serve()).api('GET', '/contract')).text).toContain('365 days')

    await server.drain()
    const short = await openHarness(kind, { db, clock, retention: '7d' })
    await short.drain()
    expect(await hooks.events.get(id)).toMatchObject({ id })
    expect(short.logs).toMatchObject([
      { level: 'warn', setting: 'retention', values: ['365d', '7d'], inForce: '365d' },
    ])

    await hooks.close()
    await short.advance('25h')
    await expect(short.hooks.events.get(id)).rejects.toMatchObject({ code: 'not_found' })
  })

  test('so does one that does not set holdFor', async () => {
    const { hooks, db, clock, endpoint, send, fateOf } = await openWithEndpoint(kind, {
      options: { holdFor: '20d' },
    })
    await hooks.endpoints.disable(endpoint.id)
    const id = await send()
    const library = await openHarness(kind, { db, clock })
    await library.advance('19d')
    expect(await fateOf(id)).toBe('held')
    await library.advance('1d')
    expect(await fateOf(id)).toBe('held_expired')
  })
})
