import fc from 'fast-check'
import { expect, test } from 'vitest'
import { nestsTooDeeply, scanJson } from '../../src/values/json-text.js'

const RUNS = { seed: 8841, numRuns: 300 }

const space = fc.constantFrom('', '', ' ', '\t', '\r\n  ')
const tricky = fc.constantFrom(...'{}[]:,"\\/*\0\u2028\u2029\u00a0\u0085\ufeff\ud800é😀a')
const string = fc.string({ unit: tricky, maxLength: 6 }).map((text) => JSON.stringify(text))
const scalar = fc.oneof(
  string,
  fc.constantFrom('null', 'true', 'false', '-0', '1.10', '9007199254740993', '1E+400', '"\\u0064\\/"'),
)
const padded = (text) => fc.tuple(space, text, space).map((parts) => parts.join(''))

/** Valid JSON text in every spelling, with no repeated names. */
const { value: jsonText } = fc.letrec((tie) => ({
  value: padded(fc.oneof({ maxDepth: 5 }, scalar, tie('array'), tie('object'))),
  array: fc.tuple(fc.array(tie('value'), { maxLength: 4 }), space).map(([items, gap]) => `[${items}${gap}]`),
  object: fc
    .uniqueArray(fc.tuple(padded(string), tie('value')), { maxLength: 4, selector: ([name]) => name.trim() })
    .map((members) => `{${members.map((member) => member.join(':'))}}`),
}))

const isContainer = (value) => typeof value === 'object' && value !== null
const depthOf = (value) => (isContainer(value) ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0)

function valuesAt(value, depth, path = []) {
  if (depth === 0) return [[path, value]]
  if (!isContainer(value)) return []
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value)
  return children.flatMap(([step, child]) => valuesAt(child, depth - 1, [...path, step]))
}

test('the values at a depth are those of JSON.parse, each as its own exact text', () => {
  const property = fc.property(jsonText, fc.nat(3), (text, depth) => {
    const found = []
    scanJson(text, { depth, maxDepth: 100 }, (path, valueText) => {
      expect(text).toContain(valueText)
      expect(valueText).toBe(valueText.trim())
      found.push([[...path], JSON.parse(valueText)])
    })
    expect(found).toEqual(valuesAt(JSON.parse(text), depth))
  })
  fc.assert(property, RUNS)
})

test('nesting is measured as JSON.parse sees it, whatever brackets strings hold', () => {
  const property = fc.property(jsonText, fc.nat(4), (text, maxDepth) => {
    expect(nestsTooDeeply(text, maxDepth)).toBe(depthOf(JSON.parse(text)) > maxDepth)
  })
  fc.assert(property, RUNS)
})

test('text that is not JSON is scanned to its end, and takes no room on the stack', () => {
  const property = fc.property(fc.string({ unit: tricky, maxLength: 40 }), (text) => {
    expect(scanJson(text, { depth: 1, maxDepth: 40 })).toBe(true)
  })
  fc.assert(property, RUNS)
  expect(nestsTooDeeply('['.repeat(1_000_000))).toBe(true)
})
