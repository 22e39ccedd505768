import { createPublicKey, verify } from 'node:crypto'
import { describe, expect, test, vi } from 'vitest'
import { createHttpClient } from '../../../src/network/http-client.js'
import { createAuthority, serverTls, startTlsReceiver } from '../../support/certificates.js'
import { openHarness } from '../../support/harness.js'
import { startOAuthServer } from '../../support/oauth-server.js'
import { startProxy, startRefusingProxy, tinyproxy } from '../../support/proxy.js'
import { startReceiver } from '../../support/receiver.js'

async function openWith(endpoint, options) {
  const harness = await openHarness('sqlite', { db: ':memory:', ...options })
  const created = await harness.hooks.endpoints.create({ tenant: 'acme', ...endpoint })
  /** Publishes an event, and gives its delivery after the first attempt. */
  async function deliver() {
    const event = await harness.publish()
    await harness.drain()
    return harness.deliveryOf(event, created.id)
  }
  return { ...harness, endpoint: created, deliver }
}

describe.skipIf(!tinyproxy)('a proxy', () => {
  test.each(['is down', 'wants a password', 'refuses the password'])(
    'that %s uses none of the schedule',
    async (fault) => {
      const proxy = await startProxy({ username: 'hookwell', password: 'right' })
      const [receiver, oauth] = [await startReceiver(), await startOAuthServer()]
      if (fault === 'is down') await proxy.stop()
      const address = proxy.url.replace(
        'hookwell:right@',
        fault === 'wants a password' ? '' : 'hookwell:hunter2@',
      )
      const endpoint = { url: receiver.url, retry: { schedule: [] } }
      const { hooks, deliver, advance, logs } = await openWith(endpoint, { proxy: address })
      await hooks.endpoints.create({ tenant: 'acme', ...endpoint, oauth: oauth.settings })
      await deliver()
      await advance('1h')
      const untried = { status: 'pending', attemptCount: 0 }
      expect((await hooks.deliveries.list()).data).toMatchObject([untried, untried])
      expect((await hooks.endpoints.list({ failing: true })).data).toEqual([])
      expect(logs).toContainEqual(
        expect.objectContaining({ level: 'error', message: expect.stringContaining('proxy') }),
      )
      expect(JSON.stringify(logs)).not.toContain('hunter2')
      expect([receiver.requests, oauth.requests]).toEqual([[], []])
    },
  )

  test("that refuses a port fails the tenant's attempt, and a source's endpoint goes around it", async () => {
    const [proxy, receiver] = [await startProxy({ onlyPort: 443 }), await startReceiver()]
    const { hooks, deliver, drain } = await openWith({ url: receiver.url }, { proxy: proxy.url })
    expect(await deliver()).toMatchObject({
      waitingFor: 'retry',
      attempts: [{ response: expect.stringContaining('403') }],
    })
    await hooks.sources.put('shop', { provider: 'stripe', secrets: ['s'] })
    await hooks.endpoints.test((await hooks.endpoints.create({ source: 'shop', url: receiver.url })).id)
    await drain()
    expect([receiver.requests.length, proxy.connects().length]).toEqual([1, 1])
  })
})

test('a token is fetched once for many attempts, again near its expiry, and once more after a 401', async () => {
  const oauth = await startOAuthServer()
  const receiver = await startReceiver(({ headers }) => (oauth.accepts(headers.authorization) ? 200 : 401))
  const { hooks, endpoint, publish, deliver, clock } = await openWith({
    url: receiver.url,
    oauth: { ...oauth.settings, scope: 'hooks' },
  })
  await Promise.all(Array.from({ length: 9 }, () => publish()))
  await deliver()
  expect([receiver.requests.length, oauth.requests]).toMatchObject([10, [{ form: { scope: 'hooks' } }]])
  oauth.revokeAll()
  expect(await deliver()).toMatchObject({ status: 'succeeded', attemptCount: 1 })
  clock.advance('3570s')
  await deliver()
  expect([receiver.requests.length, oauth.tokens.length]).toEqual([13, 3])

  await hooks.endpoints.update(endpoint.id, { oauth: { ...oauth.settings, clientSecret: 'wrong' } })
  expect(await deliver()).toMatchObject({
    waitingFor: 'retry',
    attempts: [{ error: 'auth_error', response: expect.stringContaining('invalid_client') }],
  })
  const guarded = { oauth: { ...oauth.settings, tokenUrl: 'https://10.0.0.1/token' } }
  await expect(hooks.endpoints.update(endpoint.id, guarded)).rejects.toMatchObject({
    field: 'oauth.tokenUrl',
  })
})

