import { expect, test } from 'vitest'
import { sign } from '../../../src/signatures/index.js'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'

onEachDatabase('end to end', (kind) => {
  test('a published event fails, is held, and arrives after enabling', async () => {
    const { hooks, serve, drain, advance, deliveryOf, logs } = await openHarness(kind)
    const { api } = await serve()
    const receiver = await startReceiver(503)
    const endpoint = await api('POST', '/v1/endpoints', {
      tenant: 'acme',
      url: receiver.url,
      types: ['order.*'],
      ordered: true,
    })
    expect(endpoint.status).toBe(201)
    const published = await api(
      'POST',
      '/v1/events',
      '{"tenant":"acme","type":"order.paid","data":{"n": 9007199254740993}}',
    )
    expect(published.status).toBe(202)

    await drain()
    receiver.answer = 410
    await advance('2m')
    const later = await hooks.publish({ tenant: 'acme', type: 'order.shipped', data: 1 })
    await drain()
    expect(await deliveryOf(later.id)).toMatchObject({ status: 'held' })
    expect(await hooks.stats()).toMatchObject({
      held: 1,
      deadLetters: 1,
      totals: { attempts: 2, endpointsDisabled: 1 },
    })

    receiver.answer = 200
    await hooks.endpoints.enable(endpoint.body.id)
    await drain()
    const { id } = published.body
    expect(receiver.ids()).toEqual([id, id, id, later.id])
    expect(receiver.requests[2].body.toString()).toContain('"data":{"n": 9007199254740993}}')
    expect((await deliveryOf(id)).attempts.map((attempt) => attempt.statusCode)).toEqual([503, 410, 200])

    await advance('31d')
    expect((await hooks.events.list({ tenant: 'acme' })).data).toEqual([])
    expect(logs.filter((line) => line.level === 'error')).toEqual([])
  })

  test('a received event waits for the first handler, and its duplicate is dropped', async () => {
    const { hooks, serve, clock } = await openHarness(kind)
    const { url } = await serve()
    await hooks.sources.put('shop', { provider: 'stripe', secrets: ['whsec_test'] })
    const body = '{"id":"evt_1","type":"invoice.paid"}'
    const headers = sign({ provider: 'stripe', secret: 'whsec_test', body, now: new Date(clock.now()) })
    const post = () => fetch(`${url}/in/shop`, { method: 'POST', headers, body })
    expect((await post()).status).toBe(202)
    expect((await post()).status).toBe(200)

    const handled = new Promise((resolve) => hooks.handle({ source: 'shop', name: 'billing' }, resolve))
    await hooks.start()
    expect(await handled).toMatchObject({ key: 'evt_1', type: 'invoice.paid', body: Buffer.from(body) })
  })
})
