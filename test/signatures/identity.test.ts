import { describe, expect, test } from 'vitest'
import {
  check,
  configFor,
  form,
  hexMac,
  nowMs,
  offlineProviders,
  requestFrom,
  secret,
  url,
  verdictOf,
  verifierOf,
} from './requests.js'

const sent = { id: 'header-id', type: 'header.type' }

test.each([
  ['timestamped', undefined, 'body-id', 'body.type', undefined],
  ['standard', undefined, 'header-id', 'body.type', undefined],
  ['github', undefined, 'header-id', 'header.type', undefined],
  ['gitlab', undefined, 'header-id', 'header.type', undefined],
  ['shopify', undefined, 'header-id', 'header.type', undefined],
  ['twitch', undefined, 'header-id', 'header.type', undefined],
  ['hmac', undefined, 'header-id', 'header.type', undefined],
  ['stripe', undefined, 'body-id', 'body.type', undefined],
  ['vercel', undefined, 'body-id', 'body.type', undefined],
  ['sentry', undefined, undefined, 'header.type', undefined],
  ['linear', undefined, 'header-id', 'body.type', 200],
  ['twilio', undefined, 'header-id', 'sent', 200],
  [
    'slack',
    { type: 'event_callback', event_id: 'Ev1', event: { type: 'message' } },
    'Ev1',
    'message',
    undefined,
  ],
  ['square', { event_id: 'e1', type: 'a.b' }, 'e1', 'a.b', undefined],
  ['paddle', { event_id: 'e1', notification_id: 'n1', event_type: 'a.b' }, 'e1', 'a.b', 200],
  ['meta', { object: 'page' }, undefined, 'page', 200],
  ['zoom', { event: 'meeting.started' }, 'header-id', 'meeting.started', 200],
  [
    'lemonsqueezy',
    { meta: { event_name: 'order_created' }, data: { id: '1' } },
    undefined,
    'order_created',
    200,
  ],
  ['discord', { type: 1, event: { type: 'ENTITLEMENT_CREATE' } }, undefined, 'ENTITLEMENT_CREATE', 204],
  ['discord', { type: 2, id: '13' }, '13', '2', 200],
])('%s gives its key, type and reply', (provider, body, key, type, status) => {
  const { reply, ...verdict } = verdictOf(provider, { ...sent, body })
  expect({ ...verdict, status: reply?.status }).toEqual({ kind: 'event', key, type, status })
})

test('Slack commands and interactions get an empty 200', () => {
  const payload = `payload=${encodeURIComponent('{"type":"block_actions"}')}`
  const expected = (type) => ({ kind: 'event', type, reply: { status: 200 } })
  expect(verdictOf('slack', { body: 'command=%2Fdeploy', headers: form })).toEqual(expected('/deploy'))
  expect(verdictOf('slack', { body: payload, headers: form })).toEqual(expected('block_actions'))
})

test('Discord interactions are deferred in the way that each kind allows', () => {
  const replies = [2, 3, 4, 5].map((type) => JSON.parse(verdictOf('discord', { body: { type } }).reply.body))
  expect(replies).toEqual([{ type: 5 }, { type: 6 }, { type: 8, data: { choices: [] } }, { type: 5 }])
})

test('a Twitch revocation does not pass for the event that it revokes', () => {
  const headers = { 'twitch-eventsub-message-type': 'revocation' }
  expect(verdictOf('twitch', { type: 'channel.follow', headers }).type).toBe('revocation')
})

test('a numeric id is the key only while it is exact', () => {
  const keyOf = (id) => verdictOf('timestamped', { body: `{"id":${id},"type":"t"}` })
  expect(keyOf('9007199254740991').key).toBe('9007199254740991')
  expect(keyOf('9007199254740993')).toEqual({ kind: 'event', type: 't' })
})

test.each([
  '',
  'text',
  '{"id":"a"}',
  '{"type":"t"}',
  '{"id":{},"type":"t"}',
  '[]',
  '[{"id":"a","type":"t"},null]',
])('the timestamped body %j is invalid', (body) =>
  expect(verdictOf('timestamped', { body }).kind).toBe('invalid'),
)

describe('batches', () => {
  test('give an item for each element, in order', () => {
    const items = [
      { key: 'a', type: 'x' },
      { key: 'b', type: 'y' },
    ]
    const ours = items.map(({ key, type }) => ({ id: key, type }))
    const theirs = [...items.map(({ key, type }) => ({ sg_event_id: key, event: type })), null]
    expect(verdictOf('timestamped', { body: ours })).toEqual({ kind: 'batch', items })
    expect(verdictOf('sendgrid', { body: theirs })).toEqual({ kind: 'batch', items: [...items, {}] })
    expect(verdictOf('sendgrid', { body: [] })).toEqual({ kind: 'event' })
  })

  test("HubSpot's keys survive a retry and tell apart events that share an eventId", () => {
    const item = { eventId: 1, objectId: 5, subscriptionType: 'contact.creation', attemptNumber: 0 }
    const body = [
      item,
      { ...item, attemptNumber: 3 },
      { ...item, objectId: 6 },
      { ...item, objectId: 2 ** 53 },
    ]
    const [first, retry, other, rounded] = verdictOf('hubspot', { body }).items
    expect(first).toEqual({ key: expect.any(String), isHash: true, type: 'contact.creation' })
    expect(retry).toEqual(first)
    expect(other.key).not.toBe(first.key)
    expect(rounded).toEqual({ type: 'contact.creation' })
  })
})

