import { inspect } from 'node:util'
import { describe, expect, test, vi } from 'vitest'
import { parseProxy } from '../../src/network/proxy.js'
import { createTlsIdentity } from '../../src/network/tls-identity.js'
import { behindTls, createAuthority, serverTls, startTlsReceiver } from '../support/certificates.js'
import { startProxy, startRefusingProxy, tinyproxy } from '../support/proxy.js'
import { startReceiver } from '../support/receiver.js'
import { clientFor, closed, fakeClock, fakeConnector, policy, rawServer, until } from './support.js'

const authority = createAuthority()
const { ca } = authority
const LOGIN = { username: 'hookwell', password: 'marker' }
const through = (
  url,
  { dns = false, ...parts } = {},
  addressPolicy = policy('tenant', ['127.0.0.1'], true),
) => clientFor({ proxy: parseProxy(url, { dns }, 'proxy'), ...parts }, addressPolicy)

test('a proxy URL is trimmed, and its credentials are decoded and hidden', () => {
  const proxy = parseProxy(' HTTPS://me:a%2Fb@Proxy.test:3128/\n', {}, 'proxy')
  expect([proxy.url.href, proxy.dns]).toEqual(['https://proxy.test:3128/', false])
  expect(proxy.authorization()).toBe(`Basic ${btoa('me:a/b')}`)
  expect(inspect(proxy)).not.toMatch(/a%2Fb|Basic/)
})

test.each([
  'me:marker@proxy:3128',
  'socks5://me:marker@proxy',
  'http://me:marker#1@proxy',
  'http://me:12/marker@proxy',
  'http://me:marker@proxy:0',
  'http://me:marker 1@proxy',
  'http://a%3Ab:marker@proxy',
])('%s is refused without its password', async (text) => {
  const error = await (async () => parseProxy(text, {}, 'proxy'))().catch((thrown) => thrown)
  expect(error).toMatchObject({ code: 'invalid_input', field: 'proxy' })
  expect(inspect(error)).not.toContain('marker')
})

describe.skipIf(!tinyproxy)('through Tinyproxy', () => {
  test.each(['http', 'https'])(
    'over %s, one tunnel to the checked address carries a client certificate',
    async (scheme) => {
      const proxy = await startProxy(LOGIN)
      const proxyAuthority = createAuthority('Proxy CA')
      const front = await behindTls(proxy.url, serverTls(proxyAuthority))
      const url = scheme === 'http' ? proxy.url : front.url.replace('//', '//hookwell:marker@')
      const receiver = await startTlsReceiver(authority, { clientCa: ca })
      const { port } = new URL(receiver.url)
      const tls = createTlsIdentity({ ca, ...authority.client('alice') }, 'tls')
      const { post } = through(url, { ca: proxyAuthority.ca })
      for (let count = 0; count < 3; count++) {
        expect(await post(`https://hook.test:${port}`, { tls })).toMatchObject({ statusCode: 200 })
      }
      expect(proxy.connects()).toEqual([`127.0.0.1:${port}`])
      expect(receiver.connections).toMatchObject([{ clientName: 'alice' }])
      expect(receiver.requests[0].headers).toEqual({
        host: `hook.test:${port}`,
        connection: 'keep-alive',
        'content-length': '2',
      })
    },
  )

  test('plain http is tunnelled too', async () => {
    const [proxy, receiver] = [await startProxy(), await startReceiver(202)]
    expect(await through(proxy.url).post(receiver.url)).toMatchObject({ statusCode: 202 })
    expect(proxy.connects()).toEqual([new URL(receiver.url).host])
  })

  test("missing or wrong credentials, and a proxy that is down, are not the endpoint's fault", async () => {
    const [proxy, receiver] = [await startProxy(LOGIN), await startReceiver()]
    const post = (login) => through(`http://${login}127.0.0.1:${proxy.port}`).post(receiver.url)
    const answers = [await post(''), await post('hookwell:marker2@')]
    await proxy.stop()
    answers.push(await post('hookwell:marker@'))
    expect(answers).toMatchObject(Array(3).fill({ error: 'network', ownFault: true }))
    expect(JSON.stringify(answers)).not.toMatch(new RegExp(`marker|127.0.0.1|${proxy.port}`))
  })

  test('a forbidden port is an ordinary failure', async () => {
    const [proxy, receiver] = [await startProxy({ onlyPort: 443 }), await startReceiver()]
    expect(await through(proxy.url).post(receiver.url)).toEqual({
      error: 'network',
      detail: 'The proxy did not connect to the endpoint: it answered 403 Forbidden',
    })
  })
})

