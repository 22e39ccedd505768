import { expect, test, vi } from 'vitest'
import { onEachDatabase, runSql } from '../support/databases.js'
import { startReceiver } from '../support/receiver.js'
import { openWithEndpoint } from '../support/sending.js'

const statusFromData = (request) => request.json().data

async function open(kind, fields) {
  const harness = await openWithEndpoint(kind, fields)
  return {
    ...harness,
    status: async () => (await harness.hooks.endpoints.get(harness.endpoint.id)).status,
    async exhaust() {
      for (const wait of ['2m', '6m', '34m', '133m']) await harness.advance(wait)
    },
  }
}

onEachDatabase('disabling', (kind) => {
  test('three exhausted deliveries disable an endpoint, and two do not', async () => {
    const { hooks, endpoint, send, exhaust, status, now } = await open(kind, { answer: 503 })
    const failingSince = now()
    await send()
    await send()
    await exhaust()
    await send()
    expect(await status()).toBe('enabled')
    await exhaust()
    expect(await hooks.endpoints.get(endpoint.id)).toMatchObject({
      status: 'disabled',
      disabledReason: 'failures',
      disabledAt: now(),
      failingSince,
      lastError: { error: 'http_status', statusCode: 503 },
    })
  })

  test('404s disable it only once they have gone on for as long as its schedule', async () => {
    const { clock, send, status } = await open(kind, { answer: 404 })
    for (let count = 0; count < 3; count++) await send()
    clock.advance(156 * 60_000 - 1)
    await send()
    expect(await status()).toBe('enabled')
    clock.advance(1)
    await send()
    expect(await status()).toBe('disabled')
  })

  test('a 410 stops a backlog, however fast it was flowing', async () => {
    const { hooks, receiver, publishMany, drain } = await open(kind, {
      answer: (request) => (request.json().data < 40 ? 200 : 410),
      concurrency: 1,
    })
    await publishMany(100)
    await drain()
    expect(receiver.requests).toHaveLength(41)
    expect(await hooks.stats({ tenant: 'acme' })).toMatchObject({ backlog: 0, held: 59, deadLetters: 1 })
  })

  test('any success resets the count', async () => {
    const { send, status } = await open(kind, { answer: statusFromData, retry: { schedule: [] } })
    for (const data of [404, 404, 200, 404, 404]) await send({ data })
    expect(await status()).toBe('enabled')
    await send({ data: 404 })
    expect(await status()).toBe('disabled')
  })

  test("a source's endpoint is never disabled, and its own failures raise no event", async () => {
    const { hooks, endpoint, receiver, drain, advance, status } = await open(kind, {
      tenant: undefined,
      source: 'system',
      answer: 410,
      retry: { schedule: ['1m'] },
    })
    for (let count = 0; count < 4; count++) await hooks.endpoints.test(endpoint.id)
    await drain()
    await advance('2m')
    expect(receiver.requests).toHaveLength(8)
    expect((await hooks.deliveries.list({ status: 'failed' })).data).toHaveLength(4)
    expect(await status()).toBe('enabled')
    expect((await hooks.events.list({ type: 'delivery.failed' })).data).toEqual([])
  })

  test('old and new deliveries are held, and each fails after seven days of that', async () => {
    const { hooks, endpoint, receiver, clock, send, advance, deliveryOf, fateOf } = await open(kind, {
      answer: 503,
    })
    const old = await send()
    clock.advance('30s')
    expect(await hooks.endpoints.disable(endpoint.id)).toMatchObject({ disabledReason: 'manual' })
    await advance('1d')
    const fresh = await send()
    await hooks.deliveries.redeliver((await deliveryOf(old)).id)
    await advance(6 * 86_400_000 - 1)
    for (const id of [old, fresh])
      expect(await deliveryOf(id)).toMatchObject({ status: 'held', nextAttemptAt: null })
    await advance(1)
    expect([await fateOf(old), await fateOf(fresh)]).toEqual(['held_expired', 'held'])
    await advance('1d')
    expect(await fateOf(fresh)).toBe('held_expired')
    expect(receiver.ids()).toEqual([old])
  })

  /** A failure from before the streak, a success, then a retry, a rejection, a 410 and a held one. */
  async function openDisabled() {
    const harness = await open(kind, { answer: statusFromData, concurrency: 1 })
    const ids = []
    for (const data of [400, 200, 503, 400, 410, 200]) {
      harness.clock.advance('1s')
      ids.push(await harness.send({ data }))
    }
    harness.receiver.requests.length = 0
    harness.receiver.answer = 200
    return { ...harness, ids }
  }

  test('enabling sends at once what was held and what failed in that streak', async () => {
    const { hooks, endpoint, receiver, drain, fateOf, ids } = await openDisabled()
    await Promise.all([hooks.endpoints.enable(endpoint.id), hooks.endpoints.enable(endpoint.id)])
    await drain()
    expect(await hooks.endpoints.enable(endpoint.id)).toMatchObject({
      status: 'enabled',
      disabledReason: null,
      failingSince: null,
    })
    await drain()
    expect(receiver.ids()).toEqual(ids.slice(2))
    expect(await fateOf(ids[0])).toBe('rejected')
  })

  test('enabling without replay skips what was held, and sends only what is new', async () => {
    const { hooks, endpoint, receiver, send, fateOf, ids } = await openDisabled()
    await hooks.endpoints.enable(endpoint.id, { replay: false })
    const fresh = await send()
    expect(receiver.ids()).toEqual([fresh])
    expect(await Promise.all(ids.slice(2).map((id) => fateOf(id)))).toEqual([
      'skipped',
      'rejected',
      'rejected',
      'skipped',
    ])
  })

  test('enabling without replay skips a deep backlog, and ends although events keep coming', async () => {
    const { hooks, engine, db, endpoint, publish, publishMany } = await open(kind)
    await hooks.endpoints.disable(endpoint.id)
    for (const _ of [1, 2]) await publishMany(550)
    const { store } = engine.context
    const { stepJob } = store
    const steps = vi.spyOn(store, 'stepJob').mockImplementation(async (...args) => {
      const isSkipping =
        (await runSql(db, "select 1 from hookwell.tasks where progress like '%skip%'")).length > 0
      if (steps.mock.calls.length < 20 && isSkipping) await publish()
      return stepJob(...args)
    })
    await hooks.endpoints.enable(endpoint.id, { replay: false })
    expect(await hooks.stats()).toMatchObject({ backlog: 0, held: 0, deadLetters: 1102 })
  })

  test('system raises delivery.failed and endpoint.disabled, with the last error', async () => {
    const { hooks, endpoint, send, advance, deliveryOf, now } = await open(kind, {
      answer: { status: 410, body: 'Shop closed' },
    })
    const operator = await startReceiver()
    await hooks.endpoints.create({ source: 'system', url: operator.url, ordered: true })
    const [rejected, held] = [await send(), await send()]
    const lastError = { at: now(), error: 'http_status', statusCode: 410, response: 'Shop closed' }
    const about = { endpointId: endpoint.id, tenant: 'acme', lastError }
    await advance('7d')
    expect(operator.requests.map((request) => request.json())).toMatchObject([
      {
        type: 'delivery.failed',
        data: { ...about, eventId: rejected, deliveryId: (await deliveryOf(rejected)).id, attempts: 1 },
      },
      { type: 'endpoint.disabled', data: { ...about, reason: 'gone' } },
      {
        type: 'delivery.failed',
        data: { ...about, eventId: held, failedReason: 'held_expired', lastError: null },
      },
    ])
  })
})
