import { describe, expect, test, vi } from 'vitest'
import { Incoming } from '../../src/signatures/request.js'
import { compileSource } from '../../src/sources/compile.js'
import { createTestHookwell } from '../../src/testing/index.js'
import { sourceOwner } from '../../src/values/owner.js'
import { form } from '../signatures/requests.js'
import { openSource, secret } from './support.js'

/** `written` lists the events as they were handed to the store. */
async function open(provider, source) {
  const opened = await openSource('sqlite', { db: ':memory:', door: 'receive', provider, source })
  const write = vi.spyOn(opened.engine.context.writer, 'write')
  return { ...opened, written: () => write.mock.calls.flatMap(([events]) => events) }
}
const signature = { header: 'S' }

describe('keys', () => {
  test("a named provider's key and type do not depend on the declared charset", async () => {
    const { post, stored, written } = await open('lemonsqueezy')
    const body = '{"meta":{"event_name":"order_created","webhook_id":"w"},"data":{"name":"José"}}'
    for (const charset of ['utf-16le', 'utf-8', 'iso-8859-1', 'koi8-r']) {
      const headers = { 'content-type': `application/json; charset=${charset}` }
      await post(body, { type: 'order_refunded', headers })
    }
    expect(written().map(({ type }) => type)).toEqual(Array(4).fill('order_created'))
    expect(await stored()).toHaveLength(1)
  })

  test("a named provider's batch is split whatever charset it declares", async () => {
    const { post, stored } = await open('quickbooks')
    for (const charset of ['utf-16le', 'utf-8'])
      await post('[{"id":"a"},{"id":"b"}]', {
        headers: { 'content-type': `application/json; charset=${charset}` },
      })
    expect((await stored()).map(({ key }) => key).sort()).toEqual(['a', 'b'])
  })

  test('one body under two types is two events', async () => {
    const { post } = await open('hmac', { signature: { header: 'S', typeHeader: 'T' } })
    const statuses = []
    for (const type of ['order.deleted', 'customer.deleted', 'order.deleted'])
      statuses.push((await post('{"id":31}', { type })).status)
    expect(statuses).toEqual([202, 202, 200])
  })

  test("WooCommerce's events may share a delivery id or a body, and are still told apart", async () => {
    const { post, stored } = await open('woocommerce')
    for (const [body, id] of [
      ['{"id":1}', 'a'],
      ['{"id":2}', 'a'],
      ['{"id":1}', 'b'],
      ['{"id":1}', 'a'],
    ]) {
      await post(body, { id, type: 'order.deleted' })
    }
    expect(await stored()).toHaveLength(3)
  })

  test.each([
    ['lemonsqueezy', (retry, id) => `{"meta":{"webhook_id":"${retry}"},"data":{"id":${id}}}`],
    ['docusign', (retry, id) => `{"retryCount":${retry},"data":{"id":${id}}}`],
  ])('what %s changes on a retry is no part of the key', async (provider, body) => {
    const { post, stored } = await open(provider)
    for (const text of [
      body(0, '9007199254740992'),
      body(1, '9007199254740992'),
      body(0, '9007199254740993'),
    ])
      await post(text)
    expect(await stored()).toHaveLength(2)
  })
})

