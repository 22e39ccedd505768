import { expect, onTestFinished, test } from 'vitest'
import { createHttpClient } from '../../src/network/http-client.js'
import { createTokenSource } from '../../src/network/oauth.js'
import { parseProxy } from '../../src/network/proxy.js'
import { createTlsIdentity } from '../../src/network/tls-identity.js'
import { createAuthority, serverTls } from '../support/certificates.js'
import { startOAuthServer } from '../support/oauth-server.js'
import { startReceiver } from '../support/receiver.js'
import { fakeConnector, policy } from './support.js'

function sourceFor(settings, { tls, trust = 'operator', parts } = {}) {
  const client = createHttpClient(policy(trust), parts)
  onTestFinished(() => client.close())
  const clock = { now: 0 }
  const all = { clientId: 'id', clientSecret: 'marker', ...settings }
  return { clock, ...createTokenSource(client, all, { tls, timeoutMs: 30_000, now: () => clock.now }) }
}

test('one token serves every caller until it is near expiry', async () => {
  const server = await startOAuthServer()
  const { get, clock } = sourceFor({ ...server.settings, scope: 'a b', audience: 'https://bank.test' })
  const results = await Promise.all(Array.from({ length: 50 }, get))
  clock.now = 3_500_000
  expect([...results, await get()]).toEqual(Array(51).fill({ token: server.tokens[0] }))
  expect(server.requests.map(({ form }) => form)).toEqual([
    { grant_type: 'client_credentials', scope: 'a b', audience: 'https://bank.test' },
  ])
  clock.now = 3_550_000
  expect(await get()).toEqual({ token: server.tokens[1] })
  clock.now = 0
  expect(await get()).toEqual({ token: server.tokens[2] })
})

test('a refused token is replaced once, however many report it', async () => {
  const server = await startOAuthServer()
  const { get, refused } = sourceFor(server.settings)
  const { token } = await get()
  for (let count = 0; count < 3; count++) {
    refused(token)
    expect(await get()).toEqual({ token: server.tokens[1] })
  }
  expect(server.requests).toHaveLength(2)
})

test('a server that repeats a refused token is not asked again at once', async () => {
  const server = await startReceiver({ status: 200, body: '{"access_token":"same","expires_in":"3600"}' })
  const { get, refused, clock } = sourceFor({ tokenUrl: server.url })
  for (let count = 0; count < 5; count++) refused((await get()).token)
  expect(server.requests).toHaveLength(2)
  clock.now = 30_000
  refused('same')
  await get()
  expect(server.requests).toHaveLength(3)
})

test.each([
  ['header', 'plain', 2],
  ['body', 'a+b/c=: &', 3],
])(
  'credentials go in the %s if the server wants that, and this is remembered',
  async (credentialsIn, clientSecret, requests) => {
    const server = await startOAuthServer({ credentialsIn, clientSecret })
    const { get, refused } = sourceFor(server.settings)
    refused((await get()).token)
    expect(server.accepts(`Bearer ${(await get()).token}`)).toBe(true)
    expect(server.requests).toHaveLength(requests)
  },
)

test('a wrong secret is reported', async () => {
  const server = await startOAuthServer()
  expect(await sourceFor({ ...server.settings, clientSecret: 'wrong' }).get()).toEqual({
    failure: 'The token server answered 401 (invalid_client)',
  })
})

test('the token request presents the client certificate', async () => {
  const authority = createAuthority()
  const server = await startOAuthServer({ tls: serverTls(authority, { clientCa: authority.ca }) })
  const tls = createTlsIdentity({ ca: authority.ca, ...authority.client() }, 'tls')
  expect(await sourceFor(server.settings, { tls }).get()).toEqual({ token: server.tokens[0] })
})

test.each([
  [400, '{"error":"marker","error_description":"marker"}', /answered 400$/],
  [400, '{"error":"invalid_scope","error_description":"marker"}', /400 \(invalid_scope\)$/],
  [302, '{"access_token":"marker"}', /answered 302$/],
  [200, 'access_token=marker', /not with JSON/],
  [200, '{"access_token":"marker\\r\\nX: y"}', /cannot be sent in a header/],
  [200, '{"access_token":""}', /cannot be sent in a header/],
  [200, `{"access_token":"${'marker'.repeat(20_000)}"}`, /over 64 KiB/],
])('bad answer %# is a failure that quotes no secret, and is not cached', async (status, body, expected) => {
  const server = await startReceiver({ status, body })
  const { get } = sourceFor({ tokenUrl: server.url })
  const { failure } = await get()
  expect(failure).toMatch(expected)
  expect(failure).not.toContain('marker')
  server.answer = { status: 200, body: '{"access_token":"good"}' }
  expect(await get()).toEqual({ token: 'good' })
})

test("the token URL passes the guard, and a proxy that is down is Hookwell's fault", async () => {
  const { connect, dialled } = fakeConnector()
  const settings = { tokenUrl: 'https://127.0.0.1/token' }
  expect(await sourceFor(settings, { trust: 'tenant', parts: { connect } }).get()).toEqual({
    failure: expect.stringContaining('not public'),
  })
  expect(dialled).toEqual([])
  const proxy = parseProxy('http://127.0.0.1:3128', {}, 'proxy')
  expect(await sourceFor(settings, { parts: { connect, proxy } }).get()).toMatchObject({ ownFault: true })
})

test('tokens that had worked are replaced five times in 30 s at most', async () => {
  const server = await startOAuthServer()
  const { get, accepted, refused } = sourceFor(server.settings)
  const replaced = []
  while (replaced.length < 7) {
    const { token } = await get()
    accepted(token)
    replaced.push(refused(token))
  }
  expect([replaced, server.tokens.length]).toEqual([[true, true, true, true, true, false, false], 6])
})

test.each([
  ['basic', `Basic ${btoa('id:a%2Bb%2Fc%3D')}`, null],
  ['basic_plain', `Basic ${btoa('id:a+b/c=')}`, null],
  ['body', undefined, 'a+b/c='],
])('clientAuth %s is the only way that is tried', async (clientAuth, authorization, inBody) => {
  const server = await startReceiver(401)
  await sourceFor({ tokenUrl: server.url, clientSecret: 'a+b/c=', clientAuth }).get()
  expect(
    server.requests.map(({ headers, body }) => [
      headers.authorization,
      new URLSearchParams(String(body)).get('client_secret'),
    ]),
  ).toEqual([[authorization, inBody]])
})
