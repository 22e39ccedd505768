import { once } from 'node:events'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { SMTPServer } from 'smtp-server'
import { expect, onTestFinished, test, vi } from 'vitest'
import { openInMemory, openServer } from '../server/support.js'
import { deferred, eventually, ORDER_PAID } from '../support/callers.js'
import { createAuthority } from '../support/certificates.js'
import { onEachDatabase } from '../support/databases.js'
import { KEYS } from '../support/harness.js'
import { startReceiver } from '../support/receiver.js'

const url = 'http://127.0.0.1:9/'
const SCRIPT = 'function handler(webhook) { return webhook }'
const OAUTH = { tokenUrl: `${url}token`, clientId: 'id', clientSecret: 'secret' }

const actingWith =
  ({ api }, key) =>
  (method, path, body) =>
    api(method, path, body, { key })
const portalOf = async (server, link) =>
  actingWith(server, (await server.hooks.portalLinks.create({ tenant: 'acme', ...link })).token)
const countBy = (values) =>
  values.reduce((counts, value) => Object.assign(counts, { [value]: (counts[value] ?? 0) + 1 }), {})

/** Sends a POST's headers now. The function that it returns sends the body, and gives the answer's status. */
function slowPost(target, key, body) {
  const outgoing = request(target, { method: 'POST', headers: { authorization: `Bearer ${key}` } })
  const answered = new Promise((resolve) => outgoing.on('response', resolve))
  outgoing.flushHeaders()
  return async () => {
    outgoing.end(JSON.stringify(body))
    const response = await answered
    await text(response)
    return response.statusCode
  }
}

