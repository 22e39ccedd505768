import { expect, test } from 'vitest'
import { z } from 'zod'
import { compileSchema } from '../../src/catalogue/json-schema/compile.js'

const Order = z.strictObject({
  email: z.email(),
  status: z.enum(['paid', 'open']),
  total: z.number().multipleOf(0.01),
  lines: z.array(z.object({ sku: z.string() })).nullable(),
})
const ORDER = { email: 'a@example.com', status: 'paid', total: 19.99, lines: [{ sku: 'a' }] }

test.each(['draft-7', 'draft-2020-12'])('a schema from Zod names the path at fault, in %s', (target) => {
  const check = compileSchema(z.toJSONSchema(Order, { target }))
  expect(check(ORDER)).toBeUndefined()
  expect(check([])).toEqual({ path: '', problem: 'must be object' })
  expect(check({ ...ORDER, email: 'a..b@example.com' }).path).toBe('email')
  expect(check({ ...ORDER, total: 19.995 }).path).toBe('total')
  expect(check({ ...ORDER, status: 'x' })).toEqual({
    path: 'status',
    problem: 'must be one of ["paid","open"]',
  })
  expect(check({ ...ORDER, lines: [{ sku: 'a' }, {}] })).toEqual({
    path: 'lines.1.sku',
    problem: 'is required',
  })
  expect(check({ ...ORDER, 'a/b': 1 })).toEqual({ path: 'a/b', problem: 'is not a known field' })
})

test.each([
  [{ prefixItems: [{ type: 'string' }], items: false }, ['a'], ['a', 1]],
  [{ items: [{ type: 'string' }], additionalItems: false }, ['a'], ['a', 1]],
  [{ allOf: [{ properties: { a: true } }], unevaluatedProperties: false }, { a: 1 }, { b: 1 }],
  [{ type: 'array', items: { $ref: '#' } }, [[[]]], [[1]]],
  [{ $ref: '#/definitions/a%20b', definitions: { 'a b': { const: 1 } } }, 1, 2],
  [{ $ref: '#one', $defs: { a: { $anchor: 'one', const: 1 } } }, 1, 2],
  [{ $id: 'https://example.com/a', $ref: 'b', $defs: { b: { $id: 'b', const: 1 } } }, 1, 2],
  [{ $schema: 'https://json-schema.org/draft-07/schema', id: 'a', 'x-note': 1, const: 1 }, 1, 2],
  [{ required: ['constructor'] }, { constructor: 1 }, {}],
  [{ pattern: '^a\\_\\d$' }, 'a_1', 'a_b'],
  [{ allOf: [{ pattern: '^\\p{L}' }, { pattern: '1$' }] }, 'é1', 'é2'],
  [{ pattern: '^[\\p{L}\\_]+$' }, 'abc', 'p{L}'],
  [{ pattern: '^[\\w-.]+\\@{.}$' }, 'a-b.c@{😀}', 'a,b@{a}'],
  [{ multipleOf: 0.01 }, 123456789.07, 1e-9],
  [{ multipleOf: 10000000 }, 3e21, 1],
  [
    {
      type: 'array',
      items: { $dynamicRef: '#item' },
      $defs: { item: { $dynamicAnchor: 'item', type: 'string' } },
    },
    ['a'],
    [[]],
  ],
  [{ if: { properties: { a: { const: 1 } } }, unevaluatedProperties: false }, { a: 1 }, { a: 2 }],
  [{ contains: { type: 'string' }, unevaluatedItems: false }, ['a'], ['a', 1]],
  [{ items: { contains: { const: 1 } } }, [[1], [1]], [[1], []]],
  [{ prefixItems: [true, true, { type: 'string' }], uniqueItems: true }, [1, 2], [1, 1]],
  [{ const: { valueOf: 1 } }, { valueOf: 1 }, { valueOf: 2 }],
  [{ type: 'string', nullable: true }, null, 1],
  [{ type: 'string', enum: ['x'], nullable: true }, null, 'y'],
  [{ $ref: '#/$defs/a', nullable: true, $defs: { a: { type: 'string' } } }, null, 1],
  [{ $ref: '#/components/a', components: { a: { const: 'x', nullable: true } } }, null, 'y'],
  [{ properties: { nullable: { const: true } } }, { nullable: true }, { nullable: null }],
  [{ format: 'date-time' }, '2026-03-01T12:00:00Z', 'yesterday'],
  [{ format: 'our-own', type: 'string' }, 'a', 1],
  [
    { uniqueItems: true },
    [1, '1', [1], { a: 1 }],
    [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
    ],
  ],
])('%j tells good data from bad', (schema, good, bad) => {
  const check = compileSchema(schema)
  expect(check(good)).toBeUndefined()
  expect(check(bad)).toEqual({ path: expect.any(String), problem: expect.any(String) })
})

