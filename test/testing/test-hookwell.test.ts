import { Socket } from 'node:net'
import Sqlite from 'better-sqlite3'
import { Webhook } from 'standardwebhooks'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createHookwellServer } from '../../src/server/index.js'
import { createTestHookwell } from '../../src/testing/index.js'
import { SHOP, shopRequest } from '../support/callers.js'
import { KEYS } from '../support/harness.js'

const order = { tenant: 'acme', type: 'order.paid', data: { order: 1 } }
const url = 'https://customer.example/hooks'
const untouchable = { query: () => expect.unreachable('the transaction was used') }

async function open(options) {
  const connect = vi
    .spyOn(Socket.prototype, 'connect')
    .mockImplementation(() => expect.unreachable('it dialled'))
  const hooks = await createTestHookwell(options)
  onTestFinished(async () => {
    await hooks.close()
    const dialled = connect.mock.calls.length
    connect.mockRestore()
    expect(dialled).toBe(0)
  })
  return hooks
}

async function withEndpoint(settings) {
  const hooks = await open()
  return { hooks, ...(await hooks.endpoints.create({ tenant: 'acme', url, ...settings })) }
}

test('every way to publish ignores tx, and published() lists what was stored', async () => {
  const { hooks } = await withEndpoint()
  const data = { at: new Date(0) }
  const first = await hooks.publish({ ...order, data, key: 'a' }, { tx: untouchable })
  data.at = 'changed later'
  const text = { tenant: 'acme', type: 'note', body: '<a/>', contentType: 'text/xml' }
  const batch = await hooks.publishBatch({ events: [text, { ...order, key: 'a' }] }, { tx: untouchable })
  const sync = hooks.publishSync({ ...order, key: 'b' }, { tx: new Sqlite(':memory:') })

  expect(hooks.publishSync({ ...order, key: 'a' }, { tx: {} })).toEqual({ id: first.id, duplicate: true })
  expect(await hooks.publish({ ...order, key: 'b' })).toEqual({ id: sync.id, duplicate: true })
  expect(hooks.published()).toEqual([
    { ...order, id: first.id, key: 'a', data: { at: '1970-01-01T00:00:00.000Z' } },
    { id: batch.data[0].id, tenant: 'acme', type: 'note', body: '<a/>' },
    { ...order, id: sync.id, key: 'b' },
  ])
  await hooks.drain()
  expect(hooks.sent()).toHaveLength(3)
})

test('bad input is refused as in production', async () => {
  const hooks = await open()
  await expect(hooks.publish({ ...order, tenant: '' })).rejects.toMatchObject({ field: 'tenant' })
  await expect(hooks.publish(order, untouchable)).rejects.toThrow('{ tx }')
  await expect(hooks.endpoints.create({ tenant: 'acme', url: 'http://customer.example' })).rejects.toThrow(
    'https',
  )
  await expect(hooks.advance('5')).rejects.toThrow('duration with a unit')
  expect(hooks.published()).toEqual([])
  await hooks.close()
  expect(() => hooks.publishSync(order, { tx: {} })).toThrow('closed')
})

test.each([
  ['deleting it', (hooks, id) => hooks.events.delete(id)],
  ['erasing its tenant', (hooks) => hooks.tenants.delete('acme')],
  ['retention', (hooks) => hooks.advance('31d')],
])("an event's key is freed by %s", async (_, remove) => {
  const hooks = await open()
  const publish = () => hooks.publishSync({ ...order, key: 'k' }, { tx: {} })
  await remove(hooks, publish().id)
  const again = publish()
  expect(again.duplicate).toBe(false)
  expect((await hooks.events.get(again.id)).key).toBe('k')
})

test('sent() holds the signed request that a URL would have got', async () => {
  const { hooks, secret } = await withEndpoint()
  const { id } = await hooks.publish(order)
  await hooks.drain()
  const [request] = hooks.sent()
  expect(request.url).toBe(url)
  expect(new Webhook(secret).verify(request.body, request.headers)).toMatchObject({ id, data: order.data })
})

test('advance reaches a retry exactly at its time, and runs retries of retries', async () => {
  const { hooks } = await withEndpoint()
  hooks.answerWith(503)
  await hooks.publish(order)
  await hooks.advance('59s')
  expect(hooks.sent()).toHaveLength(1)
  await hooks.advance('1s')
  expect(hooks.sent()).toHaveLength(2)
  await hooks.advance('1d')
  const times = hooks.sent().map(({ headers }) => headers['webhook-timestamp'] / 60)
  expect(times.map((time) => Math.round(time - times[0]))).toEqual([0, 1, 6, 36, 156])
  expect((await hooks.deliveries.list()).data).toMatchObject([{ failedReason: 'exhausted' }])
})