onEachDatabase('credentials', (kind) => {
  test('a stored key is shown once, notes its use, expires, and ends in another process within a second', async () => {
    const first = await openServer(kind)
    const { db, clock, api } = first
    const second = await openServer(kind, { db, clock })
    const create = async (input) => (await api('POST', '/v1/api-keys', input)).body
    const brief = await create({ name: 'brief', role: 'publish', tenant: 'acme', ttl: '1h' })
    const lasting = await create({ name: 'lasting', role: 'read' })
    const publish = async (tenant) =>
      (await actingWith(second, brief.key)('POST', '/v1/events', { ...ORDER_PAID, tenant })).status
    expect([await publish('acme'), await publish('globex')]).toEqual([202, 403])
    const mixed = { events: [ORDER_PAID, { ...ORDER_PAID, tenant: 'globex' }] }
    expect((await actingWith(second, brief.key)('POST', '/v1/events/batch', mixed)).status).toBe(403)
    await eventually(async () => (await api('GET', '/v1/api-keys')).body.data).toEqual([
      { ...lasting, key: undefined },
      { ...brief, key: undefined, lastUsedAt: new Date(clock.now()).toISOString() },
    ])
    expect(await create({ name: 'n', role: 'admin', tenant: 'acme' })).toMatchObject({
      status: 400,
      field: 'tenant',
    })
    clock.advance('1h')
    expect(await publish('acme')).toBe(401)

    const read = async (server) => (await actingWith(server, lasting.key)('GET', '/v1/events')).status
    expect([await read(first), await read(second)]).toEqual([200, 200])
    await api('DELETE', `/v1/api-keys/${lasting.id}`)
    expect(await read(first)).toBe(401)
    await sleep(1000)
    expect(await read(second)).toBe(401)
    expect((await api('DELETE', `/v1/api-keys/${lasting.key}`)).text).not.toContain(lasting.key)
  })

  test('250 creations at once, through two processes, give a portal token exactly 50 endpoints', async () => {
    const first = await openServer(kind)
    const second = await openServer(kind, { db: first.db, clock: first.clock })
    const portals = [await portalOf(first), await portalOf(second)]
    const replies = await Promise.all(
      Array.from({ length: 250 }, (_, index) => portals[index % 2]('POST', '/v1/endpoints', { url })),
    )
    const { 201: created, 403: full = 0, 429: turnedAway = 0 } = countBy(replies.map(({ status }) => status))
    expect([created, full + turnedAway]).toEqual([50, 200])
    expect((await first.hooks.endpoints.list({ limit: 250 })).data).toHaveLength(50)
  })

  test('a body that arrives after its tenant was erased creates nothing', async () => {
    const { hooks, engine, url: base } = await openServer(kind)
    const { token } = await hooks.portalLinks.create({ tenant: 'acme' })
    const { key } = await hooks.apiKeys.create({ name: 'acme', role: 'publish', tenant: 'acme' })
    const lookups = [
      vi.spyOn(engine.context.store, 'livePortalToken'),
      vi.spyOn(engine.context.store, 'liveApiKey'),
    ]
    const finishCreating = slowPost(`${base}/v1/endpoints`, token, { url })
    const finishPublishing = slowPost(`${base}/v1/events`, key, ORDER_PAID)
    await eventually(() => lookups.map(({ mock }) => mock.settledResults[0]?.type)).toEqual([
      'fulfilled',
      'fulfilled',
    ])
    await hooks.tenants.delete('acme')
    expect(await finishCreating()).toBe(401)
    // Publishing is not a command, so it has the second that a revocation may take.
    await sleep(400)
    expect(await finishPublishing()).toBe(401)
    for (const list of [hooks.endpoints, hooks.events, hooks.tenants])
      expect((await list.list()).data).toEqual([])
  })

  test("a tenant's record holds its limit and its defaults, for every caller", async () => {
    const server = await openServer(kind)
    const { hooks, api } = server
    const portal = await portalOf(server)
    await hooks.endpoints.create({ tenant: 'globex', url })
    server.clock.advance('1s')
    const endpointDefaults = {
      signatures: ['svix'],
      envelope: false,
      retry: { schedule: ['10s'] },
      timeout: '3s',
    }
    const record = { name: 'Acme', metadata: { plan: 'gold' }, limits: { endpoints: 3 }, endpointDefaults }
    expect((await api('PUT', '/v1/tenants/acme', record)).body).toMatchObject({ id: 'acme', ...record })
    const firstPage = await hooks.tenants.list({ limit: 1 })
    const secondPage = await hooks.tenants.list({ cursor: firstPage.next })
    expect([...firstPage.data, ...secondPage.data]).toMatchObject([record, { id: 'globex', name: null }])
    expect((await api('GET', '/v1/tenants/nobody')).status).toBe(404)

    expect((await portal('POST', '/v1/endpoints', { url })).body).toMatchObject(endpointDefaults)
    const own = await hooks.endpoints.create({ tenant: 'acme', url, timeout: '20s' })
    expect(own).toMatchObject({ ...endpointDefaults, timeout: '20s' })
    expect(await hooks.endpoints.create({ tenant: 'acme', kind: 'pull' })).toMatchObject({ envelope: false })
    for (const call of [api, portal])
      expect((await call('POST', '/v1/endpoints', { tenant: 'acme', url })).status).toBe(403)
    await hooks.endpoints.delete(own.id)
    expect((await portal('POST', '/v1/endpoints', { url })).status).toBe(201)
    await hooks.tenants.put('acme', { limits: { endpoints: 0 } })
    expect((await portal('POST', '/v1/endpoints', { url })).body.detail).toContain('0 endpoints')
  })

  test("a locked endpoint cannot be changed from the portal, and revoking ends only that tenant's links", async () => {
    const server = await openServer(kind)
    const { hooks } = server
    const [portal, neighbour] = [await portalOf(server), await portalOf(server, { tenant: 'globex' })]
    const { id } = await hooks.endpoints.create({ tenant: 'acme', url })
    const path = `/v1/endpoints/${id}`
    expect((await portal('POST', `${path}/disable`, { locked: true })).status).toBe(403)
    await hooks.endpoints.disable(id, { locked: true })
    await server.publish()
    for (const call of [
      ['POST', `${path}/enable`],
      ['POST', `${path}/disable`],
      ['POST', `${path}/rotate-secret`],
      ['POST', `${path}/test`, { force: true }],
      ['PATCH', path, { description: 'Mine' }],
      ['DELETE', path],
    ])
      expect((await portal(...call)).status, call[1]).toBe(403)
    await portal('POST', '/v1/deliveries/redeliver', { status: 'pending', enable: true })
    await server.drain()
    expect((await portal('GET', path)).body).toMatchObject({ status: 'disabled', locked: true })
    expect(await hooks.endpoints.enable(id)).toMatchObject({ status: 'enabled', locked: false })
    expect((await portal('PATCH', path, { description: 'Mine' })).status).toBe(200)

    await hooks.portalLinks.revoke('acme')
    expect([(await portal('GET', path)).status, (await neighbour('GET', '/v1/events')).status]).toEqual([
      401, 200,
    ])
  })

  test('a tenant gets five mails a day, however often its endpoints are disabled', async () => {
    const recipients = []
    const smtp = new SMTPServer({
      authOptional: true,
      disabledCommands: ['STARTTLS'],
      disableReverseLookup: true,
      closeTimeout: 1,
      onData(stream, { envelope }, done) {
        recipients.push(envelope.rcptTo[0].address)
        stream.resume().on('end', done)
      },
    })
    await once(smtp.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => new Promise((resolve) => smtp.close(resolve)))
    const smtpUrl = `smtp://127.0.0.1:${smtp.server.address().port}`
    const { hooks, publish, drain, clock } = await openServer(kind, { smtpUrl, mailFrom: 'shop@shop.test' })
    const gone = await startReceiver(410)
    async function disableNew(tenant, count) {
      for (let made = 0; made < count; made++)
        await hooks.endpoints.create({ tenant, url: gone.url, contactEmail: `ops@${tenant}.test` })
      await publish({ tenant })
      await drain()
    }
    await disableNew('acme', 7)
    await disableNew('globex', 1)
    expect(countBy(recipients)).toEqual({ 'ops@acme.test': 5, 'ops@globex.test': 1 })
    clock.advance('24h')
    await disableNew('acme', 1)
    expect(recipients).toHaveLength(7)
  })
})

