import express from 'express'
import { expect, test } from 'vitest'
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
  expect((await hooks.receive('shop', request)).status).toBe(403)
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
