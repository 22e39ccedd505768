import { expect, test } from 'vitest'
import { svixRoutes } from '../../../src/compat/svix/routes/index.js'
import { onEachDatabase } from '../../support/databases.js'
import { startReceiver } from '../../support/receiver.js'
import { messageInRaw, misfits, openSvix, refusal, svixClient, Webhook } from './support.js'

const SECRET = `whsec_${Buffer.from('a secret that the receiver has').toString('base64')}`
const SCHEMAS = { 1: { type: 'object' }, 2: { type: 'object', examples: [{ order: 1 }, { order: 2 }] } }
const ids = (page) => page.data.map((item) => item.id ?? item.name)
const since = new Date(0)

/** Reads a list two at a time, forwards and then backwards, and expects the same items as in one page. */
async function expectPaging(list) {
  const all = ids(await list({}))
  expect(all.length).toBeGreaterThan(2)
  let page = await list({ limit: 2 })
  const forwards = ids(page)
  while (!page.done) {
    page = await list({ limit: 2, iterator: page.iterator })
    forwards.push(...ids(page))
  }
  const backwards = ids(page)
  do {
    page = await list({ limit: 2, iterator: page.prevIterator })
    backwards.unshift(...ids(page))
  } while (!page.done)
  expect({ forwards, backwards }).toEqual({ forwards: all, backwards: all })
}

async function manageEventTypes({ svix, hooks }) {
  const { eventType } = svix
  const paid = { name: 'order.paid', description: 'Paid', schemas: SCHEMAS, groupName: 'Orders' }
  expect(await eventType.create(paid)).toMatchObject({ ...paid, archived: false, deprecated: false })
  expect(await refusal(eventType.create(paid))).toBe('409 conflict')
  expect(await hooks.eventTypes.get('order.paid')).toMatchObject({
    schema: SCHEMAS[2],
    example: { order: 1 },
  })
  for (const name of ['-odd', 'order.sent', '-odder']) await eventType.upsert(name, { description: 'New' })
  expect(await eventType.patch('order.paid', { deprecated: true })).toMatchObject({
    ...paid,
    deprecated: true,
  })
  await expectPaging((options) => eventType.list(options))
  expect((await eventType.list({ order: 'descending', withContent: true })).data[1].schemas).toEqual(SCHEMAS)

  await eventType.delete('-odd')
  await eventType.delete('-odder', { expunge: true })
  expect(ids(await eventType.list())).toEqual(['order.paid', 'order.sent'])
  expect(ids(await eventType.list({ includeArchived: true }))).toHaveLength(3)
  expect(await eventType.get('-odd')).toMatchObject({ archived: true })
  expect(await refusal(eventType.get('-odder'))).toBe('404 not_found')
  expect(await eventType.create({ name: '-odd', description: 'Back' })).toMatchObject({ archived: false })
}

async function manageApplications({ svix, hooks }) {
  const { application } = svix
  const app = await application.create({ name: 'Acme', uid: 'acme', metadata: { plan: 'pro' } })
  expect(await application.get('acme')).toEqual(app)
  expect(await application.getOrCreate({ name: 'Other', uid: 'acme' })).toEqual(app)
  expect(await refusal(application.create({ name: 'Other', uid: 'acme' }))).toBe('409 conflict')
  expect(await refusal(application.create({ name: ' ' }))).toBe('422 body.name')
  expect(await application.patch(app.id, { name: 'Acme Ltd' })).toMatchObject({
    uid: 'acme',
    metadata: { plan: 'pro' },
  })
  expect(await hooks.tenants.get('acme')).toMatchObject({
    name: 'Acme Ltd',
    endpointDefaults: { envelope: false },
  })

  const other = await application.upsert('other', { name: 'Other', metadata: { a: 'b' } })
  expect(await application.upsert('other', { name: 'New' })).toMatchObject({
    id: other.id,
    uid: 'other',
    name: 'New',
  })
  await hooks.tenants.put('native', { metadata: { seats: 5 } })
  expect(await application.get('native')).toMatchObject({ id: 'native', metadata: { seats: '5' } })
  await expectPaging((options) => application.list(options))
  expect(ids(await application.list({ excludeAppsWithNoEndpoints: true }))).toEqual([])
}