describe('bodies and headers as they come', () => {
  test.each([
    ['{"action":"opened"}', {}, 'opened'],
    ['{"issue":{"action":"no"},"action":"opened"}', {}, 'opened'],
    [`payload=${encodeURIComponent('{"action":"opened"}')}`, form, 'opened'],
    ['{"issue":{"action":"no"}}', {}, undefined],
  ])("GitHub's action in %s", async (body, headers, action) => {
    const { post, written } = await open('github')
    await post(body, { type: 'issues', headers })
    expect([written()[0].type, written()[0].metadata?.action]).toEqual(['issues', action])
  })

  test.each([
    [Buffer.from('\ufeff{"type":"é"}'), 'application/json'],
    [Buffer.from('{"type":"é"}', 'latin1'), 'application/json; charset="ISO-8859-1"'],
    [Buffer.from('\ufeff{"type":"é"}', 'utf16le'), 'application/json;charset=utf-16'],
    [Buffer.from('{"type":"é"}'), 'application/json; charset=nonsense'],
  ])('the type is read from body %#, as %s', async (body, type) => {
    const { post, written } = await open('hmac', { signature })
    await post(body, { headers: { 'content-type': type } })
    expect(written()).toMatchObject([{ type: 'é', body }])
  })

  test.each(['windows-1252', 'ISO-8859-1'])(
    '%s has the euro sign and curly quotes, for a handler too',
    async (charset) => {
      const { post, hooks, drain } = await open('hmac', { signature })
      const seen = []
      hooks.handle({ source: 'shop', name: 'all' }, (event) => seen.push(event.type, event.json().type))
      const body = Buffer.from('{"type":"\x80\x93\xe9"}', 'latin1')
      await post(body, { headers: { 'content-type': `application/json; charset=${charset}` } })
      await drain()
      expect(seen).toEqual(['€“é', '€“é'])
    },
  )

  test('only a real coding is refused', async () => {
    const { post } = await open('github')
    for (const [coding, status] of [
      ['UTF-8', 202],
      ['none', 202],
      ['GZIP', 415],
      ['identity, br', 415],
    ]) {
      expect((await post('{}', { headers: { 'content-encoding': coding } })).status, coding).toBe(status)
    }
  })

  test("Shopify's large body, test header and long id are kept", async () => {
    const { post, stored } = await open('shopify', { subjectField: 'order.id' })
    const body = `{"note":"\\"1 ${'x'.repeat(1_500_000)}","order":{"id":820982911946154508}}`
    await post(body, { headers: { 'x-shopify-test': 'true' } })
    expect(await stored()).toMatchObject([
      { subject: '820982911946154508', headers: { 'x-shopify-test': 'true' } },
    ])
  })

  test("Twilio's incoming messages and calls have types", async () => {
    const { post, written } = await open('twilio')
    for (const body of ['SmsStatus=received', 'CallStatus=ringing']) await post(body, { headers: form })
    expect(written().map(({ type }) => type)).toEqual(['received', 'ringing'])
  })

  test("Twilio's Event Streams are split by id", async () => {
    const hooks = await createTestHookwell()
    await hooks.sources.put('t', { provider: 'twilio', secrets: [secret] })
    await hooks.receive(
      't',
      hooks.signedRequest('t', {
        body: [
          { id: 'a', type: 'x' },
          { id: 'b', type: 'y' },
        ],
      }),
    )
    const { data } = await hooks.events.list({ source: 't' })
    await hooks.close()
    expect(data.map(({ key, type }) => key + type).sort()).toEqual(['ax', 'by'])
  })

  test('opening the URL leaves a signature failure as the latest rejection, but a signed GET shows', async () => {
    const { send, hooks } = await open('twilio')
    const latest = async () => (await hooks.sources.get('shop')).lastRejection.code
    await send('{}')
    expect([(await send(undefined, {}, { method: 'GET' })).status, await latest()]).toEqual([
      405,
      'signature_missing',
    ])
    await send(undefined, { 'x-twilio-signature': 'x' }, { method: 'GET' })
    expect(await latest()).toBe('method_not_allowed')
  })
})

