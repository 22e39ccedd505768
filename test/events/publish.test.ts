import { expect, test } from 'vitest'
import { rawJson } from '../../src/index.js'
import { onEachDatabase } from '../support/databases.js'
import { openHarness } from '../support/harness.js'
import { openWithEndpoint, refusal, times } from '../support/sending.js'

const event = { tenant: 'acme', type: 'order.paid', data: {} }
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth)

onEachDatabase('publishing', (kind) => {
  test('an event goes to each endpoint of its tenant whose types match', async () => {
    const { hooks, receiver, addEndpoint, publish, drain } = await openWithEndpoint(kind)
    const patterns = { exact: ['order.paid'], family: ['order.*'], star: ['*'], two: ['user.*', 'order'] }
    for (const [name, types] of Object.entries({ ...patterns, literal: ['orde_.*', '%'] }))
      await addEndpoint({ url: `${receiver.url}/${name}`, types })
    await addEndpoint({ tenant: 'globex', url: `${receiver.url}/globex` })

    const expected = {
      'order.paid': ['/', '/exact', '/family', '/star'],
      'order.item.added': ['/', '/family', '/star'],
      order: ['/', '/star', '/two'],
      'orders.paid': ['/', '/star'],
      'Order.paid': ['/', '/star'],
    }
    for (const type of Object.keys(expected)) await publish({ type })
    const unheard = await publish({ tenant: 'nobody' })
    await drain()

    for (const [type, paths] of Object.entries(expected)) {
      const requests = receiver.requests.filter((request) => request.json().type === type)
      expect(requests.map(({ path }) => path).sort(), type).toEqual(paths)
    }
    expect(await hooks.events.get(unheard)).toMatchObject({ tenant: 'nobody' })
    expect((await hooks.deliveries.list({ event: unheard })).data).toEqual([])
  })

  test('a repeated key writes nothing and returns the first id, within its tenant', async () => {
    const { hooks, receiver, drain } = await openWithEndpoint(kind)
    const first = await hooks.publish({ ...event, key: 'k', data: 'first' })
    expect(first).toEqual({ id: expect.stringMatching(/^evt_/), duplicate: false })
    expect(await hooks.publish({ ...event, key: 'k', data: 'second' })).toEqual({ ...first, duplicate: true })
    expect(await hooks.publish({ ...event, key: 'k', tenant: 'globex' })).toMatchObject({ duplicate: false })

    const { data } = await hooks.publishBatch({ events: ['j', 'k', 'j'].map((key) => ({ ...event, key })) })
    expect(data.slice(1)).toEqual([first.id, data[0].id].map((id) => ({ id, duplicate: true })))
    await drain()
    expect(receiver.ids().sort()).toEqual([first.id, data[0].id])
    expect((await hooks.events.get(first.id)).body).toContain('"first"')
  })

  test('a key that two processes publish at once is stored once', async () => {
    const one = await openWithEndpoint(kind)
    const two = await openHarness(kind, { db: one.db, clock: one.clock })
    const results = await Promise.all(
      times(40, (n) => [one, two][n % 2].hooks.publish({ ...event, key: 'k' })),
    )
    expect(results.filter(({ duplicate }) => !duplicate)).toHaveLength(1)
    expect(new Set(results.map(({ id }) => id)).size).toBe(1)
    await one.drain()
    expect(one.receiver.ids()).toEqual([results[0].id])
  })

  test('the envelope is exact, with api_version only when it is given or configured', async () => {
    const { db, clock, receiver, send, now, drain } = await openWithEndpoint(kind)
    const versioned = await openHarness(kind, { db, clock, apiVersion: '2025-06' })
    const plain = await send({ data: { total: 5 } })
    const given = await send({ data: null, occurredAt: '2026-03-01T13:00:00+01:00', apiVersion: '2026-01' })
    const configured = await versioned.publish({ type: 'say "é"', data: 'x' })
    await drain()
    expect(receiver.requests.map(({ body }) => body.toString())).toEqual([
      `{"id":"${plain}","type":"order.paid","created":"${now()}","data":{"total":5}}`,
      `{"id":"${given}","type":"order.paid","created":"2026-03-01T12:00:00.000Z","api_version":"2026-01","data":null}`,
      `{"id":"${configured}","type":"say \\"é\\"","created":"${now()}","api_version":"2025-06","data":"x"}`,
    ])
  })

  test('data that came as JSON text keeps its bytes in storage, delivery and the API', async () => {
    const { hooks, serve, receiver, publish, drain } = await openWithEndpoint(kind)
    const { api } = await serve()
    const data = '{"z": 9007199254740993,\n "a":1.10,"2":"\\u0000\\ud800 é😀","1":1E400}'
    const text = `{"data": ${data} ,"tenant":"acme","type":"order.paid"}`
    const ids = [
      await publish({ data: rawJson(` ${data}\n`) }),
      (await api('POST', '/v1/events', text)).body.id,
      (await api('POST', '/v1/events/batch', `{"events":[${text}]}`)).body.data[0].id,
    ]
    await drain()
    for (const id of ids) {
      const { body } = receiver.requests[receiver.ids().indexOf(id)]
      expect(body.toString().split('"data":')[1]).toBe(`${data}}`)
      expect(await hooks.events.body(id)).toEqual(body)
      expect((await api('GET', `/v1/events/${id}/body`)).text).toBe(body.toString())
      expect((await api('GET', `/v1/events/${id}`)).body.body).toBe(body.toString())
    }
  })

  test('body and contentType are sent with no envelope', async () => {
    const { receiver, send } = await openWithEndpoint(kind)
    await send({ data: undefined, body: ' <a>é\0</a>\r\n', contentType: 'application/xml; charset=utf-8' })
    await send({ data: undefined, body: '', contentType: 'text/plain' })
    expect(receiver.requests.map(({ body, headers }) => [body.toString(), headers['content-type']])).toEqual([
      [' <a>é\0</a>\r\n', 'application/xml; charset=utf-8'],
      ['', 'text/plain'],
    ])
  })

  test('a payload may be 256 KiB and 100 levels deep, and no more', async () => {
    const { publish } = await openHarness(kind)
    const fits = 'é'.repeat(128 * 1024 - 1)
    await publish({ data: fits })
    await expect(publish({ data: `${fits}x` })).rejects.toMatchObject(refusal('data', 'too_large'))
    await expect(
      publish({ data: undefined, body: `${fits}xyz`, contentType: 'text/plain' }),
    ).rejects.toMatchObject(refusal('body', 'too_large'))
    await publish({ data: JSON.parse(nested(100)) })
    for (const depth of [101, 50_000]) {
      await expect(publish({ data: JSON.parse(nested(depth)) })).rejects.toThrow('more than 100 levels')
      expect(() => rawJson(nested(depth))).toThrow('more than 100 levels')
    }
  })

  test('bad input names its field, and takes its whole batch with it', async () => {
    const { hooks, publish } = await openHarness(kind)
    const circular = {}
    circular.self = circular
    for (const [field, fields] of [
      ['tenant', { tenant: ' ' }],
      ['type', { type: 'order\npaid' }],
      ['key', { key: 'a\0b' }],
      ['subject', { subject: '\ud800' }],
      ['payload', { payload: {} }],
      ['data', { data: undefined }],
      ['data', { data: 1n }],
      ['data', { data: circular }],
      ['data', { data: { inner: rawJson('1') } }],
      ['data', { body: 'x', contentType: 'text/plain' }],
      ['contentType', { data: undefined, body: 'x' }],
      ['contentType', { data: undefined, body: 'x', contentType: 'xml' }],
      ['occurredAt', { occurredAt: '2026-03-01T12:00:00' }],
      ['occurredAt', { occurredAt: new Date(Number.NaN) }],
    ]) {
      await expect(publish(fields), field).rejects.toMatchObject(refusal(field))
      await expect(hooks.publishBatch({ events: [event, { ...event, ...fields }] })).rejects.toMatchObject(
        refusal(`events.1.${field}`),
      )
    }
    await expect(hooks.publishBatch({ events: times(1001, () => event) })).rejects.toMatchObject(
      refusal('events'),
    )
    expect((await hooks.events.list()).data).toEqual([])
  })

  test('spaces around pasted names are dropped, but a key is kept as it is', async () => {
    const { hooks, send, fateOf } = await openWithEndpoint(kind, { tenant: ' acme', types: [' order.* \n'] })
    const id = await send({ tenant: 'acme\n', type: ' order.paid ', subject: ' 8841 ', key: ' k ' })
    expect(await fateOf(id)).toBe('succeeded')
    expect(await hooks.events.get(` ${id.toUpperCase()}\n`)).toMatchObject({
      id,
      tenant: 'acme',
      type: 'order.paid',
      subject: '8841',
      key: ' k ',
    })
  })
})