describe('handshakes', () => {
  const headersOf = (type) => ({ 'content-type': type, 'x-content-type-options': 'nosniff' })
  const json = (value) => ({
    status: 200,
    headers: headersOf('application/json'),
    body: JSON.stringify(value),
  })
  const text = (body) => ({ status: 200, headers: headersOf('text/plain; charset=utf-8'), body })
  const twitch = { 'twitch-eventsub-message-type': 'webhook_callback_verification' }

  test.each([
    ['slack', { type: 'url_verification', challenge: '<b>' }, json({ challenge: '<b>' })],
    ['twitch', { challenge: '<b>' }, text('<b>')],
    ['discord', { type: 1 }, json({ type: 1 })],
    ['discord', { type: 0 }, { status: 204, headers: { 'content-type': 'application/json' } }],
    [
      'zoom',
      { event: 'endpoint.url_validation', payload: { plainToken: 'p' } },
      json({ plainToken: 'p', encryptedToken: hexMac('p') }),
    ],
  ])('%s answers %j only when it is signed', (provider, body, reply) => {
    const request = requestFrom(provider, { body, headers: twitch })
    const other = provider === 'discord' ? 'ab'.repeat(32) : 'other'
    const secrets = [other, ...configFor(provider).secrets]
    expect(check(provider, request, { secrets })).toEqual({ kind: 'handshake', reply })
    expect(check(provider, request, { secrets: [other] }).code).toBe('signature_mismatch')
    expect(check(provider, { ...request, headers: twitch }).code).toBe('signature_missing')
  })

  test("Slack's certificate check needs no signature and is never an event", () => {
    const post = (body) => check('slack', { method: 'POST', url, headers: form, body: Buffer.from(body) })
    expect(post('token=x&ssl_check=1&command=%2Fdeploy')).toEqual({
      kind: 'handshake',
      reply: { status: 200 },
    })
    expect(post('text=ssl_check=1').code).toBe('signature_missing')
  })

  test('Meta echoes its challenge for the verify token alone', () => {
    const get = (query, verifyToken) =>
      check('meta', { ...requestFrom('meta'), method: 'GET', url: `${url}?${query}` }, { verifyToken })
    const query = 'hub.mode=subscribe&hub.challenge=%3Cb%3E&hub.verify_token='
    expect(get(`${query}a+b`, ' a b\n')).toEqual({ kind: 'handshake', reply: text('<b>') })
    expect(get(`${query}wrong`, 'a b').code).toBe('signature_mismatch')
    expect(get(query, undefined).hint).toContain('has none')
    expect(get('', 'a b').kind).toBe('method_not_allowed')
  })
})

const methods = { meta: ['GET', 'POST'], okta: ['GET', 'POST'], intercom: ['GET', 'HEAD', 'POST'] }
const caps = {
  github: 25,
  gitlab: 25,
  jira: 25,
  meta: 3,
  paddle: 2,
  shopify: 5,
  linear: 5,
  woocommerce: 5,
  replicate: 5,
  mailgun: 32,
  postmark: 50,
  docusign: 32,
  elevenlabs: 32,
}

test.each(offlineProviders)('%s takes events by POST, under its cap, and keeps no credential', (provider) => {
  const verifier = verifierOf(provider)
  const request = requestFrom(provider, sent)
  for (const method of provider === 'intercom' ? ['PUT'] : ['GET', 'PUT'])
    expect(verifier.check({ ...request, method }, nowMs).kind).toBe('method_not_allowed')
  expect(verifier.allowedMethods).toEqual(methods[provider] ?? ['POST'])
  expect(verifier.maxBytes).toBe((caps[provider] ?? 1) * 2 ** 20)

  const credentials = {
    authorization: secret,
    cookie: secret,
    'x-gitlab-token': secret,
    'x-hub-signature': secret,
  }
  const kept = verifier.keptHeaders({ ...request.headers, ...credentials })
  expect(Object.keys(kept).join(' ')).not.toMatch(/signature|hmac|content-type|svix|(^| )webhook-/)
  expect(Object.values(kept)).not.toContain(secret)
})

test("GitHub's descriptive headers are kept, and neither its URL nor a body without an action is read as text", () => {
  const request = requestFrom('github', sent)
  const verifier = verifierOf('github')
  const kept = { 'x-github-delivery': 'header-id', 'x-github-event': 'header.type' }
  expect(verifier.keptHeaders(request.headers)).toEqual(kept)
  Object.defineProperty(request, 'url', { get: () => expect.unreachable() })
  request.body.toString = () => expect.unreachable()
  expect(verifier.check(request, nowMs).kind).toBe('event')
})
