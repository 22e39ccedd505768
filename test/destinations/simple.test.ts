import { once } from 'node:events'
import { Webhook } from 'standardwebhooks'
import { afterAll, expect, test, vi } from 'vitest'
import { endpointView } from '../../src/endpoints/schemas.js'
import { runSql } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { refusal } from '../support/sending.js'
import { mailboxes } from './simple-destinations.js'

// Test files share their modules, so the longer list needs fresh ones, and must not outlast this file.
vi.hoisted(() => vi.resetModules())
afterAll(() => {
  vi.doUnmock('../../src/destinations/index.js')
  vi.resetModules()
})
vi.mock('../../src/destinations/index.js', async (original) => ({
  ...(await original()),
  ...(await import('./simple-destinations.js')).SIMPLE_DESTINATIONS,
}))

const MAILBOX = { tenant: 'acme', kind: 'mailbox', config: { box: ' a ' }, credentials: { token: 'secret' } }
const SHELF = { tenant: 'acme', kind: 'shelf', config: { number: 1 } }

test('each destination parses, shows and documents its own config', async () => {
  const { hooks, serve } = await openHarness('sqlite')
  for (const [field, input] of [
    ['config', { ...MAILBOX, config: undefined }],
    ['config.number', { ...MAILBOX, config: SHELF.config }],
    ['config.number', { ...SHELF, config: { number: 'one' } }],
    ['credentials', { ...MAILBOX, credentials: undefined }],
    ['secret', { ...MAILBOX, secret: 'whsec_***' }],
  ])
    await expect(hooks.endpoints.create(input), field).rejects.toMatchObject(refusal(field))

  const { id } = await hooks.endpoints.create(MAILBOX)
  const shown = await hooks.endpoints.update(id, { config: null })
  expect(shown).toMatchObject({ config: { box: 'a' }, url: null, signatures: [], hasTransform: false })
  expect(endpointView.strict().parse(shown)).toEqual(shown)
  expect((await hooks.audit.list({ target: id })).data).toMatchObject([
    { changes: { config: { new: { box: 'a' } }, credentials: { secret: true } } },
  ])
  const { paths, components } = (await (await serve()).api('GET', '/openapi.json')).body
  const { $ref } = paths['/v1/endpoints'].post.requestBody.content['application/json'].schema
  const { properties, required = [] } = components.schemas[$ref.split('/').at(-1)]
  expect(properties.config.anyOf.map((form) => form.required)).toEqual(
    expect.arrayContaining([['box'], ['number']]),
  )
  expect(required).toEqual([])
})

test("a tenant needs the destination's feature, and cannot move the operator's credentials", async () => {
  const { hooks, serve } = await openHarness('sqlite')
  const { api } = await serve()
  const path = async (input) => `/v1/endpoints/${(await hooks.endpoints.create(input)).id}`
  const [mailbox, shelf] = [await path(MAILBOX), await path(SHELF)]
  for (const [features, method, target, body, status] of [
    [[], 'POST', '/v1/endpoints', MAILBOX, 403],
    [[], 'PATCH', mailbox, { config: { box: 'a', label: 'Mine' } }, 403],
    [[], 'PATCH', mailbox, { description: 'Mine' }, 200],
    [['auth'], 'POST', '/v1/endpoints', MAILBOX, 201],
    [['auth'], 'POST', '/v1/endpoints', SHELF, 403],
    [['auth'], 'PATCH', shelf, { config: { number: 2 } }, 403],
    [['auth'], 'PATCH', mailbox, { config: { box: 'a', label: 'Mine' } }, 200],
    [['auth'], 'PATCH', mailbox, { config: { box: 'b' } }, 403],
    [['auth'], 'PATCH', mailbox, { config: { box: 'b' }, credentials: { token: 'mine' } }, 200],
  ]) {
    const { token: key } = await hooks.portalLinks.create({ tenant: 'acme', features })
    expect((await api(method, target, body, { key })).status, JSON.stringify([features, body])).toBe(status)
  }
  expect((await api('PATCH', mailbox, { config: { box: 'c' } })).status).toBe(400)
})

test('a message is signed, a slow send is aborted, and an error is logged without its stack', async () => {
  const { hooks, publish, drain, advance, deliveryOf, logs } = await openHarness('sqlite')
  const { secret } = await hooks.endpoints.create({ ...MAILBOX, timeout: '20ms' })
  const id = await publish({ subject: 'order-1' })
  const sent = []
  mailboxes.receive = (message, { signal, ...endpoint }) => {
    if (sent.push({ ...message, ...endpoint }) === 1) return once(signal, 'abort')
    throw new Error('The token secret was refused')
  }
  await drain()
  await advance('2m')
  expect(sent[0]).toMatchObject({
    id,
    subject: 'order-1',
    config: { box: 'a' },
    credentials: MAILBOX.credentials,
  })
  expect(new Webhook(secret).verify(Buffer.from(sent[0].body), sent[0].headers)).toMatchObject({ id })
  expect((await deliveryOf(id)).attempts).toMatchObject([
    { error: 'timeout' },
    { error: 'handler_error', response: 'The token *** was refused' },
  ])
  expect(JSON.stringify(logs)).toContain('"cause":"The token *** was refused"')
})

test('an endpoint whose destination this process lacks is shown, and its work is left alone', async () => {
  const { hooks, db, publish, drain, deliveryOf } = await openHarness('sqlite')
  await hooks.endpoints.create(SHELF)
  await runSql(db, "update hookwell.endpoints set kind = 'newer'")
  const id = await publish()
  await drain()
  expect((await hooks.endpoints.list()).data).toMatchObject([{ kind: 'newer' }])
  expect(await deliveryOf(id)).toMatchObject({ status: 'pending', attempts: [] })
})
