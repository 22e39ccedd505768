// The paths in a filter: how they are written, and how they are followed through an event.
import { isObject } from './json.js'

/** One name of a path, linked to the rest. */
export interface PathStep {
  name: string
  /** Which item it picks from an array. */
  item: number | 'any' | undefined
  next: PathStep | undefined
  /** What a name such as `items[0]` means in an object that has no key spelled just so. */
  otherwise: PathStep | undefined
}

const QUOTED = String.raw`\["[^"]*"\]|\['[^']*'\]`
const PIECE = new RegExp(String.raw`${QUOTED}|\\\.|[^]`, 'g')
const BRACKET = new RegExp(String.raw`${QUOTED}|\[ *(?:\*|-?\d+|[\p{L}_][\p{L}\d_-]*)? *\]`, 'gu')
const MAX_BRACKETS = 8
const ANY_ITEM = ['*', '$', '$[]']

/** Splits at each dot, except one that follows a backslash or is inside `["…"]`. */
export function splitNames(path: string): string[] {
  const names = ['']
  for (const [piece] of path.matchAll(PIECE)) {
    if (piece === '.') names.push('')
    else names[names.length - 1] += piece === '\\.' ? '.' : piece
  }
  return names.map((name) => name.trim())
}

/** `items[0]["a.b"]` as `items` and its brackets. Undefined unless the name ends in brackets that are understood. */
export function splitBrackets(name: string): [head: string, ...brackets: string[]] | undefined {
  const start = name.indexOf('[')
  const brackets = name.match(BRACKET) ?? []
  if (start === -1 || brackets.length > MAX_BRACKETS || brackets.join('') !== name.slice(start))
    return undefined
  return [name.slice(0, start), ...brackets]
}

/** The key that `["a.b"]` or `[a]` names. */
export const keyInBrackets = (bracket: string) =>
  /^\[["']/.test(bracket) ? bracket.slice(2, -2) : bracket.slice(1, -1).trim()

export function linkNames(names: readonly string[]): PathStep | undefined {
  return names.reduceRight<PathStep | undefined>((next, name) => {
    const [head, ...brackets] = (ANY_ITEM.includes(name) ? undefined : splitBrackets(name)) ?? []
    if (head === undefined) return stepFor(name, next)
    const inner = brackets.reduceRight<PathStep | undefined>((rest, bracket) => {
      const key = keyInBrackets(bracket)
      if (!/^\[["']/.test(bracket)) return stepFor(key || '*', rest)
      return { name: key, item: undefined, next: rest, otherwise: undefined }
    }, next)
    if (head === '') return inner
    return { name, item: undefined, next, otherwise: stepFor(head, inner) }
  }, undefined)
}

function stepFor(name: string, next: PathStep | undefined): PathStep {
  const item = ANY_ITEM.includes(name) ? 'any' : /^-?\d+$/.test(name) ? Number(name) : undefined
  return { name, item, next, otherwise: undefined }
}

/**
 * Follows a path through own properties only. As in MongoDB, an array on the way matches if any of its
 * items does, and a number in the path picks one item. `test` is given undefined for an absent field.
 */
export function matchesAt(
  value: unknown,
  step: PathStep | undefined,
  test: (value: unknown) => boolean,
): boolean {
  if (step === undefined) return test(value) || (Array.isArray(value) && value.some(test))
  const { name, item, next, otherwise } = step
  if (Array.isArray(value)) {
    if (item === 'any') return value.some((each) => matchesAt(each, next, test))
    if (item !== undefined) return matchesAt(value.at(item), next, test)
    return value.some((each) => isObject(each) && matchesAt(each, step, test))
  }
  if (!isObject(value)) return test(undefined)
  if (Object.hasOwn(value, name)) return matchesAt(value[name], next, test)
  if (item === 'any') return Object.values(value).some((each) => matchesAt(each, next, test))
  return otherwise ? matchesAt(value, otherwise, test) : test(undefined)
}
