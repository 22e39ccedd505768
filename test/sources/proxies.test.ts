import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import express from 'express'
import { expect, onTestFinished, test } from 'vitest'
import { temporaryFolder } from '../support/databases.js'
import { serveOnLoopback } from '../support/receiver.js'
import { eventBody, openSource } from './support.js'

test.each([
  [false, '192.0.2.7', 403],
  [true, '192.0.2.7', 202],
  [true, '192.0.2.7:4711', 202],
  [true, '[::ffff:192.0.2.7]:4711', 202],
  [true, '198.51.100.1, 192.0.2.7', 202],
  [true, '192.0.2.7, 198.51.100.1', 403],
  [true, 'unknown', 403],
  [true, '', 403],
  ['127.0.0.1, 10.0.0.0/8', '192.0.2.7, 10.1.1.1', 202],
  ['127.0.0.1, 10.0.0.0/8', '192.0.2.7, 198.51.100.1, 10.1.1.1', 403],
  ['10.0.0.0/8', '192.0.2.7', 403],
])('with trustProxy %j, allowIps judges X-Forwarded-For %j as %i', async (trustProxy, forwarded, status) => {
  const { post } = await openSource('sqlite', {
    db: ':memory:',
    trustProxy,
    source: { allowIps: ['192.0.2.0/24'] },
  })
  expect((await post(eventBody(), { headers: { 'x-forwarded-for': forwarded } })).status).toBe(status)
})

test.each([
  [{}, 'https://proxy.example.com/in/shop?a=1', 401],
  [{ trustProxy: true }, 'https://proxy.example.com/in/shop?a=1', 200],
  [
    { trustProxy: true, publicUrl: 'https://hooks.example.com/' },
    'https://proxy.example.com/in/shop?a=1',
    401,
  ],
  [{ publicUrl: 'https://hooks.example.com/' }, 'https://hooks.example.com/in/shop?a=1', 200],
  [{ publicUrl: 'https://example.com/hooks/' }, 'https://example.com/hooks/in/shop?a=1', 200],
])('with %j, a signature over %s is %i', async (options, url, status) => {
  const { send, signed } = await openSource('sqlite', { db: ':memory:', provider: 'twilio', ...options })
  const headers = {
    ...signed('a=b', { url }),
    'x-forwarded-proto': 'https',
    'x-forwarded-host': 'proxy.example.com',
  }
  expect((await send('a=b', headers, { query: '?a=1' })).status).toBe(status)
})

test('a Fetch request with no known address never passes allowIps', async () => {
  const { hooks, signed } = await openSource('sqlite', {
    db: ':memory:',
    source: { allowIps: ['0.0.0.0/0'] },
  })
  const request = new Request('https://example.com/any', {
    method: 'POST',
    body: eventBody(),
    headers: signed(eventBody()),
  })
  expect((await hooks.receive('shop', request)).status).toBe(503)
})

test('a body that was parsed first gets an error that says so, and a raw one verifies', async () => {
  const { hooks, signed } = await openSource('sqlite', { db: ':memory:' })
  const app = express()
    .use('/parsed', express.json(), hooks.listener)
    .use('/raw', express.raw({ type: '*/*' }), hooks.listener)
    .use((_, response) => response.status(418).end())
  const url = await serveOnLoopback(app)
  const init = {
    method: 'POST',
    body: eventBody(),
    headers: { ...signed(eventBody()), 'content-type': 'application/json' },
  }
  const consumed = { status: 500, code: 'body_consumed', detail: expect.stringContaining('express.json()') }
  expect(await (await fetch(`${url}/parsed/in/shop`, init)).json()).toMatchObject(consumed)
  expect((await fetch(`${url}/raw/in/sh%6Fp/`, init)).status).toBe(202)
  expect((await fetch(`${url}/raw/elsewhere`, init)).status).toBe(418)

  const request = new Request(url, init)
  await request.json()
  expect(await (await hooks.receive('shop', request)).json()).toMatchObject(consumed)
})

const forwardedFor = (signed, body) => ({ ...signed(body), 'x-forwarded-for': '192.0.2.7' })
const openGuarded = (trustProxy) =>
  openSource('sqlite', { db: ':memory:', trustProxy, source: { allowIps: ['192.0.2.0/24'] } })

function postTo(address, path, signed) {
  const body = eventBody(path)
  return new Promise((resolve) => {
    request({ ...address, path, method: 'POST', headers: forwardedFor(signed, body) }, (response) =>
      resolve(response.resume().statusCode),
    ).end(body)
  })
}

test.each([
  ['10.0.0.0/8', 403],
  ['127.0.0.1', 202],
])('with trustProxy %s, every spelling of the path gives %i', async (trustProxy, status) => {
  const { serve, signed } = await openGuarded(trustProxy)
  const { url } = await serve()
  const address = { host: '127.0.0.1', port: new URL(url).port }
  for (const path of ['/in/shop', '/%69n/shop', '/x/../in/shop', '/./in/shop/', `${url}/in/shop`])
    expect(await postTo(address, path, signed), path).toBe(status)
})

test.each([
  ['10.0.0.0/8', undefined, 503],
  ['10.0.0.0/8', '198.51.100.1', 403],
  ['10.0.0.0/8', '10.1.1.1', 202],
  [true, undefined, 202],
])('with trustProxy %s, a forwarded Fetch request from %s gives %i', async (trustProxy, ip, status) => {
  const { hooks, signed } = await openGuarded(trustProxy)
  const init = { method: 'POST', body: eventBody(), headers: forwardedFor(signed, eventBody()) }
  expect((await hooks.receive('shop', new Request('https://example.com', init), { ip })).status).toBe(status)
})

test('a proxy on a Unix socket counts as one of the listed proxies', async () => {
  const { hooks, signed } = await openGuarded('10.0.0.0/8')
  const socketPath = join(temporaryFolder(), 'socket')
  const server = createServer(hooks.listener).listen(socketPath)
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  expect(await postTo({ socketPath }, '/in/shop', signed)).toBe(202)
})

test('with a list of proxies and no ip, the sender is told to retry and the app is told why', async () => {
  const errors = []
  const { hooks, signed } = await openSource('sqlite', {
    db: ':memory:',
    trustProxy: '10.0.0.0/8',
    onError: (error) => errors.push(error.message),
    source: { allowIps: ['192.0.2.0/24'] },
  })
  const init = { method: 'POST', body: eventBody(), headers: forwardedFor(signed, eventBody()) }
  const receive = (options) => hooks.receive('shop', new Request('https://example.com/any', init), options)
  expect((await receive()).status).toBe(503)
  expect(errors).toEqual([expect.stringMatching(/\{ ip \}.*trustProxy: true/)])
  expect((await receive({ ip: '10.0.0.1' })).status).toBe(202)
})
