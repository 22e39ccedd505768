import { Webhook } from 'standardwebhooks'
import Stripe from 'stripe'
import { expect, test } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { startReceiver } from '../support/receiver.js'
import { eventBody, openSource } from './support.js'

onEachDatabase("forwarding to a source's URL", (kind) => {
  test('it gets the original bytes, the descriptive headers and our signature', async () => {
    const { post, hooks, drain } = await openSource(kind, { provider: 'github', dev: false })
    const receiver = await startReceiver()
    const { secret } = await hooks.endpoints.create({ source: 'shop', url: receiver.url })
    const body = '{ "n": 9007199254740993 }\n'
    const headers = {
      'x-github-hook-id': '7',
      authorization: 'Basic eA==',
      cookie: 'a=b',
      'x-webhook-id': 'forged',
    }
    const { id } = (await post(body, { id: 'd1', type: 'push', headers })).body
    await drain()

    const kept = { 'x-github-delivery': 'd1', 'x-github-event': 'push', 'x-github-hook-id': '7' }
    expect((await hooks.events.get(id)).headers).toEqual(kept)
    const [request] = receiver.requests
    expect(request.body.toString()).toBe(body)
    expect(request.headers).toMatchObject({ ...kept, 'x-webhook-id': id, 'x-webhook-attempt': '1' })
    for (const name of ['x-hub-signature-256', 'authorization', 'cookie'])
      expect(request.headers).not.toHaveProperty(name)
    expect(new Webhook(secret).verify(request.body, request.headers)).toEqual(JSON.parse(body))
    expect(Stripe.webhooks.constructEvent(request.body, request.headers['x-signature'], secret)).toEqual(
      JSON.parse(body),
    )
  })

  test('any other answer than 2xx is retried for three days, never disables, and can be replayed', async () => {
    const { post, hooks, drain, advance, deliveryOf, clock } = await openSource(kind)
    const statuses = [400, 404, 410, 301, 401, 500]
    const receiver = await startReceiver(
      ({ headers }) => statuses[headers['x-webhook-attempt'] % statuses.length],
    )
    const endpoint = await hooks.endpoints.create({ source: 'shop', url: receiver.url })
    const since = new Date(clock.now())
    const [{ id }] = (await post(`[${['a', 'b', 'c', 'd'].map((key) => eventBody(key))}]`)).body.data
    await drain()

    let scheduled = 0
    for (let step = 0; (await deliveryOf(id)).status === 'pending'; step++) {
      const wait = Math.min(5000 * 2 ** step, 6 * 3_600_000)
      const actual = Date.parse((await deliveryOf(id)).nextAttemptAt) - clock.now()
      expect(actual).toBeGreaterThanOrEqual(wait)
      expect(actual).toBeLessThanOrEqual(wait * 1.1 + 1)
      scheduled += wait
      await advance(Math.ceil(wait * 1.1) + 1)
    }
    expect(scheduled / 86_400_000).toBeCloseTo(3, 0)
    expect(await deliveryOf(id)).toMatchObject({ status: 'failed', failedReason: 'exhausted' })
    expect(await hooks.stats({ source: 'shop' })).toMatchObject({ deadLetters: 4 })
    expect(await hooks.endpoints.get(endpoint.id)).toMatchObject({ status: 'enabled' })

    receiver.answer = 204
    expect(await hooks.endpoints.replay(endpoint.id, { since })).toEqual({ queued: 4 })
    await drain()
    expect((await deliveryOf(id)).attempts.at(-1)).toMatchObject({
      number: 25,
      statusCode: 204,
      manual: true,
    })
  })

  test('the first endpoint gets what came before it, and a later one can replay', async () => {
    const { post, hooks, drain, clock } = await openSource(kind)
    const [first, later] = [await startReceiver(), await startReceiver()]
    const { id } = (await post()).body
    await hooks.endpoints.create({ source: 'shop', url: first.url })
    await drain()
    clock.advance('1m')
    const endpoint = await hooks.endpoints.create({ source: 'shop', url: later.url })
    await drain()
    expect([first.ids(), later.ids()]).toEqual([[id], []])
    await hooks.endpoints.replay(endpoint.id, { since: new Date(0), include: 'missing' })
    await drain()
    expect(later.ids()).toEqual([id])
  })
})