test('each portal feature opens its own fields and no others', async () => {
  const server = await openInMemory()
  const { id } = await server.hooks.endpoints.create({ tenant: 'acme', url })
  const opens = {
    filter: [{ filter: { type: 'a' } }, { channels: ['eu'] }],
    transform: [{ transform: SCRIPT }],
    auth: [{ tls: { ca: createAuthority().ca } }, { oauth: OAUTH }],
    pull: [{ kind: 'pull', url: undefined }],
    'reveal-secret': [],
  }
  for (const feature of [undefined, ...Object.keys(opens)]) {
    const portal = await portalOf(server, { features: feature && [feature] })
    for (const [needed, inputs] of Object.entries(opens)) {
      for (const fields of inputs) {
        const [field] = Object.keys(fields)
        const calls = [['POST', '/v1/endpoints', { url, ...fields }]]
        if (field !== 'kind')
          calls.push(
            ['PATCH', `/v1/endpoints/${id}`, fields],
            ['PATCH', `/v1/endpoints/${id}`, { [field]: null }],
          )
        if (['filter', 'transform'].includes(field))
          calls.push(['POST', `/v1/endpoints/${id}/preview`, { type: 'a', ...fields }])
        for (const call of calls) {
          const { status } = await portal(...call)
          expect(status < 300 || status, `${feature}: ${call[0]} ${call[1]} ${field}`).toBe(
            feature === needed || 403,
          )
        }
      }
    }
  }
})