test('the guard is asked before the proxy', async () => {
  const { url, targets } = await startRefusingProxy(403)
  const { post } = through(url, { resolve: async () => ['10.0.0.7'] }, policy('tenant'))
  expect(await post('https://hook.test')).toMatchObject({ error: 'blocked_address' })
  expect(targets).toEqual([])
})

test('with dns the proxy gets the name, and literal addresses are still checked', async () => {
  const { url, targets } = await startRefusingProxy(403)
  const resolve = vi.fn()
  const { post } = through(url, { dns: true, resolve }, policy('tenant'))
  await post('https://hook.test')
  for (const host of ['10.0.0.7', 'localhost']) {
    expect(await post(`https://${host}`)).toMatchObject({ error: 'blocked_address' })
  }
  expect([targets, resolve.mock.calls]).toEqual([['hook.test:443'], []])
})

test("the next address is tried after a 5xx, and the proxy's words are not repeated", async () => {
  const { url, targets } = await startRefusingProxy(503)
  const { post } = through(url, { resolve: async () => ['::1', '127.0.0.1'] }, policy('operator'))
  expect(await post('https://hook.test')).toEqual({
    error: 'network',
    detail: 'The proxy did not connect to the endpoint: it answered 503 Service Unavailable',
  })
  expect(targets).toEqual(['127.0.0.1:443', '[::1]:443'])
})

test("an untrusted https proxy is Hookwell's fault, and is not named", async () => {
  const { url } = await startTlsReceiver(authority)
  expect(await through(url.replace('127.0.0.1', 'proxy.test'), { ca }).post('https://hook.test')).toEqual({
    error: 'network',
    detail: 'The proxy could not be reached (ERR_TLS_CERT_ALTNAME_INVALID)',
    ownFault: true,
  })
})

test("a timeout is Hookwell's fault only until the proxy has accepted the connection", async () => {
  fakeClock()
  const silent = await rawServer(() => {})
  const fake = fakeConnector({ hang: true })
  const answers = [through(silent.url, { connect: fake.connect }), through(silent.url)].map(({ post }) =>
    post('https://hook.test'),
  )
  await until(() => silent.sockets[0]?.bytesRead > 0)
  vi.advanceTimersByTime(30_000)
  expect(await Promise.all(answers)).toEqual([
    { error: 'network', detail: 'Timed out after 30000 ms while connecting to the proxy', ownFault: true },
    { error: 'timeout', detail: 'Timed out after 30000 ms while waiting for the proxy to connect' },
  ])
  await Promise.all([closed(silent.sockets[0]), closed(fake.sockets[0])])
})

test.each([
  [{ 'X-Smokescreen-Error': "Egress proxying is denied to host 'a': no rule matched." }, undefined],
  [
    { 'X-Smokescreen-Error': "Egress proxying is denied to host 'a': Client role cannot be determined." },
    true,
  ],
  [{ 'X-Smokescreen-Error': 'Denied', 'Proxy-Authenticate': 'Basic' }, true],
  [{}, true],
])("a 407 is Hookwell's fault unless it denies the target: %j", async (headers, ownFault) => {
  const answer = await through((await startRefusingProxy(407, headers)).url).post('https://hook.test')
  expect([answer.error, answer.ownFault]).toEqual(['network', ownFault])
})
