// The keywords for which Ajv's own version is wrong in some cases, or slow.
import type { Ajv, FuncKeywordDefinition, KeywordDefinition } from 'ajv'
import { isObject, jsonMatcher } from '../../routing/json.js'
import type { Schema } from './subschemas.js'

const KEYWORDS: FuncKeywordDefinition[] = [
  // Ajv compares every pair of items. This takes linear time.
  {
    keyword: 'uniqueItems',
    type: 'array',
    error: { message: 'must not hold the same item twice' },
    validate: (isWanted: boolean, items: unknown[]) =>
      !isWanted || new Set(items.map(canonicalJson)).size === items.length,
  },
  // Ajv divides in binary, where 19.99 is not quite a multiple of 0.01.
  {
    keyword: 'multipleOf',
    type: 'number',
    error: { message: ({ schema }) => `must be multiple of ${schema}` },
    validate: (divisor: number, value: number) => isMultiple(value, divisor),
  },
  // Ajv's equality takes a field named valueOf or constructor for the method, and it refuses an empty enum.
  {
    keyword: 'const',
    before: 'not',
    error: { message: ({ schema }) => `must be ${JSON.stringify(schema)}` },
    compile: (expected: unknown) => jsonMatcher(expected),
  },
  {
    keyword: 'enum',
    before: 'not',
    error: { message: ({ schema }) => `must be one of ${JSON.stringify(schema)}` },
    compile(allowed: unknown[]) {
      const plain = new Set(allowed)
      const structured = allowed.filter((each) => typeof each === 'object').map(jsonMatcher)
      return (value: unknown) => plain.has(value) || structured.some((matches) => matches(value))
    },
  },
]

export function correctKeywords(ajv: Ajv, parts: Schema[]): void {
  for (const each of KEYWORDS)
    ajv.removeKeyword(each.keyword as string).addKeyword({ ...each, errors: false })
  // For an empty list, Ajv's `contains` repeats its verdict on the list before.
  for (const part of parts) {
    if (part.contains !== undefined && part.minContains !== 0) part.minItems ||= 1
  }
}

/** Ajv skips the keywords that come after a tuple's when the list is short, so none may come after it. */
export function checkTuplesLast(ajv: Ajv): void {
  const keyword = ajv.getKeyword('prefixItems') ? 'prefixItems' : 'items'
  const { before, ...definition } = ajv.getKeyword(keyword) as KeywordDefinition
  ajv.removeKeyword(keyword).addKeyword(definition as KeywordDefinition)
}

function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson)}]`
  if (!isObject(value)) return JSON.stringify(value)
  const keys = Object.keys(value).sort()
  return `{${keys.map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)}}`
}

/** Exact for the two numbers as they are written in decimal. */
function isMultiple(value: number, divisor: number): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor)) return value % divisor === 0
  if (!Number.isFinite(value)) return false
  const [a, b] = [decimalOf(value), decimalOf(divisor)]
  const least = Math.min(a.exponent, b.exponent)
  const whole = ({ digits, exponent }: typeof a) => digits * 10n ** BigInt(exponent - least)
  return whole(a) % whole(b) === 0n
}

function decimalOf(value: number): { digits: bigint; exponent: number } {
  const [mantissa = '', power] = value.toExponential().split('e')
  const [whole, fraction = ''] = mantissa.split('.')
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length }
}