test('a test chooses each answer, faults and Retry-After included', async () => {
  const { hooks } = await withEndpoint()
  const answers = [
    { error: 'timeout' },
    { status: 429, headers: { 'Retry-After': '3600' }, body: 'slow' },
    204,
  ]
  hooks.answerWith(async ({ headers }) => answers[headers['x-webhook-attempt'] - 1])
  await hooks.publish(order)
  await hooks.advance('1h')
  expect(hooks.sent()).toHaveLength(2)
  await hooks.advance('1m')
  const { attempts } = await hooks.deliveries.get((await hooks.deliveries.list()).data[0].id)
  expect(attempts).toMatchObject([
    { error: 'timeout' },
    { statusCode: 429, response: 'slow' },
    { error: null },
  ])
})

test.each([
  [() => expect(1).toBe(2), 'expected 1 to be 2'],
  [() => {}, 'answer: must be a status'],
])('a faulty answer fails the drain', async (answer, message) => {
  const { hooks } = await withEndpoint()
  hooks.answerWith(answer)
  await hooks.publish(order)
  await expect(hooks.drain()).rejects.toThrow(message)
})

test('rate limits and batches follow the test clock', async () => {
  const { hooks } = await withEndpoint({ rateLimit: 1 })
  await hooks.endpoints.create({ tenant: 'acme', url: `${url}/batch`, batch: { size: 100, wait: '3s' } })
  await hooks.publishBatch({ events: Array(6).fill(order) })
  const sentTo = (target) => hooks.sent().filter((request) => request.url === target)
  await hooks.advance('2s')
  expect([sentTo(url).length, sentTo(`${url}/batch`).length]).toEqual([3, 0])
  await hooks.advance('3s')
  expect([sentTo(url).length, sentTo(`${url}/batch`)[0].json().length]).toEqual([6, 6])
})

test('after start(), nothing runs outside a drain, and no timer is left', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'] })
  onTestFinished(() => void vi.useRealTimers())
  const { hooks, id } = await withEndpoint({ rateLimit: 1 })
  await hooks.start()
  await hooks.publishBatch({ events: [order, order] })
  await hooks.endpoints.update(id, { description: 'changed' })
  await vi.advanceTimersByTimeAsync(60_000)
  expect(hooks.sent()).toEqual([])
  expect(vi.getTimerCount()).toBe(0)
})

test('a signed request reaches a handler, whose complete ignores either kind of tx', async () => {
  const hooks = await open()
  await hooks.sources.put('stripe', { provider: 'stripe', secrets: ['whsec_test'] })
  const db = new Sqlite(':memory:')
  hooks.handle({ source: 'stripe', name: 'postgres' }, (event, context) =>
    context.complete({ tx: untouchable }).then(() => hooks.publish({ ...order, data: event.json().id })),
  )
  hooks.handle({ source: 'stripe', name: 'sqlite' }, (_, context) =>
    db.transaction(() => context.complete({ tx: db }))(),
  )
  await hooks.start()
  await hooks.advance('7d')

  const request = () => hooks.signedRequest('stripe', { body: { id: 'evt_1', type: 'invoice.paid' } })
  expect((await hooks.receive('stripe', request())).status).toBe(202)
  expect((await hooks.receive('stripe', request())).status).toBe(200)
  expect(hooks.published()).toEqual([])
  await hooks.drain()
  expect(hooks.published()).toMatchObject([{ data: 'evt_1' }])
  expect((await hooks.deliveries.list()).data).toMatchObject(
    Array(2).fill({ status: 'succeeded', attemptCount: 1 }),
  )
  expect(() => hooks.signedRequest('other', { body: '' })).toThrow('There is no source')
})

test.each(['github', 'twilio', 'linear', 'hubspot', 'polar'])(
  'the mounted server accepts a %s request',
  async (provider) => {
    const hooks = await open({ ...KEYS, publicUrl: 'https://app.example', db: 'postgres://ignored' })
    await hooks.sources.put('in', { provider, secrets: ['a secret'] })
    const request = hooks.signedRequest('in', { body: { a: 1 }, type: 'push' })
    expect((await createHookwellServer(hooks).fetch(request)).ok).toBe(true)
    expect((await hooks.events.list({ source: 'in' })).data).toHaveLength(1)
  },
)

test('complete counts as committed, since its tx is ignored', async () => {
  const hooks = await open()
  await hooks.sources.put('shop', SHOP)
  hooks.handle({ source: 'shop', name: 'billing' }, (_, context) => context.complete({ tx: untouchable }))
  await hooks.receive('shop', new Request('http://localhost/in/shop', shopRequest('a')))
  await hooks.drain()
  expect((await hooks.deliveries.list()).data).toMatchObject([{ status: 'succeeded', attemptCount: 1 }])
})
