import { expect, test } from 'vitest'
import { rawJson } from '../../../src/index.js'
import { verify } from '../../../src/signatures/index.js'
import { onEachDatabase } from '../../support/databases.js'
import { openHarness } from '../../support/harness.js'
import { startReceiver } from '../../support/receiver.js'
import { openRouting, script } from '../../support/routing.js'

const BIG = '{"id": 9007199254740993, "price":1.10}'

onEachDatabase('transformations', (kind) => {
  test('the result is what is signed, and credentials stay on their own origin', async () => {
    const { hooks, endpoint, receiver, send, deliveryOf } = await openRouting(kind, {
      headers: { 'X-Key': 'private' },
    })
    const other = await startReceiver()
    await hooks.endpoints.update(endpoint.id, { url: receiver.url.replace('//', '//user:password@') })
    async function through(body, event = { data: rawJson(BIG) }, to = receiver) {
      await hooks.endpoints.update(endpoint.id, { transform: script(body) })
      const id = await send(event)
      const request = to.requests.pop()
      expect(
        verify({
          provider: 'timestamped',
          secrets: [endpoint.secret],
          headers: request.headers,
          body: request.body,
        }).ok,
      ).toBe(true)
      return { ...request, text: String(request.body), id }
    }

    const same = await through(
      `webhook.url += 'orders'; webhook.method = 'patch'; webhook.headers = { 'X-Type': webhook.eventType }`,
    )
    const credentials = { 'x-key': 'private', authorization: `Basic ${btoa('user:password')}` }
    expect(same).toMatchObject({
      path: '/orders',
      method: 'PATCH',
      headers: { ...credentials, 'x-type': 'order.paid' },
    })
    expect(same.text).toContain(`"data":${BIG}}`)

    const moved = await through(
      `webhook.payload = { text: webhook.url }; webhook.url = '${other.url}/in'`,
      undefined,
      other,
    )
    expect(moved.json()).toEqual({ text: `${receiver.url}/` })
    expect(Object.keys(moved.headers).filter((name) => name in credentials)).toEqual([])
    expect((await deliveryOf(moved.id)).attempts).toMatchObject([{ url: `${other.url}/in` }])

    const xml = { data: undefined, body: '<a/>', contentType: 'application/xml' }
    const form = `webhook.payload = 'a=1'; webhook.headers = { 'Content-Type': 'text/plain' }`
    for (const [body, event, text, type] of [
      [`webhook.payload += '<b/>'`, xml, '<a/><b/>', 'application/xml'],
      ['webhook.payload = { xml: webhook.payload }', xml, '{"xml":"<a/>"}', 'application/json'],
      [
        'webhook.payload = [webhook.payload.data.id, "9007199254740992"]',
        undefined,
        '[9007199254740993,"9007199254740992"]',
        'application/json',
      ],
      [form, undefined, 'a=1', 'text/plain'],
    ])
      expect(await through(body, event)).toMatchObject({ text, headers: { 'content-type': type } })
  })

  test('cancelling filters, and a fault is retried with the script as it is then', async () => {
    const faults = {
      'throw new Error("no total")': /no total/,
      'for (;;);': /500 ms/,
      'webhook.method = "GET"': /method/,
      'webhook.url = "nowhere"': /url/,
      'webhook.url = webhook.url.replace("//", "//a:b@")': /password/,
      'webhook.headers = { "X-Signature": "mine" }': /x-signature/i,
      'webhook.headers = { Host: "other" }': /host/i,
    }
    const cases = ['webhook.cancel = true', ...Object.keys(faults)]
    const transform = script(
      cases.map((code, n) => `if (webhook.payload.data === ${n}) { ${code} }`).join('\n'),
    )
    const { hooks, endpoint, receiver, publishMany, drain, advance, deliveryOf, fatesOf } = await openRouting(
      kind,
      { transform },
    )
    const [cancelled, ...ids] = await publishMany(cases.length)
    await drain()
    expect(await deliveryOf(cancelled)).toMatchObject({ status: 'filtered', attempts: [] })
    for (const [index, response] of Object.values(faults).entries()) {
      const attempts = [{ error: 'transform_error', response: expect.stringMatching(response) }]
      expect(await deliveryOf(ids[index])).toMatchObject({ status: 'pending', attempts })
    }
    expect(receiver.requests).toEqual([])
    await hooks.endpoints.update(endpoint.id, { transform: null })
    await advance('2m')
    expect(await fatesOf(ids)).toEqual(ids.map(() => 'succeeded'))
  })

  test('a batch that was formed before there was a script goes through it one by one', async () => {
    const { hooks, endpoint, receiver, publishMany, drain, advance } = await openRouting(kind, {
      batch: { size: 2 },
      answer: 503,
    })
    await publishMany(2)
    await drain()
    await hooks.endpoints.update(endpoint.id, {
      batch: null,
      transform: script('webhook.payload = webhook.payload.data'),
    })
    await advance('2m')
    expect(
      receiver.requests
        .slice(1)
        .map((request) => request.json())
        .sort(),
    ).toEqual([0, 1])
  })

  test("preview sends nothing, shows no credential, and keeps to what the caller's token allows", async () => {
    const transform = script(`webhook.headers = { 'X-Token': 'in-script' }`)
    const fields = {
      types: ['order.*'],
      channels: ['eu'],
      filter: { 'data.id': { $gt: 5 } },
      headers: { 'X-Key': 'private' },
      transform,
    }
    const { hooks, endpoint, receiver, publish, serve } = await openRouting(kind, fields)
    const { api } = await serve()
    const preview = (body, key) => api('POST', `/v1/endpoints/${endpoint.id}/preview`, body, { key })
    const typed = { type: 'order.paid', data: { id: 6 } }

    const shown = await preview(`{"type":"order.paid","data":${BIG}}`)
    expect(shown.body).toMatchObject({
      matches: true,
      request: { method: 'POST', headers: { 'x-token': 'in-script' } },
    })
    expect(shown.body.request.body).toContain(BIG)
    expect(shown.text).not.toMatch(/signature|private/)
    expect((await hooks.events.list()).data).toEqual([])
    for (const [body, answer] of [
      [
        { ...typed, type: 'refund.made' },
        { matches: false, reason: 'types' },
      ],
      [{ event: await publish(typed) }, { matches: false, reason: 'channels' }],
      [{ event: await publish({ ...typed, channels: ['eu'] }) }, { matches: true }],
      [
        { ...typed, data: {} },
        { matches: false, reason: 'filter' },
      ],
      [{ ...typed, data: {}, filter: null }, { matches: true }],
      [
        { ...typed, transform: script('webhook.cancel = true') },
        { matches: false, reason: 'cancelled' },
      ],
      [
        `{"type":"order.paid","data":[9007199254740992,9007199254740993],"filter":null,"transform":"${script('webhook.payload.id = 1')}"}`,
        { error: expect.stringContaining('cannot tell apart') },
      ],
      [{ ...typed, transform: 'function (' }, { error: expect.stringContaining('SyntaxError') }],
      [{ ...typed, filter: { type: { $like: 1 } } }, { code: 'invalid_input' }],
      [{}, { code: 'invalid_input' }],
      [{ event: await publish({ tenant: 'globex' }) }, { code: 'not_found' }],
    ])
      expect((await preview(body)).body, JSON.stringify(body)).toMatchObject(answer)

    const token = async (link) => (await hooks.portalLinks.create({ tenant: 'acme', ...link })).token
    const [plain, author] = [await token(), await token({ features: ['transform'] })]
    const withCode = { ...typed, transform: script('') }
    expect((await preview(typed, plain)).text).not.toContain('in-script')
    for (const [body, key, status] of [
      [typed, plain, 200],
      [withCode, plain, 403],
      [{ ...typed, filter: {} }, author, 403],
      [withCode, author, 200],
      [typed, await token({ readOnly: true }), 403],
      [typed, await token({ tenant: 'globex' }), 404],
    ])
      expect((await preview(body, key)).status).toBe(status)
    await hooks.endpoints.disable(endpoint.id, { locked: true })
    expect((await preview(withCode, author)).status).toBe(403)
    expect(receiver.requests).toEqual([])
  })
})