test('a private tls.ca goes with a public token server, and a failed handshake says what to set', async () => {
  const [bank, usual] = [createAuthority('Bank'), createAuthority('Public')]
  const receiver = await startTlsReceiver(bank, { clientCa: bank.ca })
  const tokenServer = async (authority) => {
    const { settings } = await startOAuthServer({ tls: serverTls(authority) })
    return { ...settings, tokenUrl: settings.tokenUrl.replace('127.0.0.1', 'localhost') }
  }
  const { hooks, engine, endpoint, deliver, clock } = await openWith({ url: receiver.url })
  const { context } = engine
  vi.spyOn(context, 'createHttpClient').mockImplementation((trust) =>
    createHttpClient(context.settings.addresses[trust], { ca: usual.ca }),
  )
  async function outcomeWith(changes) {
    await hooks.endpoints.update(endpoint.id, changes)
    const [{ error, response }] = (await deliver()).attempts
    return error ? `${error}: ${response}` : 'delivered'
  }
  expect(await outcomeWith({})).toMatch(/^tls: .*CA \(tls\.ca\)/)
  expect(await outcomeWith({ tls: { ca: bank.ca } })).toMatch(/^tls: .*wants a client certificate/)
  const { cert, key } = bank.client('billing', 45)
  expect(await outcomeWith({ tls: { ca: bank.ca, cert, key }, oauth: await tokenServer(usual) })).toBe(
    'delivered',
  )
  expect(await outcomeWith({ tls: { ca: bank.ca, cert }, oauth: await tokenServer(bank) })).toBe('delivered')
  expect(await outcomeWith({ oauth: await tokenServer(createAuthority('Other')) })).toMatch(
    /^auth_error: .*CA \(tls\.ca\)/,
  )
  // The endpoint itself is held to its own authority.
  expect(await outcomeWith({ oauth: null, url: (await startTlsReceiver(usual)).url })).toMatch(/^tls: /)

  expect((await hooks.endpoints.get(endpoint.id)).tls).toMatchObject({
    subject: 'CN=billing',
    expiring: false,
  })
  clock.advance('16d')
  expect((await hooks.endpoints.get(endpoint.id)).tls.expiring).toBe(true)
})

test('ed25519 signatures verify with the public key, and with both keys during a rotation', async () => {
  const receiver = await startReceiver()
  const { hooks, endpoint, deliver, clock } = await openWith({ url: receiver.url, signatures: ['ed25519'] })
  async function acceptedBy(...publicKeys) {
    await deliver()
    const { headers, body } = receiver.requests.at(-1)
    const signed = Buffer.concat([
      Buffer.from(`${headers['webhook-id']}.${headers['webhook-timestamp']}.`),
      body,
    ])
    const signatures = [...headers['webhook-signature'].matchAll(/v1a,(\S+)/g)].map(([, text]) =>
      Buffer.from(text, 'base64'),
    )
    return publicKeys.map((publicKey) => {
      const x = Buffer.from(/^whpk_(.*)/.exec(publicKey)[1], 'base64').toString('base64url')
      const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' })
      return signatures.some((signature) => verify(null, signed, key, signature))
    })
  }
  expect(await acceptedBy(endpoint.publicKey)).toEqual([true])
  await hooks.endpoints.rotateSecret(endpoint.id)
  const keys = [endpoint.publicKey, (await hooks.endpoints.get(endpoint.id)).publicKey]
  expect(await acceptedBy(...keys)).toEqual([true, true])
  clock.advance('24h')
  expect(await acceptedBy(...keys)).toEqual([false, true])
})

