import { createHash } from 'node:crypto'
import { describe, expect, test, vi } from 'vitest'
import { sign } from '../../src/signatures/index.js'
import { providerRequest } from '../../src/testing/provider-request.js'
import { configFor, form } from '../signatures/requests.js'
import { onEachDatabase, runSql } from '../support/databases.js'
import { openSource, secret } from './support.js'

const json = JSON.stringify
const DOOR = '{"type":"door.opened"}'
const withoutId = { hmac: { signature: { header: 'S' } }, token: {} }

const open = (provider, source, kind = 'sqlite') =>
  openSource(kind, { door: 'receive', provider, source: { ...withoutId[provider], ...source } })
const isNew = (reply) => {
  expect(reply.status, reply.text).toBeLessThan(300)
  return !reply.headers.has('hookwell-duplicate')
}

/** Sends once after each wait, and says which of those were stored. */
async function storedAfter({ clock, stored }, waits, send) {
  const before = (await stored()).length
  const results = []
  for (const wait of waits) {
    clock.advance(wait)
    results.push(isNew(await send()))
  }
  expect(await stored()).toHaveLength(before + results.filter(Boolean).length)
  return results
}

onEachDatabase('hashed keys', (kind) => {
  test.each(['hmac', 'token'])(
    'with %s, a body repeats for 10 minutes and is then a new event',
    async (provider) => {
      const source = await open(provider, {}, kind)
      expect(
        await storedAfter(source, ['0s', '1s', '598s', '1s', '1s', '29d'], () => source.post(DOOR)),
      ).toEqual([true, false, false, true, false, true])
    },
  )

  test('a hash that an earlier release stored with no end hides no new event', async () => {
    const { post, db } = await open('token', {}, kind)
    await post(DOOR)
    const key = `sha256:${createHash('sha256').update(DOOR).digest('hex')}`
    await runSql(db, `update hookwell.events set key = '${key}', metadata = null`)
    expect([(await post(DOOR)).status, (await post(DOOR)).status]).toEqual([202, 200])
  })

  test('the retry of a request that was stored, and then answered 503, is a duplicate', async () => {
    const { post, engine, stored, clock } = await open('hmac', {}, kind)
    const { writer } = engine.context
    const write = writer.write.bind(writer)
    vi.spyOn(writer, 'write').mockImplementationOnce(async (events) => {
      await write(events)
      throw new Error('The connection was lost after the commit')
    })
    expect((await post(DOOR)).status).toBe(503)
    clock.advance('30s')
    expect((await post(DOOR)).status).toBe(200)
    expect(await stored()).toHaveLength(1)
  })
})

describe('dedupe as a duration', () => {
  test('says how long a hash lasts, survives other changes, and applies at once when it is shortened', async () => {
    const source = await open('token', { dedupe: ' 2h ' })
    const send = () => source.post(DOOR)
    expect(await source.hooks.sources.update('shop', { description: 'Doors' })).toMatchObject({
      dedupe: '2h',
    })
    expect(await storedAfter(source, ['0s', '119m', '1m'], send)).toEqual([true, false, true])
    await source.hooks.sources.update('shop', { dedupe: '5s' })
    expect(await storedAfter(source, ['1m', '4s', '1s'], send)).toEqual([true, false, true])
  })

  test('leaves ids alone, and gives a hash to a provider that has none', async () => {
    const stripe = await open('stripe', { dedupe: '1m' })
    expect(await storedAfter(stripe, ['0s', '2d'], () => stripe.post())).toEqual([true, false])
    const sentry = await open('sentry', { dedupe: '1m' })
    expect(await storedAfter(sentry, ['0s', '59s', '1s'], () => sentry.post('{}'))).toEqual([
      true,
      false,
      true,
    ])
  })

  test.each([
    ['soon', 'dedupe: must be a duration with a unit'],
    ['0s', 'dedupe: must be between 1s and 365d'],
    [600, 'dedupe: must be true, false or a duration'],
  ])('%j is refused', async (dedupe, message) => {
    await expect(open('token', { dedupe })).rejects.toThrow(message)
  })
})

