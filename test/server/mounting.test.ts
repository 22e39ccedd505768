import express from 'express'
import { expect, test } from 'vitest'
import { createHookwellServer } from '../../src/server/index.js'
import { sign } from '../../src/signatures/index.js'
import { KEYS, openHarness } from '../support/harness.js'
import { serveOnLoopback } from '../support/receiver.js'
import { openInMemory } from './support.js'

const DOORS = {
  listener: async ({ listener }) => [await serveOnLoopback(listener), fetch],
  express: async ({ listener }) => [await serveOnLoopback(express().use('/hooks', listener)), fetch],
  fetch: async (server) => ['https://app.example.com', (url, init) => server.fetch(new Request(url, init))],
}

test.each(Object.keys(DOORS))(
  'under a base path, through %s, every kind of route is served',
  async (door) => {
    const { hooks } = await openHarness('sqlite', { db: ':memory:' })
    const [origin, send] = await DOORS[door](createHookwellServer(hooks, { basePath: ' hooks/ ' }))
    const call = (method, path, body, headers = { authorization: `Bearer ${KEYS.apiKey}` }) =>
      send(origin + path, { method, body, headers })

    await call('PUT', '/hooks/v1/sources/shop', '{"provider":"twilio","secrets":["s"]}')
    const signed = sign({ provider: 'twilio', secret: 's', body: 'a=b', url: `${origin}/hooks/in/shop?x=1` })
    expect((await call('POST', '/hooks/in/shop?x=1', 'a=b', signed)).status).toBe(200)
    expect((await (await call('GET', '/hooks/v1/events/')).json()).data).toMatchObject([{ source: 'shop' }])
    const link = await (await call('POST', '/hooks/v1/portal-links', '{"tenant":"acme"}')).json()
    expect(link.url).toBe(`${origin}/hooks/portal#token=${link.token}`)
    expect((await (await call('GET', '/hooks/openapi.json')).json()).servers).toEqual([{ url: '/hooks' }])
    for (const path of ['/healthz', '/readyz', '/contract', '/metrics', '/v1/events', '/in/shop']) {
      expect((await call('GET', `/hooks${path}`)).status, path).toBe(path === '/in/shop' ? 405 : 200)
      expect((await call('GET', path)).status, path).toBe(404)
    }
  },
)

test.each([
  ['https://example.com', 'https://example.com/hooks'],
  ['https://example.com/outer/', 'https://example.com/outer'],
])('with the public URL %s and a base path, links begin with %s', async (publicUrl, base) => {
  const { serve } = await openHarness('sqlite', { db: ':memory:', publicUrl })
  const { api } = await serve({ basePath: '/hooks' })
  const url = `${base}/in/shop`
  expect((await api('PUT', '/v1/sources/shop', { provider: 'stripe', secrets: ['s'] })).body.url).toBe(url)
  expect((await api('GET', '/v1/sources/shop')).body.url).toBe(url)
  expect((await api('GET', '/v1/sources')).body.data).toMatchObject([{ url }])
  expect((await api('POST', '/v1/portal-links', { tenant: 'acme' })).body.url).toContain(
    `${base}/portal#token=`,
  )
})

test('a body parser in front of the API gets an error that says so', async () => {
  const { hooks } = await openHarness('sqlite', { db: ':memory:' })
  const url = await serveOnLoopback(express().use(express.json(), createHookwellServer(hooks).listener))
  const headers = { authorization: `Bearer ${KEYS.apiKey}`, 'content-type': 'application/json' }
  const response = await fetch(`${url}/v1/events`, { method: 'POST', headers, body: '{}' })
  expect(await response.json()).toMatchObject({ code: 'body_consumed' })
})

test('a worker serves only its health and metrics', async () => {
  const { api, hooks } = await openInMemory({ roles: 'worker' })
  await hooks.sources.put('shop', { provider: 'stripe', secrets: ['s'] })
  for (const path of ['/healthz', '/readyz', '/metrics']) expect((await api('GET', path)).status).toBe(200)
  for (const path of ['/v1/events', '/in/shop', '/contract', '/'])
    expect((await api('GET', path)).status).toBe(404)
})