test("a plain portal token and a read key get at none of the operator's scripts or credentials", async () => {
  const server = await openInMemory()
  const { hooks } = server
  const plain = await portalOf(server)
  const transform = `function handler(webhook) { webhook.headers = { 'x-key': 'hunter2' }; return webhook }`
  const { id } = await hooks.endpoints.create({
    tenant: 'acme',
    url: `${url}?token=hunter2`,
    transform,
    oauth: OAUTH,
  })
  await hooks.endpoints.update(id, { url })
  const path = `/v1/endpoints/${id}`
  const { key } = await hooks.apiKeys.create({ name: 'hunter2', role: 'read' })
  for (const reader of [actingWith(server, KEYS.readKey), actingWith(server, key), plain]) {
    expect((await reader('GET', path)).body).toMatchObject({ transform: null, hasTransform: true })
    for (const list of ['endpoints', 'audit'])
      expect((await reader('GET', `/v1/${list}`)).text).not.toContain('hunter2')
  }
  expect((await server.api('GET', `/v1/audit?target=${id}`)).body.data[1].changes.transform.new).toBe(
    transform,
  )
  const preview = await plain('POST', `${path}/preview`, { type: 'a' })
  expect([preview.body.matches, preview.text.includes('hunter2')]).toEqual([true, false])

  const elsewhere = { url: 'http://127.0.0.1:10/' }
  expect((await plain('PATCH', path, elsewhere)).body).toMatchObject({ status: 403, field: 'url' })
  expect((await plain('PATCH', path, { url: `${url}other` })).status).toBe(200)
  const trusted = await portalOf(server, { features: ['auth', 'pull'] })
  expect((await trusted('PATCH', path, elsewhere)).body).toMatchObject({ status: 403, field: 'url' })
  const moved = await trusted('PATCH', path, { oauth: { clientId: 'id', tokenUrl: elsewhere.url } })
  expect(moved.body).toMatchObject({ status: 400, field: 'oauth.clientSecret' })

  const rotate = `/v1/endpoints/${(await hooks.endpoints.create({ tenant: 'acme', kind: 'pull' })).id}/rotate-secret`
  expect([(await plain('POST', rotate)).status, (await trusted('POST', rotate)).status]).toEqual([403, 200])
})

test("a tenant's requests run four at a time, and get 429 when 100 are waiting", async () => {
  const server = await openInMemory()
  const [busy, neighbour] = [await portalOf(server), await portalOf(server, { tenant: 'globex' })]
  const release = deferred()
  const listing = vi
    .spyOn(server.engine.context.store, 'listEvents')
    .mockImplementation(() => release.promise)
  const replies = Array.from({ length: 105 }, () => busy('GET', '/v1/events'))
  const refused = await Promise.race(replies)
  expect([refused.status, refused.body.code, refused.headers.get('retry-after')]).toEqual([
    429,
    'rate_limited',
    '1',
  ])
  expect(listing).toHaveBeenCalledTimes(4)
  for (const other of [neighbour, server.api]) expect((await other('GET', '/v1/endpoints')).status).toBe(200)
  release.resolve([])
  expect(countBy((await Promise.all(replies)).map(({ status }) => status))).toEqual({ 200: 104, 429: 1 })
})

test('unknown keys are looked up two at a time, while keys that have worked go past them', async () => {
  const server = await openInMemory()
  const { store } = server.engine.context
  const portal = await portalOf(server)
  expect((await portal('GET', '/v1/events')).status).toBe(200)
  const release = deferred()
  const lookup = vi.spyOn(store, 'liveApiKey').mockImplementation(() => release.promise)
  const replies = Array.from({ length: 503 }, (_, index) =>
    actingWith(server, `hwk_${index}`)('GET', '/v1/events'),
  )
  expect((await Promise.race(replies)).status).toBe(429)
  expect(lookup).toHaveBeenCalledTimes(2)
  for (const known of [portal, server.api]) expect((await known('GET', '/v1/events')).status).toBe(200)
  release.resolve(undefined)
  expect(countBy((await Promise.all(replies)).map(({ status }) => status))).toEqual({ 401: 502, 429: 1 })
})