test.each([
  ['meta', '{"object":"page"}', '7d', '2h'],
  ['postmark', '{"RecordType":"Open"}', '10h', '2h'],
  ['lemonsqueezy', '{"meta":{"webhook_id":"w"}}', '155s', '5m'],
  ['docusign', '{"retryCount":0}', '14d', '2d'],
  ['hubspot', '[{"eventId":1,"attemptNumber":0}]', '24h', '2h'],
  ['xero', '{"events":[{"resourceId":"r"}]}', '24h', '2h'],
  ['paystack', '{"event":"charge.success","data":{"id":1}}', '72h', '2h'],
])('a hash from %s lasts as long as its retries, and no longer', async (provider, body, lastRetry, later) => {
  const source = await open(provider)
  expect(await storedAfter(source, ['0s', lastRetry, later], () => source.post(body))).toEqual([
    true,
    false,
    true,
  ])
})

test("a hash lasts 10 minutes with a provider of one's own", async () => {
  const source = await open('token')
  source.hooks.source('own', { provider: { verify: () => ({ ok: true }) } })
  const statuses = []
  for (const wait of ['0s', '9m', '1m']) {
    source.clock.advance(wait)
    statuses.push((await source.send(DOOR, {}, { name: 'own' })).status)
  }
  expect(statuses).toEqual([202, 200, 202])
})

test.each([
  '{"event":"charge.dispute.remind","data":{"id":1}}',
  '{"event":"customeridentification.failed","data":{"customer_id":7}}',
])("Paystack's %s is a new event each time", async (body) => {
  const source = await open('paystack')
  expect(await storedAfter(source, ['0s', '4h', '28d'], () => source.post(body))).toEqual([true, true, true])
})

test.each(['sentry', 'supabase'])(
  '%s may send one body twice, and only an exact copy is a duplicate',
  async (provider) => {
    const source = await open(provider)
    const ids = ['first', 'second', 'second']
    const send = () => source.post('{"action":"resolved"}', { type: 'issue', id: ids.shift() })
    expect(await storedAfter(source, ['0s', '10s', '0s'], send)).toEqual([true, true, false])
  },
)

test.each([
  ['gitlab', '{}', ['idempotency-key', 'webhook-id'], { 'x-gitlab-token': secret }],
  ['twilio', 'CallSid=CA1&Digits=1', ['i-twilio-idempotency-token'], form],
])('%s without its id header gets no hash', async (provider, body, dropped, more) => {
  const source = await open(provider)
  const headers = { ...source.signed(body), ...more }
  for (const name of dropped) delete headers[name]
  expect(await storedAfter(source, ['0s', '1s'], () => source.send(body, headers))).toEqual([true, true])
})

test("Adyen's later details are a new event, and its retry is not", async () => {
  const source = await open('adyen')
  const send = (eventDate, reason) => {
    const item = { pspReference: 'p', eventCode: 'CHARGEBACK', success: 'true', eventDate, reason }
    const { body, headers } = providerRequest({
      provider: 'adyen',
      secret: configFor('adyen').secrets[0],
      url: new URL(source.origin),
      headers: {},
      body: Buffer.from(json({ notificationItems: [{ NotificationRequestItem: item }] })),
      now: new Date(),
    })
    return source.send(body, { 'content-type': headers['content-type'] })
  }
  expect(await storedAfter(source, ['0s'], () => send('2026-01-01', 'a'))).toEqual([true])
  expect(await storedAfter(source, ['5m', '29d'], () => send('2026-01-02', 'b'))).toEqual([true, false])
})

test("another Telegram bot's update is kept under a known id, and a retry under a new secret is not", async () => {
  const { hooks, send, stored } = await open('telegram')
  const results = []
  for (const [token, text] of [
    ['one', 'hello'],
    ['two', 'other'],
    ['three', 'other'],
  ]) {
    await hooks.sources.update('shop', { secrets: [token] })
    const body = json({ update_id: 5001, message: { text } })
    results.push(isNew(await send(body, sign({ provider: 'telegram', secret: token, body }))))
  }
  expect(results).toEqual([true, true, false])
  expect(await stored()).toHaveLength(2)
})

test('equal items of different requests are distinct, and so are equal items of one request', async () => {
  const doors = await open('token', { itemsField: 'events' })
  for (const door of ['front', 'back', 'back']) await doors.post(json({ door, events: [{ type: 'opened' }] }))
  expect(await doors.stored()).toHaveLength(2)

  const hubspot = await open('hubspot')
  for (const attemptNumber of [0, 1]) await hubspot.post(json(Array(2).fill({ eventId: 1, attemptNumber })))
  expect(await hubspot.stored()).toHaveLength(2)
})
