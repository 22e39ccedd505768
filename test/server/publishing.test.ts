import { expect, test } from 'vitest'
import { onEachDatabase } from '../support/databases.js'
import { startReceiver } from '../support/receiver.js'
import { openInMemory, openServer } from './support.js'

const event = { tenant: 'acme', type: 'order.paid', data: {} }
const PAYLOADS = [
  '{"z": 9007199254740993, "a":1.10,\n"1":"\\u0000\\ud800","data":{"data":"}]\\"東京\u2028"},"z":1E400}',
  '[ ]',
  '-0.0',
  'null',
  '"text"',
]
const withData = (data) => `{ "tenant":"acme", "d\\u0061ta" : ${data} ,"type":"t"}`

onEachDatabase('publishing over HTTP', (kind) => {
  test('data keeps its bytes, singly and in batches, in the API and in the delivery', async () => {
    const { api, hooks, drain } = await openServer(kind)
    const receiver = await startReceiver()
    await hooks.endpoints.create({ tenant: 'acme', url: receiver.url, ordered: true })
    const receipts = []
    for (const data of PAYLOADS) receipts.push((await api('POST', '/v1/events', withData(data))).body)
    const batch = await api('POST', '/v1/events/batch', `{"events":[${PAYLOADS.map(withData)}]}`)
    expect(batch.status).toBe(202)
    await drain()
    for (const [index, { id }] of [...receipts, ...batch.body.data].entries()) {
      const { text } = await api('GET', `/v1/events/${id}/body`)
      expect(text.slice(text.indexOf('"data":'))).toBe(`"data":${PAYLOADS[index % PAYLOADS.length]}}`)
      expect((await api('GET', `/v1/events/${id}`)).body.body).toBe(text)
      expect(receiver.requests[index].body.toString()).toBe(text)
    }
    await api('PUT', '/v1/event-types/t', `{"example":${PAYLOADS[0]}}`)
    expect((await api('GET', '/v1/event-types')).text).toContain(PAYLOADS[0])
  })

  test('Idempotency-Key sets the key, and a repeat is 200 with the first id', async () => {
    const { api } = await openServer(kind)
    const headers = { 'Idempotency-Key': 'k1' }
    const first = await api('POST', '/v1/events', event, { headers })
    expect(first).toMatchObject({ status: 202, body: { duplicate: false } })
    const repeat = { status: 200, body: { id: first.body.id, duplicate: true } }
    expect(await api('POST', '/v1/events', event, { headers })).toMatchObject(repeat)
    expect(await api('POST', '/v1/events', { ...event, key: 'k1' })).toMatchObject(repeat)
    expect((await api('POST', '/v1/events', { ...event, key: 'k2' }, { headers })).body.field).toBe('key')
    expect((await api('POST', '/v1/events/batch', { events: [event] }, { headers })).body.field).toBe(
      'Idempotency-Key',
    )
  })

  test('a batch holds up to 1,000 events, all or nothing', async () => {
    const { api } = await openServer(kind)
    const batch = (events) => api('POST', '/v1/events/batch', { events })
    expect((await batch([event, { ...event, type: '' }])).body).toMatchObject({
      status: 400,
      field: 'events.1.type',
    })
    const large = { ...event, data: 'x'.repeat(256 * 1024) }
    expect((await batch([event, large])).body).toMatchObject({ status: 413, field: 'events.1.data' })
    expect((await batch(Array(1001).fill(event))).body).toMatchObject({ status: 400, field: 'events' })
    expect((await api('GET', '/v1/events')).body.data).toEqual([])
    expect((await batch(Array(1000).fill(event))).body.data).toHaveLength(1000)
  })
})

test('a payload of 256 KiB passes, however JSON spells it, and a byte more is 413', async () => {
  const { api } = await openInMemory()
  const publish = (body) =>
    api('POST', '/v1/events', { tenant: 'acme', type: 't', contentType: 'text/html', body })
  const { id } = (await publish('\u0001'.repeat(256 * 1024))).body
  expect(Object.fromEntries((await api('GET', `/v1/events/${id}/body`)).headers)).toMatchObject({
    'content-disposition': 'attachment',
    'content-type': 'application/octet-stream',
    'x-content-type-options': 'nosniff',
  })
  expect((await publish('x'.repeat(256 * 1024 + 1))).body).toMatchObject({ status: 413, code: 'too_large' })
  expect((await publish('x'.repeat(3_000_000))).body).toMatchObject({ status: 413, code: 'too_large' })
})

test('data may nest 100 levels and hold long lists', async () => {
  const { api } = await openInMemory()
  const nested = (depth) => withData('['.repeat(depth) + ']'.repeat(depth))
  expect((await api('POST', '/v1/events/batch', `{"events":[${nested(100)}]}`)).status).toBe(202)
  expect((await api('POST', '/v1/events', nested(101))).body).toMatchObject({ status: 400, field: 'data' })
  expect((await api('POST', '/v1/events', { ...event, data: Array(50_000).fill(0) })).status).toBe(202)
})
