import { createHmac } from 'node:crypto'
import { type } from 'arktype'
import * as valibot from 'valibot'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { eventBody, openSource, secret } from '../../sources/support.js'
import { onEachDatabase } from '../../support/databases.js'
import { startProcess } from '../../support/processes.js'

/** A source with a handler for each entry of `handlers`. `seen[name]` has the events that it got, in order. */
async function openHandled(kind, options, handlers = { all: {} }) {
  const source = await openSource(kind, { door: 'receive', ...options })
  const seen = {}
  for (const [name, settings] of Object.entries(handlers)) {
    seen[name] = []
    source.hooks.handle({ source: 'shop', name, concurrency: 1, ...settings }, (event) =>
      seen[name].push(event),
    )
  }
  await source.drain()
  return { ...source, seen }
}

const FORM = { 'content-type': 'application/x-www-form-urlencoded' }

onEachDatabase('what handlers get', (kind) => {
  test('one body under two types is handled twice, and its retry is not', async () => {
    const signature = { header: 'x-signature', typeHeader: 'x-type' }
    const { post, drain, seen } = await openHandled(kind, { provider: 'hmac', source: { signature } })
    for (const type of ['order.deleted', 'customer.deleted', 'order.deleted'])
      await post('{"id":31}', { type })
    await drain()
    expect(seen.all.map(({ type }) => type).sort()).toEqual(['customer.deleted', 'order.deleted'])
  })

  test("Sentry's second resolve is handled, although its body is the first one's", async () => {
    const { post, advance, seen } = await openHandled(kind, { provider: 'sentry' })
    const actions = ['resolved', 'unresolved', 'resolved']
    for (const action of actions) {
      const reply = await post(JSON.stringify({ action, data: { id: 1 } }), { type: 'issue' })
      expect(reply.status).toBe(202)
      await advance('1m')
    }
    expect(seen.all.map((event) => event.json().action)).toEqual(actions)
  })

  test("GitHub's actions match patterns, and its form gives the payload", async () => {
    const handlers = { opened: { types: ['issues.opened'] }, any: { types: ['issues.*'] } }
    const { post, drain, seen } = await openHandled(kind, { provider: 'github' }, handlers)
    const payload = { action: 'opened', title: 'a+b & größe' }
    await post(String(new URLSearchParams({ payload: JSON.stringify(payload) })), {
      type: 'issues',
      headers: FORM,
    })
    await post('{"action":"closed"}', { type: 'issues' })
    await post('{"action":"opened"}', { type: 'pull_request' })
    await drain()
    expect(seen.opened.map((event) => [event.type, event.json()])).toEqual([['issues', payload]])
    expect(seen.any.map((event) => event.json().action).sort()).toEqual(['closed', 'opened'])
  })

  test("orders/* matches Shopify's order topics and no other", async () => {
    const { post, drain, seen } = await openHandled(
      kind,
      { provider: 'shopify' },
      { orders: { types: ['orders/*'] } },
    )
    for (const type of ['orders/paid', 'order_transactions/create', 'draft_orders/create'])
      await post('{}', { type })
    await drain()
    expect(seen.orders.map(({ type }) => type)).toEqual(['orders/paid'])
  })

  test('a byte-order mark, a charset and a charset that does not exist all give the type and the JSON', async () => {
    const handlers = { paid: { types: ['order.paid'], filter: { 'data.name': 'Zoë' } } }
    const { post, drain, seen } = await openHandled(
      kind,
      { provider: 'hmac', source: { signature: { header: 'S', idHeader: 'I' } } },
      handlers,
    )
    const text = '{"type":"order.paid","name":"Zoë"}'
    const bodies = {
      'utf-8': Buffer.from(`\ufeff${text}`),
      '"ISO-8859-1"': Buffer.from(text, 'latin1'),
      'iso_8859-1:1987': Buffer.from(text, 'latin1'),
      'utf-16le': Buffer.from(`\ufeff${text}`, 'utf16le'),
      utf8mb4: Buffer.from(text),
    }
    for (const [charset, body] of Object.entries(bodies))
      await post(body, { headers: { 'content-type': `application/json; charset=${charset}` } })
    await drain()
    expect(seen.paid.map((event) => event.json().name)).toEqual(Array(5).fill('Zoë'))
  })

  test("form() gives Mailgun's fields, URL-encoded or beside a large attachment", async () => {
    const { send, drain, seen, clock } = await openHandled(kind, { provider: 'mailgun' })
    const timestamp = String(Math.floor(clock.now() / 1000))
    const fieldsFor = (token) => ({
      subject: 'Größe & co',
      'body-plain': 'one\r\n\r\ntwo',
      empty: '',
      timestamp,
      token,
      signature: createHmac('sha256', secret)
        .update(timestamp + token)
        .digest('hex'),
    })
    const multipart = new FormData()
    multipart.set('attachment-1', new Blob([Buffer.alloc(2_200_000)]), 'photo.jpg')
    for (const [name, value] of Object.entries(fieldsFor('t2'))) multipart.set(name, value)
    for (const body of [new URLSearchParams(fieldsFor('t1')), multipart]) {
      expect((await send(body)).status).toBe(200)
      await drain()
    }
    expect(seen.all.map((event) => event.form())).toEqual([fieldsFor('t1'), fieldsFor('t2')])
  })

  test('a schema from Zod, Valibot or ArkType gives data, and a mismatch fails at once with its path', async () => {
    const handlers = {
      zod: { schema: z.object({ total: z.string().transform(Number) }) },
      valibot: {
        schema: valibot.object({ total: valibot.pipe(valibot.string(), valibot.transform(Number)) }),
      },
      arktype: { schema: type({ total: 'string.numeric.parse' }) },
    }
    const { post, drain, seen, hooks } = await openHandled(kind, { provider: 'github' }, handlers)
    await post('{"total":"12.5"}', { type: 'order' })
    const { id: event } = (await post('{"total":true}', { type: 'order' })).body
    await drain()
    expect(Object.values(seen)).toMatchObject(Array(3).fill([{ data: { total: 12.5 } }]))
    const failed = (await hooks.deliveries.list({ event, status: 'failed' })).data
    const details = await Promise.all(failed.map(({ id }) => hooks.deliveries.get(id)))
    expect(details.map((detail) => JSON.stringify(detail))).toEqual(
      Array(3).fill(expect.stringMatching(/does not fit the handler's schema: data\.total/)),
    )
  })

  test('one key with two types is a duplicate, and the log says so', async () => {
    const { post, logs } = await openHandled(kind)
    const { id } = (await post(eventBody('e1', 'order.paid'))).body
    await post(eventBody('e1', 'order.paid'))
    expect(logs).toEqual([])
    expect((await post(eventBody('e1', 'order.refunded'))).body).toEqual({ id, duplicate: true })
    expect(logs).toMatchObject([{ level: 'warn', message: expect.stringContaining('another type') }])
  })
})

test("the published types give a handler's data the type of its schema", async () => {
  const flags =
    '--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node'
  const args = [...flags.split(' '), 'test/destinations/handler/typed-usage.ts']
  const compiler = startProcess('node_modules/typescript/bin/tsc', args, { cwd: '.' })
  expect([await compiler.exited, compiler.stdout]).toEqual([0, []])
})
