import { expect, onTestFinished, test } from 'vitest'
import { openEngine } from '../../../src/engine.js'
import { assembleHookwell } from '../../../src/hookwell.js'
import { createHttpClient } from '../../../src/network/http-client.js'
import { freshDatabase, onEachDatabase } from '../../support/databases.js'
import { KEYS, openHarness } from '../../support/harness.js'
import { hang, serveOnLoopback, startReceiver } from '../../support/receiver.js'
import { closedUrl, openWithEndpoint, refusal } from '../../support/sending.js'

const statusFromData = (request) => request.json().data

onEachDatabase('the outcome of an attempt', (kind) => {
  test.each([
    ['succeeded', null, [200, 201, 202, 204, 299]],
    ['pending', 'http_status', [408, 425, 429, 500, 501, 502, 503, 504, 599]],
    ['rejected', 'http_status', [400, 401, 403, 404, 405, 409, 413, 422, 499]],
    ['rejected', 'redirect', [300, 301, 302, 303, 304, 307, 308]],
  ])('is %s with the error %s for %j', async (fate, error, statuses) => {
    const { send, fateOf, deliveryOf } = await openWithEndpoint(kind, { answer: statusFromData })
    for (const statusCode of statuses) {
      const id = await send({ data: statusCode })
      expect(await fateOf(id), statusCode).toBe(fate)
      expect((await deliveryOf(id)).attempts).toMatchObject([{ statusCode, error }])
    }
  })

  test('a 400 is tried once', async () => {
    const { receiver, send, advance, deliveryOf } = await openWithEndpoint(kind, { answer: 400 })
    const id = await send()
    await advance('2d')
    expect(receiver.ids()).toEqual([id])
    expect(await deliveryOf(id)).toMatchObject({ status: 'failed', nextAttemptAt: null, attemptCount: 1 })
  })

  test('a 410 fails the delivery and disables the endpoint', async () => {
    const { hooks, endpoint, send, fateOf } = await openWithEndpoint(kind, { answer: 410 })
    expect(await fateOf(await send())).toBe('rejected')
    expect(await hooks.endpoints.get(endpoint.id)).toMatchObject({
      status: 'disabled',
      disabledReason: 'gone',
    })
  })

  test('a redirect is never followed, and the log says to update the URL', async () => {
    const elsewhere = await startReceiver()
    const answer = { status: 307, headers: { location: `${elsewhere.url}/new` } }
    const { send, deliveryOf } = await openWithEndpoint(kind, { answer })
    const [{ response }] = (await deliveryOf(await send())).attempts
    expect(response).toContain(`Location: ${elsewhere.url}/new`)
    expect(response).toContain('update the URL')
    expect(elsewhere.requests).toEqual([])
  })

  test('timeouts and faults of the network or TLS are retried, each under its own name', async () => {
    const { hooks, publish, drain, deliveryOf } = await openHarness(kind)
    const faults = {
      timeout: { url: (await startReceiver(hang)).url, timeout: '50ms' },
      connection_reset: { url: await serveOnLoopback(({ socket }) => socket.resetAndDestroy()) },
      network: { url: await serveOnLoopback(({ socket }) => socket.write('HTTP/1.1 what\r\n\r\n')) },
      tls: { url: (await startReceiver()).url.replace('http:', 'https:') },
      connection_refused: { url: await closedUrl() },
    }
    for (const [error, fields] of Object.entries(faults)) {
      await hooks.endpoints.create({ tenant: error, ...fields })
      const id = await publish({ tenant: error })
      await drain()
      expect(await deliveryOf(id)).toMatchObject({
        status: 'pending',
        attempts: [{ error, statusCode: null }],
      })
    }
  })

  test('a DNS fault is retried', async () => {
    const resolve = () => Promise.reject({ code: 'ENOTFOUND' })
    const engine = await openEngine(
      { db: await freshDatabase(kind), logLevel: 'silent', ...KEYS },
      { makeHttpClient: (policy) => createHttpClient(policy, { resolve }) },
    )
    onTestFinished(() => engine.close())
    const hooks = assembleHookwell(engine)
    await hooks.endpoints.create({ tenant: 'acme', url: 'https://hooks.acme.test' })
    await hooks.publish({ tenant: 'acme', type: 'order.paid', data: {} })
    await engine.worker.drain()
    expect((await hooks.deliveries.list()).data).toMatchObject([{ status: 'pending', lastError: 'dns' }])
  })

  test('the status decides, even if the body then stalls or breaks off', async () => {
    const url = await serveOnLoopback((request, response) => {
      const [, status, ending] = request.url.split('/')
      request.resume().on('end', () => {
        response.writeHead(Number(status), { 'content-length': 100 })
        response.write('part', () => ending === 'break' && request.socket.end())
      })
    })
    const { hooks, publish, drain, deliveryOf } = await openHarness(kind, { timeout: '3s' })
    const cases = { '200/stall': 'succeeded', '200/break': 'succeeded', '400/stall': 'failed' }
    const ids = []
    for (const path of Object.keys(cases)) {
      await hooks.endpoints.create({ tenant: path, url: `${url}/${path}` })
      ids.push(await publish({ tenant: path }))
    }
    await drain()
    for (const status of Object.values(cases))
      expect(await deliveryOf(ids.shift())).toMatchObject({ status, attempts: [{ response: 'part' }] })
  })

  test("a tenant's address is checked when it is saved, and again at each attempt", async () => {
    const { db, clock, receiver, publish, deliveryOf } = await openWithEndpoint(kind)
    const strict = await openHarness(kind, { db, clock, dev: false, allowHttp: true })
    await expect(strict.hooks.endpoints.create({ tenant: 'acme', url: receiver.url })).rejects.toMatchObject(
      refusal('url'),
    )
    const id = await publish()
    await strict.drain()
    expect(await deliveryOf(id)).toMatchObject({
      failedReason: 'rejected',
      attempts: [{ error: 'blocked_address', statusCode: null }],
    })
    expect(receiver.requests).toEqual([])
  })

  test("http and loopback each need an exception for a tenant, and none for a source's endpoint", async () => {
    const { url, requests } = await startReceiver()
    const { db, clock, hooks, drain } = await openHarness(kind, { dev: false, allowNetworks: '127.0.0.1/32' })
    await expect(hooks.endpoints.create({ tenant: 'acme', url })).rejects.toThrow('https')
    await hooks.endpoints.test((await hooks.endpoints.create({ source: 'system', url })).id)
    await drain()
    const open = await openHarness(kind, {
      db,
      clock,
      dev: false,
      allowNetworks: '127.0.0.1',
      allowHttp: true,
    })
    await open.hooks.endpoints.create({ tenant: 'acme', url })
    await open.publish()
    await open.drain()
    expect(requests.map((request) => request.json().type)).toEqual(['hookwell.test', 'order.paid'])
  })
})