async function manageEndpoints({ svix, hooks, types }, url) {
  const { endpoint } = svix
  const fields = { url, uid: 'main', [types]: ['order.paid'], throttleRate: 1000, metadata: { a: 'b' } }
  const main = await endpoint.create('acme', { ...fields, secret: SECRET, headers: { 'X-Team': 'a' } })
  expect(main).toMatchObject({ ...fields, disabled: false })
  expect(await endpoint.get('acme', 'main')).toEqual(main)
  expect(await refusal(endpoint.create('acme', fields))).toBe('409 conflict')
  expect(await refusal(endpoint.create('acme', { url: 'ftp://127.0.0.1/' }))).toBe('422 body.url')
  expect(await refusal(endpoint.get('other', main.id))).toBe('404 not_found')
  expect((await hooks.endpoints.list({ tenant: 'acme' })).data).toMatchObject([
    { id: main.id, rateLimit: 1000 },
  ])

  const spare = await endpoint.upsert('acme', 'spare', { url, channels: ['eu'], description: 'Spare' })
  expect(await endpoint.patch('acme', 'spare', { disabled: true, uid: 'extra' })).toMatchObject({
    channels: ['eu'],
  })
  expect(await refusal(endpoint.patch('acme', 'extra', { uid: 'main' }))).toBe('409 conflict')
  const reset = { id: spare.id, uid: 'extra', channels: null, description: '', disabled: false }
  expect(await endpoint.upsert('acme', 'extra', { url })).toMatchObject(reset)
  const third = await endpoint.create('acme', { url, disabled: true })
  await expectPaging((options) => endpoint.list('acme', options))
  for (const name of ['extra', third.id]) await endpoint.delete('acme', name)
  expect(ids(await endpoint.list('acme'))).toEqual([main.id])

  expect(await endpoint.getSecret('acme', 'main')).toEqual({ key: SECRET })
  await endpoint.rotateSecret('acme', 'main', {})
  expect((await endpoint.getSecret('acme', 'main')).key).not.toBe(SECRET)
  await endpoint.setHeaders('acme', 'main', {
    headers: { 'X-Team': 'b', 'X-Old': 'c', Authorization: 'Bearer d' },
  })
  await endpoint.patchHeaders('acme', 'main', { headers: { 'x-team': 'e' }, deleteHeaders: ['x-old'] })
  expect(await endpoint.getHeaders('acme', 'main')).toEqual({
    headers: { 'x-team': 'e' },
    sensitive: ['Authorization'],
  })

  const code = 'function handler(webhook) { return webhook }'
  for (const [patch, enabled] of [
    [{ code }, false],
    [{ enabled: true }, true],
    [{ enabled: false }, false],
  ]) {
    await endpoint.transformation.patch('acme', 'main', patch)
    expect(await endpoint.transformation.get('acme', 'main')).toMatchObject({ code, enabled })
    expect((await hooks.endpoints.get(main.id)).hasTransform).toBe(enabled)
  }
  // The injected clock stands still, so a rate limit would never allow a second request.
  expect(await endpoint.patch('acme', 'main', { throttleRate: null })).toMatchObject({ throttleRate: null })
  return main
}