test('true allows anything, and false nothing', () => {
  expect([compileSchema(true)(1), compileSchema(false)(1)]).toEqual([
    undefined,
    { path: '', problem: 'is not allowed' },
  ])
})

const nested = (depth) => (depth === 0 ? {} : { not: nested(depth - 1) })

test.each([
  ['schema: must be a JSON Schema', '{}'],
  ['schema.properties.a.type: must be one of', { properties: { a: { type: 'text' } } }],
  ['schema.properties.a.required: must be array', { properties: { a: { required: true } } }],
  ['schema.items.pattern: Invalid regular expression', { items: { pattern: '(' } }],
  ['schema.patternProperties: Invalid regular expression', { patternProperties: { '[': true } }],
  ['schema.$schema: must be', { $schema: 'http://json-schema.org/draft-04/schema#' }],
  ['schema.items.$ref: must refer to a part', { items: { $ref: 'https://example.com/a.json' } }],
  ['schema.items.$ref: must refer to a part', { items: { $ref: '#/$defs/absent' } }],
  ['schema.$ref: leads back to itself', { $ref: '#' }],
  [
    'schema.$defs.b.not.$ref: leads back',
    { $defs: { a: { $ref: '#/$defs/b' }, b: { not: { $ref: '#/$defs/a' } } } },
  ],
  ['leads back to itself', { $ref: 'urn:a:b', $defs: { a: { $id: 'urn:a:b', not: { $ref: '#' } } } }],
  ['schema.pattern: Invalid regular expression', { pattern: '\\Aabc\\z' }],
  ['schema.pattern: Invalid regular expression', { pattern: '^[[:alpha:]]+$' }],
  ['schema.properties: cannot use the name __proto__', JSON.parse('{"properties":{"__proto__":false}}')],
  [
    'schema.$defs.a.items.$dynamicRef: could mean more than one',
    {
      $defs: {
        a: { $id: 'a', $dynamicAnchor: 'x', items: { $dynamicRef: '#x' } },
        b: { $id: 'b', $dynamicAnchor: 'x' },
      },
    },
  ],
  ['schema.$async: is not supported', { $async: true }],
  ['schema: is larger than 128 KiB', { description: 'a'.repeat(140_000) }],
  ['is nested more than 64 levels deep', nested(64)],
])('refused: %s', (message, schema) => {
  expect(() => compileSchema(schema)).toThrow(message)
})

test('a catastrophic pattern is stopped, and the schema still works afterwards', () => {
  const check = compileSchema({ pattern: '^(a+)+$' })
  expect(check(`${'a'.repeat(60)}b`).problem).toBe('could not be checked against its schema in 250 ms')
  expect(check('aaa')).toBeUndefined()
})

test('references that double at each step are stopped', () => {
  const next = (step) => ({ $ref: `#/$defs/${step + 1}` })
  const steps = Array.from({ length: 50 }, (_, step) => ({ allOf: [next(step), next(step)] }))
  const check = compileSchema({ $ref: '#/$defs/0', $defs: { ...steps, 50: { type: 'number' } } })
  expect(check(1).problem).toMatch('could not be checked')
})

test('what is left unevaluated is named by its path', () => {
  const check = compileSchema({
    items: { unevaluatedProperties: { items: { type: 'string' } } },
    unevaluatedProperties: false,
  })
  expect(check({ 'a/b': 1 })).toEqual({ path: 'a/b', problem: 'is not a known field' })
  expect(check([{ a: ['x', 1] }])).toEqual({ path: '0.a.1', problem: 'must be string' })
})

test('uniqueItems reads each item a fixed number of times', () => {
  let reads = 0
  const items = Array.from({ length: 500 }, (_, id) => ({
    get id() {
      reads++
      return id
    },
  }))
  expect(compileSchema({ uniqueItems: true })(items)).toBeUndefined()
  expect(reads).toBeLessThanOrEqual(1000)
})
