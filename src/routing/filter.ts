import { invalidInput } from '../errors.js'
import { keyInBrackets, linkNames, matchesAt, splitBrackets, splitNames } from './filter-path.js'
import { checkJson, isObject, jsonMatcher } from './json.js'

/** A query in MongoDB's notation, such as `{ 'data.region': 'eu', 'data.total': { $gte: 100 } }`. */
export type Filter = Record<string, unknown>

/** What a filter can look at. Only the fields that it names are read, so they may be lazy getters. */
export interface FilterInput {
  readonly type: string
  readonly subject: string | null | undefined
  readonly channels: readonly string[] | null | undefined
  readonly account: string | null | undefined
  readonly headers: Readonly<Record<string, unknown>> | null | undefined
  /** Undefined for a body that is not JSON. */
  readonly data: unknown
}

type Predicate = (input: FilterInput) => boolean
/** Tests one value, which is undefined if the field is absent. */
type Test = (value: unknown) => boolean
type Path = readonly string[]

// Filters run on the main thread. Each condition reads the event at most once, so the number of
// conditions bounds the time.
const MAX_CONDITIONS = 50
const MAX_LIST_LENGTH = 1000
const MAX_BYTES = 32 * 1024
const MAX_DEPTH = 16

const FIELDS = ['type', 'subject', 'channels', 'account', 'headers', 'data']
const OPERATORS = '$eq $ne $in $nin $gt $gte $lt $lte $exists $and $or $not $startsWith'

/**
 * Checks a filter and returns the function that applies it. As in Outpost and Convoy, a nested object
 * is another way to write dotted paths, so `{ data: { region: 'eu' } }` allows other fields in `data`.
 * `$eq` compares a whole object. A filter that `isStored` has deliveries waiting on it, so brackets that
 * are not understood are then taken as part of a key, and not refused.
 */
export function compileFilter(filter: unknown, { isStored = false } = {}): Predicate {
  const field = 'filter'
  if (!isObject(filter)) throw invalidInput(field, 'must be an object such as { "data.region": "eu" }')
  checkJson(filter, field, { maxBytes: MAX_BYTES, maxDepth: MAX_DEPTH, symbolKeys: 'refuse' })
  let conditions = 0

  /** `path` is the event's field that `node` is about, and `place` is where `node` is in the filter. */
  function compile(node: unknown, path: Path, place: string): Predicate {
    if (!isObject(node)) {
      if (path.length === 0) throw invalidInput(place, 'must be an object such as { "data.region": "eu" }')
      return someValue(path, equalsAny([node], place), place)
    }
    const parts = Object.entries(node).map(([key, operand]) =>
      key.startsWith('$')
        ? compileOperator(key, operand, path, `${place}.${key}`)
        : compile(operand, extendPath(path, key, `${place}.${key}`, isStored), `${place}.${key}`),
    )
    if (parts.length === 0 && node !== filter) throw invalidInput(place, 'must hold at least one condition')
    return every(parts)
  }

  function compileOperator(operator: string, operand: unknown, path: Path, place: string): Predicate {
    const has = (test: Test) => someValue(path, test, place)
    switch (operator) {
      case '$and':
      case '$or': {
        const parts = listOf(operand, place).map((item, index) => compile(item, path, `${place}.${index}`))
        if (parts.length === 0) throw invalidInput(place, 'must hold at least one condition')
        return operator === '$and' ? every(parts) : (input) => parts.some((part) => part(input))
      }
      case '$not':
        return not(compile(operand, path, place))
      case '$eq':
        return has(equalsAny([operand], place))
      case '$ne':
        return not(has(equalsAny([operand], place)))
      case '$in':
        return has(equalsAny(listOf(operand, place), place))
      case '$nin':
        return not(has(equalsAny(listOf(operand, place), place)))
      case '$gt':
      case '$gte':
      case '$lt':
      case '$lte':
        return has(comparison(operator, operand, place))
      case '$exists': {
        if (typeof operand !== 'boolean') throw invalidInput(place, 'must be true or false')
        const exists = has((value) => value !== undefined)
        return operand ? exists : not(exists)
      }
      case '$startsWith':
        if (typeof operand !== 'string') throw invalidInput(place, 'must be text')
        return has((value) => typeof value === 'string' && value.startsWith(operand))
      default:
        throw invalidInput(place, `is not an operator; use one of ${OPERATORS}`)
    }
  }

  function someValue(path: Path, test: Test, place: string): Predicate {
    if (path.length === 0)
      throw invalidInput(place, 'must be inside a field, as in { "type": { "$eq": "a" } }')
    countCondition()
    const name = path[0] as keyof FilterInput
    if (name !== 'headers') {
      const steps = linkNames(path.slice(1))
      if (name === 'data') return (input) => matchesAt(input.data, steps, test)
      return (input) => matchesAt(input[name] ?? undefined, steps, test)
    }
    if (path.length === 1) throw invalidInput(place, 'must name a header, as in "headers.x-github-event"')
    const names = path.slice(1).map((part) => (part.startsWith('[') ? keyInBrackets(part) : part))
    const header = names.join('.').toLowerCase()
    return (input) => matchesAt(readHeader(input.headers, header), undefined, test)
  }

  function equalsAny(operands: unknown[], place: string): Test {
    const plain = new Set<unknown>()
    const structured: Test[] = []
    for (const operand of operands) {
      // Such a number also equals its neighbours, so one customer's id would match another's events.
      if (typeof operand === 'number' && Math.abs(operand) > Number.MAX_SAFE_INTEGER) {
        throw invalidInput(place, 'holds a number beyond 2^53, which cannot be compared exactly')
      }
      if (typeof operand !== 'object' || operand === null) plain.add(operand)
      else if (structured.push(jsonMatcher(operand)) > 1) countCondition()
    }
    if (plain.has(null)) plain.add(undefined)
    if (structured.length === 0) return (value) => plain.has(value)
    return (value) => plain.has(value) || structured.some((matches) => matches(value))
  }

  function countCondition(): void {
    if (++conditions > MAX_CONDITIONS) {
      throw invalidInput(field, `has more than ${MAX_CONDITIONS} conditions; $in takes many values as one`)
    }
  }

  return compile(filter, [], field)
}

