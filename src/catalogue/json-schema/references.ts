// Works out which part of a JSON Schema each of its references means.
import { unescape as unescapeUrl } from 'node:querystring'
import { invalidInput } from '../../errors.js'
import { isObject, jsonMatcher } from '../../routing/json.js'
import { childrenOf, pointerNames, SAME_VALUE, type Schema } from './subschemas.js'

export interface Reference {
  holder: Schema
  keyword: string
  target: Schema | boolean
}

/** Stands in for the address of a schema that has no `$id`. */
const NO_ID = 'schema://local/'
const REFERENCE_KEYWORDS = ['$ref', '$dynamicRef', '$recursiveRef']
const MAX_CHAIN = 200

function locate(reference: string, base: string): { address: string; fragment: string } {
  const [, path = '', fragment = ''] = /^([^#]*)#?(.*)$/s.exec(reference) ?? []
  const address = path === '' ? base : URL.canParse(path, base) ? new URL(path, base).href : path
  return { address, fragment: unescapeUrl(fragment) }
}

/** Gives each part of the schema its dotted place, and each reference its target. Nothing is fetched. */
export function resolveReferences(root: Schema, field: string) {
  const places = new Map<Schema, string>()
  const bases = new Map<unknown, string>()
  /** By address, or by address and anchor. Null for a name that two different parts have. */
  const named = new Map<string, Schema | null>()

  function addName(name: string, schema: Schema): void {
    const isTaken = named.has(name) && !jsonMatcher(schema)(named.get(name))
    named.set(name, isTaken ? null : schema)
  }

  function addPart(schema: Schema, place: string, outerBase: string): void {
    if (places.has(schema)) return
    const { address, fragment } = locate(typeof schema.$id === 'string' ? schema.$id : '', outerBase)
    places.set(schema, place)
    bases.set(schema, address)
    if (schema === root || address !== outerBase) addName(address, schema)
    // Draft 7 writes an anchor as the fragment of an $id.
    for (const anchor of [fragment, schema.$anchor, schema.$dynamicAnchor]) {
      if (anchor) addName(`${address}#${anchor}`, schema)
    }
    for (const [child, path] of childrenOf(schema)) addPart(child, `${place}.${path}`, address)
  }

  function follow(address: string, fragment: string): unknown {
    if (fragment === '' || fragment === '/') return named.get(address)
    if (!fragment.startsWith('/')) return named.get(`${address}#${fragment}`)
    const start = named.get(address)
    const names = pointerNames(fragment)
    let target: unknown = start
    let base = address
    for (const name of names) {
      target =
        typeof target === 'object' && target && Object.hasOwn(target, name)
          ? (target as Schema)[name]
          : undefined
      base = bases.get(target) ?? base
    }
    // A pointer may lead under a keyword that holds no schemas of itself, such as OpenAPI's `components`.
    if (start && isObject(target)) addPart(target, [places.get(start), ...names].join('.'), base)
    return target
  }

  /** A dynamic reference means the outermost anchor of its name, which is known unless it depends on the data. */
  function outermost(anchor: string, place: string): Schema {
    const candidates = [...places.keys()].filter((part) => part.$dynamicAnchor === anchor)
    const inRoot = candidates.find((part) => bases.get(part) === bases.get(root))
    if (inRoot || candidates.length === 1) return inRoot ?? (candidates[0] as Schema)
    throw invalidInput(place, 'could mean more than one $dynamicAnchor; use $ref to name one')
  }

  addPart(root, field, NO_ID)
  const references: Reference[] = []
  for (const [holder, own] of places) {
    for (const keyword of REFERENCE_KEYWORDS) {
      const reference = holder[keyword]
      if (typeof reference !== 'string') continue
      const place = `${own}.${keyword}`
      if (keyword === '$recursiveRef' && bases.get(holder) !== bases.get(root)) {
        throw invalidInput(place, 'is not supported below an inner $id; use $ref')
      }
      const { address, fragment } = locate(reference, bases.get(holder) as string)
      const found = follow(address, fragment)
      if (!isObject(found) && typeof found !== 'boolean') {
        throw invalidInput(place, 'must refer to a part of this schema; nothing is fetched')
      }
      const isDynamic = keyword === '$dynamicRef' && isObject(found) && found.$dynamicAnchor === fragment
      references.push({ holder, keyword, target: isDynamic ? outermost(fragment, place) : found })
    }
  }
  refuseCycles(places, references)
  return { places, references }
}

/** A schema may refer to itself for a part of the value, as a tree does, but not for the same value. */
function refuseCycles(places: Map<Schema, string>, references: Reference[]): void {
  const held = new Map<Schema, Reference[]>()
  for (const each of references) held.set(each.holder, [...(held.get(each.holder) ?? []), each])
  const open = new Set<Schema>()
  const done = new Set<Schema>()

  function visit(schema: Schema, place: string): void {
    if (done.has(schema)) return
    if (open.has(schema)) throw invalidInput(place, 'leads back to itself, so checking would never end')
    if (open.size > MAX_CHAIN) throw invalidInput(place, 'is reached through too many references in a row')
    open.add(schema)
    const own = places.get(schema)
    for (const [child, path] of childrenOf(schema, SAME_VALUE)) visit(child, `${own}.${path}`)
    for (const { keyword, target } of held.get(schema) ?? []) {
      if (isObject(target)) visit(target, `${own}.${keyword}`)
    }
    open.delete(schema)
    done.add(schema)
  }

  for (const [schema, place] of places) visit(schema, place)
}
