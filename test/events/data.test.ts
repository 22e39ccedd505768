import { runInNewContext } from 'node:vm'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { jsonTextOf } from '../../src/events/data.js'
import { openWithEndpoint, refusal } from '../support/sending.js'

class Money {
  #cents = 5
  get cents() {
    return this.#cents
  }
}
class Row {
  id = 1
  paidAt = new Date(0)
  save = () => {}
}

test.each([
  ['data.tags: is a Set', { tags: new Set(['a']) }],
  ['data.m: is a Map', { m: new Map([['a', 1]]) }],
  ['data.m: is a Map', runInNewContext('({ m: new Map() })')],
  ['data.total: is NaN', { total: Number.NaN }],
  ['data.total: is NaN', { total: Object(Number.NaN) }],
  ['data.lines.1.price: is -Infinity', { lines: [{}, { price: -1 / 0 }] }],
  ['data.at: is an invalid Date', { at: new Date('never') }],
  ['data.id: is a BigInt', { id: 1n }],
  ['data: is an instance of RegExp', /a/],
  ['data.cause: is an Error', { cause: Object.assign(new TypeError('no'), { code: 1 }) }],
  ['data: is a Promise', Promise.resolve({})],
  ['data.bytes: is binary data (Uint8Array)', { bytes: new Uint8Array(2) }],
  ['data.bytes: is an instance of ArrayBuffer', { bytes: new ArrayBuffer(2) }],
  ['data.query: is an instance of URLSearchParams', { query: new URLSearchParams('a=1') }],
  ['data.price: is an instance of Money', { price: new Money() }],
  ['data.1: is undefined', [1, undefined]],
  ['data.0: is undefined', Array(1)],
  ['data.0: is a function', [() => {}]],
  ['data.total: is a function', { total: () => 5 }],
  ['data.0: is a symbol', [Symbol('a')]],
  ['data.row.total: is NaN', { row: { toJSON: () => ({ total: Number.NaN }) } }],
  ['data.tags: is a Set', Object.assign(new Row(), { tags: new Set() })],
])('what JSON would lose is refused: %s', (message, data) => {
  expect(() => jsonTextOf(data, 'data')).toThrow(message)
})

test.each([
  ['{"id":1,"paidAt":"1970-01-01T00:00:00.000Z"}', new Row()],
  ['{"a":null}', { a: null, b: undefined }],
  ['["https://a.example/"]', [new URL('https://a.example')]],
  ['["a"]', Object.assign(new Set(), { toJSON: () => ['a'] })],
  ['[{},{},{}]', [Object.create(null), new (class Empty {})(), runInNewContext('({})')]],
])('ordinary values are written: %s', (text, data) => {
  expect(jsonTextOf(data, 'data')).toBe(text)
})

test('no JSON value is refused', () => {
  const property = fc.property(fc.jsonValue(), (data) => jsonTextOf(data, 'data') === JSON.stringify(data))
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test('every call that takes data names the field, and stores nothing', async () => {
  const { hooks, endpoint } = await openWithEndpoint('sqlite')
  const sample = { type: 'order.paid', data: { tags: new Set(['a']) } }
  const event = { tenant: 'acme', ...sample }
  for (const [field, call] of [
    ['data.tags', () => hooks.publish(event)],
    ['events.1.data.tags', () => hooks.publishBatch({ events: [{ ...event, data: 1 }, event] })],
    ['data.tags', () => hooks.endpoints.test(endpoint.id, sample)],
    ['data.tags', () => hooks.endpoints.preview(endpoint.id, sample)],
    ['example.tags', () => hooks.eventTypes.put('order.paid', { example: sample.data })],
  ])
    await expect(call()).rejects.toMatchObject(refusal(field))
  expect((await hooks.events.list()).data).toEqual([])
})
