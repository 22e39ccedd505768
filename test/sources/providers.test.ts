import * as octokit from '@octokit/webhooks-methods'
import fc from 'fast-check'
import { Webhook } from 'standardwebhooks'
import Stripe from 'stripe'
import { describe, expect, test } from 'vitest'
import {
  configFor,
  form,
  hexMac,
  offlineProviders,
  requestFrom,
  signingProviders,
  tokenProviders,
} from '../signatures/requests.js'
import { dumpDatabase, eventBody, openSource, secret } from './support.js'

const json = JSON.stringify
const fromProvider = ({ origin, clock }, provider, options) =>
  requestFrom(provider, { time: Math.floor(clock.now() / 1000), url: `${origin}/in/shop`, ...options })

describe("a request signed by the provider's own library is stored", () => {
  const body = json({ id: 'evt_1', type: 'order.paid', name: 'Zoë 東京' })
  const signers = {
    stripe: () => ({
      'Stripe-Signature': Stripe.webhooks.generateTestHeaderString({ payload: body, secret }),
    }),
    github: async () => ({
      'X-Hub-Signature-256': await octokit.sign(secret, body),
      'X-GitHub-Delivery': 'evt_1',
      'X-GitHub-Event': 'order.paid',
    }),
    standard: (now) => ({
      'Webhook-Id': 'evt_1',
      'Webhook-Timestamp': String(Math.floor(now / 1000)),
      'Webhook-Signature': `v1,AAAA ${new Webhook(secret).sign('evt_1', new Date(now), body)}`,
    }),
  }
  test.each(Object.keys(signers))('%s, under any of the secrets', async (provider) => {
    const secrets = [`whsec_${btoa('an older secret, no longer used.')}`, ` ${secret}\n`]
    const { send, hooks, clock } = await openSource('sqlite', { provider, source: { secrets } })
    const reply = await send(body, await signers[provider](clock.now()))
    expect(reply.status).toBe(202)
    expect(await hooks.events.get(reply.body.id)).toMatchObject({ key: 'evt_1', type: 'order.paid', body })
  })
})

test('every provider is received once, and no signature or secret is kept, logged or echoed', async () => {
  const source = await openSource('sqlite')
  const { hooks, send, stored, logs, db } = source
  const confidential = [secret, secret.slice(6), 'hunter2']
  const replies = []
  for (const [index, provider] of offlineProviders.entries()) {
    await hooks.sources.put('shop', configFor(provider))
    const body = ['twilio', 'mailgun', 'linear'].includes(provider)
      ? undefined
      : {
          id: provider,
          type: 'a.b',
          ...(provider === 'paystack' && { event: 'charge.success', data: { id: 1 } }),
        }
    const request = fromProvider(source, provider, { body, id: provider })
    const headers = { authorization: 'Bearer hunter2', cookie: 'session=hunter2', ...request.headers }
    const [first, again] = [await send(request.body, headers), await send(request.body, headers)]
    expect([200, 202], provider).toContain(first.status)
    expect(again.status, provider).toBe(200)
    expect(await stored(), provider).toHaveLength(index + 1)
    const forged = await send(
      'forged',
      tokenProviders.includes(provider) ? { authorization: 'Bearer hunter2' } : headers,
    )
    expect(forged.status, provider).toBe(401)
    replies.push(first.text, again.text, forged.text, json(await hooks.sources.get('shop')))
    confidential.push(...Object.values(request.headers).flatMap((value) => value.match(/[\w+/]{26,}/g) ?? []))
  }
  expect(confidential.length).toBeGreaterThan(offlineProviders.length)
  const visible = [...replies, json(logs), await dumpDatabase(db)].join('\n')
  expect(confidential.filter((text) => visible.includes(text))).toEqual([])
})

