import { invalidInput } from '../errors.js'

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/**
 * Refuses a value that is too large or too deep, or that would change on being stored as JSON. A
 * filter's `undefined`, for example, would be dropped, and the filter would then let everything pass.
 */
export function checkJson(
  root: unknown,
  field: string,
  { maxBytes, maxDepth, symbolKeys }: { maxBytes: number; maxDepth: number; symbolKeys: 'refuse' | 'ignore' },
): void {
  let bytes = 0

  function visit(value: unknown, place: string, depth: number): void {
    const isPlain = isObject(value) && [null, Object.prototype].includes(Object.getPrototypeOf(value))
    if (isPlain || Array.isArray(value)) {
      if (depth === maxDepth) throw invalidInput(place, `is nested more than ${maxDepth} levels deep`)
      if (symbolKeys === 'refuse' && Object.getOwnPropertySymbols(value).length > 0)
        throw invalidInput(place, 'must be JSON, which has no symbols for keys')
      count(2)
      for (const [key, item] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
        count(typeof key === 'string' ? Buffer.byteLength(key) + 4 : 1)
        visit(item, `${place}.${key}`, depth + 1)
      }
    } else if (typeof value === 'string') count(Buffer.byteLength(value) + 2)
    else if (value === null || typeof value === 'boolean' || Number.isFinite(value)) count(`${value}`.length)
    else
      throw invalidInput(place, 'must be JSON: text, a number, true, false, null, a list or a plain object')
  }

  function count(more: number): void {
    bytes += more
    if (bytes > maxBytes) throw invalidInput(field, `is larger than ${maxBytes / 1024} KiB`)
  }

  visit(root, field, 0)
}

/**
 * Tests for equality with a JSON value, in which the order of an object's keys does not matter. A test
 * takes time by the size of what it is given, however large `expected` is.
 */
export function jsonMatcher(expected: unknown): (actual: unknown) => boolean {
  if (Array.isArray(expected)) {
    const items = expected.map(jsonMatcher)
    return (actual) =>
      Array.isArray(actual) &&
      actual.length === items.length &&
      items.every((matches, index) => matches(actual[index]))
  }
  if (!isObject(expected)) return (actual) => actual === expected
  const fields = Object.entries(expected).map(([key, value]) => [key, jsonMatcher(value)] as const)
  return (actual) =>
    isObject(actual) &&
    fields.every(([key, matches]) => Object.hasOwn(actual, key) && matches(actual[key])) &&
    Object.keys(actual).length === fields.length
}