test('a changed URL must pass the address guard', async () => {
  const { hooks, publish, drain, deliveryOf } = await openHarness('sqlite', { dev: false })
  const inside = await startReceiver()
  // The script always changes the URL, so the endpoint's own is never dialled.
  const transform = script('webhook.url = webhook.payload.data')
  const { id } = await hooks.endpoints.create({ tenant: 'acme', url: 'https://acme.example/', transform })
  for (const data of [inside.url, inside.url.replace('http', 'https')]) {
    const event = await publish({ data })
    await drain()
    expect(await deliveryOf(event)).toMatchObject({ status: 'failed', lastError: 'blocked_address' })
    expect(await hooks.endpoints.preview(id, { event })).toEqual({
      matches: true,
      error: expect.stringMatching(/^url: /),
    })
  }
  expect(inside.requests).toEqual([])
})

test('a body in another charset is read rightly, and what is sent fits its label', async () => {
  const { hooks, drain } = await openHarness('sqlite')
  const receiver = await startReceiver()
  await hooks.sources.put('legacy', {
    provider: 'token',
    token: { header: 'X-Token' },
    secrets: ['a-long-enough-token'],
    dedupe: false,
  })
  const { id } = await hooks.endpoints.create({ source: 'legacy', url: receiver.url })
  const [latin, json, form] = [
    '; charset=ISO-8859-1',
    'application/json',
    'application/x-www-form-urlencoded',
  ]
  const xml = (encoding) => `<?xml version="1.0" encoding="${encoding}"?><a>Zoë</a>`
  const name = '{"name":"Zoë"}'

  for (const [type, text, code, sentType, sent] of [
    [json + latin, name, 'webhook.payload.n = 1', `${json}; charset=utf-8`, '{"name":"Zoë","n":1}'],
    [json + latin, name, '', json + latin, Buffer.from(name, 'latin1')],
    [json + latin, name, `webhook.headers['content-type'] = '${json}'`, json, name],
    ['text/xml', xml('ISO-8859-1'), `webhook.payload += ' '`, 'text/xml; charset=utf-8', `${xml('UTF-8')} `],
    [form + latin, 'name=Zo%EB', `webhook.payload += '&n=1'`, form + latin, 'name=Zo%EB&n=1'],
  ]) {
    await hooks.endpoints.update(id, { transform: script(code) })
    const headers = { 'content-type': type, 'x-token': 'a-long-enough-token' }
    const request = new Request('http://localhost/in/legacy', {
      method: 'POST',
      headers,
      body: Buffer.from(text, 'latin1'),
    })
    expect((await hooks.receive('legacy', request)).status).toBe(202)
    await drain()
    const arrived = receiver.requests.pop()
    expect([arrived.headers['content-type'], arrived.body]).toEqual([sentType, Buffer.from(sent)])
  }
})