function extendPath(path: Path, key: string, place: string, isStored: boolean): Path {
  const [first = '', ...rest] = [...path, ...splitNames(key)]
  const extended = [...(splitBrackets(first) ?? [first]), ...rest]
  const [name = ''] = extended
  if (!FIELDS.includes(name)) {
    throw invalidInput(place, `must begin with one of ${FIELDS.join(', ')}; the payload is under "data."`)
  }
  if (extended.includes('')) throw invalidInput(place, 'has an empty name in its path')
  if (extended.includes('__proto__')) throw invalidInput(place, 'cannot use the name __proto__')
  if (extended.length > MAX_DEPTH) throw invalidInput(place, `has more than ${MAX_DEPTH} names in its path`)
  if (extended.some((part) => part.startsWith('$') && OPERATORS.split(' ').includes(part))) {
    throw invalidInput(place, 'has an operator in its path; write it as { "data.total": { "$gt": 1 } }')
  }
  if (extended.length > 1 && name !== 'data' && name !== 'headers') {
    throw invalidInput(place, `${name} has no fields of its own`)
  }
  if (!isStored && extended.some((part) => part.includes('[') && !splitBrackets(part))) {
    const spellings = 'data.items.sku for any item, data.items.0.sku for one, or data["a key"]'
    throw invalidInput(place, `has brackets that are not understood; write ${spellings}`)
  }
  return extended
}

function listOf(operand: unknown, place: string): unknown[] {
  if (!Array.isArray(operand)) throw invalidInput(place, 'must be a list')
  if (operand.length > MAX_LIST_LENGTH) throw invalidInput(place, `has more than ${MAX_LIST_LENGTH} items`)
  return operand
}

/** Numbers are compared only with numbers, and text only with text. */
function comparison(operator: '$gt' | '$gte' | '$lt' | '$lte', operand: unknown, place: string): Test {
  const kind = typeof operand
  if (kind !== 'number' && kind !== 'string') throw invalidInput(place, 'must be a number or text')
  const bound = operand as number
  const tests: Record<typeof operator, Test> = {
    $gt: (value) => typeof value === kind && (value as number) > bound,
    $gte: (value) => typeof value === kind && (value as number) >= bound,
    $lt: (value) => typeof value === kind && (value as number) < bound,
    $lte: (value) => typeof value === kind && (value as number) <= bound,
  }
  return tests[operator]
}

function readHeader(headers: FilterInput['headers'], lowerCaseName: string): unknown {
  if (!headers) return undefined
  if (Object.hasOwn(headers, lowerCaseName)) return headers[lowerCaseName]
  const name = Object.keys(headers).find((name) => name.toLowerCase() === lowerCaseName)
  return name === undefined ? undefined : headers[name]
}

function every(parts: Predicate[]): Predicate {
  const [first] = parts
  return first && parts.length === 1 ? first : (input) => parts.every((part) => part(input))
}

function not(predicate: Predicate): Predicate {
  return (input) => !predicate(input)
}
