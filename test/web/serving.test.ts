import { describe, expect, test } from 'vitest'
import { createHookwellServer } from '../../src/server/index.js'
import { KEYS, openHarness } from '../support/harness.js'

const doors = {
  async listener(harness, basePath) {
    return { origin: (await harness.serve({ basePath })).url, get: fetch }
  },
  async fetch({ hooks }, basePath) {
    const server = createHookwellServer(hooks, { basePath })
    return { origin: 'http://localhost', get: (url) => server.fetch(new Request(url)) }
  },
}

describe.each(Object.keys(doors))('through %s', (door) => {
  test.each(['', '/hooks', '/team/portal'])('both pages find their assets under "%s"', async (basePath) => {
    const { origin, get } = await doors[door](await openHarness('sqlite'), basePath)
    const pages = { '': 'dashboard', '/': 'dashboard', '/portal': 'portal', '/portal/': 'portal' }
    for (const [path, app] of Object.entries(pages)) {
      const url = origin + basePath + path
      const html = await (await get(url)).text()
      expect(html).toContain(`data-app="${app}"`)
      const types = []
      for (const [, asset] of html.matchAll(/(?:src|href)="([^"]+)"/g)) {
        expect(asset).toMatch(/^\./)
        const response = await get(new URL(asset, url))
        await response.arrayBuffer()
        types.push(response.headers.get('content-type').split(';')[0])
      }
      expect(types.sort()).toEqual(['image/svg+xml', 'text/css', 'text/javascript'])
    }
  })
})

test('the policy is strict, and only the portal may be framed, by portalOrigins alone', async () => {
  const policies = async (options) => {
    const { api } = await (await openHarness('sqlite', options)).serve()
    const pages = [await api('GET', '/'), await api('GET', '/portal')]
    return pages.map(({ headers }) => {
      expect(headers.get('x-content-type-options')).toBe('nosniff')
      expect(headers.get('referrer-policy')).toBe('no-referrer')
      const policy = headers.get('content-security-policy')
      expect(policy).toContain("default-src 'none'")
      expect(policy).not.toMatch(/unsafe|\*|data:/)
      return policy.split('frame-ancestors ')[1]
    })
  }
  expect(await policies({})).toEqual(["'none'", "'none'"])
  expect(await policies({ portalOrigins: 'https://app.example/path, https://b.example:8443' })).toEqual([
    "'none'",
    'https://app.example https://b.example:8443',
  ])
})

test('nothing but the built assets is served', async () => {
  const { api } = await (await openHarness('sqlite')).serve()
  for (const name of ['absent.js', '..%2Findex.html', '..%2F..%2Findex.js', '%00'])
    expect((await api('GET', `/assets/${name}`)).status).toBe(404)
})

test('a process without the api role serves no pages', async () => {
  const { api } = await (await openHarness('sqlite', { roles: 'worker' })).serve()
  expect([(await api('GET', '/')).status, (await api('GET', '/portal')).status]).toEqual([404, 404])
})

test.each([
  [true, 200],
  [false, 404],
])('with dev %s, the sample receiver answers %i', async (dev, status) => {
  const { api } = await (await openHarness('sqlite', { dev })).serve()
  expect((await api('POST', '/internal/sample-receiver', {}, { key: null })).status).toBe(status)
})

test("a sample request needs the API key, can be repeated, and never replaces the operator's source", async () => {
  const { hooks, serve } = await openHarness('sqlite')
  const { api } = await serve()
  const sample = async (key) => (await api('POST', '/internal/sample-request', {}, { key })).status
  const { token } = await hooks.portalLinks.create({ tenant: 'acme' })
  expect(await Promise.all([null, KEYS.readKey, KEYS.publishKey, token].map(sample))).toEqual([
    401, 403, 403, 403,
  ])
  expect([await sample(KEYS.apiKey), await sample(KEYS.apiKey)]).toEqual([202, 202])
  expect((await hooks.events.list({ source: 'hookwell-sample' })).data.map(({ type }) => type)).toEqual([
    'push',
    'push',
  ])

  await hooks.sources.put('hookwell-sample', { provider: 'stripe', secrets: ['whsec_mine'] })
  expect(await sample(KEYS.apiKey)).toBe(409)
  expect((await hooks.sources.get('hookwell-sample')).provider).toBe('stripe')
})