describe('any sender', () => {
  test('items keep their bytes, and have their own id, type and subject', async () => {
    const fields = { itemsField: 'dätä.list', idField: 'id', typeField: 'is.a', subjectField: 'user' }
    const { post, written, hooks } = await open('hmac', { signature, ...fields })
    const items = [
      '{"id": 9007199254740993, "is":{"a":"x"}, "user":7, "n":1.10}',
      '{"s":"é]\\"" }',
      '{"s":"é]\\"" }',
    ]
    const body = `\ufeff{"dätä":{"list":[0]},"list":[1],"user":"all","is":{"a":"y"},"dätä":{"list":[ ${items.join(' ,\n')} ]}}`
    expect([(await post(body)).status, (await post(body)).status]).toEqual([202, 200])
    expect(
      written()
        .slice(0, 3)
        .map(({ body, type, subject }) => [String(body), type, subject]),
    ).toEqual([
      [items[0], 'x', '7'],
      [items[1], 'y', 'all'],
      [items[2], 'y', 'all'],
    ])
    expect(written()[0].key.split('\n')[0]).toBe('9007199254740993')
    expect((await hooks.events.list({ source: 'shop' })).data).toHaveLength(3)
    expect(await hooks.sources.get('shop')).toMatchObject(fields)
  })

  test('a body with no items at the path is stored whole', async () => {
    const { post, written } = await open('hmac', { signature, itemsField: 'list', idField: 'id' })
    const bodies = ['{"id":1,"list":[]}', '{"id":1,"list":1}', 'text']
    for (const body of bodies) expect((await post(body)).status).toBe(202)
    expect(written().map(({ body }) => String(body))).toEqual(bodies)
  })

  test('a token source reads a form, gives its own reply and answers probes', async () => {
    const reply = { status: 201, body: 'OK' }
    const { send, written } = await open('token', {
      idField: 'data.id',
      typeField: 'kind',
      reply,
      probes: true,
    })
    const headers = { ...form, 'x-acme-token': `bearer  ${secret}` }
    for (const _ of ['new', 'repeated'])
      expect(await send('kind=k&data%5Bid%5D=5', headers)).toMatchObject({ status: 201, text: 'OK' })
    for (const method of ['GET', 'HEAD'])
      expect(await send(undefined, {}, { method })).toMatchObject({ status: 200, text: '' })
    for (const wrong of [secret, 'Bearer', `Bearer ${secret}x`])
      expect((await send('{}', { 'x-acme-token': wrong })).status).toBe(401)
    expect(written().map(({ key, type }) => key.split('\n')[0] + type)).toEqual(['5k', '5k'])
  })

  test('a Basic source asks for credentials', async () => {
    const { send } = await open('token', { token: { basic: true }, secrets: ['zoë:a:b'] })
    expect((await send('{}')).headers.get('www-authenticate')).toMatch(/^Basic /)
    expect(
      (await send('{}', { authorization: `Basic ${Buffer.from('zoë:a:b').toString('base64')}` })).status,
    ).toBe(202)
  })

  test('null means absent, and a setting that cannot work names its field', async () => {
    const { hooks } = await open('stripe')
    const put = (fields) =>
      hooks.sources.put('a', { provider: 'hmac', secrets: [secret], signature, ...fields })
    const absent = {
      description: null,
      token: null,
      idField: null,
      reply: null,
      tolerance: null,
      allowIps: null,
      maxBytes: null,
    }
    const saved = await put({
      ...absent,
      dedupe: null,
      verifyToken: null,
      signature: { header: 'S', signed: null },
    })
    expect(saved).toMatchObject({ ...absent, dedupe: true })
    const token = { provider: 'token', signature: null }
    for (const [fields, field] of [
      [{ idField: 'a..b' }, 'idField'],
      [{ subjectField: 'items[0].id' }, 'subjectField'],
      [{ reply: { status: 302 } }, 'reply.status'],
      [{ reply: { status: 204, body: 'x' } }, 'reply.body'],
      [{ provider: 'stripe', signature: null, idField: 'id' }, 'idField'],
      [token, 'token'],
      [{ ...token, token: { header: 'X Token' } }, 'token.header'],
      [{ ...token, token: { basic: true } }, 'secrets.0'],
      [{ provider: 'Google Pub/Sub', signature: null, secrets: ['a@b.example'] }, 'audience'],
      [{ provider: 'AWS SNS', signature: null }, 'secrets.0'],
    ]) {
      await expect(put(fields)).rejects.toMatchObject({ code: 'invalid_input', field })
    }
  })
})

test("a provider of the user's own decides, and a result that it forgot lets nobody in", async () => {
  const request = new Incoming({
    method: 'POST',
    url: 'https://a.example/in/a',
    headers: {},
    body: Buffer.from('{}'),
  })
  const check = (verify) =>
    compileSource(
      sourceOwner('a'),
      { settings: { provider: 'custom' }, secrets: { secrets: [] } },
      { verify },
    ).verifier.check(request, 0)
  expect(await check(async ({ body }) => ({ ok: true, key: body.fill(0).length, type: 't' }))).toEqual({
    kind: 'event',
    key: '2',
    type: 't',
  })
  expect(String(request.body)).toBe('{}')
  expect(await check(() => ({ ok: true, handshake: { status: 204 } }))).toEqual({
    kind: 'handshake',
    reply: { status: 204 },
  })
  expect(await check(() => ({ ok: false, reason: 'No' }))).toEqual({
    kind: 'rejected',
    code: 'signature_mismatch',
    hint: 'No',
  })
  await expect(check(async () => {})).rejects.toThrow(/must return/)
})