test.each([
  [
    'its challenge',
    { headers: { 'www-authenticate': ['Basic', 'Bearer realm="a", error="invalid_token"'] } },
    2,
  ],
  ['its body', { body: '{"error": "invalid_token"}' }, 2],
  ['nothing', { headers: { 'www-authenticate': 'Bearer error="insufficient_scope"' } }, 1],
])('a 403 with invalid_token in %s', async (_, refusal, tokens) => {
  const oauth = await startOAuthServer()
  const receiver = await startReceiver(({ headers }) =>
    oauth.accepts(headers.authorization) ? 200 : { status: 403, ...refusal },
  )
  const { hooks, publish, deliver, drain } = await openWith({ url: receiver.url, oauth: oauth.settings })
  await deliver()
  oauth.revokeAll()
  await Promise.all(Array.from({ length: 20 }, () => publish()))
  await drain()
  const { data } = await hooks.deliveries.list({ status: 'succeeded' })
  expect([oauth.tokens.length, data.length]).toEqual([tokens, tokens === 2 ? 21 : 1])
})

test('an endpoint that always answers 401 costs one more token every 30 s', async () => {
  const [oauth, receiver] = [await startOAuthServer(), await startReceiver(401)]
  const { deliver, clock } = await openWith({ url: receiver.url, oauth: oauth.settings })
  for (const tokens of [2, 3]) {
    for (let count = 0; count < 20; count++) await deliver()
    expect(oauth.requests).toHaveLength(tokens)
    clock.advance('30s')
  }
  expect(receiver.requests).toHaveLength(42)
})

test('oauth.params and oauth.clientAuth are shown, sent and checked', async () => {
  const tokenServer = await startReceiver({ status: 200, body: '{"access_token":"good"}' })
  const client = { tokenUrl: tokenServer.url, clientId: 'shop', clientSecret: 'a+b/c=' }
  const { hooks, endpoint, deliver } = await openWith({ url: (await startReceiver()).url, oauth: client })
  expect(endpoint.oauth).toMatchObject({ params: {}, clientAuth: null })
  const update = (fields) => hooks.endpoints.update(endpoint.id, { oauth: { ...client, ...fields } })
  const { oauth } = await update({ params: { resource: ' urn:bank ' }, clientAuth: 'Basic_Plain' })
  expect(oauth).toMatchObject({ params: { resource: 'urn:bank' }, clientAuth: 'basic_plain' })
  expect((await deliver()).status).toBe('succeeded')
  const [{ headers, body }] = tokenServer.requests
  expect(headers.authorization).toBe(`Basic ${btoa('shop:a+b/c=')}`)
  expect(String(body)).toBe('grant_type=client_credentials&resource=urn%3Abank')
  for (const [field, fields] of [
    ['oauth.params.client_secret', { params: { client_secret: 'a' } }],
    ['oauth.params.scope', { scope: 'a', params: { scope: 'b' } }],
    ['oauth.clientAuth', { clientAuth: 'jwt' }],
    ['oauth.clientId', { clientId: 'a:b', clientAuth: 'basic_plain' }],
  ])
    await expect(update(fields)).rejects.toMatchObject({ field })
})

test("a proxy's denial of one target is a failed attempt", async () => {
  const proxy = await startRefusingProxy(407, { 'X-Smokescreen-Error': 'Egress proxying is denied to host' })
  const endpoint = { url: (await startReceiver()).url, retry: { schedule: [] } }
  const { deliver } = await openWith(endpoint, { proxy: proxy.url })
  expect(await deliver()).toMatchObject({
    failedReason: 'exhausted',
    attempts: [
      { error: 'network', response: "The proxy's rules do not allow this endpoint: it answered 407" },
    ],
  })
})

test('a URL on this machine is refused with a word on development mode, except to a tenant', async () => {
  const { hooks, serve } = await openHarness('sqlite', { db: ':memory:', dev: false })
  const refusalOf = (url) => hooks.endpoints.create({ tenant: 'acme', url }).catch((error) => error.message)
  for (const url of ['http://localhost:3000', 'https://127.0.0.1:3000', 'http://[::1]:3000'])
    expect(await refusalOf(url)).toMatch(/dev: true.*--dev/)
  expect(await refusalOf('http://acme.test')).toBe(
    'url: must use https; plain http needs the allowHttp setting',
  )
  const { token: key } = await hooks.portalLinks.create({ tenant: 'acme' })
  const { body } = await (await serve()).api(
    'POST',
    '/v1/endpoints',
    { url: 'http://localhost:3000' },
    { key },
  )
  expect(body.detail).toMatch(/allowHttp setting$/)
})
