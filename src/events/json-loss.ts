import { types } from 'node:util'
import { MAX_JSON_DEPTH } from '../values/json-text.js'

export interface Loss {
  /** The names that lead to the value, outermost first. */
  path: (string | number)[]
  /** Undefined if the walk gave up there, as the value is too deep or contains itself. */
  problem: string | undefined
}

const lost = (what: string, advice = ''): Loss => ({
  path: [],
  problem: `is ${what}, which JSON cannot hold${advice && `; ${advice}`}`,
})

/**
 * Finds the first value that `JSON.stringify` would drop, or write as something else. A replacer could do
 * the same, but it would take `JSON.stringify` off its fast path on every publish.
 */
export function findLoss(given: unknown, key: string | number = '', depth = 0): Loss | undefined {
  if (typeof given === 'string' || typeof given === 'boolean' || given === null) return undefined
  if (typeof given === 'number') return Number.isFinite(given) ? undefined : lost(String(given))
  const toJSON = (given as { toJSON?: unknown } | undefined)?.toJSON
  if (typeof toJSON !== 'function') return lossIn(given, key, depth)
  if (types.isDate(given)) {
    if (Number.isNaN(given.getTime())) return lost('an invalid Date')
    if (toJSON === Date.prototype.toJSON) return undefined
  }
  return lossIn(toJSON.call(given, String(key)), key, depth)
}

/** `value` is what is left once `toJSON` has been applied. */
function lossIn(value: unknown, key: string | number, depth: number): Loss | undefined {
  // An undefined property is the usual way to leave one out. In a list it would become null.
  if (value === undefined) return typeof key === 'number' ? lost('undefined', 'use null') : undefined
  if (typeof value === 'bigint') return lost('a BigInt', 'give it as text, or use rawJson()')
  if (typeof value === 'function' || typeof value === 'symbol') return lost(`a ${typeof value}`)
  if (typeof value !== 'object' || value === null) return findLoss(value)
  if (depth > MAX_JSON_DEPTH) return { path: [], problem: undefined }

  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const loss = findLoss(value[index], index, depth + 1)
      if (loss) return under(index, loss)
    }
    return undefined
  }
  const prototype = Object.getPrototypeOf(value)
  const isInstance = prototype !== Object.prototype && prototype !== null
  const names = Object.keys(value)
  if (isInstance) {
    if (types.isBoxedPrimitive(value)) return lossIn(value.valueOf(), key, depth)
    const loss = hiddenContent(value, names)
    if (loss) return loss
  }
  for (const name of names) {
    const field = (value as Record<string, unknown>)[name]
    // A function on an instance is one of its methods, and no part of its data.
    if (isInstance && typeof field === 'function') continue
    const loss = findLoss(field, name, depth + 1)
    if (loss) return under(name, loss)
  }
  return undefined
}

function under(name: string | number, loss: Loss): Loss {
  loss.path.unshift(name)
  return loss
}

/** Some objects keep their content outside their own fields, which are all that JSON is given. */
function hiddenContent(value: object, names: string[]): Loss | undefined {
  const kind = Object.prototype.toString.call(value).slice(8, -1)
  if (kind === 'Error' || value instanceof Error) return lost('an Error', 'give its message')
  if (kind === 'Set') return lost('a Set', 'use [...set]')
  if (kind === 'Map') return lost('a Map', 'use Object.fromEntries(map)')
  if (kind === 'Promise') return lost('a Promise', 'await it')
  if (ArrayBuffer.isView(value)) return lost(`binary data (${kind})`, 'use base64 text or a list')
  if (names.length > 0 || (kind === 'Object' && !hasGetters(value))) return undefined
  const name = kind === 'Object' ? value.constructor?.name : kind
  return { path: [], problem: `is an instance of ${name}, which JSON would write as {}` }
}

function hasGetters(value: object): boolean {
  const fields = Object.getOwnPropertyDescriptors(Object.getPrototypeOf(value))
  return Object.entries(fields).some(([name, { get }]) => get !== undefined && name !== '__proto__')
}
