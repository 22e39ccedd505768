import express from 'express'
import { expect, test } from 'vitest'
import { serveOnLoopback } from '../support/receiver.js'
import { eventBody, openSource } from './support.js'

const openShop = (options) => openSource('sqlite', { db: ':memory:', ...options })

test("the listener leaves the host's own routes alone, and still receives under any prefix", async () => {
  const { hooks, signed } = await openShop()
  await hooks.sources.put('meta', { provider: 'meta', secrets: ['s'], verifyToken: 'token' })
  const app = express()
    .use('/mounted', hooks.listener)
    .use(hooks.listener)
    .use(express.text(), (request, response) => response.status(418).send(request.body))
  const url = await serveOnLoopback(app)
  const get = async (path) => (await fetch(url + path)).status
  const post = (path, body = eventBody(path)) =>
    fetch(url + path, { method: 'POST', body, headers: signed(body) })

  for (const path of ['/sign/in/google', '/sign/in/shop', '/mounted/sign/in/shop'])
    expect(await get(path)).toBe(418)
  expect(await (await post('/sign/in/google', 'unread')).text()).toBe('unread')
  expect((await hooks.stats()).totals.inbound.rejected).toEqual({})

  for (const prefix of ['', '/mounted', '/not/mounted']) {
    expect((await post(`${prefix}/in/shop`)).status).toBe(202)
    expect(await get(`${prefix}/in/meta?hub.mode=subscribe&hub.verify_token=token&hub.challenge=1`)).toBe(200)
  }
  for (const prefix of ['', '/mounted']) {
    expect((await post(`${prefix}/in/absent`)).status).toBe(404)
    expect(await get(`${prefix}/in/shop`)).toBe(405)
  }
})

test.each([
  ['bytes', (bytes) => bytes],
  ['text', String],
])('a host that parsed the body and kept it as %s in rawBody is served', async (_, keep) => {
  const { hooks, signed } = await openShop({ source: { maxBytes: 1024 } })
  const verify = (request, _, bytes) => Object.assign(request, { rawBody: keep(bytes) })
  const url = await serveOnLoopback(express().use(express.json({ verify }), hooks.listener))
  const body = '{ "id": "é", "type": "t" }'
  const headers = { ...signed(body), 'content-type': 'application/json' }
  expect((await fetch(`${url}/in/shop`, { method: 'POST', headers, body })).status).toBe(202)
})

test('receive takes a plain request, with its body as text or bytes', async () => {
  const { hooks, signed, stored } = await openShop({ source: { maxBytes: 1024, allowIps: ['192.0.2.1'] } })
  const shout = (headers) =>
    Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toUpperCase(), [value]]))
  const receive = (body, headers) =>
    hooks.receive('shop', { method: 'post', url: '/any', headers, body }, { ip: '192.0.2.1' })
  const forms = [
    [String, (headers) => ({ ...headers, absent: undefined })],
    [(text) => Buffer.from(text), shout],
    [(text) => new TextEncoder().encode(` ${text}`).subarray(1), (headers) => new Headers(headers)],
    [(text) => new TextEncoder().encode(text).buffer, shout],
  ]
  for (const [n, [asBody, asHeaders]] of forms.entries()) {
    const text = eventBody(`é${n}`)
    expect((await receive(asBody(text), asHeaders(signed(text)))).status).toBe(202)
  }
  expect(await stored()).toHaveLength(forms.length)
  expect((await receive('x'.repeat(1025), {})).status).toBe(413)
  expect((await receive(null, {})).status).toBe(401)

  for (const lost of [JSON.parse(eventBody()), undefined]) {
    const response = await receive(lost, { ...signed(eventBody()), 'content-length': '31' })
    expect(await response.json()).toMatchObject({
      status: 500,
      code: 'body_consumed',
      detail: expect.stringContaining('rawBody'),
    })
  }
  await expect(hooks.receive('shop', { body: '' })).rejects.toMatchObject({ field: 'request' })
})

test.each(['https://app.example/hook?a=%7e', '/hook?a=%7e'])(
  'a plain request to %s keeps its URL for the signature',
  async (url) => {
    const { hooks, signed } = await openShop({ provider: 'twilio' })
    const headers = { ...signed('a=b', { url: 'https://app.example/hook?a=%7e' }), Host: 'app.example' }
    expect((await hooks.receive('shop', { method: 'POST', url, headers, body: 'a=b' })).status).toBe(200)
  },
)

test.each(['token', 'github'])(
  "a %s body that is streamed from Node's buffer pool keeps its bytes",
  async (provider) => {
    const { hooks, send, signed } = await openShop({ provider, door: 'receive' })
    for (const chunks of [['{"n":1}'], ['{"n":2}'], ['{"n', '"', ':', '3}']]) {
      const body = chunks.join('')
      const reply = await send(ReadableStream.from(chunks.map((text) => Buffer.from(text))), signed(body))
      expect(reply.status).toBe(202)
      expect(String(await hooks.events.body(reply.body.id))).toBe(body)
    }
  },
)

test('a stream that the host has set to give text is refused, since its bytes are lost', async () => {
  const { hooks, signed } = await openShop({ provider: 'token' })
  const url = await serveOnLoopback((request, response) =>
    hooks.listener(request.setEncoding('utf8'), response),
  )
  const response = await fetch(`${url}/in/shop`, { method: 'POST', headers: signed('{}'), body: '{}' })
  expect([response.status, (await response.json()).code]).toEqual([500, 'body_consumed'])
})

test("Lambda's base64 body is decoded before it is verified", async () => {
  const { hooks, signed, stored } = await openShop({ provider: 'slack' })
  const text = 'command=%2Fdeploy&text=Zo%C3%AB'
  const headers = { ...signed(text), 'content-type': 'application/x-www-form-urlencoded' }
  const receive = (body, isBase64Encoded) =>
    hooks.receive('shop', { method: 'POST', url: '/', headers, body, isBase64Encoded })
  expect([(await receive(btoa(text), true)).status, (await receive(text, false)).status]).toEqual([200, 200])
  const [event, ...others] = await stored()
  expect([event.type, String(await hooks.events.body(event.id)), others]).toEqual(['/deploy', text, []])
  await expect(receive(text, true)).rejects.toThrow('is not base64')
})