async function sendMessages({ svix, drain, advance }, receiver, main) {
  const { message, messageAttempt: attempts, endpoint } = svix
  const paid = (payload, more) => message.create('acme', { eventType: 'order.paid', payload, ...more })
  const first = await paid({ n: 1 }, { eventId: 'one', channels: ['eu'], tags: ['vip'] })
  expect(await refusal(paid({}, { eventId: 'one' }))).toBe('409 conflict')
  expect(await refusal(message.expungeContent('acme', 'one'))).toBe('409 conflict')
  receiver.answer = { status: 404, body: 'private' }
  await drain()
  expect(await endpoint.getStats('acme', 'main')).toMatchObject({ sending: 1, success: 0 })
  receiver.answer = 200
  await advance('6s')
  const [, { body, headers }] = receiver.requests
  expect(new Webhook(SECRET).verify(body, headers)).toEqual({ n: 1 })
  expect(headers).toMatchObject({ 'svix-id': first.id, 'webhook-id': first.id, authorization: 'Bearer d' })

  const raw = await message.create('acme', messageInRaw('order.paid', '<a/>', 'text/xml'))
  const later = await paid({ n: 3 }, { deliverAt: new Date(Date.now() + 3_600_000) })
  const unwanted = await message.create('acme', { eventType: 'order.sent', payload: {} })
  await drain()
  expect(receiver.requests.slice(2)).toMatchObject([
    { body: Buffer.from('<a/>'), headers: { 'content-type': 'text/xml' } },
  ])
  expect(await message.get('acme', 'one', { withContent: true })).toEqual({ ...first, payload: { n: 1 } })
  expect(await message.get('acme', raw.id, { withContent: true })).toMatchObject({
    eventId: null,
    payload: { raw: '<a/>' },
  })
  expect(await refusal(message.get('other', first.id))).toBe('404 not_found')

  for (const filter of [{ channel: 'eu' }, { tag: 'vip' }, { before: raw.timestamp }]) {
    expect(ids(await message.list('acme', filter))).toEqual([first.id])
    expect(ids(await attempts.listAttemptedMessages('acme', 'main', filter))).toEqual([first.id])
  }
  expect(ids(await message.list('acme', { eventTypes: ['order.sent', 'none'], withContent: true }))).toEqual([
    unwanted.id,
  ])
  expect(
    (await attempts.listAttemptedMessages('acme', 'main', { status: 1, withContent: true })).data,
  ).toMatchObject([{ id: later.id, payload: { n: 3 }, nextAttempt: later.deliverAt }])
  expect((await attempts.listAttemptedDestinations('acme', 'one')).data).toMatchObject([
    { id: main.id, status: 0 },
  ])
  await expectPaging((options) => message.list('acme', options))
  await expectPaging((options) => attempts.listAttemptedMessages('acme', 'main', options))
  await expectPaging((options) => attempts.listByEndpoint('acme', 'main', options))

  await attempts.resend('acme', 'one', 'main')
  await drain()
  const { data: tries } = await attempts.listByMsg('acme', 'one', { endpointId: 'main', withContent: true })
  expect(tries).toMatchObject([
    { status: 0, triggerType: 1, msgId: first.id, endpointId: main.id },
    { status: 0, triggerType: 0 },
    { status: 2, responseStatusCode: 404, response: 'private' },
  ])
  for (const filter of [{ status: 2 }, { statusCodeClass: 400 }, { before: tries[1].timestamp }]) {
    const { data } = await attempts.listByEndpoint('acme', 'main', { ...filter, withMsg: true })
    expect(data).toMatchObject([{ id: tries[2].id, msg: { eventId: 'one' } }])
  }
  for (const attempt of [tries[0], tries[2]]) {
    await attempts.expungeContent('acme', 'one', attempt.id)
    expect(await attempts.get('acme', 'one', attempt.id)).toEqual({ ...attempt, response: 'EXPUNGED' })
  }
  expect(await refusal(attempts.get('acme', raw.id, tries[0].id))).toBe('404 not_found')
  await message.expungeContent('acme', 'one')
  expect((await message.get('acme', 'one', { withContent: true })).payload).toEqual({ expired: true })
  expect(await refusal(attempts.resend('acme', 'one', 'main'))).toBe('409 conflict')
}

