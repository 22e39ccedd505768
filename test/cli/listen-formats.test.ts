import { Webhook } from 'standardwebhooks'
import Stripe from 'stripe'
import { expect, test } from 'vitest'
import { copyOf, formatOf, newSecretFor } from '../../src/cli/listen/copy.js'
import { verify } from '../../src/signatures/index.js'
import { providerNames } from '../../src/signatures/providers/index.js'
import { openLaptop } from './support.js'

const UNSIGNABLE = ['sendgrid', 'discord', 'mailgun', 'paypal', 'sns', 'pubsub', 'system']
const target = new URL('http://localhost:3000/hook?a=1')
const event = {
  id: 'evt_1',
  key: 'their-id',
  type: 'thing.made',
  contentType: 'application/json',
  headers: {},
}

function copy(provider, body, fields) {
  const signature = provider === 'hmac' ? { header: 'X-Acme', encoding: 'base64' } : undefined
  const token = provider === 'token' ? { basic: true } : undefined
  const source = { provider, signature, token }
  const secret = newSecretFor(source)
  const request = copyOf({ source, target, secret }, { ...event, ...fields }, Buffer.from(body))
  const check = () =>
    verify({ provider, signature, token, secrets: [secret], ...request, url: request.url.href })
  return { ...request, secret, check, format: formatOf(source) }
}

test.each(providerNames.filter((name) => !UNSIGNABLE.includes(name)))(
  'a %s copy verifies as its own',
  (provider) => {
    const { check, format } = copy(
      provider,
      '{"id": "their-id", "type": "thing.made", "webhookTimestamp": 1}',
    )
    expect([format, check().ok]).toEqual([provider, true])
  },
)

test.each(UNSIGNABLE)("a %s copy is signed in Hookwell's format", (provider) => {
  const { format, secret, headers, body } = copy(provider, '{"a":1}')
  expect(format).toBe('hookwell')
  expect(new Webhook(secret).verify(body, headers)).toEqual(provider === 'sendgrid' ? [{ a: 1 }] : { a: 1 })
  expect(verify({ provider: 'timestamped', secrets: [secret], headers, body }).ok).toBe(true)
})

test("a copy has the provider's own id header, where the key is a hash", () => {
  const kept = { 'x-wc-webhook-delivery-id': 'd1' }
  const { headers, check } = copy('woocommerce', '{}', { key: 'sha256:abc', headers: kept })
  expect(headers).toMatchObject(kept)
  expect(check().ok).toBe(true)
})

test('a HubSpot item goes back into an array, and a stored array stays as it is', () => {
  expect(copy('hubspot', '{"n": 1.10}').body.toString()).toBe('[{"n": 1.10}]')
  expect(copy('hubspot', '[]').body.toString()).toBe('[]')
})

test("an item goes back where its provider puts it, and Adyen's is signed there", () => {
  expect(copy('okta', '{"n": 1.10}').body.toString()).toBe('{"data":{"events":[{"n": 1.10}]}}')
  const { body, secret } = copy('adyen', '{"NotificationRequestItem":{"pspReference":"p"}}')
  expect(verify({ provider: 'adyen', secrets: [secret], headers: {}, body }).ok).toBe(true)
})

test("a Linear copy changes the body's own timestamp and no other byte", () => {
  const bodyAt = (time) =>
    `{"data": {"webhookTimestamp": 1, "n": 1.10, "é": "\\u00e9"},\n "webhookTimestamp" : ${time} }`
  const { body } = copy('linear', bodyAt(1))
  expect(body.toString()).toBe(bodyAt(JSON.parse(body).webhookTimestamp))
})

test('a Twilio copy has a hash in its URL for JSON alone', () => {
  expect(copy('twilio', '{}').url.search).toMatch(/^\?a=1&bodySHA256=[0-9a-f]{64}$/)
  const form = copy('twilio', 'MessageStatus=sent', { contentType: 'application/x-www-form-urlencoded' })
  expect([form.url.href, form.check()]).toEqual([target.href, { ok: true, key: 'their-id', type: 'sent' }])
})

test('a GitLab copy also carries the secret as a token', () => {
  const { headers, secret } = copy('gitlab', '{}')
  expect(headers).toMatchObject({ 'x-gitlab-token': secret, 'webhook-id': 'their-id' })
})

test.each([null, 'schlüssel'])('the key %s, which no header can hold, gives way to the event id', (key) => {
  expect(copy('standard', '{}', { key }).check()).toEqual({ ok: true, key: 'evt_1' })
})

test("Stripe's SDK accepts a forwarded copy with the printed secret", async () => {
  const laptop = await openLaptop()
  const { secret, format } = await laptop.listen()
  const sent = '{ "id": "evt_1", "object": "event", "type": "invoice.paid", "n": 9007199254740993 }\n'
  await laptop.receive(sent)
  const [{ body, headers }] = await laptop.app.received(1)
  expect([format, body.toString()]).toEqual(['stripe', sent])
  expect(Stripe.webhooks.constructEvent(body, headers['stripe-signature'], secret).id).toBe('evt_1')
})

test("a forwarded GitHub copy keeps GitHub's descriptive headers", async () => {
  const laptop = await openLaptop('sqlite', { provider: 'github' })
  const { secret } = await laptop.listen()
  await laptop.receive({}, { type: 'push', id: 'guid-1', headers: { 'x-github-hook-id': '7' } })
  const [request] = await laptop.app.received(1)
  expect(request.headers['x-github-hook-id']).toBe('7')
  expect(verify({ provider: 'github', secrets: [secret], ...request })).toEqual({
    ok: true,
    key: 'guid-1',
    type: 'push',
  })
})

test('only a body that was cut out of a batch is put back into one', async () => {
  const laptop = await openLaptop('sqlite', {
    provider: 'hmac',
    signature: { header: 'X-Acme' },
    itemsField: 'events',
  })
  await laptop.listen()
  const bodies = ['{"type":"ping"}', 'a=b&c=d', '{"events":[{"events":[1]}]}']
  const { id } = JSON.parse(await laptop.receive(bodies[0]))
  for (const body of bodies.slice(1)) await laptop.receive(body)
  await laptop.app.received(3)
  await laptop.runListen(['--event', id])
  expect((await laptop.app.received(4)).map(({ body }) => body.toString())).toEqual([...bodies, bodies[0]])
})
