import fc from 'fast-check'
import sift from 'sift'
import { expect, test } from 'vitest'
import { compileFilter } from '../../src/routing/filter.js'

const EVENT = {
  type: 'order.paid',
  subject: null,
  channels: ['eu', 'vip'],
  account: 'shop-1',
  headers: { 'x-github-event': 'push', 'X-Mixed.Case': 'yes' },
  data: {
    region: 'eu',
    total: 120,
    note: null,
    customer: { tier: 'gold', since: '2024-05-01' },
    lines: [{ sku: 'a', count: 1 }, { sku: 'b' }],
  },
}

test.each([
  [{}, true],
  [{ 'data.region': 'eu', 'data.total': { $gte: 100 } }, true],
  [{ 'data.region': 'eu', 'data.total': { $gte: 100, $lt: 120 } }, false],
  [{ ' data.region ': 'eu' }, true],
  [{ 'data.total': '120' }, false],
  [{ 'data.total': { $gt: '1' } }, false],
  [{ 'data.note': { $lte: 0 } }, false],
  [{ 'data.customer.since': { $lt: '2025' } }, true],
  [{ data: { customer: { tier: 'gold' } } }, true],
  [{ 'data.customer': { $eq: { tier: 'gold' } } }, false],
  [{ 'data.customer': { $eq: { since: '2024-05-01', tier: 'gold' } } }, true],
  [{ type: { $startsWith: 'order.' } }, true],
  [{ 'data.total': { $startsWith: '1' } }, false],
  [{ type: { $not: { $startsWith: 'order.' } } }, false],
  [{ $not: { account: 'shop-2' } }, true],
  [{ $or: [{ account: 'shop-2' }, { $and: [{ channels: 'vip' }, { channels: 'eu' }] }] }, true],
  [{ type: { $or: ['order.sent', 'order.paid'] } }, true],
  [{ channels: { $in: ['us', 'eu'] } }, true],
  [{ channels: { $nin: ['us', 'eu'] } }, false],
  [{ channels: { $in: [] } }, false],
  [{ channels: ['eu', 'vip'] }, true],
  [{ 'data.lines.sku': 'b' }, true],
  [{ 'data.lines.sku': { $ne: 'b' } }, false],
  [{ 'data.lines.0.sku': 'b' }, false],
  [{ 'data.lines.count': { $exists: true } }, true],
  [{ 'data.note': { $exists: true } }, true],
  [{ 'data.missing': null, 'data.note': null, subject: null }, true],
  [{ subject: { $exists: true } }, false],
  [{ 'headers.X-GitHub-Event': 'push', headers: { 'x-mixed.case': 'yes' } }, true],
])('%j gives %s', (filter, matches) => {
  expect(compileFilter(filter)(EVENT)).toBe(matches)
})

const SHAPES = {
  items: [{ sku: 'A', tags: ['x'] }, { sku: 'B' }],
  grid: [[1, 2], [3]],
  prices: { eu: { net: 5 }, us: { net: 7 } },
  'a.b': 1,
  c: { 'd.e': { f: 2 }, $in: 3 },
  'tags[]': 'literal',
  'rows[0]': 'literal',
  rows: ['item'],
  stars: { '*': 1, other: 2 },
}

test.each([
  ['data.items.$.sku', 'B', 'C'],
  ['data.items.$[].sku', 'B', 'C'],
  ['data.items.*.sku', 'B', 'C'],
  ['data.items[*].sku', 'B', 'C'],
  ['data.items[].sku', 'B', 'C'],
  ['data.items[0].sku', 'A', 'B'],
  ['data.items.[1].sku', 'B', 'A'],
  ['data.items[-1].sku', 'B', 'A'],
  ['data.items[0][tags][0]', 'x', 'A'],
  ['data.grid[1][0]', 3, 1],
  ['data.prices.*.net', 7, 6],
  ['data.a\\.b', 1, 2],
  ['data["a.b"]', 1, 2],
  ["data.c['d.e'].f", 2, 1],
  ['data.c["$in"]', 3, 1],
  ['data.tags[]', 'literal', 'x'],
  ['data.rows[0]', 'literal', 'item'],
  ['data.stars.*', 1, 2],
  ['headers["X-Mixed.Case"]', 'yes', 'no'],
])('the path %s finds %j and not %j', (path, found, other) => {
  const matches = (value) => compileFilter({ [path]: value })({ ...EVENT, data: SHAPES })
  expect([matches(found), matches(other)]).toEqual([true, false])
})

test('a nested object can name a key with a dot in it', () => {
  expect(compileFilter({ data: { 'a\\.b': 1 } })({ data: SHAPES })).toBe(true)
})

test('$eq reads its operand no more for many items than for one', () => {
  function readsFor(length) {
    let reads = 0
    const wide = Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [`k${index}`, 1]))
    const ownKeys = (target) => ++reads && Reflect.ownKeys(target)
    const matches = compileFilter({ 'data.items': { $eq: new Proxy(wide, { ownKeys }) } })
    const items = Array(length).fill({})
    expect([matches({ data: { items } }), matches({ data: { items: [...items, wide] } })]).toEqual([
      false,
      true,
    ])
    return reads
  }
  expect(readsFor(500)).toBe(readsFor(1))
})