describe.each(['listener', 'receive'])('through %s', (door) => {
  test.each([
    ['slack', { type: 'url_verification', challenge: 'c' }, {}, 200, '{"challenge":"c"}'],
    ['discord', { type: 1 }, {}, 200, '{"type":1}'],
    ['discord', { type: 0 }, {}, 204, ''],
    [
      'twitch',
      { challenge: '<b>' },
      { 'twitch-eventsub-message-type': 'webhook_callback_verification' },
      200,
      '<b>',
    ],
    [
      'zoom',
      { event: 'endpoint.url_validation', payload: { plainToken: 'p' } },
      {},
      200,
      json({ plainToken: 'p', encryptedToken: hexMac('p') }),
    ],
  ])(
    'the handshake of %s, %j, is answered if signed and is not stored',
    async (provider, body, headers, status, text) => {
      const source = await openSource('sqlite', { door, provider })
      const request = fromProvider(source, provider, { body, headers })
      expect(await source.send(request.body, request.headers)).toMatchObject({ status, text })
      expect((await source.send(request.body, headers)).status).toBe(401)
      expect(await source.stored()).toEqual([])
    },
  )

  test("Meta's challenge is echoed as plain text, for the right token only", async () => {
    const { send } = await openSource('sqlite', { door, provider: 'meta', source: { verifyToken: 'right' } })
    const ask = (token) =>
      send(
        undefined,
        {},
        { method: 'GET', query: `?hub.mode=subscribe&hub.verify_token=${token}&hub.challenge=%3Cb%3E` },
      )
    const { text, headers } = await ask('right')
    expect([text, headers.get('content-type'), headers.get('x-content-type-options')]).toEqual([
      '<b>',
      'text/plain; charset=utf-8',
      'nosniff',
    ])
    expect((await ask('wrong')).status).toBe(401)
    expect((await send(undefined, {}, { method: 'GET' })).headers.get('allow')).toBe('GET, POST')
  })

  test.each([
    ['twilio', 'MessageSid=SM1', form, 200, '<?xml version="1.0" encoding="UTF-8"?><Response/>'],
    ['slack', 'command=%2Fdeploy', form, 200, ''],
    ['discord', { id: '1', type: 2 }, {}, 200, '{"type":5}'],
    ['discord', { type: 1, event: { type: 'A' } }, {}, 204, ''],
    ['meta', { object: 'page' }, {}, 200, ''],
  ])('%s gets its fixed reply to %j, new or repeated', async (provider, body, headers, status, text) => {
    const source = await openSource('sqlite', { door, provider })
    const request = fromProvider(source, provider, { body, headers })
    for (const _ of ['new', 'repeated']) {
      expect(await source.send(request.body, request.headers)).toMatchObject({ status, text })
      expect(await source.stored()).toHaveLength(1)
    }
  })
})

test('garbled signature headers are 401 for every provider', async () => {
  const source = await openSource('sqlite')
  const piece = fc.oneof(
    fc.constantFrom(
      't=',
      'v1=',
      'v1,',
      'v1a,',
      'v0=',
      'sha256=',
      'ts=',
      'h1=',
      ',',
      ';',
      ' ',
      '=',
      '-1',
      '1e9',
      '%',
      'ÿ',
    ),
    fc.string(),
    fc.base64String({ maxLength: 90 }),
    fc.constantFrom('0'.repeat(64), '9'.repeat(400), String(Math.floor(source.clock.now() / 1000))),
  )
  const values = fc.array(
    fc.array(piece, { maxLength: 8 }).map((parts) => parts.join('')),
    { minLength: 5, maxLength: 5 },
  )
  for (const provider of signingProviders) {
    await source.hooks.sources.put('shop', configFor(provider))
    const { headers } = fromProvider(source, provider)
    const property = fc.asyncProperty(values, async (garbage) => {
      // Every other header stays well formed, so that parsing gets further.
      const entries = Object.entries(headers).map(([name, value], n) => [
        name,
        garbage[n].length % 2 ? value : garbage[n],
      ])
      expect(
        (await source.send(eventBody('never signed'), Object.fromEntries(entries))).status,
        provider,
      ).toBe(401)
    })
    await fc.assert(property, { seed: 1, numRuns: 20 })
  }
  expect(source.logs.filter((line) => line.level === 'error')).toEqual([])
})

test.each(['listener', 'receive'])("Xero's bad signature gets a bare 401 through %s", async (door) => {
  const { send, hooks } = await openSource('sqlite', { door, provider: 'xero' })
  const { status, text, headers } = await send('{"events":[]}', { 'x-xero-signature': 'AAAA' })
  expect([status, text, headers.get('content-type'), headers.get('set-cookie')]).toEqual([
    401,
    '',
    null,
    null,
  ])
  expect((await hooks.sources.get('shop')).lastRejection.code).toBe('signature_mismatch')
})

test("Linear's last retry is stored, although it has the first attempt's time", async () => {
  const { post, clock, stored } = await openSource('sqlite', { provider: 'linear' })
  const body = json({ type: 'Issue', webhookTimestamp: clock.now() })
  for (const wait of ['1m', '1h', '6h']) clock.advance(wait)
  expect([(await post(body)).status, (await stored()).length]).toEqual([200, 1])
})

test("Postmark's inbound mail has a type, and may hold 35 MB of attachments in base64", async () => {
  const { post, stored, hooks } = await openSource('sqlite', { door: 'receive', provider: 'postmark' })
  const Content = Buffer.alloc(35 * 2 ** 20).toString('base64')
  expect((await post(json({ From: 'a@example.com', Attachments: [{ Content }] }))).status).toBe(200)
  await post(json({ RecordType: 'Bounce', From: 'a@example.com' }))
  expect((await stored()).map(({ type }) => type).sort()).toEqual(['Bounce', 'Inbound'])
  expect(await hooks.sources.update('shop', { maxBytes: 2 ** 26 })).toMatchObject({ maxBytes: 2 ** 26 })
})