async function recover({ svix, drain, types }, receiver) {
  const { endpoint, message } = svix
  const sentBy = async (call) => {
    receiver.requests.length = 0
    const answer = await call()
    await drain()
    return [answer, receiver.requests.map(({ body }) => String(body))]
  }
  await endpoint.patch('acme', 'main', { disabled: true })
  await message.create('acme', { eventType: 'order.paid', payload: { missed: true } })
  const enable = () => endpoint.patch('acme', 'main', { disabled: false, [types]: null })
  expect((await sentBy(enable))[1]).toEqual([])
  expect(await endpoint.getStats('acme', 'main')).toEqual({
    success: 2,
    pending: 1,
    sending: 0,
    fail: 1,
    canceled: 0,
  })

  const [task, recovered] = await sentBy(() => endpoint.recover('acme', 'main', { since }))
  expect([task, recovered]).toMatchObject([
    { status: 'running', task: 'endpoint.recover' },
    ['{"missed":true}'],
  ])
  expect(await svix.backgroundTask.get(task.id)).toMatchObject({
    status: 'finished',
    task: 'endpoint.recover',
  })
  expect(await sentBy(() => endpoint.replayMissing('acme', 'main', { since }))).toMatchObject([
    { task: 'endpoint.replay' },
    ['{}'],
  ])
  const bulk = (more) => endpoint.bulkReplay('acme', 'main', { since, eventTypes: ['order.sent'], ...more })
  expect(await sentBy(bulk)).toMatchObject([{ task: 'endpoint.bulk-replay' }, ['{}']])
  expect(await refusal(bulk({ channel: 'eu' }))).toBe('422 body.channel')
  const example = () => endpoint.sendExample('acme', 'main', { eventType: 'order.paid', exampleIndex: 1 })
  expect(await sentBy(example)).toMatchObject([{ payload: { order: 2 } }, ['{"order":2}']])
}

async function usePortal({ svix, api, url, version, called, drain }, receiver) {
  const { authentication } = svix
  const add = ({ token }) => api('POST', '/v1/endpoints', { url: receiver.url }, { key: token })
  const link = await authentication.appPortalAccess('new', { application: { name: 'New', uid: 'new' } })
  expect(link.url).toBe(`${url}/portal#token=${link.token}`)
  const { secret } = (await add(link)).body
  await svix.message.create('new', { eventType: 'order.paid', payload: { bare: true } })
  await drain()
  const { body, headers } = receiver.requests.at(-1)
  const svixHeaders = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('svix-')))
  expect(new Webhook(secret).verify(body, svixHeaders)).toEqual({ bare: true })

  const customer = svixClient(version, url, { token: link.token, called })
  expect(await refusal(customer.application.get('new'))).toBe('403 insufficient_access')
  await customer.authentication.logout()
  await customer.authentication.logout()
  expect((await add(link)).status).toBe(401)
  for (const limits of [{ readOnly: true }, { capabilities: ['ViewBase'] }]) {
    const limited = await authentication.appPortalAccess('new', limits)
    expect((await add(limited)).status).toBe(403)
    await authentication.expireAll('new', {})
    expect((await add(limited)).status).toBe(401)
  }
}

onEachDatabase("Svix's SDK", (kind) => {
  test.each([1, 2])('in version %i can use every operation', async (version) => {
    const server = {
      ...(await openSvix(kind, version)),
      version,
      types: version === 1 ? 'filterTypes' : 'eventTypes',
    }
    const { svix, hooks, called, logs } = server
    const receiver = await startReceiver()
    await svix.health.get()
    await manageEventTypes(server)
    await manageApplications(server)
    await sendMessages(server, receiver, await manageEndpoints(server, `${receiver.url}/`))
    await recover(server, receiver)
    await usePortal(server, receiver)
    expect(await refusal(svix.message.expungeAllContents('acme'))).toMatch(/^501/)

    const actions = (await hooks.audit.list({ tenant: 'acme', limit: 250 })).data.map((entry) => entry.action)
    expect(actions).toEqual(
      expect.arrayContaining(['tenant.created', 'event.body_erased', 'delivery.response_erased']),
    )
    await svix.application.delete('acme')
    expect(await refusal(svix.message.create('acme', { eventType: 'a', payload: {} }))).toBe('404 not_found')
    expect((await hooks.events.list({ tenant: 'acme' })).data).toEqual([])

    const routes = svixRoutes.map(({ method, path }) => `${method} /api/v1${path.replace(/:\w+/g, ':')}`)
    expect(routes.filter((route) => !called.has(route) && !route.includes('/import/'))).toEqual([])
    expect(logs.filter(({ level }) => level === 'error')).toEqual([])
  })
})

test("the check against the SDKs' types notices a missing or mistyped field", () => {
  for (const version of [1, 2]) {
    expect(
      misfits(version, 'EndpointStats', { success: 1, pending: 1, sending: '1', fail: 1 }).sort(),
    ).toEqual(['EndpointStats.canceled', 'EndpointStats.sending'])
  }
})