test('inherited properties are absent, and own ones of the same name are found', () => {
  const paths = 'data.constructor data.constructor.name data.toString data.lines.length data.region.length'
  for (const path of [...paths.split(' '), 'data.region.0', 'data.lines.map', 'headers.constructor']) {
    expect(compileFilter({ [path]: { $exists: true } })(EVENT), path).toBe(false)
  }
  expect(compileFilter({ 'data.constructor': 'Ferrari' })({ data: { constructor: 'Ferrari' } })).toBe(true)
})

test('a body that is not JSON has no data', () => {
  const event = { ...EVENT, data: undefined, headers: undefined }
  expect(compileFilter({ 'data.region': 'eu' })(event)).toBe(false)
  expect(compileFilter({ data: { $exists: false }, 'headers.a': { $ne: 'b' } })(event)).toBe(true)
})

test('only the fields that are needed are read', () => {
  class Lazy {
    get type() {
      return 'order.paid'
    }
    get data() {
      throw new Error('parsed')
    }
  }
  expect(compileFilter({ type: 'order.paid' })(new Lazy())).toBe(true)
  expect(compileFilter({ type: 'order.sent', 'data.region': 'eu' })(new Lazy())).toBe(false)
})

const nested = (depth) => (depth === 0 ? { type: 'a' } : { $not: nested(depth - 1) })
const many = (length, item) => Array.from({ length }, (_, index) => item(index))

test.each([
  ['filter: must be an object', []],
  ['filter: must be an object', '{"type":"a"}'],
  ['filter.region: must begin with one of type', { region: 'eu' }],
  ['filter.constructor: must begin with one of type', { constructor: 'a' }],
  ['filter.data.__proto__.a: cannot use', { 'data.__proto__.a': 1 }],
  ['filter.data.__proto__: cannot use', JSON.parse('{"data":{"__proto__":{"a":1}}}')],
  ['filter.data..a: has an empty name', { 'data..a': 1 }],
  ['filter.data.a.$gt: has an operator in its path', { 'data.a.$gt': 1 }],
  ['filter.type.length: type has no fields', { 'type.length': 1 }],
  ['filter.headers: must name a header', { headers: 'a' }],
  ['filter.$where: is not an operator', { $where: 'true' }],
  ['filter.$or.1.type.$regex: is not an operator', { $or: [{ type: 'a' }, { type: { $regex: 'a' } }] }],
  ['filter.$eq: must be inside a field', { $eq: 1 }],
  ['filter.$or: must hold at least one', { $or: [] }],
  ['filter.$or.0: must hold at least one', { $or: [{}] }],
  ['filter.$and.0: must be an object', { $and: ['a'] }],
  ['filter.type.$in: must be a list', { type: { $in: 'a' } }],
  ['filter.type.$gt: must be a number or text', { type: { $gt: null } }],
  ['filter.type.$exists: must be true or false', { type: { $exists: 'false' } }],
  ['filter.type.$startsWith: must be text', { type: { $startsWith: 1 } }],
  ['filter.type: must be JSON', { type: undefined }],
  ['filter.type: must be JSON', { type: /a/ }],
  ['filter.type: must be JSON', { type: () => true }],
  ['filter.data.a: must be JSON', { 'data.a': { $gt: 1, [Symbol('lt')]: 5 } }],
  ['write data.items.sku for any item', { 'data.items[?(@.sku)]': 'A' }],
  ['write data.items.sku for any item', { 'data.items[0:2].sku': 'A' }],
  ['filter.data.id: holds a number beyond 2^53', { 'data.id': 2 ** 53 }],
  ['filter: is larger than 32 KiB', { type: 'a'.repeat(33_000) }],
  ['is nested more than 16 levels deep', nested(16)],
  ['filter.type.$in: has more than 1000 items', { type: { $in: many(1001, String) } }],
  ['filter: has more than 50 conditions', { $or: many(51, (index) => ({ 'data.a': index })) }],
  ['filter: has more than 50 conditions', { data: { $in: many(51, (index) => [index]) } }],
])('refused: %s', (message, filter) => {
  expect(() => compileFilter(filter)).toThrow(message)
})

test('it agrees with sift, another implementation of the notation', () => {
  const scalar = fc.constantFrom(0, 1, 2, 'a', 'b', true, null)
  const value = fc.oneof(scalar, fc.array(scalar, { maxLength: 3 }))
  const record = (model) => fc.record(model, { requiredKeys: [], noNullPrototype: true })
  const data = record({ a: value, b: record({ c: value }) })
  const operator = (names, operand) =>
    fc.tuple(fc.constantFrom(...names), operand).map(([name, given]) => ({ [name]: given }))
  const condition = operator(
    ['data.a', 'data.b.c'],
    fc.oneof(
      value,
      operator(['$eq', '$ne'], value),
      operator(['$in', '$nin'], fc.array(scalar, { maxLength: 3 })),
      operator(['$gt', '$gte', '$lt', '$lte'], fc.constantFrom(1, 'a')),
      operator(['$exists'], fc.boolean()),
    ),
  )
  const filters = fc.oneof(condition, operator(['$and', '$or'], fc.tuple(condition, condition)))
  fc.assert(
    fc.property(filters, data, (filter, data) => compileFilter(filter)({ data }) === sift(filter)({ data })),
    { seed: 1, numRuns: 2000 },
  )
})
